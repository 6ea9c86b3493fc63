/* github-action-benchmark's custom JSON, and the history that it keeps as data.js. */
#include "harness/readers/github_action_benchmark.h"

#include "harness/readers/json_members.h"

static bool is_document(const cJSON *document) {
    const cJSON *first = cJSON_IsArray(document) ? document->child : NULL;
    return json_string(first, "name") && json_get(first, "value") && json_string(first, "unit");
}

/* A script may give an entry more than the format has. */
static void add_other_members(const cJSON *bench, Rows *rows) {
    for (const cJSON *member = cJSON_IsObject(bench) ? bench->child : NULL; member; member = member->next) {
        const Meaning *meaning = meaning_of(rows, member->string);
        bool is_measurement = (meaning->one.better != BETTER_UNKNOWN && meaning->kind == KEY_RESULT) ||
                              meaning->one.guess || meaning->counts_failures;
        Result row = is_measurement ? member_scalar(rows, member->string, member, (Context){0}) : (Result){0};
        if (is_measurement && row.role != ROLE_CHECK && !rows_has(rows, member->string))
            rows_add(rows, row);
    }
}

static void read_bench(const cJSON *bench, const char *name, Better stated, Rows *rows) {
    /* Its Go reader leaves the line's other figures after the unit. */
    const char *written = json_string(bench, "unit");
    g_autofree char *unit = written ? g_strndup(written, strcspn(written, "\t")) : NULL, *message = NULL;
    double value = json_number(bench, "value");
    Result row = same(unit, "allocs/op") ? metric_count(unit, value, "") : metric_in_unit(value, 0, unit);
    const char *extra = json_string(bench, "extra");
    row = with_direction(with_name_heeded(row, name), stated);
    g_autofree char *remark = NULL;
    Better remarked = extra ? direction_in_text(extra, &remark) : BETTER_UNKNOWN;
    /* A longer remark may be about another figure. */
    if (row.better == BETTER_UNKNOWN || same(remark, ""))
        row = with_direction(row, remarked);
    row = with_direction(row, members_direction(rows, bench));
    rows_resume(rows, name, NULL);
    if (rows_has(rows, row.metric))
        rows_begin(rows, name, NULL);
    g_autoptr(GString) parameters = g_string_new(NULL);
    members_add_parameters(rows, bench, true, parameters);
    rows_identify(rows, NULL, parameters->str);
    Status status = members_status(rows, bench, &message);
    if (status != STATUS_OK) {
        rows_stop_metric(rows, row, status, message);
        if (status == STATUS_FAILED)
            watch_failed(rows, row);
    } else if (!isfinite(row.value)) {
        rows_stop_metric(rows, row, STATUS_FAILED, "its value is not a number");
    } else {
        rows_add(rows, row);
        add_other_members(bench, rows);
    }
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *bench = NULL;
    cJSON_ArrayForEach(bench, document)
        read_bench(bench, rows_name_of(rows, bench, "name"), BETTER_UNKNOWN, rows);
}

static bool is_history(const char *text) {
    return any_line_starts(text, DATA_JS_PREFIX);
}

Better data_js_direction(const cJSON *entry) {
    const char *tool = json_string(entry, "tool");
    if (same(tool, "customBiggerIsBetter"))
        return BETTER_HIGHER;
    return same(tool, "customSmallerIsBetter") ? BETTER_LOWER : BETTER_UNKNOWN;
}

static void read_latest_entry(const cJSON *suite, Rows *rows) {
    const cJSON *entry = cJSON_IsArray(suite) && suite->child ? suite->child->prev : NULL;
    for (const cJSON *bench = json_first(entry, "benches"); bench; bench = bench->next) {
        g_autofree char *name = g_strconcat(suite->string, " / ", rows_name_of(rows, bench, "name"), NULL);
        read_bench(bench, name, data_js_direction(entry), rows);
    }
}

static void read_history(const char *text, Rows *rows) {
    const char *cursor = strstr(text, DATA_JS_PREFIX);
    cursor = cursor ? cursor + strlen(DATA_JS_PREFIX) : text;
    cursor += strspn(cursor, " =");
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) data = json_parse_next(text, &cursor, &error);
    const cJSON *suites = json_object(data, "entries"), *suite = NULL;
    if (!data)
        rows_refuse(rows, 0, "%s", error->message);
    cJSON_ArrayForEach(suite, suites)
        read_latest_entry(suite, rows);
}

const Format format_gha_custom = {
    .name = "gha-custom", .is_document = is_document, .read_document = read_document};
const Format format_gha_datajs = {.name = "gha-datajs", .is_text = is_history, .read_text = read_history};
