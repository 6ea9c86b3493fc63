/* Makes the build in a slot, and removes it. */
#include "build/build.h"

#include <unistd.h>

#include "base/file.h"
#include "build/cleanups.h"
#include "build/footprint.h"
#include "build/kept.h"
#include "build/overlay.h"
#include "build/stamp.h"
#include "git/git.h"
#include "model/run_error.h"
#include "sys/process.h"

/* A command that no longer depends on the plan that it came from. */
typedef struct {
    char *text, *folder;
    GStrv env;
    char *note; /* the file that tells a later run that this cleanup is due, or NULL */
} ShellCommand;

typedef enum { STEP_SETUP, STEP_BUILD } BuildStep;

char *build_folder(const Build *build, const Suite *suite) {
    return g_canonicalize_filename(suite && suite->cwd ? suite->cwd : ".", build->path);
}

char *suite_program(const Build *build, const Suite *suite) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(suite->serve ? suite->serve : suite->run, NULL, &words, NULL) ||
        !strchr(*words, '/'))
        return NULL;
    g_autofree char *folder = build_folder(build, suite), *whole = g_canonicalize_filename(*words, folder);
    return realpath(whole, NULL);
}

static ShellCommand shell_command(const Build *build, const Suite *suite, const char *text) {
    return (ShellCommand){g_strdup(text), build_folder(build, suite), build_environment(build, suite)};
}

static void shell_command_clear(ShellCommand *command) {
    g_free(command->text);
    g_free(command->folder);
    g_strfreev(command->env);
    g_free(command->note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShellCommand, shell_command_clear)

static Command command_for(const Build *build, const ShellCommand *shell) {
    /* A build may be what makes the suite's folder. */
    const char *dir = g_file_test(shell->folder, G_FILE_TEST_IS_DIR) ? shell->folder : build->path;
    return (Command){.shell = shell->text, .dir = dir, .env = shell->env, .capture = CAPTURE_LOG};
}

void build_free(Build *build) {
    for (size_t i = build->cleanups->len; i-- > 0;) {
        g_auto(ShellCommand) cleanup = g_array_index(build->cleanups, ShellCommand, i);
        Command command = command_for(build, &cleanup);
        command.timeout = CLEANUP_SECONDS;
        command.cleans_up = true;
        g_auto(Completion) completion = {0};
        process_run(&command, &completion, NULL);
        if (cleanup.note)
            unlink(cleanup.note);
    }
    kept_free(build->kept);
    g_hash_table_unref(build->only_dated);
    stubs_free(build->stubs);
    sources_free(build->sources);
    sources_free(build->checkout_sources);
    g_array_unref(build->cleanups);
    g_hash_table_unref(build->errors);
    g_free(build->slot);
    g_free(build->path);
    g_free(build->scratch);
    g_free(build->stamp);
    g_free(build);
}

static const char *step_text(const Plan *plan, const Suite *suite, BuildStep step) {
    if (step == STEP_SETUP)
        return suite ? suite->setup : plan->setup;
    return suite ? suite->build : plan->build;
}

static bool run_step(const Build *build, const Suite *suite, BuildStep step, Progress progress,
                     GError **error) {
    const char *text = step_text(build->plan, suite, step);
    if (!text)
        return true;
    const char *word = step == STEP_SETUP ? "setup" : "build";
    g_autofree char *subject =
        suite && *suite->name ? g_strdup_printf("%s for '%s'", word, suite->name) : g_strdup(word);
    progress_say(progress, true, "Running the %s's %s", side_words[build->side], subject);
    g_auto(ShellCommand) shell = shell_command(build, suite, text);
    shell.env = link_watch_environment(build, LINKED_IN_BUILD, shell.env);
    Command command = command_for(build, &shell);
    command.keeps_daemons = true;
    command.watch = kept_wants_trace(build->kept) ? WATCH_ALL : WATCH_NOTHING;
    command.tree = build->path;
    g_auto(Completion) completion = {0};
    if (!process_run(&command, &completion, error))
        return false;
    kept_add_trace(build->kept, completion.trace);
    if (completion_succeeded(&completion))
        return true;
    g_autofree char *ending = completion_describe(&completion);
    g_autofree char *tail = completion_tail(&completion);
    return fail_run(error, RUN_ERROR_FAILED, (RunDetails){build->side, text, tail}, "%s %s", subject, ending);
}

static void add_cleanup(Build *build, const Suite *suite, const char *text) {
    if (!text)
        return;
    ShellCommand cleanup = shell_command(build, suite, text);
    cleanup.note = cleanup_note(build->scratch, build->path, cleanup.text, cleanup.folder, cleanup.env);
    g_array_append_val(build->cleanups, cleanup);
}

/* The plan's own command, then each suite's. A cleanup is due once the first step has reached it. */
static bool run_steps(Build *build, const BuildSpec *spec, BuildStep step, GError **error) {
    bool is_first = step == STEP_SETUP || spec->skips_setup;
    if (is_first)
        add_cleanup(build, NULL, spec->plan->cleanup);
    if (!run_step(build, NULL, step, spec->progress, error))
        return false;
    for (size_t i = 0; spec->suites && i < spec->suites->len; i++) {
        const Suite *suite = spec->suites->pdata[i];
        if (is_first)
            add_cleanup(build, suite, suite->cleanup);
        g_autoptr(GError) problem = NULL;
        if (g_hash_table_contains(build->errors, suite->name) ||
            run_step(build, suite, step, spec->progress, &problem))
            continue;
        if (!spec->survives_suites || !run_error_details(problem)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        g_hash_table_insert(build->errors, g_strdup(suite->name), g_steal_pointer(&problem));
    }
    return true;
}

bool build_wrote(const Build *build, const char *path) {
    return written_since(path, build->started) && !g_hash_table_contains(build->only_dated, path);
}

static char *slot_path(const Workspace *workspace, const char *slot, const char *suffix) {
    return g_strconcat(workspace->root, "/", slot, suffix, NULL);
}

Build *build_in_slot(const Workspace *workspace, const char *slot) {
    for (const GList *link = workspace->builds.head; link; link = link->next)
        if (same(((const Build *)link->data)->slot, slot))
            return link->data;
    return NULL;
}

static Build *build_new(const Workspace *workspace, const char *slot, const BuildSpec *spec) {
    Build *build = g_new(Build, 1);
    *build = (Build){
        .slot = g_strdup(slot),
        .path = spec->folder ? g_strdup(spec->folder) : slot_path(workspace, slot, ""),
        .scratch = slot_path(workspace, slot, "-scratch"),
        .checkout = workspace->repo,
        .is_given = spec->folder != NULL,
        .started = file_clock(),
        .errors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_error_free),
        .only_dated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .cleanups = g_array_new(false, false, sizeof(ShellCommand)),
    };
    return build;
}

static Build *use(Workspace *workspace, Build *build, const BuildSpec *spec) {
    build->side = spec->side;
    build->plan = spec->plan;
    build->variant = spec->variant;
    g_queue_remove(&workspace->builds, build);
    g_queue_push_head(&workspace->builds, build);
    return build;
}

Build *build_find(Workspace *workspace, const char *slot, const BuildSpec *spec) {
    Build *build = build_in_slot(workspace, slot);
    if (build)
        return stamp_covers(build->stamp, spec) ? use(workspace, build, spec) : NULL;
    g_autofree char *path = slot_path(workspace, slot, "-stamp");
    g_autofree char *stamp = spec->stays ? file_read_text(path, LIMIT_CONFIG_BYTES, NULL) : NULL;
    if (!stamp_covers(stamp, spec))
        return NULL;
    build = build_new(workspace, slot, spec);
    build->stamp = g_steal_pointer(&stamp);
    return use(workspace, build, spec);
}

bool build_remove(Workspace *workspace, const char *slot, GError **error) {
    Build *build = build_in_slot(workspace, slot);
    if (build) {
        g_queue_remove(&workspace->builds, build);
        build_free(build);
    }
    g_autofree char *stamp = slot_path(workspace, slot, "-stamp");
    g_autofree char *scratch = slot_path(workspace, slot, "-scratch");
    g_autofree char *tree = slot_path(workspace, slot, "");
    if (!path_remove(stamp, error) || !path_remove(scratch, error))
        return false;
    return !g_file_test(tree, G_FILE_TEST_EXISTS) || worktrees_remove(workspace->repo, tree, error);
}

static bool check_out(Build *build, const BuildSpec *spec, GError **error) {
    char *const *share = spec->policy ? spec->policy->share : NULL;
    g_autoptr(GError) problem = NULL;
    if (!worktree_add(build->checkout, spec->commit, build->path, &problem)) {
        if (spec->plan && worktree_blames_commit(problem))
            return fail_run(error, RUN_ERROR_FAILED, (RunDetails){spec->side, "git checkout"},
                            "checkout failed: %s", problem->message);
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (spec->changes && !overlay_changes(build->checkout, spec->changes, share, build->path, error))
        return false;
    if (spec->harness && spec->policy &&
        !overlay_harness(spec->policy->harness, spec->harness->path, build->path, &build->has_other_harness,
                         error))
        return false;
    if (!spec->plan)
        return true;
    if (overlay_shares(build->checkout, share, build->path, error))
        build->stubs = stubs_watch(build->path, error);
    return build->stubs != NULL;
}

static void mark_sources(const Build *build, unsigned own_mark, unsigned checkout_mark) {
    sources_mark(build->sources, own_mark);
    sources_mark(build->checkout_sources, checkout_mark);
}

/* Keeping a build reads its sources, which is no use of them by its commands. */
static bool restore_or_build(Build *build, const BuildSpec *spec, const char *root, GError **error) {
    build->kept = kept_open(build, spec, root);
    bool is_built = kept_restore(build->kept, build, error);
    mark_sources(build, 0, 0);
    if (!build->is_restored) {
        build->building = file_clock();
        is_built = run_steps(build, spec, STEP_BUILD, error);
        mark_sources(build, OPENED_IN_BUILD, OPENED_IN_BUILD);
    }
    if (is_built && g_hash_table_size(build->errors) == 0)
        kept_draft(build->kept, build);
    else
        kept_discard(build->kept, NULL);
    mark_sources(build, 0, 0);
    return is_built;
}

static bool run_commands(Build *build, const BuildSpec *spec, const char *root, GError **error) {
    if (spec_watches_links(spec))
        link_watch_install(build);
    build->started = file_clock();
    build->sources = sources_watch(build->path, spec->changed);
    build->checkout_sources = sources_watch(build->checkout, spec->changed);
    bool is_built = spec->skips_setup || run_steps(build, spec, STEP_SETUP, error);
    mark_sources(build, OPENED_IN_SETUP, OPENED_IN_BUILD);
    build->building = file_clock();
    is_built = is_built && (spec->skips_build || restore_or_build(build, spec, root, error));
    build->ended = file_clock();
    return is_built;
}

bool build_again(const Build *build, const Suite *suite, bool from_setup, GError **error) {
    g_autoptr(GError) problem = NULL;
    for (BuildStep step = from_setup ? STEP_SETUP : STEP_BUILD; !problem && step <= STEP_BUILD; step++)
        if (run_step(build, NULL, step, NULL, &problem))
            run_step(build, suite, step, NULL, &problem);
    if (!problem || run_error_details(problem))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

Build *build_get(Workspace *workspace, const char *slot, const BuildSpec *spec, GError **error) {
    Build *build = build_find(workspace, slot, spec);
    if (build)
        return build;
    if (!build_remove(workspace, slot, error))
        return NULL;
    build = use(workspace, build_new(workspace, slot, spec), spec);
    if (!spec->folder && !check_out(build, spec, error))
        return NULL;
    if (spec->plan && !run_commands(build, spec, workspace->root, error)) {
        if (!build->is_restored)
            return NULL;
        /* The tree has only a part of the kept build. */
        g_clear_error(error);
        spec->cache->reads = false;
        return build_get(workspace, slot, spec, error);
    }
    if (g_hash_table_size(build->errors) > 0)
        return build;
    build->stamp = stamp_of(spec);
    g_autofree char *path = slot_path(workspace, slot, "-stamp");
    return !spec->stays || file_write(path, build->stamp, error) ? build : NULL;
}
