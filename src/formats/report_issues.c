/* A report's issues and suites as JSON. */
#include "formats/report.h"

/* Merging compares each issue with every other. */
enum { MOST_NOTES = 200, MOST_ISSUES = 5000 };

static void add_issue(cJSON *object, const Issue *issue) {
    json_add_string(object, "kind", issue_types[issue->kind].word);
    json_add_string(object, "effect", effect_words[issue_types[issue->kind].effect]);
    const char *sentence = issue_types[issue->kind].sentence;
    if (sentence && strstr(sentence, "{side}"))
        json_add_string(object, "side", side_words[issue->side]);
    const char *const texts[][2] = {{"variant", issue->where.variant},
                                    {"suite", issue->where.suite},
                                    {"name", issue->where.name},
                                    {"metric", issue->where.metric},
                                    {"detail", issue->detail}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i][1])
            json_add_string(object, texts[i][0], texts[i][1]);
    if (issue->count)
        json_add_number(object, "count", issue->count);
}

void report_issues_to_json(const Report *report, cJSON *root) {
    g_autoptr(GPtrArray) notes = issues_sentences(report->issues);
    json_add_strings(root, "notes", notes);
    json_add_flag(root, "fail_inconclusive", report->fail_inconclusive);
    json_add_flag(root, "fail_drift", report->fail_drift);
    cJSON *issues = json_add_array(root, "issues");
    for (size_t i = 0; i < report->issues->len; i++)
        add_issue(json_add_object(issues, NULL), issue_at(report->issues, i));
    cJSON *suites = json_add_array(root, "suites");
    for (size_t i = 0; i < report->suites->len; i++) {
        const ExpectedSuite *suite = &g_array_index(report->suites, ExpectedSuite, i);
        cJSON *object = json_add_object(suites, NULL);
        json_add_string(object, "name", suite->name);
        json_add_string(object, "variant", suite->variant);
        json_add_flag(object, "shared", suite->is_shared);
    }
}

/* A kind from a later release must not turn into a pass here. */
static IssueKind read_kind(const cJSON *object) {
    for (IssueKind kind = 0; kind < ISSUE_KIND_COUNT; kind++)
        if (same(issue_types[kind].word, json_string(object, "kind")))
            return kind;
    return same(json_string(object, "effect"), effect_words[EFFECT_NONE]) ? ISSUE_NOTE : ISSUE_INCOMPLETE;
}

static void add_within_limit(Report *report, const Issue *issue) {
    const IssueType *type = &issue_types[issue->kind];
    if (report->issues->len < MOST_NOTES || type->effect != EFFECT_NONE || type->explains_no_rows ||
        issue->kind == ISSUE_DOUBT_ACCEPTED)
        issues_add(report->issues, issue);
}

static void read_issues(const cJSON *root, Report *report) {
    const cJSON *object = NULL;
    cJSON_ArrayForEach(object, json_array(root, "issues")) {
        Issue issue = {
            .kind = read_kind(object),
            .where = {json_string(object, "suite"), json_string(object, "name"),
                      json_string(object, "metric"), .variant = json_string(object, "variant")},
            .detail = json_string(object, "detail"),
            .side = same(json_string(object, "side"), "head") ? SIDE_HEAD : SIDE_BASE,
            .count = json_count(object, "count"),
        };
        add_within_limit(report, &issue);
    }
    cJSON_ArrayForEach(object, json_array(root, "suites"))
        if (json_string(object, "name"))
            report_expect_suite(report, json_string(object, "variant"), json_string(object, "name"),
                                json_flag(object, "shared"));
    report->fail_inconclusive = json_flag(root, "fail_inconclusive");
    report->fail_drift = json_flag(root, "fail_drift");
}

/* Release 0.1.0 wrote only notes, `incomplete` and the outcome. These issues lead to that outcome again. */
static void infer_issues(const cJSON *root, Report *report) {
    const cJSON *note = NULL;
    cJSON_ArrayForEach(note, json_array(root, "notes"))
        if (cJSON_IsString(note))
            add_within_limit(report, &(Issue){ISSUE_NOTE, .detail = note->valuestring});
    bool is_incomplete = json_flag(root, "incomplete");
    if (is_incomplete)
        issues_add(report->issues, &(Issue){report->failure.message ? ISSUE_BASE_BROKEN : ISSUE_INCOMPLETE});
    if (report->comparisons->len == 0 && report->shards > 1 && report->partial)
        issues_add(report->issues, &(Issue){ISSUE_FILTER_EMPTY});

    bool has_blocking_row = false, has_doubt = is_incomplete;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        has_blocking_row |= row->blocking;
        has_doubt |= row->doubtful || row->caveats & CAVEAT_DUPLICATE_NAME;
    }
    report->fail_drift = report->outcome == OUTCOME_FAIL && !has_blocking_row;
    report->fail_inconclusive = report->outcome == OUTCOME_INCONCLUSIVE && report->blocking;
    if (report->outcome == OUTCOME_INCONCLUSIVE && (report->blocking || !has_doubt))
        issues_add(report->issues, &(Issue){ISSUE_EARLIER_DOUBT});
}

bool report_issues_from_json(const cJSON *root, Report *report, GError **error) {
    if (MAX(cJSON_GetArraySize(json_array(root, "issues")), cJSON_GetArraySize(json_array(root, "suites"))) >
        MOST_ISSUES)
        return fail(error, "it has more than the limit of %d issues or suites", MOST_ISSUES);
    if (json_array(root, "issues"))
        read_issues(root, report);
    else
        infer_issues(root, report);
    if (report->outcome == OUTCOME_ERROR && !issues_find(report->issues, ISSUE_ERROR, NULL))
        issues_add(report->issues, &(Issue){ISSUE_ERROR, .detail = report->failure.message});
    return true;
}
