#include "harness/reader.h"

#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "harness/formats.h"

/* PCRE counts steps afresh at each place where a match might start, and cannot be interrupted. So each call
 * is anchored and skips at most this many characters itself, which puts the whole call under
 * the step limit. */
enum { WINDOW = 256 };

/* A regex and its next match in the text. */
typedef struct {
    const char *source;
    GRegex *regex;
    GMatchInfo *match; /* NULL when there are no more */
    int start, end;
    char *heading; /* for a section, the one in force */
} Search;

typedef struct {
    const char *text;
    int length;
    clock_t deadline; /* in CPU time, so that a busy machine does not use it up */
    Search *searches; /* the sections, and last the pattern */
    size_t sections;
    Rows *rows;
    char *previous_name;
} Scan;

static GRegex *compile(const char *source, bool is_section, GError **error) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(GRegex) alone = NULL;
    if (!g_utf8_validate(source, -1, NULL)) {
        fail(error, "the regular expression is not UTF-8 text");
        return NULL;
    }
    /* "\E(?x)\n" closes a quotation or a comment that the user left open. */
    g_autofree char *bounded = g_strdup_printf("(*LIMIT_MATCH=%d)\\G(?s:.{0,%d}?)\\K(?:%s\\E(?x)\n)",
                                               LIMIT_PATTERN_STEPS, WINDOW - 1, source);
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_DUPNAMES;
    alone = g_regex_new(source, flags, 0, &problem);
    g_autoptr(GRegex) regex = alone ? g_regex_new(bounded, flags | G_REGEX_ANCHORED, 0, &problem) : NULL;
    if (!regex) {
        const char *cause = g_strrstr(problem->message, ": ");
        fail(error, "'%s' is not a regular expression: %s", source, cause ? cause + 2 : problem->message);
        return NULL;
    }
    if (!is_section && !strstr(source, "<value>") && !strstr(source, "'value'")) {
        fail(error, "the pattern needs a group named value, as in 'took (?<value>[\\d.]+) (?<unit>ms)'");
        return NULL;
    }
    return g_steal_pointer(&regex);
}

bool pattern_check(const char *pattern, bool is_section, GError **error) {
    g_autoptr(GRegex) regex = compile(pattern, is_section, error);
    return regex;
}

static void scan_clear(Scan *scan) {
    for (size_t i = 0; i <= scan->sections; i++) {
        g_clear_pointer(&scan->searches[i].match, g_match_info_free);
        g_clear_pointer(&scan->searches[i].regex, g_regex_unref);
        g_free(scan->searches[i].heading);
    }
    g_free(scan->searches);
    g_free(scan->previous_name);
    rows_free(scan->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static unsigned line_at(const Scan *scan, int offset) {
    unsigned line = 0, column = 0;
    text_locate(scan->text, scan->text + offset, &line, &column);
    return line;
}

static int skip_characters(const Scan *scan, int offset, int count) {
    for (; count > 0 && offset < scan->length; count--)
        offset = g_utf8_next_char(scan->text + offset) - scan->text;
    return offset;
}

/* PCRE checks the encoding of all the text that it is shown, so it is shown more only when it reaches the
 * end. */
static bool match_in_window(Scan *scan, Search *search, int from) {
    for (gint64 reach = 6 * WINDOW;; reach *= 8) {
        int end = MIN(from + reach, scan->length);
        while ((scan->text[end] & 0xc0) == 0x80)
            end++;
        g_autoptr(GError) problem = NULL;
        g_clear_pointer(&search->match, g_match_info_free);
        bool found =
            g_regex_match_full(search->regex, scan->text, end, from,
                               end < scan->length ? G_REGEX_MATCH_PARTIAL_HARD : 0, &search->match, &problem);
        if (problem || clock() > scan->deadline) {
            rows_refuse(scan->rows, line_at(scan, from),
                        "the regular expression '%s' takes too long here; start it with fixed text, avoid "
                        "a repeat inside a repeat such as (a+)+, or print less",
                        search->source);
            return false;
        }
        if (found || end == scan->length || !g_match_info_is_partial_match(search->match))
            return found && g_match_info_fetch_pos(search->match, 0, &search->start, &search->end);
    }
}

static void advance(Scan *scan, Search *search) {
    int from =
        search->match && search->end <= search->start ? skip_characters(scan, search->start, 1) : search->end;
    for (; from < scan->length && !rows_refused(scan->rows); from = skip_characters(scan, from, WINDOW))
        if (match_in_window(scan, search, from))
            return;
    g_clear_pointer(&search->match, g_match_info_free);
}

/* Trimmed; NULL if the group is absent or empty. */
static char *group(const Search *search, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(search->match, name);
    return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

static void enter_section(Scan *scan, size_t level) {
    Search *section = &scan->searches[level];
    char *heading = group(section, "name");
    if (!heading)
        heading = g_match_info_fetch(section->match, g_match_info_get_match_count(section->match) > 1);
    replace_string(&section->heading, heading ? g_strstrip(heading) : NULL);
    for (size_t inner = level + 1; inner < scan->sections; inner++)
        replace_string(&scan->searches[inner].heading, NULL);
}

static char *full_name(const Scan *scan) {
    g_autofree char *own = group(&scan->searches[scan->sections], "name");
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i <= scan->sections; i++) {
        const char *part = i < scan->sections ? scan->searches[i].heading : own;
        if (part && *part)
            g_string_append_printf(name, "%s%s", name->len ? "/" : "", part);
    }
    return g_string_free(name, false);
}

/* The value may carry its own unit: "12 ms", or "1m3.5s" as the shell's `time` prints it. */
static bool read_value(const char *value, const char *unit, Result *row) {
    Figure figure = {NAN};
    const char *rest = is_non_finite_word(value) ? "" : figure_parse(value, false, &figure);
    rest = rest ? rest + strspn(rest, " ") : NULL;
    rest = same(rest, ".") || same(rest, ",") ? "" : rest;
    if (rest && (!*rest || (!unit && !strpbrk(rest, G_CSET_DIGITS)))) {
        *row = metric_in_unit(figure.value, figure.rounding, *rest ? rest : unit);
        return true;
    }
    g_autofree char *span = g_strconcat(value, unit, NULL);
    *row = metric_time(0);
    return duration_parse(span, &row->value);
}

static void add_match(Scan *scan) {
    const Search *search = &scan->searches[scan->sections];
    g_autofree char *value = group(search, "value"), *unit = group(search, "unit");
    g_autofree char *metric = group(search, "metric"), *name = full_name(scan);
    Result row = {0};
    if (!value || !read_value(value, unit, &row)) {
        g_autofree char *shown = text_printable(value ? value : "", 60);
        rows_refuse(scan->rows, line_at(scan, search->start),
                    "the pattern's value '%s' is not a number; make its group match only the number", shown);
        return;
    }
    row.metric = metric ? metric : row.metric;
    /* A name that comes back after others may be another benchmark under a heading that
     * no section matches. */
    rows_resume(scan->rows, name, NULL);
    if (rows_has(scan->rows, row.metric) && !same(name, scan->previous_name))
        rows_begin(scan->rows, name, NULL);
    if (isfinite(row.value))
        rows_add(scan->rows, row);
    else
        rows_stop(scan->rows, row, STATUS_FAILED, "its value is not a finite number");
    replace_string(&scan->previous_name, g_steal_pointer(&name));
}

/* The plain text with which the pattern starts, if the value comes straight after it; otherwise NULL. Only
 * then can a line that does not match be told from a log line. */
static char *value_label(const char *pattern) {
    enum { SHORTEST_LABEL = 4 };
    pattern += *pattern == '^';
    size_t length = strcspn(pattern, "\\.^$|?*+()[{\n");
    return length >= SHORTEST_LABEL && after_prefix(pattern + length, "(?<value>")
               ? g_strndup(pattern, length)
               : NULL;
}

/* Counts where, between two matches, the label has a number after it that is cut off or runs into other text.
 * A whole number before another word, as in "took 3 attempts", is taken to be left out on purpose. */
static void count_unread(const Scan *scan, int from, int to) {
    const char *source = scan->searches[scan->sections].source, *end = scan->text + to;
    g_autofree char *label = value_label(source);
    for (const char *at = scan->text + from;
         label && at < end && (at = memmem(at, end - at, label, strlen(label)));) {
        const char *line = at;
        while (line > scan->text && line[-1] != '\n')
            line--;
        Figure figure;
        const char *rest = figure_parse(at + strlen(label), false, &figure);
        if (rest && *rest != ' ' && (*source != '^' || at == line))
            rows_unread(scan->rows, line);
        at = strchrnul(at, '\n');
    }
}

/* The search whose match comes first; the outermost wins a tie. */
static size_t earliest(const Scan *scan) {
    size_t first = scan->sections;
    for (size_t i = scan->sections; i-- > 0;)
        if (scan->searches[i].match && scan->searches[i].start <= scan->searches[first].start)
            first = i;
    return first;
}

Results *pattern_read(const char *text, const ReadOptions *options, GError **error) {
    if (!options->pattern) {
        fail(error, "the format 'pattern' needs a pattern, such as 'took (?<value>[\\d.]+) (?<unit>ms)'");
        return NULL;
    }
    size_t sections = options->sections ? g_strv_length((char **)options->sections) : 0;
    g_auto(Scan) scan = {text,
                         strlen(text),
                         clock() + LIMIT_PATTERN_SECONDS * CLOCKS_PER_SEC,
                         g_new0(Search, sections + 1),
                         sections,
                         rows_new(options->name)};
    for (size_t i = 0; i <= sections; i++) {
        Search *search = &scan.searches[i];
        search->source = i < sections ? options->sections[i] : options->pattern;
        if (!(search->regex = compile(search->source, i < sections, error)))
            return NULL;
        advance(&scan, search);
    }
    int read_until = 0;
    while (scan.searches[sections].match && !rows_refused(scan.rows)) {
        size_t next = earliest(&scan);
        if (next < sections) {
            enter_section(&scan, next);
        } else {
            count_unread(&scan, read_until, scan.searches[next].start);
            add_match(&scan);
            read_until = scan.searches[next].end;
        }
        advance(&scan, &scan.searches[next]);
    }
    count_unread(&scan, read_until, scan.length);
    if (!rows_count(scan.rows))
        rows_refuse(scan.rows, 0,
                    "the pattern '%s' matches nothing; try it on the output with 'benchgate parse'",
                    options->pattern);
    return rows_finish(scan.rows, "pattern", error);
}
