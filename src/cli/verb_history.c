#include "base/file.h"
#include "baseline/history.h"
#include "cli/verb.h"
#include "formats/history.h"
#include "render/history.h"
#include "render/html.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    static HistoryRequest request = {.progress = show_progress};
    int last = G_MAXINT;
    const GOptionEntry entries[] = {
        TEXT_FLAG("store", &request.store,
                  "Past results: a folder or branch:NAME; default: baselines/ and branch:benchgate-baselines",
                  "STORE"),
        TEXT_FLAG("head", &request.head, "Show the history that leads to this commit; default: HEAD", "REV"),
        TEXT_FLAG("config", &request.config, "Where to read 'rules' and 'pin'; default: .benchgate.yml",
                  "FILE"),
        TEXT_FLAG("filter", &request.filter, "Only the benchmarks that match", "GLOB"),
        TEXT_FLAG("variant", &request.variant, "Only this variant", "NAME"),
        {"last", 0, 0, G_OPTION_ARG_INT, &last, "Only the newest N recorded commits", "N"},
        TEXT_FLAG("json", &flags.json, "Write it as JSON; - is standard output", "FILE"),
        TEXT_FLAG("html", &flags.html, "Write it as one page with charts", "FILE"),
        {0},
    };
    if (!verb_parse_flags_only(verb, entries, argc, argv, error))
        return EXIT_ERROR;
    if (last < 1)
        return verb_misused(verb, "--last must be 1 or more", error);
    request.commits = last == G_MAXINT ? 0 : last;
    g_autoptr(History) history = outputs_check(error) ? history_load(&request, error) : NULL;
    if (!history)
        return EXIT_ERROR;
    output_print(render_history_terminal(history));
    if ((flags.json && !output_write(flags.json, history_to_json(history), error)) ||
        (flags.html && !output_write(flags.html, render_history_html(history), error)))
        return EXIT_ERROR;
    return EXIT_PASSED;
}

const Verb verb_history = {
    "history",
    "",
    "Show each recorded benchmark over time, with its sudden steps and slow drift",
    "benchgate history\n"
    "benchgate history --filter 'micro/*' --last 200 --html history.html",
    run,
};
