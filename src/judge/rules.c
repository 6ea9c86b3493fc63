#include "judge/rules.h"

#include "base/glob.h"
#include "base/text.h"
#include "model/parameters.h"

static const double memory_floor = 1 << 20;

/* Bytes. A new hash in an import changes how a file compresses, and the total still answers for small files.
 */
static const double size_floor = 100;

/* One request in ten thousand fails now and then on any server. */
static const double failed_share_floor = 1e-4;

/* The slowest request in a hundred is so noisy that the usual threshold would seldom be settled. */
enum { TAIL_THRESHOLDS = 5 };

bool benchmark_matches(const char *glob, const char *suite, const char *name) {
    g_autofree char *whole = g_strconcat(suite, "/", name, NULL);
    return glob_matches_name(glob, whole) || glob_matches_name(glob, name) || same(glob, suite);
}

/* With any one of its parameters, or with all. */
static bool matches_with_parameters(const char *glob, const RowId *id) {
    g_auto(GStrv) lines = parameters_split(id->parameter_list);
    for (size_t i = 0; i == 0 || lines[i - 1]; i++) {
        g_autofree char *words = parameters_words(lines[i] ? lines[i] : id->parameter_list);
        g_autofree char *label = g_strconcat(row_id_stem(id), " ", words, NULL);
        if (benchmark_matches(glob, id->suite, label))
            return true;
    }
    return false;
}

static bool selects_benchmark(const Rule *rule, const Series *series) {
    if (!rule->match)
        return true;
    if (series->former_name && benchmark_matches(rule->match, series->former_suite, series->former_name))
        return true;
    if (series->id.parameter_list && strchr(rule->match, '=') &&
        matches_with_parameters(rule->match, &series->id))
        return true;
    return (!series->former_name || rule->was) &&
           benchmark_matches(rule->match, series->id.suite, series->id.name);
}

bool rule_applies(const Rule *rule, const Series *series) {
    const char *metric = series->id.metric;
    /* A mean goes with the median that it stands beside. */
    g_autofree char *of_median =
        rule->metric && series->role == ROLE_DETAIL && g_str_has_suffix(metric, MEAN_SUFFIX)
            ? g_strndup(metric, strlen(metric) - strlen(MEAN_SUFFIX))
            : NULL;
    return (!rule->metric || glob_matches_name(rule->metric, metric) ||
            (of_median && glob_matches_name(rule->metric, of_median))) &&
           selects_benchmark(rule, series);
}

bool rules_name_metric(const Plan *plan, const Series *series, const char *metric) {
    for (size_t i = 0; i < plan->rules->len; i++) {
        const Rule *rule = plan->rules->pdata[i];
        if (rule->metric && g_ascii_strcasecmp(rule->metric, metric) == 0 &&
            (rule->better != BETTER_UNKNOWN || rule->ignore == SWITCH_ON) && selects_benchmark(rule, series))
            return true;
    }
    return false;
}

static bool switched(Switch setting, bool otherwise) {
    return setting == SWITCH_UNSET ? otherwise : setting == SWITCH_ON;
}

static double usual_floor(const Series *series) {
    switch (series->role) {
    case ROLE_PEAK_MEMORY:
        return same(series->id.unit, "B") ? memory_floor : 0;
    case ROLE_FILE_SIZE:
        return size_floor;
    case ROLE_TOTAL_SIZE:
        return same(series->id.metric, "gzip") ? size_floor : 0;
    case ROLE_FAILED_SHARE:
        return failed_share_floor;
    case ROLE_PERCENTILE:
        /* No edit can give more digits to a load generator, so one step of the last is no difference. */
        return series_count(series, SIDE_BASE) > 0 ? 3 * series_sample(series, SIDE_BASE, 0).rounding : 0;
    default:
        return 0;
    }
}

static bool is_plain_rate(const char *unit) {
    return g_str_has_suffix(unit, "/s") && !same(unit, "B/s");
}

bool amount_fits(const char *unit, const Series *series) {
    return !*unit || same(unit, series->id.unit) || (is_plain_rate(unit) && is_plain_rate(series->id.unit));
}

/* A bare number could be in any unit of time, unless the row's own figures are bare too. */
bool limit_fits(const Limit *limit, const Series *series) {
    const char *unit = series->id.unit;
    if (!limit->unit)
        return false;
    if (same(unit, "s"))
        return same(limit->unit, series->is_unit_assumed ? "" : "s");
    if (same(limit->unit, "%"))
        return series->role == ROLE_FAILED_SHARE;
    return amount_fits(limit->unit, series);
}

/* A limit says which way is better where nothing else does. Returns whether the rule has one for the row. */
static bool take_limits(const Rule *rule, const Series *series, RowRules *rules) {
    bool has_max = limit_fits(&rule->max, series), has_min = limit_fits(&rule->min, series);
    rules->max = has_max ? &rule->max : rules->max;
    rules->min = has_min ? &rule->min : rules->min;
    if (has_max != has_min && rules->better == BETTER_UNKNOWN)
        rules->better = has_max ? BETTER_LOWER : BETTER_HIGHER;
    return has_max || has_min;
}

RowRules rules_for_row(const Plan *plan, const Series *series) {
    Role role = series->role;
    double widening = role == ROLE_PERCENTILE && !same(series->id.metric, "p50") ? TAIL_THRESHOLDS : 1;
    RowRules rules = {widening * plan->threshold, usual_floor(series), series->better,
                      .exact = role_is_exact(role)};
    bool is_guessed = series->guess;
    for (size_t i = 0; i < plan->rules->len; i++) {
        const Rule *rule = plan->rules->pdata[i];
        if (!rule_applies(rule, series))
            continue;
        if (!isnan(rule->threshold))
            rules.threshold = (rule->metric ? 1 : widening) * rule->threshold;
        if (!isnan(rule->floor) && amount_fits(rule->floor_unit, series))
            rules.floor = rule->floor;
        /* A rule for a whole benchmark does not turn its throughput or its flags upside down. */
        bool follows_another = role == ROLE_DERIVED && !rule->metric;
        if (rule->better != BETTER_UNKNOWN && role != ROLE_CHECK && !follows_another)
            rules.better = rule->better;
        is_guessed &= !take_limits(rule, series, &rules) && rule->better == BETTER_UNKNOWN;
        rules.exact = switched(rule->exact, rules.exact) || role_is_size(role);
        rules.ignored = switched(rule->ignore, rules.ignored);
    }
    bool is_only_shown = role == ROLE_DETAIL || role == ROLE_SPARSE_PERCENTILE;
    bool is_own = role != ROLE_DERIVED && !is_only_shown && !is_guessed;
    rules.gated = !rules.ignored && is_own && (rules.better != BETTER_UNKNOWN || role == ROLE_CHECK);
    if (rules.ignored || is_only_shown || role == ROLE_CHECK)
        rules.max = rules.min = NULL;
    return rules;
}

/* `was`, with its star replaced by what the first star of `match` stands for in `name`. */
static char *apply_rename(const Rule *rule, const char *name) {
    if (!glob_matches_name(rule->match, name))
        return NULL;
    const char *star = strchr(rule->match, '*');
    size_t before = star ? (size_t)(star - rule->match) : 0, after = star ? strlen(star + 1) : 0;
    GString *former = g_string_new(rule->was);
    if (star && before + after <= strlen(name)) {
        g_autofree char *middle = g_strndup(name + before, strlen(name) - before - after);
        g_string_replace(former, "*", middle, 1);
    }
    return g_string_free(former, false);
}

char *rules_former_name(const Plan *plan, const char *suite, const char *name) {
    g_autofree char *path = benchmark_path(suite, name);
    char *former = NULL;
    for (size_t i = plan->rules->len; !former && i-- > 0;) {
        const Rule *rule = plan->rules->pdata[i];
        if (rule->was && rule->match && !(former = apply_rename(rule, name)))
            former = apply_rename(rule, path);
    }
    return former;
}

char *rules_former_suite(const Plan *plan, const char *suite) {
    g_autofree char *everything = g_strconcat(suite, "/*", NULL);
    for (size_t i = plan->rules->len; i-- > 0;) {
        const Rule *rule = plan->rules->pdata[i];
        if (rule->was && same(rule->match, suite))
            return g_strdup(rule->was);
        if (rule->was && same(rule->match, everything) && g_str_has_suffix(rule->was, "/*"))
            return g_strndup(rule->was, strlen(rule->was) - 2);
    }
    return NULL;
}

/* A JSON string is a YAML one too. */
static char *quoted(const char *text) {
    g_autoptr(cJSON) string = cJSON_CreateString(text);
    return json_print_compact(string);
}

char *rule_advice(const RowId *id, Better likely, const char *guess) {
    static const char *const headlines[] = {"time", "memory", "throughput", "value", "mean", "median", NULL};
    bool is_lower = likely == BETTER_UNKNOWN ? same(id->unit, "s") : likely == BETTER_LOWER;
    g_autofree char *name = quoted(id->name), *metric = quoted(id->metric);
    /* Other benchmarks may have such a metric too. */
    g_autofree char *match =
        g_strv_contains(headlines, id->metric) ? g_strdup_printf("match: %s, ", name) : g_strdup("");
    g_autofree char *rule =
        g_strdup_printf("{%smetric: %s, better: %s}", match, metric, is_lower ? "lower" : "higher");
    g_autofree char *code = text_code(rule, 300);
    return g_strdup_printf("%s. The rule %s gates it. If that direction is wrong, write `better: %s` "
                           "instead; to leave it ungated, write `ignore: true`",
                           guess, code, is_lower ? "higher" : "lower");
}
