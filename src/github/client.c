/* Requests to one repository's REST API, with GitHub's rules for redirects, pages, rate
 * limits and retries. */
#include "github/api.h"

#include <curl/curl.h>

#include "base/text.h"
#include "base/units.h"
#include "sys/process.h"

enum {
    MOST_REDIRECTS = 5,
    MOST_PAGES = 300,
    SECONDARY_LIMIT_SECONDS = 60, /* GitHub's advice, where it names no time */
    LONGEST_WAIT_SECONDS = 300,
    MOST_BODY_BYTES = 160 << 20, /* over a page of 100 of the largest comments, with every byte escaped */
};

struct GitHub {
    char *root, *token;
    double timeout;
    double limited_until; /* by clock_seconds */
    bool is_silent;       /* the last call got no answer, so the next is tried only once */
    bool is_unversioned;  /* the API's version has been retired, so its oldest living one serves */
};

typedef struct {
    long status;
    GHashTable *headers; /* by lower-case name */
    GString *body;
} HttpResponse;

static void http_response_clear(HttpResponse *response) {
    g_clear_pointer(&response->headers, g_hash_table_unref);
    if (response->body)
        g_string_free(response->body, true);
    *response = (HttpResponse){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpResponse, http_response_clear)

static size_t take_body(char *bytes, size_t size, size_t count, void *data) {
    GString *body = data;
    if (body->len + size * count > MOST_BODY_BYTES)
        return 0;
    g_string_append_len(body, bytes, size * count);
    return size * count;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *data) {
    g_autofree char *line = g_strndup(bytes, size * count);
    char *colon = strchr(line, ':');
    if (colon)
        g_hash_table_replace(data, g_ascii_strdown(line, colon - line), g_strdup(g_strstrip(colon + 1)));
    return size * count;
}

/* Read by libcurl, so that it is the origin that libcurl would reach. */
static char *origin_of(const char *address) {
    CURLU *url = curl_url();
    const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    GString *origin = g_string_new(NULL);
    bool is_valid = curl_url_set(url, CURLUPART_URL, address, 0) == CURLUE_OK;
    for (size_t i = 0; is_valid && i < G_N_ELEMENTS(parts); i++) {
        char *part = NULL;
        is_valid = curl_url_get(url, parts[i], &part, CURLU_DEFAULT_PORT) == CURLUE_OK;
        g_string_append_printf(origin, "%s ", is_valid ? part : "");
        curl_free(part);
    }
    curl_url_cleanup(url);
    return g_string_free(g_string_ascii_down(origin), !is_valid);
}

/* Whether the address has the scheme, host and port of the API. */
static bool is_own_server(const GitHub *github, const char *url) {
    g_autofree char *first = origin_of(url), *second = origin_of(github->root);
    return first && same(first, second);
}

static struct curl_slist *headers_for(const GitHub *github, const char *url, bool has_body) {
    struct curl_slist *headers = curl_slist_append(NULL, "Accept: application/vnd.github+json");
    if (!github->is_unversioned)
        headers = curl_slist_append(headers, "X-GitHub-Api-Version: 2022-11-28");
    headers = curl_slist_append(headers, "Expect:");
    if (has_body)
        headers = curl_slist_append(headers, "Content-Type: application/json");
    if (!github->token || !is_own_server(github, url))
        return headers;
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", github->token, NULL);
    return curl_slist_append(headers, authorization);
}

/* False only if no whole answer came. Redirects are not followed. Proxies come from the environment. */
static bool exchange(const GitHub *github, const Call *call, const char *url, HttpResponse *response,
                     GError **error) {
    http_response_clear(response);
    response->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    response->body = g_string_new(NULL);
    CURL *curl = curl_easy_init();
    if (!curl)
        return fail(error, "libcurl could not start");
    char problem[CURL_ERROR_SIZE] = "";
    g_autofree char *printed = call->body ? json_print_compact(call->body) : NULL;
    g_autofree char *body = printed ? g_utf8_make_valid(printed, -1) : NULL;
    struct curl_slist *headers = headers_for(github, url, body != NULL);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "benchgate/" BENCHGATE_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)ceil(github->timeout * 1000));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, response->body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, response->headers);
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    if (g_getenv("SSL_CERT_FILE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, g_getenv("SSL_CERT_FILE"));
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return code == CURLE_OK || fail(error, "%s", *problem ? problem : curl_easy_strerror(code));
}

G_DEFINE_QUARK(benchgate_github_error, github_error)

GitHub *github_new(const char *api_url, const char *repository, const char *token, double timeout) {
    g_autofree char *encoded = g_uri_escape_string(repository, "/", false);
    GitHub *github = g_new(GitHub, 1);
    *github = (GitHub){g_build_path("/", api_url, "repos", encoded, NULL), g_strdup(token), timeout};
    return github;
}

void github_free(GitHub *github) {
    if (!github)
        return;
    g_free(github->root);
    g_free(github->token);
    g_free(github);
}

bool github_error_is_doubtful(const GError *error) {
    return error && error->domain == GITHUB_ERROR && (error->code == 0 || error->code >= 500);
}

static double scaled(const GitHub *github, double seconds) {
    return seconds * github->timeout / GITHUB_TIMEOUT_SECONDS;
}

void github_back_off(const GitHub *github, unsigned failures) {
    g_usleep(scaled(github, ldexp(0.5, failures)) * G_USEC_PER_SEC);
}

static char *resolve_address(const char *base, const char *reference) {
    char *address = reference ? g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (address && !g_str_has_prefix(address, "https://") && !g_str_has_prefix(address, "http://"))
        g_clear_pointer(&address, g_free);
    return address;
}

/* By hand, because libcurl would turn a POST into a GET and report success. */
static bool follow(const GitHub *github, const Call *call, const char *start, HttpResponse *response,
                   GError **error) {
    g_autofree char *url = g_strdup(start);
    for (unsigned hops = 0;; hops++) {
        if (!exchange(github, call, url, response, error))
            return false;
        long status = response->status;
        bool has_moved = status == 301 || status == 302 || status == 307 || status == 308;
        char *next = has_moved && hops < MOST_REDIRECTS
                         ? resolve_address(url, g_hash_table_lookup(response->headers, "location"))
                         : NULL;
        if (!next)
            return true;
        replace_string(&url, next);
    }
}

static double header_number(const HttpResponse *response, const char *name) {
    double value = NAN;
    const char *text = g_hash_table_lookup(response->headers, name);
    return text && number_parse(text, &value, NULL) ? value : NAN;
}

/* Seconds that a rate limit asks for, or NAN if the answer is none. */
static double limit_wait(const GitHub *github, const HttpResponse *response, unsigned failures) {
    if (response->status != 403 && response->status != 429)
        return NAN;
    double after = header_number(response, "retry-after");
    double until_reset = header_number(response, "x-ratelimit-reset") - g_get_real_time() / 1e6;
    bool is_spent = header_number(response, "x-ratelimit-remaining") == 0;
    if (!isnan(after))
        return after;
    if (is_spent && !isnan(until_reset))
        return fmax(0, until_reset) + scaled(github, 1);
    bool is_limit = is_spent || response->status == 429 || strcasestr(response->body->str, "rate limit");
    return is_limit ? scaled(github, ldexp(SECONDARY_LIMIT_SECONDS, failures - 1)) : NAN;
}

static void append_details(GString *text, const cJSON *errors) {
    if (cJSON_IsString(errors))
        g_string_append_printf(text, "; %s", errors->valuestring);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, errors) {
        const char *detail = cJSON_IsString(item) ? item->valuestring : json_string(item, "message");
        detail = detail ? detail : json_string(item, "code");
        if (detail)
            g_string_append_printf(text, "; %s", detail);
    }
}

static char *describe(const HttpResponse *response) {
    g_autoptr(cJSON) body = json_parse(response->body->str, NULL);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "HTTP %ld", response->status);
    if (json_string(body, "message"))
        g_string_append_printf(text, ", %s", json_string(body, "message"));
    append_details(text, json_get(body, "errors"));
    const char *needed = g_hash_table_lookup(response->headers, "x-accepted-github-permissions");
    if (needed && response->status == 403)
        g_string_append_printf(text, " (the token needs %s)", needed);
    return g_string_free(text, false);
}

static bool give_up(const GitHub *github, const Call *call, long status, const char *reason, GError **error) {
    g_autoptr(GString) said = g_string_new(reason);
    if (github->token)
        g_string_replace(said, github->token, "***", 0);
    g_autofree char *line = text_printable(said->str, 400);
    g_set_error(error, GITHUB_ERROR, status, "%s %.*s: %s", call->method, (int)strcspn(call->path, "?"),
                call->path, line);
    return false;
}

static bool send_patiently(GitHub *github, const Call *call, const char *url, HttpResponse *response,
                           GError **error) {
    for (unsigned tries = 1;; tries++) {
        double wait = github->limited_until - clock_seconds();
        if (wait > LONGEST_WAIT_SECONDS) {
            g_autofree char *reason = g_strdup_printf("GitHub's rate limit lasts another %.0f s", wait);
            return give_up(github, call, 429, reason, error);
        }
        g_usleep(fmax(0, wait) * G_USEC_PER_SEC);
        g_autoptr(GError) problem = NULL;
        bool is_answered = follow(github, call, url, response, &problem);
        if (response->status == 410 && !github->is_unversioned) {
            github->is_unversioned = true;
            is_answered = follow(github, call, url, response, &problem);
        }
        github->is_silent &= !is_answered;
        if (response->status / 100 == 2)
            return true;
        wait = limit_wait(github, response, tries);
        if (!isnan(wait))
            github->limited_until = clock_seconds() + wait;
        bool may_pass = (!is_answered || response->status >= 500) && !call->at_most_once;
        if (tries == GITHUB_TRIES || github->is_silent || (isnan(wait) && !may_pass)) {
            github->is_silent |= !is_answered && !call->at_most_once;
            g_autofree char *reason = is_answered ? describe(response) : g_strdup(problem->message);
            return give_up(github, call, response->status, reason, error);
        }
        if (isnan(wait))
            github_back_off(github, tries);
    }
}

cJSON *github_call(GitHub *github, const Call *call, GError **error) {
    g_autofree char *url = g_strconcat(github->root, call->path, NULL);
    g_auto(HttpResponse) response = {0};
    if (!send_patiently(github, call, url, &response, error))
        return NULL;
    cJSON *answer = json_parse(response.body->str, NULL);
    return answer ? answer : cJSON_CreateObject();
}

/* As the answer gives it, or NULL. */
static char *next_page(const HttpResponse *response) {
    const char *links = g_hash_table_lookup(response->headers, "link");
    g_autoptr(GRegex) next = g_regex_new("<([^>]*)>[^<]*;\\s*rel=\"?next\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!links || !g_regex_match(next, links, 0, &match))
        return NULL;
    return g_match_info_fetch(match, 1);
}

/* Moves a page's items to `items`, and `url` on to the next page or to NULL. */
static bool read_page(GitHub *github, const Call *call, char **url, cJSON *items, GError **error) {
    g_auto(HttpResponse) response = {0};
    if (!is_own_server(github, *url))
        return give_up(github, call, 400, "the address is not on the API's own server", error);
    if (!send_patiently(github, call, *url, &response, error))
        return false;
    g_autoptr(cJSON) page = json_parse(response.body->str, NULL);
    if (!page || !cJSON_IsArray(page))
        return give_up(github, call, response.status, "the answer is not a JSON list", error);
    while (page->child)
        cJSON_AddItemToArray(items, cJSON_DetachItemViaPointer(page, page->child));
    g_autofree char *next = next_page(&response);
    replace_string(url, resolve_address(*url, next));
    return *url || !next || give_up(github, call, 400, "the link to the next page is not a valid URL", error);
}

cJSON *github_list(GitHub *github, const char *path, GError **error) {
    g_autofree char *url =
        g_strconcat(github->root, path, strchr(path, '?') ? "&" : "?", "per_page=100", NULL);
    g_autoptr(cJSON) items = cJSON_CreateArray();
    const Call call = {"GET", path};
    for (unsigned pages = 0; url; pages++) {
        if (pages == MOST_PAGES) {
            give_up(github, &call, 400, "the list has too many pages", error);
            return NULL;
        }
        if (!read_page(github, &call, &url, items, error))
            return NULL;
    }
    return g_steal_pointer(&items);
}
