#include "base/quantity.h"
#include "base/text.h"
#include "cli/verb.h"
#include "init/init.h"
#include "init/workflows.h"
#include "render/terminal.h"

static void append_paths(GString *text, const char *verb, const GPtrArray *paths, const char *remark) {
    for (size_t i = 0; i < paths->len; i++)
        g_string_append_printf(text, "%s %s%s\n", verb, (const char *)paths->pdata[i], remark);
}

static void print_outcome(const InitOutcome *outcome) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (outcome->config) {
        g_string_printf(text, "\n%s", outcome->config);
        g_string_replace(g_string_truncate(text, text->len - 1), "\n", "\n    ", 0);
        g_string_append(text, "\n\n");
    }
    g_autofree char *seconds = duration_format(outcome->seconds);
    if (outcome->benchmarks)
        g_string_append_printf(text, "%zu benchmark%s ran in %s.\n", outcome->benchmarks,
                               plural(outcome->benchmarks), seconds);
    else
        g_string_append(text, "The suite was not tried.\n");
    for (size_t i = 0; i < outcome->notes->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)outcome->notes->pdata[i]);
    append_paths(text, "Wrote", outcome->written, "");
    append_paths(text, "Kept", outcome->kept, " (--force replaces it)");
    if (outcome->has_placeholder)
        g_string_append(
            text, "\nThe workflows will not run yet: '" ACTION_PLACEHOLDER "' in them is a placeholder.\n"
                  "Replace OWNER with the name in benchgate's own address, github.com/OWNER/benchgate.\n");
    g_string_append_printf(
        text,
        "\n'benchgate doctor' says what this machine can detect, and 'benchgate run' gates "
        "your working tree.\n"
        "Once these files are merged, one step is left:\n"
        "in Settings > Rules, require the status check 'benchgate' on %s.\n",
        outcome->branch);
    output_print(log_safe(text->str));
}

/* The config is UTF-8, so other bytes could not be written to it. */
static bool check_encoding(int argc, char **argv, GError **error) {
    for (int i = 0; i < argc; i++)
        if (!g_utf8_validate(argv[i], -1, NULL))
            return fail(error, "argument %d is not UTF-8 text", i);
    return true;
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    static InitRequest request = {&flags.plan, .progress = show_progress};
    gboolean force = false, no_try = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("action", &request.action, "Where the workflows get benchgate from", "OWNER/NAME[@REF]"),
        TEXT_FLAG("workflow", &request.layout,
                  "Which workflows to write: fork-safe (the default), simple, comment or matrix", "NAME"),
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Replace the config and workflows that are there"},
        {"no-try", 0, 0, G_OPTION_ARG_NONE, &no_try, "Write the files without trying the benchmarks"},
        TEXT_FLAG("setup", &request.setup, "Run this before each build, to install dependencies", "CMD"),
        {"share", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.share,
         "An input that git does not track; may be repeated", "PATH"},
        TEXT_FLAG("results", &request.results, "The file in which the command leaves its results", "FILE"),
        {0},
    };
    const GOptionEntry *tables[] = {own, build_flags, reading_flags, NULL};
    if (!verb_parse_run(verb, tables, argc, argv, error) || !check_encoding(argc, argv, error))
        return EXIT_ERROR;
    const PlanFlags *plan = &flags.plan;
    bool describes_command = plan->build || plan->format || plan->pattern || plan->sections ||
                             plan->prepare || plan->serve || request.setup || request.results;
    if (describes_command && !plan_flags_give_suite(plan))
        return verb_misused(
            verb, "flags such as --build and --format also need the benchmark command, which goes after '--'",
            error);
    request.overwrites = force;
    request.skips_trial = no_try;
    g_auto(InitOutcome) outcome = {0};
    if (!init_run(&request, &outcome, error))
        return EXIT_ERROR;
    print_outcome(&outcome);
    return EXIT_PASSED;
}

const Verb verb_init = {
    "init",
    "[-- COMMAND...]",
    "Find the benchmarks, try them once, and write the config and the workflows",
    "benchgate init\n"
    "benchgate init --build make -- ./app input.txt\n"
    "benchgate init --build 'npm run build' --size 'dist/**/*.js'\n"
    "benchgate init --serve 'node server.js' -- wrk 'http://127.0.0.1:$PORT/'\n"
    "benchgate init --prepare 'make clean' -- make",
    run,
};
