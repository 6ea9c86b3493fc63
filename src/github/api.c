#include "github/api.h"

#include "base/text.h"
#include "model/record.h"

enum { DESCRIPTION_CHARACTERS = 140 };

const char *const state_words[] = {"pending", "success", "failure", "error", NULL};

gint64 github_id(const cJSON *object, const char *key) {
    double id = json_number(object, key);
    return id > 0 && id < 0x1p63 ? (gint64)id : 0;
}

bool is_whole_commit(const char *text) {
    return is_commit_id(text) && text[strspn(text, "0")];
}

const char *github_commit(const cJSON *object, const char *key) {
    return is_whole_commit(json_string(object, key)) ? json_string(object, key) : NULL;
}

const char *comment_author(const cJSON *comment) {
    const char *login = json_string(json_object(comment, "user"), "login");
    return login ? login : "";
}

bool same_repository(const cJSON *a, const cJSON *b) {
    if (github_id(a, "id") && github_id(b, "id"))
        return github_id(a, "id") == github_id(b, "id");
    return json_string(a, "full_name") && same(json_string(a, "full_name"), json_string(b, "full_name"));
}

bool pull_read(const cJSON *object, Pull *pull, GError **error) {
    const cJSON *head = json_object(object, "head"), *base = json_object(object, "base");
    *pull = (Pull){
        .number = json_count(object, "number"),
        .head = github_commit(head, "sha"),
        .base = github_commit(base, "sha"),
        .branch = json_string(base, "ref"),
        .head_repository = json_object(head, "repo"),
        .head_branch = json_string(head, "ref"),
        .is_open = !same(json_string(object, "state"), "closed"),
        .is_fork = !same_repository(json_object(head, "repo"), json_object(base, "repo")),
    };
    return (pull->head && pull->branch) ||
           fail(error, "GitHub's description of the pull request lacks head.sha or base.ref");
}

cJSON *github_get_pull(GitHub *github, unsigned number, GError **error) {
    g_autofree char *path = g_strdup_printf("/pulls/%u", number);
    return github_call(github, &(Call){"GET", path}, error);
}

char *branch_label(const cJSON *repository, const char *branch) {
    const char *owner = json_string(json_object(repository, "owner"), "login");
    return owner && branch ? g_strconcat(owner, ":", branch, NULL) : NULL;
}

cJSON *github_pulls_from(GitHub *github, const char *label, GError **error) {
    g_autofree char *encoded = label ? g_uri_escape_string(label, NULL, false) : NULL;
    g_autofree char *path = g_strconcat("/pulls?state=open", label ? "&head=" : "", encoded, NULL);
    return github_list(github, path, error);
}

cJSON *github_pulls_with_commit(GitHub *github, const char *commit, GError **error) {
    g_autofree char *path = g_strdup_printf("/commits/%s/pulls", commit);
    return github_list(github, path, error);
}

bool github_user_can_write(GitHub *github, const char *login, GError **error) {
    if (!*login)
        return false;
    g_autofree char *encoded = g_uri_escape_string(login, NULL, false);
    g_autofree char *path = g_strdup_printf("/collaborators/%s/permission", encoded);
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) answer = github_call(github, &(Call){"GET", path}, &problem);
    if (problem && !g_error_matches(problem, GITHUB_ERROR, 404))
        g_propagate_error(error, g_steal_pointer(&problem));
    const char *permission = json_string(answer, "permission");
    return same(permission, "admin") || same(permission, "write");
}

/* GitHub refuses a description with characters of four bytes, such as most emoji. */
static char *fit_description(const char *text) {
    g_autofree char *line = text_printable(text, DESCRIPTION_CHARACTERS - 1);
    GString *fitted = g_string_new(NULL);
    for (const char *at = line; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(fitted, g_utf8_get_char(at) > 0xffff ? '?' : g_utf8_get_char(at));
    return g_string_free(fitted, false);
}

bool github_set_status(GitHub *github, const char *commit, const CommitStatus *status, GError **error) {
    g_autofree char *path = g_strconcat("/statuses/", commit, NULL);
    g_autofree char *description = fit_description(status->description);
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_string(body, "state", state_words[status->state]);
    json_add_string(body, "context", status->context);
    json_add_string(body, "description", description);
    if (status->url)
        json_add_string(body, "target_url", status->url);
    g_autoptr(cJSON) answer = github_call(github, &(Call){"POST", path, body}, error);
    return answer != NULL;
}

cJSON *github_statuses(GitHub *github, const char *commit, GError **error) {
    g_autofree char *path = g_strdup_printf("/commits/%s/statuses", commit);
    return github_list(github, path, error);
}

cJSON *github_get_run(GitHub *github, gint64 run, GError **error) {
    g_autofree char *path = g_strdup_printf("/actions/runs/%" G_GINT64_FORMAT, run);
    return github_call(github, &(Call){"GET", path}, error);
}

cJSON *github_branch_rules(GitHub *github, const char *branch, GError **error) {
    g_autofree char *encoded = g_uri_escape_string(branch, "/", false);
    g_autofree char *path = g_strconcat("/rules/branches/", encoded, NULL);
    return github_list(github, path, error);
}

static char *thread_path(Thread thread) {
    return thread.commit ? g_strdup_printf("/commits/%s/comments", thread.commit)
                         : g_strdup_printf("/issues/%u/comments", thread.pull);
}

static char *comment_path(gint64 id, const char *rest) {
    return g_strdup_printf("/issues/comments/%" G_GINT64_FORMAT "%s", id, rest);
}

static cJSON *send_text(GitHub *github, Call call, const char *key, const char *text, GError **error) {
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_string(body, key, text);
    call.body = body;
    return github_call(github, &call, error);
}

cJSON *github_comments(GitHub *github, Thread thread, GError **error) {
    g_autofree char *path = thread_path(thread);
    return github_list(github, path, error);
}

static cJSON *copy_of_comment(const cJSON *comments, const char *body) {
    g_autofree char *wanted = g_strchomp(g_strdup(body));
    const cJSON *comment = NULL;
    cJSON_ArrayForEach(comment, comments)
        if (json_string(comment, "body") && g_str_has_prefix(json_string(comment, "body"), wanted))
            return cJSON_Duplicate(comment, true);
    return NULL;
}

cJSON *github_post_comment(GitHub *github, Thread thread, const char *body, GError **error) {
    g_autofree char *path = thread_path(thread);
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) problem = NULL;
        cJSON *posted = send_text(github, (Call){"POST", path, .at_most_once = true}, "body", body, &problem);
        if (posted)
            return posted;
        g_autoptr(cJSON) comments = NULL;
        if (github_error_is_doubtful(problem)) {
            github_back_off(github, tries);
            comments = github_comments(github, thread, NULL);
        }
        if ((posted = copy_of_comment(comments, body)))
            return posted;
        if (!comments || tries == GITHUB_TRIES) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
    }
}

cJSON *github_edit_comment(GitHub *github, gint64 id, const char *body, GError **error) {
    g_autofree char *path = comment_path(id, "");
    return send_text(github, (Call){"PATCH", path}, "body", body, error);
}

bool github_delete_comment(GitHub *github, gint64 id, GError **error) {
    g_autofree char *path = comment_path(id, "");
    g_autoptr(cJSON) answer = github_call(github, &(Call){"DELETE", path}, error);
    return answer != NULL;
}

bool github_react(GitHub *github, gint64 comment_id, const char *reaction, GError **error) {
    g_autofree char *path = comment_path(comment_id, "/reactions");
    g_autoptr(cJSON) answer = send_text(github, (Call){"POST", path}, "content", reaction, error);
    return answer != NULL;
}
