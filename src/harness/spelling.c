#include "harness/spelling.h"

#include "base/units.h"

static const char *skip_word(const char *at) {
    while (g_unichar_isalpha(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

/* "ms", "MB/s", "rows per second". */
static const char *skip_unit(const char *at) {
    const char *end = skip_word(at), *per = *end == '/' ? end + 1 : after_prefix(end, " per ");
    return per && skip_word(per) > per ? skip_word(per) : end;
}

static Unit unit_between(const char *start, const char *end) {
    enum { LONGEST_UNIT = 40 };
    g_autofree char *text = g_strndup(start, MIN(end - start, LONGEST_UNIT));
    Unit unit = unit_parse(text);
    return (Unit){unit.dimension, .scale = unit.scale};
}

/* "1:40", "1:01:40.5". */
static bool read_clock(const char *text, Spelling *spelling) {
    const char *at = text;
    double seconds = 0;
    for (size_t digits, fields = 0; fields < 2 && (digits = strspn(at, G_CSET_DIGITS)); fields++) {
        const char *next = at + digits + 1;
        if (digits > 2 || at[digits] != ':' || strspn(next, G_CSET_DIGITS) != 2 || *next > '5')
            break;
        seconds = 60 * (seconds + g_ascii_strtod(at, NULL));
        at = next;
    }
    Figure last;
    const char *end = at > text ? number_parse(at, &last.value, &last.rounding) : NULL;
    if (!end)
        return false;
    const char *unit = end + strspn(end, " ");
    Unit following = unit_between(unit, skip_unit(unit));
    if (following.dimension != DIMENSION_OTHER &&
        (following.dimension != DIMENSION_TIME || following.scale != 1))
        return false;
    *spelling = (Spelling){{seconds + last.value, last.rounding}, true, end, end, end};
    return true;
}

/* Whole numbers of ever smaller units, and then any number: "1h2m3.5s", "1 min 40 s", "1s 200ms". Two columns
 * of times look much the same, so seconds lead only when the unit touches its number. */
static bool read_parts(const char *text, Spelling *spelling) {
    double larger = INFINITY;
    unsigned parts = 0;
    Spelling sum = {.is_span = true};
    for (const char *at = text; g_ascii_isdigit(*at); parts++) {
        Figure part;
        const char *number_end = number_parse(at, &part.value, &part.rounding);
        const char *word = number_end ? number_end + (*number_end == ' ') : at, *end = skip_word(word);
        Unit unit =
            end == word + 1 && *word == 'm' ? (Unit){DIMENSION_TIME, .scale = 60} : unit_between(word, end);
        if (unit.dimension != DIMENSION_TIME || unit.scale >= larger || part.value * unit.scale >= larger)
            break;
        sum.figure = (Figure){sum.figure.value + part.value * unit.scale, part.rounding * unit.scale};
        sum.number_end = sum.unit = sum.end = end;
        larger = unit.scale;
        bool may_lead = part.rounding == 0.5 && (unit.scale >= 60 || word == number_end);
        at = may_lead ? end + (*end == ' ') : "";
    }
    if (parts >= 2)
        *spelling = sum;
    return parts >= 2;
}

bool spelling_read(const char *text, Spelling *spelling) {
    static const char multipliers[] = "kMGT";
    if (read_clock(text, spelling) || read_parts(text, spelling))
        return true;
    Figure figure;
    const char *at = figure_parse(text, false, &figure);
    if (!at)
        return false;
    const char *multiplier =
        *at && skip_word(at) == at + 1 ? strchr(multipliers, *at == 'K' ? 'k' : *at) : NULL;
    double scale = multiplier ? pow(1000, multiplier - multipliers + 1) : 1;
    at += multiplier != NULL;
    const char *unit = at + strspn(at, " \t"), *end = skip_unit(unit);
    /* In "avg 5 min 3", the word belongs to the next figure. */
    const char *next = end + strspn(end, " ");
    bool is_label =
        *next == '=' || (after_prefix(unit, "min") == end && (*next == ':' || g_ascii_isdigit(*next)));
    if (is_label || unit_between(unit, end).dimension == DIMENSION_OTHER)
        unit = end = at;
    *spelling = (Spelling){{figure.value * scale, figure.rounding * scale}, false, at, unit, end};
    return isfinite(spelling->figure.value) && isfinite(spelling->figure.rounding);
}

/* After a letter or a mark, digits belong to a name, a list or a date, unless they run straight on. */
static bool may_start(const char *floor, const char *at, const char *inside) {
    int before = at > floor ? at[-1] : ' ';
    if (*at == '-')
        return at + 1 <= inside && g_ascii_isdigit(at[1]) &&
               (before == ' ' || before == '=' || before == '\t');
    if (!g_ascii_isdigit(*at) || g_ascii_isdigit(before))
        return false;
    return (!g_ascii_isalpha(before) && !strchr(",._-/", before)) ||
           (before != '.' && at + strspn(at, G_CSET_DIGITS ".") > inside);
}

const char *spelling_start(const char *floor, const char *inside) {
    enum { LONGEST = 40 };
    for (const char *at = inside - floor > LONGEST ? inside - LONGEST : floor; at < inside; at++) {
        Spelling spelling;
        if (may_start(floor, at, inside) && spelling_read(at, &spelling) && spelling.number_end > inside)
            return at;
    }
    return inside;
}

char *spelling_unit(const Spelling *spelling) {
    return spelling->end > spelling->unit ? g_strndup(spelling->unit, spelling->end - spelling->unit) : NULL;
}
