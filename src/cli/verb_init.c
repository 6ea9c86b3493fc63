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
        g_string_append(text, "\nThe workflows will not run yet: '" ACTION_PLACEHOLDER
                              "' in them is a placeholder.\n"
                              "Replace OWNER with the account that hosts benchgate.\n");
    g_string_append_printf(
        text,
        "\n'benchgate doctor' says what this machine can detect, and 'benchgate run' gates "
        "your working tree.\n"
        "Once these files are merged, one step is left:\n"
        "in Settings > Rules, require the status check 'benchgate' on %s.\n",
        outcome->branch);
    g_autofree char *safe = log_safe(text->str);
    fputs(safe, stdout);
}

/* The config is UTF-8, so other bytes could not be written to it. */
static bool check_arguments(const Verb *verb, int argc, char **argv, const InitRequest *request,
                            GError **error) {
    for (int i = 0; i < argc; i++)
        if (!g_utf8_validate(argv[i], -1, NULL))
            return fail(error, "argument %d is not UTF-8 text", i);
    const PlanFlags *flags = request->flags;
    bool describes_command = flags->build || flags->format || flags->pattern || flags->sections ||
                             request->setup || request->results;
    return flags->command || !describes_command ||
           verb_misused(verb, error, "flags for building and reading a suite need its command, after '--'");
}

/* Leaves in `table` only the flags that are named. */
static void keep_flags(GOptionEntry *table, const char *const *names) {
    GOptionEntry *kept = table;
    for (; table->long_name; table++)
        if (g_strv_contains(names, table->long_name))
            *kept++ = *table;
    *kept = *table;
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(GateFlags) flags = {0};
    g_auto(Arguments) arguments = {0};
    g_autofree char *setup = NULL, *results = NULL, *action = NULL, *layout = NULL;
    g_auto(GStrv) share = NULL;
    gboolean force = false, no_try = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("action", &action, "Where the workflows get benchgate from", "OWNER/NAME[@REF]"),
        TEXT_FLAG("workflow", &layout, "fork-safe (the default), simple, comment or matrix", "NAME"),
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Replace the config and workflows that are there"},
        {"no-try", 0, 0, G_OPTION_ARG_NONE, &no_try, "Write them without running the suite"},
        TEXT_FLAG("setup", &setup, "Run this once on each side, before the build", "CMD"),
        {"share", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &share, "An input that git does not track; repeat it",
         "PATH"},
        TEXT_FLAG("results", &results, "The file in which the command leaves its results", "FILE"),
        {0},
    };
    g_autofree GOptionEntry *reading = reading_flags(&flags), *measuring = measuring_flags(&flags);
    keep_flags(reading, (const char *[]){"threshold", "format", "pattern", "section", NULL});
    keep_flags(measuring, (const char *[]){"build", "budget", NULL});
    RunOptions gate;
    if (!verb_parse(verb, (const GOptionEntry *[]){own, measuring, reading, NULL}, argc, argv, &arguments,
                    error) ||
        !gate_flags_request(verb, &flags, &arguments, &gate, error))
        return EXIT_ERROR;
    InitRequest request = {gate.flags, setup, results, share, action, layout, force, no_try, gate.progress};
    g_auto(InitOutcome) outcome = {0};
    bool is_done = check_arguments(verb, argc, argv, &request, error) && init_run(&request, &outcome, error);
    end_progress();
    if (is_done)
        print_outcome(&outcome);
    return is_done ? EXIT_PASSED : EXIT_ERROR;
}

const Verb verb_init = {
    "init",
    "[-- COMMAND...]",
    "Find the benchmarks, try them once, and write the config and the workflows",
    "benchgate init\n"
    "benchgate init --build make -- ./app input.txt",
    run,
};
