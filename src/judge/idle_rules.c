#include "judge/idle_rules.h"

#include "base/glob.h"
#include "judge/rules.h"
#include "model/parameters.h"

/* What a rule found among a report's rows. */
typedef struct {
    bool is_unknown; /* it could be about something that was not measured */
    bool has_row, has_unit;
    bool has_settled_row;  /* one that is or may come to be gated, or that a rule chose to ignore */
    bool has_aimless_row;  /* one that would be gated if it had a direction */
    bool has_max, has_min; /* a row that takes it */
    bool has_sparse_row, has_assumed_unit, has_time;
    bool has_renamed, has_added;
} Reach;

/* Whether `glob` starts with the suite's name. */
static bool names_suite(const char *glob, const char *suite) {
    const char *rest = glob && g_str_has_prefix(glob, suite) ? glob + strlen(suite) : NULL;
    return rest && (!*rest || *rest == '/');
}

/* A glob also matches a benchmark's name alone, so it may be about any suite unless it names one. */
static bool may_be_about(const Report *report, const char *glob, const char *suite) {
    bool names_any = false;
    for (size_t i = 0; i < report->suites->len; i++)
        names_any |= names_suite(glob, g_array_index(report->suites, ExpectedSuite, i).name);
    return !suite || !names_any || names_suite(glob, suite);
}

static bool may_be_about_unmeasured(const Report *report, const Rule *rule) {
    for (size_t i = 0; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        bool is_measured = issue->kind == ISSUE_SUITE_RENAMED || issue->kind == ISSUE_GATED_BY_HEAD;
        if (issue_types[issue->kind].explains_no_rows && !is_measured &&
            may_be_about(report, rule->match, issue->where.suite))
            return true;
    }
    return false;
}

/* By either name of a renamed row, since the new one applies once the change is merged. */
static bool selects_benchmark(const Rule *rule, const Series *series) {
    return rule_applies(&(Rule){.match = rule->match}, series) ||
           benchmark_matches(rule->match, series->id.suite, series->id.name);
}

/* A rule may name a parameter, to say that it is a result. */
static bool names_parameter(const Rule *rule, const RowId *id) {
    g_auto(GStrv) lines = parameters_split(id->parameter_list);
    for (char **line = lines; *line; line++) {
        g_autofree char *key = parameter_key(*line);
        if (g_ascii_strcasecmp(key, rule->metric) == 0)
            return true;
    }
    return false;
}

static void reach_row(const Report *report, const Plan *plan, const Rule *rule, const Series *series,
                      Reach *reach) {
    const Status *status = series->status;
    /* A suite that is not run has one row in place of its benchmarks. */
    if (status[SIDE_HEAD] != STATUS_OK && same(series->id.name, series->id.suite))
        reach->is_unknown |= may_be_about(report, rule->match, series->id.suite);
    if (!selects_benchmark(rule, series))
        return;
    /* A benchmark that does not run shows neither its metrics nor its cases. */
    reach->is_unknown |= status[SIDE_BASE] != STATUS_OK && status[SIDE_HEAD] != STATUS_OK;
    if (!rule_applies(&(Rule){.metric = rule->metric}, series)) {
        reach->has_row |= series->id.parameter_list && names_parameter(rule, &series->id);
        return;
    }
    RowRules rules = rules_for_row(plan, series);
    reach->has_row = true;
    reach->has_unit |= !rule->floor_unit || amount_fits(rule->floor_unit, series);
    reach->has_settled_row |= rules.gated || rules.ignored || series->role == ROLE_DERIVED;
    reach->has_aimless_row |= rules.better == BETTER_UNKNOWN && series->role != ROLE_DETAIL;
    bool takes_limits = (rules_have_limit(&rules) || rules.ignored) &&
                        (status[SIDE_HEAD] == STATUS_OK || series->role != ROLE_FILE_SIZE);
    reach->has_sparse_row |= series->role == ROLE_SPARSE_PERCENTILE;
    reach->has_assumed_unit |= series->is_unit_assumed;
    reach->has_time |= same(series->id.unit, "s");
    reach->has_max |= takes_limits && limit_fits(&rule->max, series);
    reach->has_min |= takes_limits && limit_fits(&rule->min, series);
    reach->has_renamed |= series->former_name != NULL;
    reach->has_added |= series->status[SIDE_BASE] == STATUS_ABSENT;
}

static Reach reach_of(const Report *report, const Plan *plan, const Rule *rule) {
    Reach reach = {.is_unknown = may_be_about_unmeasured(report, rule)};
    for (size_t i = 0; !reach.is_unknown && i < report->comparisons->len; i++) {
        reach_row(report, plan, rule, &report_at(report, i)->series, &reach);
        if (reach.has_settled_row && reach.has_unit && !rule->was && !rule->max.unit && !rule->min.unit)
            break;
    }
    return reach;
}

static bool glob_covers(const char *wide, const char *narrow) {
    return !wide || glob_matches_name(wide, narrow ? narrow : "*");
}

/* Whether `wide` selects every row that `narrow` could. */
static bool covers(const Rule *wide, const Rule *narrow) {
    return glob_covers(wide->metric, narrow->metric) &&
           (glob_covers(wide->match, narrow->match) || names_suite(narrow->match, wide->match));
}

/* What the rows of rule `index` get without it. */
static Rule rule_before(const Plan *plan, size_t index) {
    Rule before = {.threshold = plan->threshold};
    for (size_t i = 0; i < index; i++) {
        const Rule *rule = plan->rules->pdata[i];
        if (!isnan(rule->threshold) && covers(rule, plan->rules->pdata[index]))
            before.threshold = rule->threshold;
        before.ignore = MAX(before.ignore, rule->ignore);
    }
    return before;
}

typedef bool Loosens(const Rule *later, const Rule *rule);

static bool loosens_threshold(const Rule *later, const Rule *rule) {
    return later->threshold > rule->threshold;
}

static bool loosens_ignore(const Rule *later, const Rule *rule) {
    return rule->ignore == SWITCH_OFF && later->ignore == SWITCH_ON;
}

static bool loosens_max(const Rule *later, const Rule *rule) {
    return rule->max.unit && (later->ignore == SWITCH_ON ||
                              (same(later->max.unit, rule->max.unit) && later->max.value > rule->max.value));
}

static bool loosens_min(const Rule *later, const Rule *rule) {
    return rule->min.unit && (later->ignore == SWITCH_ON ||
                              (same(later->min.unit, rule->min.unit) && later->min.value < rule->min.value));
}

/* Whether a later and wider rule undoes this one wherever it applies: the two are in the wrong order. */
static bool is_undone(const Plan *plan, size_t index, Loosens *loosens) {
    const Rule *rule = plan->rules->pdata[index];
    for (size_t i = index + 1; i < plan->rules->len; i++) {
        const Rule *later = plan->rules->pdata[i];
        if (loosens(later, rule) && covers(later, rule) && !covers(rule, later))
            return true;
    }
    return false;
}

static const char *why_limit_is_idle(const Limit *limit, const Reach *reach) {
    if (reach->has_sparse_row && same(limit->unit, "s"))
        return "is on a percentile of too few requests; run the load for longer";
    if (reach->has_assumed_unit && same(limit->unit, "s"))
        return "is on a time that states no unit; give the result a `unit`, or remove the unit from the "
               "limit";
    if (reach->has_time && !*limit->unit)
        return "is on a time, and needs a unit, as in `20ms`";
    return reach->has_row ? "applies to no gated row in its unit" : "applies to no row";
}

static void add_fault(GArray *faults, const Rule *rule, const char *key, const char *fault, bool tightens) {
    issues_printf(faults, tightens ? ISSUE_SETTING_UNMATCHED : ISSUE_SETTING_IDLE,
                  "The `%s` of the rule for `%s%s%s` %s.", key, rule->match ? rule->match : "",
                  rule->match && rule->metric ? " " : "", rule->metric ? rule->metric : "", fault);
}

static void find_faults(const Report *report, const Plan *plan, size_t index, GArray *faults) {
    const Rule *rule = plan->rules->pdata[index];
    static const struct {
        const char *key;
        Loosens *loosens;
    } keys[] = {{"threshold", loosens_threshold},
                {"ignore", loosens_ignore},
                {"max", loosens_max},
                {"min", loosens_min}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (is_undone(plan, index, keys[i].loosens))
            add_fault(faults, rule, keys[i].key, "is undone by a later rule", true);
    Reach reach = reach_of(report, plan, rule);
    if (reach.is_unknown)
        return;
    Rule before = rule_before(plan, index);
    if (!isnan(rule->threshold) && !reach.has_settled_row)
        add_fault(faults, rule, "threshold", "applies to no gated row",
                  rule->threshold < before.threshold || reach.has_aimless_row);
    if (!isnan(rule->floor) && !reach.has_unit)
        add_fault(faults, rule, "floor", "applies to no row in its unit", false);
    if (rule->max.unit && !reach.has_max)
        add_fault(faults, rule, "max", why_limit_is_idle(&rule->max, &reach), true);
    if (rule->min.unit && !reach.has_min)
        add_fault(faults, rule, "min", why_limit_is_idle(&rule->min, &reach), true);
    if (reach.has_row)
        return;
    if (rule->better != BETTER_UNKNOWN)
        add_fault(faults, rule, "better", "applies to no row", true);
    if (rule->exact != SWITCH_UNSET)
        add_fault(faults, rule, "exact", "applies to no row", rule->exact == SWITCH_ON);
    if (rule->ignore != SWITCH_UNSET)
        add_fault(faults, rule, "ignore", "applies to no row",
                  rule->ignore == SWITCH_OFF && before.ignore == SWITCH_ON);
}

static GArray *faults_of(const Report *report, const Plan *plan) {
    GArray *faults = issues_new();
    for (size_t i = 0; i < plan->rules->len; i++)
        find_faults(report, plan, i, faults);
    return faults;
}

/* A rename that finds no former name leaves the row uncompared. Only `on-missing` would stop that. */
static void find_idle_renames(const Report *report, const Plan *policy, const Plan *head, GArray *faults) {
    for (size_t i = 0; i < head->rules->len; i++) {
        const Rule *rule = head->rules->pdata[i];
        Reach reach = rule->was ? reach_of(report, policy, rule) : (Reach){.is_unknown = true};
        bool is_leftover = false;
        for (size_t j = 0; j < policy->rules->len; j++)
            is_leftover |= same(((const Rule *)policy->rules->pdata[j])->was, rule->was);
        if (!reach.is_unknown && !reach.has_renamed)
            add_fault(faults, rule, "was", "renames nothing",
                      reach.has_added && !is_leftover && !policy->fail_missing);
    }
}

/* Whether the plan gates a measurement of the suite, or chooses to ignore them all. */
static bool settles_suite(const Report *report, const Plan *plan, const char *suite) {
    bool ignores_all = true;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        if (!same(series->id.suite, suite) || series->role == ROLE_CHECK)
            continue;
        RowRules rules = rules_for_row(plan, series);
        if (rules.gated)
            return true;
        ignores_all &= rules.ignored;
    }
    return ignores_all;
}

static void excuse_suites_that_head_gates(Report *report, const Plan *policy, const Plan *head) {
    for (size_t i = 0; i < report->suites->len; i++) {
        const char *suite = g_array_index(report->suites, ExpectedSuite, i).name;
        if (!settles_suite(report, policy, suite) && settles_suite(report, head, suite))
            issues_add(report->issues, &(Issue){ISSUE_GATED_BY_HEAD, {suite}});
    }
}

static const Issue *find_detail(const GArray *issues, const char *detail) {
    for (size_t i = 0; i < issues->len; i++)
        if (same(issue_at(issues, i)->detail, detail))
            return issue_at(issues, i);
    return NULL;
}

static void add_verdict(GArray *issues, const char *detail, bool is_doubt, bool is_final) {
    static const IssueKind kinds[2][2] = {{ISSUE_IDLE_HERE, ISSUE_UNMATCHED_HERE},
                                          {ISSUE_SETTING_IDLE, ISSUE_SETTING_UNMATCHED}};
    issues_add(issues, &(Issue){kinds[is_final][is_doubt], .detail = detail});
}

void rules_check(Report *report, const Plan *policy, const Plan *head) {
    excuse_suites_that_head_gates(report, policy, head);
    if (report->partial)
        return;
    g_autoptr(GArray) faults = faults_of(report, policy), own = faults_of(report, head);
    for (size_t i = 0; i < faults->len; i++) {
        Issue *fault = issue_at(faults, i);
        if (!find_detail(own, fault->detail))
            fault->kind = ISSUE_SETTING_IDLE;
    }
    /* The head's own rules do not apply yet. */
    for (size_t i = 0; i < own->len; i++)
        if (!find_detail(faults, issue_at(own, i)->detail))
            issues_printf(faults, ISSUE_SETTING_IDLE, "%s", issue_at(own, i)->detail);
    find_idle_renames(report, policy, head, faults);
    bool is_only_variant = report->variants ? report->variant && !report->variants[1] : !report->variant;
    for (size_t i = 0; i < faults->len; i++)
        add_verdict(report->issues, issue_at(faults, i)->detail,
                    issue_at(faults, i)->kind == ISSUE_SETTING_UNMATCHED,
                    is_only_variant && report->shards <= 1);
}

bool issue_is_of_one_part(const Issue *issue) {
    return issue->kind == ISSUE_UNMATCHED_HERE || issue->kind == ISSUE_IDLE_HERE;
}

void rules_merge_issues(Report *whole, const GPtrArray *parts, bool are_all) {
    const GArray *first = ((const Report *)parts->pdata[0])->issues;
    for (size_t i = 0; i < first->len; i++) {
        const Issue *issue = issue_at(first, i);
        bool is_shared = issue_is_of_one_part(issue), is_doubt = true;
        for (size_t j = 0; is_shared && j < parts->len; j++) {
            const Issue *other = find_detail(((const Report *)parts->pdata[j])->issues, issue->detail);
            is_shared = other != NULL;
            is_doubt &= other && other->kind == ISSUE_UNMATCHED_HERE;
        }
        if (is_shared)
            add_verdict(whole->issues, issue->detail, is_doubt, are_all);
    }
}
