#include "harness/documents.h"

#include "base/text.h"
#include "harness/reader.h"

/* Each failure may cost a pass over the rest of the text. */
enum { MOST_FAILURES = 8 };

void documents_clear(Documents *documents) {
    g_clear_error(&documents->damage);
}

/* Log lines such as "[1/5] Building" and "{x}" do not. */
static bool opens_document(const char *at) {
    if (*at != '{' && *at != '[')
        return false;
    const char *next = at + 1 + strspn(at + 1, " \t\n");
    return *next == (*at == '{' ? '"' : '{');
}

static const char *next_opening(const char *at, bool only_at_margin) {
    for (; *at; at += *at == '\n') {
        at += only_at_margin ? 0 : strspn(at, " \t");
        if (opens_document(at))
            break;
        const char *start = at;
        at = strchrnul(at, '\n');
        if (!only_at_margin && at > start && opens_document(at - 1))
            return at - 1;
    }
    return at;
}

/* Whether the bracket continues a document whose start is missing, as at the top of a log's last lines. */
static bool is_fragment(const char *text, const char *at) {
    while (at > text && g_ascii_isspace(at[-1]))
        at--;
    return at - text >= 2 && (at[-1] == '[' || memcmp(at - 2, "},", 2) == 0 || memcmp(at - 2, "\":", 2) == 0);
}

const char *find_telltale(const char *start, const char *end) {
    const char *quote = memchr(start, '"', end - start);
    for (const Format *const *format = formats; quote && *format; format++) {
        const char *telltale = (*format)->telltale;
        const char *found = telltale ? memmem(quote, end - quote, telltale, strlen(telltale)) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* Whether text that does not parse has a member that would have been a measurement, and is no log line. */
static bool hides_a_measurement(const char *start, const char *end) {
    enum { LONGEST_KEY = 60, MOST_KEYS = 1000 };
    bool has_measurement = false;
    const char *at = start;
    for (unsigned keys = 0; keys < MOST_KEYS && (at = memmem(at, end - at, "\":", 2)); keys++, at += 2) {
        const char *quote = memrchr(start, '"', at - start);
        g_autofree char *key =
            quote && at - quote < LONGEST_KEY ? g_strndup(quote + 1, at - quote - 1) : NULL;
        if (!key || same(key, "time"))
            continue;
        if (word_is_among(key, " level severity msg message event Action "))
            return false;
        Result meaning = metric_from_key(key, 1);
        has_measurement |=
            (meaning.better != BETTER_UNKNOWN && !same(meaning.unit, "B")) || same(key, "value");
    }
    return has_measurement;
}

static cJSON *parse_at(Documents *documents, const char *start, GError **error) {
    documents->start = documents->cursor = start;
    if (!is_fragment(documents->text, start))
        return json_parse_next(documents->text, &documents->cursor, error);
    unsigned line = 0, column = 0;
    text_locate(documents->text, start, &line, &column);
    fail(error, "%u:%u: this JSON lacks its start", line, column);
    return NULL;
}

cJSON *documents_next(Documents *documents) {
    const char *start = next_opening(documents->cursor, false);
    for (; *start && !documents->damaged_a_harness; start = documents->cursor) {
        g_autoptr(GError) problem = NULL;
        cJSON *document = parse_at(documents, start, &problem);
        documents->is_cut_short = error_is(problem, ERROR_CUT_SHORT);
        if (document)
            return document;
        /* Indented lines are the damaged document's own parts. */
        const char *line_end = strchrnul(start, '\n');
        bool goes_on = ++documents->failures < MOST_FAILURES;
        documents->cursor = goes_on ? next_opening(line_end, true) : strchr(line_end, '\0');
        documents->damaged_a_harness = find_telltale(start, documents->cursor);
        if (!documents->lost && hides_a_measurement(start, documents->cursor))
            documents->lost = start;
        if (!documents->damage || documents->damaged_a_harness) {
            g_clear_error(&documents->damage);
            documents->damage = g_steal_pointer(&problem);
        }
    }
    return NULL;
}
