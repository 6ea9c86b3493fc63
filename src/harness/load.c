#include "harness/load.h"

#include "base/units.h"
#include "harness/metrics.h"

static const Figure no_figure = {NAN};

Load load_new(const char *tool) {
    return (Load){.tool = tool,
                  .name = "requests",
                  .requests = NAN,
                  .failed = NAN,
                  .rate = no_figure,
                  .rated = NAN,
                  .p50 = no_figure,
                  .p99 = no_figure,
                  .latency = no_figure,
                  .timed = NAN,
                  .failed_checks = NAN};
}

void load_set_url(Load *load, const char *url) {
    if (!url)
        return;
    g_autofree char *bare = g_strndup(url, strcspn(url, "?#"));
    const char *scheme_end = strstr(bare, "://");
    const char *path = strchr(scheme_end ? scheme_end + strlen("://") : bare, '/');
    g_strlcpy(load->path, path ? path : "/", sizeof load->path);
}

static void add_latency(Rows *rows, const Load *load, const char *metric, Role role, Figure time) {
    if (isnan(time.value))
        return;
    /* A printed 0 stands for any time below the rounding. */
    if (time.value == 0)
        time = (Figure){time.rounding / 2, time.rounding / 2};
    Result row = metric_time(time.value);
    row.metric = metric;
    row.role = role;
    row.rounding = time.rounding;
    rows_add(rows, row);
    if (load->timed == 0)
        rows_add_gap(rows, row, "no request was answered");
}

/* One request in `one_in` lies beyond the percentile. */
static Role percentile_role(const Load *load, double one_in) {
    enum { FEWEST_BEYOND = 10 };
    return load->timed >= FEWEST_BEYOND * one_in ? ROLE_PERCENTILE : ROLE_SPARSE_PERCENTILE;
}

static Result metric_failed(const char *metric, double share, double requests) {
    return (Result){.metric = metric,
                    .unit = "",
                    .better = BETTER_LOWER,
                    .role = ROLE_FAILED_SHARE,
                    .value = share,
                    .requests = requests};
}

Result metric_failed_checks(double share) {
    return metric_failed("failed-checks", share, 0);
}

static bool is_amount(double value) {
    return isfinite(value) && value >= 0;
}

/* What the report lacks, or NULL. */
static const char *missing_figure(const Load *load) {
    if (!is_amount(load->requests) || !is_amount(load->failed))
        return "count of what succeeded and what failed";
    if (load->failed < load->requests && !(is_amount(load->rate.value) && load->rated > 0))
        return "rate";
    return load->p50.value < 0 || load->p99.value < 0 || load->latency.value < 0 ? "latency" : NULL;
}

static void add_named(Rows *rows, const Load *load, const char *name) {
    const char *missing = missing_figure(load);
    if (missing) {
        rows_refuse(rows, 0, "%s's report has no valid %s; give benchgate all of it, unchanged", load->tool,
                    missing);
        return;
    }
    double failed = fmin(load->failed, load->requests), good = load->requests - failed;
    Figure rate = {0};
    if (good > 0)
        rate = (Figure){load->rate.value * (good / load->rated), load->rate.rounding * (good / load->rated)};
    Result throughput = metric_in_unit(rate.value, rate.rounding, "requests/s");
    throughput.unit = same(load->name, "requests") ? "req/s" : "tx/s";
    rows_begin(rows, name, NULL);
    if (load->requests == 0) {
        g_autofree char *message = g_strdup_printf("%s completed no %s", load->tool, load->name);
        rows_stop(rows, throughput, STATUS_FAILED, message);
        return;
    }
    rows_add_headline(rows, throughput);
    add_latency(rows, load, "p50", percentile_role(load, 2), load->p50);
    add_latency(rows, load, "p99", percentile_role(load, 100), load->p99);
    add_latency(rows, load, "latency", ROLE_MEASURE, load->latency);
    rows_add(rows, metric_failed("failed", failed / load->requests, load->requests));
    rows_add(rows, metric_failed_checks(load->failed_checks));
}

void load_add(Rows *rows, const Load *load) {
    add_named(rows, load, load->name);
}

/* One block, so that the memo can free it. */
typedef struct {
    size_t count, capacity;
    Load loads[];
} Kept;

static const char kept_key[] = "loads";

void load_keep(Rows *rows, const Load *load) {
    Kept *kept = g_hash_table_lookup(rows_memo(rows), kept_key);
    size_t count = kept ? kept->count : 0;
    if (count >= LIMIT_ROWS) {
        rows_refuse(rows, 0, "more results than the limit of %d rows", LIMIT_ROWS);
        return;
    }
    if (!kept || count == kept->capacity) {
        size_t capacity = 2 * count + 1;
        Kept *larger = g_malloc(sizeof(Kept) + capacity * sizeof(Load));
        *larger = (Kept){count, capacity};
        if (kept)
            memcpy(larger->loads, kept->loads, count * sizeof(Load));
        g_hash_table_insert(rows_memo(rows), g_strdup(kept_key), kept = larger);
    }
    kept->loads[kept->count++] = *load;
}

void load_drop_last_kept(Rows *rows) {
    Kept *kept = g_hash_table_lookup(rows_memo(rows), kept_key);
    if (kept && kept->count)
        kept->count--;
}

void load_add_kept(Rows *rows) {
    const Kept *kept = g_hash_table_lookup(rows_memo(rows), kept_key);
    for (size_t i = 0; kept && i < kept->count; i++) {
        const Load *load = &kept->loads[i];
        g_autofree char *name = g_strjoin(" ", load->name, load->path, NULL);
        add_named(rows, load, kept->count > 1 && *load->path ? name : load->name);
    }
    g_hash_table_remove(rows_memo(rows), kept_key);
}

void load_refuse_cut(Rows *rows, unsigned line, const char *tool, const char *missing) {
    rows_refuse(rows, line, "%s's report lacks %s; is the output cut short?", tool, missing);
}

bool load_is_bad_status(double status) {
    return !(status >= 100 && status < 400);
}

Figure load_figure_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    if (!at)
        return no_figure;
    at += strlen(label);
    Figure figure;
    return number_parse(at + strspn(at, " \t"), &figure.value, &figure.rounding) ? figure : no_figure;
}

Figure load_time(const char *word, int decimals) {
    Figure total = {0};
    for (const char *at = word; at && *at;) {
        Figure part;
        const char *end = number_parse(at, &part.value, &part.rounding);
        size_t length = end ? strcspn(end, "0123456789") : 0;
        g_autofree char *name = g_strndup(end, length);
        Unit unit = length ? unit_parse(same(name, "m") ? "min" : name) : (Unit){0};
        if (unit.dimension != DIMENSION_TIME)
            return no_figure;
        if (at == word && unit.scale > 1e-9)
            part.rounding = fmin(part.rounding, 0.5 * pow(10, -decimals));
        total = (Figure){total.value + part.value * unit.scale, part.rounding * unit.scale};
        at = end + length;
    }
    return word && *word ? total : no_figure;
}
