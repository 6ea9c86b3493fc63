/* One repository's REST API, and the operations on it that benchgate uses. Comments stay as GitHub's JSON. */
#pragma once

#include "base/json.h"

typedef struct GitHub GitHub;

/* `repository` is "owner/name", and `token` may be NULL. `timeout` is the seconds that one request may take;
 * the pauses between tries scale with it. */
GitHub *github_new(const char *api_url, const char *repository, const char *token, double timeout);
void github_free(GitHub *github);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitHub, github_free)

enum { GITHUB_TIMEOUT_SECONDS = 15, GITHUB_TRIES = 3 };

/* The code of an error in this domain is the HTTP status, or 0 where no answer came. */
#define GITHUB_ERROR (github_error_quark())
GQuark github_error_quark(void);

typedef struct {
    const char *method;
    const char *path; /* after /repos/OWNER/NAME, percent-encoded */
    const cJSON *body;
    bool at_most_once; /* not sent again after a failure that leaves its effect unknown */
} Call;

/* The answer, which is an empty object where it holds no JSON. */
cJSON *github_call(GitHub *github, const Call *call, GError **error);

/* One array with the items of every page. */
cJSON *github_list(GitHub *github, const char *path, GError **error);

/* Whether the request may have taken effect all the same: a timeout or a server's error. */
bool github_error_is_doubtful(const GError *error);

/* Sleeps as long as is due after `failures` tries. */
void github_back_off(const GitHub *github, unsigned failures);

/* An id, which may be past 32 bits; 0 if there is none. */
gint64 github_id(const cJSON *object, const char *key);

/* The value if it is a whole commit id, and so safe to hand to git; otherwise NULL. */
const char *github_commit(const cJSON *object, const char *key);
bool is_whole_commit(const char *text);

/* The login of a comment's author; "" for a deleted account. */
const char *comment_author(const cJSON *comment);

/* A view of a pull request's JSON, from the API or an event. */
typedef struct {
    unsigned number;
    const char *head, *base; /* commits; the base may be older than the branch's tip, or NULL */
    const char *branch;      /* the target */
    const cJSON *head_repository;
    const char *head_branch; /* or NULL */
    bool is_open, is_fork;
} Pull;

bool pull_read(const cJSON *object, Pull *pull, GError **error);

/* By id, or by name where ids are lacking. A deleted repository is the same as none. */
bool same_repository(const cJSON *a, const cJSON *b);

cJSON *github_get_pull(GitHub *github, unsigned number, GError **error);

/* "OWNER:BRANCH", or NULL if either is unknown. */
char *branch_label(const cJSON *repository, const char *branch);

/* Open pull requests from the branch with that label, or all of them for NULL. Some servers ignore it, so
 * check what comes back. */
cJSON *github_pulls_from(GitHub *github, const char *label, GError **error);

cJSON *github_pulls_with_commit(GitHub *github, const char *commit, GError **error);

/* False with no error means that the user lacks write permission. */
bool github_user_can_write(GitHub *github, const char *login, GError **error);

typedef enum { STATE_PENDING, STATE_SUCCESS, STATE_FAILURE, STATE_ERROR } State;
extern const char *const state_words[];

static inline bool state_is_red(State state) {
    return state == STATE_FAILURE || state == STATE_ERROR;
}

typedef struct {
    State state;
    const char *context, *description; /* the latter is cut to fit */
    const char *url;                   /* or NULL */
} CommitStatus;

bool github_set_status(GitHub *github, const char *commit, const CommitStatus *status, GError **error);

/* Of every context, newest first. */
cJSON *github_statuses(GitHub *github, const char *commit, GError **error);

cJSON *github_get_run(GitHub *github, gint64 run, GError **error);

/* The rules that rulesets give the branch. */
cJSON *github_branch_rules(GitHub *github, const char *branch, GError **error);

/* A pull request's conversation, or with `commit` set, the comments on that commit. */
typedef struct {
    unsigned pull;
    const char *commit;
} Thread;

/* Oldest first. */
cJSON *github_comments(GitHub *github, Thread thread, GError **error);

/* Never posts twice: after a doubtful failure it looks for the comment before it tries again. */
cJSON *github_post_comment(GitHub *github, Thread thread, const char *body, GError **error);

cJSON *github_edit_comment(GitHub *github, gint64 id, const char *body, GError **error);
bool github_delete_comment(GitHub *github, gint64 id, GError **error);
bool github_react(GitHub *github, gint64 comment_id, const char *reaction, GError **error);
