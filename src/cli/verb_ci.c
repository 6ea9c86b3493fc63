#include "ci/ci.h"
#include "cli/verb.h"
#include "model/words.h"

typedef struct {
    char *stage, *config, *name, *variant, *shard, *report, *sha, *base;
} CiFlags;

static void ci_flags_clear(CiFlags *flags) {
    char *strings[] = {flags->stage, flags->config, flags->name, flags->variant,
                       flags->shard, flags->report, flags->sha,  flags->base};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CiFlags, ci_flags_clear)

/* An action's input that is left out arrives empty. */
static const char *given(const char *value) {
    return value && *value ? value : NULL;
}

static void print(const char *text) {
    end_progress();
    fputs(text, stdout);
    fflush(stdout);
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(CiFlags) flags = {0};
    g_auto(Arguments) arguments = {0};
    const GOptionEntry entries[] = {
        TEXT_FLAG("stage", &flags.stage, "authorize, measure or publish; default: all that apply", "STAGE"),
        TEXT_FLAG("report", &flags.report, "The folder or .json file that measure writes and publish reads",
                  "PATH"),
        TEXT_FLAG("config", &flags.config, "From the repository's root; default: .benchgate.yml", "FILE"),
        TEXT_FLAG("name", &flags.name, "Gives this gate its own status and comment", "NAME"),
        TEXT_FLAG("variant", &flags.variant, "This job's place in a matrix", "NAME"),
        TEXT_FLAG("shard", &flags.shard, "This job's share of the benchmarks, from 1", "I/N"),
        TEXT_FLAG("sha", &flags.sha, "For measure and publish: authorize's sha", "COMMIT"),
        TEXT_FLAG("base", &flags.base, "For measure and publish: authorize's base", "COMMIT"),
        {0},
    };
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, argc, argv, &arguments, error))
        return EXIT_ERROR;
    int stage = given(flags.stage) ? word_index(ci_stage_words, flags.stage) : CI_ALL_STAGES;
    if (stage < 0 || *arguments.words || arguments.command) {
        verb_misused(verb, error,
                     stage < 0 ? "the stage must be authorize, measure or publish"
                               : "it takes no arguments, and its commands come from the config");
        return EXIT_ERROR;
    }
    CiOptions options = {
        .stage = stage,
        .config = given(flags.config),
        .name = given(flags.name),
        .variant = given(flags.variant),
        .shard = given(flags.shard),
        .report = given(flags.report),
        .sha = given(flags.sha),
        .base = given(flags.base),
        .progress = show_progress,
        .print = print,
    };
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
