#include "harness/fixed_time.h"

#include "base/text.h"

#define NUMBER "\\b\\d[\\d.,]{0,20} ?"
#define SECONDS "(?:s|secs?|seconds?)\\b"
#define WORK "(?:ops|operations|iterations|iters|runs|loops|requests|calls|events|transactions|hashes)"

static const char signs[] =
    /* "12.5 MB/s", "3k ops per second", "Requests/sec: 41" */
    NUMBER "(?:[a-z]{1,16} )?[a-z]{0,16}(?:/| per )" SECONDS "|[a-z]{2,20}(?:/| per )" SECONDS
           "[:= ]{1,20}\\d[\\d.,]{0,20}"
           /* "41 ns/op" */
           "|" NUMBER "(?:[mnpuµ]s|s)(?:/| per )(?:op|it|iter|iteration|call|loop)\\b"
           /* "for 3s", "10s test" */
           "|\\bfor \\d{1,4} ?" SECONDS "|\\b\\d{1,4} ?" SECONDS " test\\b"
           /* "52000 iterations in 2.00 s", with a round length */
           "|" NUMBER WORK " in \\d{1,4}(?:\\.0\\d{0,9})? ?" SECONDS;

char *fixed_time_sign(const char *output) {
    enum { MOST_SEARCHED = 1 << 16 };
    size_t length = strlen(output);
    /* A program announces its length at the start, and its figures at the end. */
    g_autofree char *ends =
        length > 2 * (size_t)MOST_SEARCHED
            ? g_strdup_printf("%.*s\n%s", MOST_SEARCHED, output, output + length - MOST_SEARCHED)
            : g_strdup(output);
    g_autofree char *text = text_clean(ends, strlen(ends));
    g_autoptr(GRegex) regex = g_regex_new(signs, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *sign = g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return sign ? text_code(sign, 80) : NULL;
}
