/* Any JSON of numbers and flags. An object is a benchmark, named by its path, and its keys
 * are the metrics. */
#include "base/units.h"
#include "harness/reader.h"

typedef struct {
    Result one; /* for the value 1 */
    bool is_parameter;
} Meaning;

typedef struct {
    Rows *rows;
    GString *path, *stem; /* the second is the first without the numbers and places of records */
} Walk;

/* What an object takes from those around it. */
typedef struct {
    const char *key;    /* the nearest, which gives "mean" or "p99" its meaning */
    const char *unit;   /* from a "unit" beside or above */
    guint64 parameters; /* of the records that it is or lies in */
} Context;

static const char *const name_keys[] = {"name",  "benchmark", "bench", "test", "case",
                                        "label", "title",     "id",    NULL};

static bool is_log_line(const cJSON *document) {
    return (json_get(document, "level") || json_get(document, "severity") ||
            json_get(document, "levelname")) &&
           (json_get(document, "msg") || json_get(document, "message") || json_get(document, "event"));
}

static bool is_document(const cJSON *document) {
    return !is_log_line(document);
}

/* 1 for true, 0 for false, -1 for what is not a flag. */
static int flag_value(const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    if (text && (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0))
        return g_ascii_tolower(*text) == 't';
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : -1;
}

static bool is_statistic(const char *key) {
    static const char *const words[] = {"value", "values", "mean",  "median",  "avg",    "average", "min",
                                        "max",   "best",   "total", "samples", "result", NULL};
    return g_strv_contains(words, key) || (*key == 'p' && g_ascii_isdigit(key[1]));
}

/* Remembered, since records repeat their keys and reading one is slow. */
static const Meaning *meaning_of(Walk *walk, const char *key) {
    GHashTable *meanings = rows_memo(walk->rows);
    Meaning *meaning = g_hash_table_lookup(meanings, key);
    if (!meaning) {
        char *kept = g_strdup(key);
        meaning = g_new(Meaning, 1);
        *meaning = (Meaning){metric_from_key(kept, 1), key_is_parameter(key)};
        g_hash_table_insert(meanings, kept, meaning);
    }
    return meaning;
}

static Result measure(Walk *walk, const char *key, double value, Context context) {
    Result row = metric_times(meaning_of(walk, key)->one, value);
    bool is_statistic_of_parent = is_statistic(key);
    /* Seconds that were only assumed give way to a stated unit; "time_s" is 1 either way. */
    bool is_plain_time = same(row.unit, "s") && row.value == value && row.better == BETTER_LOWER &&
                         !g_str_has_suffix(key, "_s") && !strcasestr(key, "sec");
    if (context.unit &&
        (is_statistic_of_parent || (is_plain_time && unit_parse(context.unit).dimension == DIMENSION_TIME)))
        row = metric_in_unit(value, 0, context.unit);
    else if (context.key && (is_statistic_of_parent || (is_plain_time && unit_parse(context.key).scale != 1)))
        row = metric_times(meaning_of(walk, context.key)->one, value);
    row.metric = key;
    return row;
}

/* A row whose value is NAN if `value` is neither a flag nor a number. A string may carry a
 * unit: "12.5 ms". */
static Result read_scalar(Walk *walk, const char *key, const cJSON *value, Context context) {
    if (flag_value(value) >= 0)
        return metric_check(key, flag_value(value));
    Figure figure;
    const char *unit = cJSON_IsString(value) ? figure_parse(value->valuestring, false, &figure) : NULL;
    if (unit && *unit && unit_parse(unit).dimension != DIMENSION_OTHER) {
        Result row = metric_in_unit(figure.value, figure.rounding, unit);
        row.role = same(row.unit, "B") ? meaning_of(walk, key)->one.role : ROLE_MEASURE;
        row.metric = key;
        return row;
    }
    double number = json_as_number(value);
    return isnan(number) ? (Result){.value = NAN} : measure(walk, key, number, context);
}

static void identify(const Walk *walk, Context context) {
    rows_identify(walk->rows, g_string_equal(walk->stem, walk->path) ? NULL : walk->stem->str,
                  context.parameters);
}

/* An array of scalars is repeats. */
static void add_member(Walk *walk, const cJSON *member, Context context, bool *is_begun) {
    bool is_first = true, is_array = cJSON_IsArray(member);
    for (const cJSON *value = is_array ? member->child : member; value;
         value = is_array ? value->next : NULL) {
        Result row = read_scalar(walk, member->string, value, context);
        if (is_array && flag_value(member->child) >= 0)
            row = metric_check(member->string, flag_value(value) == 1);
        if (!isfinite(row.value))
            continue;
        if (!*is_begun) {
            rows_resume(walk->rows, walk->path->str, NULL);
            identify(walk, context);
        }
        if (is_first && rows_has(walk->rows, row.metric))
            rows_refuse(walk->rows, 0, "the JSON gives \"%s%s%s\" twice; give each object a \"name\"",
                        walk->path->str, walk->path->len ? "/" : "", row.metric);
        rows_add(walk->rows, row);
        *is_begun = true;
        is_first = false;
    }
}

static const cJSON *name_member(const cJSON *object) {
    for (const char *const *key = name_keys; *key; key++)
        if (json_string(object, *key) && *json_string(object, *key))
            return json_get(object, *key);
    return NULL;
}

static void extend_path(Walk *walk, const char *part) {
    g_string_append_printf(walk->path, "%s%s", walk->path->len ? "/" : "", part);
    g_string_append_printf(walk->stem, "%s%s", walk->stem->len ? "/" : "", part);
}

/* Text that tells one record from another, unlike a date or a host, which tells one run from another. */
static bool is_identity(const cJSON *member) {
    static const char *const passing[] = {"date",    "time", "host",     "commit",  "sha",
                                          "version", "uuid", "path",     "unit",    "status",
                                          "error",   "hash", "checksum", "message", "result"};
    if (!cJSON_IsString(member) || flag_value(member) >= 0 || g_ascii_isdigit(*member->valuestring) ||
        is_non_finite_word(member->valuestring))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(passing); i++)
        if (strcasestr(member->string, passing[i]))
            return false;
    return true;
}

/* By its name, else its other text, else its place. */
static void name_record(Walk *walk, const cJSON *record, size_t index) {
    size_t length = walk->path->len;
    const cJSON *name = name_member(record), *member = NULL;
    if (name)
        extend_path(walk, name->valuestring);
    cJSON_ArrayForEach(member, record)
        if (!name && cJSON_IsObject(record) && is_identity(member))
            extend_path(walk, member->valuestring);
    if (walk->path->len > length)
        return;
    g_string_append_printf(walk->path, "[%zu]", index);
    g_string_append(walk->stem, "[]");
}

static guint64 digest_of_member(const cJSON *member) {
    g_autofree char *printed = cJSON_IsString(member) ? NULL : json_print_compact(member);
    return parameter_digest(member->string, printed ? printed : member->valuestring);
}

/* A sum, so that the order of keys does not matter. */
static guint64 digest_of_parameters(Walk *walk, const cJSON *record) {
    static const char *const holders[] = {"params", "parameters", "args", NULL};
    guint64 digest = 0;
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, record) {
        if (!member->string)
            break;
        bool is_holder = g_strv_contains(holders, member->string);
        if (cJSON_IsObject(member))
            for (const cJSON *held = member->child; is_holder && held; held = held->next)
                digest += digest_of_member(held);
        else if (is_holder || meaning_of(walk, member->string)->is_parameter)
            digest += digest_of_member(member);
    }
    return digest;
}

static void read_value(Walk *walk, const cJSON *value, Context context, bool is_record) {
    const cJSON *member = NULL, *name = is_record ? name_member(value) : NULL;
    bool is_object = cJSON_IsObject(value), is_begun = is_record;
    if (is_record) {
        rows_begin(walk->rows, walk->path->str, NULL);
        const char *number = after_prefix(rows_current_name(walk->rows), walk->path->str);
        g_string_append(walk->path, number ? number : "");
        context.parameters += digest_of_parameters(walk, value);
        identify(walk, context);
    }
    const char *unit = json_string(value, "unit") ? json_string(value, "unit") : json_string(value, "units");
    unit = unit ? unit : json_string(value, "time_unit");
    context.unit = unit ? unit : context.unit;
    size_t length = walk->path->len, stem_length = walk->stem->len, index = 0;
    if (length > LIMIT_NAME_BYTES)
        rows_refuse(walk->rows, 0, "a benchmark's name is longer than the limit of %d bytes",
                    LIMIT_NAME_BYTES);
    cJSON_ArrayForEach(member, value)
        if (is_object && member != name && !rows_refused(walk->rows))
            add_member(walk, member, context, &is_begun);
    cJSON_ArrayForEach(member, value) {
        index++;
        if (!member->child || rows_refused(walk->rows))
            continue;
        if (is_object)
            extend_path(walk, member->string);
        else
            name_record(walk, member, index - 1);
        read_value(walk, member,
                   (Context){is_object ? member->string : context.key, context.unit, context.parameters},
                   !is_object);
        g_string_truncate(walk->path, length);
        g_string_truncate(walk->stem, stem_length);
    }
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *name = name_member(document);
    g_autoptr(GString) path = g_string_new(name ? name->valuestring : ""), stem = g_string_new(path->str);
    read_value(&(Walk){rows, path, stem}, document, (Context){0}, name);
}

const Format format_json = {.name = "json", .is_document = is_document, .read_document = read_document};
