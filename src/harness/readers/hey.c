/* The text summary of hey, and of oha. */
#include "harness/readers/hey.h"

#include "base/units.h"
#include "harness/load_command.h"
#include "harness/reader.h"

typedef enum { IN_SUMMARY, IN_PERCENTILES, IN_STATUSES, IN_ERRORS, IN_OTHER } Section;

typedef struct {
    Load load;
    Section section;
    Figure seconds;
    bool has_latencies, has_statuses;
} Report;

bool hey_has_summary(const char *text) {
    return any_line_starts(text, "Summary:") && any_line_starts(text, "Slowest:") &&
           any_line_starts(text, "Fastest:") && any_line_starts(text, "Requests/sec:");
}

static bool is_text(const char *text) {
    return hey_has_summary(text) && !any_line_starts(text, "Success rate:");
}

void hey_count_status(Load *load, double status, double count) {
    load->requests += count;
    load->rated += count;
    load->timed += count;
    load->failed += load_is_bad_status(status) ? count : 0;
}

void hey_count_error(Load *load, const char *error, double count) {
    load->rated += count;
    if (same(error, "aborted due to deadline"))
        return;
    load->requests += count;
    load->failed += count;
}

/* "0.0019 secs". One of oha's units is "10 sec". */
static Figure seconds_of(const char *text) {
    Figure figure;
    const char *name = figure_parse(text + strspn(text, " \t"), true, &figure);
    const char *tens = after_prefix(name, " 10 ");
    Unit unit = name ? unit_parse(tens ? tens : name + strspn(name, " ")) : (Unit){0};
    double scale = unit.scale * (tens ? 10 : 1);
    return unit.dimension == DIMENSION_TIME ? (Figure){figure.value * scale, figure.rounding * scale}
                                            : (Figure){NAN};
}

static Section section_of(const char *heading) {
    if (same(heading, "Latency distribution:") || same(heading, "Response time distribution:"))
        return IN_PERCENTILES;
    if (same(heading, "Status code distribution:"))
        return IN_STATUSES;
    return same(heading, "Error distribution:") ? IN_ERRORS : IN_OTHER;
}

static void read_summary_line(const char *line, Report *report) {
    if (after_prefix(line, "Success rate:"))
        report->load.tool = "oha";
    else if (after_prefix(line, "Total:"))
        report->seconds = seconds_of(line + strlen("Total:"));
    else if (after_prefix(line, "Slowest:"))
        report->has_latencies = true;
    else if (after_prefix(line, "Requests/sec:"))
        report->load.rate = load_figure_after(line, ":");
}

/* "50% in 0.0019 secs". */
static void read_percentile(const char *line, Load *load) {
    const char *time = strstr(line, "% in ");
    double percent = load_figure_after(line, "").value;
    if (time && (percent == 50 || percent == 99))
        *(percent == 50 ? &load->p50 : &load->p99) = seconds_of(time + strlen("% in "));
}

/* "[200] 598 responses", or "[4] ERROR". */
static void read_count(const char *line, Report *report) {
    double number = NAN;
    const char *rest = *line == '[' ? after_prefix(number_parse(line + 1, &number, NULL), "]") : NULL;
    if (rest && report->section == IN_ERRORS)
        hey_count_error(&report->load, rest + strspn(rest, " \t"), number);
    else if (rest && g_str_has_suffix(rest, " responses"))
        hey_count_status(&report->load, number, load_figure_after(rest, "").value);
}

static void read_line(const char *line, Report *report) {
    if (g_ascii_isalpha(*line) && g_str_has_suffix(line, ":")) {
        report->section = section_of(line);
        report->has_statuses |= report->section == IN_STATUSES;
    } else if (report->section == IN_SUMMARY) {
        read_summary_line(line, report);
    } else if (report->section == IN_PERCENTILES) {
        read_percentile(line, &report->load);
    } else if (report->section != IN_OTHER && *line) {
        read_count(line, report);
    } else if (report->section == IN_ERRORS) {
        report->section = IN_OTHER;
    }
}

/* hey keeps the statuses of only so many answers. The others are taken to be like them. */
static void count_unlisted(Load *load, double made) {
    enum { MOST_LISTED = 1000000 };
    double unlisted = rint(made) - load->rated, errors = load->requests - load->timed;
    if (load->timed != MOST_LISTED || !same(load->tool, "hey") || !(unlisted > 0))
        return;
    load->failed += rint((load->failed - errors) * unlisted / MOST_LISTED);
    load->requests += unlisted;
    load->rated += unlisted;
}

/* Nothing marks the end, but the rate and the length say how many requests must be listed. */
static void add(Report *report, unsigned line, Rows *rows) {
    Load *load = &report->load;
    Figure rate = load->rate, seconds = report->seconds;
    if (!report->has_latencies)
        return;
    count_unlisted(load, rate.value * seconds.value);
    double fewest = (rate.value - rate.rounding) * (seconds.value - seconds.rounding);
    if (!report->has_statuses || !(load->rated >= ceil(fewest - 1e-6)))
        load_refuse_cut(rows, line, load->tool, "the statuses or errors of some requests");
    load_add(rows, load);
}

static Report report_new(Section section) {
    Report report = {load_new("hey"), section, {NAN}};
    report.load.requests = report.load.failed = report.load.rated = report.load.timed = 0;
    return report;
}

void hey_read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Report report = report_new(IN_OTHER);
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (same(g_strstrip(line), "Summary:")) {
            add(&report, lines.number, rows);
            report = report_new(IN_SUMMARY);
        } else {
            read_line(line, &report);
        }
    }
    add(&report, lines.number, rows);
}

static bool is_console(const char *text) {
    return any_line_starts(text, "response-time,DNS+dialup,");
}

static bool is_call(Call *call) {
    return load_program(call, "hey") >= 0;
}

/* hey takes no flag after the URL. */
static bool edit(Call *call, const HarnessRequest *request) {
    int hey = load_program(call, "hey");
    if (load_may_shorten(call, hey, request) && !call_has_any(call, "-z", "--z", "-n", "--n", NULL))
        call_insert_pair(call, hey, "-z", "1s");
    return false;
}

const Format format_hey = {
    .name = "hey",
    .is_text = is_text,
    .read_text = hey_read_text,
    .is_console = is_console,
    .advice = "this is hey's list of requests, which leaves out those with no answer; remove -o csv",
    .harness = LOAD_HARNESS("hey", is_call, edit),
};
