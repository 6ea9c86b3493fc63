#include "formats/report.h"

#include "base/file.h"
#include "model/record.h"

static bool read_word(const cJSON *object, const char *key, const char *const *words, void *field,
                      GError **error) {
    int index = word_index(words, json_string(object, key));
    *(int *)field = MAX(index, 0);
    return index >= 0 || fail(error, "'%s' is missing or has an unknown value", key);
}

static double number_or_zero(const cJSON *object, const char *key) {
    return fmax(0, json_number(object, key));
}

static bool read_samples(const cJSON *object, GArray *samples, GError **error) {
    const cJSON *values = json_array(object, "values"), *roundings = json_array(object, "rounding"),
                *value = NULL;
    const cJSON *rounding = roundings ? roundings->child : json_get(object, "rounding");
    if (!values)
        return fail(error, "'values' is missing");
    cJSON_ArrayForEach(value, values) {
        if (isnan(json_as_number(value)))
            return fail(error, "an observation is not a number");
        g_array_append_vals(samples, &(Sample){json_as_number(value), fmax(0, json_as_number(rounding))}, 1);
        rounding = roundings && rounding ? rounding->next : rounding;
    }
    return true;
}

static bool read_side(const cJSON *object, Series *series, Side side, GError **error) {
    series->warm_up[side] = json_number(object, "warm_up");
    series->misses[side] = json_count(object, "misses");
    return read_word(object, "status", status_words, &series->status[side], error) &&
           read_samples(object, series->samples[side], error);
}

static void read_batches(const cJSON *object, Series *series) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_array(object, "batches")) {
        unsigned batch = fmin(fmax(0, json_as_number(item)), G_MAXINT);
        g_array_append_val(series->batches, batch);
    }
}

static bool read_relinked(const cJSON *object, Series *series, GError **error) {
    if (!object)
        return true;
    series_start_layouts(series);
    Series *relinked = series->relinked;
    read_batches(object, relinked);
    if (!read_samples(json_object(object, "base"), relinked->samples[SIDE_BASE], error) ||
        !read_samples(json_object(object, "head"), relinked->samples[SIDE_HEAD], error))
        return false;
    size_t count = series_count(relinked, SIDE_BASE);
    return (count > 0 && count == series_count(relinked, SIDE_HEAD) && count % LAYOUT_OFFSETS == 0) ||
           fail(error, "the relinked observations are not whole sets of %d layouts on both sides",
                LAYOUT_OFFSETS);
}

static bool read_observations(const cJSON *object, Series *series, GError **error) {
    series->paired = json_flag(object, "paired");
    series->is_disputed = json_flag(object, "disputed");
    series->is_unit_assumed = json_flag(object, "unit_assumed");
    series->round_seconds = number_or_zero(object, "round_seconds");
    read_batches(object, series);
    if (!read_word(object, "role", role_words, &series->role, error) ||
        !read_word(object, "better", better_words, &series->better, error) ||
        !read_side(json_object(object, "base"), series, SIDE_BASE, error) ||
        !read_side(json_object(object, "head"), series, SIDE_HEAD, error) ||
        !read_relinked(json_object(object, "relinked"), series, error))
        return false;
    const cJSON *alone = series->status[SIDE_BASE] == STATUS_OK ? NULL : json_object(object, "head_alone");
    if (alone && !read_samples(alone, series->alone, error))
        return false;
    return !series->paired || series_count(series, SIDE_BASE) == series_count(series, SIDE_HEAD) ||
           fail(error, "the sides have different numbers of paired observations");
}

static void read_baseline(const cJSON *object, BaselineDelta *baseline) {
    *baseline = (BaselineDelta){
        .records = json_count(object, "records"),
        .value = json_number(object, "value"),
        .change = json_number(object, "change"),
        .low = json_number(object, "low"),
        .high = json_number(object, "high"),
        .verdict = MAX(0, word_index(verdict_words, json_string(object, "verdict"))),
        .drift = json_number(object, "drift"),
        .drift_low = json_number(object, "drift_low"),
        .drift_high = json_number(object, "drift_high"),
        .drifted = json_flag(object, "drifted"),
    };
    const cJSON *history = json_array(object, "history"), *point = NULL;
    baseline->history = history ? g_array_new(false, false, sizeof(double)) : NULL;
    cJSON_ArrayForEach(point, history) {
        double value = json_as_number(point);
        g_array_append_val(baseline->history, value);
    }
}

static void read_remarks(const cJSON *object, Comparison *row) {
    const cJSON *caveats = json_array(object, "caveats"), *speeds = json_array(object, "speeds"),
                *caveat = NULL;
    cJSON_ArrayForEach(caveat, caveats) {
        int bit = word_index(caveat_words, cJSON_GetStringValue(caveat));
        row->caveats |= bit < 0 ? 0 : 1U << bit;
    }
    row->series.may_be_mispaired = row->caveats & CAVEAT_DUPLICATE_NAME;
    for (int i = 0; i < 2; i++)
        row->speeds[i] = json_as_number(cJSON_GetArrayItem(speeds, i));
    row->noise = json_number(object, "noise");
    row->settle_seconds = json_number(object, "settle_seconds");
    row->series.message = g_strdup(json_string(object, "message"));
    row->series.guess = g_strdup(json_string(object, "guess"));
    if (json_string(object, "base_parameters") && json_string(object, "head_parameters")) {
        row->series.differences[SIDE_BASE] = g_strdup(json_string(object, "base_parameters"));
        row->series.differences[SIDE_HEAD] = g_strdup(json_string(object, "head_parameters"));
    }
    row->series.id.variant = g_strdup(json_string(object, "variant"));
    if (json_string(object, "former_suite") && json_string(object, "former_name")) {
        row->series.former_suite = g_strdup(json_string(object, "former_suite"));
        row->series.former_name = g_strdup(json_string(object, "former_name"));
    }
    row->slow_share = json_number(object, "slow_share");
    const cJSON *across = json_object(object, "layouts");
    row->across = (AcrossLayouts){json_count(across, "count"), json_number(across, "change"),
                                  json_number(across, "low"), json_number(across, "high")};
    row->series.layout_doubt = g_strdup(json_string(object, "layout_doubt"));
    const cJSON *limit = json_object(object, "limit");
    row->limit = (LimitCheck){MAX(0, word_index(limit_words, json_string(limit, "state"))),
                              fmax(number_or_zero(limit, "max"), number_or_zero(limit, "min")),
                              json_get(limit, "min") != NULL};
    row->accepted =
        (Acceptance){json_number(object, "accepted_change"), json_number(object, "accepted_difference"),
                     json_number(object, "accepted_drift"), json_number(object, "accepted_past_limit"), NAN};
    row->accepted.failure = row->accepted.absence =
        cJSON_IsNull(json_get(object, "accepted_change")) && isnan(row->accepted.difference);
}

static bool read_comparison(const cJSON *object, Report *report, GError **error) {
    const char *suite = json_string(object, "suite");
    Result model = {json_string(object, "name"), json_string(object, "metric"), json_string(object, "unit")};
    if (!suite || !model.name || !model.metric || !model.unit)
        return fail(error, "its suite, name, metric or unit is missing");
    if (MAX(strlen(model.name), strlen(model.metric)) > LIMIT_NAME_BYTES)
        return fail(error, "its name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    model.stem = json_string(object, "stem");
    model.parameter_list = json_string(object, "parameter_list");
    model.parameters = parameters_from_json(json_get(object, "parameters"));
    Comparison *row = report_add(report, suite, &model);
    row->base = json_number(object, "base");
    row->head = json_number(object, "head");
    row->change = json_number(object, "change");
    row->low = json_number(object, "low");
    row->high = json_number(object, "high");
    row->rounds = json_count(object, "rounds");
    row->gated = json_flag(object, "gated");
    row->blocking = json_flag(object, "blocking");
    row->doubtful = json_flag(object, "doubtful");
    row->threshold = number_or_zero(object, "threshold");
    read_remarks(object, row);
    read_baseline(json_object(object, "baseline"), &row->baseline);
    return read_word(object, "better", better_words, &row->better, error) &&
           read_word(object, "verdict", verdict_words, &row->verdict, error) &&
           read_word(object, "mode", mode_words, &row->series.mode, error) &&
           read_observations(json_object(object, "observations"), &row->series, error);
}

static void read_hotspots(const cJSON *list, GPtrArray *hotspots) {
    const cJSON *object = NULL;
    cJSON_ArrayForEach(object, list) {
        if (!json_string(object, "function"))
            continue;
        Hotspot *hotspot = hotspots_add(hotspots, json_string(object, "function"),
                                        number_or_zero(object, "base"), number_or_zero(object, "head"));
        hotspot->file = g_strdup(json_string(object, "file"));
        hotspot->line = json_count(object, "line");
    }
}

static void read_means(const cJSON *list, GArray *means) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        if (!json_string(item, "suite"))
            continue;
        SuiteMean mean = {g_strdup(json_string(item, "variant")),
                          g_strdup(json_string(item, "suite")),
                          json_count(item, "benchmarks"),
                          json_number(item, "change"),
                          json_number(item, "low"),
                          json_number(item, "high")};
        g_array_append_val(means, mean);
    }
}

static void read_extras(const cJSON *root, Report *report) {
    read_means(json_array(root, "means"), report->means);
    const cJSON *profiles = json_array(root, "profiles"), *item = NULL;
    cJSON_ArrayForEach(item, profiles) {
        if (!json_string(item, "suite") || !json_string(item, "name"))
            continue;
        Profile *profile = report_add_profile(report, json_string(item, "suite"), json_string(item, "name"));
        read_hotspots(json_array(item, "hotspots"), profile->hotspots);
        read_hotspots(json_array(item, "stacks"), profile->stacks);
    }
    const cJSON *failure = json_object(root, "failure");
    failure_set(&report->failure, json_string(failure, "message"), json_string(failure, "command"),
                json_string(failure, "output"));
    report->reproduce = g_strdup(json_string(root, "reproduce"));
    report->accepted_by = g_strdup(json_string(root, "accepted_by"));
    report->accepted_reason = g_strdup(json_string(root, "accepted_reason"));
}

static GStrv read_variants(const cJSON *list) {
    g_autoptr(GStrvBuilder) variants = g_strv_builder_new();
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list)
        if (cJSON_IsString(item))
            g_strv_builder_add(variants, item->valuestring);
    return list ? g_strv_builder_end(variants) : NULL;
}

static bool read_header(const cJSON *root, Report *report, GError **error) {
    if (!json_array(root, "comparisons") || json_count(root, "version") == 0)
        return fail(error, "not a benchgate report; make one with 'benchgate run --json FILE'");
    if (json_count(root, "version") > REPORT_VERSION)
        return fail(error, "the report has format version %u; upgrade benchgate to read it",
                    json_count(root, "version"));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *label_key = g_strconcat(side_words[side], "_label", NULL);
        const char *commit = json_string(root, side_words[side]);
        report->revisions[side] = (Revision){is_commit_id(commit) ? g_strdup(commit) : NULL,
                                             g_strdup(json_string(root, label_key))};
    }
    report->blocking = json_flag(root, "blocking");
    report->rounds = json_count(root, "rounds");
    report->variant = g_strdup(json_string(root, "variant"));
    report->variants = read_variants(json_array(root, "variants"));
    report->partial = json_flag(root, "partial");

    report->seconds = number_or_zero(root, "seconds");
    report->ended_at = number_or_zero(root, "ended_at");
    report->threshold = number_or_zero(root, "threshold");
    report->false_alarm_rate = number_or_zero(root, "false_alarm_rate");
    report->policy_hash = g_strdup(json_string(root, "policy"));
    machine_from_json(&report->machine, json_object(root, "machine"));
    const char *shard = json_string(root, "shard");
    return read_word(root, "verdict", outcome_words, &report->outcome, error) &&
           read_word(root, "against", against_words, &report->against, error) &&
           (!shard || shard_parse(shard, &report->shard, &report->shards, error));
}

Report *report_from_json(const cJSON *root, GError **error) {
    g_autoptr(Report) report = report_new();
    if (!read_header(root, report, error))
        return NULL;
    report->blocking |= report->outcome == OUTCOME_FAIL;
    read_extras(root, report);
    const cJSON *comparisons = json_array(root, "comparisons"), *object = NULL;
    size_t number = 0;
    cJSON_ArrayForEach(object, comparisons) {
        number++;
        if (!read_comparison(object, report, error)) {
            g_prefix_error(error, "comparison %zu is damaged: ", number);
            return NULL;
        }
    }
    return report_issues_from_json(root, report, error) ? g_steal_pointer(&report) : NULL;
}

Report *report_read_file(const char *path, GError **error) {
    g_autoptr(cJSON) root = json_read_file(path, error);
    Report *report = root ? report_from_json(root, error) : NULL;
    if (root && !report)
        g_prefix_error(error, "%s: ", path);
    return report;
}

bool reports_read_path(const char *path, GPtrArray *reports, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        Report *report = report_read_file(path, error);
        if (report)
            g_ptr_array_add(reports, report);
        return report != NULL;
    }
    g_autoptr(GPtrArray) files = folder_find_json(path, &(JsonSearch){0}, error);
    for (size_t i = 0; files && i < files->len; i++)
        if (!reports_read_path(files->pdata[i], reports, error))
            return false;
    return files != NULL;
}
