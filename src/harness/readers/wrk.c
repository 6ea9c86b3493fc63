/* The report of wrk and of wrk2. */
#include "harness/load.h"
#include "harness/load_command.h"
#include "harness/reader.h"

typedef struct {
    Load load;
    bool is_open;
    bool is_in_percentiles;
    double socket_errors, timeouts, bad_statuses;
} Report;

static bool is_heading(char *line) {
    return (g_ascii_isdigit(*line) && strstr(line, " threads and ") &&
            g_str_has_suffix(line, " connections")) ||
           (after_prefix(line, "Thread Stats ") && strstr(line, "+/- Stdev"));
}

static bool is_text(const char *text) {
    return any_line(text, "Thread Stats ", is_heading) ||
           (strstr(text, " test @ ") && any_line(text, " threads and ", is_heading));
}

/* "50%  1.88ms", or wrk2's "50.000%  1.88ms". */
static void read_percentile(char *line, Load *load) {
    Figure percent;
    char *end = figure_parse(line, false, &percent), *rest = after_prefix(end, "%");
    if (rest && percent.value == 50)
        load->p50 = load_time(word_next(&rest), 2);
    else if (rest && percent.value == 99)
        load->p99 = load_time(word_next(&rest), 2);
}

static void read_line(char *line, Report *report) {
    if (after_prefix(line, "Latency Distribution")) {
        report->is_in_percentiles = !strstr(line, "Uncorrected");
    } else if (g_ascii_isdigit(*line) && strstr(line, " requests in ")) {
        report->load.rated = load_figure_after(line, "").value;
        report->is_in_percentiles = false;
    } else if (after_prefix(line, "Socket errors:")) {
        report->socket_errors = load_figure_after(line, "connect").value +
                                load_figure_after(line, "read").value +
                                load_figure_after(line, "write").value;
        report->timeouts = load_figure_after(line, "timeout").value;
    } else if (after_prefix(line, "Non-2xx or 3xx responses")) {
        report->bad_statuses = load_figure_after(line, ":").value;
    } else if (after_prefix(line, "Requests/sec:")) {
        report->load.rate = load_figure_after(line, ":");
    } else if (report->is_in_percentiles) {
        read_percentile(line, &report->load);
    }
}

/* wrk counts the answers, of which a time-out is a late one. wrk2's time-outs may have had no answer. */
static void keep(Report *report, Rows *rows) {
    Load *load = &report->load;
    load->timed = load->rated;
    load->requests =
        (report->timeouts > load->rated ? report->timeouts : load->rated) + report->socket_errors;
    load->failed = report->socket_errors + report->timeouts + report->bad_statuses;
    load_keep(rows, load);
}

/* The lines about failures come before the last one, so only that shows that there were none. */
static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Report report = {load_new("wrk")};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        g_strstrip(line);
        const char *url = after_prefix(line, "Running ") ? strstr(line, " test @ ") : NULL;
        if (report.is_open && (url || (is_heading(line) && !isnan(report.load.rated))))
            break;
        if (url) {
            load_set_url(&report.load, url + strlen(" test @ "));
        } else if (is_heading(line)) {
            report.is_open = true;
        } else if (report.is_open && after_prefix(line, "Transfer/sec:")) {
            keep(&report, rows);
            report = (Report){load_new("wrk")};
        } else if (report.is_open) {
            read_line(line, &report);
        }
    }
    if (report.is_open)
        load_refuse_cut(rows, lines.number, "wrk", "its last line, 'Transfer/sec'");
    load_add_kept(rows);
}

static int program_word(Call *call) {
    int wrk = load_program(call, "wrk");
    return wrk >= 0 ? wrk : load_program(call, "wrk2");
}

static bool is_call(Call *call) {
    return program_word(call) >= 0;
}

/* What follows `--` is for the script, so the flags go first. Long flags may be abbreviated. */
static bool edit(Call *call, const HarnessRequest *request) {
    static const char switches[] = "LUB";
    int wrk = program_word(call);
    if (!call_has(call, "--l*") && !load_has_letter(call, wrk, "L", switches))
        call_insert_after(call, wrk, "--latency");
    if (load_may_shorten(call, wrk, request) && !call_has(call, "--d*") &&
        !load_has_letter(call, wrk, "d", switches))
        call_insert_pair(call, wrk, "-d", "1s");
    return false;
}

const Format format_wrk = {
    .name = "wrk",
    .is_text = is_text,
    .read_text = read_text,
    .harness = LOAD_HARNESS("wrk", is_call, edit),
};
