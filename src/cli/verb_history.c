#include "base/file.h"
#include "baseline/history.h"
#include "cli/verb.h"
#include "formats/history.h"
#include "render/history.h"
#include "render/html.h"

static bool write_as(const char *path, char *(*render)(const History *), const History *history,
                     GError **error) {
    g_autofree char *text = path ? render(history) : NULL;
    return !path || file_write(path, text, error);
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_autofree char *store = NULL, *config = NULL, *head = NULL, *filter = NULL, *variant = NULL;
    int last = G_MAXINT;
    g_auto(Outputs) outputs = {0};
    const GOptionEntry entries[] = {
        TEXT_FLAG("store", &store, "A folder or branch:NAME; default: baselines/ and the data branch",
                  "STORE"),
        TEXT_FLAG("head", &head, "Show the history that leads here; default: HEAD", "REV"),
        TEXT_FLAG("config", &config, "For rules and the pin; default: .benchgate.yml", "FILE"),
        TEXT_FLAG("filter", &filter, "Only the benchmarks that match", "GLOB"),
        TEXT_FLAG("variant", &variant, "Only this variant", "NAME"),
        {"last", 0, 0, G_OPTION_ARG_INT, &last, "Only the newest N recorded commits", "N"},
        TEXT_FLAG("json", &outputs.json, "Write it as JSON; - is standard output", "FILE"),
        TEXT_FLAG("html", &outputs.html, "Write it as one page with charts", "FILE"),
        {0},
    };
    if (!verb_parse_flags_only(verb, entries, argc, argv, error) ||
        (last < 1 && !verb_misused(verb, error, "--last must be 1 or more")) ||
        !outputs_check(&outputs, error))
        return EXIT_ERROR;
    HistoryRequest request = {store,        config, head, filter, variant, last == G_MAXINT ? 0 : last,
                              show_progress};
    g_autoptr(History) history = history_load(&request, error);
    end_progress();
    if (!history)
        return EXIT_ERROR;
    g_autofree char *table = render_history_terminal(history);
    fputs(table, same(outputs.json, "-") || same(outputs.html, "-") ? stderr : stdout);
    return write_as(outputs.json, history_to_json, history, error) &&
                   write_as(outputs.html, render_history_html, history, error)
               ? EXIT_PASSED
               : EXIT_ERROR;
}

const Verb verb_history = {
    "history",
    "",
    "Show each recorded benchmark over time, with its steps and drift",
    "benchgate history\n"
    "benchgate history --filter 'micro/*' --last 200 --html history.html",
    run,
};
