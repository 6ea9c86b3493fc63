#include "formats/report.h"

static void add_if_known(cJSON *object, const char *key, double value) {
    if (isfinite(value))
        json_add_number(object, key, value);
}

static void add_if_set(cJSON *object, const char *key, const char *text) {
    if (text)
        json_add_string(object, key, text);
}

static void add_samples(cJSON *object, const GArray *samples) {
    size_t count = samples->len;
    g_autofree double *values = g_new(double, count), *roundings = g_new(double, count);
    bool roundings_differ = false;
    for (size_t i = 0; i < count; i++) {
        values[i] = g_array_index(samples, Sample, i).value;
        roundings[i] = g_array_index(samples, Sample, i).rounding;
        roundings_differ |= roundings[i] != roundings[0];
    }
    json_add_numbers(object, "values", values, count);
    if (roundings_differ)
        json_add_numbers(object, "rounding", roundings, count);
    else if (count > 0 && roundings[0] > 0)
        json_add_number(object, "rounding", roundings[0]);
}

static void add_side(cJSON *object, const Series *series, Side side) {
    json_add_string(object, "status", status_words[series->status[side]]);
    add_if_known(object, "warm_up", series->warm_up[side]);
    if (series->misses[side])
        json_add_number(object, "misses", series->misses[side]);
    add_samples(object, series->samples[side]);
}

static void add_batches(cJSON *object, const Series *series) {
    g_autofree double *batches = g_new(double, series->batches->len);
    for (size_t i = 0; i < series->batches->len; i++)
        batches[i] = g_array_index(series->batches, unsigned, i);
    if (series->batches->len > 0 && series->role == ROLE_MEASURE)
        json_add_numbers(object, "batches", batches, series->batches->len);
}

static void add_relinked(cJSON *object, const Series *relinked) {
    add_batches(object, relinked);
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_samples(json_add_object(object, side_words[side]), relinked->samples[side]);
}

static void add_across(cJSON *object, const AcrossLayouts *across) {
    json_add_number(object, "count", across->layouts);
    json_add_number(object, "change", across->change);
    json_add_number(object, "low", across->low);
    json_add_number(object, "high", across->high);
}

static void add_observations(cJSON *object, const Series *series) {
    json_add_string(object, "role", role_words[series->role]);
    json_add_string(object, "better", better_words[series->better]);
    json_add_flag(object, "paired", series->paired);
    if (series->is_disputed)
        json_add_flag(object, "disputed", true);
    if (series->is_unit_assumed)
        json_add_flag(object, "unit_assumed", true);
    if (series->round_seconds > 0)
        json_add_number(object, "round_seconds", series->round_seconds);
    add_batches(object, series);
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_side(json_add_object(object, side_words[side]), series, side);
    if (series->alone->len > 0)
        add_samples(json_add_object(object, "head_alone"), series->alone);
    if (series->relinked)
        add_relinked(json_add_object(object, "relinked"), series->relinked);
}

static void add_baseline(cJSON *object, const BaselineDelta *baseline) {
    json_add_number(object, "records", baseline->records);
    json_add_number(object, "value", baseline->value);
    json_add_number(object, "change", baseline->change);
    json_add_number(object, "low", baseline->low);
    json_add_number(object, "high", baseline->high);
    json_add_string(object, "verdict", verdict_words[baseline->verdict]);
    json_add_number(object, "drift", baseline->drift);
    json_add_number(object, "drift_low", baseline->drift_low);
    json_add_number(object, "drift_high", baseline->drift_high);
    json_add_flag(object, "drifted", baseline->drifted);
    if (baseline->history)
        json_add_numbers(object, "history", (const double *)(void *)baseline->history->data,
                         baseline->history->len);
}

static void add_acceptance(cJSON *object, const Acceptance *accepted) {
    if (!isnan(accepted->change) || !isnan(accepted->difference) || accepted->failure || accepted->absence)
        json_add_number(object, "accepted_change", accepted->change);
    add_if_known(object, "accepted_difference", accepted->difference);
    add_if_known(object, "accepted_past_limit", accepted->past_limit);
    add_if_known(object, "accepted_drift", accepted->drift);
}

static void add_limit(cJSON *object, const LimitCheck *limit) {
    json_add_number(object, limit->is_min ? "min" : "max", limit->value);
    json_add_string(object, "state", limit_words[limit->state]);
}

static void add_remarks(cJSON *object, const Comparison *row) {
    cJSON *caveats = row->caveats ? json_add_array(object, "caveats") : NULL;
    for (int bit = 0; caveat_words[bit]; bit++)
        if (row->caveats & 1U << bit)
            json_add_string(caveats, NULL, caveat_words[bit]);
    if (row->caveats & CAVEAT_TWO_SPEEDS)
        json_add_numbers(object, "speeds", row->speeds, 2);
    add_if_known(object, "noise", row->noise);
    add_if_known(object, "settle_seconds", row->settle_seconds);
    add_if_set(object, "message", row->series.message);
    add_if_set(object, "guess", row->series.guess);
    add_if_set(object, "base_parameters", row->series.differences[SIDE_BASE]);
    add_if_set(object, "head_parameters", row->series.differences[SIDE_HEAD]);
    add_if_set(object, "variant", row->series.id.variant);
    add_if_set(object, "former_suite", row->series.former_suite);
    add_if_set(object, "former_name", row->series.former_name);
    add_if_known(object, "slow_share", row->slow_share);
    if (row->across.layouts > 0)
        add_across(json_add_object(object, "layouts"), &row->across);
    add_if_set(object, "layout_doubt", row->series.layout_doubt);
    if (row->limit.state != LIMIT_UNSET)
        add_limit(json_add_object(object, "limit"), &row->limit);
    add_acceptance(object, &row->accepted);
}

static void add_comparison(cJSON *list, const Comparison *row) {
    const Series *series = &row->series;
    g_autoptr(cJSON) object = cJSON_CreateObject();
    row_id_add_fields(object, &series->id);
    row_id_add_duplicate_fields(object, &series->id);
    json_add_string(object, "better", better_words[row->better]);
    json_add_number(object, "base", row->base);
    json_add_number(object, "head", row->head);
    json_add_number(object, "change", row->change);
    json_add_number(object, "low", row->low);
    json_add_number(object, "high", row->high);
    json_add_string(object, "verdict", verdict_words[row->verdict]);
    json_add_number(object, "rounds", row->rounds);
    json_add_flag(object, "gated", row->gated);
    json_add_flag(object, "blocking", row->blocking);
    json_add_flag(object, "doubtful", row->doubtful);
    json_add_number(object, "threshold", row->threshold);
    json_add_string(object, "mode", mode_words[series->mode]);
    add_remarks(object, row);
    if (row->baseline.records > 0 || row->baseline.history || !isnan(row->baseline.drift))
        add_baseline(json_add_object(object, "baseline"), &row->baseline);
    add_observations(json_add_object(object, "observations"), series);
    json_add_printed(list, "\n\t\t", object);
}

static void add_hotspots(cJSON *list, const GPtrArray *hotspots) {
    for (size_t i = 0; i < hotspots->len; i++) {
        const Hotspot *hotspot = hotspots->pdata[i];
        cJSON *object = json_add_object(list, NULL);
        json_add_string(object, "function", hotspot->function);
        add_if_set(object, "file", hotspot->file);
        if (hotspot->line)
            json_add_number(object, "line", hotspot->line);
        json_add_number(object, "base", hotspot->base);
        json_add_number(object, "head", hotspot->head);
    }
}

static void add_mean(cJSON *object, const SuiteMean *mean) {
    add_if_set(object, "variant", mean->variant);
    json_add_string(object, "suite", mean->suite);
    json_add_number(object, "benchmarks", mean->benchmarks);
    json_add_number(object, "change", mean->change);
    json_add_number(object, "low", mean->low);
    json_add_number(object, "high", mean->high);
}

static void add_extras(cJSON *root, const Report *report) {
    report_issues_to_json(report, root);
    cJSON *means = report->means->len ? json_add_array(root, "means") : NULL;
    for (size_t i = 0; i < report->means->len; i++)
        add_mean(json_add_object(means, NULL), &g_array_index(report->means, SuiteMean, i));
    if (report->failure.message)
        failure_to_json(&report->failure, json_add_object(root, "failure"));
    add_if_set(root, "reproduce", report->reproduce);
    add_if_set(root, "accepted_by", report->accepted_by);
    add_if_set(root, "accepted_reason", report->accepted_reason);
    cJSON *profiles = report->profiles->len ? json_add_array(root, "profiles") : NULL;
    for (size_t i = 0; i < report->profiles->len; i++) {
        const Profile *profile = report->profiles->pdata[i];
        cJSON *object = json_add_object(profiles, NULL);
        json_add_string(object, "suite", profile->suite);
        json_add_string(object, "name", profile->name);
        add_hotspots(json_add_array(object, "hotspots"), profile->hotspots);
        add_hotspots(json_add_array(object, "stacks"), profile->stacks);
    }
}

char *report_to_json(const Report *report) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    json_add_number(root, "version", REPORT_VERSION);
    json_add_string(root, "verdict", outcome_words[report->outcome]);
    json_add_flag(root, "blocking", report->blocking);
    json_add_number(root, "rounds", report->rounds);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Revision *revision = &report->revisions[side];
        g_autofree char *label_key = g_strconcat(side_words[side], "_label", NULL);
        json_add_string(root, side_words[side], revision->commit ? revision->commit : revision->label);
        json_add_string(root, label_key, revision->label);
    }
    g_autofree char *shard = report->shards ? g_strdup_printf("%u/%u", report->shard, report->shards) : NULL;
    json_add_string(root, "variant", report->variant);
    cJSON *variants = report->variants ? json_add_array(root, "variants") : NULL;
    for (char **variant = report->variants; variant && *variant; variant++)
        json_add_string(variants, NULL, *variant);
    json_add_string(root, "shard", shard);
    json_add_flag(root, "partial", report->partial);
    json_add_flag(root, "incomplete", report_is_incomplete(report));
    machine_to_json(&report->machine, json_add_object(root, "machine"));
    json_add_number(root, "seconds", report->seconds);
    if (report->ended_at > 0)
        json_add_number(root, "ended_at", report->ended_at);
    json_add_string(root, "against", against_words[report->against]);
    json_add_number(root, "threshold", report->threshold);
    json_add_number(root, "false_alarm_rate", report->false_alarm_rate);
    json_add_string(root, "policy", report->policy_hash);
    add_extras(root, report);
    cJSON *comparisons = json_add_array(root, "comparisons");
    for (size_t i = 0; i < report->comparisons->len; i++)
        add_comparison(comparisons, report_at(report, i));
    return json_print(root);
}
