#include "baseline/gate.h"
#include "cli/verb.h"
#include "profile/explain.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(GateFlags) flags = {0};
    g_auto(Outputs) outputs = {0};
    g_auto(Arguments) arguments = {0};
    g_autofree GOptionEntry *sides = side_flags(&flags), *reading = reading_flags(&flags);
    g_autofree GOptionEntry *measuring = measuring_flags(&flags), *files = outputs_flags(&outputs);
    g_autofree char *store = NULL;
    const GOptionEntry stored[] = {
        TEXT_FLAG("against", &flags.plan.against, "base, or baseline to build only the head", "WHAT"),
        TEXT_FLAG("store", &store,
                  "A folder or branch:NAME; default: the base's baselines/ and the data branch", "STORE"),
        {0},
    };
    RunOptions request;
    if (!verb_parse(verb, (const GOptionEntry *[]){sides, reading, measuring, stored, files, NULL}, argc,
                    argv, &arguments, error) ||
        !gate_flags_request(verb, &flags, &arguments, &request, error) || !outputs_check(&outputs, error))
        return EXIT_ERROR;
    /* The page has room for a flame graph. */
    g_autoptr(Report) report = gate_run(&request, &(GateOptions){store, .explains = outputs.html != NULL});
    return outputs_deliver(&outputs, report, error);
}

const Verb verb_run = {
    "run",
    "[-- COMMAND...]",
    "Measure the head beside the base, and test the difference",
    "benchgate run\n"
    "benchgate run --base main --build make --threshold 2% -- ./app input.txt",
    run,
};
