/* As much of GitHub's API as benchgate uses, with state, for the repository own/r and its pull request 7.
 * Tests read and change the fields between commands. With $FAKE_GITHUB_LOG set, each request is appended to
 * that file as a line of JSON, to be checked against GitHub's own description of the API. */
#pragma once

#include "base/json.h"
#include "support/loopback.h"

#define BOT "github-actions[bot]"

/* Spoils `count` requests, from the one numbered `first`, counting from 1. */
typedef struct {
    unsigned first, count;
    int status;          /* 0 is a timeout */
    const char *headers; /* lines, or NULL */
    const char *body;    /* or NULL */
    bool takes_effect;   /* the request is carried out all the same */
} Fault;

typedef struct {
    Loopback *server;
    char *api_url; /* has a path, like Enterprise Server's */
    char *token;   /* of 2 KB */

    cJSON *pull;                                          /* or NULL */
    cJSON *sibling;                                       /* pull request 8, which is only listed; or NULL */
    cJSON *comments, *sibling_comments, *commit_comments; /* oldest first */
    cJSON *statuses;                                      /* oldest first, each with its "sha" */
    GPtrArray *reactions;
    GPtrArray *requests; /* "POST /statuses/SHA" */

    Fault fault;
    const char *refused;  /* a regex for the requests that get a 403, or NULL */
    const char *grouping; /* of the merge queue, or NULL if no ruleset has one */
    bool finds_no_label;  /* as for a fork that has its parent's owner */
    bool is_version_retired;
    bool is_read_only;
    bool is_renamed; /* it redirects to /repositories/1 */
    size_t most_body_bytes;
    gint64 next_id;
    unsigned clock; /* a second passes with each comment or edit */
} FakeGitHub;

/* "maintainer" can write, "ghost" is unknown, and anyone else can read. */
FakeGitHub *fake_github_new(void);
void fake_github_free(FakeGitHub *github);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FakeGitHub, fake_github_free)

cJSON *fake_github_add_comment(FakeGitHub *github, const char *login, const char *body);

/* The newest status with that context on the commit, or NULL. */
const cJSON *fake_github_status(const FakeGitHub *github, const char *commit, const char *context);

/* How many of the bot's comments hold `part`. */
unsigned fake_github_count(const FakeGitHub *github, const char *part);

/* The body of the newest of them; "" if there is none. */
const char *fake_github_comment(const FakeGitHub *github, const char *part);
