/* The data of a history's page. */
#include "model/series.h"
#include "render/cells.h"
#include "render/history.h"
#include "render/html.h"

#include "assets/history.css.inc"
#include "assets/history.html.inc"
#include "assets/history.js.inc"
#include "assets/timeline.js.inc"

/* A level this close to what was measured differs only by the rounding of records. */
static const double UNSEEN_SHARE = 1e-3;

/* The address to put before "/commit/ID", or NULL. A page may be published, so it leaves out any password. */
static char *web_address(const char *url) {
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) ||
        !(same(g_uri_get_scheme(uri), "https") || same(g_uri_get_scheme(uri), "http")))
        return NULL;
    char *address =
        g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
    if (g_str_has_suffix(address, "/"))
        address[strlen(address) - 1] = '\0';
    return address;
}

/* Points are most of a page, so a list that says nothing is left out. "skipped" counts the commits since the
 * point before. */
static void add_points(cJSON *object, const HistorySeries *series) {
    size_t count = series->points->len;
    g_autofree double *values = g_new(double, count), *measured = g_new(double, count),
                      *gaps = g_new(double, count), *machines = g_new(double, count);
    bool is_levelled = false, skips = false, has_other_machine = false;
    unsigned next_commit = 0;
    for (size_t i = 0; i < count; i++) {
        const HistoryPoint *point = history_point(series, i);
        values[i] = point->value;
        measured[i] = point->measured;
        gaps[i] = (double)point->commit - next_commit;
        machines[i] = point->machine;
        next_commit = point->commit + 1;
        is_levelled |= fabs(point->value - point->measured) > UNSEEN_SHARE * fabs(point->measured);
        skips |= gaps[i] != 0;
        has_other_machine |= point->machine > 0;
    }
    html_add_values(object, "levels", values, count);
    if (is_levelled)
        html_add_values(object, "measured", measured, count);
    if (skips)
        html_add_values(object, "skipped", gaps, count);
    if (has_other_machine)
        html_add_values(object, "machines", machines, count);
}

static void add_step(cJSON *object, const HistoryStep *step) {
    json_add_number(object, "before", step->before);
    json_add_number(object, "after", step->after);
    html_add_change(object, "change", step->change);
    html_add_change(object, "low", step->low);
    html_add_change(object, "high", step->high);
    json_add_flag(object, "worse", step->worse);
    json_add_flag(object, "paired", step->paired);
}

static void add_series(cJSON *object, const HistorySeries *series) {
    g_autofree char *name = benchmark_label(&series->id);
    html_add_text(object, "name", name);
    html_add_text(object, "metric", series->id.metric);
    html_add_text(object, "unit", series->id.unit);
    json_add_string(object, "better", better_words[series->better]);
    html_add_change(object, "drift", series->drift);
    html_add_change(object, "driftLow", series->drift_low);
    html_add_change(object, "driftHigh", series->drift_high);
    json_add_flag(object, "drifted", series->drifted);
    html_add_text(object, "driftStart", series->drift_start);
    json_add_flag(object, "crept", series->has_crept);
    add_points(object, series);
    cJSON *steps = json_add_array(object, "steps");
    for (size_t i = 0; i < series->steps->len; i++)
        add_step(json_add_object(steps, NULL), history_step(series, i));
}

char *render_history_html(const History *history) {
    g_autoptr(cJSON) data = cJSON_CreateObject();
    g_autofree char *address = web_address(history->repository_url);
    html_add_text(data, "repository", address);
    g_autofree char *drift = history_drift_sentence(history);
    html_add_text(data, "driftSentence", drift);
    html_add_text(data, "driftStart", history->drift_start);
    html_add_text(data, "driftName", history->drift_name);
    json_add_strings(data, "machines", history->machines);
    json_add_strings(data, "notes", history->notes);
    cJSON *commits = json_add_array(data, "commits"), *series = json_add_array(data, "series");
    for (size_t i = 0; i < history->commits->len; i++) {
        const HistoryCommit *commit = history_commit(history, i);
        cJSON *object = json_add_object(commits, NULL);
        json_add_string(object, "id", commit->id);
        html_add_text(object, "subject", commit->subject);
        json_add_number(object, "time", commit->time);
        if (commit->after_gap)
            json_add_flag(object, "gap", true);
    }
    for (size_t i = 0; i < history->series->len; i++)
        add_series(json_add_object(series, NULL), history_series(history, i));
    const char *const scripts[] = {timeline_js, history_js, NULL};
    return html_page(&(Page){"benchgate: history", history_html, history_css, scripts}, data);
}
