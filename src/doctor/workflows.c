/* Mistakes in a workflow that leave the required status missing, or hand a write token to a pull request. */
#include "doctor/doctor.h"

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "config/yaml.h"
#include "github/actions.h"

typedef enum { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE } Access;
static const char *const access_words[] = {"none", "read", "write", NULL};

/* What the workflows do between them. */
typedef struct {
    bool measures, publishes, refreshes, serves_queue;
} Coverage;

typedef struct {
    const char *path;
    yaml_document_t *document;
    const yaml_node_t *root;
    Coverage *coverage;
    Diagnosis *diagnosis;
} Review;

static const char *text_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Items of a list, or keys and values of a mapping in turn; NULL past the end. */
static const yaml_node_t *child(const Review *review, const yaml_node_t *node, ptrdiff_t index) {
    int id = 0;
    if (node && node->type == YAML_SEQUENCE_NODE &&
        index < node->data.sequence.items.top - node->data.sequence.items.start)
        id = node->data.sequence.items.start[index];
    if (node && node->type == YAML_MAPPING_NODE &&
        index / 2 < node->data.mapping.pairs.top - node->data.mapping.pairs.start) {
        const yaml_node_pair_t *pair = &node->data.mapping.pairs.start[index / 2];
        id = index % 2 ? pair->value : pair->key;
    }
    return yaml_document_get_node(review->document, id);
}

static const yaml_node_t *member(const Review *review, const yaml_node_t *node, const char *key) {
    for (ptrdiff_t i = 0; node && node->type == YAML_MAPPING_NODE && child(review, node, i); i += 2)
        if (same(text_of(child(review, node, i)), key))
            return child(review, node, i + 1);
    return NULL;
}

static bool runs_on(const Review *review, const char *event) {
    const yaml_node_t *events = member(review, review->root, "on");
    for (ptrdiff_t i = 0; child(review, events, i); i++)
        if (same(text_of(child(review, events, i)), event))
            return true;
    return same(text_of(events), event);
}

static void complain(const Review *review, const yaml_node_t *node, const char *problem) {
    notes_add(review->diagnosis->problems, "%s:%zu: %s", review->path, node->start_mark.line + 1, problem);
}

/* "" for a step that does every stage, and NULL for one that is not the gate. */
static char *stage_of(const Review *review, const yaml_node_t *step) {
    const char *uses = text_of(member(review, step, "uses"));
    const yaml_node_t *stage = member(review, member(review, step, "with"), "stage");
    bool is_staged = g_regex_match_simple("^(authorize|measure|publish)$", text_of(stage), 0, 0);
    /* An expression that picks the stage is held to the one that needs the most. */
    const char *named = strstr(text_of(stage), "'publish'") ? "publish" : text_of(stage);
    if (strcasestr(uses, "benchgate") || (is_staged && !g_str_has_prefix(uses, "actions/")))
        return g_strdup(named);
    g_autoptr(GRegex) call = g_regex_new("benchgate ci\\b(?:.*--stage[ =]['\"]?(\\w+))?", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(call, text_of(member(review, step, "run")), 0, &match))
        return NULL;
    return g_match_info_get_match_count(match) > 1 ? g_match_info_fetch(match, 1) : g_strdup("");
}

static Access access_to(const Review *review, const yaml_node_t *permissions, const char *scope) {
    if (same(text_of(permissions), "write-all"))
        return ACCESS_WRITE;
    if (same(text_of(permissions), "read-all"))
        return ACCESS_READ;
    return MAX(ACCESS_NONE, word_index(access_words, text_of(member(review, permissions, scope))));
}

static bool can_write_anything(const Review *review, const yaml_node_t *permissions) {
    for (ptrdiff_t i = 1; child(review, permissions, i); i += 2)
        if (same(text_of(child(review, permissions, i)), "write"))
            return true;
    return same(text_of(permissions), "write-all");
}

static bool downloads_from_another_run(const Review *review, const yaml_node_t *job) {
    const yaml_node_t *steps = member(review, job, "steps");
    for (ptrdiff_t i = 0; child(review, steps, i); i++)
        if (member(review, member(review, child(review, steps, i), "with"), "run-id"))
            return true;
    return false;
}

static void check_permissions(const Review *review, const yaml_node_t *job, const yaml_node_t *step,
                              const char *stage) {
    const yaml_node_t *own = member(review, job, "permissions");
    const yaml_node_t *permissions = own ? own : member(review, review->root, "permissions");
    bool only_measures = same(stage, "measure");
    /* An App's token has permissions of its own. */
    bool posts =
        !only_measures && !strstr(text_of(member(review, member(review, step, "with"), "token")), "steps.");
    const struct {
        const char *scope;
        Access access;
    } needs[] = {
        {"contents", ACCESS_READ},
        {"statuses", posts ? ACCESS_WRITE : ACCESS_NONE},
        {"pull-requests", posts ? ACCESS_WRITE : ACCESS_NONE},
        {"actions", downloads_from_another_run(review, job) ? ACCESS_READ : ACCESS_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        g_autofree char *problem = g_strdup_printf("the job needs the permission `%s: %s`.", needs[i].scope,
                                                   access_words[needs[i].access]);
        if (access_to(review, permissions, needs[i].scope) < needs[i].access)
            complain(review, own ? own : job, problem);
    }
    if (only_measures && can_write_anything(review, permissions))
        complain(review, permissions,
                 "the measuring job runs a pull request's code; give it no `write` permission.");
    review->coverage->refreshes |= !only_measures && runs_on(review, "push") &&
                                   (!posts || access_to(review, permissions, "contents") == ACCESS_WRITE);
}

static void check_gate_step(const Review *review, const yaml_node_t *job, const yaml_node_t *step,
                            const char *stage) {
    const char *condition = text_of(member(review, job, "if"));
    review->coverage->measures |= !*stage || same(stage, "measure");
    review->coverage->publishes |= !*stage || same(stage, "publish");
    review->coverage->serves_queue |= runs_on(review, "merge_group");
    check_permissions(review, job, step, stage);
    if (g_str_has_prefix(text_of(member(review, step, "uses")), ACTION_PLACEHOLDER))
        notes_add(review->diagnosis->problems,
                  "%s: %s is a placeholder; replace OWNER with the account that hosts benchgate.",
                  review->path, ACTION_PLACEHOLDER);
    if (same(stage, "publish") && member(review, job, "needs") && !strstr(condition, "always()") &&
        !strstr(condition, "cancelled()"))
        complain(review, job, "without `if: always()`, a failed measuring job leaves the status pending.");
    if (g_regex_match_simple("^(windows|macos)-", text_of(member(review, job, "runs-on")), 0, 0))
        complain(review, member(review, job, "runs-on"), "benchgate runs only on Linux.");
}

/* Returns whether the job is part of the gate. */
static bool check_job(const Review *review, const yaml_node_t *id, const yaml_node_t *job) {
    const yaml_node_t *steps = member(review, job, "steps"), *keeps_token = NULL;
    bool is_gate = false, runs_code = false;
    for (ptrdiff_t i = 0; child(review, steps, i); i++) {
        const yaml_node_t *step = child(review, steps, i);
        g_autofree char *stage = stage_of(review, step);
        if (stage)
            check_gate_step(review, job, step, stage);
        is_gate |= stage != NULL;
        runs_code |= same(stage, "") || same(stage, "measure");
        if (g_str_has_prefix(text_of(member(review, step, "uses")), "actions/checkout@") &&
            !same(text_of(member(review, member(review, step, "with"), "persist-credentials")), "false"))
            keeps_token = step;
    }
    if (runs_code && keeps_token)
        complain(review, keeps_token,
                 "the benchmarks can read the token that this checkout step saves; set `persist-credentials: "
                 "false`.");
    const yaml_node_t *name = member(review, job, "name") ? member(review, job, "name") : id;
    if (is_gate && g_ascii_strcasecmp(text_of(name), "benchgate") == 0)
        complain(review, name,
                 "this job has the same name as the status `benchgate`, so GitHub will require it too, and "
                 "`/benchgate accept` cannot turn it green; rename the job.");
    return is_gate;
}

static void check_workflow(const Review *review) {
    const yaml_node_t *jobs = member(review, review->root, "jobs"),
                      *events = member(review, review->root, "on");
    bool is_gate = false;
    for (ptrdiff_t i = 0; child(review, jobs, i + 1); i += 2)
        is_gate |= check_job(review, child(review, jobs, i), child(review, jobs, i + 1));
    const yaml_node_t *trigger = member(review, events, "pull_request");
    if (is_gate && (member(review, trigger, "paths") || member(review, trigger, "paths-ignore")))
        complain(review, trigger,
                 "a pull request that this path filter skips never gets the required status, so it cannot "
                 "merge; set `paths` on a suite in the config instead.");
    if (is_gate && runs_on(review, "pull_request_target"))
        complain(review, events,
                 "pull_request_target gives a fork's code the repository's secrets; use the workflows that "
                 "'benchgate init --workflow fork-safe' writes.");
}

static void check_file(const char *path, const char *relative, Coverage *coverage, Diagnosis *diagnosis) {
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
    yaml_document_t document;
    if (!text || !strcasestr(text, "benchgate"))
        return;
    if (!yaml_load(text, &document, &problem)) {
        notes_add(diagnosis->problems, "%s:%s", relative, problem->message);
        return;
    }
    check_workflow(
        &(Review){relative, &document, yaml_document_get_root_node(&document), coverage, diagnosis});
    yaml_document_delete(&document);
}

void doctor_check_workflows(const char *repo, Diagnosis *diagnosis) {
    g_auto(GStrv) paths = paths_matching(repo, ".github/workflows/*.y*ml");
    Coverage coverage = {0};
    for (char **path = paths; *path; path++)
        check_file(*path, path_within(repo, *path), &coverage, diagnosis);
    if (!coverage.measures && !coverage.publishes) {
        notes_add(diagnosis->remarks, "No workflow runs the gate; 'benchgate init' writes the workflows.");
        return;
    }
    if (!coverage.measures || !coverage.publishes)
        notes_add(diagnosis->problems, "No workflow has the stage `%s`, so no pull request gets a verdict.",
                  coverage.measures ? "publish" : "measure");
    if (!coverage.refreshes)
        notes_add(diagnosis->remarks, "Baselines are never refreshed. To record merged commits, a workflow "
                                      "needs a `push` trigger and `contents: write`.");
    if (!coverage.serves_queue)
        notes_add(diagnosis->remarks,
                  "No workflow runs on `merge_group`, so a merge queue would wait for ever.");
}
