#include "ci/gate_comment.h"

#include "ci/command.h"

enum { SMALLEST_COMMENT_BYTES = 2000 };

#define PULL_STATE_START "<!-- ledger "
#define PULL_STATE_END " -->"

/* A status's context ignores case. */
static char *marker_of(const CiJob *job) {
    g_autofree char *name = g_ascii_strdown(job->context + strlen("benchgate"), -1);
    g_autofree char *escaped = g_uri_escape_string(name, "/", false);
    return g_strconcat(OWN_COMMENT_PREFIX, escaped, " -->", NULL);
}

static bool is_ours(const cJSON *comment, const char *marker, const Target *target) {
    const char *body = json_string(comment, "body");
    return body && g_str_has_prefix(body, marker) &&
           g_ascii_strcasecmp(comment_author(comment), target->policy->bot) == 0;
}

static void take_place(GateComment *gate_comment, const cJSON *comment) {
    gate_comment->id = github_id(comment, "id");
    replace_string(&gate_comment->url, g_strdup(json_string(comment, "html_url")));
}

bool gate_comment_find(CiJob *job, const Target *target, GateComment *gate_comment, GError **error) {
    const cJSON *comments = job_comments(job, target->pull, error), *comment = NULL, *newest = NULL;
    g_autofree char *marker = marker_of(job);
    cJSON_ArrayForEach(comment, comments)
        newest = is_ours(comment, marker, target) ? comment : newest;
    if (!newest)
        return comments != NULL;
    take_place(gate_comment, newest);
    g_auto(GStrv) lines = g_strsplit(json_string(newest, "body"), "\n", 3);
    if (lines[1] && g_str_has_prefix(lines[1], PULL_STATE_START)) {
        gate_comment->saved = pull_state_decode(lines[1] + strlen(PULL_STATE_START));
        gate_comment->text = g_strdup(lines[2]);
    }
    return true;
}

bool gate_comment_is_newer(const CiJob *job, const GateComment *gate_comment, gint64 comment_id) {
    const cJSON *comment = NULL, *own = NULL, *other = NULL;
    cJSON_ArrayForEach(comment, job->comments) {
        own = github_id(comment, "id") == gate_comment->id ? comment : own;
        other = github_id(comment, "id") == comment_id ? comment : other;
        if (other && own == comment)
            return own != other;
    }
    /* GitHub's times are in UTC, and sort as text. */
    const char *moment = json_string(other, "created_at");
    return moment && g_strcmp0(json_string(own, "created_at"), moment) <= 0 &&
           g_strcmp0(json_string(own, "updated_at"), moment) > 0;
}

void gate_comment_clear(GateComment *gate_comment) {
    g_free(gate_comment->url);
    g_free(gate_comment->text);
    pull_state_clear(&gate_comment->saved);
}

bool comment_shrink(const GError *problem, size_t length, size_t *max_bytes) {
    *max_bytes = MIN(*max_bytes, length) / 2;
    bool is_too_long =
        g_error_matches(problem, GITHUB_ERROR, 422) || g_error_matches(problem, GITHUB_ERROR, 413);
    return is_too_long && *max_bytes >= SMALLEST_COMMENT_BYTES;
}

/* Posts where there is nothing to edit, which includes a comment that someone has just deleted. */
static cJSON *send_body(const CiJob *job, const Target *target, gint64 id, const char *body, GError **error) {
    g_autoptr(GError) problem = NULL;
    cJSON *edited = id ? github_edit_comment(job->github, id, body, &problem) : NULL;
    if (!id || g_error_matches(problem, GITHUB_ERROR, 404))
        return github_post_comment(job->github, (Thread){target->pull}, body, error);
    if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return edited;
}

static void remove_others(const CiJob *job, const Target *target, gint64 kept, const char *marker) {
    const cJSON *comment = NULL;
    cJSON_ArrayForEach(comment, job->comments) {
        gint64 id = github_id(comment, "id");
        if (is_ours(comment, marker, target) && id != kept && !github_delete_comment(job->github, id, NULL))
            cJSON_Delete(github_edit_comment(job->github, id, "A later comment replaces this one.", NULL));
    }
}

static void check_author(const CiJob *job, const Target *target, const cJSON *comment) {
    const char *author = comment_author(comment);
    if (*author && g_ascii_strcasecmp(author, target->policy->bot) != 0)
        job_warn(job,
                 "The token comments as %s. Set 'bot: %s' in the config, or each run will add a comment "
                 "and acceptance will not work.",
                 author, author);
}

bool gate_comment_write(CiJob *job, const Target *target, GateComment *gate_comment, bool afresh,
                        Composer compose, const void *data, GError **error) {
    g_autofree char *marker = marker_of(job);
    gint64 old_id = afresh ? 0 : gate_comment->id;
    for (size_t max_bytes = COMMENT_BYTES;;) {
        g_autofree char *saved = pull_state_encode(&gate_comment->saved, max_bytes / 3);
        g_autofree char *hidden =
            g_strconcat(marker, "\n" PULL_STATE_START, saved, PULL_STATE_END "\n", NULL);
        g_autofree char *text = compose(max_bytes - MIN(strlen(hidden), max_bytes * 2 / 3), data);
        g_autofree char *body = g_strconcat(hidden, text, NULL);
        g_autoptr(GError) problem = NULL;
        g_autoptr(cJSON) comment = send_body(job, target, old_id, body, &problem);
        if (comment) {
            take_place(gate_comment, comment);
            check_author(job, target, comment);
            remove_others(job, target, old_id ? old_id : gate_comment->id, marker);
            return true;
        }
        if (!comment_shrink(problem, strlen(body), &max_bytes)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
    }
}
