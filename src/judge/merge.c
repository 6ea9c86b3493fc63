#include "judge/merge.h"

static char *part_name(const char *variant, unsigned shard, unsigned shards) {
    g_autofree char *whole = shards ? g_strdup_printf("shard %u/%u", shard, shards) : g_strdup("the report");
    return variant ? g_strdup_printf("%s of variant '%s'", whole, variant) : g_steal_pointer(&whole);
}

static bool check_variant(const GPtrArray *parts, const char *variant, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    unsigned shards = 0;
    for (size_t i = 0; i < parts->len; i++) {
        const Report *part = parts->pdata[i];
        if (!same(part->variant, variant))
            continue;
        g_autofree char *name = part_name(variant, part->shard, part->shards);
        if (g_hash_table_size(seen) > 0 && part->shards != shards)
            return fail(error, "%s does not fit the others, which are %u shards", name, MAX(1, shards));
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(part->shard)))
            return fail(error, "%s is given twice", name);
        shards = part->shards;
    }
    for (unsigned shard = shards > 0; shard <= shards; shard++) {
        g_autofree char *name = part_name(variant, shard, shards);
        if (!g_hash_table_contains(seen, GUINT_TO_POINTER(shard)))
            return fail(error, "%s is missing; see why its job did not finish", name);
    }
    return true;
}

static bool check_parts(const GPtrArray *parts, char *const *variants, GError **error) {
    if (parts->len == 0)
        return fail(error, "there is no report; see why the measuring job did not finish");
    const Report *first = NULL;
    for (size_t i = 0; i < parts->len; i++) {
        const Report *part = parts->pdata[i];
        if (!check_variant(parts, part->variant, error))
            return false;
        /* A part that failed early may not know its commits or policy. */
        if (part->outcome == OUTCOME_ERROR)
            continue;
        first = first ? first : part;
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!same(part->revisions[side].commit, first->revisions[side].commit))
                return fail(error, "the reports are about different %s commits", side_words[side]);
        if (!same(part->policy_hash, first->policy_hash))
            return fail(error, "the reports were made under different policies");
    }
    for (; variants && *variants; variants++)
        if (!check_variant(parts, *variants, error))
            return false;
    return true;
}

static void fill(char **to, char **from) {
    if (!*to)
        *to = g_steal_pointer(from);
}

static void absorb(Report *whole, Report *part, bool names_variants) {
    for (size_t i = 0; i < part->comparisons->len; i++) {
        Comparison *row = g_steal_pointer(&part->comparisons->pdata[i]);
        if (names_variants && !row->series.id.variant)
            row->series.id.variant = g_strdup(part->variant);
        g_ptr_array_add(whole->comparisons, row);
    }
    g_ptr_array_set_size(part->comparisons, 0);
    while (part->profiles->len > 0)
        g_ptr_array_add(whole->profiles, g_ptr_array_steal_index(part->profiles, 0));
    for (size_t i = 0; i < part->notes->len; i++)
        report_note(whole, "%s", (char *)part->notes->pdata[i]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        fill(&whole->revisions[side].commit, &part->revisions[side].commit);
        fill(&whole->revisions[side].label, &part->revisions[side].label);
    }
    if (part->failure.message && whole->outcome != OUTCOME_ERROR)
        failure_copy(&whole->failure, &part->failure);
    if (!whole->machine.cpu || (part->machine.gpu && !whole->machine.gpu))
        machine_copy(&whole->machine, &part->machine);
    if (part->outcome > whole->outcome)
        g_clear_pointer(&whole->reproduce, g_free);
    fill(&whole->reproduce, &part->reproduce);
    fill(&whole->policy_hash, &part->policy_hash);
    fill(&whole->accepted_by, &part->accepted_by);
    fill(&whole->accepted_reason, &part->accepted_reason);
    whole->outcome = MAX(whole->outcome, part->outcome);
    whole->against = MAX(whole->against, part->against);
    whole->blocking |= part->blocking;
    whole->partial |= part->partial;
    whole->incomplete |= part->incomplete;
    whole->rounds = MAX(whole->rounds, part->rounds);
    whole->seconds += part->seconds;
    whole->ended_at = fmax(whole->ended_at, part->ended_at);
    whole->threshold = fmax(whole->threshold, part->threshold);
    whole->false_alarm_rate = fmax(whole->false_alarm_rate, part->false_alarm_rate);
}

Report *reports_merge(GPtrArray *parts, char *const *variants, GError **error) {
    if (!check_parts(parts, variants, error))
        return NULL;
    const char *variant = ((Report *)parts->pdata[0])->variant;
    bool has_several = false;
    for (size_t i = 0; i < parts->len; i++)
        has_several |= !same(((Report *)parts->pdata[i])->variant, variant);
    Report *whole = report_new();
    whole->outcome = OUTCOME_PASS;
    whole->variant = has_several ? NULL : g_strdup(variant);
    for (size_t i = 0; i < parts->len; i++)
        absorb(whole, parts->pdata[i], has_several);
    /* No one shard can tell that a filter matched nothing. */
    if (parts->len > 1 && whole->partial && whole->comparisons->len == 0 && whole->outcome != OUTCOME_ERROR) {
        whole->outcome = OUTCOME_ERROR;
        failure_set(&whole->failure, "the filter matches no benchmark that any shard ran", NULL, NULL);
    }
    return whole;
}
