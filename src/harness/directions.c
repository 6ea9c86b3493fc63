#include "harness/directions.h"

#include "harness/keys.h"

/* Of "higher", "higher_is_better" or "HigherBetter". `is_phrase` says whether "better" followed. */
static Better direction_of_phrase(const char *text, bool *is_phrase) {
    g_autofree char *words = key_normalised(text);
    char *rest = strchrnul(words, '_');
    *is_phrase = same(rest, "_is_better") || same(rest, "_better");
    if (*rest && !*is_phrase)
        return BETTER_UNKNOWN;
    *rest = '\0';
    return direction_of_word(words);
}

static bool is_direction_key(const char *key) {
    g_autofree char *whole = key_normalised(key);
    return word_is_among(whole, " better better_if better_when improvement_direction goal ");
}

bool key_states_direction(const char *key) {
    bool is_phrase = false;
    return is_direction_key(key) || (direction_of_phrase(key, &is_phrase) != BETTER_UNKNOWN && is_phrase);
}

Better direction_of_field(const char *key, const char *value) {
    bool is_phrase = false;
    Better of_value = direction_of_phrase(value, &is_phrase);
    /* "direction": "up" may be that of a transfer. */
    g_autofree char *answer = g_ascii_strdown(value, -1);
    bool is_plain_direction = g_ascii_strcasecmp(key, "direction") == 0 &&
                              word_is_among(answer, " higher lower maximize minimize maximise minimise ");
    if (of_value != BETTER_UNKNOWN && (is_phrase || is_plain_direction || is_direction_key(key)))
        return of_value;
    Better of_key = direction_of_phrase(key, &is_phrase);
    if (of_key == BETTER_UNKNOWN || !is_phrase || !word_is_among(answer, " true yes 1 false no 0 "))
        return BETTER_UNKNOWN;
    return word_is_among(answer, " true yes 1 ") == (of_key == BETTER_HIGHER) ? BETTER_HIGHER : BETTER_LOWER;
}

Result with_name_heeded(Result row, const char *name) {
    Better stated = direction_in_text(name, NULL);
    if (stated != BETTER_UNKNOWN || row.better != BETTER_LOWER || !name_may_be_a_gain(name, row.unit))
        return with_direction(row, stated);
    row.better = BETTER_UNKNOWN;
    row.guess = guess_of_direction;
    return row;
}
