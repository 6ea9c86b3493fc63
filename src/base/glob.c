#include "base/glob.h"

#include <fnmatch.h>

bool glob_matches_name(const char *glob, const char *name) {
    return g_pattern_match_simple(glob, name);
}

static bool segments_match(char **glob, char **path, bool is_folder) {
    if (!*glob || !**glob)
        return true;
    if (!*path)
        return is_folder;
    bool spans_folders = g_str_has_prefix(*glob, "**") && segments_match(glob, path + 1, is_folder);
    if (same(*glob, "**"))
        return spans_folders || segments_match(glob + 1, path, is_folder);
    return spans_folders || (fnmatch(*glob, *path, 0) == 0 && segments_match(glob + 1, path + 1, is_folder));
}

static bool glob_matches_path(const char *glob, const char *path, bool is_folder);

/* For a glob with `{a,b}` from `open` to `close`. */
static bool any_choice_matches(const char *glob, const char *open, const char *close, const char *path,
                               bool is_folder) {
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        g_autofree char *one = g_strdup_printf("%.*s%.*s%s", (int)(open - glob), glob,
                                               (int)strcspn(choice, ",}"), choice, close + 1);
        if (glob_matches_path(one, path, is_folder))
            return true;
    }
    return false;
}

/* Each pair of braces multiplies the work, so a glob with many is taken as it stands. */
static bool has_few_choices(const char *glob) {
    enum { MOST_COMMAS = 16 };
    size_t commas = 0;
    for (; *glob; glob++)
        commas += *glob == ',';
    return commas <= MOST_COMMAS;
}

static bool glob_matches_path(const char *glob, const char *path, bool is_folder) {
    const char *open = strchr(glob, '{'), *close = open ? strchr(open, '}') : NULL;
    if (close && memchr(open, ',', close - open) && has_few_choices(glob))
        return any_choice_matches(glob, open, close, path, is_folder);
    glob += g_str_has_prefix(glob, "./") ? 2 : *glob == '/';
    g_auto(GStrv) glob_segments = g_strsplit(same(glob, ".") ? "" : glob, "/", -1);
    g_auto(GStrv) path_segments = g_strsplit(path, "/", -1);
    return segments_match(glob_segments, path_segments, is_folder);
}

bool globs_match_path(char *const *globs, const char *path) {
    bool matched = globs && *globs && **globs == '!';
    for (; globs && *globs; globs++) {
        bool excludes = **globs == '!';
        if (glob_matches_path(*globs + excludes, path, false))
            matched = !excludes;
    }
    return matched;
}

bool globs_match_any(char *const *globs, char *const *paths) {
    for (; paths && *paths; paths++)
        if (globs_match_path(globs, *paths))
            return true;
    return false;
}

bool glob_reaches_into(const char *glob, const char *folder) {
    return *glob != '!' && glob_matches_path(glob, folder, true);
}
