/* k6's summary: the JSON of --summary-export and of handleSummary, whose times are in milliseconds, and the
 * console's, in the layouts of versions 0 and 1. */
#include "harness/load.h"
#include "harness/load_command.h"
#include "harness/reader.h"

typedef struct {
    const char *name;
    Figure median; /* in seconds if `is_time` */
    bool is_time;
} Trend;

static void trend_clear(void *trend) {
    g_free((char *)((Trend *)trend)->name);
}

static GArray *trends_new(void) {
    GArray *trends = g_array_new(false, false, sizeof(Trend));
    g_array_set_clear_func(trends, trend_clear);
    return trends;
}

/* Leaves out a trend that restates the requests, and the part of one that has some tag. */
static void keep_trend(GArray *trends, Trend trend) {
    if (isnan(trend.median.value) || after_prefix(trend.name, "http_req_") || strchr(trend.name, '{') ||
        same(trend.name, "iteration_duration") || same(trend.name, "group_duration"))
        return;
    trend.name = g_strdup(trend.name);
    g_array_append_val(trends, trend);
}

/* Where only its name says that a trend is a time, it is in milliseconds as k6's own are. */
static Result trend_row(const Trend *trend) {
    Result one = trend->is_time ? metric_time(1) : metric_from_key(trend->name, 1);
    if (one.is_unit_assumed)
        one = metric_time(0.001);
    Result row = metric_times(one, trend->median.value);
    row.metric = "median";
    row.rounding = one.value * trend->median.rounding;
    return row;
}

static int compare_trends(const void *a, const void *b) {
    return strcmp(((const Trend *)a)->name, ((const Trend *)b)->name);
}

/* A test of gRPC or WebSockets has trends and no HTTP requests. */
static void add(Load *load, GArray *trends, Rows *rows) {
    load->rated = load->timed = load->requests;
    if (load->requests != 0 || !trends->len) {
        load_add(rows, load);
    } else if (!isnan(load->failed_checks)) {
        rows_begin(rows, "checks", NULL);
        rows_add(rows, metric_failed_checks(load->failed_checks));
    }
    g_array_sort(trends, compare_trends);
    for (size_t i = 0; i < trends->len; i++) {
        const Trend *trend = &g_array_index(trends, Trend, i);
        rows_begin(rows, trend->name, NULL);
        rows_add(rows, trend_row(trend));
    }
}

static bool is_document(const cJSON *document) {
    const cJSON *metrics = json_object(document, "metrics");
    return metrics && (json_object(document, "root_group") || json_object(metrics, "http_reqs"));
}

/* handleSummary's figures are one level deeper. */
static double stat_of(const cJSON *metric, const char *stat) {
    return json_number(json_object(metric, "values") ? json_object(metric, "values") : metric, stat);
}

static double median_in(const cJSON *metric) {
    return isnan(stat_of(metric, "med")) ? stat_of(metric, "p(50)") : stat_of(metric, "med");
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *metrics = json_object(document, "metrics"), *requests = json_get(metrics, "http_reqs");
    const cJSON *duration = json_get(metrics, "http_req_duration"), *checks = json_get(metrics, "checks");
    const cJSON *failed = json_get(metrics, "http_req_failed");
    Load load = load_new("k6");
    load.requests = requests || duration ? stat_of(requests, "count") : 0;
    load.failed = failed ? stat_of(failed, "passes") : 0; /* a rate "passes" where it is true */
    load.rate.value = stat_of(requests, "rate");
    load.p50.value = median_in(duration) / 1000;
    load.p99.value = stat_of(duration, "p(99)") / 1000;
    load.failed_checks = stat_of(checks, "fails") / (stat_of(checks, "passes") + stat_of(checks, "fails"));
    g_autoptr(GArray) trends = trends_new();
    for (const cJSON *metric = metrics->child; metric; metric = metric->next) {
        bool is_time = same(json_string(metric, "contains"), "time");
        keep_trend(trends, (Trend){metric->string, {median_in(metric) / (is_time ? 1000 : 1)}, is_time});
    }
    add(&load, trends, rows);
}

/* One summary on the console. */
typedef struct {
    Load load;
    GArray *trends;
    GHashTable *seen; /* the names of its metrics */
} Console;

/* Cuts a line such as "✓ http_reqs.....: 602  601.4/s" into the name, which it returns, and the rest. */
static const char *split_metric(char *line, const char **figures) {
    char *marked = after_prefix(line, "✓ ") ? after_prefix(line, "✓ ") : after_prefix(line, "✗ ");
    char *name = marked ? marked : line, *end = name + strcspn(name, ". {");
    *figures = after_prefix(end + strspn(end, "."), ": ");
    if (end == name || *end != '.' || !*figures)
        return NULL;
    *end = '\0';
    return name;
}

static bool is_own_metric(const char *name) {
    return name && word_is_among(name, " checks checks_succeeded http_req_duration http_req_failed http_reqs "
                                       "iteration_duration iterations vus_max ");
}

static bool is_sure_line(char *line) {
    const char *figures, *name = split_metric(line, &figures);
    return same(name, "http_req_duration") || same(name, "iteration_duration") ||
           same(name, "checks_total") || same(name, "data_received");
}

static bool is_text(const char *text) {
    return any_line(text, "..: ", is_sure_line);
}

/* Of "avg=1.6ms med=558.32µs", the word that follows `label`, or NULL. */
static char *word_after(const char *figures, const char *label) {
    const char *at = strstr(figures, label);
    return at ? g_strndup(at + strlen(label), strcspn(at + strlen(label), " ")) : NULL;
}

static Trend trend_of(const char *name, const char *figures) {
    g_autofree char *word = word_after(figures, strstr(figures, "med=") ? "med=" : "p(50)=");
    Trend trend = {name, load_time(word, 2), true};
    if (isnan(trend.median.value))
        trend = (Trend){name, load_figure_after(word ? word : "", "")};
    return trend;
}

/* How often a rate was true, and of how many: "10.17% 233 out of 2290", or "10.17% ✓ 233 ✗ 2057". */
static double read_rate(const char *figures, double *total) {
    bool has_marks = strstr(figures, "✓");
    double count = load_figure_after(figures, has_marks ? "✓" : "%").value;
    *total = has_marks ? count + load_figure_after(figures, "✗").value
                       : load_figure_after(figures, "out of").value;
    return count;
}

static void read_metric(const char *name, const char *figures, Console *console) {
    Load *load = &console->load;
    double total = NAN;
    if (same(name, "http_reqs")) {
        load->requests = load_figure_after(figures, "").value;
        load->rate = load_figure_after(figures + strspn(figures, " "), " ");
    } else if (same(name, "http_req_failed")) {
        load->failed = read_rate(figures, &total);
    } else if (same(name, "checks") || same(name, "checks_succeeded")) {
        double passed = read_rate(figures, &total);
        load->failed_checks = (total - passed) / total;
    } else if (same(name, "http_req_duration")) {
        g_autofree char *p99 = word_after(figures, "p(99)=");
        Trend trend = trend_of(name, figures);
        load->p50 = trend.is_time ? trend.median : (Figure){NAN};
        load->p99 = load_time(p99, 2);
    } else {
        keep_trend(console->trends, trend_of(name, figures));
    }
}

/* In both layouts, the iterations and the users follow the checks and the requests. */
static void end_summary(Console *console, unsigned line, Rows *rows) {
    GHashTable *seen = console->seen;
    if (g_hash_table_contains(seen, "iterations") || g_hash_table_contains(seen, "vus_max")) {
        if (!g_hash_table_contains(seen, "http_reqs") && !g_hash_table_contains(seen, "http_req_duration"))
            console->load.requests = 0;
        add(&console->load, console->trends, rows);
    } else if (g_hash_table_size(seen)) {
        load_refuse_cut(rows, line, "k6", "its line 'iterations'");
    }
    g_hash_table_remove_all(seen);
    g_array_set_size(console->trends, 0);
    console->load = load_new("k6");
    console->load.failed = 0;
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    g_autoptr(GArray) trends = trends_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Console console = {load_new("k6"), trends, seen};
    console.load.failed = 0;
    bool is_in_part = false; /* the full summary gives the metrics again for each scenario and group */
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (same(g_strstrip(line), "█ TOTAL RESULTS") || after_prefix(line, "execution: ")) {
            end_summary(&console, lines.number, rows);
            is_in_part = false;
        }
        is_in_part |= after_prefix(line, "█ SCENARIO: ") || after_prefix(line, "█ GROUP: ");
        const char *figures, *name = is_in_part ? NULL : split_metric(line, &figures);
        if (!name || !(is_own_metric(name) || strstr(figures, "med=") || strstr(figures, "p(50)=")))
            continue;
        if (g_hash_table_contains(seen, name))
            end_summary(&console, lines.number, rows);
        g_hash_table_add(seen, g_strdup(name));
        read_metric(name, figures, &console);
    }
    end_summary(&console, lines.number, rows);
}

static bool is_console(const char *text) {
    return any_line_starts(text, "execution: ") && strstr(text, " max VUs, ");
}

static bool is_call(Call *call) {
    return load_program(call, "k6") >= 0 && call_has(call, "run") && !call_has(call, "cloud");
}

static bool sets(Call *call, const char *flag, const char *assignment) {
    for (size_t i = 0; i < call_length(call); i++)
        if (after_prefix(call_word(call, i), assignment))
            return true;
    return call_has(call, flag);
}

/* A script's handleSummary may replace the console's summary, but not the exported one. k6's usual
 * statistics stay, since that function may use them. */
static bool edit(Call *call, const HarnessRequest *request) {
    int run = call_find(call, "run");
    if (!sets(call, "--summary-trend-stats", "K6_SUMMARY_TREND_STATS="))
        call_insert_pair(call, run, "--summary-trend-stats", "avg,min,med,max,p(90),p(95),p(99)");
    if (sets(call, "--summary-export", "K6_SUMMARY_EXPORT="))
        return false;
    call_insert_pair(call, run, "--summary-export", request->results_file);
    return true;
}

const Format format_k6 = {
    .name = "k6",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"root_group\"",
    .is_text = is_text,
    .read_text = read_text,
    .restates = "k6",
    .is_console = is_console,
    .advice = "k6 started, but printed no summary; pass --summary-export FILE, and name that file in the "
              "suite's 'results'",
    .harness = LOAD_HARNESS("k6", is_call, edit),
};
