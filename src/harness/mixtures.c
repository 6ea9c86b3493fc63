#include "harness/mixtures.h"

#include "harness/documents.h"

/* A size may well be a setting, or a program's ordinary output. */
static bool is_measurement(const Result *row) {
    bool is_size = same(row->unit, "B") && row->role != ROLE_PEAK_MEMORY;
    return !is_size && (row->guess || (row->better != BETTER_UNKNOWN && row->role != ROLE_CHECK));
}

static bool has_measurement(const Results *results) {
    for (size_t i = 0; i < results->rows->len; i++)
        if (is_measurement(results_at(results, i)))
            return true;
    return false;
}

/* A script that converts results mostly shortens their names. */
static bool has_namesake(const Results *results, const Result *row) {
    enum { SHORTEST_PART = 3, MOST_COMPARED = 2000 };
    for (size_t i = 0; i < MIN(results->rows->len, MOST_COMPARED); i++) {
        const char *name = results_at(results, i)->name;
        if (MIN(strlen(name), strlen(row->name)) >= SHORTEST_PART &&
            (strcasestr(row->name, name) || strcasestr(name, row->name)))
            return true;
    }
    return false;
}

static bool adds_a_measurement(const Results *trial, const Results *known, bool is_converted) {
    for (size_t i = 0; i < trial->rows->len; i++) {
        const Result *row = results_at(trial, i);
        bool is_restated = is_converted ? results_of(known, row->name) || has_namesake(known, row)
                                        : results_find(known, row->name, row->metric) != NULL;
        if ((is_measurement(row) || (is_converted && row->status == STATUS_FAILED)) && !is_restated)
            return true;
    }
    return false;
}

bool mixture_read_text(const Format *format, const char *text, bool is_converted, Rows *rows) {
    g_autoptr(Rows) trial = rows_new(NULL);
    format->read_text(text, trial);
    bool is_new = adds_a_measurement(rows_so_far(trial), rows_so_far(rows), is_converted);
    if (rows_refused(trial) && (is_new || (format->has_figures && format->has_figures(text))))
        rows_report(rows, ISSUE_RESULTS_UNREAD, NULL,
                    "beside the other results are some in the format `%s` that cannot be read; see why with "
                    "`benchgate parse --format %s`",
                    format->name, format->name);
    if (rows_refused(trial) || !is_new)
        return false;
    rows_next_part(rows);
    format->read_text(text, rows);
    return true;
}

static bool has_key_among(const cJSON *object, const char *keys) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if (word_is_among(member->string, keys))
            return true;
    return false;
}

static bool holds_a_measurement(const cJSON *value) {
    g_autoptr(Rows) trial = rows_new(NULL);
    format_json.read_document(value, trial);
    return has_measurement(rows_so_far(trial));
}

typedef enum { JSON_RESULTS, JSON_PERHAPS, JSON_LOG } JsonKind;

/* Results say what each figure is of, and a log line says when or what happened. Events of `go test` and
 * libtest, and data.js itself, count as logs. */
static JsonKind kind_of(const cJSON *document) {
    const cJSON *object = cJSON_IsArray(document) ? document->child : document;
    if (has_key_among(object, " results benchmarks "))
        return JSON_RESULTS;
    if (has_key_among(object, " level lvl severity levelname logger msg message event Action reason "
                              "request_id trace_id span_id lastUpdate "))
        return JSON_LOG;
    bool is_named = object != document || has_key_among(object, " name benchmark bench test case "),
         has_settings = false, has_scalar = false;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        bool is_setting = member->string && key_holds_settings(member->string);
        has_settings |= is_setting;
        has_scalar |= !is_setting && !cJSON_IsObject(member);
        is_named = is_named || (member->child && !is_setting && holds_a_measurement(member));
    }
    bool is_stamped = has_key_among(object, " ts timestamp @timestamp ") || json_number(object, "time") > 1e9;
    if (is_named && !is_stamped)
        return JSON_RESULTS;
    return has_settings && !has_scalar && !is_named ? JSON_LOG : JSON_PERHAPS;
}

/* Unnamed lines that repeat one key are refused, and are a log. */
static bool adds_to(const Rows *trial, const Rows *rows) {
    return !rows_refused(trial) && adds_a_measurement(rows_so_far(trial), rows_so_far(rows), false);
}

static void watch_measurements(const Results *doubtful, Rows *rows) {
    rows_next_part(rows);
    for (size_t i = 0; i < doubtful->rows->len; i++) {
        const Result *row = results_at(doubtful, i);
        if (row->status == STATUS_OK && is_measurement(row))
            rows_watch(
                rows, row->name, *row,
                "it got worse, in JSON that may be a log; to gate it, give it a name and no timestamp");
    }
}

bool mixture_read_json(const char *text, Rows *rows) {
    /* More than these are a program's output. */
    enum { MOST_TRIED = 20000 };
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_autoptr(Rows) trial = rows_new(NULL), doubtful = rows_new(NULL);
    g_auto(Documents) documents = {text, text};
    for (size_t tried = 0; tried < MOST_TRIED && !rows_refused(trial);) {
        g_autoptr(cJSON) document = documents_next(&documents);
        if (!document)
            break;
        JsonKind kind = kind_of(document);
        if (kind == JSON_RESULTS && holds_a_measurement(document)) {
            format_json.read_document(document, trial);
            g_ptr_array_add(chosen, g_steal_pointer(&document));
        } else if (kind != JSON_LOG) {
            tried += chosen->len == 0;
            if (kind == JSON_PERHAPS && !rows_refused(doubtful))
                format_json.read_document(document, doubtful);
        }
    }
    bool has_results = adds_to(trial, rows), has_doubtful = adds_to(doubtful, rows);
    rows_next_part(rows);
    for (size_t i = 0; has_results && i < chosen->len; i++)
        format_json.read_document(chosen->pdata[i], rows);
    if (has_doubtful)
        watch_measurements(rows_so_far(doubtful), rows);
    return has_results || has_doubtful;
}
