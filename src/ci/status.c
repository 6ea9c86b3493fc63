#include "ci/status.h"

#include "ci/gate_comment.h"

/* Each further write answers one that another job made in the meantime. */
enum { MOST_WRITES = 3 };

Stamp status_stamp(const CiJob *job, const Target *target, const Report *report, State state,
                   const char *description) {
    bool is_measured = report && report->ended_at > 0;
    Stamp stamp = {
        .kind = is_measured              ? STAMP_MEASURED
                : state == STATE_PENDING ? STAMP_START
                                         : STAMP_NO_REPORT,
        .state = state,
        .pull = target->pull,
        .run = MAX(0, job->run),
        .attempt = MAX(1, job->attempt),
        .is_repeated = job->attempt > 1 || job->is_repeated,
        .time = is_measured ? llround(report->ended_at * 1000) : g_get_real_time() / 1000,
        .branch = target->branch ? g_str_hash(target->branch) : 0,
        .description = description,
    };
    const char *base = report ? report->revisions[SIDE_BASE].commit : NULL;
    g_strlcpy(stamp.base, is_whole_commit(base) ? base : "", sizeof stamp.base);
    return stamp;
}

bool obstacle_set(Obstacle *obstacle, State state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    replace_string(&obstacle->description, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    obstacle->state = state;
    return true;
}

static void obstacle_clear(Obstacle *obstacle) {
    g_free(obstacle->description);
    g_free(obstacle->url);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Obstacle, obstacle_clear)

void status_update_clear(StatusUpdate *update) {
    ledger_clear(&update->ledger);
    g_clear_error(&update->unread);
}

const Stamp *status_prepare(const CiJob *job, const Target *target, StatusUpdate *update) {
    ledger_read(job, target->sha, &update->ledger, &update->unread);
    return ledger_standing(&update->ledger, target->pull, update->commented, &update->own);
}

static bool find_obstacle(CiJob *job, const Target *target, const Stamp *stamp, const Ledger *ledger,
                          Obstacle *obstacle) {
    if (!ledger->statuses)
        return obstacle_set(
            obstacle, STATE_ERROR,
            "Passed, but this commit's earlier statuses could not be read; run the job again");
    return target->is_queued ? queue_find_obstacle(job, target, obstacle)
                             : pulls_find_obstacle(job, target, stamp, ledger, obstacle);
}

/* Sets `shown` to the state that was written. One that `is_repeat` is written only if it shows something new.
 */
static bool write_stamp(CiJob *job, const Target *target, const Stamp *stamp, const Ledger *ledger,
                        bool is_repeat, State *shown) {
    g_auto(Obstacle) obstacle = {0};
    bool is_held = stamp->state == STATE_SUCCESS && find_obstacle(job, target, stamp, ledger, &obstacle);
    State state = is_held ? obstacle.state : stamp->state;
    if (is_repeat && state == *shown)
        return true;
    if (is_held)
        job_warn(job, "The status of %.7s is not green. %s.", target->sha, obstacle.description);
    const char *fallback = job->run_url ? job->run_url : job->repository_url;
    g_autofree char *url = stamp_link(stamp, obstacle.url ? obstacle.url
                                             : stamp->url ? stamp->url
                                                          : fallback);
    CommitStatus status = {state, job->context, is_held ? obstacle.description : stamp->description, url};
    g_autoptr(GError) problem = NULL;
    if (!github_set_status(job->github, target->sha, &status, &problem))
        job_undelivered(job, "set the commit status", problem);
    *shown = state;
    return !problem;
}

static bool show(CiJob *job, const Target *target, const Stamp *stamp, const Ledger *ledger);

/* The entries behind this one may have passed, and be waiting for it. */
static void tell_queue(CiJob *job, const Target *target, State shown) {
    g_auto(GStrv) entries = queue_entries(target);
    for (char **entry = entries; *entry; entry++) {
        g_auto(Ledger) ledger = {0};
        const Stamp *stamp = !same(*entry, target->sha) && ledger_read(job, *entry, &ledger, NULL)
                                 ? ledger_newest(&ledger)
                                 : NULL;
        if (stamp && stamp->state == STATE_SUCCESS && same(stamp->base, target->sha) && stamp->shown != shown)
            show(job,
                 &(Target){.sha = *entry,
                           .base = target->sha,
                           .branch = target->branch,
                           .pull = stamp->pull,
                           .is_queued = true},
                 stamp, &ledger);
    }
}

/* GitHub has no way to write a status only if nobody else has. So after a success, the ledger is read again.
 */
static bool show(CiJob *job, const Target *target, const Stamp *stamp, const Ledger *ledger) {
    State shown = STATE_PENDING;
    bool is_written = write_stamp(job, target, stamp, ledger, false, &shown);
    size_t known = ledger->stamps->len + 1;
    for (unsigned writes = 1; is_written && stamp->state == STATE_SUCCESS && writes < MOST_WRITES; writes++) {
        g_auto(Ledger) now = {0};
        bool waits_in_queue = target->is_queued && shown == STATE_PENDING && writes == 1;
        if (!ledger_read(job, target->sha, &now, NULL) || (now.stamps->len <= known && !waits_in_queue))
            break;
        known = now.stamps->len + 1;
        shown = now.has_any ? now.shown : shown;
        is_written =
            write_stamp(job, target, ledger_standing(&now, target->pull, NULL, stamp), &now, true, &shown);
    }
    if (is_written && target->is_queued && shown != STATE_PENDING)
        tell_queue(job, target, shown);
    return is_written;
}

static bool has_run_ended(const CiJob *job) {
    g_autoptr(cJSON) run = github_get_run(job->github, job->run, NULL);
    return same(json_string(run, "status"), "completed") &&
           !same(json_string(run, "conclusion"), "action_required");
}

bool status_send(CiJob *job, const Target *target, StatusUpdate *update) {
    const Stamp *standing = ledger_standing(&update->ledger, target->pull, update->commented, &update->own);
    if (update->unread)
        job_warn(job, "Could not read the commit's statuses: %s.", update->unread->message);
    bool is_announcement =
        job_is_for(job, "workflow_run") && !target->pull && update->own.kind == STAMP_START;
    if (update->unread && is_announcement && has_run_ended(job))
        return true;
    if (standing == &update->own)
        return show(job, target, standing, &update->ledger);
    job_say(job, "Something later has %s %.7s, and its status stands.",
            standing->kind == STAMP_START ? "begun on" : "judged", target->sha);
    /* Only a job that could not read the ledger can have covered that result up. */
    bool is_covered = standing != ledger_newest(&update->ledger) && standing->kind != STAMP_START &&
                      update->own.kind != STAMP_START && target->policy;
    return !is_covered || show(job, target, standing, &update->ledger);
}

void status_set(CiJob *job, const Target *target, State state, const char *description) {
    g_auto(StatusUpdate) update = {status_stamp(job, target, NULL, state, description)};
    status_prepare(job, target, &update);
    status_send(job, target, &update);
}

bool status_amend(CiJob *job, const Target *target, State state, const char *description, const char *url) {
    g_auto(GateComment) gate_comment = {0};
    g_auto(Ledger) ledger = {0};
    Stamp stamp;
    gate_comment_find(job, target, &gate_comment, NULL);
    stamp_of_comment(&gate_comment.saved, target->sha, target->pull, url, &stamp);
    ledger_read(job, target->sha, &ledger, NULL);
    const Stamp *standing = ledger_standing(&ledger, target->pull, NULL, NULL);
    /* The two times have been rounded apart. */
    if (standing && (standing->run > stamp.run || standing->time > stamp.time + 1)) {
        job_say(job, "A later run has taken up %.7s, and decides its status.", target->sha);
        return standing->kind == STAMP_START;
    }
    if (standing && standing->kind == STAMP_MEASURED && standing->time >= stamp.time - 1)
        stamp = *standing;
    else if (standing && standing->run == stamp.run)
        stamp.attempt = standing->attempt;
    stamp.state = state;
    stamp.description = description;
    stamp.url = url;
    return show(job, target, &stamp, &ledger);
}
