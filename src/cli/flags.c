/* The flags that several verbs take. */
#include "cli/verb.h"

Flags flags = {.run = {.flags = &flags.plan, .progress = show_progress}};

const GOptionEntry side_flags[] = {
    TEXT_FLAG("base", &flags.run.revisions[SIDE_BASE],
              "The code without the change; default: the merge base with the default branch", "REV"),
    TEXT_FLAG("head", &flags.run.revisions[SIDE_HEAD], "The code with the change; default: the working tree",
              "REV"),
    TEXT_FLAG("base-dir", &flags.run.folders[SIDE_BASE],
              "Use this folder, which is built already, as the base", "DIR"),
    TEXT_FLAG("head-dir", &flags.run.folders[SIDE_HEAD],
              "Use this folder, which is built already, as the head", "DIR"),
    {0},
};

const GOptionEntry config_flags[] = {
    TEXT_FLAG("config", &flags.run.config, "Default: .benchgate.yml", "FILE"),
    TEXT_FLAG("suite", &flags.run.suite, "Use only this suite of the config", "NAME"),
    {0},
};

const GOptionEntry reading_flags[] = {
    TEXT_FLAG("threshold", &flags.plan.threshold, "The slowdown that fails; default 5%", "PERCENT"),
    TEXT_FLAG("format", &flags.plan.format, "How results are read; 'time' times the process", "NAME"),
    TEXT_FLAG("pattern", &flags.plan.pattern, "Read results with a regex that has (?<value>)", "REGEX"),
    {"section", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.plan.sections,
     "With --pattern, a regex for headings that prefix the names; repeat it for inner headings", "REGEX"},
    {0},
};

const GOptionEntry build_flags[] = {
    TEXT_FLAG("build", &flags.plan.build, "Build each side of the comparison with this command", "CMD"),
    TEXT_FLAG("prepare", &flags.plan.prepare, "Run this before each measurement, without timing it", "CMD"),
    TEXT_FLAG("serve", &flags.plan.serve, "Start a server on $PORT with this command before measuring",
              "CMD"),
    TEXT_FLAG("ready", &flags.plan.ready, "A URL path, such as /health, that answers once the server is up",
              "PATH"),
    {"size", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.plan.size,
     "Gate the sizes of the files that match; may be repeated", "GLOB"},
    TEXT_FLAG("budget", &flags.plan.budget,
              "Time allowed for measuring; default: the config's, or 30s without one", "TIME"),
    {0},
};

const GOptionEntry measuring_flags[] = {
    TEXT_FLAG("timeout", &flags.plan.timeout, "How long one benchmark process may take", "TIME"),
    TEXT_FLAG("max-rounds", &flags.plan.max_rounds,
              "Stop after this many rounds; a round runs each side once", "N"),
    TEXT_FLAG("mode", &flags.plan.mode,
              "turns (one side after the other), lockstep (both on one core) or auto", "MODE"),
    TEXT_FLAG("filter", &flags.run.filter, "Only the benchmarks that match", "GLOB"),
    TEXT_FLAG("variant", &flags.run.variant, "Which of the config's variants this job measures", "NAME"),
    TEXT_FLAG("shard", &flags.shard, "Measure only part I of N of the benchmarks, as in 1/3", "I/N"),
    {0},
};

const GOptionEntry output_flags[] = {
    TEXT_FLAG("json", &flags.json, "Write the report as JSON; - is standard output", "FILE"),
    TEXT_FLAG("markdown", &flags.markdown, "Write it as Markdown, like the pull request's comment", "FILE"),
    TEXT_FLAG("html", &flags.html, "Write it as one self-contained page", "FILE"),
    {0},
};
