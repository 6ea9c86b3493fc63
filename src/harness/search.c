#include "harness/search.h"

#include <sys/resource.h>

/* PCRE counts steps afresh at each place where a match might start, and cannot be interrupted. So each call
 * is anchored and skips at most this many characters itself, which puts the whole call under
 * the step limit. */
enum { WINDOW = 256 };

/* Before 2.73.2 GLib uses PCRE1, which recurses on the stack for each repeat of a group (pcrestack(3)). A
 * level takes about 500 bytes, and is allowed twice that. PCRE2 uses the heap, where the step limit is bound
 * enough. */
static unsigned deepest_match(void) {
    const rlim_t level_bytes = 1024, usual_stack = 8 << 20;
    struct rlimit stack = {usual_stack};
    if (!glib_check_version(2, 73, 2))
        return LIMIT_PATTERN_STEPS;
    getrlimit(RLIMIT_STACK, &stack);
    return MIN(stack.rlim_cur, usual_stack) / level_bytes;
}

bool search_init(Search *search, const char *source, const char *text, clock_t deadline, GError **error) {
    *search = (Search){text, strlen(text), deadline, .stuck_at = -1};
    if (!g_utf8_validate(source, -1, NULL))
        return fail(error, "the regular expression is not UTF-8 text");
    /* "\E(?x)\n" closes a quotation or a comment that the user left open. */
    g_autofree char *bounded =
        g_strdup_printf("(*LIMIT_MATCH=%d)(*LIMIT_RECURSION=%u)\\G(?s:.{0,%d}?)\\K(?:%s\\E(?x)\n)",
                        LIMIT_PATTERN_STEPS, deepest_match(), WINDOW - 1, source);
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_DUPNAMES;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GRegex) alone = g_regex_new(source, flags, 0, &problem);
    search->regex = alone ? g_regex_new(bounded, flags | G_REGEX_ANCHORED, 0, &problem) : NULL;
    if (search->regex)
        return true;
    const char *cause = g_strrstr(problem->message, ": ");
    return fail(error, "'%s' is not a regular expression: %s", source, cause ? cause + 2 : problem->message);
}

void search_clear(Search *search) {
    g_clear_pointer(&search->match, g_match_info_free);
    g_clear_pointer(&search->regex, g_regex_unref);
}

static int skip_characters(const Search *search, int offset, int count) {
    for (; count > 0 && offset < search->length; count--)
        offset = g_utf8_next_char(search->text + offset) - search->text;
    return offset;
}

/* PCRE checks the encoding of all the text that it is shown, so it is shown more only when it reaches the
 * end. */
static bool match_in_window(Search *search, int from) {
    for (gint64 reach = 6 * WINDOW;; reach *= 8) {
        int end = MIN(from + reach, search->length);
        while ((search->text[end] & 0xc0) == 0x80)
            end++;
        g_autoptr(GError) problem = NULL;
        g_clear_pointer(&search->match, g_match_info_free);
        bool found = g_regex_match_full(search->regex, search->text, end, from,
                                        end < search->length ? G_REGEX_MATCH_PARTIAL_HARD : 0, &search->match,
                                        &problem);
        if (problem || clock() > search->deadline) {
            search->stuck_at = from;
            return false;
        }
        if (found || end == search->length || !g_match_info_is_partial_match(search->match))
            return found && g_match_info_fetch_pos(search->match, 0, &search->start, &search->end);
    }
}

void search_advance(Search *search) {
    int from = search->match && search->end <= search->start ? skip_characters(search, search->start, 1)
                                                             : search->end;
    for (; from < search->length && search->stuck_at < 0; from = skip_characters(search, from, WINDOW))
        if (match_in_window(search, from))
            return;
    g_clear_pointer(&search->match, g_match_info_free);
}

char *search_group(const Search *search, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(search->match, name);
    return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

Stretch search_stretch(const Search *search, const char *name) {
    int start = -1, end = -1;
    if (!g_match_info_fetch_named_pos(search->match, name, &start, &end) || start < 0)
        return (Stretch){0};
    Stretch stretch = {search->text + start, search->text + end};
    while (stretch.start < stretch.end && g_ascii_isspace(*stretch.start))
        stretch.start++;
    while (stretch.start < stretch.end && g_ascii_isspace(stretch.end[-1]))
        stretch.end--;
    return stretch.start < stretch.end ? stretch : (Stretch){0};
}
