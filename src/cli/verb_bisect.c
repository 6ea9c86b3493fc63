#include "base/file.h"
#include "bisect/bisect.h"
#include "cli/verb.h"
#include "formats/bisection.h"
#include "render/bisection.h"
#include "render/terminal.h"

static int deliver(const Outputs *outputs, const Bisection *bisection, GError **error) {
    end_progress();
    FILE *stream = same(outputs->json, "-") || same(outputs->markdown, "-") ? stderr : stdout;
    g_autofree char *text = render_bisection_terminal(bisection, stream == stdout && terminal_has_colour());
    g_autofree char *json = bisection_to_json(bisection);
    g_autofree char *markdown = render_bisection_markdown(bisection, &(MarkdownOptions){0});
    fputs(text, stream);
    fflush(stream);
    if ((outputs->json && !file_write(outputs->json, json, error)) ||
        (outputs->markdown && !file_write(outputs->markdown, markdown, error)))
        return EXIT_ERROR;
    if (bisection->outcome != OUTCOME_ERROR)
        return bisection->outcome == OUTCOME_FAIL ? EXIT_GATE_FAILED : EXIT_PASSED;
    g_autofree char *failure = failure_text(&bisection->failure);
    fail(error, "%s", failure);
    return EXIT_ERROR;
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(GateFlags) flags = {0};
    g_auto(Outputs) outputs = {0};
    g_auto(Arguments) arguments = {0};
    gboolean enters_merges = false, restarts = false;
    const GOptionEntry own[] = {
        TEXT_FLAG("good", &flags.revisions[SIDE_BASE], "A commit that was fast", "REV"),
        TEXT_FLAG("bad", &flags.revisions[SIDE_HEAD], "A slow one; default HEAD", "REV"),
        {"enter-merges", 0, 0, G_OPTION_ARG_NONE, &enters_merges, "Search the branch of a guilty merge",
         NULL},
        {"restart", 0, 0, G_OPTION_ARG_NONE, &restarts, "Do not resume an unfinished bisection", NULL},
        TEXT_FLAG("json", &outputs.json, "Write the result; - is standard output", "FILE"),
        TEXT_FLAG("markdown", &outputs.markdown, "Write it as a comment", "FILE"),
        {0},
    };
    g_autofree GOptionEntry *reading = reading_flags(&flags), *measuring = measuring_flags(&flags);
    BisectRequest request = {0};
    if (!verb_parse(verb, (const GOptionEntry *[]){own, reading, measuring, NULL}, argc, argv, &arguments,
                    error) ||
        !gate_flags_request(verb, &flags, &arguments, &request.run, error) || !outputs_check(&outputs, error))
        return EXIT_ERROR;
    if (!flags.revisions[SIDE_BASE] || flags.shard) {
        verb_misused(verb, error, "%s",
                     flags.shard ? "a bisection cannot be sharded"
                                 : "name a commit that was fast with --good");
        return EXIT_ERROR;
    }
    request.run.revisions[SIDE_HEAD] = flags.revisions[SIDE_HEAD] ? flags.revisions[SIDE_HEAD] : "HEAD";
    request.enters_merges = enters_merges;
    request.starts_afresh = restarts;
    g_autoptr(Bisection) bisection = bisect_run(&request);
    return deliver(&outputs, bisection, error);
}

const Verb verb_bisect = {
    "bisect",
    "--good REV [--bad REV] [-- COMMAND...]",
    "Find every commit that made a benchmark worse",
    "benchgate bisect --good v1.4 --filter '*parse*'\n"
    "benchgate bisect --good v1.4 --bad main --build make -- ./app input.txt",
    run,
};
