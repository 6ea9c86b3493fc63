#include "ci/stamp.h"

#include "git/remote.h"

#define STAMP_KEY "?benchgate="

enum { KIND, STATE, PULL, RUN, ATTEMPT, IS_REPEATED, TIME, BRANCH, BASE, FIELD_COUNT };

bool stamp_of_comment(const PullState *saved, const char *sha, unsigned pull, const char *url, Stamp *stamp) {
    *stamp = (Stamp){STAMP_MEASURED,
                     saved->state,
                     pull,
                     saved->run,
                     1,
                     .time = llround(saved->ended_at * 1000),
                     .description = saved->description,
                     .url = url};
    return same(saved->sha, sha) && (saved->state != STATE_PENDING || saved->cut_short > 0);
}

char *stamp_link(const Stamp *stamp, const char *url) {
    return g_strdup_printf(
        "%.*s" STAMP_KEY "%d-%d-%u-%" G_GINT64_FORMAT "-%u-%d-%" G_GINT64_FORMAT "-%u-%s%s",
        (int)strcspn(url, "?#"), url, stamp->kind, stamp->state, stamp->pull, stamp->run, stamp->attempt,
        stamp->is_repeated, stamp->time, stamp->branch, stamp->base, strchrnul(url, '#'));
}

static bool stamp_read(const cJSON *status, State shown, Stamp *stamp) {
    const char *url = json_string(status, "target_url"), *start = url ? strstr(url, STAMP_KEY) : NULL;
    if (!start)
        return false;
    g_auto(GStrv) fields = g_strsplit_set(start + strlen(STAMP_KEY), "-#", -1);
    gint64 numbers[BASE];
    if (g_strv_length(fields) < FIELD_COUNT)
        return false;
    for (int i = 0; i < BASE; i++)
        if (!g_ascii_string_to_signed(fields[i], 10, 0, G_MAXINT64, &numbers[i], NULL))
            return false;
    if (numbers[KIND] > STAMP_MEASURED || numbers[STATE] > STATE_ERROR)
        return false;
    const char *description = shown == numbers[STATE] ? json_string(status, "description") : NULL;
    *stamp = (Stamp){numbers[KIND],    numbers[STATE],
                     numbers[PULL],    numbers[RUN],
                     numbers[ATTEMPT], numbers[IS_REPEATED],
                     numbers[TIME],    numbers[BRANCH],
                     .shown = shown,   .description = description ? description : "The link has the result",
                     .url = url};
    g_strlcpy(stamp->base, is_whole_commit(fields[BASE]) ? fields[BASE] : "", sizeof stamp->base);
    return true;
}

bool ledger_read(const CiJob *job, const char *commit, Ledger *ledger, GError **error) {
    *ledger = (Ledger){github_statuses(job->github, commit, error), g_array_new(false, false, sizeof(Stamp))};
    const cJSON *status = NULL;
    cJSON_ArrayForEach(status, ledger->statuses) {
        const char *context = json_string(status, "context");
        if (!context || g_ascii_strcasecmp(context, job->context) != 0)
            continue;
        State shown = MAX(STATE_PENDING, word_index(state_words, json_string(status, "state")));
        ledger->shown = ledger->has_any ? ledger->shown : shown;
        ledger->has_any = true;
        Stamp stamp;
        if (stamp_read(status, shown, &stamp))
            g_array_prepend_val(ledger->stamps, stamp);
    }
    return ledger->statuses != NULL;
}

void ledger_clear(Ledger *ledger) {
    g_clear_pointer(&ledger->statuses, cJSON_Delete);
    g_clear_pointer(&ledger->stamps, g_array_unref);
}

static bool has_base_as_new(const Stamp *stamp, const Stamp *other) {
    if (!*other->base || same(stamp->base, other->base))
        return true;
    return *stamp->base && stamp->branch == other->branch && commit_is_ancestor(other->base, stamp->base);
}

bool stamp_outranks(const Stamp *standing, const Stamp *coming) {
    if (!standing->run || !coming->run)
        return false;
    if (standing->run == coming->run)
        return standing->attempt > coming->attempt ||
               (standing->attempt == coming->attempt && coming->kind == STAMP_START &&
                standing->kind != STAMP_START);
    bool is_later = standing->run > coming->run;
    if (!coming->is_repeated || coming->kind != STAMP_MEASURED || standing->kind == STAMP_START)
        return is_later;
    return coming->time < standing->time || (is_later && !has_base_as_new(coming, standing));
}

static bool ends(const Stamp *stamp, const Stamp *start) {
    return stamp && stamp->kind != STAMP_START && stamp->run == start->run &&
           stamp->attempt >= start->attempt;
}

/* A start counts until its run has ended. With no pull request it could be any one's, and so could an error.
 */
static bool counts(const Ledger *ledger, const Stamp *stamp, unsigned pull) {
    for (size_t i = 0; stamp->kind == STAMP_START && i < ledger->stamps->len; i++)
        if (ends(&g_array_index(ledger->stamps, Stamp, i), stamp))
            return false;
    return !pull || stamp->pull == pull || (!stamp->pull && stamp->kind != STAMP_MEASURED);
}

const Stamp *ledger_standing(const Ledger *ledger, unsigned pull, const Stamp *commented,
                             const Stamp *coming) {
    g_autoptr(GPtrArray) stamps = g_ptr_array_new();
    if (commented)
        g_ptr_array_add(stamps, (Stamp *)commented);
    for (size_t i = 0; i < ledger->stamps->len; i++)
        if (counts(ledger, &g_array_index(ledger->stamps, Stamp, i), pull))
            g_ptr_array_add(stamps, &g_array_index(ledger->stamps, Stamp, i));
    if (coming)
        g_ptr_array_add(stamps, (Stamp *)coming);
    for (size_t i = stamps->len; i-- > 0;) {
        size_t earlier = 0;
        while (earlier < i && !stamp_outranks(stamps->pdata[earlier], stamps->pdata[i]))
            earlier++;
        if (earlier == i)
            return stamps->pdata[i];
    }
    return NULL;
}
