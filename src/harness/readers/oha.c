/* oha's JSON, whose times are in seconds. Its text is read as hey's is. */
#include "harness/load_command.h"
#include "harness/reader.h"
#include "harness/readers/hey.h"

static bool is_document(const cJSON *document) {
    return json_get(json_object(document, "summary"), "requestsPerSec") &&
           json_object(document, "statusCodeDistribution");
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *percentiles = json_object(document, "latencyPercentiles"), *entry = NULL;
    const cJSON *statuses = json_object(document, "statusCodeDistribution");
    const cJSON *errors = json_object(document, "errorDistribution");
    Load load = load_new("oha");
    load.requests = load.rated = load.timed = 0;
    load.failed = errors ? 0 : NAN;
    load.rate.value = json_number(json_object(document, "summary"), "requestsPerSec");
    load.p50.value = json_number(percentiles, "p50");
    load.p99.value = json_number(percentiles, "p99");
    cJSON_ArrayForEach(entry, statuses) {
        hey_count_status(&load, load_figure_after(entry->string, "").value, json_as_number(entry));
    }
    cJSON_ArrayForEach(entry, errors) {
        hey_count_error(&load, entry->string, json_as_number(entry));
    }
    load_add(rows, &load);
}

static bool is_text(const char *text) {
    return hey_has_summary(text) && any_line_starts(text, "Success rate:");
}

static bool is_console(const char *text) {
    return any_line_starts(text, "request-start,DNS,DNS+dialup,");
}

static bool is_call(Call *call) {
    return load_program(call, "oha") >= 0;
}

/* Older versions draw their live view even into a pipe. */
static bool edit(Call *call, const HarnessRequest *request) {
    int oha = load_program(call, "oha");
    if (!call_has(call, "--no-tui"))
        call_insert_after(call, oha, "--no-tui");
    if (load_may_shorten(call, oha, request) && !load_has_letter(call, oha, "zn", "wj"))
        call_insert_pair(call, oha, "-z", "1s");
    return false;
}

const Format format_oha = {
    .name = "oha",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"responseTimeHistogram\"",
    .is_text = is_text,
    .read_text = hey_read_text,
    .is_console = is_console,
    .advice =
        "this is oha's list of requests, which leaves out those with no answer; remove --output-format csv",
    .harness = LOAD_HARNESS("oha", is_call, edit),
};
