#include "baseline/context.h"

#include "baseline/records.h"
#include "sys/cancel.h"

void context_clear(BaselineContext *context) {
    timeline_free(context->timeline);
    g_free(context->pin);
}

GStrv context_changed_since(const BaselineContext *context, const char *commit) {
    const char *repo = context->run->sides.repo, *base = context_base(context);
    if (!repo || !base || same(commit, base))
        return g_new0(char *, 1);
    return git_changed_files(repo, commit, base, "**/????????T??????Z-*.json", NULL);
}

/* Someone who has just recorded a baseline expects it to be used before it is committed. */
static bool add_uncommitted(Store *store, const Sides *sides, GError **error) {
    static const char prefix[] = "?? " BASELINES_FOLDER "/";
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **change = sides->changes; change && *change; change++)
        if (g_str_has_prefix(*change, prefix))
            g_hash_table_add(paths, *change + strlen(prefix));
    return g_hash_table_size(paths) == 0 || store_add_tree(store, sides->repo, paths, error);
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
    return cancel_check(error) && add_uncommitted(store, sides, error);
}

static bool read_records(Store *store, bool is_named, BaselineContext *context, GError **error) {
    const Run *run = context->run;

    g_autoptr(GPtrArray) ordered = store_order(store, context_base(context), RECENT_ANCESTORS, error);
    if (!ordered)
        return false;
    context->pin = ordered->len ? records_find_pin(store, run->sides.policy) : NULL;
    g_autoptr(GPtrArray) files =
        records_in_window(ordered, &(Window){run->options.variant, false, BASELINE_WINDOW, context->pin});
    if (files->len == 0 && (is_named || store->files->len > 0))
        store_note(store, "The store has no record of the base or of a commit before it%s.",
                   ordered->len ? " for this variant" : "");
    context->timeline = records_read_timeline(store, files, run->sides.policy, error);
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
