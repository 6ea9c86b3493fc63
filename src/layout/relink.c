/* Turns a recorded link into the command for another layout, and runs it. */
#include "layout/link.h"

#include "base/file.h"
#include "base/paths.h"
#include "inject/link_record.h"
#include "layout/elf.h"
#include "layout/objects.h"
#include "model/series.h"
#include "sys/process.h"

/* Each input is moved by under MOST_LINES whole lines, and the first by under a page. */
enum { MOST_LINES = 8, LINES_IN_PAGE = 64 };

typedef struct {
    Link *link;
    const Layout *layout;
    const char *used;
    char *folder;
    GRand *random;
    unsigned paddings;
    GPtrArray *words;
} Relink;

static void relink_clear(Relink *relink) {
    g_free(relink->folder);
    g_rand_free(relink->random);
    g_ptr_array_unref(relink->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Relink, relink_clear)

static void add(Relink *relink, const char *word) {
    g_ptr_array_add(relink->words, g_strdup(word));
}

static bool is_object(const char *word) {
    static const char *const suffixes[] = {".o", ".a", ".rlib", ".lo", ".obj", ".os"};
    for (size_t i = 0; *word != '-' && i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(word, suffixes[i]))
            return true;
    return false;
}

/* Every input starts at the layout's offset in a line. Code that is aligned to less than a step gets a random
 * place within it, but not in the first layouts, from which the offsets are checked. Data takes its offsets
 * in another order each time round. */
static bool add_padding(Relink *relink, GError **error) {
    unsigned number = relink->layout->number, cycle = number / LAYOUT_OFFSETS;
    unsigned lines = 1 + g_rand_int_range(relink->random, 0, relink->paddings ? MOST_LINES : LINES_IN_PAGE);
    unsigned short_by = cycle ? g_rand_int_range(relink->random, 0, LAYOUT_STEP) : 0;
    Padding padding = {lines * LINE + number % LAYOUT_OFFSETS * LAYOUT_STEP - short_by,
                       lines * LINE + (number + cycle) % LAYOUT_OFFSETS * LAYOUT_STEP, relink->paddings++};
    char *path = g_strdup_printf("%s/padding-%u.o", relink->folder, padding.serial);
    g_ptr_array_add(relink->words, path);
    return padding_write(path, relink->used, padding, error);
}

static void add_input(Relink *relink, const char *word) {
    size_t flag_length = *word == '-' ? strcspn(word, "=") + 1 : 0;
    if (flag_length > strlen(word)) {
        add(relink, word);
        return;
    }
    const char *unpinned = relink->layout ? g_hash_table_lookup(relink->link->unpinned, word) : NULL;
    g_autofree char *input = unpinned ? g_strdup(unpinned) : link_input(relink->link, word + flag_length);
    g_ptr_array_add(relink->words, g_strdup_printf("%.*s%s", (int)flag_length, word, input));
}

/* Installing changes where a program looks for libraries, and the layout must look there too. */
static void add_run_path(Relink *relink) {
    g_auto(Elf) elf = {0};
    const char *run_path = elf_open(&elf, relink->used) ? elf_run_path(&elf) : NULL;
    if (run_path && *run_path)
        g_ptr_array_add(relink->words, g_strconcat("-rpath=", run_path, NULL));
}

/* Adds the argument at `word`, and gives how many it has used up; 0 on failure. */
static size_t add_argument(Relink *relink, char *const *word, GError **error) {
    const char *library = flag_value(word, "-l"), *folder = flag_value(word, "-L");
    size_t length = (library || folder) && !(*word)[2] ? 2 : 1;
    bool is_input = library || (is_object(*word) && !g_str_has_suffix(word[-1], "-exclude-libs"));
    if (relink->layout && is_input && !add_padding(relink, error))
        return 0;
    g_autofree char *key = library ? g_strconcat("-l", library, NULL) : NULL;
    const char *unpinned = key && relink->layout ? g_hash_table_lookup(relink->link->unpinned, key) : NULL;
    const char *name = *word + strspn(*word, "-");
    if (library) {
        add(relink, unpinned ? unpinned : key);
    } else if (folder) {
        g_autofree char *inside = g_build_filename(folder, "x", NULL),
                        *kept = link_kept(relink->link, inside);
        g_ptr_array_add(relink->words, g_strconcat("-L", folder, NULL));
        g_ptr_array_add(relink->words, g_strdup_printf("-L%.*s", (int)strlen(kept) - 2, kept));
    } else if (relink->layout && name > *word && (same(name, "rpath") || g_str_has_prefix(name, "rpath="))) {
        g_ptr_array_add(relink->words, g_strconcat("-rpath-link", name + strlen("rpath"), NULL));
    } else {
        add_input(relink, *word);
    }
    return length;
}

static bool add_linker_arguments(Relink *relink, GError **error) {
    for (char *const *word = relink->link->command + 2; *word;) {
        size_t used = output_arguments(word);
        if (!used && !(used = add_argument(relink, word, error)))
            return false;
        word += used;
    }
    add(relink, "--strip-debug");
    if (!relink->layout)
        return true;
    add_run_path(relink);
    /* Code that is compiled during the link comes after every input. */
    return add_padding(relink, error);
}

/* The lines of the link's importcfg, with each package where it is now. */
static GStrv go_config(const Link *link, GError **error) {
    const char *config = argument_after(link->command, "-importcfg");
    g_autofree char *path = link_input(link, config ? config : "");
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    GStrv lines = text ? g_strsplit(text, "\n", -1) : NULL;
    for (char **line = lines; line && *line; line++) {
        const char *equals = g_str_has_prefix(*line, "packagefile ") ? strchr(*line, '=') : NULL;
        g_autofree char *input = equals ? link_input(link, equals + 1) : NULL;
        if (input)
            replace_string(line, g_strdup_printf("%.*s=%s", (int)(equals - *line), *line, input));
    }
    return lines;
}

static bool find_padded_packages(Link *link, GError **error) {
    g_auto(GStrv) lines = go_config(link, error);
    if (!lines)
        return false;
    link->padded_packages = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++) {
        const char *equals = g_str_has_prefix(*line, "packagefile ") ? strchr(*line, '=') : NULL;
        g_autoptr(GBytes) padded = equals ? go_package_padded(equals + 1, 0) : NULL;
        if (padded)
            g_ptr_array_add(link->padded_packages, g_strdup(*line));
    }
    return true;
}

/* Go aligns functions to two steps on x86-64, and so has each of its two offsets twice. */
char *link_go_packages(Link *link, const Layout *layout, const char *folder, GError **error) {
    if (!link->padded_packages && !find_padded_packages(link, error))
        return NULL;
    g_autoptr(GRand) random = g_rand_new_with_seed(layout->seed);
    unsigned padding =
        g_rand_int_range(random, 0, LINES_IN_PAGE) * LINE + layout->number % LAYOUT_OFFSETS * LAYOUT_STEP;
    g_autoptr(GString) lines = g_string_new("\n");
    for (size_t i = 0; i < link->padded_packages->len; i++) {
        const char *line = link->padded_packages->pdata[i], *equals = strchr(line, '=');
        g_autofree char *path = g_strdup_printf("%s/package-%zu.a", folder, i);
        g_autoptr(GBytes) padded = go_package_padded(equals + 1, padding);
        if (padded ? !bytes_write(path, padded, error) : !fail(error, "'%s' is gone", equals + 1))
            return NULL;
        g_string_append_printf(lines, "%.*s=%s\n", (int)(equals - line), line, path);
    }
    return g_string_free(g_steal_pointer(&lines), false);
}

static bool add_go_arguments(Relink *relink, GError **error) {
    g_auto(GStrv) lines = go_config(relink->link, error);
    if (!lines)
        return false;
    g_autofree char *packages =
        relink->layout ? link_go_packages(relink->link, relink->layout, relink->folder, error) : g_strdup("");
    g_autofree char *own = g_strjoinv("\n", lines), *config = g_strconcat(own, packages, NULL);
    g_autofree char *path = g_build_filename(relink->folder, "importcfg", NULL);
    if (!packages || !file_write(path, config, error))
        return false;
    /* Go puts the names of sections between code and data, so stripping changes the code. */
    if (relink->layout)
        add(relink, "-w");
    for (char *const *word = relink->link->command + 2; *word;) {
        size_t skipped = !relink->layout && same(*word, "-s") ? 0 : output_arguments(word);
        if (!skipped && same(word[-1], "-importcfg"))
            add(relink, path);
        else if (!skipped)
            add_input(relink, *word);
        word += MAX(1, skipped);
    }
    return true;
}

static bool run_linker(const Relink *relink, GError **error) {
    const Link *link = relink->link;
    g_autofree char *path = g_build_filename(link->folder, LINK_ENVIRONMENT, NULL);
    g_auto(GStrv) own = file_read_strings(path), env = build_environment(link->build, NULL);
    for (char **entry = own; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        env = parts[0] && parts[1] ? g_environ_setenv(env, parts[0], parts[1], true) : env;
    }
    bool has_folder = g_file_test(link->command[0], G_FILE_TEST_IS_DIR);
    Command command = {(const char *const *)relink->words->pdata,
                       .dir = has_folder ? link->command[0] : relink->folder, .env = env,
                       .capture = CAPTURE_LOG};
    g_auto(Completion) completion = {0};
    if (!process_run(&command, &completion, error))
        return false;
    if (completion_succeeded(&completion))
        return true;
    g_autofree char *ending = completion_describe(&completion), *tail = completion_tail(&completion);
    return fail(error, "the linker %s%s%.*s", ending, *tail ? ": " : "", (int)strcspn(tail, "\n"), tail);
}

bool link_repeat(Link *link, const Layout *layout, const char *used, const char *output, GError **error) {
    g_auto(Relink) relink = {link,
                             layout,
                             used,
                             g_path_get_dirname(output),
                             g_rand_new_with_seed(layout ? layout->seed : 0),
                             .words = g_ptr_array_new_with_free_func(g_free)};
    add(&relink, link->command[1]);
    add(&relink, "-o");
    add(&relink, output);
    if (!(link->is_go ? add_go_arguments(&relink, error) : add_linker_arguments(&relink, error)))
        return false;
    g_ptr_array_add(relink.words, NULL);
    return run_linker(&relink, error);
}

/* The static library of the build's own that `-l name` found, or NULL. */
static char *own_library(const Link *link, const char *name) {
    for (char *const *word = link->command + 2; *word; word++) {
        const char *folder = flag_value(word, "-L");
        g_autofree char *archive = folder ? g_strdup_printf("%s/lib%s.a", folder, name) : NULL;
        g_autofree char *kept = archive ? link_kept(link, archive) : NULL;
        if (!kept || !g_file_test(kept, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *shared = g_strdup_printf("%s/lib%s.so", folder, name);
        g_autofree char *whole = g_canonicalize_filename(shared, link->command[0]);
        return g_file_test(whole, G_FILE_TEST_EXISTS) ? NULL : g_steal_pointer(&kept);
    }
    return NULL;
}

/* The kept copy of the build's own object or archive that the argument names, or NULL. */
static char *own_input(const Link *link, char *const *word) {
    const char *library = flag_value(word, "-l");
    return library ? own_library(link, library) : is_object(*word) ? link_kept(link, *word) : NULL;
}

void link_add_alignments(const Link *link, GHashTable *alignments) {
    for (char *const *word = link->command + 2; !link->is_go && *word; word++) {
        g_autofree char *kept = own_input(link, word);
        if (kept)
            object_add_alignments(kept, alignments);
    }
}

/* Only what the build made is changed. Others' assembly may hold data that needs its alignment. */
bool link_unpin(Link *link, GHashTable *functions, const char *folder, GError **error) {
    for (char *const *word = link->command + 2; !link->is_go && *word; word++) {
        const char *library = flag_value(word, "-l");
        g_autofree char *kept = own_input(link, word);
        g_autoptr(GBytes) unpinned = kept ? object_unpinned(kept, functions) : NULL;
        if (!unpinned)
            continue;
        char *copy = g_strdup_printf("%s/%td-%s", folder, word - link->command, basename(kept));
        g_hash_table_insert(link->unpinned, library ? g_strconcat("-l", library, NULL) : g_strdup(*word),
                            copy);
        if (!bytes_write(copy, unpinned, error))
            return false;
    }
    return true;
}
