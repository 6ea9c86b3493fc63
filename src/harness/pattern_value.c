#include "harness/pattern_value.h"

#include "base/text.h"
#include "base/units.h"
#include "harness/metrics.h"
#include "harness/spelling.h"

/* What follows one character, escape or class of a regex. */
static const char *skip_atom(const char *at) {
    if (*at != '[')
        return at + 1 + (*at == '\\' && at[1]);
    at += 1 + (at[1] == '^');
    at += *at == ']';
    while (*at && *at != ']')
        at = after_prefix(at, "[:") && strstr(at, ":]") ? strstr(at, ":]") + 2
                                                        : at + 1 + (*at == '\\' && at[1]);
    return at + (*at != '\0');
}

ValueGroup value_group_of(const char *source) {
    ValueGroup found = {source, .has_unit_group = strstr(source, "<unit>") || strstr(source, "'unit'")};
    int depth = 0, own_depth = 0;
    bool has_alternatives = false;
    for (const char *at = source; *at; at = skip_atom(at)) {
        if (!found.group && (after_prefix(at, "(?<value>") || after_prefix(at, "(?P<value>") ||
                             after_prefix(at, "(?'value'"))) {
            found.group = at;
            own_depth = depth;
        }
        depth += (*at == '(') - (*at == ')');
        has_alternatives |= *at == '|' && depth == 0;
        if (found.group && !found.after_group && depth == own_depth)
            found.after_group = at + 1;
    }
    found.group = found.after_group ? found.group : NULL;
    found.is_at_top = found.group && own_depth == 0 && !has_alternatives;
    return found;
}

const char *line_start_near(const char *text, const char *at) {
    enum { FARTHEST = 300 };
    const char *start = at;
    while (start > text && start[-1] != '\n' && (at - start < FARTHEST || (*start & 0xc0) == 0x80))
        start--;
    return start;
}

/* Whether the pattern itself has the mark that lies before the group, as in "size,(?<value>". Then the user
 * knows of it, and what is beyond is another field. */
static bool spells_before(const ValueGroup *group, char mark) {
    const char *at = group->group;
    if (!at || at == group->source || at[-1] != mark || g_ascii_isspace(mark))
        return false;
    /* These part the minutes of a span from its seconds, which mean nothing alone. */
    bool follows_digits = at - group->source >= 2 && strchr("+*}d]", at[-2]) &&
                          g_strrstr_len(group->source, at - group->source, "\\d");
    if (mark == 'm' || (mark == ':' && follows_digits))
        return false;
    bool is_escaped = at - group->source >= 2 && at[-2] == '\\';
    return g_ascii_isalnum(mark) ? !is_escaped : is_escaped || !strchr(".+*?", mark);
}

/* The same for the text that follows the group, spaces apart. */
static bool spells_after(const ValueGroup *group, const char *text, size_t length) {
    static const char *const spaces[] = {" ?", " *", " +", " ", "\\s?", "\\s*", "\\s+", "\\s", "\\t"};
    const char *at = group->group ? group->after_group : "";
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++)
        at += after_prefix(at, spaces[i]) ? strlen(spaces[i]) : 0;
    for (size_t i = 0; i < length; i++, at++) {
        at += *at == '\\' && !g_ascii_isalnum(text[i]);
        if (*at != text[i])
            return false;
    }
    return *at != '?' && *at != '*';
}

/* The value may carry its own unit: "12 ms", or "1m3.5s" as the shell's `time` prints it. */
static bool read_groups(const char *text, PatternValue *value) {
    Figure figure = {NAN};
    const char *rest = is_non_finite_word(text) ? "" : figure_parse(text, false, &figure);
    rest = rest ? rest + strspn(rest, " ") : NULL;
    rest = same(rest, ".") || same(rest, ",") ? "" : rest;
    if (rest && (!*rest || (!value->unit && !strpbrk(rest, G_CSET_DIGITS)))) {
        value->unit = *rest ? g_strdup(rest) : value->unit;
        value->row = metric_in_unit(figure.value, figure.rounding, value->unit);
        return true;
    }
    g_autofree char *span = g_strconcat(text, value->unit, NULL);
    value->row = metric_time(0);
    return duration_parse(span, &value->row.value);
}

/* Whether digits before `start` may or may not group its thousands, as in "Total: 1 900". */
static bool follows_doubtful_group(const char *floor, const char *start) {
    const char *lead = start - 1;
    if (start - floor < 4 || *lead != ' ' || strspn(start, G_CSET_DIGITS) != 3)
        return false;
    while (lead > floor && g_ascii_isdigit(lead[-1]))
        lead--;
    size_t digits = start - 1 - lead;
    return digits == 1 && *lead != '0' && lead - floor >= 2 && lead[-1] == ' ' && strchr(":=", lead[-2]);
}

/* The text that another group has is not the figure's. */
static Stretch room_for_figure(const Search *search, Stretch own) {
    static const char *const others[] = {"name", "metric"};
    Stretch room = {line_start_near(search->text, own.start), search->text + search->length};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        Stretch other = search_stretch(search, others[i]);
        if (other.start && other.end <= own.start)
            room.start = MAX(room.start, other.end);
        if (other.start && other.start >= own.end)
            room.end = MIN(room.end, other.start);
    }
    return room;
}

/* Gives `value` the figure that is spelt at `start`, in the unit that is spelt there unless a group elsewhere
 * has it, or the pattern fixes one that it does not capture. */
static void take_spelling(const Spelling *whole, Stretch own, Stretch unit, const ValueGroup *group,
                          PatternValue *value) {
    g_autofree char *spelt = whole->is_span ? g_strdup("s") : spelling_unit(whole);
    bool is_captured = unit.start ? unit.start < whole->end && unit.end > own.start
                                  : own.end > whole->unit || (whole->is_span && own.end == whole->end);
    bool is_elsewhere = (unit.start && !is_captured) || (!spelt && value->unit);
    bool is_fixed = !is_captured && spelt && !whole->is_span && spells_after(group, spelt, strlen(spelt));
    if (!is_elsewhere || whole->is_span)
        replace_string(&value->unit, g_steal_pointer(&spelt));
    value->row = metric_in_unit(whole->figure.value, whole->figure.rounding, is_fixed ? NULL : value->unit);
    /* A unit that no group asks for puts both sides on one scale. It is still for a rule to gate the row. */
    if (!is_captured && !is_elsewhere && !group->has_unit_group) {
        value->row.metric = "value";
        value->row.better = BETTER_UNKNOWN;
    }
}

void pattern_value_clear(PatternValue *value) {
    g_free(value->unit);
}

bool pattern_value_read(const Search *search, const ValueGroup *group, PatternValue *value, GError **error) {
    g_autofree char *text = search_group(search, "value");
    Stretch own = search_stretch(search, "value"), unit = search_stretch(search, "unit");
    *value = (PatternValue){.unit = search_group(search, "unit"), .text = own};
    bool is_read = text && own.start && read_groups(text, value);
    Stretch room = own.start ? room_for_figure(search, own) : own;
    bool is_pinned = own.start == room.start || spells_before(group, own.start[-1]);
    const char *start = is_pinned ? own.start : spelling_start(room.start, own.start);
    Spelling whole;
    bool is_whole = own.start && spelling_read(start, &whole) && whole.number_end <= room.end &&
                    whole.end + (*whole.end == '.' || *whole.end == ',') >= own.end;
    /* Between commas, digits are fields. A suffix that the unit group has, or the pattern, is no multiplier.
     */
    if (is_whole && whole.number_end > own.end)
        is_whole = !spells_after(group, own.end, 1) &&
                   !(start > room.start && start[-1] == ',' && *own.end == ',') &&
                   !(unit.start && !whole.is_span && unit.start >= own.end && unit.start < whole.number_end &&
                     !g_ascii_isdigit(whole.number_end[-1]));
    g_autofree char *shown = text_printable(text ? text : "", 60);
    if (!is_read && !(is_whole && (start < own.start || whole.is_span)))
        return fail(error, "the pattern's value '%s' is not a number; make its group match only the number",
                    shown);
    if (!is_whole)
        return true;
    bool may_be_fields = start < own.start && own.start[-1] == ',' &&
                         start == line_start_near(search->text, start) && whole.end == whole.number_end &&
                         !unit.start;
    if (may_be_fields || (start == search->text + search->start && follows_doubtful_group(room.start, start)))
        return fail(
            error,
            "the pattern's value '%s' may be only the end of a number; put the text before the value into "
            "the pattern",
            shown);
    take_spelling(&whole, own, unit, group, value);
    value->text = (Stretch){start, whole.end};
    return true;
}
