#include "ci/ci.h"

#include "base/file.h"
#include "ci/job.h"
#include "ci/stages.h"
#include "ci/status.h"
#include "formats/report.h"
#include "render/html.h"
#include "render/terminal.h"

enum { CANNOT_JUDGE = 2 };

const char *const ci_stage_words[] = {"authorize", "measure", "publish", NULL};

static bool check_options(const CiOptions *options, GError **error) {
    const char *const commits[] = {options->sha, options->base};
    for (size_t i = 0; i < G_N_ELEMENTS(commits); i++) {
        if (commits[i] && options->stage != CI_MEASURE && options->stage != CI_PUBLISH)
            return fail(error, "the inputs 'sha' and 'base' apply only to the measure and publish stages; "
                               "set 'stage', or remove them");
        if (commits[i] && !is_whole_commit(commits[i]))
            return fail(error,
                        "'%s' is not a whole commit id; set 'sha' and 'base' to the authorize job's outputs "
                        "of the same names",
                        commits[i]);
    }
    if (options->shard && options->stage == CI_ALL_STAGES)
        return fail(error, "one shard cannot decide the status; set 'stage: measure' on each shard's job, "
                           "and add one job with 'stage: publish' that reads all their reports");
    return true;
}

static bool runs_code(const CiJob *job, const Target *target) {
    return target->task >= TASK_GATE && !job_is_for(job, "workflow_run");
}

static void write_outputs(const CiJob *job, Target *target, bool is_understood) {
    bool runs = is_understood && runs_code(job, target);
    if (runs)
        target_read_policy(job, target);
    g_autoptr(Plan) defaults = plan_new();
    g_autofree char *parts = parts_matrix(runs ? target->policy : defaults, target->task);
    g_autofree char *pull = target->pull ? g_strdup_printf("%u", target->pull) : NULL;
    /* A later stage takes `sha` as leave to run. */
    bool names_commits = is_understood && target->task >= TASK_GATE;
    job_output(job, "run", runs ? "true" : "false");
    job_output(job, "sha", names_commits ? target->sha : NULL);
    job_output(job, "base", names_commits ? target->base : NULL);
    job_output(job, "pr", pull);
    job_output(job, "command", target->command);
    job_output(job, "filter", target->filter);
    job_output(job, "parts", parts);
}

/* The default folder becomes an artifact, in which people will want the page too. */
static bool save(const CiJob *job, const Report *report, GError **error) {
    g_autofree char *json = report_to_json(report), *place = parts_place(job);
    g_autofree char *page = job->options->report ? NULL : render_report_html(report);
    g_autofree char *page_path = g_build_filename(place, "report.html", NULL);
    return parts_write(job, json, error) && (!page || file_write(page_path, page, error));
}

static int measure_only(CiJob *job, Target *target, GError **error) {
    g_autoptr(Report) report = measure_gate(job, target);
    show_report(job, report);
    return save(job, report, error) ? report_conclusion(report, error) : CANNOT_JUDGE;
}

static GPtrArray *only_part(Report *report) {
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    g_ptr_array_add(parts, report);
    return parts;
}

static int measure_and_publish(CiJob *job, Target *target, GError **error) {
    g_autoptr(GPtrArray) parts = only_part(measure_gate(job, target));
    g_autoptr(Report) report = NULL;
    /* Measuring takes long enough for the head to move. */
    replace_string(&target->pull_head, NULL);
    g_clear_pointer(&job->siblings, cJSON_Delete);
    target_read_policy(job, target);
    if (job_is_for(job, "pull_request") && await_workflow_approval(job, target) &&
        target->task == TASK_WAIT) {
        report = g_ptr_array_steal_index(parts, 0);
        show_report(job, report);
        publish_wait(job, target);
    } else {
        report = publish_parts(job, target, parts);
    }
    g_autoptr(GError) problem = NULL;
    if (!save(job, report, &problem))
        job_warn(job, "%s", problem->message);
    return report_conclusion(report, error);
}

static int publish_only(CiJob *job, Target *target, GError **error) {
    target_read_policy(job, target);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) parts = verified_reports(job, target, &problem);
    if (!parts)
        parts = only_part(report_of_error(target, problem));
    g_autoptr(Report) report = publish_parts(job, target, parts);
    g_autofree char *place = parts_place(job);
    job_output(job, "report", place);
    return report_conclusion(report, error);
}

static int perform(CiJob *job, Target *target, GError **error) {
    if (target->reason)
        job_say(job, "%s", target->reason);
    if (target->task == TASK_WAIT && job->options->stage != CI_MEASURE)
        publish_wait(job, target);
    if (job_does(job, CI_AUTHORIZE) && runs_code(job, target) && target_decides(target) &&
        !target->is_settling)
        status_set(job, target, STATE_PENDING, "Measuring");
    if (job->options->stage == CI_AUTHORIZE)
        return 0;
    switch (target->task) {
    case TASK_GATE:
        if (!job_does(job, CI_MEASURE) || !runs_code(job, target))
            return publish_only(job, target, error);
        return job_does(job, CI_PUBLISH) ? measure_and_publish(job, target, error)
                                         : measure_only(job, target, error);
    case TASK_BISECT:
        return search_commits(job, target, error) ? 0 : CANNOT_JUDGE;
    case TASK_REFRESH:
        return merges_refresh(job, target, error) ? 0 : CANNOT_JUDGE;
    default:
        return 0;
    }
}

int ci_run(const CiOptions *options, GError **error) {
    g_auto(CiJob) job = {0};
    g_auto(Target) target = {0};
    g_autoptr(GError) problem = NULL;
    if (!check_options(options, error) || !job_open(&job, options, error))
        return CANNOT_JUDGE;
    bool is_understood = target_from_event(&job, &target, &problem);
    write_outputs(&job, &target, is_understood);
    if (!is_understood) {
        job_output(&job, "verdict", outcome_words[OUTCOME_ERROR]);
        if (options->stage != CI_MEASURE && target_decides(&target))
            status_set(&job, &target, STATE_ERROR, problem->message);
    }
    int status = is_understood ? perform(&job, &target, &problem) : CANNOT_JUDGE;
    if (!problem && options->stage == CI_PUBLISH)
        problem = g_steal_pointer(&job.undelivered);
    if (!problem)
        return status;
    job_scrub(&job, &problem->message);
    g_propagate_error(error, g_steal_pointer(&problem));
    return CANNOT_JUDGE;
}
