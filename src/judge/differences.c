#include "judge/differences.h"

#include "base/units.h"
#include "harness/keys.h"
#include "judge/rules.h"
#include "model/parameters.h"

typedef struct {
    const Series *series;
    const char *other; /* the other side's list */
    const Plan *policy;
} Contrast;

/* A size may be that of an output, which any change moves a little; so small a step hides no slowdown. A file
 * is the same in any checkout. */
static bool are_alike(const char *a, const char *b) {
    static const double negligible = 0.02;
    double first = 0, second = 0;
    const char *first_end = number_parse(a, &first, NULL), *second_end = number_parse(b, &second, NULL);
    if (first_end && second_end && same(first_end, second_end))
        return fabs(first - second) <= negligible * fmin(fabs(first), fabs(second));
    return same(a, b) || (*a == '/' && *b == '/' && same(strrchr(a, '/'), strrchr(b, '/')));
}

static bool differs(const char *line, const void *data) {
    const Contrast *contrast = data;
    g_autofree char *key = parameter_key(line), *other = parameters_look_up(contrast->other, line);
    return other && !are_alike(parameter_value(line), other) && !key_is_passing(key) &&
           !(contrast->policy && rules_name_metric(contrast->policy, contrast->series, key));
}

static char *all_settings(const Result *row) {
    return g_strconcat(row->conditions ? row->conditions : "", row->parameter_list, NULL);
}

void differences_find(Series *series, const Result *base, const Result *head, const Plan *policy) {
    if (same(base->conditions, head->conditions) && same(base->parameter_list, head->parameter_list))
        return;
    g_autofree char *of_base = all_settings(base), *of_head = all_settings(head);
    const char *lists[] = {of_base, of_head};
    g_autofree char *on_base =
        parameters_filter(lists[SIDE_BASE], differs, &(Contrast){series, lists[SIDE_HEAD], policy});
    g_autofree char *on_head =
        parameters_filter(lists[SIDE_HEAD], differs, &(Contrast){series, lists[SIDE_BASE], policy});
    if (!on_base || !on_head)
        return;
    series->differences[SIDE_BASE] = parameters_words(on_base);
    series->differences[SIDE_HEAD] = parameters_words(on_head);
}

bool differences_are_of_hardware(const Series *series) {
    return series->differences[SIDE_BASE] &&
           g_str_has_prefix(series->differences[SIDE_BASE], HARDWARE_KEY "=");
}

static bool is_mentioned(const char *line, const void *words) {
    g_autofree char *word = g_strconcat(" ", line + parameter_is_only_possible(line), " ", NULL);
    g_autofree char *all = g_strconcat(" ", words, " ", NULL);
    return strstr(all, word);
}

/* A possible parameter is listed only where it tells benchmarks apart, so its absence says nothing. */
static bool is_unchanged(const char *line, const void *later) {
    g_autofree char *value = parameters_look_up(later, line);
    return !value || same(value, parameter_value(line));
}

void differences_revise(Series *series, const Result *head) {
    RowId *id = &series->id;
    if (!id->parameter_list || same(id->parameter_list, head->parameter_list))
        return;
    g_autofree char *steady = parameters_filter(id->parameter_list, is_unchanged, head->parameter_list);
    id->parameter_list = g_intern_string(steady);
    id->parameters = parameters_digest(steady);
    g_autofree char *left = series->differences[SIDE_HEAD]
                                ? parameters_filter(steady, is_mentioned, series->differences[SIDE_HEAD])
                                : NULL;
    for (Side side = 0; !left && side < SIDE_COUNT; side++)
        replace_string(&series->differences[side], NULL);
}
