/* `deno bench --json`. Times are in nanoseconds. */
#include "harness/outcomes.h"
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    return json_array(document, "benches") && after_prefix(json_string(document, "runtime"), "Deno");
}

static void read_document(const cJSON *document, Rows *rows) {
    rows_set_hardware(rows, json_string(document, "cpu"));
    for (const cJSON *bench = json_first(document, "benches"); bench; bench = bench->next) {
        const char *own = rows_name_of(rows, bench, "name"), *group = json_string(bench, "group");
        g_autofree char *name = g_strconcat(path_in_name(rows_name_of(rows, bench, "origin")), " > ",
                                            group ? group : "", group ? " > " : "", own, NULL);
        /* Benchmarks that share a name share an entry too, with a result each. */
        for (const cJSON *result = json_first(bench, "results"); result; result = result->next) {
            rows_begin(rows, name, own);
            if (json_get(result, "failed"))
                rows_stop(rows, metric_time(0), STATUS_FAILED, stated_error(json_get(result, "failed")));
            rows_add_headline(rows, metric_in_unit(json_number(json_get(result, "ok"), "avg"), 0, "ns"));
        }
    }
}

static bool is_console(const char *text) {
    return strstr(text, " time/iter (avg) ") && strstr(text, " iter/s ");
}

static int bench_word(Call *call) {
    int deno = call_program(call, "deno");
    return deno >= 0 && same(call_word(call, deno + 1), "bench") ? deno + 1 : -1;
}

static bool is_call(Call *call) {
    return bench_word(call) >= 0 && !call_has(call, "--no-run");
}

/* What follows `--` is for the benchmarks, so the flags go first. Slashes mark a filter as a regex. */
static bool edit(Call *call, const HarnessRequest *request) {
    int bench = bench_word(call);
    if (!call_has(call, "--json"))
        call_insert_after(call, bench, "--json");
    if (request->selectors) {
        g_autofree char *regex = selectors_regex(request->selectors);
        g_autofree char *filter = g_strdup_printf("--filter=/%s/", regex);
        call_drop_flag(call, "--filter");
        call_insert_after(call, bench, filter);
    }
    return false;
}

const Format format_deno = {
    .name = "deno",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"highPrecision\"",
    .is_console = is_console,
    .advice = "this is the console table of 'deno bench'; run that directly, or add --json to it",
    .harness = &(const Harness){"deno bench", true, true, is_call, edit},
};
