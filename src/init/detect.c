/* Finds a repository's benchmarks, and drafts a config for them. Each kind of project has a Detector. */
#include "init/draft.h"

#include "base/file.h"
#include "base/glob.h"
#include "config/settings.h"
#include "git/git.h"

static Detector *const detectors[] = {detect_cmake, detect_cargo,  detect_go,  detect_python,
                                      detect_npm,   detect_bundle, detect_deno};

/* Where other people's code, and its benchmarks, are kept. */
static const char *const foreign_folders[] = {
    "third_party", "third-party", "thirdparty", "3rdparty",     "vendor",        "extern", "external",
    "_deps",       "testdata",    "fixtures",   "node_modules", "site-packages", NULL};

Draft *draft_new(const char *kind) {
    Draft draft = {kind, plan_new(), g_string_new(NULL)};
    return g_memdup2(&draft, sizeof draft);
}

void draft_free(Draft *draft) {
    if (!draft)
        return;
    plan_free(draft->plan);
    g_string_free(draft->toolchain, true);
    draft_free(draft->fallback);
    g_free(draft);
}

Suite *draft_add_suite(Draft *draft, const char *name, const char *folder, const char *run) {
    Suite *suite = plan_add_suite(draft->plan);
    suite->name = g_strdup(name);
    suite->cwd = *folder ? g_strdup(folder) : NULL;
    suite->run = g_strdup(run);
    return suite;
}

void draft_add_harness(Draft *draft, const char *folder, const char *glob) {
    g_autofree char *whole = g_build_filename(folder, glob, NULL);
    if (!draft->plan->harness || !strv_has(draft->plan->harness, whole))
        setting_assign(setting_find(plan_settings, "harness"), draft->plan, whole, NULL);
}

void draft_absorb(Draft *draft, Draft *other) {
    while (other->plan->suites->len > 0)
        g_ptr_array_add(draft->plan->suites, g_ptr_array_steal_index(other->plan->suites, 0));
    for (char **glob = other->plan->harness; glob && *glob; glob++)
        draft_add_harness(draft, "", *glob);
    if (other->plan->build)
        replace_string(&draft->plan->build, g_steal_pointer(&other->plan->build));
    if (!strstr(draft->toolchain->str, other->toolchain->str))
        g_string_append(draft->toolchain, other->toolchain->str);
}

bool project_has(const Project *project, const char *name) {
    g_autofree char *path = g_build_filename(project->path, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *project_read(const Project *project, const char *name) {
    g_autofree char *path = g_build_filename(project->path, name, NULL);
    return file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
}

GStrv project_search(const Project *project, const char *globs, const char *regex) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new(), files = g_strv_builder_new();
    g_auto(GStrv) wanted = g_strsplit(globs, " ", -1);

    g_strv_builder_addv(words, (const char **)wanted);
    for (const char *const *folder = foreign_folders; *folder; folder++) {
        g_autofree char *exclusion = g_strdup_printf(":(exclude,glob)**/%s/**", *folder);
        g_strv_builder_add(words, exclusion);
    }
    g_auto(GStrv) pathspecs = g_strv_builder_end(words);
    g_auto(GStrv) found = git_grep(project->path, regex, pathspecs);
    for (char **file = found; *file; file++)
        if (g_utf8_validate(*file, -1, NULL))
            g_strv_builder_add(files, *file);
    return g_strv_builder_end(files);
}

/* Where all the code is in the benchmarks' files, sharing the head's would hide every change. */
static void keep_code_apart(const Project *project, Draft *draft) {
    g_auto(GStrv) sources = project_search(
        project,
        "*.c *.cc *.cpp *.cxx *.cu *.cuh *.h *.hh *.hpp *.go *.rs *.py *.pyx *.js *.mjs *.cjs *.ts *.tsx",
        ".");
    for (; draft; draft = draft->fallback) {
        bool has_other_code = false;
        for (char **source = sources; draft->plan->harness && *source && !has_other_code; source++) {
            g_autofree char *path = g_build_filename(project->folder, *source, NULL);
            has_other_code = !globs_match_path(draft->plan->harness, path);
        }
        if (!has_other_code)
            g_clear_pointer(&draft->plan->harness, g_strfreev);
    }
}

static void detect_folder(const char *repo, const char *folder, Progress progress, GPtrArray *drafts,
                          GPtrArray *problems) {
    if (drafts->len > 0 || problems->len > 0)
        return;
    g_autofree char *path = g_build_filename(repo, folder, NULL);
    Project project = {repo, folder, path, progress};
    for (size_t i = 0; i < G_N_ELEMENTS(detectors); i++) {
        g_autoptr(GError) problem = NULL;
        Draft *draft = detectors[i](&project, &problem);
        if (draft) {
            keep_code_apart(&project, draft);
            g_ptr_array_add(drafts, draft);
        } else if (problem) {
            g_ptr_array_add(problems, g_strdup(problem->message));
        }
    }
}

GPtrArray *detect_repository(const char *repo, const char *here, Progress progress, GPtrArray *problems) {
    GPtrArray *drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    detect_folder(repo, "", progress, drafts, problems);
    if (*here)
        detect_folder(repo, here, progress, drafts, problems);
    g_auto(GStrv) folders = git_top_folders(repo);
    for (char **folder = folders; folder && *folder; folder++) {
        g_autofree char *path = g_build_filename(repo, *folder, NULL);
        if (!g_strv_contains(foreign_folders, *folder) && !git_is_top(path) &&
            g_utf8_validate(*folder, -1, NULL))
            detect_folder(repo, *folder, progress, drafts, problems);
    }
    return drafts;
}
