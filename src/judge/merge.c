/* Joins the reports of a run's shards and variants. */
#include "judge/idle_rules.h"
#include "judge/outcome.h"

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
            return fail(error, "%s does not fit the other reports, whose number of shards is %u", name,
                        MAX(1, shards));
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
            return fail(
                error,
                "the reports were made under different policies (thresholds, rules and other settings)");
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

/* `variant` is for what names none itself, and may be NULL. */
static void absorb_issues(Report *whole, const Report *part, const char *variant) {
    for (size_t i = 0; i < part->issues->len; i++) {
        Issue issue = *issue_at(part->issues, i);
        if (issue.where.suite && !issue.where.variant)
            issue.where.variant = variant;
        if (!issue_is_of_one_part(&issue))
            issues_add(whole->issues, &issue);
    }
    for (size_t i = 0; i < part->suites->len; i++) {
        const ExpectedSuite *suite = &g_array_index(part->suites, ExpectedSuite, i);
        report_expect_suite(whole, suite->variant ? suite->variant : variant, suite->name, false);
    }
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
    absorb_issues(whole, part, names_variants ? part->variant : NULL);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        fill(&whole->revisions[side].commit, &part->revisions[side].commit);
        fill(&whole->revisions[side].label, &part->revisions[side].label);
    }

    if (!whole->failure.message)
        failure_copy(&whole->failure, &part->failure);
    if (!whole->machine.cpu || (part->machine.gpu && !whole->machine.gpu))
        machine_copy(&whole->machine, &part->machine);
    if (!whole->variants)
        whole->variants = g_steal_pointer(&part->variants);
    fill(&whole->reproduce, &part->reproduce);
    fill(&whole->policy_hash, &part->policy_hash);
    fill(&whole->accepted_by, &part->accepted_by);
    fill(&whole->accepted_reason, &part->accepted_reason);

    whole->against = MAX(whole->against, part->against);
    whole->fail_inconclusive |= part->fail_inconclusive;
    whole->fail_drift |= part->fail_drift;
    whole->partial |= part->partial;

    whole->rounds = MAX(whole->rounds, part->rounds);
    whole->seconds += part->seconds;
    whole->ended_at = fmax(whole->ended_at, part->ended_at);
    whole->threshold = fmax(whole->threshold, part->threshold);
    whole->false_alarm_rate = fmax(whole->false_alarm_rate, part->false_alarm_rate);
}

/* One of the policy's variants that no part is of, or NULL. */
static const char *missing_variant(const Report *whole, const GPtrArray *parts) {
    for (char **variant = whole->variants; variant && *variant; variant++) {
        bool is_there = false;
        for (size_t i = 0; i < parts->len; i++)
            is_there |= same(((const Report *)parts->pdata[i])->variant, *variant);
        if (!is_there)
            return *variant;
    }
    return NULL;
}

Report *reports_merge(GPtrArray *parts, char *const *variants, GError **error) {
    if (!check_parts(parts, variants, error))
        return NULL;
    const char *variant = ((Report *)parts->pdata[0])->variant;
    bool has_several = false;
    for (size_t i = 0; i < parts->len; i++)
        has_several |= !same(((Report *)parts->pdata[i])->variant, variant);
    Report *whole = report_new();

    whole->variant = has_several ? NULL : g_strdup(variant);
    /* The failure and the command to reproduce are those of the worst part that has them. */
    Report *worst = parts->pdata[0];
    for (size_t i = 0; i < parts->len; i++)
        if (((Report *)parts->pdata[i])->outcome > worst->outcome)
            worst = parts->pdata[i];
    failure_copy(&whole->failure, &worst->failure);
    fill(&whole->reproduce, &worst->reproduce);
    for (size_t i = 0; i < parts->len; i++)
        absorb(whole, parts->pdata[i], has_several);
    const char *missing = missing_variant(whole, parts);
    /* One variant's report answers for itself alone, but several are meant as the whole. */
    if (missing && has_several)
        issues_printf(whole->issues, ISSUE_SETTING_UNMATCHED, "Variant `%s` has no report.", missing);
    rules_merge_issues(whole, parts, whole->variants ? !missing : !variant && !has_several);
    report_decide(whole);
    return whole;
}
