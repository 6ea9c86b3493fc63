#include "base/file.h"
#include "bisect/bisect.h"
#include "cli/verb.h"
#include "formats/bisection.h"
#include "render/bisection.h"
#include "render/terminal.h"

static int deliver(const Bisection *bisection, GError **error) {
    output_print(render_bisection_terminal(bisection, output_has_colour()));
    if ((flags.json && !output_write(flags.json, bisection_to_json(bisection), error)) ||
        (flags.markdown &&
         !output_write(flags.markdown, render_bisection_markdown(bisection, &(MarkdownOptions){0}), error)))
        return EXIT_ERROR;
    if (bisection->outcome != OUTCOME_ERROR)
        return bisection->outcome == OUTCOME_FAIL ? EXIT_GATE_FAILED : EXIT_PASSED;
    g_autofree char *failure = failure_text(&bisection->failure);
    fail(error, "%s", failure);
    return EXIT_ERROR;
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    const char **revisions = flags.run.revisions;
    gboolean enters_merges = false, restarts = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("good", &revisions[SIDE_BASE], "A commit that was fast", "REV"),
        TEXT_FLAG("bad", &revisions[SIDE_HEAD], "A commit that is slow; default HEAD", "REV"),
        {"enter-merges", 0, 0, G_OPTION_ARG_NONE, &enters_merges,
         "If a merge is to blame, search the commits of its branch too", NULL},
        {"restart", 0, 0, G_OPTION_ARG_NONE, &restarts, "Do not resume an unfinished bisection", NULL},
        TEXT_FLAG("json", &flags.json, "Write the result as JSON; - is standard output", "FILE"),
        TEXT_FLAG("markdown", &flags.markdown, "Write it as Markdown", "FILE"),
        {0},
    };
    if (!verb_parse_run(verb, (const GOptionEntry *[]){own, GATE_FLAGS, NULL}, argc, argv, error))
        return EXIT_ERROR;
    if (flags.shard)
        return verb_misused(verb, "a bisection cannot be sharded", error);
    if (!revisions[SIDE_BASE])
        return verb_misused(verb, "name a commit that was fast with --good", error);
    if (!revisions[SIDE_HEAD])
        revisions[SIDE_HEAD] = "HEAD";
    g_autoptr(Bisection) bisection = bisect_run(&(BisectRequest){flags.run, enters_merges, restarts});
    return deliver(bisection, error);
}

const Verb verb_bisect = {
    "bisect",
    "--good REV [--bad REV] [-- COMMAND...]",
    "Find every commit that made a benchmark worse",
    "benchgate bisect --good v1.4 --filter '*parse*'\n"
    "benchgate bisect --good v1.4 --bad main --build make -- ./app input.txt",
    run,
};
