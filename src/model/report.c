#include "model/report.h"

static void comparison_free(gpointer data) {
    Comparison *comparison = data;
    if (!comparison)
        return;
    series_clear(&comparison->series);
    g_clear_pointer(&comparison->baseline.history, g_array_unref);
    g_free(comparison);
}

static void hotspot_free(gpointer data) {
    Hotspot *hotspot = data;
    g_free(hotspot->function);
    g_free(hotspot->file);
    g_free(hotspot);
}

static void profile_free(gpointer data) {
    Profile *profile = data;
    if (!profile)
        return;
    g_free(profile->suite);
    g_free(profile->name);
    g_ptr_array_unref(profile->hotspots);
    g_ptr_array_unref(profile->stacks);
    g_free(profile);
}

Revision revision_copy(const Revision *revision) {
    return (Revision){g_strdup(revision->commit), g_strdup(revision->label)};
}

void revision_clear(Revision *revision) {
    g_clear_pointer(&revision->commit, g_free);
    g_clear_pointer(&revision->label, g_free);
}

static void expected_suite_clear(gpointer data) {
    ExpectedSuite *suite = data;
    g_free(suite->variant);
    g_free(suite->name);
}

static void suite_mean_clear(gpointer data) {
    SuiteMean *mean = data;
    g_free(mean->variant);
    g_free(mean->suite);
}

Report *report_new(void) {
    Report *report = g_new0(Report, 1);
    report->outcome = OUTCOME_INCONCLUSIVE;
    report->comparisons = g_ptr_array_new_with_free_func(comparison_free);
    report->suites = g_array_new(false, false, sizeof(ExpectedSuite));
    g_array_set_clear_func(report->suites, expected_suite_clear);
    report->means = g_array_new(false, false, sizeof(SuiteMean));
    g_array_set_clear_func(report->means, suite_mean_clear);
    report->issues = issues_new();
    report->profiles = g_ptr_array_new_with_free_func(profile_free);
    return report;
}

void report_free(Report *report) {
    if (!report)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++)
        revision_clear(&report->revisions[side]);
    machine_clear(&report->machine);
    failure_clear(&report->failure);
    g_ptr_array_unref(report->comparisons);
    g_array_unref(report->suites);
    g_array_unref(report->means);
    g_array_unref(report->issues);
    g_ptr_array_unref(report->profiles);
    g_free(report->variant);
    g_strfreev(report->variants);
    g_free(report->policy_hash);
    g_free(report->reproduce);
    g_free(report->accepted_by);
    g_free(report->accepted_reason);
    g_free(report);
}

void comparison_reset(Comparison *comparison) {
    *comparison = (Comparison){
        .series = comparison->series,
        .better = comparison->series.better,
        .base = NAN,
        .head = NAN,
        .change = NAN,
        .low = NAN,
        .high = NAN,
        .noise = NAN,
        .speeds = {NAN, NAN},
        .settle_seconds = NAN,
        .slow_share = NAN,
        .accepted = comparison->accepted,
        .baseline = comparison->baseline,
    };
}

static Comparison *add_row(Report *report, const RowId *id, Better better, Role role) {
    Comparison *comparison = g_new0(Comparison, 1);
    series_init(&comparison->series, id, better, role);
    comparison->accepted = NO_ACCEPTANCE;
    comparison->baseline = (BaselineDelta){.value = NAN,
                                           .change = NAN,
                                           .low = NAN,
                                           .high = NAN,
                                           .drift = NAN,
                                           .drift_low = NAN,
                                           .drift_high = NAN};
    comparison_reset(comparison);
    g_ptr_array_add(report->comparisons, comparison);
    return comparison;
}

Comparison *report_add(Report *report, const char *suite, const Result *row) {
    RowId id = result_id(suite, row);
    Comparison *added = add_row(report, &id, row->better, row->role);
    added->series.is_unit_assumed = row->is_unit_assumed;
    return added;
}

Comparison *report_add_like(Report *report, const Series *model) {
    Comparison *row = add_row(report, &model->id, model->better, model->role);
    row->series.is_unit_assumed = model->is_unit_assumed;
    row->series.former_suite = g_strdup(model->former_suite);
    row->series.former_name = g_strdup(model->former_name);
    return row;
}

Comparison **report_match(const Report *report, const Report *other) {
    g_autoptr(RowIndex) index = row_index_new();
    for (size_t i = 0; i < other->comparisons->len; i++)
        row_index_add(index, &report_at(other, i)->series.id, report_at(other, i));
    g_autofree RowId *ids = g_new(RowId, report->comparisons->len);
    for (size_t i = 0; i < report->comparisons->len; i++)
        ids[i] = report_at(report, i)->series.id;
    return (Comparison **)row_index_match(index, ids, report->comparisons->len);
}

Span report_benchmark_of(const Report *report, size_t index) {
    Span span = {index, index + 1};
    while (!report_is_headline(report, span.first))
        span.first--;
    while (span.end < report->comparisons->len && !report_is_headline(report, span.end))
        span.end++;
    return span;
}

void report_expect_suite(Report *report, const char *variant, const char *name, bool is_shared) {
    for (size_t i = 0; i < report->suites->len; i++) {
        const ExpectedSuite *known = &g_array_index(report->suites, ExpectedSuite, i);
        if (same(known->name, name) && same(known->variant, variant))
            return;
    }
    ExpectedSuite suite = {g_strdup(variant), g_strdup(name), is_shared};
    g_array_append_val(report->suites, suite);
}

void report_add_error(Report *report, const GError *error) {
    g_ptr_array_set_size(report->comparisons, 0);
    issues_add(report->issues, &(Issue){ISSUE_ERROR, .detail = error->message});
    failure_set_error(&report->failure, error);
}

void report_add_broken_base(Report *report, const char *suite, const GError *error) {
    issues_add(report->issues, &(Issue){ISSUE_BASE_BROKEN, {suite}, run_error_details(error)->reason});
    failure_set_error(&report->failure, error);
}

bool report_is_incomplete(const Report *report) {
    for (size_t i = 0; i < report->issues->len; i++) {
        IssueKind kind = issue_at(report->issues, i)->kind;
        Effect effect = issue_types[kind].effect;
        bool was_measured = kind == ISSUE_NOTHING_GATED || kind == ISSUE_EARLIER_DOUBT ||
                            kind == ISSUE_GATED_BY_HEAD || kind == ISSUE_FEW_ROUNDS;
        if (!was_measured && (effect == EFFECT_DOUBT || effect == EFFECT_EXCUSED_DOUBT))
            return true;
    }
    return false;
}

void failure_set(Failure *failure, const char *message, const char *command, const char *output) {
    Failure fresh = {g_strdup(message), g_strdup(command), output && *output ? g_strdup(output) : NULL};
    failure_clear(failure);
    *failure = fresh;
}

void failure_set_error(Failure *failure, const GError *error) {
    const RunDetails *details = run_error_details(error);
    failure_set(failure, error->message, details ? details->command : NULL, details ? details->output : NULL);
}

void failure_copy(Failure *to, const Failure *from) {
    failure_set(to, from->message, from->command, from->output);
}

void failure_to_json(const Failure *failure, cJSON *object) {
    json_add_string(object, "message", failure->message);
    json_add_string(object, "command", failure->command);
    json_add_string(object, "output", failure->output);
}

void failure_clear(Failure *failure) {
    g_free(failure->message);
    g_free(failure->command);
    g_free(failure->output);
    *failure = (Failure){0};
}

Profile *report_add_profile(Report *report, const char *suite, const char *name) {
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){g_strdup(suite), g_strdup(name), g_ptr_array_new_with_free_func(hotspot_free),
                         g_ptr_array_new_with_free_func(hotspot_free)};
    g_ptr_array_add(report->profiles, profile);
    return profile;
}

Hotspot *hotspots_add(GPtrArray *hotspots, const char *function, double base, double head) {
    Hotspot *hotspot = g_new(Hotspot, 1);
    *hotspot = (Hotspot){.function = g_strdup(function), .base = base, .head = head};
    g_ptr_array_add(hotspots, hotspot);
    return hotspot;
}

bool shard_parse(const char *text, unsigned *shard, unsigned *shards, GError **error) {
    enum { MOST_SHARDS = 256 };
    g_auto(GStrv) parts = g_strsplit(text, "/", 3);
    guint64 index = 0, count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return fail(error, "'%s' is not a shard; write I/N, counting from 1, as in 2/3", text);
    *shard = index;
    *shards = count;
    return true;
}

int report_exit_status(const Report *report) {
    return report->outcome == OUTCOME_ERROR ? 2 : report->blocking;
}
