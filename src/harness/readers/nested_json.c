/* Any JSON of numbers and flags. An object is a benchmark, named by its path, and its keys
 * are the metrics. */
#include "harness/readers/json_members.h"

typedef struct {
    Rows *rows;
    GString *path, *stem; /* the second is the first without the numbers and places of records */
    GString *parameters;  /* of the object in hand and those that it lies in */
} Walk;

/* An object while its members are read. */
typedef struct {
    Context context;
    bool is_record;                    /* an element of a list, or a document with a name */
    bool is_in_record, is_in_settings; /* it, or an object around it */
    bool is_in_config;                 /* of the settings, those that a benchmark is seldom named like */
    bool is_large;
    bool is_summary; /* it has a mean or a median */
    Better stated;   /* by a member such as "better" */
    bool is_begun, has_number, has_cost, has_time;
} Object;

/* Finding a member takes a pass over its object. */
enum { MOST_SEARCHED_MEMBERS = 500 };

static const char *const name_keys[] = {"name",  "benchmark", "bench", "test", "case",
                                        "label", "title",     "id",    NULL};

/* A level may be one of compression. Loggers that number theirs count in tens. */
static bool is_log_line(const cJSON *document) {
    const cJSON *level = json_get(document, "level");
    bool has_level =
        cJSON_IsNumber(level) ? level->valuedouble >= 10 || !json_get(document, "event") : level != NULL;
    return (has_level || json_get(document, "severity") || json_get(document, "levelname")) &&
           (json_get(document, "msg") || json_get(document, "message") || json_get(document, "event"));
}

static bool is_document(const cJSON *document) {
    return !is_log_line(document);
}

static void identify(const Walk *walk) {
    rows_identify(walk->rows, g_string_equal(walk->stem, walk->path) ? NULL : walk->stem->str,
                  walk->parameters->str);
}

static void begin(Walk *walk, Object *object) {
    if (object->is_begun)
        return;
    rows_resume(walk->rows, walk->path->str, NULL);
    identify(walk);
    object->is_begun = true;
}

static bool is_cost(const Result *row) {
    return row->role != ROLE_CHECK && (row->better != BETTER_UNKNOWN || row->guess);
}

/* Under "phases_ms", a key such as "parse" is probably a time too. Beside a mean, it is some statistic. */
static void guess_from_parent(Walk *walk, const Object *object, Result *row) {
    if (!object->context.key || object->is_summary || row->role != ROLE_MEASURE || is_cost(row) ||
        meaning_of(walk->rows, row->metric)->kind != KEY_POSSIBLE || strcasestr(row->metric, "count"))
        return;
    const Result *parent = &meaning_of(walk->rows, object->context.key)->one;
    if (parent->better == BETTER_UNKNOWN || object->is_record)
        return;
    row->better = parent->better;
    row->guess = "only its parent's key says what it is";
}

/* "std_wait_ms" is a spread if "mean_wait_ms" stands beside it. */
static bool is_spread_of_sibling(const cJSON *parent, const char *key) {
    const char *rest = after_prefix(key, "std_");
    g_autofree char *mean = rest ? g_strconcat("mean_", rest, NULL) : NULL;
    return mean && json_get(parent, mean);
}

/* Under "config" or "thresholds" nothing is gated, though a benchmark may have such a name too. */
static Result as_setting(Result row) {
    row.guess = row.better != BETTER_UNKNOWN ? guess_of_setting : NULL;
    return row;
}

static Result read_member(Walk *walk, const cJSON *parent, const cJSON *member, const cJSON *value,
                          const Object *object) {
    Result row = member_scalar(walk->rows, member->string, value, object->context);
    if (cJSON_IsArray(member) && flag_value(member->child) >= 0)
        row = metric_check(member->string, flag_value(value) == 1);
    if (!isfinite(row.value))
        return row;
    guess_from_parent(walk, object, &row);
    if (row.guess && !object->is_large && is_spread_of_sibling(parent, member->string))
        row.guess = NULL;
    if (key_is_headline(member->string))
        row =
            with_direction(object->is_record ? with_name_heeded(row, walk->path->str) : row, object->stated);
    return object->is_in_config ? as_setting(row) : row;
}

/* An array of scalars is repeats. */
static void add_member(Walk *walk, const cJSON *parent, const cJSON *member, Object *object) {
    Field field = meaning_of(walk->rows, member->string)->field;
    bool is_first = true, is_array = cJSON_IsArray(member);
    for (const cJSON *value = is_array ? member->child : member; value;
         value = is_array ? value->next : NULL) {
        Result row = read_member(walk, parent, member, value, object);
        /* A flag such as "failed" is no check, which must stay true. */
        if (!isfinite(row.value) ||
            (row.role == ROLE_CHECK && (field == FIELD_FAILURE || field == FIELD_SKIP)))
            continue;
        begin(walk, object);
        if (is_first && rows_has(walk->rows, row.metric))
            rows_refuse(walk->rows, 0, "the JSON gives \"%s%s%s\" twice; give each object a \"name\"",
                        walk->path->str, walk->path->len ? "/" : "", row.metric);
        bool is_parameter = meaning_of(walk->rows, member->string)->kind == KEY_PARAMETER;
        (is_array && !is_parameter ? rows_add_repeat_or_step : rows_add)(walk->rows, row);
        object->has_number |= row.role != ROLE_CHECK && !is_parameter;
        object->has_cost |= is_cost(&row);
        object->has_time |= is_cost(&row) && same(row.unit, "s");
        is_first = false;
    }
}

/* What a value that is no number says of the metric `like`. One that is merely absent may not apply, so it is
 * a failure only if it leaves the benchmark with nothing of its kind. */
static Status status_of_gap(const cJSON *value, const Result *like, const Object *object) {
    const char *text = cJSON_GetStringValue(value);
    if ((text && is_non_finite_word(text)) || (cJSON_IsNumber(value) && !isfinite(value->valuedouble)))
        return is_cost(like) || !object->has_number ? STATUS_FAILED : STATUS_OK;
    if (!is_cost(like))
        return STATUS_OK;
    g_autofree char *lower = text ? g_ascii_strdown(text, -1) : NULL;
    bool is_absent = text ? !*text || word_is_among(lower, " n/a na none null - ")
                          : cJSON_IsNull(value) || (cJSON_IsArray(value) && !value->child);
    if (!is_absent)
        return text ? word_status(text) : STATUS_OK;
    bool has_its_kind = same(like->unit, "s") ? object->has_time : object->has_cost;
    return has_its_kind || same(like->metric, "runtime") || same(like->metric, "result") ? STATUS_OK
                                                                                         : STATUS_FAILED;
}

static void sum_numbers(const cJSON *list, double *sum, double *count) {
    for (const cJSON *value = list->child; value; value = value->next) {
        if (cJSON_IsArray(value))
            sum_numbers(value, sum, count);
        *sum += cJSON_IsNumber(value) ? value->valuedouble : 0;
        *count += cJSON_IsNumber(value);
    }
}

/* Lists of lists may be pairs of a size and a time, or anything else. */
static void watch_nested_lists(Walk *walk, const cJSON *member, Object *object) {
    double sum = 0, count = 0;
    sum_numbers(member, &sum, &count);
    Result row = member_measure(walk->rows, member->string, sum / count, object->context);
    if (!isfinite(row.value) || strcasestr(member->string, "hist"))
        return;
    row.role = ROLE_DETAIL;
    row.guess = "it is a list of lists, and the mean of all its numbers got worse; give each a name";
    begin(walk, object);
    if (!rows_has(walk->rows, row.metric))
        rows_add(walk->rows, row);
}

/* Accounts for whatever stands where a measurement should. */
static void add_gaps(Walk *walk, const cJSON *member, Object *object) {
    if (cJSON_IsObject(member) || cJSON_IsBool(member) || isfinite(json_as_number(member)))
        return;
    Result like = member_measure(walk->rows, member->string, 1, object->context);
    bool is_list = cJSON_IsArray(member) && member->child;
    if (is_list && cJSON_IsArray(member->child) && is_cost(&like))
        watch_nested_lists(walk, member, object);
    for (const cJSON *value = is_list ? member->child : member; value; value = is_list ? value->next : NULL) {
        Status status = status_of_gap(value, &like, object);
        const char *text = cJSON_GetStringValue(value);
        if (status != STATUS_OK) {
            begin(walk, object);
            g_autofree char *message =
                g_strdup_printf("its value is %.60s", text && *text ? text : "missing");
            rows_stop_metric(walk->rows, (Result){.metric = like.metric, .unit = like.unit}, status, message);
        } else if (text && (g_ascii_isdigit(*text) || after_prefix(text, "PT")) && same(like.unit, "s") &&
                   is_cost(&like) && key_names_a_span(like.metric) &&
                   isnan(member_scalar(walk->rows, like.metric, value, object->context).value)) {
            rows_report(walk->rows, ISSUE_RESULTS_UNREAD, walk->path->len ? walk->path->str : NULL,
                        "the value of `%s%s%s` is not a number that can be read", walk->path->str,
                        walk->path->len ? "/" : "", like.metric);
        }
    }
}

/* Each entry of a list or a map such as "errors" is a failure of its own, so that a new one shows beside an
 * old one. A sentence may differ from run to run, so only a single word names it. */
static void add_listed_failures(Walk *walk, const cJSON *list) {
    const Meaning *meaning = meaning_of(walk->rows, list->string);
    size_t index = 0;
    for (const cJSON *entry = list->child;
         entry && (meaning->counts_failures || meaning->field == FIELD_FAILURE); entry = entry->next) {
        const char *text = stated_error(entry);
        if (!text || field_status(FIELD_FAILURE, text) == STATUS_OK)
            continue;
        const char *word = entry->string ? entry->string : text;
        g_autofree char *own =
            strchr(word, ' ') ? g_strdup_printf("[%zu]", index++) : g_strconcat("/", word, NULL);
        g_autofree char *name =
            g_strconcat(walk->path->str, walk->path->len ? "/" : "", list->string, own, NULL);
        rows_add_failure(walk->rows, name, text);
    }
}

/* Returns whether the object says that it failed or was skipped. */
static bool read_members(Walk *walk, const cJSON *value, const cJSON *name, Object *object) {
    const cJSON *member = NULL;
    object->is_summary = json_get(value, "mean") || json_get(value, "median") || json_get(value, "avg");
    object->is_large = cJSON_GetArraySize(value) > MOST_SEARCHED_MEMBERS;
    object->stated = members_direction(walk->rows, value);
    cJSON_ArrayForEach(member, value)
        if (member != name && !cJSON_IsObject(member) && !rows_refused(walk->rows) &&
            !(cJSON_IsBool(member) && meaning_of(walk->rows, member->string)->may_state_direction))
            add_member(walk, value, member, object);
    if (object->is_in_settings || rows_refused(walk->rows))
        return false;
    g_autofree char *message = NULL;
    Status status = members_status(walk->rows, value, &message);
    if (status != STATUS_OK) {
        begin(walk, object);
        const GPtrArray *own = results_of(rows_so_far(walk->rows), rows_current_name(walk->rows));
        for (size_t i = 0; own && status == STATUS_FAILED && i < own->len; i++)
            watch_failed(walk->rows, *(const Result *)own->pdata[i]);
        rows_stop(walk->rows, (Result){.metric = "status"}, status, message);
    }
    cJSON_ArrayForEach(member, value)
        if (member != name && status == STATUS_OK)
            add_gaps(walk, member, object);
    cJSON_ArrayForEach(member, value)
        if (cJSON_IsArray(member) || (cJSON_IsObject(member) && status == STATUS_OK &&
                                      word_is_among(member->string, " errors failures failed ")))
            add_listed_failures(walk, member);
    return status != STATUS_OK;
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

static const char *stated_unit(const cJSON *value) {
    const char *unit = json_string(value, "unit") ? json_string(value, "unit") : json_string(value, "units");
    return unit ? unit : json_string(value, "time_unit");
}

static void read_value(Walk *walk, const cJSON *value, Object object);

static void read_children(Walk *walk, const cJSON *value, const Object *object, bool has_stopped) {
    size_t length = walk->path->len, stem_length = walk->stem->len, index = 0;
    bool is_object = cJSON_IsObject(value);
    for (const cJSON *member = value->child; member && !rows_refused(walk->rows);
         member = member->next, index++) {
        /* The figures of a run that failed are no measurements, but other children may be benchmarks. */
        bool is_void = has_stopped && cJSON_IsObject(member) &&
                       word_is_among(member->string, " stats statistics metrics timing timings latency ");
        if (!member->child || is_void)
            continue;
        if (is_object)
            extend_path(walk, member->string);
        else
            name_record(walk, member, index);
        bool holds_settings = is_object && key_holds_settings(member->string);
        bool holds_config = holds_settings && !word_is_among(member->string, " host system context ");
        read_value(walk, member,
                   (Object){{is_object ? member->string : object->context.key, object->context.unit},
                            .is_record = !is_object,
                            .is_in_record = object->is_in_record,
                            .is_in_settings = object->is_in_settings || holds_settings,
                            .is_in_config = object->is_in_config || holds_config});
        g_string_truncate(walk->path, length);
        g_string_truncate(walk->stem, stem_length);
    }
}

static void read_value(Walk *walk, const cJSON *value, Object object) {
    size_t inherited = walk->parameters->len;
    if (object.is_record || (!object.is_in_record && !object.is_in_settings))
        members_add_parameters(walk->rows, value, object.is_record, walk->parameters);
    if (object.is_record) {
        rows_begin(walk->rows, walk->path->str, NULL);
        const char *number = after_prefix(rows_current_name(walk->rows), walk->path->str);
        g_string_append(walk->path, number ? number : "");
        identify(walk);
        object.is_begun = object.is_in_record = true;
    }
    if (stated_unit(value))
        object.context = (Context){object.context.key, stated_unit(value), .is_unit_beside = true};
    if (walk->path->len > LIMIT_NAME_BYTES)
        rows_refuse(walk->rows, 0, "a benchmark's name is longer than the limit of %d bytes",
                    LIMIT_NAME_BYTES);
    bool has_stopped = cJSON_IsObject(value) &&
                       read_members(walk, value, object.is_record ? name_member(value) : NULL, &object);
    read_children(walk, value, &object, has_stopped);
    g_string_truncate(walk->parameters, inherited);
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *name = name_member(document);
    g_autoptr(GString) path = g_string_new(name ? name->valuestring : ""), stem = g_string_new(path->str),
                       parameters = g_string_new(NULL);
    read_value(&(Walk){rows, path, stem, parameters}, document, (Object){.is_record = name});
}

const Format format_json = {.name = "json", .is_document = is_document, .read_document = read_document};
