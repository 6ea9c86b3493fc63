#include "support/fake_github.h"

#define API_PATH "/api/v3"
#define BY_NAME API_PATH "/repos/own/r"
#define BY_ID API_PATH "/repositories/1"

typedef struct {
    FakeGitHub *github;
    const char *path; /* after the repository */
    const char *word; /* what the route's pattern captured */
    const cJSON *body;
    Answer *answer;
} Visit;

static void reply(const Visit *visit, int status, const cJSON *value) {
    g_autofree char *text = value ? json_print_compact(value) : NULL;
    visit->answer->status = status;
    g_string_assign(visit->answer->body, text ? text : "");
}

static void refuse(const Visit *visit, int status, const char *message) {
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_string(body, "message", message);
    reply(visit, status, body);
}

static void stamp(FakeGitHub *github, cJSON *comment, const char *key) {
    g_autofree char *time =
        g_strdup_printf("2026-01-01T00:%02u:%02uZ", github->clock / 60, github->clock % 60);
    cJSON_DeleteItemFromObjectCaseSensitive(comment, key);
    json_add_string(comment, key, time);
}

static cJSON *add_comment(FakeGitHub *github, cJSON *list, const char *login, const char *body) {
    cJSON *comment = json_add_object(list, NULL);
    g_autofree char *url =
        g_strdup_printf("https://forge.invalid/comments/%" G_GINT64_FORMAT, github->next_id++);
    g_autofree char *list_of_id = g_strdup_printf("[%s]", strrchr(url, '/') + 1);
    /* Parsed, because json_add_number makes text that only printing understands. */
    g_autoptr(cJSON) parsed = json_parse(list_of_id, NULL);
    cJSON_AddItemToObject(comment, "id", cJSON_Duplicate(parsed->child, false));
    json_add_string(comment, "body", body);
    json_add_string(comment, "html_url", url);
    github->clock++;
    stamp(github, comment, "created_at");
    stamp(github, comment, "updated_at");
    if (login)
        json_add_string(json_add_object(comment, "user"), "login", login);
    else
        json_add_string(comment, "user", NULL);
    return comment;
}

cJSON *fake_github_add_comment(FakeGitHub *github, const char *login, const char *body) {
    return add_comment(github, github->comments, login, body);
}

static cJSON *thread_of(const Visit *visit) {
    if (g_str_has_prefix(visit->path, "/issues/8/"))
        return visit->github->sibling_comments;
    return g_str_has_prefix(visit->path, "/commits/") ? visit->github->commit_comments
                                                      : visit->github->comments;
}

static void list_comments(const Visit *visit) {
    const char *asked = strstr(visit->path, "&page=");
    long size = strstr(visit->path, "per_page=100") ? 100 : 30, index = 0;
    long page = asked ? strtol(asked + strlen("&page="), NULL, 10) : 1;
    g_autoptr(cJSON) items = cJSON_CreateArray();
    for (const cJSON *comment = thread_of(visit)->child; comment; comment = comment->next)
        if (index++ / size == page - 1)
            cJSON_AddItemToArray(items, cJSON_Duplicate(comment, true));
    const char *server = loopback_url(visit->github->server);
    if (index > page * size)
        g_string_append_printf(visit->answer->headers,
                               "LINK: <%s/nowhere>; rel=\"prev\", <%s" BY_ID "%.*s?per_page=%ld&page=%ld>; "
                               "rel=\"next\"\r\n",
                               server, server, (int)strcspn(visit->path, "?"), visit->path, size, page + 1);
    reply(visit, 200, items);
}

static const char *acceptable_body(const Visit *visit) {
    const char *body = json_string(visit->body, "body");
    if (body && *body && strlen(body) <= visit->github->most_body_bytes && g_utf8_validate(body, -1, NULL))
        return body;
    refuse(visit, 422, "Body is too long (maximum is 65536 characters)");
    return NULL;
}

static void post_comment(const Visit *visit) {
    const char *body = acceptable_body(visit);
    if (body)
        reply(visit, 201, add_comment(visit->github, thread_of(visit), BOT, body));
}

static cJSON *find_comment(const Visit *visit) {
    for (cJSON *comment = visit->github->comments->child; comment; comment = comment->next)
        if (json_number(comment, "id") == g_ascii_strtod(visit->word, NULL))
            return comment;
    return NULL;
}

static void edit_comment(const Visit *visit) {
    cJSON *comment = find_comment(visit);
    const char *body = comment ? acceptable_body(visit) : NULL;
    if (!body)
        return;
    cJSON_ReplaceItemInObjectCaseSensitive(comment, "body", cJSON_CreateString(body));
    visit->github->clock++;
    stamp(visit->github, comment, "updated_at");
    reply(visit, 200, comment);
}

static void delete_comment(const Visit *visit) {
    cJSON *comment = find_comment(visit);
    if (!comment)
        return;
    cJSON_Delete(cJSON_DetachItemViaPointer(visit->github->comments, comment));
    reply(visit, 204, NULL);
}

static void react(const Visit *visit) {
    g_ptr_array_add(visit->github->reactions, g_strdup(json_string(visit->body, "content")));
    reply(visit, 201, visit->body);
}

static void set_status(const Visit *visit) {
    if (g_utf8_strlen(json_string(visit->body, "description"), -1) > 140) {
        refuse(visit, 422, "description is too long");
        return;
    }
    cJSON *status = cJSON_Duplicate(visit->body, true);
    json_add_string(status, "sha", visit->word);
    cJSON_AddItemToArray(visit->github->statuses, status);
    reply(visit, 201, status);
}

static void list_statuses(const Visit *visit) {
    g_autoptr(cJSON) items = cJSON_CreateArray();
    for (int i = cJSON_GetArraySize(visit->github->statuses); i-- > 0;) {
        const cJSON *status = cJSON_GetArrayItem(visit->github->statuses, i);
        if (same(json_string(status, "sha"), visit->word))
            cJSON_AddItemToArray(items, cJSON_Duplicate(status, true));
    }
    reply(visit, 200, items);
}

static void list_rules(const Visit *visit) {
    g_autoptr(cJSON) rules = cJSON_CreateArray();
    if (visit->github->grouping) {
        cJSON *rule = json_add_object(rules, NULL);
        json_add_string(rule, "type", "merge_queue");
        json_add_string(json_add_object(rule, "parameters"), "grouping_strategy", visit->github->grouping);
    }
    reply(visit, 200, rules);
}

static void get_pull(const Visit *visit) {
    const cJSON *pull = same(visit->word, "7") ? visit->github->pull : visit->github->sibling;
    if (pull)
        reply(visit, 200, pull);
}

/* It ignores the filter, as some servers do. */
static void list_pulls(const Visit *visit) {
    g_autoptr(cJSON) pulls = cJSON_CreateArray();
    if (!visit->github->finds_no_label || !strstr(visit->path, "head=")) {
        cJSON_AddItemToArray(pulls, cJSON_Duplicate(visit->github->sibling, true));
        cJSON_AddItemToArray(pulls, cJSON_Duplicate(visit->github->pull, true));
    }
    reply(visit, 200, pulls);
}

static void get_permission(const Visit *visit) {
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_string(body, "permission", same(visit->word, "maintainer") ? "write" : "read");
    if (!same(visit->word, "ghost"))
        reply(visit, 200, body);
}

static void route(Visit visit, const char *line) {
    static const struct {
        const char *pattern;
        void (*serve)(const Visit *visit);
    } routes[] = {
        {"^GET /(issues/[78]|commits/\\w+)/comments\\?", list_comments},
        {"^POST /(issues/7|commits/\\w+)/comments$", post_comment},
        {"^PATCH /issues/comments/(\\d+)$", edit_comment},
        {"^DELETE /issues/comments/(\\d+)$", delete_comment},
        {"^POST /issues/comments/(\\d+)/reactions$", react},
        {"^POST /statuses/([0-9a-f]{40})$", set_status},
        {"^GET /commits/(\\w+)/statuses\\?", list_statuses},
        {"^GET /rules/branches/", list_rules},
        {"^GET /pulls/([78])$", get_pull},
        {"^GET (/commits/\\w+)?/pulls\\?", list_pulls},
        {"^GET /collaborators/([^/]+)/permission$", get_permission},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_autoptr(GRegex) regex = g_regex_new(routes[i].pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, line, 0, &match))
            continue;
        g_autofree char *word = g_match_info_fetch(match, 1);
        visit.word = word;
        routes[i].serve(&visit);
    }
}

static bool has_header(const Exchange *request, const char *name, const char *start) {
    g_autofree char *value = exchange_header(request, name);
    return value && g_str_has_prefix(value, start);
}

static void log_request(const Exchange *request, const char *path) {
    FILE *log = g_getenv("FAKE_GITHUB_LOG") ? fopen(g_getenv("FAKE_GITHUB_LOG"), "ae") : NULL;
    if (!log)
        return;
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_add_string(entry, "method", request->method);
    json_add_string(entry, "path", path);
    json_add_string(entry, "body", request->body);
    g_autofree char *text = json_print_compact(entry), *line = g_strconcat(text, "\n", NULL);
    setvbuf(log, NULL, _IONBF, 0);
    fputs(line, log);
    fclose(log);
}

static void serve_faithfully(const Visit *visit, const Exchange *request, const char *line) {
    FakeGitHub *github = visit->github;
    bool writes = !same(request->method, "GET");
    g_autofree char *bearer = g_strconcat("Bearer ", github->token, NULL);
    if (!has_header(request, "User-Agent", "") ||
        !has_header(request, "Accept", "application/vnd.github+json") ||
        (!github->is_version_retired && !has_header(request, "X-GitHub-Api-Version", "2022-11-28")) ||
        (*request->body && !has_header(request, "Content-Type", "application/json"))) {
        refuse(visit, 400, "A header is missing");
    } else if (github->is_version_retired && has_header(request, "X-GitHub-Api-Version", "")) {
        refuse(visit, 410, "Gone");
    } else if (github->refused && g_regex_match_simple(github->refused, line, 0, 0)) {
        refuse(visit, 403, "Forbidden");
    } else if (!has_header(request, "Authorization", bearer)) {
        refuse(visit, 401, "Bad credentials");
    } else if (github->is_renamed && g_str_has_prefix(request->target, BY_NAME)) {
        g_string_append_printf(visit->answer->headers, "Location: " BY_ID "%s\r\n", visit->path);
        refuse(visit, 301, "Moved Permanently");
    } else if (writes && github->is_read_only) {
        refuse(visit, 403, "Resource not accessible by integration");
    } else {
        route(*visit, line);
    }
}

static void handle(const Exchange *request, Answer *answer, void *data) {
    FakeGitHub *github = data;
    /* A proxy is sent the whole address. */
    const char *by_name = strstr(request->target, BY_NAME "/"), *by_id = strstr(request->target, BY_ID "/");
    const char *path = by_name ? by_name + strlen(BY_NAME) : by_id ? by_id + strlen(BY_ID) : "";
    char *line = g_strconcat(request->method, " ", path, NULL);
    g_ptr_array_add(github->requests, line);
    log_request(request, path);
    g_autoptr(cJSON) body = json_parse(request->body, NULL);
    const Fault *fault = &github->fault;
    bool is_spoilt = github->requests->len - fault->first < fault->count;
    if (!is_spoilt || fault->takes_effect)
        serve_faithfully(&(Visit){github, path, NULL, body, answer}, request, line);
    if (!is_spoilt)
        return;
    answer->status = fault->status;
    g_string_assign(answer->headers, fault->headers ? fault->headers : "");
    g_string_assign(answer->body, fault->body ? fault->body : "");
}

FakeGitHub *fake_github_new(void) {
    FakeGitHub *github = g_new(FakeGitHub, 1);
    g_autofree char *filler = g_strnfill(2048, 'x');
    *github = (FakeGitHub){
        .token = g_strconcat("ghs_secret.a-b_", filler, NULL),
        .comments = cJSON_CreateArray(),
        .sibling_comments = cJSON_CreateArray(),
        .commit_comments = cJSON_CreateArray(),
        .statuses = cJSON_CreateArray(),
        .reactions = g_ptr_array_new_with_free_func(g_free),
        .requests = g_ptr_array_new_with_free_func(g_free),
        .most_body_bytes = 65000,
        .next_id = 5000000000,
    };
    github->server = loopback_start(handle, github);
    github->api_url = g_strconcat(loopback_url(github->server), API_PATH, NULL);
    return github;
}

void fake_github_free(FakeGitHub *github) {
    loopback_stop(github->server);
    cJSON *documents[] = {
        github->pull,    github->sibling, github->comments, github->sibling_comments, github->commit_comments,
        github->statuses};
    for (size_t i = 0; i < G_N_ELEMENTS(documents); i++)
        cJSON_Delete(documents[i]);
    g_ptr_array_unref(github->reactions);
    g_ptr_array_unref(github->requests);
    g_free(github->api_url);
    g_free(github->token);
    g_free(github);
}

const cJSON *fake_github_status(const FakeGitHub *github, const char *commit, const char *context) {
    const cJSON *status = NULL, *newest = NULL;
    cJSON_ArrayForEach(status, github->statuses)
        if (same(json_string(status, "sha"), commit) && same(json_string(status, "context"), context))
            newest = status;
    return newest;
}

static bool bot_said(const cJSON *comment, const char *part) {
    return same(json_string(json_object(comment, "user"), "login"), BOT) &&
           strstr(json_string(comment, "body"), part);
}

unsigned fake_github_count(const FakeGitHub *github, const char *part) {
    unsigned count = 0;
    for (const cJSON *comment = github->comments->child; comment; comment = comment->next)
        count += bot_said(comment, part);
    return count;
}

const char *fake_github_comment(const FakeGitHub *github, const char *part) {
    const char *body = "";
    for (const cJSON *comment = github->comments->child; comment; comment = comment->next)
        body = bot_said(comment, part) ? json_string(comment, "body") : body;
    return body;
}
