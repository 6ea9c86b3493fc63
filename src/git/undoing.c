#include "git/undoing.h"

#include "git/command.h"
#include "model/record.h"

/* With more than this, every file is looked at, since a command line has only so much room. */
enum { MOST_PATHS = 500 };

/* Called with '+' or '-', and a text that stands for one line of one file. */
typedef void (*LineVisitor)(char sign, char *owned_text, void *data);

/* Reads one commit's part of a patch, and leaves `rest` after the id of the next commit, which it returns. */
static const char *read_patch(char **rest, LineVisitor visit, void *data) {
    const char *file = "", *blobs = "";
    bool is_in_hunk = false;
    for (char *line; (line = strsep(rest, "\n"));) {
        if (is_commit_id(line))
            return line;
        if (g_str_has_prefix(line, "diff --git ")) {
            file = line;
            is_in_hunk = false;
        } else if (g_str_has_prefix(line, "index ")) {
            blobs = line + strlen("index ");
        } else if (g_str_has_prefix(line, "Binary files ") && strstr(blobs, "..")) {
            const char *after = strstr(blobs, "..") + strlen("..");
            visit('-', g_strdup_printf("%s\n%.*s", file, (int)strcspn(blobs, "."), blobs), data);
            visit('+', g_strdup_printf("%s\n%.*s", file, (int)strcspn(after, " "), after), data);
        } else if (is_in_hunk && (*line == '+' || *line == '-') && *g_strstrip(line + 1)) {
            visit(*line, g_strconcat(file, "\n", line + 1, NULL), data);
        }
        is_in_hunk |= *line == '@';
    }
    return NULL;
}

/* Counts how often each line is added, less how often it is removed. */
static void tally(char sign, char *owned_text, void *counts) {
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, owned_text));
    g_hash_table_insert(counts, owned_text, GINT_TO_POINTER(count + (sign == '+' ? 1 : -1)));
}

static GHashTable *counts_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static Undoing compare_counts(GHashTable *change, GHashTable *later) {
    double all = 0, undone = 0;
    bool restores = false;
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, change);
    for (gpointer text, value; g_hash_table_iter_next(&lines, &text, &value);) {
        int made = GPOINTER_TO_INT(value), then = GPOINTER_TO_INT(g_hash_table_lookup(later, text));
        all += abs(made);
        undone += (made > 0) != (then > 0) ? MIN(abs(made), abs(then)) : 0;
        restores |= made < 0;
    }
    /* Lines that were only added may since have moved to another file. */
    return (Undoing){.share = all > 0 ? undone / all : 0, .is_revert = restores && undone == all};
}

/* The patch of the change, and then that of each later commit, each after its commit's id. */
static bool read_patches(const char *dir, char *const *line, size_t low, size_t high, Completion *patches) {
    g_auto(GStrv) paths = git_changed_files(dir, line[low], line[high], NULL, NULL);
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (size_t i = high; line[i]; i++)
        g_string_append_printf(pairs, "%s %s\n", line[i], line[i == high ? low : i - 1]);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "--literal-pathspecs", "diff-tree", "--stdin", "--always", "-r", "-p",
                            "-U0", "--full-index", "--no-renames", "--ignore-submodules=none", "--", NULL);
    if (paths && g_strv_length(paths) <= MOST_PATHS)
        g_strv_builder_addv(words, (const char **)paths);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    return paths && *paths && git_call(&(GitCall){dir, (const char *const *)arguments, pairs}, patches, NULL);
}

static int fullest_first(const void *a, const void *b) {
    const Undoing *first = a, *second = b;
    return (first->share < second->share) - (first->share > second->share);
}

GArray *git_find_undoings(const char *dir, char *const *line, size_t low, size_t high) {
    GArray *found = g_array_new(false, false, sizeof(Undoing));
    g_auto(Completion) patches = {0};
    if (!line[high + 1] || !read_patches(dir, line, low, high, &patches))
        return found;
    g_autofree char *phrase = g_strconcat("--grep=This reverts commit ", line[high], NULL);
    g_autofree char *declared =
        git_output(dir, NULL, "rev-list", "--first-parent", phrase, line[g_strv_length((char **)line) - 1],
                   "--not", line[high], "--", NULL);
    g_autoptr(GHashTable) change = counts_new();
    char *rest = patches.out;
    strsep(&rest, "\n");
    const char *commit = read_patch(&rest, tally, change);
    for (size_t i = high + 1; line[i] && same(commit, line[i]); i++) {
        g_autoptr(GHashTable) later = counts_new();
        commit = read_patch(&rest, tally, later);
        Undoing undoing = compare_counts(change, later);
        /* After a rename no line shows it. One that takes back only some lines leaves the others to blame. */
        if (declared && strstr(declared, line[i]) && (undoing.share == 0 || undoing.share == 1))
            undoing = (Undoing){.share = 1, .is_revert = true};
        undoing.commit = i;
        if (undoing.share > 0)
            g_array_append_val(found, undoing);
    }
    g_array_sort(found, fullest_first);
    return found;
}
