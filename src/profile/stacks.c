#include "profile/stacks.h"

#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"

enum { LONGEST_NAME = 300 };

static void frame_free(gpointer data) {
    Frame *frame = data;
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame);
}

static void stack_clear(gpointer data) {
    g_ptr_array_unref(((Stack *)data)->frames);
}

Stacks *stacks_new(const char *tree, const char *dir) {
    Stacks *stacks = g_new(Stacks, 1);
    *stacks = (Stacks){g_strdup(tree), g_strdup(dir), g_array_new(false, false, sizeof(Stack)),
                       .frames = g_ptr_array_new_with_free_func(frame_free)};
    g_array_set_clear_func(stacks->stacks, stack_clear);
    return stacks;
}

void stacks_free(Stacks *stacks) {
    if (!stacks)
        return;
    g_free(stacks->tree);
    g_free(stacks->dir);
    g_array_unref(stacks->stacks);
    g_ptr_array_unref(stacks->frames);
    g_free(stacks);
}

/* Profilers cut a path down to the part below the module search path, and an installed copy of the project
 * has the same part as its source. */
static char *file_in_tree(const Stacks *stacks, const char *file) {
    static const char *const layouts[] = {".", "src", "lib", "python"};
    const char *installed = g_strrstr(file, "-packages/");
    file = installed ? installed + strlen("-packages/") : file;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(layouts); i++) {
        g_autofree char *folder = g_build_filename(i % 2 ? stacks->tree : stacks->dir, layouts[i / 2], NULL);
        g_autofree char *path = g_canonicalize_filename(file, folder);
        if (path_within(stacks->tree, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_strdup(path_within(stacks->tree, path));
    }
    return NULL;
}

Frame *stacks_frame(Stacks *stacks, const char *function, const char *file, unsigned line) {
    Frame *frame = g_new(Frame, 1);
    char *own_file = file ? file_in_tree(stacks, file) : NULL;
    *frame = (Frame){text_printable(function, LONGEST_NAME), own_file, own_file ? line : 0, own_file != NULL};
    g_strdelimit(frame->function, ";", ',');
    g_ptr_array_add(stacks->frames, frame);
    return frame;
}

void stacks_add(Stacks *stacks, GPtrArray *frames, double weight) {
    if (frames->len == 0) {
        g_ptr_array_unref(frames);
        return;
    }
    g_array_append_val(stacks->stacks, ((Stack){frames, weight}));
    stacks->total += weight;
}

/* Cuts a final ":12" off `text`. */
static unsigned take_line_number(char *text) {
    char *colon = strrchr(text, ':');
    guint64 line = 0;
    if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXINT, &line, NULL))
        *colon = '\0';
    return line;
}

/* py-spy writes "name (file:line)", rbspy "name - file:line", and async-profiler marks how a method was
 * compiled, as in "name_[j]". */
static Frame *read_frame(Stacks *stacks, const char *text) {
    g_autofree char *name = g_strstrip(g_strdup(text));
    size_t length = strlen(name);
    char *bracket = g_str_has_suffix(name, ")") ? strstr(name, " (") : NULL, *dash = strstr(name, " - ");
    char *file = NULL;
    if (bracket) {
        file = bracket + strlen(" (");
        *bracket = name[length - 1] = '\0';
    } else if (dash) {
        file = dash + strlen(" - ");
        *dash = '\0';
    } else if (length > 4 && g_str_has_prefix(name + length - 4, "_[") && name[length - 1] == ']') {
        name[length - 4] = '\0';
    }
    unsigned line = file ? take_line_number(file) : 0;
    return stacks_frame(stacks, name, file, line);
}

void stacks_add_folded(Stacks *stacks, const char *text) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *space = strrchr(g_strdelimit(g_strstrip(*line), "\t", ' '), ' ');
        double weight = 0;
        const char *end = space ? number_parse(space + 1, &weight, NULL) : NULL;
        if (!end || *end || weight <= 0 || weight > 1e18)
            continue;
        *space = '\0';
        g_auto(GStrv) names = g_strsplit(*line, ";", -1);
        GPtrArray *frames = g_ptr_array_new();
        for (char **name = names; *name; name++) {
            /* py-spy starts the stacks of a child with its process number and command line. */
            if (!**name || (name == names && g_str_has_prefix(*name, "process ")))
                continue;
            if (!g_hash_table_contains(known, *name))
                g_hash_table_insert(known, g_strdup(*name), read_frame(stacks, *name));
            g_ptr_array_add(frames, g_hash_table_lookup(known, *name));
        }
        stacks_add(stacks, frames, weight);
    }
}

static bool has_frame(const Stack *stack, FrameTest test, const void *data) {
    for (size_t i = 0; i < stack->frames->len; i++)
        if (test(stack->frames->pdata[i], data))
            return true;
    return false;
}

double stacks_weight_where(const Stacks *stacks, FrameTest test, const void *data) {
    double weight = 0;
    for (size_t i = 0; i < stacks->stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks->stacks, Stack, i);
        weight += has_frame(stack, test, data) ? stack->weight : 0;
    }
    return weight;
}

bool frame_is_own(const Frame *frame, G_GNUC_UNUSED const void *unused) {
    return frame->is_own;
}

/* The names of the functions above the outermost frame for which `test` holds. A name in brackets only says
 * that the function is unknown. */
static GHashTable *callers_of(const Stacks *stacks, FrameTest test, const void *data) {
    GHashTable *callers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < stacks->stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks->stacks, Stack, i);
        if (!has_frame(stack, test, data))
            continue;
        for (Frame **frame = (Frame **)stack->frames->pdata; !test(*frame, data); frame++)
            if (*(*frame)->function != '[')
                g_hash_table_add(callers, (*frame)->function);
    }
    return callers;
}

bool stacks_show_callers(const Stacks *stacks, FrameTest test, const void *data) {
    g_autoptr(GHashTable) callers = callers_of(stacks, test, data);
    return g_hash_table_size(callers) > 0;
}

static bool is_among(const Frame *frame, const void *functions) {
    return g_hash_table_contains((GHashTable *)functions, frame->function);
}

void stacks_keep_inside(Stacks *stacks, FrameTest test, const void *data, bool keeps_unplaced) {
    g_autoptr(GHashTable) callers = callers_of(stacks, test, data);
    stacks->total = 0;
    for (size_t i = stacks->stacks->len; i-- > 0;) {
        const Stack *stack = &g_array_index(stacks->stacks, Stack, i);
        if (has_frame(stack, test, data) ||
            (keeps_unplaced && has_frame(stack, frame_is_own, NULL) && !has_frame(stack, is_among, callers)))
            stacks->total += stack->weight;
        else
            g_array_remove_index_fast(stacks->stacks, i);
    }
}
