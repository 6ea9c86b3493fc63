#include "harness/near_misses.h"

#include "harness/metrics.h"
#include "harness/spelling.h"

enum { MOST_KEPT = 1000, LONGEST_TAIL = 100 };

typedef struct {
    const char *line, *figure;
    char *name, *metric;
    bool has_own_name;
} Miss;

struct NearMisses {
    const char *text;
    GArray *misses; /* Miss */
    /* Sets of what the matches have: their lines without the figures, and their units as spelt and as read.
     */
    GHashTable *shapes, *spelt_units, *units;
    Result model; /* the first match's metric and direction */
};

static void miss_clear(void *data) {
    g_free(((Miss *)data)->name);
    g_free(((Miss *)data)->metric);
}

static GHashTable *set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

NearMisses *near_misses_new(const char *text) {
    NearMisses *misses = g_new(NearMisses, 1);
    *misses = (NearMisses){text, g_array_new(false, false, sizeof(Miss)), set_new(), set_new(), set_new()};
    g_array_set_clear_func(misses->misses, miss_clear);
    return misses;
}

void near_misses_free(NearMisses *misses) {
    g_array_unref(misses->misses);
    g_hash_table_unref(misses->shapes);
    g_hash_table_unref(misses->spelt_units);
    g_hash_table_unref(misses->units);
    g_free(misses);
}

char *near_misses_source(const ValueGroup *group) {
    if (!group->is_at_top)
        return NULL;
    return g_strdup_printf("%.*s(?<![\\d.,])(?<value>)(?=[-+]?(?:\\d|(?i:nan|inf(?:inity)?)\\b))",
                           (int)(group->group - group->source), group->source);
}

static void append_words(GString *shape, const char *start, const char *end) {
    for (const char *at = start; at < end; at++)
        if (g_ascii_isalpha(*at) || *at & 0x80)
            g_string_append_c(shape, *at);
        else if (shape->len && shape->str[shape->len - 1] != ' ')
            g_string_append_c(shape, ' ');
}

/* The words of the line around a figure, without the numbers that differ from line to line. */
static char *shape_of(const char *text, Stretch figure) {
    GString *shape = g_string_new(NULL);
    append_words(shape, line_start_near(text, figure.start), figure.start);
    const char *end = figure.end;
    while (*end && *end != '\n' && (end - figure.end < LONGEST_TAIL || (*end & 0xc0) == 0x80))
        end++;
    append_words(shape, figure.end, end);
    return g_strstrip(g_string_free(shape, false));
}

static bool has_known_shape(const NearMisses *misses, Stretch figure) {
    g_autofree char *shape = shape_of(misses->text, figure);
    return g_hash_table_contains(misses->shapes, shape);
}

void near_misses_learn(NearMisses *misses, const Search *match, const PatternValue *value) {
    if (g_hash_table_size(misses->shapes) >= MOST_KEPT)
        return;
    if (!misses->model.metric)
        misses->model = (Result){.metric = value->row.metric, .better = value->row.better};
    g_hash_table_add(misses->shapes, shape_of(match->text, value->text));
    g_hash_table_add(misses->spelt_units, g_strdup(value->unit ? value->unit : ""));
    g_hash_table_add(misses->units, g_strdup(metric_in_unit(1, 0, value->unit).unit));
}

void near_misses_add(NearMisses *misses, const Search *match, const char *name) {
    const char *figure = match->text + match->end;
    Spelling spelling;
    /* A count, as in "took 3 attempts". */
    if (spelling_read(figure, &spelling) && spelling.end == spelling.number_end && !spelling.is_span &&
        (*spelling.end == ' ' || *spelling.end == '\n'))
        return;
    /* Past so many, those that are unlike every match are a log. */
    bool is_unlike = misses->misses->len >= MOST_KEPT && spelling_read(figure, &spelling) &&
                     !has_known_shape(misses, (Stretch){figure, spelling.end});
    if (is_unlike || misses->misses->len >= 2 * MOST_KEPT)
        return;
    Miss miss = {line_start_near(match->text, figure), figure, g_strdup(name), search_group(match, "metric"),
                 search_stretch(match, "name").start != NULL};
    g_array_append_val(misses->misses, miss);
}

/* The end of the word after the one at `at`, if that is a unit of the matches; of that word itself if they
 * have none; otherwise NULL. */
static const char *skip_known_unit(const NearMisses *misses, const char *at) {
    const char *end = at + strcspn(at, " \n"), *unit = end + strspn(end, " ");
    g_autofree char *word = g_strndup(unit, strcspn(unit, " ,;)\n"));
    if (*word && g_hash_table_contains(misses->spelt_units, word))
        return unit + strlen(word);
    return g_hash_table_contains(misses->spelt_units, "") ? end : NULL;
}

static void add_non_finite(const NearMisses *misses, const Miss *miss, Rows *rows) {
    const char *end = skip_known_unit(misses, miss->figure);
    bool has_unit = end && memchr(miss->figure, ' ', end - miss->figure);
    if (!end || (!has_unit && !has_known_shape(misses, (Stretch){miss->figure, end})))
        return;
    rows_resume(rows, miss->name, NULL);
    rows_stop_metric(rows, (Result){.metric = miss->metric ? miss->metric : misses->model.metric},
                     STATUS_FAILED, "its value is not a finite number");
}

/* It may be a log line or a result, so it counts only if it gets worse. */
static void watch(const NearMisses *misses, const Miss *miss, Stretch figure, Result row, Rows *rows) {
    g_autofree char *shape = shape_of(misses->text, figure);
    const char *name = miss->has_own_name ? miss->name : shape;
    const GPtrArray *known = results_of(rows_so_far(rows), name);
    if (!*name || (known && ((const Result *)known->pdata[0])->role != ROLE_DETAIL))
        return;
    row.metric = miss->metric ? miss->metric : row.metric;
    rows_watch(
        rows, name, row,
        "it got worse, and the pattern only nearly matches its line; widen the pattern, or ignore the row");
}

static void add_figure(const NearMisses *misses, const Miss *miss, Rows *rows) {
    Spelling spelling;
    bool is_read = spelling_read(miss->figure, &spelling);
    g_autofree char *unit = !is_read || spelling.is_span ? g_strdup("s") : spelling_unit(&spelling);
    if (!is_read || !unit) {
        const char *end = skip_known_unit(misses, miss->figure);
        bool is_cut_short = is_read && !*spelling.end;
        bool has_unit = end && memchr(miss->figure, ' ', end - miss->figure);
        if (has_unit || (is_cut_short && has_known_shape(misses, (Stretch){miss->figure, spelling.end})))
            rows_unread(rows, miss->line);
        return;
    }
    Stretch figure = {miss->figure, spelling.end};
    Result row = metric_in_unit(spelling.figure.value, spelling.figure.rounding, unit);
    bool is_plain = miss->figure + strspn(miss->figure, G_CSET_DIGITS ".") == spelling.number_end;
    /* With a unit and a number like those of the matches, it was something else that did not match. */
    if (!g_hash_table_contains(misses->units, row.unit) ||
        (is_plain && g_hash_table_contains(misses->spelt_units, unit)))
        return;
    if (has_known_shape(misses, figure))
        rows_unread(rows, miss->line);
    else
        watch(misses, miss, figure, row, rows);
}

void near_misses_finish(const NearMisses *misses, Rows *rows) {
    for (size_t i = 0; misses->model.metric && i < misses->misses->len; i++) {
        const Miss *miss = &g_array_index(misses->misses, Miss, i);
        bool is_number = g_ascii_isdigit(miss->figure[*miss->figure == '-' || *miss->figure == '+']);
        (is_number ? add_figure : add_non_finite)(misses, miss, rows);
    }
}
