#include "judge/outcome.h"

#include "judge/accepted.h"
#include "judge/doubts.h"
#include "judge/means.h"

/* What the rows of one suite amount to. */
typedef struct {
    bool gates_a_measurement;
    bool has_ungated; /* a measurement that nobody chose to leave out */
    bool has_flag;
} Coverage;

bool drift_blocks(const Report *report, const Comparison *row) {
    return report->fail_drift && row->gated && row->baseline.drifted && !is_drift_accepted(row);
}

static Coverage *coverage_of(GHashTable *suites, const char *variant, const char *suite) {
    RowId key = {.name = suite, .variant = variant};
    if (!g_hash_table_contains(suites, &key))
        g_hash_table_insert(suites, g_memdup2(&key, sizeof key), g_new0(Coverage, 1));
    return g_hash_table_lookup(suites, &key);
}

/* Fills in a Coverage for each suite that has rows, and returns whether any gates a measurement. */
static bool find_coverage(const Report *report, GHashTable *suites) {
    bool gates_any = false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        const Series *series = &row->series;
        if (series->former_suite)
            coverage_of(suites, series->id.variant, series->former_suite);
        Coverage *coverage = coverage_of(suites, series->id.variant, series->id.suite);
        bool counts =
            series_is_live(series) || row->verdict == VERDICT_ADDED || row->verdict == VERDICT_ACCEPTED;
        if (row->caveats & CAVEAT_IGNORED || row->verdict == VERDICT_REMOVED)
            continue;
        if (series->role == ROLE_CHECK)
            coverage->has_flag = true;
        else if (row->gated && counts)
            coverage->gates_a_measurement = gates_any = true;
        else if (!row->blocking)
            coverage->has_ungated = true;
    }
    return gates_any;
}

static bool explains_no_rows(const Report *report, const RowId *suite) {
    for (IssueKind kind = 0; kind < ISSUE_KIND_COUNT; kind++)
        if (issue_types[kind].explains_no_rows && issues_find(report->issues, kind, suite))
            return true;
    return false;
}

static void add_error(Report *report, IssueKind kind, const RowId *where, const char *message) {
    issues_add(report->issues, &(Issue){kind, *where, message});
    failure_set(&report->failure, message, NULL, NULL);
}

static void add_missing_suite(Report *report, const RowId *suite) {
    g_autofree char *variant =
        suite->variant ? g_strdup_printf(" of variant '%s'", suite->variant) : g_strdup("");
    g_autofree char *message = g_strdup_printf(
        "the report holds no benchmark of suite '%s'%s, and nothing says why; check that a job measures it",
        suite->suite, variant);
    add_error(report, ISSUE_SUITE_MISSING, suite, message);
}

static void check_suites(Report *report) {
    g_autoptr(GHashTable) suites = g_hash_table_new_full(row_id_hash, row_id_equal, g_free, g_free);
    bool gates_any = find_coverage(report, suites);
    for (size_t i = 0; i < report->suites->len; i++) {
        const ExpectedSuite *expected = &g_array_index(report->suites, ExpectedSuite, i);
        if (expected->is_shared)
            continue;
        RowId suite = {expected->name, .variant = expected->variant};
        const Coverage *coverage =
            g_hash_table_lookup(suites, &(RowId){.name = suite.suite, .variant = suite.variant});
        if (!coverage && !report->partial && !explains_no_rows(report, &suite))
            add_missing_suite(report, &suite);
        if (!coverage || coverage->gates_a_measurement || explains_no_rows(report, &suite))
            continue;
        /* A suite of flags alone does its job, but they cannot be all that a performance gate has. */
        if (coverage->has_ungated || (coverage->has_flag && !gates_any))
            issues_add(report->issues, &(Issue){ISSUE_NOTHING_GATED, suite});
    }
    /* No one shard can tell that a filter matched nothing. */
    if (!report->shards && report->comparisons->len == 0 &&
        issues_find(report->issues, ISSUE_FILTER_EMPTY, NULL))
        add_error(report, ISSUE_FILTER_UNMATCHED, &(RowId){0},
                  "the filter matches no benchmark that any shard ran");
}

static void derive_issues(Report *report) {
    for (IssueKind kind = 0; kind < ISSUE_KIND_COUNT; kind++)
        if (issue_types[kind].is_derived)
            issues_remove(report->issues, kind);
    if (issues_find(report->issues, ISSUE_ERROR, NULL))
        return;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        row_add_issues(report, i);
        if (drift_blocks(report, report_at(report, i)))
            issues_add(report->issues, &(Issue){ISSUE_DRIFTED, report_at(report, i)->series.id, .count = 1});
    }
    check_suites(report);
}

static Effect effect_of_row(const Report *report, const Comparison *row) {
    if (row->blocking)
        return EFFECT_FAIL;
    bool may_be_mispaired = row->caveats & CAVEAT_DUPLICATE_NAME && !(row->caveats & CAVEAT_DOUBT_ACCEPTED);
    if (!row->doubtful && !may_be_mispaired)
        return EFFECT_NONE;
    /* A budget that was enough for a row's usual process must not come to block every change. */
    if (row->caveats & CAVEAT_FEW_ROUNDS && !may_be_mispaired)
        return EFFECT_EXCUSED_DOUBT;
    /* A base that broke on the way left the rows of that suite unsettled, and no others. */
    return issues_find(report->issues, ISSUE_BASE_BROKEN, &row->series.id) ? EFFECT_EXCUSED_DOUBT
                                                                           : EFFECT_DOUBT;
}

void report_decide(Report *report) {
    static const Outcome outcomes[] = {
        [EFFECT_NONE] = OUTCOME_PASS,          [EFFECT_EXCUSED_DOUBT] = OUTCOME_INCONCLUSIVE,
        [EFFECT_DOUBT] = OUTCOME_INCONCLUSIVE, [EFFECT_FAIL] = OUTCOME_FAIL,
        [EFFECT_ERROR] = OUTCOME_ERROR,
    };
    derive_issues(report);
    means_fill(report);
    Effect worst = EFFECT_NONE;
    for (size_t i = 0; i < report->issues->len; i++)
        worst = MAX(worst, issue_effect(report->issues, issue_at(report->issues, i)));
    for (size_t i = 0; i < report->comparisons->len; i++)
        worst = MAX(worst, effect_of_row(report, report_at(report, i)));
    report->outcome = outcomes[worst];
    report->blocking = worst == EFFECT_FAIL || (worst == EFFECT_DOUBT && report->fail_inconclusive);
}
