#include "init/init.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/quantity.h"
#include "base/text.h"
#include "config/config.h"
#include "config/settings.h"
#include "git/git.h"
#include "init/draft.h"
#include "init/workflows.h"
#include "sys/cancel.h"

/* A budget is raised until it holds this many rounds. */
enum { USEFUL_ROUNDS = 8 };

static const char by_hand[] = "benchgate init --build 'make bench' -- ./bench";

typedef struct {
    const InitRequest *request;
    InitOutcome *outcome;
    const char *repo;
    const char *here; /* the user's folder, from the root */
    const Layout *layout;
} Setup;

void init_outcome_clear(InitOutcome *outcome) {
    g_free(outcome->config);
    g_free(outcome->branch);

    g_clear_pointer(&outcome->written, g_ptr_array_unref);
    g_clear_pointer(&outcome->kept, g_ptr_array_unref);
    g_clear_pointer(&outcome->notes, g_ptr_array_unref);
}

static bool must_keep(const Setup *setup, const char *path) {
    g_autofree char *whole = g_build_filename(setup->repo, path, NULL);
    struct stat status;
    return !setup->request->overwrites && lstat(whole, &status) == 0;
}

static bool add_shares(const Setup *setup, Plan *plan, GError **error) {
    for (char **path = setup->request->share; path && *path; path++) {
        g_autofree char *whole = g_build_filename(g_path_is_absolute(*path) ? "" : setup->here, *path, NULL);
        if (!setting_assign(setting_find(plan_settings, "share"), plan, whole, error)) {
            g_prefix_error(error, "--share: ");
            return false;
        }
    }
    return true;
}

static bool try_draft(const Setup *setup, Draft **draft, GError **error) {
    const Draft *fallback = (*draft)->fallback;
    if (!add_shares(setup, (*draft)->plan, error) || (fallback && !add_shares(setup, fallback->plan, error)))
        return false;
    if (setup->request->skips_trial)
        return true;
    progress_say(setup->request->progress, true, "Trying the suite (%s)", (*draft)->kind);
    return init_try_draft(setup->request, draft, setup->outcome, error);
}

static Draft *draft_from_command(const Setup *setup, GError **error) {
    g_autoptr(Draft) draft = draft_new("your command");
    if (!plan_flags_apply(setup->request->flags, draft->plan, error))
        return NULL;
    Suite *suite = draft->plan->suites->pdata[0];
    replace_string(&suite->name, g_strdup(*suite->run ? "bench" : "size"));
    suite->cwd = *setup->here ? g_strdup(setup->here) : NULL;
    suite->results = g_strdup(setup->request->results);
    draft->plan->setup = g_strdup(setup->request->setup);
    g_autofree char *config = plan_to_yaml(draft->plan);
    g_autoptr(Plan) parsed = config_parse(CONFIG_NAME, config, error);
    g_autoptr(GError) problem = NULL;
    if (parsed && !try_draft(setup, &draft, &problem))
        fail(error,
             "%s\nNothing was written. The command runs in a fresh copy of the working tree, without the "
             "files that git ignores. If it needs such files, make them with --build, or link them in with "
             "--share.",
             problem->message);
    return parsed && !problem ? g_steal_pointer(&draft) : NULL;
}

static Draft *draft_from_detect(const Setup *setup, GError **error) {
    g_autoptr(Draft) whole = draft_new("all");
    if (!plan_flags_apply(setup->request->flags, whole->plan, error) ||
        !add_shares(setup, whole->plan, error))
        return NULL;
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) found =
        detect_repository(setup->repo, setup->here, setup->request->progress, problems);
    for (size_t i = 0; i < found->len && cancel_check(NULL); i++) {
        Draft **draft = (Draft **)&found->pdata[i];
        g_autoptr(GError) problem = NULL;
        if (try_draft(setup, draft, &problem))
            draft_absorb(whole, *draft);
        else
            g_ptr_array_add(problems, g_strdup_printf("%s: %s", (*draft)->kind, problem->message));
    }
    if (!cancel_check(error))
        return NULL;
    if (whole->plan->suites->len > 0) {
        for (size_t i = 0; i < problems->len; i++)
            notes_add(setup->outcome->notes, "Some benchmarks were left out. %s", (char *)problems->pdata[i]);
        return g_steal_pointer(&whole);
    }
    g_ptr_array_add(problems, NULL);
    g_autofree char *reasons = g_strjoinv("\n", (char **)problems->pdata);
    if (*reasons)
        fail(error, "%s\nNothing was written. Fix that,%s or give the commands yourself, as in: %s", reasons,
             found->len ? " or use --no-try and edit the config," : "", by_hand);
    else
        fail(error,
             "found no benchmarks for CMake (Google Benchmark, Catch2, nvbench), Cargo, Go, pytest, npm or "
             "Deno, and no "
             "bundler among the dependencies in package.json. Give the commands, as in one of these:\n"
             "    %s\n"
             "    benchgate init --build 'npm run build' --size 'dist/**/*.js'\n"
             "    benchgate init --serve 'node server.js' -- wrk 'http://127.0.0.1:$PORT/'\n"
             "    benchgate init --prepare 'make clean' -- make",
             by_hand);
    return NULL;
}

static void finish_draft(const InitRequest *request, Plan *plan, InitOutcome *outcome) {
    double needed = 60 * ceil(2 * USEFUL_ROUNDS * outcome->seconds / 60);
    if (plan->budget < 2 * USEFUL_ROUNDS * outcome->seconds) {
        g_autofree char *budget = duration_setting(needed);
        notes_add(outcome->notes, "The suite needs a budget of about %s for %d rounds%s.", budget,
                  USEFUL_ROUNDS, request->flags->budget ? "" : ", so the config sets that budget");
        plan->budget = request->flags->budget ? plan->budget : needed;
    }
    if (plan->harness)
        notes_add(outcome->notes, "`harness` lists your benchmark files. Their newest version is used for "
                                  "both the old and the new code, so a slowdown inside them is not seen.");
    if (request->flags->serve)
        notes_add(outcome->notes, "The workflows must install the load generator: add a step where they say "
                                  "to set up the toolchain.");
    if (plan->share)
        notes_add(outcome->notes, "The workflows must put the shared files in place: add a step where they "
                                  "say to set up the toolchain.");
    if (request->skips_trial && request->flags->command && !request->flags->format)
        notes_add(outcome->notes, "If the command prints no results, add `format: time` to its suite.");
}

static char *config_text(const Plan *plan, const char *action) {
    g_autofree char *settings = plan_to_yaml(plan), *place = g_strdelimit(g_strdup(action), "@", '/');
    g_autofree char *schema =
        g_strdup_printf("# yaml-language-server: $schema=https://raw.githubusercontent.com"
                        "/%s/packaging/benchgate.schema.json\n",
                        place);
    return g_strconcat(g_str_has_prefix(action, ACTION_PLACEHOLDER "@") ? "" : schema, settings, NULL);
}

/* A machine with a GPU is self-hosted, and only the comment layout keeps a fork's code off it until that is
 * approved. */
static void fit_layout(Setup *setup, const Plan *plan) {
    const Layout *guarded = layout_find("comment", NULL);
    for (size_t i = 0; i < plan->suites->len; i++) {
        const Suite *suite = plan->suites->pdata[i];
        if (!suite->needs_gpu && !suite->trace_gpu)
            continue;
        if (!setup->request->layout && !must_keep(setup, GATE_PATH))
            setup->layout = guarded;
        notes_add(setup->outcome->notes, "The suite needs a GPU: %s.",
                  setup->layout == guarded
                      ? "in the measuring job, set `runs-on` to the labels of your GPU runner"
                      : "before you point `runs-on` at a runner of your own, use `--workflow comment`, "
                        "which runs no pull request there until a maintainer approves it");
    }
}

static bool check_own_config(Setup *setup, GError **error) {
    const InitRequest *request = setup->request;
    if (plan_flags_give_suite(request->flags) || request->share || request->flags->threshold ||
        request->flags->budget)
        return fail(error, "there is a %s already; edit it, or replace it with --force", CONFIG_NAME);
    g_autofree char *path = g_build_filename(setup->repo, CONFIG_NAME, NULL);
    g_autofree char *text = file_read_text(path, LIMIT_CONFIG_BYTES, error);
    g_autoptr(Plan) plan = text ? config_parse(CONFIG_NAME, text, error) : NULL;
    if (plan && plan->suites->len == 0)
        return fail(error, "%s lists no suites; add one, or replace it with --force", CONFIG_NAME);
    if (plan)
        fit_layout(setup, plan);
    return plan && (request->skips_trial || init_try_config(request, text, setup->outcome, error));
}

static char *default_branch(const Setup *setup) {
    g_autofree char *revision = git_default_branch(setup->repo);
    if (revision)
        return g_strdup(revision + (g_str_has_prefix(revision, "origin/") ? strlen("origin/") : 0));
    notes_add(setup->outcome->notes, "The default branch is unknown, so the current one was "
                                     "taken for it. Name it to 'benchgate run' with --base.");
    char *current = git_current_branch(setup->repo);
    return current ? current : g_strdup("main");
}

static bool write_unless_kept(const Setup *setup, const char *path, const char *text, GError **error) {
    g_autofree char *whole = g_build_filename(setup->repo, path, NULL);
    bool keeps = !text || must_keep(setup, path);
    g_ptr_array_add(keeps ? setup->outcome->kept : setup->outcome->written, (char *)path);
    return keeps || file_write(whole, text, error);
}

static bool file_holds(const Setup *setup, const char *path, const char *part) {
    g_autofree char *whole = g_build_filename(setup->repo, path, NULL);
    g_autofree char *text = file_read_text(whole, LIMIT_CONFIG_BYTES, NULL);
    return text && strstr(text, part);
}

static bool write_workflows(const Setup *setup, const char *toolchain, const char *action, GError **error) {
    InitOutcome *outcome = setup->outcome;
    const char *caveat = setup->layout->caveat;
    for (const Workflow *workflow = setup->layout->files; workflow->path; workflow++) {
        if (same(workflow->path, MEASURE_PATH) && !file_holds(setup, GATE_PATH, "workflow_run")) {
            caveat =
                "The fork-safe measuring workflow was not written, because your existing workflow has no "
                "`workflow_run` trigger to publish its results. --force replaces your workflow and config.";
            continue;
        }
        g_autofree char *text = workflow_text(workflow, action, outcome->branch, toolchain);
        if (!write_unless_kept(setup, workflow->path, text, error))
            return false;
        outcome->has_placeholder |= file_holds(setup, workflow->path, ACTION_PLACEHOLDER "@");
    }
    g_ptr_array_add(outcome->notes, g_strdup(caveat));
    if (file_holds(setup, MEASURE_PATH, "") && !file_holds(setup, GATE_PATH, "workflow_run"))
        notes_add(outcome->notes, MEASURE_PATH " only measures, and posts no results; delete it unless "
                                               "another workflow publishes what it measures.");
    return true;
}

static bool write_files(const Setup *setup, const Draft *draft, const char *action, GError **error) {
    InitOutcome *outcome = setup->outcome;
    outcome->branch = default_branch(setup);
    outcome->config = draft ? config_text(draft->plan, action) : NULL;
    g_autoptr(Plan) parsed = draft ? config_parse(CONFIG_NAME, outcome->config, error) : NULL;
    if ((draft && !parsed) || !write_unless_kept(setup, CONFIG_NAME, outcome->config, error) ||
        !write_workflows(setup, draft ? draft->toolchain->str : "", action, error))
        return false;
    if (!draft && outcome->written->len > 0)
        notes_add(outcome->notes, "The workflows install nothing for your config: add what it "
                                  "needs where they say to set up the toolchain.");
    return true;
}

bool init_run(const InitRequest *request, InitOutcome *outcome, GError **error) {
    *outcome = (InitOutcome){.written = g_ptr_array_new(),
                             .kept = g_ptr_array_new(),
                             .notes = g_ptr_array_new_with_free_func(g_free)};
    const Layout *layout = layout_find(request->layout, error);
    g_autofree char *action = layout ? action_reference(request->action, error) : NULL;
    g_autofree char *repo = action ? git_toplevel(NULL, error) : NULL;
    if (!repo)
        return false;
    g_autofree char *commit = git_resolve(repo, "HEAD", NULL), *folder = realpath(".", NULL);
    if (!commit)
        return fail(error, "this repository has no commit yet; commit the project first");
    const char *here = folder ? path_within(repo, folder) : NULL;
    Setup setup = {request, outcome, repo, here ? here : "", layout};
    if (must_keep(&setup, CONFIG_NAME))
        return check_own_config(&setup, error) && write_files(&setup, NULL, action, error);
    g_autoptr(Draft) draft =
        (plan_flags_give_suite(request->flags) ? draft_from_command : draft_from_detect)(&setup, error);
    if (!draft)
        return false;
    finish_draft(request, draft->plan, outcome);
    fit_layout(&setup, draft->plan);
    return write_files(&setup, draft, action, error);
}
