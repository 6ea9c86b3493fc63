#include "layout/layouts.h"

#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "inject/link_record.h"
#include "layout/elf.h"
#include "layout/swap.h"
#include "model/series.h"
#include "sys/cancel.h"

enum { NAME_CHARACTERS = 80 };

static const char links_anew[] = "the suite's own command makes its program anew each time";

struct Layouts {
    LayoutSide sides[SIDE_COUNT];
    guint32 seed;
    bool is_prepared, is_usable;
    char *doubt;
    Swap *swaps[SIDE_COUNT];
};

static char *folder_of(const LayoutSide *side, const Program *program) {
    return g_strdup_printf("%s/%td", side->scratch, program - program_at(side, 0));
}

Layouts *layouts_new(const LayoutSide sides[SIDE_COUNT], bool head_alone, guint32 seed) {
    Layouts *layouts = g_new(Layouts, 1);
    *layouts = (Layouts){{sides[SIDE_BASE], sides[SIDE_HEAD]}, seed};
    for (Side side = 0; side < SIDE_COUNT; side++)
        layouts->sides[side].scratch = g_strdup_printf("%s/layouts-%08x", sides[side].build->scratch, seed);
    programs_find(layouts->sides, head_alone);
    if (layouts->sides[SIDE_BASE].programs->len + layouts->sides[SIDE_HEAD].programs->len == 0)
        g_clear_pointer(&layouts, layouts_free);
    return layouts;
}

static void remove_scratch(const Layouts *layouts) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *packages = link_watch_go_packages(layouts->sides[side].build);
        unlink(packages);
        path_remove(layouts->sides[side].scratch, NULL);
    }
}

void layouts_free(Layouts *layouts) {
    if (!layouts)
        return;
    if (layouts->is_prepared)
        remove_scratch(layouts);
    for (Side side = 0; side < SIDE_COUNT; side++)
        layout_side_clear(&layouts->sides[side]);
    g_free(layouts->doubt);
    g_free(layouts);
}

const char *layouts_doubt(const Layouts *layouts) {
    return layouts->doubt;
}

static void doubt_about(Layouts *layouts, const char *before, const char *name, const char *after) {
    g_autofree char *code = text_code(name, NAME_CHARACTERS);
    replace_string(&layouts->doubt, g_strconcat(before, code, after, NULL));
}

/* A go command may link its program in every process, and then each of those links is given the layout. */
static bool is_linked_each_time(const Program *program) {
    return program->link->is_go && program->link->time == LINKED_IN_RUN;
}

static bool exists(const Program *program) {
    return g_file_test(program->path, G_FILE_TEST_EXISTS);
}

/* Where a layout of the program goes, or with none its link as built. */
static char *relinked_path(const LayoutSide *side, const Program *program, const Layout *layout) {
    g_autofree char *folder = folder_of(side, program);
    return layout ? g_strdup_printf("%s/%u", folder, layout->number)
                  : g_build_filename(folder, "as-built", NULL);
}

static char *relink(const LayoutSide *side, const Program *program, const Layout *layout, GError **error) {
    g_autofree char *folder = folder_of(side, program), *path = relinked_path(side, program, layout);
    if (folder_make(folder, error) && link_repeat(program->link, layout, program->path, path, error))
        return g_steal_pointer(&path);
    g_autofree char *name = text_code(basename(program->path), NAME_CHARACTERS);
    g_prefix_error(error, "%s could not be linked again (", name);
    replace_string(&(*error)->message, g_strconcat((*error)->message, ")", NULL));
    return NULL;
}

/* A layout stands for the program only if the same link without padding gives that program. */
static bool check_link(const LayoutSide *side, const Program *program, GError **error) {
    g_autofree char *path = relink(side, program, NULL, error),
                    *name = text_code(basename(program->path), NAME_CHARACTERS);
    if (!path)
        return false;
    g_auto(Elf) used = {0}, linked = {0};
    bool is_same =
        code_digest(path) == program->digest &&
        (!elf_open(&used, program->path) || (elf_open(&linked, path) && elf_is_copy_of(&used, &linked)));
    unlink(path);
    return is_same || fail(error, "linking again does not give %s as it was built", name);
}

/* The others keep their luck, so they cannot clear a row, but what the rest can show still holds. */
static void drop_unlinkable(Layouts *layouts, LayoutSide *side) {
    for (size_t i = side->programs->len; i-- > 0;) {
        const Program *program = program_at(side, i);
        const char *name = basename(program->path);
        if (!program->link && side->build->is_given)
            replace_string(&layouts->doubt,
                           g_strdup("a side that is given as a folder is never linked again"));
        else if (!program->link)
            doubt_about(layouts, "the link of ", name, " was not seen");
        else if (program->is_served)
            doubt_about(layouts, "", name, " runs in a server that was started beforehand");
        else if (!exists(program) && !is_linked_each_time(program))
            replace_string(&layouts->doubt, g_strdup(links_anew));
        else
            continue;
        g_array_remove_index(side->programs, i);
    }
}

static gboolean is_not_in(gpointer flag, G_GNUC_UNUSED gpointer value, gpointer flags) {
    return !g_hash_table_contains(flags, flag);
}

static bool check_flags(const Layouts *layouts, GError **error) {
    g_autoptr(GHashTable) of_base = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) of_head = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < layouts->sides[side].programs->len; i++)
            link_add_flags(program_at(&layouts->sides[side], i)->link, side == SIDE_BASE ? of_base : of_head);
    bool differ =
        g_hash_table_find(of_base, is_not_in, of_head) || g_hash_table_find(of_head, is_not_in, of_base);
    return !differ || g_hash_table_size(of_base) == 0 || g_hash_table_size(of_head) == 0 ||
           fail(error,
                "the change alters the linker's flags, so a new layout may be a real effect of the change");
}

static Layout layout_numbered(const Layouts *layouts, unsigned number) {
    return (Layout){number, layouts->seed + number};
}

/* Links the first layouts, and gives the offsets that each function has in them. */
static GHashTable *link_first(const Layouts *layouts, const LayoutSide *side, GError **error) {
    g_autoptr(GHashTable) offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < side->programs->len; i++)
        for (unsigned number = 0; number < LAYOUT_OFFSETS; number++) {
            Layout layout = layout_numbered(layouts, number);
            g_autofree char *path = relink(side, program_at(side, i), &layout, error);
            g_auto(Elf) elf = {0};
            if (!path)
                return NULL;
            if (elf_open(&elf, path))
                elf_add_offsets(&elf, offsets);
        }
    return g_steal_pointer(&offsets);
}

/* Whether the head no longer keeps to an alignment that the base gave one of the `pinned` functions on
 * purpose. */
static bool has_lost_alignment(const Layouts *layouts, GHashTable *pinned, GHashTable *of_head) {
    g_autoptr(GHashTable) alignments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; g_hash_table_size(pinned) > 0 && i < layouts->sides[SIDE_BASE].programs->len; i++)
        link_add_alignments(program_at(&layouts->sides[SIDE_BASE], i)->link, alignments);
    g_autoptr(GList) names = g_hash_table_get_keys(pinned);
    for (const GList *name = names; name; name = name->next) {
        unsigned alignment = GPOINTER_TO_UINT(g_hash_table_lookup(alignments, name->data));
        unsigned offsets = GPOINTER_TO_UINT(g_hash_table_lookup(of_head, name->data));
        for (unsigned offset = 0; alignment && offset < LAYOUT_OFFSETS; offset++)
            if (offsets & 1U << offset && offset * LAYOUT_STEP % alignment)
                return true;
    }
    return false;
}

/* Sets `unbalanced` to the first function that has other offsets on the head than on the base, or NULL. Adds
 * to `pinned` those of them that are as tightly aligned on both sides, unless the change itself took an
 * alignment away. */
static bool compare_offsets(const Layouts *layouts, GHashTable *pinned, char **unbalanced, GError **error) {
    g_autoptr(GHashTable) of_base = link_first(layouts, &layouts->sides[SIDE_BASE], error);
    g_autoptr(GHashTable) of_head = of_base ? link_first(layouts, &layouts->sides[SIDE_HEAD], error) : NULL;
    g_autoptr(GList) names = of_head ? g_hash_table_get_keys(of_head) : NULL;
    replace_string(unbalanced, NULL);
    for (const GList *name = names; name; name = name->next) {
        unsigned base = GPOINTER_TO_UINT(g_hash_table_lookup(of_base, name->data));
        unsigned head = GPOINTER_TO_UINT(g_hash_table_lookup(of_head, name->data));
        if (!base || base == head)
            continue;
        if (__builtin_popcount(base) == __builtin_popcount(head))
            g_hash_table_add(pinned, g_strdup(name->data));
        if (!*unbalanced || strcmp(name->data, *unbalanced) < 0)
            replace_string(unbalanced, g_strdup(name->data));
    }
    if (has_lost_alignment(layouts, pinned, of_head))
        g_hash_table_remove_all(pinned);
    return of_head != NULL;
}

static bool balance(Layouts *layouts, GError **error) {
    g_autoptr(GHashTable) pinned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *unbalanced = NULL;
    if (!compare_offsets(layouts, pinned, &unbalanced, error))
        return false;
    bool has_unpinned = false;
    for (Side side = 0; g_hash_table_size(pinned) > 0 && side < SIDE_COUNT; side++)
        for (size_t i = 0; i < layouts->sides[side].programs->len; i++) {
            Program *program = program_at(&layouts->sides[side], i);
            g_autofree char *folder = folder_of(&layouts->sides[side], program);
            if (!link_unpin(program->link, pinned, folder, error))
                return false;
            has_unpinned |= g_hash_table_size(program->link->unpinned) > 0;
        }
    if (has_unpinned && !compare_offsets(layouts, pinned, &unbalanced, error))
        return false;
    if (unbalanced && !layouts->doubt)
        doubt_about(layouts, "alignment keeps ", unbalanced, " from taking the same offsets on both sides");
    return true;
}

static bool prepare(Layouts *layouts, GError **error) {
    layouts->is_prepared = true;
    remove_scratch(layouts);

    for (Side side = 0; side < SIDE_COUNT; side++) {
        size_t before = layouts->sides[side].programs->len;
        drop_unlinkable(layouts, &layouts->sides[side]);
        /* One side's luck against the other's average would say nothing. */
        if (before > 0 && layouts->sides[side].programs->len == 0)
            return true;
    }
    if (!check_flags(layouts, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < layouts->sides[side].programs->len; i++)
            if (!check_link(&layouts->sides[side], program_at(&layouts->sides[side], i), error))
                return false;
    return layouts->is_usable = balance(layouts, error);
}

/* A build tool may put the program back from another of its names, so all of them get the layout. */
static bool swap_program(const LayoutSide *side, const Program *program, const Layout *layout, Swap *swap,
                         GError **error) {
    g_autofree char *path = relinked_path(side, program, layout);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        replace_string(&path, relink(side, program, layout, error));
    bool is_in = path && swap_in(swap, program->path, path, error);
    for (size_t i = 0; is_in && i < program->twins->len; i++)
        is_in = swap_in(swap, program->twins->pdata[i], path, error);
    if (path)
        unlink(path);
    return is_in;
}

static bool enter_side(const LayoutSide *side, const Layout *layout, Swap *swap, GError **error) {
    g_autoptr(GString) packages = g_string_new(NULL);
    for (size_t i = 0; i < side->programs->len; i++) {
        const Program *program = program_at(side, i);
        if (exists(program) && !swap_program(side, program, layout, swap, error))
            return false;
        if (!is_linked_each_time(program))
            continue;
        g_autofree char *folder = folder_of(side, program);
        g_autofree char *lines = link_go_packages(program->link, layout, folder, error);
        if (!lines)
            return false;
        g_string_append(packages, lines);
    }
    g_autofree char *path = link_watch_go_packages(side->build);
    return packages->len == 0 || file_write(path, packages->str, error);
}

bool layouts_enter(Layouts *layouts, unsigned number, bool *is_in, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (!layouts->is_prepared)
        prepare(layouts, &problem);
    Layout layout = layout_numbered(layouts, number);
    for (Side side = 0; layouts->is_usable && side < SIDE_COUNT; side++) {
        layouts->swaps[side] = swap_new(layouts->sides[side].build);
        layouts->is_usable = enter_side(&layouts->sides[side], &layout, layouts->swaps[side], &problem);
    }
    if (problem) {
        replace_string(&layouts->doubt, text_printable(problem->message, 300));
        /* The disk may be full. */
        remove_scratch(layouts);
    }
    *is_in = layouts->is_usable;
    return cancel_check(error);
}

bool layouts_leave(Layouts *layouts, bool *was_in, GError **error) {
    bool is_back = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *packages = link_watch_go_packages(layouts->sides[side].build);
        g_autofree char *mark = g_strconcat(packages, GO_PACKAGES_USED, NULL);
        unlink(packages);
        bool has_go_linked = unlink(mark) == 0;
        if (layouts->is_usable && layouts->sides[side].programs->len > 0 && !has_go_linked &&
            !swap_holds(layouts->swaps[side])) {
            replace_string(&layouts->doubt, g_strdup(links_anew));
            layouts->is_usable = false;
        }
        is_back &= swap_out(g_steal_pointer(&layouts->swaps[side]), is_back ? error : NULL);
    }
    *was_in = layouts->is_usable;
    return is_back;
}
