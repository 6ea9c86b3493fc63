/* `vegeta report`, as text and with -type=json, whose times are in nanoseconds. */
#include "harness/load.h"
#include "harness/load_command.h"
#include "harness/reader.h"

typedef struct {
    Load load;
    Figure throughput; /* of the requests that succeeded; old versions have only the rate of sending */
    double listed;     /* how many requests the status codes account for */
} Report;

static Report report_new(void) {
    Report report = {load_new("vegeta"), {NAN}};
    report.load.failed = 0;
    return report;
}

static void count_status(Report *report, const char *status, double count) {
    report->listed += count;
    report->load.failed += load_is_bad_status(load_figure_after(status, "").value) ? count : 0;
}

static void add(Report *report, unsigned line, Rows *rows) {
    Load *load = &report->load;
    load->rated = load->timed = load->requests;
    if (!isnan(report->throughput.value)) {
        load->rate = report->throughput;
        load->rated -= load->failed;
    }
    if (report->listed != load->requests)
        load_refuse_cut(rows, line, "vegeta", "a status code for each request");
    load_add(rows, load);
}

static bool is_document(const cJSON *document) {
    return json_get(json_object(document, "latencies"), "50th") && json_get(document, "status_codes") &&
           json_get(document, "requests");
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *latencies = json_object(document, "latencies"), *status = NULL;
    const cJSON *statuses = json_object(document, "status_codes");
    Report report = report_new();
    report.load.requests = json_number(document, "requests");
    report.load.rate.value = json_number(document, "rate");
    report.throughput.value = json_number(document, "throughput");
    report.load.p50.value = json_number(latencies, "50th") / 1e9;
    report.load.p99.value = json_number(latencies, "99th") / 1e9;
    cJSON_ArrayForEach(status, statuses) {
        count_status(&report, status->string, json_as_number(status));
    }
    add(&report, 0, rows);
}

/* The labels of a line such as "Requests  [total, rate]  50, 50.20", if it has this title. */
static const char *labels_of(const char *line, const char *title) {
    const char *rest = after_prefix(line, title);
    return rest && strchr(rest, ']') ? after_prefix(rest + strspn(rest, " \t"), "[") : NULL;
}

/* The value that has `label`, or "". Versions differ in their columns. */
static char *value_of(const char *labels, const char *label) {
    enum { MOST_COLUMNS = 20 };
    const char *end = strchr(labels, ']');
    g_autofree char *list = g_strndup(labels, end - labels);
    g_auto(GStrv) names = g_strsplit(list, ",", MOST_COLUMNS);
    g_auto(GStrv) values = g_strsplit(end + 1, ",", MOST_COLUMNS);
    for (size_t i = 0; names[i] && values[i]; i++)
        if (same(g_strstrip(names[i]), label))
            return g_strdup(g_strstrip(values[i]));
    return g_strdup("");
}

static Figure number_of(const char *labels, const char *label) {
    g_autofree char *value = value_of(labels, label);
    return load_figure_after(value, "");
}

static Figure time_of(const char *labels, const char *label) {
    g_autofree char *value = value_of(labels, label);
    return load_time(value, 3);
}

static bool is_first_line(char *line) {
    return after_prefix(labels_of(line, "Requests"), "total, rate");
}

static bool is_text(const char *text) {
    return any_line(text, "[total, rate", is_first_line);
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Report report = report_new();
    bool is_open = false;
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (is_first_line(g_strstrip(line))) {
            if (is_open)
                break;
            is_open = true;
            report = report_new();
            report.load.requests = number_of(labels_of(line, "Requests"), "total").value;
            report.load.rate = number_of(labels_of(line, "Requests"), "rate");
            report.throughput = number_of(labels_of(line, "Requests"), "throughput");
        } else if (labels_of(line, "Latencies")) {
            report.load.p50 = time_of(labels_of(line, "Latencies"), "50");
            report.load.p99 = time_of(labels_of(line, "Latencies"), "99");
        } else if (is_open && labels_of(line, "Status Codes")) {
            for (char *rest = strchr(line, ']') + 1, *pair; (pair = word_next(&rest));)
                count_status(&report, pair, load_figure_after(pair, ":").value);
            add(&report, lines.number, rows);
            is_open = false;
        }
    }
    if (is_open)
        load_refuse_cut(rows, lines.number, "vegeta", "its line 'Status Codes'");
}

static bool is_call(Call *call) {
    return load_program(call, "vegeta") >= 0 && call_has_any(call, "attack", "report", NULL);
}

/* With -lazy, an attack ends with its list of targets. */
static bool edit(Call *call, const HarnessRequest *request) {
    int attack = call_find(call, "attack");
    if (attack >= 0 && load_may_shorten(call, attack, request) &&
        !call_has_any(call, "-duration", "--duration", "-lazy", "--lazy", NULL))
        call_insert_after(call, attack, "-duration=1s");
    return false;
}

const Format format_vegeta = {
    .name = "vegeta",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"50th\"",
    .is_text = is_text,
    .read_text = read_text,
    .harness = LOAD_HARNESS("vegeta", is_call, edit),
};
