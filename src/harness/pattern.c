#include "harness/reader.h"

#include "base/text.h"
#include "harness/directions.h"
#include "harness/formats.h"
#include "harness/near_misses.h"

typedef struct {
    const char *source;
    Search search;
    char *heading; /* the one in force */
    bool has_matched;
} Section;

typedef struct {
    const char *text;
    Section *sections;
    size_t section_count;
    ValueGroup group;
    Search pattern, near; /* the second finds the starts of lines that the first may have missed */
    NearMisses *misses;
    Rows *rows;
    char *previous_name;
    bool has_repeated_name;
} Scan;

static bool start_search(Search *search, const char *source, bool is_section, const char *text,
                         clock_t deadline, GError **error) {
    if (!search_init(search, source, text, deadline, error))
        return false;
    return is_section || strstr(source, "<value>") || strstr(source, "'value'") ||
           fail(error, "the pattern needs a group named value, as in 'took (?<value>[\\d.]+) (?<unit>ms)'");
}

bool pattern_check(const char *pattern, bool is_section, GError **error) {
    g_auto(Search) search = {0};
    return start_search(&search, pattern, is_section, "", 0, error);
}

static void scan_clear(Scan *scan) {
    for (size_t i = 0; i < scan->section_count; i++) {
        search_clear(&scan->sections[i].search);
        g_free(scan->sections[i].heading);
    }
    g_free(scan->sections);
    search_clear(&scan->pattern);
    search_clear(&scan->near);
    near_misses_free(scan->misses);
    g_free(scan->previous_name);
    rows_free(scan->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static unsigned line_at(const Scan *scan, int offset) {
    unsigned line = 0, column = 0;
    text_locate(scan->text, scan->text + offset, &line, &column);
    return line;
}

static void advance(Scan *scan, Search *search, const char *source) {
    search_advance(search);
    if (search->stuck_at >= 0)
        rows_refuse(scan->rows, line_at(scan, search->stuck_at),
                    "the regular expression '%s' takes too long here; start it with fixed text, avoid "
                    "a repeat inside a repeat such as (a+)+, write (?s:.*?) for (.|\\n)*?, or print less",
                    source);
}

/* The limit on time is for the user's own expressions. Returns how much was given back. */
static clock_t give_time_back(Scan *scan, clock_t since) {
    clock_t spent = clock() - since;
    scan->pattern.deadline += spent;
    for (size_t i = 0; i < scan->section_count; i++)
        scan->sections[i].search.deadline += spent;
    return spent;
}

static void advance_near(Scan *scan) {
    clock_t started = clock();
    search_advance(&scan->near);
    give_time_back(scan, started);
}

static void enter_section(Scan *scan, size_t level) {
    Section *section = &scan->sections[level];
    const GMatchInfo *match = section->search.match;
    char *heading = search_group(&section->search, "name");
    if (!heading)
        heading = g_match_info_fetch(match, g_match_info_get_match_count(match) > 1);
    replace_string(&section->heading, heading ? g_strstrip(heading) : NULL);
    section->has_matched = true;
    for (size_t inner = level + 1; inner < scan->section_count; inner++)
        replace_string(&scan->sections[inner].heading, NULL);
    advance(scan, &section->search, section->source);
}

static char *full_name(const Scan *scan, const Search *search) {
    g_autofree char *own = search_group(search, "name");
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i <= scan->section_count; i++) {
        const char *part = i < scan->section_count ? scan->sections[i].heading : own;
        if (part && *part)
            g_string_append_printf(name, "%s%s", name->len ? "/" : "", part);
    }
    return g_string_free(name, false);
}

static void add_match(Scan *scan) {
    const Search *search = &scan->pattern;
    g_autofree char *metric = search_group(search, "metric"), *name = full_name(scan, search);
    g_auto(PatternValue) value = {0};
    g_autoptr(GError) problem = NULL;
    if (!pattern_value_read(search, &scan->group, &value, &problem)) {
        rows_refuse(scan->rows, line_at(scan, search->start), "%s", problem->message);
        return;
    }
    near_misses_learn(scan->misses, search, &value);
    Result row = with_name_heeded(with_name_heeded(value.row, name), metric ? metric : "");
    row.metric = metric ? metric : row.metric;
    /* A name that comes back after others may be another benchmark under a heading that
     * no section matches. */
    rows_resume(scan->rows, name, NULL);
    scan->has_repeated_name |= rows_has(scan->rows, row.metric);
    if (rows_has(scan->rows, row.metric) && !same(name, scan->previous_name))
        rows_begin(scan->rows, name, NULL);
    if (isfinite(row.value))
        rows_add_repeat_or_step(scan->rows, row);
    else
        rows_stop_metric(scan->rows, row, STATUS_FAILED, "its value is not a finite number");
    replace_string(&scan->previous_name, g_steal_pointer(&name));
}

/* The section whose heading comes first, if that is no later than `place`; the outermost wins a tie. */
static Section *next_section(const Scan *scan, int place) {
    Section *first = NULL;
    for (size_t i = scan->section_count; i-- > 0;)
        if (scan->sections[i].search.match && scan->sections[i].search.start <= place) {
            first = &scan->sections[i];
            place = first->search.start;
        }
    return first;
}

/* Takes the headings, matches and near misses in their order. Other figures on a match's line are no misses.
 */
static void scan_text(Scan *scan) {
    for (int read_until = -1, line_end = -1;
         (scan->pattern.match || scan->near.match) && !rows_refused(scan->rows);) {
        const Search *pattern = &scan->pattern, *near = &scan->near;
        bool is_near = near->match && (!pattern->match || near->end < pattern->start);
        Section *section = next_section(scan, is_near ? near->start : pattern->start);
        if (section) {
            enter_section(scan, section - scan->sections);
        } else if (is_near) {
            if (near->end > line_end)
                line_end = strchrnul(scan->text + near->end, '\n') - scan->text;
            g_autofree char *name = full_name(scan, near);
            if (near->end > read_until && (!pattern->match || line_end < pattern->start))
                near_misses_add(scan->misses, near, name);
            advance_near(scan);
        } else {
            clock_t started = clock();
            add_match(scan);
            scan->near.deadline += give_time_back(scan, started);
            if (pattern->end > read_until)
                read_until = strchrnul(scan->text + MAX(0, pattern->end - 1), '\n') - scan->text;
            advance(scan, &scan->pattern, scan->group.source);
        }
    }
}

/* Without its headings, different benchmarks of one name were folded or numbered. */
static void report_idle_sections(const Scan *scan) {
    for (size_t i = 0; i < scan->section_count; i++)
        if (!scan->sections[i].has_matched && !scan->sections[i].search.match)
            rows_report(scan->rows, scan->has_repeated_name ? ISSUE_SETTING_UNMATCHED : ISSUE_SETTING_IDLE,
                        NULL, "The `sections` entry `%.200s` matches no line%s.", scan->sections[i].source,
                        scan->has_repeated_name ? ", so benchmarks of one name were not told apart" : "");
}

/* A copy with plain spaces for no-break ones, except between digits, where they group thousands. NULL if the
 * text has none, or the pattern asks for them. */
static char *with_plain_spaces(const char *text, const char *pattern) {
    static const char no_break[] = "\u00a0";
    if (!strstr(text, no_break) || strstr(pattern, no_break) || strcasestr(pattern, "a0"))
        return NULL;
    GString *plain = g_string_new(NULL);
    for (const char *at; (at = strstr(text, no_break)); text = at + strlen(no_break)) {
        g_string_append_len(plain, text, at - text);
        bool groups = at > text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[strlen(no_break)]);
        g_string_append(plain, groups ? no_break : " ");
    }
    return g_string_free(g_string_append(plain, text), false);
}

Results *pattern_read(const char *text, const ReadOptions *options, GError **error) {
    if (!options->pattern) {
        fail(error, "the format 'pattern' needs a pattern, such as 'took (?<value>[\\d.]+) (?<unit>ms)'");
        return NULL;
    }
    g_autofree char *plain = with_plain_spaces(text, options->pattern);
    text = plain ? plain : text;
    size_t count = options->sections ? g_strv_length((char **)options->sections) : 0;
    clock_t allowed = LIMIT_PATTERN_SECONDS * CLOCKS_PER_SEC, deadline = clock() + allowed;
    g_auto(Scan) scan = {text,
                         g_new0(Section, count),
                         count,
                         value_group_of(options->pattern),
                         .misses = near_misses_new(text),
                         .rows = rows_new(options->name)};
    for (size_t i = 0; i < count; i++) {
        Section *section = &scan.sections[i];
        section->source = options->sections[i];
        if (!start_search(&section->search, section->source, true, text, deadline, error))
            return NULL;
        advance(&scan, &section->search, section->source);
    }
    if (!start_search(&scan.pattern, options->pattern, false, text, deadline, error))
        return NULL;
    advance(&scan, &scan.pattern, options->pattern);
    g_autofree char *near = scan.pattern.match ? near_misses_source(&scan.group) : NULL;
    if (near && search_init(&scan.near, near, text, deadline + allowed, NULL))
        advance_near(&scan);
    scan_text(&scan);
    if (!rows_count(scan.rows))
        rows_refuse(scan.rows, 0,
                    "the pattern '%s' matches nothing; try it on the output with 'benchgate parse'",
                    options->pattern);
    near_misses_finish(scan.misses, scan.rows);
    if (scan.near.regex && scan.near.stuck_at >= 0)
        rows_report(scan.rows, ISSUE_RESULTS_UNREAD, NULL,
                    "it took too long to look for lines that the pattern missed; start it with fixed text");
    report_idle_sections(&scan);
    return rows_finish(scan.rows, "pattern", error);
}
