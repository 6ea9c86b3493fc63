#include "layout/programs.h"

#include "base/paths.h"
#include "inject/link_record.h"

static void program_clear(gpointer program) {
    g_free(((Program *)program)->path);
    g_ptr_array_unref(((Program *)program)->twins);
}

void layout_side_clear(LayoutSide *side) {
    g_free(side->scratch);
    g_clear_pointer(&side->programs, g_array_unref);
    g_clear_pointer(&side->links, g_ptr_array_unref);
}

/* A program may have been moved, copied or stripped since, so its code tells. A digest of 0 stands for one
 * that is gone. */
static Link *link_of(const LayoutSide *side, const char *path, guint64 digest) {
    Link *found = NULL;
    for (size_t i = 0; i < side->links->len; i++) {
        Link *link = side->links->pdata[i];
        bool is_there = same(link->output, path);
        if ((digest ? link->digest == digest : is_there) && (!found || is_there))
            found = link;
    }
    return found;
}

static bool claim_twin(Program *program, const char *path) {
    if (same(program->path, path) ||
        g_ptr_array_find_with_equal_func(program->twins, path, g_str_equal, NULL))
        return true;
    if (!files_are_one(program->path, path))
        return false;
    g_ptr_array_add(program->twins, g_strdup(path));
    return true;
}

static void add_program(LayoutSide *side, const char *path) {
    guint64 digest = code_digest(path);
    Link *link = link_of(side, path, digest);
    if (!digest && !link)
        return;
    bool is_served = footprint_use(side->footprint, path) & USE_SERVED;
    for (size_t i = 0; i < side->programs->len; i++) {
        Program *known = program_at(side, i);
        /* A copy stands for an original that is gone. */
        if (claim_twin(known, path) || (!digest && known->digest == link->digest)) {
            known->is_served |= is_served;
            return;
        }
    }
    Program program = {g_strdup(path), link ? link->digest : digest, link, is_served,
                       g_ptr_array_new_with_free_func(g_free)};
    if (link)
        claim_twin(&program, link->output);
    g_array_append_val(side->programs, program);
}

static void add_used(LayoutSide *side, const LayoutSide *other) {
    side->links = links_read(side->build);
    side->programs = g_array_new(false, false, sizeof(Program));
    g_array_set_clear_func(side->programs, program_clear);
    g_auto(GStrv) kept = paths_matching(side->kept, "*/*");
    for (char **path = kept; *path; path++)
        add_program(side, *path);
    g_autoptr(GList) paths = footprint_paths(side->footprint);
    for (const GList *path = paths; path; path = path->next)
        if (!footprint_use(other->footprint, path->data) &&
            !g_str_has_prefix(path->data, side->build->scratch))
            add_program(side, path->data);
    if (!side->footprint->is_blind && !side->footprint->unseen)
        return;
    /* It is not known what ran, so anything may have. */
    g_autofree char *named = suite_program(side->build, side->suite);
    if (named)
        add_program(side, named);
    for (size_t i = 0; i < side->links->len; i++) {
        const char *output = ((const Link *)side->links->pdata[i])->output;
        if (g_file_test(output, G_FILE_TEST_EXISTS))
            add_program(side, output);
    }
}

static GHashTable *digests_of(const LayoutSide *side) {
    GHashTable *digests = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < side->programs->len; i++)
        g_hash_table_add(digests, g_memdup2(&program_at(side, i)->digest, sizeof(guint64)));
    return digests;
}

void programs_find(LayoutSide *sides, bool head_alone) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_used(&sides[side], &sides[!side]);
    if (head_alone) {
        g_array_set_size(sides[SIDE_BASE].programs, 0);
        return;
    }
    /* The same code at the same addresses has the same luck. */
    g_autoptr(GHashTable) of_base = digests_of(&sides[SIDE_BASE]), of_head = digests_of(&sides[SIDE_HEAD]);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = sides[side].programs->len; i-- > 0;)
            if (g_hash_table_contains(side == SIDE_BASE ? of_head : of_base,
                                      &program_at(&sides[side], i)->digest))
                g_array_remove_index(sides[side].programs, i);
}
