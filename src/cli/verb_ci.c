#include "ci/ci.h"
#include "cli/verb.h"
#include "model/words.h"

static void print(const char *text) {
    output_print(g_strdup(text));
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    static CiOptions options = {.progress = show_progress, .print = print};
    g_autofree char *stage_word = NULL;
    const GOptionEntry entries[] = {
        TEXT_FLAG("stage", &stage_word, "authorize, measure or publish; default: all that apply", "STAGE"),
        TEXT_FLAG("report", &options.report, "The folder or .json file that measure writes and publish reads",
                  "PATH"),
        TEXT_FLAG("config", &options.config,
                  "The config's path from the repository's root; default: .benchgate.yml", "FILE"),
        TEXT_FLAG("name", &options.name, "Gives this gate its own status and comment", "NAME"),
        TEXT_FLAG("variant", &options.variant, "Which of the config's variants this job measures", "NAME"),
        TEXT_FLAG("shard", &options.shard, "Measure only part I of N of the benchmarks, as in 1/3", "I/N"),
        TEXT_FLAG("sha", &options.sha, "For measure and publish: the 'sha' output of authorize", "COMMIT"),
        TEXT_FLAG("base", &options.base, "For measure and publish: the 'base' output of authorize", "COMMIT"),
        TEXT_FLAG("cache", &options.cache,
                  "For measure: a folder in which builds of merged commits are kept for reuse", "FOLDER"),
        {0},
    };
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, argc, argv, error))
        return EXIT_ERROR;
    /* An action's input that is left out arrives empty. */
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (same(*(char **)entry->arg_data, ""))
            replace_string(entry->arg_data, NULL);
    int stage = stage_word ? word_index(ci_stage_words, stage_word) : CI_ALL_STAGES;
    if (stage < 0)
        return verb_misused(verb, "the stage must be authorize, measure or publish", error);
    if (*flags.words || flags.plan.command)
        return verb_misused(
            verb, "'ci' takes no arguments, because it reads the benchmark commands from the config", error);
    options.stage = stage;
    return ci_run(&options, error);
}

const Verb verb_ci = {
    "ci",
    "",
    "Answer a GitHub Actions event: measure, comment and set the commit status",
    "benchgate ci\n"
    "benchgate ci --stage measure --shard 2/3 --report reports/",
    run,
};
