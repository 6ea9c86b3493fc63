#include "harness/readers/json_members.h"

#include "base/units.h"
#include "harness/spelling.h"
#include "model/parameters.h"

int flag_value(const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    if (text && (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0))
        return g_ascii_tolower(*text) == 't';
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : -1;
}

static bool is_statistic(const char *key) {
    return word_is_among(key, " value values mean median avg average min max best total samples result ") ||
           (*key == 'p' && g_ascii_isdigit(key[1]));
}

bool key_is_headline(const char *key) {
    return is_statistic(key) || same(key, "score");
}

Better members_direction(Rows *rows, const cJSON *object) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next) {
        if (member->child || !meaning_of(rows, member->string)->may_state_direction)
            continue;
        g_autofree char *printed = cJSON_IsString(member) ? NULL : json_print_compact(member);
        Better better = direction_of_field(member->string, printed ? printed : member->valuestring);
        if (better != BETTER_UNKNOWN)
            return better;
    }
    return BETTER_UNKNOWN;
}

/* A unit stated further out is for the times, and does not turn a throughput into one. */
static bool contradicts_parent(Rows *rows, Context context) {
    Better parent =
        context.key && !context.is_unit_beside ? meaning_of(rows, context.key)->one.better : BETTER_UNKNOWN;
    return parent == BETTER_HIGHER && metric_in_unit(1, 0, context.unit).better == BETTER_LOWER;
}

Result member_measure(Rows *rows, const char *key, double value, Context context) {
    Result one = meaning_of(rows, key)->one;
    bool is_statistic_of_parent = is_statistic(key) && one.better == BETTER_UNKNOWN && !one.guess;
    /* Seconds that were only assumed give way to a stated unit. */
    bool is_plain_time = one.is_unit_assumed && one.better == BETTER_LOWER;
    Result row = metric_times(one, value);
    if (context.unit && (((is_statistic_of_parent || (same(key, "score") && context.is_unit_beside)) &&
                          !contradicts_parent(rows, context)) ||
                         (is_plain_time && unit_parse(context.unit).dimension == DIMENSION_TIME)))
        row = metric_in_unit(value, 0, context.unit);
    else if (context.key && (is_statistic_of_parent || (is_plain_time && unit_parse(context.key).scale != 1)))
        row = metric_times(meaning_of(rows, context.key)->one, value);
    row.metric = key;
    row.guess = row.guess ? row.guess : one.guess;
    return row;
}

/* A string that is more than a plain number. */
static Result read_spelt(Rows *rows, const char *key, const char *text, Context context) {
    Spelling spelling;
    Figure figure;
    const char *unit = figure_parse(text, false, &figure);
    Result row = {.value = NAN};
    if (unit && *unit && unit_parse(unit).dimension != DIMENSION_OTHER) {
        row = metric_in_unit(figure.value, figure.rounding, unit);
        row.role = same(row.unit, "B") ? meaning_of(rows, key)->one.role : ROLE_MEASURE;
    } else if (unit && spelling_read(text, &spelling) && !*spelling.end) {
        g_autofree char *own = spelling_unit(&spelling);
        Result plain = member_measure(rows, key, spelling.figure.value, context);
        if (spelling.is_span && (!strchr(text, ':') || (same(plain.unit, "s") && key_names_a_span(key))))
            row = metric_in_unit(spelling.figure.value, spelling.figure.rounding, "s");
        else if (own)
            row = metric_in_unit(spelling.figure.value, spelling.figure.rounding, own);
        else if (!spelling.is_span && plain.better != BETTER_UNKNOWN && g_ascii_isdigit(spelling.end[-1]))
            row = plain;
    }
    row.metric = key;
    return row;
}

Result member_scalar(Rows *rows, const char *key, const cJSON *value, Context context) {
    if (flag_value(value) >= 0)
        return metric_check(key, flag_value(value));
    double number = json_as_number(value);
    if (!isnan(number))
        return member_measure(rows, key, number, context);
    return cJSON_IsString(value) ? read_spelt(rows, key, value->valuestring, context)
                                 : (Result){.value = NAN};
}

static void add_parameter(GString *list, const cJSON *member, bool is_only_possible) {
    g_autofree char *printed = cJSON_IsString(member) ? NULL : json_print_compact(member);
    parameters_add(list, member->string, printed ? printed : member->valuestring, is_only_possible);
}

/* Beside a mean, "n" is how many samples there were. */
static bool is_plain_parameter(Rows *rows, const cJSON *object, const cJSON *member) {
    return meaning_of(rows, member->string)->is_plain_parameter && !cJSON_IsObject(member) &&
           !(same(member->string, "n") && (json_get(object, "mean") || json_get(object, "median")));
}

static void add_held_parameters(Rows *rows, const cJSON *holder, bool are_all, GString *list) {
    for (const cJSON *held = holder->child; held; held = held->next)
        if (are_all || is_plain_parameter(rows, holder, held))
            add_parameter(list, held, false);
}

void members_add_parameters(Rows *rows, const cJSON *object, bool is_record, GString *list) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next) {
        bool is_holder = word_is_among(member->string, " params parameters args ");
        if (cJSON_IsObject(member)) {
            if (is_holder || word_is_among(member->string, " config settings options "))
                add_held_parameters(rows, member, is_holder && is_record, list);
            continue;
        }
        KeyKind kind = meaning_of(rows, member->string)->kind;
        bool may_be_chosen = cJSON_IsString(member) || cJSON_IsBool(member) ||
                             (cJSON_IsNumber(member) && number_may_be_chosen(member->valuedouble));
        if (is_record ? is_holder || kind == KEY_PARAMETER : is_plain_parameter(rows, object, member))
            add_parameter(list, member, false);
        else if (is_record && kind == KEY_POSSIBLE && may_be_chosen)
            add_parameter(list, member, true);
    }
}

Status members_status(Rows *rows, const cJSON *object, char **message) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if ((!cJSON_IsObject(member) || stated_error(member)) &&
            meaning_of(rows, member->string)->field != FIELD_ORDINARY)
            return object_status(object, message);
    return STATUS_OK;
}
