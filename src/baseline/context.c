#include "baseline/context.h"

#include "base/text.h"
#include "baseline/inputs.h"
#include "baseline/records.h"
#include "sys/cancel.h"

void context_clear(BaselineContext *context) {
    timeline_free(context->timeline);
    timeline_free(context->like_base);
    g_clear_pointer(&context->suites, g_hash_table_unref);
    g_free(context->pin);
}

GStrv context_changed_since(const BaselineContext *context, const char *commit) {
    const char *repo = context->run->sides.repo, *base = context_base(context);
    if (!repo || !base || same(commit, base))
        return g_new0(char *, 1);
    /* Only a verdict is worth a fetch. */
    const Plan *policy = context->run->sides.policy;
    if (policy->fail_drift || policy->against == AGAINST_BASELINE)
        git_ensure_commit(repo, commit, NULL);
    return git_changed_files(repo, commit, base, "**/????????T??????Z-*.json", NULL);
}

/* Records are used before they are committed, and also if git ignores them. */
static bool add_uncommitted(Store *store, const Sides *sides, GError **error) {
    if (!sides->repo)
        return true;
    g_auto(GStrv) files = git_untracked_files(sides->repo, BASELINES_FOLDER "/", error);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **file = files; file && *file; file++)
        g_hash_table_add(paths, *file + strlen(BASELINES_FOLDER "/"));
    return files && (!*files || store_add_tree(store, sides->repo, paths, error));
}

/* What is left in the checkout is staged, or committed on another line than the base's. A change may not
 * bring the records that it is compared with, and one who has just made them needs to hear why they do not
 * show. */
static void note_unread(Store *store) {
    g_autoptr(Store) checkout = store_new(store->repo);
    if (!store->repo || !store_add_tree(checkout, store->repo, NULL, NULL))
        return;
    unsigned count = 0;
    for (size_t i = 0; i < checkout->files->len; i++)
        count +=
            !g_hash_table_contains(store->names, basename(((RecordFile *)checkout->files->pdata[i])->path));
    if (count > 0)
        store_note(store,
                   "The base lacks %u record%s that git tracks in `%s/`. Such records are read only with "
                   "`--store %s`.",
                   count, plural(count), BASELINES_FOLDER, BASELINES_FOLDER);
}

/* A data branch that is out of reach does not keep the base's own records from being read. */
static bool add_usual_locations(Store *store, bool asks_origin, BaselineContext *context, GError **error) {
    const Sides *sides = &context->run->sides;

    if (sides->folders[SIDE_BASE] && !store_add_tree(store, sides->folders[SIDE_BASE], NULL, error))
        return false;
    if (sides->commits[SIDE_BASE] && !store_add_commit(store, sides->commits[SIDE_BASE], error))
        return false;
    g_autoptr(GError) problem = NULL;
    if (!store_add_data_branch(store, asks_origin, &problem)) {
        store_note(store, "The data branch was not read: %s", problem->message);
        context->is_lacking = true;
    }
    if (!cancel_check(error) || !add_uncommitted(store, sides, error))
        return false;
    note_unread(store);
    return true;
}

static void suite_records_free(gpointer data) {
    SuiteRecords *records = data;
    g_free(records->inputs);
    g_free(records->shard_inputs);
    g_free(records->newest);
    g_free(records);
}

static void expect_inputs(BaselineContext *context) {
    Run *run = context->run;
    g_autoptr(GHashTable) digests = inputs_of_suites(run);
    context->like_base = timeline_new(run->sides.policy);
    context->suites = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, suite_records_free);
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        const char *digest = g_hash_table_lookup(digests, suite->name);
        if (!digest)
            continue;
        SuiteRecords records = {g_strdup(digest), .is_split = suite->is_split};
        if (suite->is_split)
            records.shard_inputs = inputs_of_shard(digest, run->options.shard, run->options.shards);
        g_hash_table_insert(context->suites, (char *)suite->name, g_memdup2(&records, sizeof records));
    }
}

static SuiteRecords *records_like(const BaselineContext *context, const Record *record, const char *suite) {
    SuiteRecords *records = g_hash_table_lookup(context->suites, suite);
    const char *digest = g_hash_table_lookup(record->inputs, suite);
    return records && digest && (same(digest, records->inputs) || same(digest, records->shard_inputs))
               ? records
               : NULL;
}

/* Takes the other rows out of `record`. */
static void add_if_like_base(BaselineContext *context, Record *record) {
    g_autofree char *own = machine_class(&context->run->machine), *class = machine_class(&record->machine);
    if (!same(own, class))
        return;
    g_autoptr(GList) suites = g_hash_table_get_keys(record->inputs);
    for (const GList *suite = suites; suite; suite = suite->next) {
        SuiteRecords *records = records_like(context, record, suite->data);
        if (records) {
            records->count++;
            replace_string(&records->newest, g_strdup(record->commit));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < record->rows->len; i++)
        if (records_like(context, record, record_row(record, i)->id.suite))
            *record_row(record, kept++) = *record_row(record, i);
    g_array_set_size(record->rows, kept);
    if (kept > 0)
        timeline_add(context->like_base, record);
}

static void take_in(G_GNUC_UNUSED const RecordFile *file, Record *record, void *data) {
    BaselineContext *context = data;
    timeline_add(context->timeline, record);
    if (context->like_base)
        add_if_like_base(context, record);
}

static void find_pins(Store *store, BaselineContext *context) {
    const Plan *policy = context->run->sides.policy, *head = context->run->sides.plans[SIDE_HEAD];
    context->pin = records_find_pin(store, policy);
    g_autofree char *moved =
        policy->fail_drift && !same(head->pin, policy->pin) ? records_find_pin(store, head) : NULL;
    context->head_moves_pin = moved != NULL;
}

static bool read_records(Store *store, bool is_named, BaselineContext *context, GError **error) {
    const Run *run = context->run;
    g_autoptr(GPtrArray) ordered = store_order(store, context_base(context), RECENT_ANCESTORS, error);
    if (!ordered)
        return false;
    find_pins(store, context);
    g_autoptr(Lineage) lineage = records_find_lineage(store, ordered, run->sides.policy);
    unsigned commits = CLAMP(records_since_release(ordered, lineage), BASELINE_WINDOW, PAGE_COMMITS);
    g_autoptr(GPtrArray) files =
        records_in_window(ordered, &(Window){run->options.variant, false, commits, context->pin});
    if (files->len == 0 && (is_named || store->files->len > 0))
        store_note(store, "The store has no record of the base or of a commit before it%s.",
                   ordered->len ? " for this variant" : "");
    if (files->len > 0 && run->sides.policy->against == AGAINST_BASELINE)
        expect_inputs(context);
    context->timeline = timeline_new(run->sides.policy);
    context->timeline->lineage = g_steal_pointer(&lineage);
    if (!store_read(store, files, take_in, context, error))
        g_clear_pointer(&context->timeline, timeline_free);
    return context->timeline != NULL;
}

bool context_read(BaselineContext *context, Run *run, const char *store_name, bool asks_origin,
                  GError **error) {
    context->run = run;
    g_autoptr(Store) store = store_new(run->sides.repo);
    g_autoptr(GError) problem = NULL;
    bool is_listed = store_name ? store_add_named(store, store_name, false, &problem)
                                : add_usual_locations(store, asks_origin, context, &problem);
    bool is_read = is_listed && read_records(store, store_name != NULL, context, &problem);
    for (size_t i = 0; i < store->notes->len; i++)
        issues_add(run->issues, &(Issue){ISSUE_BASELINES, .detail = store->notes->pdata[i]});
    if (is_read)
        return true;
    if (store_name || error_is(problem, ERROR_CANCELLED)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    issues_printf(run->issues, ISSUE_BASELINES, "Stored baselines were not used: %s.", problem->message);
    context->is_lacking = true;
    return true;
}
