#include "judge/pairing.h"

#include "judge/differences.h"
#include "judge/duplicates.h"
#include "judge/rules.h"

/* A failed or skipped benchmark is one row, which speaks for all of its metrics. */
static const Result *find_or_excuse(const Results *results, const char *name, const char *metric) {
    if (!results)
        return NULL;
    const Result *row = results_find(results, name, metric);
    if (row)
        return row;
    const GPtrArray *siblings = results_of(results, name);
    const Result *first = siblings ? siblings->pdata[0] : NULL;
    return first && first->status != STATUS_OK && siblings->len == 1 ? first : NULL;
}

const Result *series_result(const Series *series, Side side, const Results *results) {
    return find_or_excuse(results, series_name_on(series, side), series->id.metric);
}

static const GPtrArray *metrics_of(const Pairing *pairing, Side side, const char *name) {
    return pairing->sides[side] && name ? results_of(pairing->sides[side], name) : NULL;
}

static const char *key_in(GHashTable *table, const char *name) {
    void *key = NULL;
    g_hash_table_lookup_extended(table, name, &key, NULL);
    return key;
}

/* The base's word for the head's `name`, or NULL. The keys of `known` are each side's names, or its stems. */
static const char *base_name_of(const Pairing *pairing, GHashTable *const known[SIDE_COUNT],
                                const char *name) {
    const char *found = key_in(known[SIDE_BASE], name);
    const char *suite = pairing->former_suite ? pairing->former_suite : pairing->suite;
    /* A result with no name of its own is named after its suite. */
    if (!found && same(name, pairing->suite))
        found = key_in(known[SIDE_BASE], suite);
    g_autofree char *former = found ? NULL : rules_former_name(pairing->renames, pairing->suite, name);
    if (!former)
        return found;
    bool has_suite = g_str_has_prefix(former, suite) && former[strlen(suite)] == '/';
    const char *bare = has_suite && !key_in(known[SIDE_BASE], former) ? former + strlen(suite) + 1 : former;
    return key_in(known[SIDE_HEAD], bare) ? NULL : key_in(known[SIDE_BASE], bare);
}

static bool add_row(const Pairing *pairing, const char *const names[SIDE_COUNT], const char *metric,
                    Report *report, GError **error) {
    const Result *base =
        find_or_excuse(names[SIDE_BASE] ? pairing->sides[SIDE_BASE] : NULL, names[SIDE_BASE], metric);
    const Result *head =
        find_or_excuse(names[SIDE_HEAD] ? pairing->sides[SIDE_HEAD] : NULL, names[SIDE_HEAD], metric);
    g_assert(base || head);
    bool base_ok = base && base->status == STATUS_OK, head_ok = head && head->status == STATUS_OK;
    /* The base says what a row is, so that the head cannot turn a gated row into another kind. */
    Result model = base_ok || !head ? *base : *head;
    /* A total that is no longer just the sum of the others may hold new work. */
    if (base_ok && head_ok && base->role == ROLE_DETAIL && !base->guess && head->role == ROLE_MEASURE)
        model.role = ROLE_MEASURE;
    if (base_ok && head_ok && !same(base->unit, head->unit) && base->role != ROLE_CHECK)
        return fail(error,
                    "the %s of '%s' is in '%s' on the base and '%s' on the head, which cannot be compared",
                    metric, head->name, base->unit, head->unit);
    /* The head may have given a dropped benchmark's name to the next of its duplicates. */
    bool is_name_taken = !names[SIDE_HEAD] && metrics_of(pairing, SIDE_HEAD, names[SIDE_BASE]);
    g_autofree char *dropped = is_name_taken ? g_strconcat(names[SIDE_BASE], " (on the base)", NULL) : NULL;
    Side namer = names[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    const Result *named = results_headline(pairing->sides[namer], names[namer]);
    model.name = named->name;
    model.stem = named->stem;
    model.parameters = named->parameters;
    model.parameter_list = named->parameter_list;
    if (dropped) {
        model.name = dropped;
        model.stem = result_stem(named);
    }
    model.metric = metric;
    Series *series = &report_add(report, pairing->suite, &model)->series;
    series_set_status(series, SIDE_BASE, base);
    series_set_status(series, SIDE_HEAD,
                      head_ok && model.role == ROLE_CHECK && head->role != ROLE_CHECK ? NULL : head);
    series->guess = g_strdup(model.guess);
    /* Some scripts give a count of failures only when there are any. */
    if (!base && head_ok && head->counts_failures && head->value > 0 && pairing->sides[SIDE_BASE])
        series_set_status(
            series, SIDE_HEAD,
            &(Result){.status = STATUS_FAILED, .message = "it counts failures that the base does not"});
    if (names[SIDE_BASE] && (!same(names[SIDE_BASE], model.name) || pairing->former_suite)) {
        series->former_suite = g_strdup(pairing->former_suite ? pairing->former_suite : pairing->suite);
        series->former_name = g_strdup(names[SIDE_BASE]);
    }
    if (base_ok && head_ok)
        differences_find(series, base, head, pairing->policy);
    return true;
}

static bool is_only_excuse(const GPtrArray *metrics) {
    return metrics && metrics->len == 1 && ((const Result *)metrics->pdata[0])->status != STATUS_OK;
}

static bool add_benchmark(const Pairing *pairing, const char *const names[SIDE_COUNT], Report *report,
                          GError **error) {
    const GPtrArray *base = metrics_of(pairing, SIDE_BASE, names[SIDE_BASE]);
    const GPtrArray *head = metrics_of(pairing, SIDE_HEAD, names[SIDE_HEAD]);
    if (head && is_only_excuse(base))
        base = NULL;
    else if (base && is_only_excuse(head))
        head = NULL;
    for (size_t i = 0; base && i < base->len; i++)
        if (!add_row(pairing, names, ((const Result *)base->pdata[i])->metric, report, error))
            return false;
    for (size_t i = 0; head && i < head->len; i++) {
        const char *metric = ((const Result *)head->pdata[i])->metric;
        bool is_new = !base || !results_find(pairing->sides[SIDE_BASE], names[SIDE_BASE], metric);
        if (is_new && !add_row(pairing, names, metric, report, error))
            return false;
    }
    return true;
}

static GHashTable *list_stems(const Results *results) {
    GHashTable *stems = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < results->rows->len; i++)
        g_hash_table_add(stems, (char *)result_stem(results_at(results, i)));
    return stems;
}

static void find_former_stems(const Pairing *pairing, Matching *matching) {
    g_autoptr(GHashTable) base = list_stems(pairing->sides[SIDE_BASE]),
                          head = list_stems(pairing->sides[SIDE_HEAD]);
    GHashTableIter next;
    g_hash_table_iter_init(&next, head);
    for (void *stem; g_hash_table_iter_next(&next, &stem, NULL);) {
        const char *former = base_name_of(pairing, (GHashTable *[]){base, head}, stem);
        if (former && !same(former, stem))
            g_hash_table_insert(matching->former_stems, stem, (char *)former);
    }
}

static void match_benchmarks(const Pairing *pairing, Matching *matching) {
    const Results *base = pairing->sides[SIDE_BASE], *head = pairing->sides[SIDE_HEAD];
    bool has_duplicates = duplicates_exist(matching);
    if (has_duplicates) {
        find_former_stems(pairing, matching);
        duplicates_match(matching);
    }
    for (size_t i = 0; i < head->rows->len; i++) {
        const Result *row = results_at(head, i);
        if (g_hash_table_contains(matching->partners[SIDE_HEAD], row->name))
            continue;
        const char *name =
            base_name_of(pairing, (GHashTable *[]){base->benchmarks, head->benchmarks}, row->name);
        /* Two of one stem that were left apart differ, although they have the same number. */
        if (name && !g_hash_table_contains(matching->partners[SIDE_BASE], name) &&
            !(has_duplicates && same(name, row->name) &&
              same(result_stem(results_headline(base, name)), result_stem(row))))
            matching_add(matching, name, row->name);
    }
}

bool pair_results(const Pairing *pairing, Report *report, GError **error) {
    g_auto(Matching) matching = matching_new(pairing->sides[SIDE_BASE], pairing->sides[SIDE_HEAD]);
    if (pairing->sides[SIDE_BASE] && pairing->sides[SIDE_HEAD])
        match_benchmarks(pairing, &matching);
    static const Side order[] = {SIDE_HEAD, SIDE_BASE};
    for (size_t turn = 0; turn < SIDE_COUNT; turn++) {
        Side side = order[turn];
        const Results *results = pairing->sides[side];
        for (size_t i = 0; results && i < results->rows->len; i++) {
            const Result *row = results_at(results, i);
            if (results_headline(results, row->name) != row)
                continue;
            const char *partner = g_hash_table_lookup(matching.partners[side], row->name);
            if (side == SIDE_BASE && partner)
                continue;
            const char *names[SIDE_COUNT] = {[SIDE_BASE] = partner};
            names[side] = row->name;
            size_t added = report->comparisons->len;
            if (!add_benchmark(pairing, names, report, error))
                return false;
            for (; added < report->comparisons->len; added++)
                report_at(report, added)->series.may_be_mispaired =
                    g_hash_table_contains(matching.doubted, row);
        }
    }
    return true;
}
