#include "measure/hashed_names.h"

#define STARTS "(?<![A-Za-z0-9])"
#define ENDS "(?![A-Za-z0-9])"
#define NO_WORD "(?![A-Z]?[a-z_-]+\\d*[./])"

static const char hashes[] =
    /* webpack, Parcel, Cargo and most others: hexadecimal, with a digit unless it is long */
    STARTS "(?:(?=[a-f]*\\d)[0-9a-f]{8,}|[a-f]{12,})" ENDS
    /* a short one of those, between dots */
    "|(?<=\\.)(?=[a-f]*\\d)[0-9a-f]{5,7}(?=\\.)"
    /* Vite, Rollup and esbuild: eight characters of base 64 or 32 before the extension */
    "|(?<=[A-Za-z0-9_\\])][-.])" NO_WORD "[\\w-]{8}(?=\\.)"
    /* Nuxt and SvelteKit: the same as the whole name, where that is no word in camel case */
    "|(?<![^/])(?!(?:[A-Z]?[a-z_-]{2,}+)+\\d*\\.|[A-Z_]+\\.[^j])[\\w-]{8}(?=\\.)"
    /* Next: a folder named by a build id */
    "|(?<=static/)" NO_WORD "[\\w-]{21}(?=/)";

char *path_without_hashes(const char *path) {
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(hashes, G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(regex, path, -1, 0, "[hash]", 0, NULL);
    return plain ? plain : g_strdup(path);
}
