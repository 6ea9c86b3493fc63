#include "judge/duplicates.h"

#include "model/parameters.h"

Matching matching_new(const Results *base, const Results *head) {
    return (Matching){{[SIDE_BASE] = base, [SIDE_HEAD] = head},
                      {g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)},
                      g_hash_table_new(g_str_hash, g_str_equal),
                      g_hash_table_new(NULL, NULL)};
}

void matching_clear(Matching *matching) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_hash_table_unref(matching->partners[side]);
    g_hash_table_unref(matching->former_stems);
    g_hash_table_unref(matching->doubted);
}

void matching_add(Matching *matching, const char *base_name, const char *head_name) {
    g_hash_table_insert(matching->partners[SIDE_BASE], (char *)base_name, (char *)head_name);
    g_hash_table_insert(matching->partners[SIDE_HEAD], (char *)head_name, (char *)base_name);
}

bool duplicates_exist(const Matching *matching) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; matching->sides[side] && i < matching->sides[side]->rows->len; i++)
            if (results_at(matching->sides[side], i)->stem)
                return true;
    return false;
}

/* The first row of each benchmark of `side` that has no partner, in order. */
static GPtrArray *list_unpaired(const Matching *matching, Side side) {
    const Results *results = matching->sides[side];
    GPtrArray *unpaired = g_ptr_array_new();
    for (size_t i = 0; results && i < results->rows->len; i++) {
        Result *row = results_at(results, i);
        if (!g_hash_table_contains(matching->partners[side], row->name) &&
            results_headline(results, row->name) == row)
            g_ptr_array_add(unpaired, row);
    }
    return unpaired;
}

/* One of the benchmarks that share a stem. */
typedef struct {
    const Result *row;
    char *telling;     /* its parameters under the keys that can tell which is which */
    guint64 signature; /* of those */
    bool is_paired, is_paired_by_order;
} Member;

typedef struct {
    GArray *sides[SIDE_COUNT]; /* Member */
} Group;

static Member *member_at(const Group *group, Side side, size_t index) {
    return &g_array_index(group->sides[side], Member, index);
}

static void member_clear(void *member) {
    g_free(((Member *)member)->telling);
}

static void group_free(void *group) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_unref(((Group *)group)->sides[side]);
    g_free(group);
}

/* From each stem, as the base has it, to its Group. */
static GHashTable *group_by_stem(const Matching *matching) {
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, group_free);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GPtrArray) rows = list_unpaired(matching, side);
        for (size_t i = 0; i < rows->len; i++) {
            const char *stem = result_stem(rows->pdata[i]);
            const char *former = side == SIDE_HEAD ? g_hash_table_lookup(matching->former_stems, stem) : NULL;
            Group *group = g_hash_table_lookup(groups, former ? former : stem);
            if (!group) {
                g_hash_table_insert(groups, (char *)(former ? former : stem), group = g_new(Group, 1));
                for (Side own = 0; own < SIDE_COUNT; own++)
                    g_array_set_clear_func(group->sides[own] = g_array_new(false, false, sizeof(Member)),
                                           member_clear);
            }
            g_array_append_vals(group->sides[side], &(Member){rows->pdata[i]}, 1);
        }
    }
    return groups;
}

/* How many values of one key each side has, and how many of them both have. */
typedef struct {
    unsigned values[SIDE_COUNT], shared;
} KeyUse;

static GHashTable *count_key_uses(const Group *group) {
    GHashTable *uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) base = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) head = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < group->sides[side]->len; i++) {
            g_auto(GStrv) lines = parameters_split(member_at(group, side, i)->row->parameter_list);
            for (char **line = lines; *line; line++) {
                if (!g_hash_table_add(side == SIDE_BASE ? base : head, g_strdup(*line)))
                    continue;
                g_autofree char *key = parameter_key(*line);
                if (!g_hash_table_contains(uses, key))
                    g_hash_table_insert(uses, g_strdup(key), g_new0(KeyUse, 1));
                KeyUse *use = g_hash_table_lookup(uses, key);
                use->values[side]++;
                use->shared += side == SIDE_HEAD && g_hash_table_contains(base, *line);
            }
        }
    return uses;
}

/* A key that has no value on both sides is new, or differs in every run. One that may be a result needs more:
 * all of one side's values are among the other's. */
static bool is_telling(const char *line, const void *uses) {
    g_autofree char *key = parameter_key(line);
    const KeyUse *use = g_hash_table_lookup((GHashTable *)uses, key);
    return use->shared > 0 && (!parameter_is_only_possible(line) ||
                               use->shared == MIN(use->values[SIDE_BASE], use->values[SIDE_HEAD]));
}

static void sign_members(const Group *group) {
    g_autoptr(GHashTable) uses = count_key_uses(group);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < group->sides[side]->len; i++) {
            Member *member = member_at(group, side, i);
            member->telling = parameters_filter(member->row->parameter_list, is_telling, uses);
            g_auto(GStrv) lines = parameters_split(member->telling);
            for (char **line = lines; *line; line++)
                member->signature += parameter_digest(*line);
        }
}

static void pair(Matching *matching, Member *base, Member *head) {
    base->is_paired = head->is_paired = true;
    matching_add(matching, base->row->name, head->row->name);
}

static void pair_by_signature(Matching *matching, const Group *group) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);
    for (size_t i = 0; i < group->sides[SIDE_BASE]->len; i++) {
        Member *base = member_at(group, SIDE_BASE, i);
        if (!g_hash_table_contains(waiting, &base->signature))
            g_hash_table_insert(waiting, &base->signature, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, &base->signature), base);
    }
    for (size_t i = 0; i < group->sides[SIDE_HEAD]->len; i++) {
        Member *head = member_at(group, SIDE_HEAD, i);
        GQueue *alike = g_hash_table_lookup(waiting, &head->signature);
        if (alike && alike->length > 0)
            pair(matching, g_queue_pop_head(alike), head);
    }
}

/* Others of the stem have matched by the very keys in which these two differ. */
static bool are_known_to_differ(const Member *base, const Member *head) {
    g_autofree char *common = parameters_in_common(base->telling, head->telling);
    return !common && parameters_digest(base->telling) && parameters_digest(head->telling);
}

static Member *next_unpaired(const Group *group, Side side, size_t *index) {
    while (*index < group->sides[side]->len)
        if (!member_at(group, side, (*index)++)->is_paired)
            return member_at(group, side, *index - 1);
    return NULL;
}

static void pair_by_order(Matching *matching, const Group *group) {
    size_t next[SIDE_COUNT] = {0};
    for (Member *base, *head; (base = next_unpaired(group, SIDE_BASE, &next[SIDE_BASE])) &&
                              (head = next_unpaired(group, SIDE_HEAD, &next[SIDE_HEAD]));) {
        if (!matching->is_one_program && are_known_to_differ(base, head))
            continue;
        pair(matching, base, head);
        head->is_paired_by_order = true;
    }
}

/* One with no partner may have shifted the pairs that look like it, and those that only order made. */
static void find_doubts(Matching *matching, const Group *group) {
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) shifted = g_hash_table_new(g_int64_hash, g_int64_equal);
    Member *member = NULL;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; (member = next_unpaired(group, side, &i));)
            g_hash_table_add(unpaired, &member->signature);
    bool has_shifted_order = false;
    for (size_t i = 0; g_hash_table_size(unpaired) > 0 && i < group->sides[SIDE_HEAD]->len; i++) {
        member = member_at(group, SIDE_HEAD, i);
        if (!member->is_paired ||
            !(member->is_paired_by_order || g_hash_table_contains(unpaired, &member->signature)))
            continue;
        g_hash_table_add(matching->doubted, (Result *)member->row);
        g_hash_table_add(shifted, &member->signature);
        has_shifted_order |= member->is_paired_by_order;
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; (member = next_unpaired(group, side, &i));)
            if (has_shifted_order || g_hash_table_contains(shifted, &member->signature))
                g_hash_table_add(matching->doubted, (Result *)member->row);
}

void duplicates_match(Matching *matching) {
    g_autoptr(GHashTable) groups = group_by_stem(matching);
    GHashTableIter next;
    g_hash_table_iter_init(&next, groups);
    for (void *value; g_hash_table_iter_next(&next, NULL, &value);) {
        const Group *group = value;
        size_t base = group->sides[SIDE_BASE]->len, head = group->sides[SIDE_HEAD]->len;
        if (base == 1 && head == 1)
            pair(matching, member_at(group, SIDE_BASE, 0), member_at(group, SIDE_HEAD, 0));
        if (base == 0 || head == 0 || base + head == 2)
            continue;
        sign_members(group);
        pair_by_signature(matching, group);
        pair_by_order(matching, group);
        find_doubts(matching, group);
    }
}

/* Numbers anew those that the model lacks, where it uses their name for another. `names` keeps the text. */
static void name_newcomers(Matching *matching, GStringChunk *names) {
    const Results *model = matching->sides[SIDE_BASE], *results = matching->sides[SIDE_HEAD];
    g_autoptr(GPtrArray) newcomers = list_unpaired(matching, SIDE_HEAD);
    unsigned number = 1;
    for (size_t i = 0; i < newcomers->len; i++) {
        const Result *row = newcomers->pdata[i];
        g_autofree char *name = g_strdup(row->name);
        while (results_of(model, name) || (!same(name, row->name) && results_of(results, name)))
            replace_string(&name, g_strdup_printf("%s #%u", result_stem(row), ++number));
        matching_add(matching, g_string_chunk_insert(names, name), row->name);
    }
}

static bool align(const Results *model, Results **results, bool is_one_program, GError **error) {
    g_auto(Matching) matching = matching_new(model, *results);
    matching.is_one_program = is_one_program;
    if (!duplicates_exist(&matching))
        return true;
    g_autoptr(Results) aligned = results_new((*results)->format);
    duplicates_match(&matching);
    name_newcomers(&matching, aligned->strings);
    for (size_t i = 0; i < (*results)->rows->len; i++) {
        Result row = *results_at(*results, i);
        row.stem = result_stem(&row);
        row.name = g_hash_table_lookup(matching.partners[SIDE_HEAD], row.name);
        if (!results_add(aligned, &row, error))
            return false;
    }
    issues_add_all(aligned->issues, (*results)->issues);
    results_free(*results);
    *results = g_steal_pointer(&aligned);
    return true;
}

bool duplicates_align(const Results *model, Results **results, GError **error) {
    return align(model, results, true, error);
}

bool duplicates_number_like(const Results *model, Results **results, GError **error) {
    return align(model, results, false, error);
}
