/* Settings' values, from text and back. */
#include "config/settings.h"

#include "base/quantity.h"
#include "base/text.h"
#include "base/units.h"
#include "harness/formats.h"

static bool parse_word(const char *const *words, const char *text, int *index, GError **error) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if ((*index = word_index(words, lower)) >= 0)
        return true;
    const char *closest = text_closest(text, words);
    if (closest)
        return fail(error, "unknown value '%s' (did you mean '%s'?)", text, closest);
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    return fail(error, "unknown value '%s'; use one of: %s", text, all);
}

static bool parse_flag(const char *text, bool *flag, GError **error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    int index = 0;
    bool known = parse_word(words, text, &index, error);
    *flag = index % 2;
    return known;
}

static bool parse_percent(const Setting *setting, const char *text, double *fraction, GError **error) {
    double percent = 0;
    const char *end = number_parse(text, &percent, NULL);
    if (end && !*end && percent != 0)
        return fail(error, "'%s' could mean %g%% or %g%%; write it with a %% sign", text, percent,
                    100 * percent);
    if (!end || (*end && !same(end + strspn(end, " "), "%")))
        return fail(error, "'%s' is not a percentage; write it as in 5%% or 2.5%%", text);
    *fraction = percent / 100;
    if (*fraction >= setting->min && *fraction <= setting->max)
        return true;
    g_autofree char *least = percent_format(setting->min), *most = percent_format(setting->max);
    return fail(error, "%s is out of range; use %s to %s", text, least, most);
}

static bool parse_floor(const char *text, Rule *rule, GError **error) {
    const char *end = number_parse(text, &rule->floor, NULL);
    Unit unit = unit_parse(end ? end : "");
    if (!end || rule->floor < 0 || (*end && unit.dimension == DIMENSION_OTHER))
        return fail(error, "'%s' is not an amount; write it as in 2ms, 1MiB or 10", text);
    rule->floor *= unit.scale;
    rule->floor_unit = *end ? unit.name : "";
    return true;
}

static bool parse_count(const Setting *setting, const char *text, unsigned *count, GError **error) {
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, setting->min, setting->max, &number, NULL))
        return fail(error, "'%s' is not a whole number from %.0f to %.0f", text, setting->min, setting->max);
    *count = number;
    return true;
}

static bool check_format(const char *text, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "time");
    g_strv_builder_addv(builder, (const char **)format_names());
    g_auto(GStrv) names = g_strv_builder_end(builder);
    int index = 0;
    return parse_word((const char *const *)names, text, &index, error);
}

static bool check_path(const char *text, GError **error) {
    g_auto(GStrv) segments = g_strsplit(text, "/", -1);
    if (g_path_is_absolute(text) || g_strv_contains((const char *const *)segments, ".."))
        return fail(error, "'%s' leaves the project; give a path from the repository's root", text);
    return true;
}

static bool check_text(const Setting *setting, const char *text, GError **error) {
    if (!text[strspn(text, " \t\n")])
        return fail(error, "needs a value");
    switch (setting->kind) {
    case SETTING_PATH:
    case SETTING_PATHS:
        return check_path(text, error);
    case SETTING_FORMAT:
        return check_format(text, error);
    case SETTING_PATTERN:
    case SETTING_SECTIONS:
        return pattern_check(text, setting->kind == SETTING_SECTIONS, error);
    case SETTING_SELECTOR:
        return strstr(text, "{regex}") || fail(error, "needs {regex}, as in --benchmark_filter={regex}");
    default:
        return true;
    }
}

static void append(GStrv *list, const char *text) {
    size_t count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(text);
    (*list)[count + 1] = NULL;
}

bool setting_assign(const Setting *setting, void *owner, const char *text, GError **error) {
    void *field = (char *)owner + setting->offset;
    bool flag = false;
    int index = 0;
    if (!check_text(setting, text, error))
        return false;
    switch (setting->kind) {
    case SETTING_PERCENT:
        return parse_percent(setting, text, field, error);
    case SETTING_DURATION:
        return (duration_parse(text, field) && *(double *)field > 0) ||
               fail(error, "'%s' is not a length of time; write it as in 30s, 10m or 1h", text);
    case SETTING_FLOOR:
        return parse_floor(text, owner, error);
    case SETTING_COUNT:
        return parse_count(setting, text, field, error);
    case SETTING_FLAG:
        return parse_flag(text, field, error);
    case SETTING_SWITCH:
        if (!parse_flag(text, &flag, error))
            return false;
        *(Switch *)field = flag ? SWITCH_ON : SWITCH_OFF;
        return true;
    case SETTING_CHOICE:
        return parse_word(setting->words, text, field, error);
    case SETTING_EITHER:
        if (!parse_word(setting->words, text, &index, error))
            return false;
        *(bool *)field = index;
        return true;
    default:
        if (setting_is_list(setting))
            append(field, text);
        else
            replace_string(field,
                           setting->kind == SETTING_FORMAT ? g_ascii_strdown(text, -1) : g_strdup(text));
        return true;
    }
}

char *setting_value(const Setting *setting, const void *owner) {
    const void *field = (const char *)owner + setting->offset;
    switch (setting->kind) {
    case SETTING_PERCENT:
    case SETTING_DURATION:
        return g_strdup_printf("%.12g", *(const double *)field);
    case SETTING_FLOOR: {
        const Rule *rule = owner;
        return g_strdup_printf("%.12g%s", rule->floor, rule->floor_unit ? rule->floor_unit : "");
    }
    case SETTING_COUNT:
    case SETTING_SWITCH:
    case SETTING_CHOICE:
        return g_strdup_printf("%u", *(const unsigned *)field);
    case SETTING_FLAG:
    case SETTING_EITHER:
        return g_strdup_printf("%d", *(const bool *)field);
    case SETTING_SUITES:
    case SETTING_RULES:
        return g_strdup("");
    default:
        if (!*(const void *const *)field)
            return g_strdup("");
        return setting_is_list(setting) ? g_strjoinv("\n", *(const GStrv *)field)
                                        : g_strdup(*(char *const *)field);
    }
}
