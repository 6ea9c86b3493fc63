/* The Bencher Metric Format: {benchmark: {measure: {value, lower_value, upper_value}}}. */
#include "harness/reader.h"

static bool is_measure(const cJSON *measure) {
    const cJSON *member = NULL;
    if (!json_get(measure, "value"))
        return false;
    cJSON_ArrayForEach(member, measure)
        if (!same(member->string, "value") && !same(member->string, "lower_value") &&
            !same(member->string, "upper_value"))
            return false;
    return true;
}

static bool is_document(const cJSON *document) {
    const cJSON *benchmark = NULL, *measure = NULL;
    bool has_measure = false;
    if (!cJSON_IsObject(document))
        return false;
    cJSON_ArrayForEach(benchmark, document) {
        if (!cJSON_IsObject(benchmark))
            return false;
        has_measure |= benchmark->child != NULL;
        cJSON_ArrayForEach(measure, benchmark)
            if (!is_measure(measure))
                return false;
    }
    return has_measure;
}

static bool is_latency(const cJSON *measure) {
    return g_ascii_strcasecmp(measure->string, "latency") == 0;
}

/* Bencher's built-in measures go by name or by slug. */
static Result other_measure(const cJSON *measure) {
    double value = json_number(measure, "value");
    g_autofree char *slug = g_strdelimit(g_ascii_strdown(measure->string, -1), " ", '-');
    if (same(slug, "throughput"))
        return metric_in_unit(value, 0, "ops/s");
    if (same(slug, "file-size"))
        return metric_count("file-size", value, "B");
    Result row = metric_from_key(measure->string, value);
    row.is_unit_assumed &= !same(slug, "build-time");
    return row;
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *benchmark = NULL, *measure = NULL;
    cJSON_ArrayForEach(benchmark, document) {
        size_t before = rows_count(rows);
        rows_begin(rows, benchmark->string, NULL);
        cJSON_ArrayForEach(measure, benchmark)
            if (is_latency(measure))
                rows_add_headline(rows, metric_in_unit(json_number(measure, "value"), 0, "ns"));
        cJSON_ArrayForEach(measure, benchmark) {
            Result row = other_measure(measure);
            row.metric = same(row.metric, "time") && rows_has(rows, "time") ? "time measure" : row.metric;
            if (!is_latency(measure) && isnan(row.value) && row.better != BETTER_UNKNOWN)
                rows_stop_metric(rows, row, STATUS_FAILED, "it has no result");
            else if (!is_latency(measure))
                rows_add(rows, row);
        }
        if (benchmark->child && rows_count(rows) == before)
            rows_add_headline(rows, other_measure(benchmark->child));
    }
}

const Format format_bmf = {.name = "bmf", .is_document = is_document, .read_document = read_document};
