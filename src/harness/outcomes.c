#include "harness/outcomes.h"

#include "base/text.h"
#include "base/units.h"
#include "harness/keys.h"
#include "harness/lines.h"

static const char failure_keys[] =
    " failed fail failure error err errored errors exception traceback crashed crash aborted "
    "panicked killed oom timed_out timedout timeout error_occurred error_message error_msg "
    "failure_reason failure_message ";

Field field_of_key(const char *key) {
    static const char *const keys[] = {
        [FIELD_STATUS] = " status state outcome result verdict conclusion ",
        [FIELD_EXIT_CODE] = " exit exit_code exitcode exit_status returncode return_code retcode rc ",
        [FIELD_FAILURE] = failure_keys,
        [FIELD_SKIP] = " skipped skip ",
        [FIELD_SUCCESS] = " success succeeded successful ok passed completed ",
    };
    static const char *const prefixes[] = {"is_",   "has_",   "was_",       "run_",
                                           "test_", "bench_", "benchmark_", "job_"};
    g_autofree char *whole = key_normalised(key);
    const char *word = whole;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        word = after_prefix(whole, prefixes[i]) ? whole + strlen(prefixes[i]) : word;
    for (Field field = FIELD_STATUS; field < G_N_ELEMENTS(keys); field++)
        if (word_is_among(word, keys[field]))
            return field;
    return FIELD_ORDINARY;
}

Status word_status(const char *word) {
    static const char *const failures[] = {
        "fail",        "error",      "crash",        "timeout",  "timed",  "abort",  "panic",
        "killed",      "exception",  "fatal",        "oom",      "broken", "cancel", "segfault",
        "interrupted", "incomplete", "unsuccessful", "mismatch", "not ok", "not_ok"};
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        if (g_ascii_strncasecmp(word, failures[i], strlen(failures[i])) == 0)
            return STATUS_FAILED;
    return g_ascii_strncasecmp(word, "skip", 4) == 0 || g_ascii_strcasecmp(word, "ignored") == 0
               ? STATUS_SKIPPED
               : STATUS_OK;
}

/* "error" is also what statisticians call a margin, and "timeout" may be a setting. */
static bool is_quantity(const char *text) {
    text = after_prefix(text, "±") ? text + strlen("±") : text + strspn(text, "+-/");
    text += strspn(text, " ");
    Figure figure;
    const char *rest = figure_parse(text, false, &figure);
    if (!rest)
        return is_non_finite_word(text);
    rest += strspn(rest, " ");
    return strlen(rest) <= 1 || unit_parse(rest).dimension != DIMENSION_OTHER ||
           duration_parse(text, &figure.value);
}

Status field_status(Field field, const char *value) {
    if (field == FIELD_ORDINARY)
        return STATUS_OK;
    g_autofree char *lower = g_strstrip(g_ascii_strdown(value, -1));
    bool is_true = word_is_among(lower, " true yes "), is_false = word_is_among(lower, " false no ");
    bool says_nothing =
        !*lower || is_false ||
        word_is_among(lower, " none null nil <nil> ok success - n/a na ? ignore strict replace never off "
                             "disabled ");
    double number = 0;
    if (field == FIELD_STATUS)
        return word_status(lower);
    if (field == FIELD_SKIP)
        return is_true ? STATUS_SKIPPED : STATUS_OK;
    bool has_failed = (field == FIELD_EXIT_CODE && number_parse(lower, &number, NULL) && number != 0) ||
                      (field == FIELD_FAILURE && !says_nothing && !is_quantity(lower)) ||
                      (field == FIELD_SUCCESS && (is_false || same(lower, "0")));
    return has_failed ? STATUS_FAILED : STATUS_OK;
}

const char *stated_error(const cJSON *error) {
    static const char *const keys[] = {"message", "msg", "reason", "error"};
    const char *text = cJSON_GetStringValue(error);
    for (size_t i = 0; !text && i < G_N_ELEMENTS(keys); i++)
        text = json_string(error, keys[i]);
    return text;
}

/* As a table's cell would have it; NULL if it cannot say that anything failed. */
static char *spell(const cJSON *member) {
    if (cJSON_IsString(member))
        return g_strdup(member->valuestring);
    if (cJSON_IsObject(member))
        return g_strdup(stated_error(member));
    bool may_be_a_code = cJSON_IsNumber(member) && fabs(member->valuedouble) < 256 &&
                         member->valuedouble == rint(member->valuedouble);
    return cJSON_IsBool(member) || may_be_a_code ? json_print_compact(member) : NULL;
}

Status object_status(const cJSON *object, char **message) {
    enum { SHOWN_CHARACTERS = 200 };
    Status status = STATUS_OK;
    g_autoptr(GString) said = g_string_new(NULL);
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next) {
        g_autofree char *value = spell(member);
        Status own = value ? field_status(field_of_key(member->string), value) : STATUS_OK;
        if (own == STATUS_OK)
            continue;
        /* A skip gives its reason as an error, and is no success. */
        status = status == STATUS_SKIPPED ? status : own;
        g_string_append_printf(said, "%s%s: %s", said->len ? ", " : "", member->string, value);
    }
    if (status != STATUS_OK)
        *message = text_printable(said->str, SHOWN_CHARACTERS);
    return status;
}

void watch_failed(Rows *rows, Result row) {
    if (!isfinite(row.value) || row.better == BETTER_UNKNOWN || !unit_is_speed(row.unit))
        return;
    g_autofree char *name = g_strconcat(rows_current_name(rows), " (failed)", NULL);
    row.status = STATUS_OK;
    row.message = NULL;
    rows_watch(
        rows, name, row,
        "it got worse, but both sides say that it failed; if it is meant to, leave that out of its results");
}
