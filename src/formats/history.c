#include "formats/history.h"

enum { HISTORY_VERSION = 1 };

static void add_identity(cJSON *object, const RowId *id) {
    row_id_add_fields(object, id);
    json_add_string(object, "variant", id->variant);
}

static void add_step(cJSON *object, const History *history, const HistoryStep *step) {
    json_add_string(object, "before", history_commit(history, step->before)->id);
    json_add_string(object, "after", history_commit(history, step->after)->id);
    json_add_number(object, "change", step->change);
    json_add_number(object, "low", step->low);
    json_add_number(object, "high", step->high);
    json_add_flag(object, "worse", step->worse);
    json_add_flag(object, "paired", step->paired);
}

/* A list for each field of the points, which is far smaller than an object for each. */
static void append_points(GString *out, const HistorySeries *series) {
    static const char *const fields[] = {"commit", "machine", "value", "measured"};
    for (size_t field = 0; field < G_N_ELEMENTS(fields); field++) {
        g_string_append_printf(out, "%s\"%s\":[", field ? "," : "{", fields[field]);
        for (size_t i = 0; i < series->points->len; i++) {
            const HistoryPoint *point = history_point(series, i);
            double value = (double[]){point->commit, point->machine, point->value, point->measured}[field];
            char digits[G_ASCII_DTOSTR_BUF_SIZE] = "null";
            if (fabs(value) < 1e15 && value == floor(value))
                g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, (gint64)value);
            else if (isfinite(value))
                g_ascii_formatd(digits, sizeof digits, "%.6g", value);
            g_string_append(g_string_append(out, i ? "," : ""), digits);
        }
        g_string_append_c(out, ']');
    }
    g_string_append_c(out, '}');
}

/* Opens an object's text again for one more key. */
static void append_unclosed(GString *out, const cJSON *object, const char *next_key) {
    g_autofree char *text = json_print_compact(object);
    g_string_append_printf(out, "%.*s,\"%s\":", (int)strlen(text) - 1, text, next_key);
}

static const char *drift_start_of(const History *history, const HistorySeries *series) {
    if (isnan(series->drift))
        return NULL;
    return series->drift_start ? series->drift_start : history->drift_start;
}

static void append_series(GString *out, const History *history, const HistorySeries *series) {
    g_autoptr(cJSON) object = cJSON_CreateObject();
    add_identity(object, &series->id);
    json_add_string(object, "better", better_words[series->better]);
    json_add_number(object, "drift", series->drift);
    json_add_number(object, "drift_low", series->drift_low);
    json_add_number(object, "drift_high", series->drift_high);
    json_add_flag(object, "drifted", series->drifted);
    json_add_string(object, "drift_start", drift_start_of(history, series));
    cJSON *steps = json_add_array(object, "steps");
    for (size_t i = 0; i < series->steps->len; i++)
        add_step(json_add_object(steps, NULL), history, history_step(series, i));
    append_unclosed(out, object, "points");
    append_points(out, series);
    g_string_append_c(out, '}');
}

/* Series are printed one at a time, since a tree of millions of points would not fit in memory. */
char *history_to_json(const History *history) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_add_number(root, "version", HISTORY_VERSION);
    json_add_string(root, "repository", history->repository_url);
    json_add_string(root, "pin", history->pin);
    json_add_string(root, "release", history->release);
    json_add_string(root, "drift_start", history->drift_start);
    json_add_strings(root, "machines", history->machines);
    json_add_strings(root, "notes", history->notes);
    cJSON *commits = json_add_array(root, "commits");
    for (size_t i = 0; i < history->commits->len; i++) {
        cJSON *commit = json_add_object(commits, NULL);
        g_autofree char *time = time_format(history_commit(history, i)->time, NULL);
        json_add_string(commit, "id", history_commit(history, i)->id);
        json_add_string(commit, "time", time);
        json_add_string(commit, "subject", history_commit(history, i)->subject);
    }
    GString *out = g_string_new(NULL);
    append_unclosed(out, root, "series");
    g_string_append_c(out, '[');
    for (size_t i = 0; i < history->series->len; i++)
        append_series(g_string_append(out, i ? ",\n" : "\n"), history, history_series(history, i));
    return g_string_free(g_string_append(out, "\n]}\n"), false);
}

char *baselines_to_json(const GArray *baselines) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_add_number(root, "version", HISTORY_VERSION);
    cJSON *list = json_add_array(root, "baselines");
    for (size_t i = 0; i < baselines->len; i++) {
        const Baseline *row = &g_array_index(baselines, Baseline, i);
        cJSON *object = json_add_object(list, NULL);
        add_identity(object, &row->id);
        json_add_string(object, "machine", row->machine);
        json_add_number(object, "value", row->value);
        json_add_number(object, "spread", row->spread);
        json_add_number(object, "records", row->records);
        json_add_string(object, "commit", row->commit);
    }
    return json_print(root);
}
