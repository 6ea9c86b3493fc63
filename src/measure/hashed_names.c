#include "measure/hashed_names.h"

#define NO_WORD "(?!(?:[A-Z]?[a-z_-]+|(?:[A-Z][a-z]{2,})+)\\d*[./])"

/* `TEST` is what eight characters of base 64 or 32 must pass. */
#define HASHES(TEST)                                                                                         \
    /* webpack, Parcel, Cargo and most others: hexadecimal, with a digit unless it is long */                \
    "(?<![A-Za-z0-9])(?:(?=[a-f]*\\d)[0-9a-f]{8,}|[a-f]{12,})(?![A-Za-z0-9])" /* a short one of those,       \
                                                                                 between dots */             \
    "|(?<=\\.)(?=[a-f]*\\d)[0-9a-f]{5,7}(?=\\.)" /* Vite, Rollup and esbuild: before the extension */        \
    "|(?<=[A-Za-z0-9_\\])][-.])" TEST "[\\w-]{8}(?=\\.)" /* Nuxt and SvelteKit: the whole name */            \
    "|(?<=_nuxt/|immutable/chunks/)[\\w-]{8}(?=\\.)"     /* Next: a folder named by a build id */            \
    "|(?<=static/)" NO_WORD "[\\w-]{21}(?=/)"

static char *replace_hashes(GRegex **regex, const char *pattern, const char *path) {
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(*regex, path, -1, 0, "[hash]", 0, NULL);
    return plain ? plain : g_strdup(path);
}

char *path_without_hashes(const char *path) {
    static GRegex *regex;
    return replace_hashes(&regex, HASHES(NO_WORD), path);
}

char *path_without_possible_hashes(const char *path) {
    static GRegex *regex;
    return replace_hashes(&regex, HASHES(""), path);
}
