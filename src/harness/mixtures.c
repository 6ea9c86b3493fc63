#include "harness/mixtures.h"

#include "harness/documents.h"

/* A size may well be a setting, or a program's ordinary output. */
static bool is_measurement(const Result *row) {
    bool is_size = same(row->unit, "B") && row->role != ROLE_PEAK_MEMORY;
    return row->guess || (row->better != BETTER_UNKNOWN && row->role != ROLE_CHECK && !is_size);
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

/* Beside real results it takes less to be a log, an event of `go test` or libtest, or data.js itself. */
static bool may_be_results(const cJSON *document) {
    document = cJSON_IsArray(document) ? document->child : document;
    for (const cJSON *member = cJSON_IsObject(document) ? document->child : NULL; member;
         member = member->next)
        if (word_is_among(member->string,
                          " level lvl severity levelname logger msg message event Action reason id "
                          "request_id trace_id span_id config settings options lastUpdate "))
            return json_get(document, "results") || json_get(document, "benchmarks");
    return true;
}

static bool holds_a_measurement(const cJSON *document) {
    g_autoptr(Rows) trial = rows_new(NULL);
    format_json.read_document(document, trial);
    return has_measurement(rows_so_far(trial));
}

bool mixture_read_json(const char *text, Rows *rows) {
    enum { MOST_TRIED = 20000 };
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_autoptr(Rows) trial = rows_new(NULL);
    g_auto(Documents) documents = {text, text};
    /* Unnamed lines that repeat one key are refused, and are a log. So are very many. */
    for (size_t tried = 0; !rows_refused(trial);) {
        g_autoptr(cJSON) document = documents_next(&documents);
        if (!document || (may_be_results(document) && ++tried > MOST_TRIED && !chosen->len))
            break;
        if (!may_be_results(document) || !holds_a_measurement(document))
            continue;
        format_json.read_document(document, trial);
        g_ptr_array_add(chosen, g_steal_pointer(&document));
    }
    if (rows_refused(trial) || !adds_a_measurement(rows_so_far(trial), rows_so_far(rows), false))
        return false;
    rows_next_part(rows);
    for (size_t i = 0; i < chosen->len; i++)
        format_json.read_document(chosen->pdata[i], rows);
    return true;
}
