#include "ci/pull_state.h"

enum { PULL_STATE_VERSION = 1, KEY_CHARACTERS = 10 };

void pull_state_clear(PullState *saved) {
    char *strings[] = {saved->sha,      saved->description, saved->approved,       saved->failing,
                       saved->accepted, saved->accepted_by, saved->accepted_reason};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    *saved = (PullState){0};
}

/* An entry is KEY=CHANGE,DIFFERENCE and a space, and this is its "KEY=". A regression's kind is NULL. */
static char *key_of(const RowId *id, const char *kind) {
    g_autofree char *name = id->parameters
                                ? g_strdup_printf("%s\n%" G_GINT64_MODIFIER "x", id->name, id->parameters)
                                : g_strdup(id->name);
    g_autofree char *identity =
        g_strjoin("\n", id->variant ? id->variant : "", id->suite, name, id->metric, kind, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%.*s=", KEY_CHARACTERS, hash);
}

void rows_append(GString *list, const RowId *id, const char *kind, Size size) {
    g_autofree char *key = key_of(id, kind);
    g_string_append_printf(list, "%s%.4g", key, size.change);
    /* A count may be gated to the last digit. */
    if (!isnan(size.difference))
        g_string_append_printf(list, size.difference == rint(size.difference) ? ",%.15g" : ",%.4g",
                               size.difference);
    g_string_append_c(list, ' ');
}

bool rows_find(const char *list, const RowId *id, const char *kind, Size *size) {
    g_autofree char *key = list && *list ? key_of(id, kind) : NULL;
    const char *entry = key ? strstr(list, key) : NULL;
    char *end = NULL;
    if (entry && size) {
        size->change = g_ascii_strtod(entry + strlen(key), &end);
        size->difference = *end == ',' ? g_ascii_strtod(end + 1, NULL) : NAN;
    }
    return entry != NULL;
}

/* Adds the whole entries that fit in `room`, and returns what is left of it. */
static size_t add_rows(cJSON *object, const char *key, const char *list, size_t room) {
    size_t length = list ? MIN(strlen(list), room) : 0;
    while (length > 0 && list[length - 1] != ' ')
        length--;
    g_autofree char *kept = length ? g_strndup(list, length) : NULL;
    json_add_string(object, key, kept);
    return room - length;
}

char *pull_state_encode(const PullState *saved, size_t max_bytes) {
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_add_number(object, "version", PULL_STATE_VERSION);
    json_add_string(object, "sha", saved->sha);
    json_add_number(object, "run", saved->run);
    json_add_number(object, "written_in", saved->written_in);
    json_add_number(object, "ended_at", saved->ended_at);
    json_add_flag(object, "is_of_merge", saved->is_of_merge);
    json_add_string(object, "state", state_words[saved->state]);
    json_add_string(object, "description", saved->description);
    json_add_string(object, "approved", saved->approved);
    json_add_string(object, "accepted_by", saved->accepted_by);
    json_add_string(object, "accepted_reason", saved->accepted_reason);
    json_add_number(object, "failing_count", saved->failing_count);
    json_add_number(object, "cut_short", saved->cut_short);
    size_t room = max_bytes * 3 / 4, kept_back = saved->failing ? MIN(strlen(saved->failing), room / 2) : 0;
    room = add_rows(object, "accepted", saved->accepted, room - kept_back) + kept_back;
    add_rows(object, "failing", saved->failing, room);
    g_autofree char *json = json_print_compact(object);
    return g_base64_encode((const guchar *)json, strlen(json));
}

PullState pull_state_decode(const char *text) {
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &length);
    g_autofree char *json = g_strndup((const char *)bytes, length);
    g_autoptr(cJSON) object = json ? json_parse(json, NULL) : NULL;
    if (json_count(object, "version") != PULL_STATE_VERSION || !json_string(object, "description"))
        return (PullState){0};
    return (PullState){
        .sha = g_strdup(github_commit(object, "sha")),
        .run = github_id(object, "run"),
        .written_in = github_id(object, "written_in"),
        .ended_at = fmax(0, json_number(object, "ended_at")),
        .is_of_merge = json_flag(object, "is_of_merge"),
        .state = MAX(0, word_index(state_words, json_string(object, "state"))),
        .description = g_strdup(json_string(object, "description")),
        .approved = g_strdup(github_commit(object, "approved")),
        .failing = g_strdup(json_string(object, "failing")),
        .accepted = g_strdup(json_string(object, "accepted")),
        .failing_count = json_count(object, "failing_count"),
        .cut_short = json_count(object, "cut_short"),
        .accepted_by = g_strdup(json_string(object, "accepted_by")),
        .accepted_reason = g_strdup(json_string(object, "accepted_reason")),
    };
}
