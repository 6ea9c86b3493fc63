/* The messages of `cargo criterion --message-format=json`. */
#include "harness/reader.h"
#include "harness/readers/cargo.h"

static bool is_document(const cJSON *document) {
    return same(json_string(document, "reason"), "benchmark-complete");
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *typical = json_get(document, "typical"), *work = NULL,
                *works = json_array(document, "throughput");
    Result cost = metric_cost(json_number(typical, "estimate"), 0, json_string(typical, "unit"));
    rows_begin(rows, rows_name_of(rows, document, "id"), NULL);
    rows_add_headline(rows, cost);
    cJSON_ArrayForEach(work, works) {
        const char *unit = json_string(work, "unit");
        double rate = json_number(work, "per_iteration") / cost.value;
        if (same(cost.unit, "s"))
            rows_add(rows, metric_derived_rate(rate, unit && strcasestr(unit, "bytes") ? "B/s" : "items/s"));
    }
}

const Format format_criterion_json = {
    .name = "criterion-json",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"benchmark-complete\"",
    .harness = &harness_cargo_criterion,
};
