/* The Actions job that benchgate runs in. */
#pragma once

#include "github/actions.h"
#include "github/api.h"
#include "model/report.h"

typedef enum { CI_AUTHORIZE, CI_MEASURE, CI_PUBLISH, CI_ALL_STAGES } CiStage;
extern const char *const ci_stage_words[];

/* Texts are NULL where not given. */
typedef struct {
    CiStage stage;
    const char *config, *name, *variant, *shard, *report;
    const char *cache;      /* the folder of kept builds */
    const char *sha, *base; /* authorize's outputs, which hold a later stage to the same commits */

    Progress progress;
    void (*print)(const char *text); /* to the job's log, as it is: it may be a workflow command */
} CiOptions;

typedef struct {
    const CiOptions *options;
    const char *event_name;
    cJSON *event;
    GitHub *github;
    char *token;          /* or NULL */
    char *name;           /* the gate's own, or NULL */
    char *context;        /* of its status */
    char *config;         /* from the repository's root */
    char *repository_url; /* on the web */

    gint64 own_run;   /* ids grow with time; 0 if unknown */
    bool is_repeated; /* someone has started this job again */

    /* The workflow run that measures, which under workflow_run is the one before this. */
    gint64 run;
    unsigned attempt;
    char *run_url; /* or NULL */

    cJSON *comments;     /* as job_comments last read them */
    cJSON *siblings;     /* as siblings_read left them */
    GError *undelivered; /* the first comment or status that GitHub did not take */
} CiJob;

bool job_open(CiJob *job, const CiOptions *options, GError **error);
void job_clear(CiJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CiJob, job_clear)

/* Whether the job has this stage's work to do. */
static inline bool job_does(const CiJob *job, CiStage stage) {
    return job->options->stage == stage || job->options->stage == CI_ALL_STAGES;
}

static inline bool job_is_for(const CiJob *job, const char *event_name) {
    return same(job->event_name, event_name);
}

/* Takes the token out of an owned text, which may be NULL. */
void job_scrub(const CiJob *job, char **text);

/* A line in the log. */
void job_say(const CiJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
void job_annotate(const CiJob *job, const Annotation *annotation);
void job_warn(const CiJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These warn when they fail. */
void job_output(const CiJob *job, const char *name, const char *value);
void job_summarize(const CiJob *job, const char *markdown);

/* Warns that GitHub did not take something, and remembers it. */
void job_undelivered(CiJob *job, const char *what, const GError *problem);

/* The pull request's comments, read once; NULL with an error if they cannot be. */
const cJSON *job_comments(CiJob *job, unsigned pull, GError **error);

/* Has the next job_comments read them again. */
void job_forget_comments(CiJob *job);

/* A report on the run's own pages, which need no token: the log, the summary, annotations and `verdict`. */
void show_report(const CiJob *job, const Report *report);
