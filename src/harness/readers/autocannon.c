/* `autocannon --json`. Its tables are not read, since they round the count of requests to thousands. */
#include "harness/load.h"
#include "harness/load_command.h"
#include "harness/reader.h"

static bool is_document(const cJSON *document) {
    return json_object(document, "latency") && json_object(document, "requests") &&
           json_get(document, "non2xx");
}

static GDateTime *moment(const cJSON *document, const char *key) {
    const char *text = json_string(document, key);
    return text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
}

/* The two moments have one more digit than the duration. */
static Figure length_of(const cJSON *document) {
    g_autoptr(GDateTime) start = moment(document, "start");
    g_autoptr(GDateTime) finish = moment(document, "finish");
    return start && finish ? (Figure){g_date_time_difference(finish, start) / 1e6, 0.0005}
                           : (Figure){json_number(document, "duration"), 0.005};
}

/* The histogram truncates each time to whole milliseconds. */
static Figure percentile(const cJSON *document, const char *key) {
    return (Figure){(json_number(json_object(document, "latency"), key) + 0.5) / 1000, 0.0005};
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *requests = json_object(document, "requests");
    double answered = json_number(requests, "total"), errors = json_number(document, "errors");
    double bad_statuses = json_number(document, "4xx") + json_number(document, "5xx");
    double bad_bodies = json_number(document, "mismatches");
    Figure length = length_of(document);
    /* With nothing in flight, it ran out of requests at some time since the sample before. */
    if (json_number(requests, "sent") == answered + errors)
        length.rounding = fmax(length.rounding, json_number(document, "sampleInt") / 2000);

    Load load = load_new("autocannon");
    load_set_url(&load, json_string(document, "url"));
    load.requests = answered + errors; /* the errors include the time-outs */
    load.failed = errors + (bad_bodies > bad_statuses ? bad_bodies : bad_statuses);
    load.rated = load.timed = answered;
    load.rate.value = answered / length.value;
    load.rate.rounding = load.rate.value * fmin(1, length.rounding / length.value);
    load.p50 = percentile(document, "p50");
    load.p99 = percentile(document, "p99");

    /* The warm-up is printed alone, and then again inside the result. */
    double warm_up_sent = json_number(json_object(json_object(document, "warmup"), "requests"), "sent");
    const double *last_sent = g_hash_table_lookup(rows_memo(rows), "autocannon");
    if (last_sent && *last_sent == warm_up_sent)
        load_drop_last_kept(rows);
    double sent = json_number(requests, "sent");
    g_hash_table_insert(rows_memo(rows), g_strdup("autocannon"), g_memdup2(&sent, sizeof sent));
    load_keep(rows, &load);
}

static bool is_console(const char *text) {
    return strstr(text, "Req/Bytes counts sampled ");
}

/* npx also takes "autocannon@8". */
static int program_word(Call *call) {
    for (size_t i = 0; i < call_length(call); i++)
        if (after_prefix(call_word(call, i), "autocannon@"))
            return load_program(call, call_word(call, i));
    return load_program(call, "autocannon");
}

static bool is_call(Call *call) {
    return program_word(call) >= 0;
}

static bool edit(Call *call, const HarnessRequest *request) {
    static const char switches[] = "jlnxCI";
    int program = program_word(call);
    /* `npm exec` keeps the flags before its `--`. */
    int last = program + (program > 0 && same(call_word(call, program + 1), "--"));
    bool has_count = load_has_letter(call, program, "aMO", switches) ||
                     call_has_any(call, "--amount", "--maxConnectionRequests", "--maxOverallRequests", NULL);
    if (!call_has(call, "--json") && !load_has_letter(call, program, "j", switches))
        call_insert_after(call, last, "--json");
    /* It notices the last answer only at its next sample, so any short run would seem to take a second. */
    if (has_count && !call_has(call, "--sampleInt") && !load_has_letter(call, program, "L", switches))
        call_insert_pair(call, last, "-L", "10");
    if (load_may_shorten(call, program, request) && !has_count && !call_has(call, "--duration") &&
        !load_has_letter(call, program, "d", switches))
        call_insert_pair(call, last, "-d", "1");
    return false;
}

const Format format_autocannon = {
    .name = "autocannon",
    .is_document = is_document,
    .read_document = read_document,
    .end_documents = load_add_kept,
    .telltale = "\"non2xx\"",
    .is_console = is_console,
    .advice = "these are autocannon's tables, which round its counts; run it directly, or add --json to it",
    .harness = LOAD_HARNESS("autocannon", is_call, edit),
};
