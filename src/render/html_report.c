/* The data of a run's page, in the words and order of the comment. */
#include "base/text.h"
#include "render/cells.h"
#include "render/findings.h"
#include "render/html.h"

#include "assets/flame.js.inc"
#include "assets/report.css.inc"
#include "assets/report.html.inc"
#include "assets/report.js.inc"
#include "assets/rounds.js.inc"
#include "assets/table.js.inc"

enum { OUTPUT_LINES = 60 };

static const char *const section_keys[SECTION_COUNT] = {"failing",  "doubtful", "accepted", "drifted", "past",
                                                        "improved", "moved",    "listed",   "quiet"};
static const char *const column_keys[COLUMN_COUNT] = {"base",     "head",  "change",  "interval",
                                                      "baseline", "drift", "history", "note"};

static void add_figures(cJSON *object, const Comparison *row) {
    json_add_number(object, "base", row->base);
    json_add_number(object, "head", row->head);
    html_add_change(object, "change", row->base == 0 && row->head > 0 ? INFINITY : row->change);
    html_add_change(object, "low", row->low);
    html_add_change(object, "high", row->high);
    html_add_change(object, "noise", row->noise);
    html_add_change(object, "threshold", row->gated ? row->threshold : NAN);
    html_add_change(object, "baseline", row->baseline.change);
    html_add_change(object, "drift", row->baseline.drift);
}

static void add_observations(cJSON *object, const Series *series) {
    json_add_flag(object, "paired", series->paired);
    json_add_flag(object, "lockstep", series->mode == MODE_LOCKSTEP);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        size_t count = series_count(series, side);
        g_autofree double *values = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            values[i] = series_sample(series, side, i).value;
        html_add_values(object, side_words[side], values, count);
    }
}

static cJSON *add_row(cJSON *benchmark, cJSON *rows, const Findings *findings, const Comparison *row) {
    bool is_first = !rows->child;
    g_auto(Cells) cells = cells_of(findings, row, is_first);
    html_add_text(benchmark, "name", cells.name);
    cJSON *object = json_add_object(rows, NULL), *texts = json_add_object(object, "cells");
    for (Column column = 0; column < COLUMN_COUNT; column++)
        html_add_text(texts, column_keys[column], cells.columns[column]);
    html_add_text(object, "metric", cells.metric);
    html_add_text(object, "unit", row->series.id.unit);
    html_add_text(object, "message", row->series.message);
    json_add_string(object, "section", section_keys[section_of(row)]);
    if (row->limit.state == LIMIT_CROSSED || row->limit.state == LIMIT_ALREADY_PAST)
        json_add_flag(object, "pastLimit", true);
    if (!row_is_restatement(row))
        json_add_string(object, "verdict", verdict_words[row->verdict]);
    json_add_string(object, "better", better_words[row->better]);
    add_figures(object, row);
    add_observations(json_add_object(object, "observed"), &row->series);
    return object;
}

/* The rows that the comment shows come first; the rest are marked minor. */
static void add_benchmark(cJSON *list, const Findings *findings, const Finding *finding) {
    g_autoptr(cJSON) benchmark = cJSON_CreateObject();
    g_autoptr(GPtrArray) shown = finding_rows(findings, finding);
    g_autofree char *path = row_id_path(&finding->lead->series.id);
    html_add_text(benchmark, "path", path);
    g_autofree char *profiled = benchmark_path(finding->lead->series.id.suite, finding->lead->series.id.name);
    html_add_text(benchmark, "profile", findings->report->profiles->len > 0 ? profiled : NULL);
    json_add_string(benchmark, "section", section_keys[finding->section]);
    cJSON *rows = json_add_array(benchmark, "rows");
    for (size_t i = 0; i < shown->len; i++) {
        add_row(benchmark, rows, findings, shown->pdata[i]);
        if (shown->pdata[i] == finding->lead)
            json_add_number(benchmark, "lead", i);
    }
    for (size_t i = 0; i < finding->count; i++) {
        const Comparison *row = report_at(findings->report, finding->first + i);
        if (!g_ptr_array_find(shown, row, NULL))
            json_add_flag(add_row(benchmark, rows, findings, row), "minor", true);
    }
    json_add_printed(list, "", benchmark);
}

static void add_table(cJSON *root, const Findings *findings) {
    cJSON *columns = json_add_object(root, "columns"), *sections = json_add_object(root, "sections"),
          *benchmarks = json_add_array(root, "benchmarks");
    for (Column column = 0; column < COLUMN_COUNT; column++)
        json_add_string(columns, column_keys[column], column_titles[column]);
    for (Section section = 0; section < SECTION_COUNT; section++) {
        g_autofree char *title = sentence_section(findings, section);
        if (findings->sections[section]->len > 0)
            json_add_string(sections, section_keys[section], title);
        for (size_t i = 0; i < findings->sections[section]->len; i++)
            add_benchmark(benchmarks, findings, findings_at(findings, section, i));
    }
}

static void add_profile(cJSON *object, const Profile *profile) {
    g_autofree char *path = benchmark_path(profile->suite, profile->name);
    html_add_text(object, "path", path);
    cJSON *hotspots = json_add_array(object, "hotspots"), *stacks = json_add_array(object, "stacks");
    for (size_t i = 0; i < profile->hotspots->len; i++) {
        const Hotspot *hotspot = profile->hotspots->pdata[i];
        g_autofree char *place = hotspot_place(hotspot);
        cJSON *entry = json_add_object(hotspots, NULL);
        html_add_text(entry, "name", hotspot->function);
        html_add_text(entry, "place", place);
        json_add_number(entry, "base", hotspot->base);
        json_add_number(entry, "head", hotspot->head);
    }
    for (size_t i = 0; i < profile->stacks->len; i++) {
        const Hotspot *stack = profile->stacks->pdata[i];
        cJSON *entry = json_add_array(stacks, NULL);
        json_add_string(entry, NULL, stack->function);
        json_add_number(entry, NULL, stack->base);
        json_add_number(entry, NULL, stack->head);
    }
}

static void add_summary(cJSON *root, const Findings *findings) {
    const Report *report = findings->report;
    g_autofree char *circumstances = sentence_circumstances(report), *doubt = sentence_doubt(findings);
    g_autoptr(GPtrArray) notes = sentences_notes(findings);
    json_add_string(root, "outcome", outcome_words[shown_outcome(report)]);
    html_add_text(root, "circumstances", circumstances);
    g_autofree char *command = command_to_reproduce(findings);
    html_add_text(root, "reproduce", command);
    html_add_text(root, "acceptedBy", report->accepted_by);
    html_add_text(root, "acceptedReason", report->accepted_reason);
    cJSON *list = json_add_array(root, "notes");
    html_add_text(list, NULL, doubt);
    for (size_t i = 0; i < notes->len; i++)
        html_add_text(list, NULL, notes->pdata[i]);
    if (!report->failure.message)
        return;
    g_autofree char *output = report->failure.output ? text_tail(report->failure.output, OUTPUT_LINES) : NULL;
    cJSON *failure = json_add_object(root, "failure");
    html_add_text(failure, "message", report->failure.message);
    html_add_text(failure, "command", report->failure.command);
    json_add_string(failure, "output", output);
}

char *render_report_html(const Report *report) {
    g_auto(Findings) findings = findings_of(report);
    g_autoptr(cJSON) data = cJSON_CreateObject();
    g_autofree char *headline = sentence_headline(&findings),
                    *title = g_strconcat("benchgate: ", headline, NULL);
    json_add_string(data, "headline", headline);
    add_summary(data, &findings);
    add_table(data, &findings);
    cJSON *profiles = json_add_array(data, "profiles");
    for (size_t i = 0; i < report->profiles->len; i++)
        add_profile(json_add_object(profiles, NULL), report->profiles->pdata[i]);
    const char *const scripts[] = {rounds_js, flame_js, table_js, report_js, NULL};
    return html_page(&(Page){title, report_html, report_css, scripts}, data);
}
