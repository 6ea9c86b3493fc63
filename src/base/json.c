#include "base/json.h"

#include "base/file.h"
#include "base/text.h"

static const char cut_short[] = "JSON ends before its brackets close; is it cut short?";

static cJSON *fail_at(GError **error, const char *text, const char *at, const char *problem) {
    unsigned line = 0, column = 0;
    if (error)
        text_locate(text, at, &line, &column);
    fail_as(error, problem == cut_short ? ERROR_CUT_SHORT : ERROR_GENERAL, "%u:%u: %s", line, column,
            problem);
    return NULL;
}

static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return *at ? at + 1 : at;
}

/* Length of the bare NaN or infinity at `at`, or 0. */
static size_t non_finite_length(const char *at, const char **replacement) {
    size_t sign = *at == '-' || *at == '+';
    if (g_ascii_strncasecmp(at + sign, "nan", 3) == 0) {
        *replacement = "\"NaN\"";
        return sign + 3;
    }
    if (g_ascii_strncasecmp(at + sign, "inf", 3) != 0)
        return 0;
    *replacement = *at == '-' ? "\"-Infinity\"" : "\"Infinity\"";
    return sign + (g_ascii_strncasecmp(at + sign, "infinity", 8) == 0 ? 8 : 3);
}

/* Copies one document to `strict`, quoting non-finite numbers. Returns a problem, or NULL. */
static const char *copy_document(const char **cursor, GString *strict) {
    const char *at = *cursor, *copied = at, *replacement = NULL;
    size_t depth = 0, values = 0;
    do {
        size_t non_finite = strchr("nNiI+-", *at) ? non_finite_length(at, &replacement) : 0;
        if (non_finite) {
            g_string_append(g_string_append_len(strict, copied, at - copied), replacement);
            at = copied = at + non_finite;
            continue;
        }
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        values += *at == ',' || *at == '{' || *at == '[';
        *cursor = at;
        if (depth > LIMIT_NESTING)
            return "JSON is nested deeper than the limit of 200 levels";
        if (values > LIMIT_JSON_VALUES)
            return "JSON holds more than the limit of 12 million values";
        at = *at == '"' ? skip_string(at) : at + 1;
    } while (*at && depth > 0);
    *cursor = at;
    g_string_append_len(strict, copied, at - copied);
    return depth > 0 ? cut_short : NULL;
}

cJSON *json_parse_next(const char *text, const char **cursor, GError **error) {
    const char *start = *cursor + strspn(*cursor, " \t\r\n"), *end = start;
    if (*start != '{' && *start != '[')
        return fail_at(error, text, start, "expected a JSON object or array");
    g_autoptr(GString) strict = g_string_new(NULL);
    const char *problem = copy_document(&end, strict), *stopped = strict->str;
    if (problem)
        return fail_at(error, text, end, problem);
    cJSON *document = cJSON_ParseWithOpts(strict->str, &stopped, true);
    if (document) {
        *cursor = end;
        return document;
    }
    if (!error)
        return NULL;
    /* Quoting moves columns but never lines, so the place is found in the copy. */
    size_t before = start - text, offset = stopped - strict->str;
    g_string_prepend_len(strict, text, before);
    return fail_at(error, strict->str, strict->str + before + offset, "not valid JSON");
}

cJSON *json_parse(const char *text, GError **error) {
    const char *cursor = text;
    g_autoptr(cJSON) document = json_parse_next(text, &cursor, error);
    cursor += strspn(cursor, " \t\r\n");
    if (document && *cursor)
        return fail_at(error, text, cursor, "unexpected text after the JSON");
    return g_steal_pointer(&document);
}

cJSON *json_read_file(const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    cJSON *document = text ? json_parse(text, error) : NULL;
    if (text && !document)
        g_prefix_error(error, "%s:", path);
    return document;
}

const cJSON *json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const cJSON *json_array(const cJSON *object, const char *key) {
    const cJSON *value = json_get(object, key);
    return cJSON_IsArray(value) ? value : NULL;
}

const cJSON *json_object(const cJSON *object, const char *key) {
    const cJSON *value = json_get(object, key);
    return cJSON_IsObject(value) ? value : NULL;
}

const char *json_string(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_get(object, key));
}

bool json_flag(const cJSON *object, const char *key) {
    return cJSON_IsTrue(json_get(object, key));
}

const cJSON *json_first(const cJSON *object, const char *key) {
    const cJSON *array = json_array(object, key);
    return array ? array->child : NULL;
}

double json_as_number(const cJSON *value) {
    double number = cJSON_IsNumber(value) ? value->valuedouble : NAN;
    if (cJSON_IsString(value) && !strpbrk(value->valuestring, "xX")) {
        char *end = NULL;
        number = g_ascii_strtod(value->valuestring, &end);
        if (end == value->valuestring || end[strspn(end, " ")])
            return NAN;
    }
    return isfinite(number) ? number : NAN;
}

double json_number(const cJSON *object, const char *key) {
    return json_as_number(json_get(object, key));
}

unsigned json_count(const cJSON *object, const char *key) {
    double number = json_number(object, key);
    return number >= 0 && number <= G_MAXUINT ? (unsigned)number : 0;
}

static cJSON *add(cJSON *parent, const char *key, cJSON *value) {
    if (!(key ? cJSON_AddItemToObject(parent, key, value) : cJSON_AddItemToArray(parent, value)))
        g_error("out of memory");
    return value;
}

static const char *number_text(double value, char digits[G_ASCII_DTOSTR_BUF_SIZE]) {
    if (!isfinite(value))
        return "null";
    g_ascii_formatd(digits, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
    return g_ascii_strtod(digits, NULL) == value ? digits
                                                 : g_ascii_dtostr(digits, G_ASCII_DTOSTR_BUF_SIZE, value);
}

void json_add_number(cJSON *parent, const char *key, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    add(parent, key, isfinite(value) ? cJSON_CreateRaw(number_text(value, digits)) : cJSON_CreateNull());
}

void json_add_numbers(cJSON *parent, const char *key, const double *values, size_t count) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autoptr(GString) list = g_string_new("[");
    for (size_t i = 0; i < count; i++)
        g_string_append(g_string_append(list, i ? "," : ""), number_text(values[i], digits));
    add(parent, key, cJSON_CreateRaw(g_string_append_c(list, ']')->str));
}

void json_add_string(cJSON *parent, const char *key, const char *value) {
    g_autofree char *valid = value ? g_utf8_make_valid(value, -1) : NULL;
    add(parent, key, valid ? cJSON_CreateString(valid) : cJSON_CreateNull());
}

void json_add_flag(cJSON *parent, const char *key, bool value) {
    add(parent, key, cJSON_CreateBool(value));
}

cJSON *json_add_object(cJSON *parent, const char *key) {
    return add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key) {
    return add(parent, key, cJSON_CreateArray());
}

void json_add_strings(cJSON *parent, const char *key, const GPtrArray *strings) {
    cJSON *list = json_add_array(parent, key);
    for (size_t i = 0; i < strings->len; i++)
        json_add_string(list, NULL, strings->pdata[i]);
}

void json_add_printed(cJSON *list, const char *indent, const cJSON *value) {
    g_autofree char *text = json_print_compact(value);
    g_autofree char *line = g_strconcat(indent, text, NULL);
    add(list, NULL, cJSON_CreateRaw(line));
}

char *json_print(const cJSON *value) {
    g_autofree char *text = cJSON_Print(value);
    return g_strconcat(text, "\n", NULL);
}

char *json_print_compact(const cJSON *value) {
    return cJSON_PrintUnformatted(value);
}
