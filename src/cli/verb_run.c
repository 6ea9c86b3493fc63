#include "baseline/gate.h"
#include "cli/verb.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    const GOptionEntry own[] = {
        TEXT_FLAG("against", &flags.plan.against,
                  "What to compare with: base (the default), or baseline for stored records", "WHAT"),
        TEXT_FLAG("base-build", &flags.plan.base_build,
                  "'keep' (the default) reuses the base's build; 'fresh' always builds it", "WHICH"),
        TEXT_FLAG("store", &flags.store,
                  "Past results: a folder or branch:NAME; default: baselines/ and branch:benchgate-baselines",
                  "STORE"),
        {0},
    };
    const GOptionEntry *tables[] = {side_flags, GATE_FLAGS, own, output_flags, NULL};
    if (!verb_parse_run(verb, tables, argc, argv, error))
        return EXIT_ERROR;
    static BuildCache cache = {.reads = true, .writes = true};
    flags.run.cache = &cache;
    /* The page has room for a flame graph. */
    g_autoptr(Report) report =
        gate_run(&flags.run, &(GateOptions){flags.store, .explains = flags.html != NULL});
    return output_report(report, error);
}

const Verb verb_run = {
    "run",
    "[-- COMMAND...]",
    "Measure the code with and without a change, and test the difference",
    "benchgate run\n"
    "benchgate run --base main --build make --threshold 2% -- ./app input.txt",
    run,
};
