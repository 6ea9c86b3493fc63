#include "cli/verb.h"

void gate_flags_clear(GateFlags *flags) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(flags->revisions[side]);
        g_free(flags->folders[side]);
    }
    g_free(flags->config);
    g_free(flags->suite);
    g_free(flags->filter);
    g_free(flags->variant);
    g_free(flags->shard);
    plan_flags_clear(&flags->plan);
}

GOptionEntry *side_flags(GateFlags *flags) {
    const GOptionEntry entries[] = {
        TEXT_FLAG("base", &flags->revisions[SIDE_BASE], "Default: the merge base with the default branch",
                  "REV"),
        TEXT_FLAG("head", &flags->revisions[SIDE_HEAD], "Default: the working tree", "REV"),
        TEXT_FLAG("base-dir", &flags->folders[SIDE_BASE], "A base that is built already", "DIR"),
        TEXT_FLAG("head-dir", &flags->folders[SIDE_HEAD], "A head that is built already", "DIR"),
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

GOptionEntry *reading_flags(GateFlags *flags) {
    const GOptionEntry entries[] = {
        TEXT_FLAG("config", &flags->config, "Default: .benchgate.yml", "FILE"),
        TEXT_FLAG("suite", &flags->suite, "Only this suite of the config", "NAME"),
        TEXT_FLAG("threshold", &flags->plan.threshold, "The slowdown that fails; default 5%", "PERCENT"),
        TEXT_FLAG("format", &flags->plan.format, "How results are read; 'time' times the process", "NAME"),
        TEXT_FLAG("pattern", &flags->plan.pattern, "Read results with a regex that has (?<value>)", "REGEX"),
        {"section", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->plan.sections,
         "A regex for headings; repeat it, outermost first", "REGEX"},
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

GOptionEntry *measuring_flags(GateFlags *flags) {
    const GOptionEntry entries[] = {
        TEXT_FLAG("build", &flags->plan.build, "Run this once on each side first", "CMD"),
        TEXT_FLAG("budget", &flags->plan.budget, "Measuring time; default 10m, or 30s without a config",
                  "TIME"),
        TEXT_FLAG("timeout", &flags->plan.timeout, "How long one process may take", "TIME"),
        TEXT_FLAG("max-rounds", &flags->plan.max_rounds, "Stop after this many rounds", "N"),
        TEXT_FLAG("mode", &flags->plan.mode, "auto, turns or lockstep", "MODE"),
        TEXT_FLAG("filter", &flags->filter, "Only the benchmarks that match", "GLOB"),
        TEXT_FLAG("variant", &flags->variant, "This job's place in a matrix", "NAME"),
        TEXT_FLAG("shard", &flags->shard, "This job's share of the benchmarks, from 1", "I/N"),
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

bool gate_flags_request(const Verb *verb, GateFlags *flags, Arguments *arguments, RunOptions *request,
                        GError **error) {
    if (*arguments->words)
        return verb_misused(verb, error, "unexpected argument '%s'; a command goes after '--'",
                            *arguments->words);
    flags->plan.command = g_steal_pointer(&arguments->command);
    *request = (RunOptions){
        .revisions = {flags->revisions[SIDE_BASE], flags->revisions[SIDE_HEAD]},
        .folders = {flags->folders[SIDE_BASE], flags->folders[SIDE_HEAD]},
        .config = flags->config,
        .flags = &flags->plan,
        .suite = flags->suite,
        .filter = flags->filter,
        .variant = flags->variant,
        .progress = show_progress,
    };
    return !flags->shard || shard_parse(flags->shard, &request->shard, &request->shards, error);
}
