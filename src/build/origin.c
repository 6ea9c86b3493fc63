/* Each as_ function tries one kind of evidence that a file came from the project, the surest first:
 *
 * - Its bytes are those of one side's version of a file in which the sides differ.
 * - It stands where a file of the project's would be installed, or resembles one that neither side used.
 * - It names a tree or a changed source, as compilers make their output do.

 *
 * The weaker the evidence, the more it also asks that the change reached the sides in no other way. A file
 * that none of these explains may still be put to the test, by remake.h. */
#include "build/origin.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/glob.h"
#include "base/paths.h"

/* Files as short as this are alike by chance. */
enum { TELLING_BYTES = 32 };

/* A file that is being traced back. */
typedef struct {
    const SidesSeen *seen;
    const char *path;
    size_t bytes;
    bool is_fresh; /* it was written since the first of the builds began */
} Suspect;

/* Whether the file holds `word`, and not as a part of a longer name. */
static bool mentions(const char *path, const char *word) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *start = file ? g_mapped_file_get_contents(file) : NULL;
    size_t length = strlen(word);
    const char *end = start ? start + g_mapped_file_get_length(file) : NULL;
    for (const char *at = start; at && (at = memmem(at, end - at, word, length)); at++) {
        bool is_joined = *word != '/' && at > start && (g_ascii_isalnum(at[-1]) || at[-1] == '_');
        if (!is_joined && (at + length == end || !(g_ascii_isalnum(at[length]) || at[length] == '-')))
            return true;
    }
    return false;
}

/* A benchmark may well read a release of its own project, or data from the checkout that the change edits.
 * Then it uses its own files too. */
static bool copy_matters(const Suspect *suspect, Side wronged, const char *relative) {
    const SidesSeen *seen = suspect->seen;
    bool is_namesake = same(basename(relative), basename(suspect->path)),
         is_code = file_is_code(suspect->path);
    if (!side_has(seen, wronged, relative))
        return suspect->is_fresh && is_code && !path_is_in_installation(suspect->path);
    if (suspect->is_fresh)
        return is_namesake || is_code || suspect->bytes > 1;
    if (!is_namesake)
        return is_code || suspect->bytes >= TELLING_BYTES;
    bool is_data = !is_code && strchr(basename(relative), '.');
    return is_data ? !side_used_a_difference(seen, wronged) : !side_used(seen, wronged, relative);
}

/* It holds the bytes of one side's version of a file in which the sides differ. */
static char *as_copy(const Suspect *suspect, Side owner) {
    const GPtrArray *candidates = inventory_sized(suspect->seen->inventory, suspect->bytes);
    for (size_t i = 0; suspect->bytes > 0 && i < candidates->len; i++) {
        const char *relative = candidates->pdata[i];
        g_autofree char *version = side_path(suspect->seen, owner, relative);
        if (files_equal(version, suspect->path) && inventory_differs(suspect->seen->inventory, relative) &&
            copy_matters(suspect, !owner, relative))
            return g_strdup_printf("is a copy of the %s's '%s'", side_words[owner], relative);
    }
    return NULL;
}

static GStrv lines_of(const char *path) {
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

/* Whether at least half of each file's lines are in the other. Short lines say nothing. */
static bool are_alike(const char *one, const char *other) {
    g_auto(GStrv) first = lines_of(one), second = lines_of(other);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count = 0, common = 0;
    for (char **line = first; *line; line++)
        if (strlen(g_strstrip(*line)) > 8 && **line != '#')
            g_hash_table_add(known, *line);
    for (char **line = second; *line; line++) {
        count += strlen(g_strstrip(*line)) > 8 && **line != '#';
        common += g_hash_table_contains(known, *line);
    }
    return common > 0 && 2 * common >= MAX(count, g_hash_table_size(known));
}

/* It is named like code in which the sides differ and which neither used: an older copy, or one that its
 * installer has changed. */
static char *as_namesake(const Suspect *suspect) {
    const SidesSeen *seen = suspect->seen;
    const GPtrArray *candidates = inventory_named(seen->inventory, basename(suspect->path));
    for (size_t i = 0; i < candidates->len; i++) {
        const char *relative = candidates->pdata[i];
        g_autofree char *own = side_path(seen, SIDE_HEAD, relative);
        if (!is_unused(seen, relative) || !side_has(seen, SIDE_HEAD, relative) ||
            !(suspect->is_fresh || side_has(seen, SIDE_BASE, relative)) ||
            !inventory_differs(seen->inventory, relative))
            continue;
        bool is_installed = suspect->is_fresh
                                ? !path_is_in_installation(suspect->path) || path_is_systems(suspect->path)
                                : !path_is_in_installation(suspect->path);
        bool is_program = file_is_compiled(suspect->path)
                              ? file_is_compiled(own)
                              : access(own, X_OK) == 0 && access(suspect->path, X_OK) == 0;
        if ((is_installed && is_program) || (!file_is_compiled(own) && are_alike(own, suspect->path)))
            return g_strdup_printf("stands in for the project's '%s'", relative);
    }
    return NULL;
}

/* Debug information, run paths and launcher scripts all say where they were built. */
static char *as_built_here(const Suspect *suspect) {
    const SidesSeen *seen = suspect->seen;
    const char *checkout = seen->builds[SIDE_HEAD]->checkout;
    bool is_program = access(suspect->path, X_OK) == 0 && !path_is_in_installation(suspect->path);
    if (!suspect->is_fresh && !is_program)
        return NULL;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (mentions(suspect->path, seen->builds[side]->path))
            return g_strdup_printf("was built in the %s's tree", side_words[side]);
    if (checkout && !path_within(checkout, suspect->path) && is_program && file_is_compiled(suspect->path) &&
        mentions(suspect->path, checkout))
        return g_strdup("was built in your checkout");
    return NULL;
}

/* "parse" for parse.c, libparse.so.1 and Parse.class. */
static char *stem_of(const char *path) {
    const char *name = basename(path);
    name += g_str_has_prefix(name, "lib") && strstr(name, ".so") ? strlen("lib") : 0;
    return g_ascii_strdown(name, strcspn(name, "."));
}

/* Whether the head used compiled code of its own that mentions `word`, or with NULL any at all. */
static bool head_compiled(const SidesSeen *seen, const char *word) {
    g_autoptr(GList) paths = footprint_paths(seen->footprints[SIDE_HEAD]);
    for (const GList *path = paths; path; path = path->next)
        if (!footprint_use(seen->footprints[SIDE_BASE], path->data) && file_is_compiled(path->data) &&
            (!word || mentions(path->data, word)))
            return true;
    return false;
}

/* A changed source that reached the sides in no other way leads to it. A program that is older than the
 * builds counts only where the head has none of its own. */
static char *as_product(const Suspect *suspect) {
    const SidesSeen *seen = suspect->seen;
    bool is_compiled = file_is_compiled(suspect->path);
    bool is_program =
        is_compiled && access(suspect->path, X_OK) == 0 && !strstr(basename(suspect->path), ".so");
    if (path_is_in_installation(suspect->path) ||
        !(suspect->is_fresh || (is_program && !head_compiled(seen, NULL))))
        return NULL;
    g_autofree char *stem = stem_of(suspect->path);
    const GPtrArray *changes = inventory_changes(seen->inventory);
    for (size_t i = 0; i < changes->len; i++) {
        const char *source = changes->pdata[i];
        if (is_prose_or_setting(source) || !is_unused(seen, source))
            continue;
        g_autofree char *source_stem = stem_of(source);
        bool is_named = same(stem, source_stem) && (suspect->is_fresh || needs_compiling(source));
        bool is_held = is_compiled && needs_compiling(source) && mentions(suspect->path, basename(source));
        if ((is_named || is_held) && !head_compiled(seen, basename(source)))
            return g_strdup_printf("was built from '%s'", source);
    }
    return NULL;
}

/* The module's path below the entry of sys.path that gave it, if that is an installation. */
static const char *installed_name(const char *path) {
    const char *packages = g_strrstr(path, "-packages/");
    const char *name = packages ? packages + strlen("-packages/") : NULL,
               *egg = name ? strstr(name, ".egg/") : NULL;
    return egg ? egg + strlen(".egg/") : name;
}

char *origin_of_module(const Build *build, const Suite *suite, const char *path) {
    static const char *const layouts[] = {".", "src", "lib", "python"};
    const char *name = g_str_has_suffix(path, ".py") ? installed_name(path) : NULL;
    g_autofree char *folder = build_folder(build, suite);
    for (size_t i = 0; name && i < 2 * G_N_ELEMENTS(layouts); i++) {
        g_autofree char *root = g_canonicalize_filename(layouts[i / 2], i % 2 ? folder : build->path);
        g_autofree char *own = g_build_filename(root, name, NULL);
        if (access(own, F_OK) == 0)
            return g_steal_pointer(&own);
    }
    return NULL;
}

/* Whether a folder of the tree is one that a Python package is built from. */
static bool is_import_root(const SidesSeen *seen, const char *folder) {
    static const char *const signs[] = {"pyproject.toml", "setup.py", "setup.cfg"};
    g_autofree char *init = g_build_filename(folder, "__init__.py", NULL);
    bool is_layout = g_str_has_suffix(folder, "/src/") || g_str_has_suffix(folder, "/lib/") ||
                     g_str_has_suffix(folder, "/python/");
    for (size_t i = 0; !side_has(seen, SIDE_HEAD, init) && i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *beside = g_build_filename(folder, signs[i], NULL),
                        *above = g_build_filename(folder, "..", signs[i], NULL);
        if (side_has(seen, SIDE_HEAD, beside) || (is_layout && side_has(seen, SIDE_HEAD, above)))
            return true;
    }
    return false;
}

/* Whatever the change is, an installed package may hold code that was compiled from it. The packages of a
 * repository that has several count only if the change is inside them. */
static char *as_installed_module(const Suspect *suspect) {
    const SidesSeen *seen = suspect->seen;
    g_autofree char *own = origin_of_module(seen->builds[SIDE_HEAD], seen->suites[SIDE_HEAD], suspect->path);
    const char *name = installed_name(suspect->path);
    if (own && !footprint_use(seen->footprints[SIDE_HEAD], own))
        return g_strdup_printf("is an installed copy of the project's '%s'", name);
    const GPtrArray *candidates = name ? inventory_named(seen->inventory, basename(name)) : NULL;
    for (size_t i = 0; candidates && i < candidates->len; i++) {
        const char *relative = candidates->pdata[i];
        if (!g_str_has_suffix(relative, name) || !is_unused(seen, relative))
            continue;
        g_autofree char *root = g_strndup(relative, strlen(relative) - strlen(name));
        if (!g_str_has_suffix(root, "/") || !is_import_root(seen, root))
            continue;
        g_autofree char *package = g_strndup(relative, strlen(root) + strcspn(name, "/"));
        const GPtrArray *changes = inventory_changes(seen->inventory);
        for (size_t j = 0; j < changes->len; j++)
            if (path_within(package, changes->pdata[j]) ||
                (g_str_has_prefix(changes->pdata[j], root) && needs_compiling(changes->pdata[j])))
                return g_strdup_printf("is an installed copy of the project's '%s'", relative);
    }
    return NULL;
}

/* What a server goes on to load is not seen, so a copy of any script of the project's counts. */
static char *as_copied_server(const Suspect *suspect) {
    const SidesSeen *seen = suspect->seen;
    if (!(footprint_use(seen->footprints[SIDE_HEAD], suspect->path) & USE_SERVED) ||
        file_is_elf(suspect->path))
        return NULL;
    const GPtrArray *candidates = inventory_sized(seen->inventory, suspect->bytes);
    for (size_t i = 0; suspect->bytes >= TELLING_BYTES && i < candidates->len; i++) {
        g_autofree char *own = side_path(seen, SIDE_HEAD, candidates->pdata[i]);
        if (files_equal(own, suspect->path) && !globs_match_path(seen->policy->harness, candidates->pdata[i]))
            return g_strdup_printf("a server runs, and which is a copy of '%s'",
                                   (char *)candidates->pdata[i]);
    }
    return NULL;
}

static bool suspect_init(Suspect *suspect, const SidesSeen *seen, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *suspect = (Suspect){seen, path, status.st_size,
                         written_since(path, seen->builds[SIDE_BASE]->started) ||
                             written_since(path, seen->builds[SIDE_HEAD]->started)};
    return true;
}

char *origin_in_project(const SidesSeen *seen, const char *path) {
    static char *(*const tests_of_code[])(const Suspect *) = {as_installed_module, as_namesake, as_built_here,
                                                              as_product, as_copied_server};
    Suspect suspect;
    if (!suspect_init(&suspect, seen, path) || (path_is_systems(path) && !suspect.is_fresh &&
                                                !installed_name(path) && !strstr(path, "/node_modules/")))
        return NULL;
    char *why = NULL;
    for (Side side = 0; !why && side < SIDE_COUNT; side++)
        why = as_copy(&suspect, side);
    bool is_code = !why && file_is_code(path);
    for (size_t i = 0; is_code && !why && i < G_N_ELEMENTS(tests_of_code); i++)
        why = tests_of_code[i](&suspect);
    return why;
}

char *origin_in_other_side(const SidesSeen *seen, Side side, const char *path) {
    const char *relative = path_within(seen->builds[side]->path, path);
    Suspect suspect;
    if (!build_wrote(seen->builds[side], path) || !side_used(seen, !side, relative) ||
        !suspect_init(&suspect, seen, path) || !file_is_code(path) ||
        inventory_differs(seen->inventory, relative))
        return NULL;
    /* A file that the change adds or removes is no version of anything. */
    suspect.is_fresh = false;
    g_autofree char *own = as_copy(&suspect, side);
    return own ? NULL : as_copy(&suspect, !side);
}
