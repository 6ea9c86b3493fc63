#include "ci/job.h"

#include "base/text.h"
#include "base/units.h"
#include "config/config.h"
#include "git/git.h"
#include "render/terminal.h"

enum { NAME_CHARACTERS = 80, SHORTEST_TOKEN = 8 };

static const char *variable(const char *name, const char *otherwise) {
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

static bool read_token(CiJob *job, GError **error) {
    g_autofree char *token = g_strstrip(g_strdup(variable("GITHUB_TOKEN", "")));
    for (const char *at = token; *at; at++)
        if (!g_ascii_isgraph(*at))
            return fail(error, "GITHUB_TOKEN holds a space or a line break; check how the secret was saved");
    job->token = *token ? g_steal_pointer(&token) : NULL;
    return true;
}

static bool connect_to_github(CiJob *job, GError **error) {
    const char *repository =
        variable("GITHUB_REPOSITORY", json_string(json_object(job->event, "repository"), "full_name"));
    const char *server = variable("GITHUB_SERVER_URL", "https://github.com");
    const char *api = variable("GITHUB_API_URL", NULL), *patience = variable("BENCHGATE_API_TIMEOUT", NULL);
    double timeout = GITHUB_TIMEOUT_SECONDS;
    if (!repository || !api)
        return fail(error, "%s is not set; 'benchgate ci' expects GitHub Actions to set it",
                    api ? "GITHUB_REPOSITORY" : "GITHUB_API_URL");
    if (patience && (!duration_parse(patience, &timeout) || timeout <= 0))
        return fail(error, "BENCHGATE_API_TIMEOUT is '%s'; write a time such as 30s", patience);
    if (!read_token(job, error))
        return false;
    job->github = github_new(api, repository, job->token, timeout);
    job->repository_url = g_build_path("/", server, repository, NULL);
    git_use_token(server, job->token);
    return true;
}

static void identify_run(CiJob *job) {
    const cJSON *earlier = job_is_for(job, "workflow_run") ? json_object(job->event, "workflow_run") : NULL;
    job->own_run = g_ascii_strtoll(variable("GITHUB_RUN_ID", ""), NULL, 10);
    job->run = earlier ? github_id(earlier, "id") : job->own_run;
    unsigned own_attempt = g_ascii_strtoull(variable("GITHUB_RUN_ATTEMPT", ""), NULL, 10);
    job->attempt = earlier ? json_count(earlier, "run_attempt") : own_attempt;
    job->is_repeated = own_attempt > 1;
    if (job->run > 0)
        job->run_url = g_strdup_printf("%s/actions/runs/%" G_GINT64_FORMAT, job->repository_url, job->run);
}

/* Jobs of a matrix that each do every stage would overwrite one another's status, so each gets its own. */
static char *gate_name(const CiOptions *options) {
    const char *variant = options->stage == CI_ALL_STAGES ? options->variant : NULL;
    g_autofree char *name = options->name ? g_strjoin("/", options->name, variant, NULL) : g_strdup(variant);
    return name ? text_printable(name, NAME_CHARACTERS) : NULL;
}

bool job_open(CiJob *job, const CiOptions *options, GError **error) {
    *job = (CiJob){options, variable("GITHUB_EVENT_NAME", NULL)};
    const char *event_path = variable("GITHUB_EVENT_PATH", NULL);
    if (!job->event_name || !event_path)
        return fail(
            error,
            "%s is not set; 'benchgate ci' works only in GitHub Actions, so use 'benchgate run' elsewhere",
            job->event_name ? "GITHUB_EVENT_PATH" : "GITHUB_EVENT_NAME");
    if (!(job->event = json_read_file(event_path, error)) || !connect_to_github(job, error))
        return false;
    const char *config = options->config ? options->config : CONFIG_NAME;
    g_autofree char *rooted = g_canonicalize_filename(config, "/");
    if (g_path_is_absolute(config) || g_str_has_prefix(config, "../"))
        return fail(error, "the config '%s' must be a path from the repository's root", config);
    job->config = g_strdup(rooted + 1);
    job->name = gate_name(options);
    job->context = g_strjoin("/", "benchgate", job->name, NULL);
    identify_run(job);
    return true;
}

void job_clear(CiJob *job) {
    git_use_token(NULL, NULL);
    cJSON_Delete(job->event);
    cJSON_Delete(job->comments);
    cJSON_Delete(job->siblings);
    github_free(job->github);
    g_clear_error(&job->undelivered);
    char *strings[] = {job->token, job->name, job->context, job->config, job->repository_url, job->run_url};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
}

void job_scrub(const CiJob *job, char **text) {
    if (!*text || !job->token || strlen(job->token) < SHORTEST_TOKEN)
        return;
    GString *scrubbed = g_string_new(*text);
    g_string_replace(scrubbed, job->token, "***", 0);
    replace_string(text, g_string_free(scrubbed, false));
}

void job_say(const CiJob *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job_scrub(job, &text);
    g_autofree char *safe = log_safe(g_strchomp(text)), *line = g_strconcat(safe, "\n", NULL);
    job->options->print(line);
}

void job_annotate(const CiJob *job, const Annotation *annotation) {
    g_autofree char *message = g_strdup(annotation->message);
    job_scrub(job, &message);
    Annotation scrubbed = *annotation;
    scrubbed.message = message;
    g_autofree char *command = actions_annotation(&scrubbed);
    job->options->print(command);
}

void job_warn(const CiJob *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    job_annotate(job, &(Annotation){"warning", job->context, message});
}

void job_output(const CiJob *job, const char *name, const char *value) {
    g_autoptr(GError) problem = NULL;
    if (!actions_set_output(name, value, &problem))
        job_warn(job, "%s", problem->message);
}

void job_summarize(const CiJob *job, const char *markdown) {
    g_autoptr(GError) problem = NULL;
    if (!actions_add_summary(markdown, &problem))
        job_warn(job, "%s", problem->message);
}

void job_undelivered(CiJob *job, const char *what, const GError *problem) {
    bool is_refused = problem->domain == GITHUB_ERROR && problem->code >= 401 && problem->code <= 404;
    job_warn(job, "Could not %s: %s.%s", what, problem->message,
             is_refused && !job->undelivered
                 ? " The job needs 'statuses: write' and 'pull-requests: write'. A fork's token never has "
                   "them; use the workflows that 'benchgate init --workflow fork-safe' writes."
                 : "");
    if (!job->undelivered)
        fail(&job->undelivered, "could not %s: %s", what, problem->message);
}

const cJSON *job_comments(CiJob *job, unsigned pull, GError **error) {
    if (!job->comments)
        job->comments = github_comments(job->github, (Thread){pull}, error);
    return job->comments;
}

void job_forget_comments(CiJob *job) {
    g_clear_pointer(&job->comments, cJSON_Delete);
}
