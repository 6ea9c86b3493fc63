/* CMake projects. Only CMake can say which executables hold the benchmarks, so the project is configured in
 * a tree of its own and asked through the file API. */
#include "init/draft.h"

#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"

#include "git/git.h"

/* Not `build`, which in a working tree may hold a cache made for another path. */
#define BUILD_FOLDER "build-benchgate"
#define SOURCE_GLOBS "*.cc *.cpp *.cxx *.c++ *.C *.cu"

static const struct {
    const char *name;
    const char *include, *definition; /* regexes that a source file with benchmarks matches */
    const char *flags;                /* by which the harness is known */
    const char *target, *package;     /* the library, as part of the project or from the system */
    bool needs_gpu;
} harnesses[] = {
    {"nvbench", "nvbench", "^ *NVBENCH_BENCH", "--json stdout --quiet", .needs_gpu = true},
    {"Catch2", "TEST_CASE|SCENARIO", "^[[:space:]]*BENCHMARK(_ADVANCED)? *\\( *(\"|.*\\) *[{(])",
     "--reporter xml --benchmark-samples 30", "Catch2", "catch2"},
    {"Google Benchmark", "benchmark::|benchmark/benchmark\\.h",
     "^[[:space:]]*BENCHMARK[A-Z_0-9]* *\\(|RegisterBenchmark *\\(", "--benchmark_format=json", "benchmark",
     "libbenchmark-dev"},
};
enum { HARNESS_COUNT = G_N_ELEMENTS(harnesses), LISTED_SOURCES = 6 };

typedef struct {
    const Project *project;
    GStrv sources[HARNESS_COUNT];
    Draft *draft;
    char *tree;         /* where the project was configured */
    GPtrArray *targets; /* of the whole project: cJSON */
    GString *build;
} Search;

static void search_clear(Search *search) {
    for (size_t i = 0; i < HARNESS_COUNT; i++)
        g_strfreev(search->sources[i]);
    draft_free(search->draft);
    g_free(search->tree);
    g_ptr_array_unref(search->targets);
    g_string_free(search->build, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static GStrv benchmark_sources(const Project *project, size_t harness) {
    g_auto(GStrv) users = project_search(project, SOURCE_GLOBS, harnesses[harness].include),
                  definers = project_search(project, SOURCE_GLOBS, harnesses[harness].definition);
    g_autoptr(GStrvBuilder) both = g_strv_builder_new();
    for (char **file = definers; *file; file++)
        if (strv_has(users, *file))
            g_strv_builder_add(both, *file);
    return g_strv_builder_end(both);
}

/* Turns on the project's options for benchmarks, such as FOO_BUILD_BENCHMARKS. */
static void append_options(GString *command, const Project *project) {
    g_autoptr(GRegex) option =
        g_regex_new("^\\s*(?:cmake_dependent_)?option\\s*\\(\\s*(?![\\w.-]*(?:SKIP|DISABLE|WITHOUT|NO_))"
                    "((?:[\\w.-]+[_.-])?BENCH(?:MARK(?:S|ING)?|ES)?(?:_ENABLED?)?)\\s",
                    G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_auto(GStrv) files = project_search(project, "*CMakeLists.txt *.cmake", "BENCH|[Bb]ench");
    for (char **file = files; *file; file++) {
        g_autofree char *text = project_read(project, *file);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(option, text ? text : "", 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 1), *flag = g_strdup_printf(" -D%s=ON", name);
            g_string_append(command, strstr(command->str, flag) ? "" : flag);
        }
    }
}

static void read_targets(Search *search, const Build *build) {
    search->tree = g_build_filename(build->path, search->project->folder, NULL);
    g_auto(GStrv) replies = paths_matching(search->tree, BUILD_FOLDER "/.cmake/api/v1/reply/target-*.json");
    for (char **reply = replies; *reply; reply++) {
        cJSON *target = json_read_file(*reply, NULL);
        if (target)
            g_ptr_array_add(search->targets, target);
    }
}

static bool configure(Search *search, const char *build_folder, GError **error) {
    const Project *project = search->project;
    g_autoptr(Plan) plan = plan_new();
    plan->setup = g_strdup_printf("mkdir -p %s/.cmake/api/v1/query && "
                                  "touch %s/.cmake/api/v1/query/codemodel-v2",
                                  build_folder, build_folder);
    plan->build = g_strdup(search->build->str);
    progress_say(search->project->progress, true, "Asking CMake which targets hold the benchmarks");
    g_autofree char *commit = git_resolve(project->repo, "HEAD", error);
    g_auto(GStrv) changes = commit ? git_uncommitted_changes(project->repo, error) : NULL;
    g_autoptr(Workspace) workspace = changes ? workspace_open(project->repo, project->progress, error) : NULL;
    if (!workspace)
        return false;
    g_autoptr(GError) problem = NULL;
    const Build *build = build_get(workspace, "work/head",
                                   &(BuildSpec){commit, changes, .side = SIDE_HEAD, .plan = plan}, &problem);
    if (!build) {
        g_autofree char *failure = error_text(problem);
        return fail(error, "CMake cannot configure the project: %s", failure);
    }
    read_targets(search, build);
    return true;
}

static bool compiles_any(const cJSON *target, GStrv files) {
    const cJSON *source;
    cJSON_ArrayForEach(source, json_array(target, "sources")) {
        if (json_string(source, "path") && strv_has(files, json_string(source, "path")))
            return true;
    }
    return false;
}

/* A library that is no target of the project comes from the system, so the toolchain lists its package. */
static void need_library(Search *search, const char *target, const char *package) {
    for (size_t i = 0; target && i < search->targets->len; i++)
        if (same(json_string(search->targets->pdata[i], "name"), target))
            return;
    GString *toolchain = search->draft->toolchain;
    if (package && !strstr(toolchain->str, package))
        g_string_append_printf(toolchain, " %s", package);
}

/* Catch2 runs a program's other tests too, and hides some benchmarks, unless it is given their tag. */
static const char *catch2_selection(const Project *project, const cJSON *target) {
    static const char *const tags[][2] = {{"\\[!benchmark]", " '[!benchmark]'"},
                                          {"\\[\\.?benchmark]", " '[benchmark]'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        g_auto(GStrv) tagged = project_search(project, SOURCE_GLOBS, tags[i][0]);
        if (compiles_any(target, tagged))
            return tags[i][1];
    }
    return "";
}

static void add_target(Search *search, const cJSON *target) {
    const char *name = json_string(target, "name");
    const cJSON *artifacts = json_array(target, "artifacts");
    const char *artifact = artifacts ? json_string(artifacts->child, "path") : NULL;
    size_t harness = 0;
    while (harness < HARNESS_COUNT && !compiles_any(target, search->sources[harness]))
        harness++;
    if (harness == HARNESS_COUNT || !name || !artifact || !same(json_string(target, "type"), "EXECUTABLE"))
        return;
    /* A path outside the build folder is absolute, and names the tree that was configured. */
    const char *inside = g_path_is_absolute(artifact) ? path_within(search->tree, artifact) : NULL;
    g_autofree char *program =
        g_build_filename(inside ? "." : BUILD_FOLDER, inside ? inside : artifact, NULL);
    const char *selection =
        same(harnesses[harness].name, "Catch2") ? catch2_selection(search->project, target) : "";
    g_autofree char *word = text_shell_word(program),
                    *run = g_strconcat(word, " ", harnesses[harness].flags, selection, NULL);
    draft_add_suite(search->draft, name, search->project->folder, run)->needs_gpu =
        harnesses[harness].needs_gpu;
    search->draft->kind = harnesses[harness].name;
    g_string_append_printf(search->build, " %s", name);

    need_library(search, harnesses[harness].target, harnesses[harness].package);
    g_autofree char *link = json_get(target, "link") ? json_print_compact(json_get(target, "link")) : NULL;
    if (link && strstr(link, "gtest"))
        need_library(search, "gtest", "libgmock-dev");
}

/* Each source, or where there are many, their kind of file in a folder that is named for benchmarks. */
static void add_harness_files(Draft *draft, const Project *project, GStrv sources) {
    for (char **source = sources; *source; source++) {
        g_autofree char *folder = g_path_get_dirname(*source);
        g_autofree char *glob =
            g_strv_length(sources) > LISTED_SOURCES &&
                    g_regex_match_simple("(^|/)(micro)?bench(es|marks?)?(/|$)", folder, G_REGEX_CASELESS, 0)
                ? g_strdup_printf("%s/*%s", folder, strrchr(*source, '.'))
                : g_strdup(*source);
        draft_add_harness(draft, project->folder, glob);
    }
}

Draft *detect_cmake(const Project *project, GError **error) {
    if (!project_has(project, "CMakeLists.txt"))
        return NULL;
    g_auto(Search) search = {project, .draft = draft_new("CMake"),
                             .targets = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                             .build = g_string_new(NULL)};
    const char *example = NULL;
    for (size_t i = 0; i < HARNESS_COUNT; i++) {
        search.sources[i] = benchmark_sources(project, i);
        example = example ? example : *search.sources[i];
        add_harness_files(search.draft, project, search.sources[i]);
    }
    if (!example)
        return NULL;
    g_autofree char *relative = g_build_filename(project->folder, BUILD_FOLDER, NULL);
    g_autofree char *source = text_shell_word(*project->folder ? project->folder : "."),
                    *build_folder = text_shell_word(relative);
    g_string_printf(search.build, "cmake -S %s -B %s -DCMAKE_BUILD_TYPE=Release", source, build_folder);
    append_options(search.build, project);
    if (!configure(&search, build_folder, error))
        return NULL;
    g_string_append_printf(search.build, "\ncmake --build %s --parallel \"$(nproc)\" --target", build_folder);
    for (size_t i = 0; i < search.targets->len; i++)
        add_target(&search, search.targets->pdata[i]);
    if (search.draft->plan->suites->len == 0) {
        fail(error, "%s has benchmarks, but no executable is built from it unless CMake gets more options",
             example);
        return NULL;
    }
    search.draft->plan->build = g_strconcat(search.build->str, "\n", NULL);
    if (search.draft->toolchain->len > 0) {
        g_string_prepend(search.draft->toolchain, "sudo apt-get update && sudo apt-get install -y");
        g_string_append_c(search.draft->toolchain, '\n');
    }
    return g_steal_pointer(&search.draft);
}
