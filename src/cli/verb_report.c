#include "cli/verb.h"
#include "formats/report.h"
#include "judge/outcome.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(Outputs) outputs = {0};
    g_auto(Arguments) arguments = {0};
    g_autofree GOptionEntry *files = outputs_flags(&outputs);
    if (!verb_parse(verb, (const GOptionEntry *[]){files, NULL}, argc, argv, &arguments, error))
        return EXIT_ERROR;
    if (!*arguments.words || arguments.command) {
        verb_misused(verb, error, "expected JSON reports, or folders of them");
        return EXIT_ERROR;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    for (char **path = arguments.words; *path; path++)
        if (!reports_read_path(*path, parts, error))
            return EXIT_ERROR;
    g_autoptr(Report) report = reports_merge(parts, NULL, error);
    return report ? outputs_deliver(&outputs, report, error) : EXIT_ERROR;
}

const Verb verb_report = {
    "report",
    "REPORT...",
    "Merge the JSON reports of shards and variants, and render them again",
    "benchgate report shard-*.json --markdown comment.md",
    run,
};
