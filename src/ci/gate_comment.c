#include "ci/gate_comment.h"

#include "ci/command.h"

enum { SMALLEST_COMMENT_BYTES = 2000 };

#define LEDGER_START "<!-- ledger "
#define LEDGER_END " -->"

/* A status's context ignores case. */
static char *marker_of(const Job *job) {
    g_autofree char *name = g_ascii_strdown(job->context + strlen("benchgate"), -1);
    g_autofree char *escaped = g_uri_escape_string(name, "/", false);
    return g_strconcat(OWN_COMMENT_PREFIX, escaped, " -->", NULL);
}

static bool is_ours(const cJSON *comment, const char *marker, const Target *target) {
    const char *body = json_string(comment, "body");
    return body && g_str_has_prefix(body, marker) &&
           g_ascii_strcasecmp(comment_author(comment), target->policy->bot) == 0;
}

static void take_place(Sticky *sticky, const cJSON *comment) {
    sticky->id = github_id(comment, "id");
    replace_string(&sticky->url, g_strdup(json_string(comment, "html_url")));
}

bool sticky_find(Job *job, const Target *target, Sticky *sticky, GError **error) {
    const cJSON *comments = job_comments(job, target->pull, error), *comment = NULL, *newest = NULL;
    g_autofree char *marker = marker_of(job);
    cJSON_ArrayForEach(comment, comments)
        newest = is_ours(comment, marker, target) ? comment : newest;
    if (!newest)
        return comments != NULL;
    take_place(sticky, newest);
    g_auto(GStrv) lines = g_strsplit(json_string(newest, "body"), "\n", 3);
    if (lines[1] && g_str_has_prefix(lines[1], LEDGER_START)) {
        sticky->ledger = ledger_decode(lines[1] + strlen(LEDGER_START));
        sticky->text = g_strdup(lines[2]);
    }
    return true;
}

bool sticky_is_newer(const Job *job, const Sticky *sticky, gint64 comment_id) {
    const cJSON *comment = NULL, *own = NULL, *other = NULL;
    cJSON_ArrayForEach(comment, job->comments) {
        own = github_id(comment, "id") == sticky->id ? comment : own;
        other = github_id(comment, "id") == comment_id ? comment : other;
        if (other && own == comment)
            return own != other;
    }
    /* GitHub's times are in UTC, and sort as text. */
    const char *moment = json_string(other, "created_at");
    return moment && g_strcmp0(json_string(own, "created_at"), moment) <= 0 &&
           g_strcmp0(json_string(own, "updated_at"), moment) > 0;
}

void sticky_clear(Sticky *sticky) {
    g_free(sticky->url);
    g_free(sticky->text);
    ledger_clear(&sticky->ledger);
}

bool comment_shrink(const GError *problem, size_t length, size_t *max_bytes) {
    *max_bytes = MIN(*max_bytes, length) / 2;
    bool is_too_long =
        g_error_matches(problem, GITHUB_ERROR, 422) || g_error_matches(problem, GITHUB_ERROR, 413);
    return is_too_long && *max_bytes >= SMALLEST_COMMENT_BYTES;
}

/* Posts where there is nothing to edit, which includes a comment that someone has just deleted. */
static cJSON *send_body(const Job *job, const Target *target, gint64 id, const char *body, GError **error) {
    g_autoptr(GError) problem = NULL;
    cJSON *edited = id ? github_edit_comment(job->github, id, body, &problem) : NULL;
    if (!id || g_error_matches(problem, GITHUB_ERROR, 404))
        return github_post_comment(job->github, (Thread){target->pull}, body, error);
    if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return edited;
}

static void remove_others(const Job *job, const Target *target, gint64 kept, const char *marker) {
    const cJSON *comment = NULL;
    cJSON_ArrayForEach(comment, job->comments) {
        gint64 id = github_id(comment, "id");
        if (is_ours(comment, marker, target) && id != kept && !github_delete_comment(job->github, id, NULL))
            cJSON_Delete(github_edit_comment(job->github, id, "A later comment replaces this one.", NULL));
    }
}

static void check_author(const Job *job, const Target *target, const cJSON *comment) {
    const char *author = comment_author(comment);
    if (*author && g_ascii_strcasecmp(author, target->policy->bot) != 0)
        job_warn(job,
                 "The token comments as %s. Set 'bot: %s' in the config, or each run will add a comment "
                 "and acceptance will not work.",
                 author, author);
}

bool sticky_write(Job *job, const Target *target, Sticky *sticky, bool afresh, Composer compose,
                  const void *data, GError **error) {
    g_autofree char *marker = marker_of(job);
    gint64 old_id = afresh ? 0 : sticky->id;
    for (size_t max_bytes = COMMENT_BYTES;;) {
        g_autofree char *ledger = ledger_encode(&sticky->ledger, max_bytes / 3);
        g_autofree char *hidden = g_strconcat(marker, "\n" LEDGER_START, ledger, LEDGER_END "\n", NULL);
        g_autofree char *text = compose(max_bytes - MIN(strlen(hidden), max_bytes * 2 / 3), data);
        g_autofree char *body = g_strconcat(hidden, text, NULL);
        g_autoptr(GError) problem = NULL;
        g_autoptr(cJSON) comment = send_body(job, target, old_id, body, &problem);
        if (comment) {
            take_place(sticky, comment);
            check_author(job, target, comment);
            remove_others(job, target, old_id ? old_id : sticky->id, marker);
            return true;
        }
        if (!comment_shrink(problem, strlen(body), &max_bytes)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
    }
}
