/* Reads the records that the stand-in wrote. */
#include "layout/link.h"

#include <sys/stat.h>

#include "base/paths.h"
#include "build/places.h"
#include "inject/link_record.h"

static void link_free(gpointer data) {
    Link *link = data;
    g_free(link->folder);
    g_free(link->output);
    g_strfreev(link->command);
    g_hash_table_unref(link->unpinned);
    g_clear_pointer(&link->padded_packages, g_ptr_array_unref);
    g_free(link);
}

static void add_link(GPtrArray *links, const Build *build, LinkTime time, const char *folder) {
    g_autofree char *result_path = g_build_filename(folder, LINK_RESULT, NULL);
    g_autofree char *command_path = g_build_filename(folder, LINK_COMMAND, NULL);
    g_auto(GStrv) result = file_read_strings(result_path), command = file_read_strings(command_path);
    if (g_strv_length(result) != 2 || g_strv_length(command) < 3)
        return;
    Link link = {build,
                 time,
                 g_str_has_prefix(basename(folder), "go"),
                 g_strdup(folder),
                 g_strdup(result[0]),
                 g_ascii_strtoull(result[1], NULL, 16),
                 g_steal_pointer(&command),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_ptr_array_add(links, g_memdup2(&link, sizeof link));
}

GPtrArray *links_read(const Build *build) {
    GPtrArray *links = g_ptr_array_new_with_free_func(link_free);
    for (LinkTime time = 0; time < LINK_TIME_COUNT; time++) {
        g_autofree char *records = link_watch_records(build, time);
        g_auto(GStrv) folders = paths_matching(records, "*");
        for (char **folder = folders; *folder; folder++)
            add_link(links, build, time, *folder);
    }
    return links;
}

static char *whole_path(const Link *link, const char *path) {
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(link->command[0], path, NULL);
}

char *link_kept(const Link *link, const char *path) {
    g_autofree char *whole = whole_path(link, path), *folder = g_path_get_dirname(whole);
    g_autofree char *real = realpath(folder, NULL), *plain = g_canonicalize_filename(folder, NULL);
    return g_build_filename(link->folder, LINK_INPUTS, real ? real : plain, basename(whole), NULL);
}

char *link_input(const Link *link, const char *path) {
    g_autofree char *whole = whole_path(link, path), *kept = link_kept(link, path);
    struct stat now, then;
    if (stat(kept, &then) != 0 || !S_ISREG(then.st_mode))
        return g_strdup(path);
    /* A program may go on to load a library by the very path that its link was given. */
    bool serves =
        stat(whole, &now) == 0 &&
        (names_shared_library(path) ||
         (now.st_size == then.st_size && memcmp(&now.st_mtim, &then.st_mtim, sizeof now.st_mtim) == 0));
    return serves ? g_strdup(path) : g_steal_pointer(&kept);
}

/* How many arguments the flag takes up, if it is one of `names`: one as -flag=value, and otherwise two. */
static size_t valued_flag(char *const *word, const char *const *names) {
    const char *name = *word + strspn(*word, "-");
    for (; name > *word && *names; names++)
        if (g_str_has_prefix(name, *names) && strchr("=", name[strlen(*names)]))
            return name[strlen(*names)] || !word[1] ? 1 : 2;
    return 0;
}

size_t output_arguments(char *const *word) {
    static const char *const files[] = {"o",          "output",    "Map", "dependency-file",
                                        "out-implib", "reproduce", NULL};
    return same(*word, "-s") || same(*word, "--strip-all") ? 1 : valued_flag(word, files);
}

/* Flags that come and go with a library. What the library does to speed shows in every layout. */
static bool comes_with_input(const char *word) {
    static const char *const prefixes[] = {
        "-plugin-opt=-fresolution=", "-plugin-opt=-pass-through=", "--build-id=0x"};
    static const char *const brackets[] = {"--start-group",
                                           "--end-group",
                                           "-(",
                                           "-)",
                                           "--push-state",
                                           "--pop-state",
                                           "--as-needed",
                                           "--no-as-needed",
                                           "--whole-archive",
                                           "--no-whole-archive",
                                           "-Bstatic",
                                           "-Bdynamic",
                                           NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(word, prefixes[i]))
            return true;
    return g_strv_contains(brackets, word);
}

static size_t naming_arguments(char *const *word) {
    static const char *const names[] = {"soname",  "h", "rpath",     "rpath-link", "version-script", "L", "l",
                                        "buildid", "X", "importcfg", NULL};
    bool is_joined = (g_str_has_prefix(*word, "-L") || g_str_has_prefix(*word, "-l")) && (*word)[2] &&
                     !g_str_has_prefix(*word, "-linkmode");
    return is_joined || comes_with_input(*word) ? 1 : valued_flag(word, names);
}

/* The script or list of symbols that the arguments from `word` on name, if they may name one, and otherwise
 * the word itself. `length` gets how many they are, or 0. */
static const char *ordering_file(char *const *word, size_t *length) {
    static const char *const orders[] = {
        "T", "script", "symbol-ordering-file", "section-ordering-file", "call-graph-ordering-file", NULL};
    if ((*length = valued_flag(word, orders)))
        return *length == 2 ? word[1] : strchrnul(*word, '=') + (strchr(*word, '=') != NULL);
    bool is_joined = g_str_has_prefix(*word, "-T");
    *length = is_joined || g_str_has_suffix(*word, ".ld") || g_str_has_suffix(*word, ".lds");
    return is_joined ? *word + strlen("-T") : *word;
}

/* A script or a list of symbols is a flag by what it says. */
static char *digest_of_text(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL)
               ? g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1)
               : NULL;
}

void link_add_flags(const Link *link, GHashTable *flags) {
    g_hash_table_add(flags, g_path_get_basename(link->command[1]));
    for (char *const *word = link->command + 2; *word;) {
        size_t skipped = MAX(output_arguments(word), naming_arguments(word)), ordering = 0;
        const char *named = ordering_file(word, &ordering);
        g_autofree char *input = link_input(link, named), *whole = whole_path(link, input);
        bool is_file = g_file_test(whole, G_FILE_TEST_EXISTS);
        char *digest = ordering && is_file && !skipped ? digest_of_text(whole) : NULL;
        if (digest)
            g_hash_table_add(flags, digest);
        else if (!skipped && !is_file)
            g_hash_table_add(flags, places_hide(link->build, *word));
        word += MAX(1, digest ? ordering : skipped);
    }
}
