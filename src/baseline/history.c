#include "baseline/history.h"

#include "base/text.h"
#include "baseline/records.h"
#include "config/config.h"
#include "trend/baseline.h"
#include "trend/steps.h"

typedef struct {
    char *repo, *pin;
    Plan *plan;
    Timeline *timeline;
} Loaded;

static void loaded_clear(Loaded *loaded) {
    g_free(loaded->repo);
    g_free(loaded->pin);
    timeline_free(loaded->timeline);
    plan_free(loaded->plan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loaded, loaded_clear)

static bool add_locations(Store *store, const HistoryRequest *request, const char *tip, GError **error) {
    if (request->store)
        return store_add_named(store, request->store, false, error);
    if (request->head ? !store_add_commit(store, tip, error)
                      : !store_add_tree(store, store->repo, NULL, error))
        return false;
    g_autoptr(GError) problem = NULL;
    if (store_add_data_branch(store, true, &problem))
        return true;
    if (store->files->len == 0 || error_is(problem, ERROR_CANCELLED))
        return fail_as(error, problem->code, "%s", problem->message);
    store_note(store, "The data branch was not read: %s", problem->message);
    return true;
}

static bool load(const HistoryRequest *request, bool shows_drift, Loaded *loaded, GPtrArray *notes,
                 GError **error) {
    bool needs_git = !request->store || request->head;
    loaded->repo = git_toplevel(NULL, needs_git ? error : NULL);
    if (needs_git && !loaded->repo)
        return false;
    const char *head = request->head ? request->head : "HEAD";
    GError **tip_error = request->head ? error : NULL;
    g_autofree char *tip = loaded->repo ? git_resolve(loaded->repo, head, tip_error) : NULL;
    g_autoptr(Store) store = store_new(loaded->repo);
    if ((request->head && !tip) ||
        !(loaded->plan = config_read_optional(loaded->repo, request->config, error)) ||
        !add_locations(store, request, tip, error))
        return false;
    g_autoptr(GPtrArray) ordered = store_order(store, tip, G_MAXUINT, error);
    if (!ordered)
        return false;
    unsigned elsewhere = store->files->len - ordered->len;
    if (elsewhere > 0)
        store_note(
            store,
            "Left out: %u record%s of commits off the line that leads to `%s`; `--head` picks another.",
            elsewhere, plural(elsewhere), head);
    loaded->pin = records_find_pin(store, loaded->plan);
    g_autoptr(GPtrArray) files = records_in_window(
        ordered, &(Window){request->variant, !request->variant, request->commits, loaded->pin});
    if (files->len > 1000)
        progress_say(request->progress, true, "Reading %u records", files->len);
    loaded->timeline = records_read_timeline(store, files, loaded->plan, error);
    if (loaded->timeline && shows_drift)
        loaded->timeline->lineage = records_find_lineage(store, ordered, loaded->plan);
    records_take_notes(store, notes);
    return loaded->timeline != NULL;
}

static bool refuse_filter(const HistoryRequest *request, GError **error) {
    return fail(error, "the filter '%s' matches no recorded benchmark; it is a glob over suite/name",
                request->filter);
}

History *history_load(const HistoryRequest *request, GError **error) {
    g_auto(Loaded) loaded = {0};
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (!load(request, true, &loaded, notes, error))
        return NULL;
    g_autoptr(History) history = history_of_timeline(loaded.timeline, loaded.pin);
    history->repository_url = records_repository_url(loaded.repo);
    g_ptr_array_extend_and_steal(history->notes, g_steal_pointer(&notes));
    bool had_series = history->series->len > 0;
    for (size_t i = history->series->len; request->filter && i-- > 0;)
        if (!benchmark_matches(request->filter, history_series(history, i)->id.suite,
                               history_series(history, i)->id.name))
            g_ptr_array_remove_index(history->series, i);
    return !had_series || history->series->len > 0 || refuse_filter(request, error)
               ? g_steal_pointer(&history)
               : NULL;
}

GArray *history_load_baselines(const HistoryRequest *request, GPtrArray *notes, GError **error) {
    g_auto(Loaded) loaded = {0};
    HistoryRequest recent = *request;
    recent.commits = BASELINE_WINDOW;
    if (!load(&recent, false, &loaded, notes, error))
        return NULL;
    g_autoptr(GArray) baselines = baselines_of_timeline(loaded.timeline);
    bool had_rows = baselines->len > 0;
    for (size_t i = baselines->len; request->filter && i-- > 0;) {
        const Baseline *baseline = &g_array_index(baselines, Baseline, i);
        if (!benchmark_matches(request->filter, baseline->id.suite, baseline->id.name))
            g_array_remove_index(baselines, i);
    }
    return !had_rows || baselines->len > 0 || refuse_filter(request, error) ? g_steal_pointer(&baselines)
                                                                            : NULL;
}
