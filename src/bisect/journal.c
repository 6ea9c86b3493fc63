#include "bisect/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "build/workspace.h"
#include "config/config.h"
#include "config/policy.h"
#include "formats/report.h"
#include "git/git.h"
#include "git/worktree.h"
#include "judge/outcome.h"
#include "judge/sequential.h"
#include "sys/cancel.h"

/* After this, the compiler may no longer be the one that made the kept builds. */
enum { MOST_IDLE_SECONDS = 3 * 24 * 3600 };

static bool take_lock(Lab *lab, const char *root, GError **error) {
    g_autofree char *path = g_build_filename(root, "bisect.lock", NULL);
    lab->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lab->lock >= 0 && flock(lab->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_taken = errno == EWOULDBLOCK;
    fail(error, "cannot lock '%s': %s", path,
         is_taken ? "another bisection is running in this repository; wait for it" : g_strerror(errno));
    if (lab->lock >= 0)
        close(lab->lock);
    return false;
}

/* All that the measurements depend on, besides the commits. */
static char *question_of(const GateRequest *request, const Sides *ends) {
    g_autofree char *policy = policy_hash(ends->policy);
    g_autofree char *path = g_canonicalize_filename(request->config ? request->config : CONFIG_NAME,
                                                    request->config ? request->dir : ends->repo);
    g_autofree char *config = ends->config_path ? NULL : file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
    g_autofree char *here = realpath(request->dir ? request->dir : ".", NULL);
    const char *parts[] = {ends->commits[SIDE_BASE],
                           ends->commits[SIDE_HEAD],
                           policy,
                           config,
                           request->config,
                           request->suite,
                           request->filter,
                           request->variant,
                           request->flags && request->flags->command ? here : NULL};
    g_autoptr(GString) text = g_string_new(BENCHGATE_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(text, "\n%s", parts[i] ? parts[i] : "");
    if (request->flags)
        plan_flags_append(request->flags, text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static bool resume(Lab *lab, bool starts_afresh, GError **error) {
    const Sides *ends = lab->builds.ends;
    g_autofree char *path = g_build_filename(lab->journal_folder, "question", NULL);
    g_autofree char *question = question_of(lab->builds.request, ends);
    g_autofree char *earlier = file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
    g_autofree char *line = g_strconcat(ends->commits[SIDE_BASE], " ", ends->commits[SIDE_HEAD], " ", NULL);
    g_autofree char *whole = g_strconcat(line, question, NULL);
    struct stat status;
    bool keeps_builds = !starts_afresh && earlier && g_str_has_prefix(earlier, line) &&
                        stat(lab->journal_folder, &status) == 0 &&
                        time(NULL) - status.st_mtime < MOST_IDLE_SECONDS;
    if (keeps_builds && same(earlier, whole) && reports_read_path(lab->journal_folder, lab->journal, NULL))
        return true;
    g_ptr_array_set_size(lab->journal, 0);
    return (keeps_builds || worktrees_remove(ends->repo, lab->builds.folder, error)) &&
           path_remove(lab->journal_folder, error) && file_write(path, whole, error);
}

/* One policy holds for every pair: the one that `run` would apply to the good and the bad commit. */
static char *policy_revision_of(const GateRequest *request, const Sides *ends) {
    const char *first = request->policy_revision ? request->policy_revision : ends->commits[SIDE_BASE];
    g_autoptr(Plan) plan =
        ends->config_path ? config_read_commit(ends->repo, first, ends->config_path, NULL) : NULL;
    return g_strdup(plan ? first : ends->commits[SIDE_HEAD]);
}

bool lab_open(Lab *lab, const GateRequest *request, const Sides *ends, bool starts_afresh, GError **error) {
    g_autofree char *root = workspace_root(ends->repo, error);
    if (!root || !take_lock(lab, root, error))
        return false;
    cancel_catch();
    lab->builds = (Builds){request, ends, g_build_filename(root, "bisect-builds", NULL),
                           .lays_harness = ends->policy->harness != NULL};
    lab->journal = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    lab->journal_folder = g_build_filename(root, "bisect-journal", NULL);
    lab->policy_revision = policy_revision_of(request, ends);
    lab->selectors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (resume(lab, starts_afresh, error))
        return true;
    lab_close(lab, false);
    return false;
}

void lab_close(Lab *lab, bool has_finished) {
    builds_close(&lab->builds, !has_finished && !cancel_check(NULL));
    if (has_finished)
        path_remove(lab->journal_folder, NULL);
    g_free(lab->builds.folder);
    g_ptr_array_unref(lab->journal);
    g_free(lab->journal_folder);
    g_free(lab->policy_revision);
    g_hash_table_unref(lab->selectors);
    close(lab->lock);
    cancel_release();
}

/* Which side the commit was on means nothing to the user. */
static Report *report_of_fault(const char *commit, const Failure *failure) {
    g_autoptr(GString) message = g_string_new(failure->message);
    g_string_replace(message, "the base's", "its", 1);
    g_string_replace(message, "the head's", "its", 1);
    Report *report = report_new();
    issues_add(report->issues, &(Issue){ISSUE_ERROR});
    report_decide(report);
    report->revisions[SIDE_HEAD].commit = g_strdup(commit);
    failure_set(&report->failure, message->str, failure->command, failure->output);
    return report;
}

static Report *run_gate(Lab *lab, const char *const *trees, GHashTable *benchmarks, unsigned rounds) {
    GateRequest request = *lab->builds.request;
    PlanFlags flags = request.flags ? *request.flags : (PlanFlags){0};
    g_autofree char *most_rounds = g_strdup_printf("%u", rounds);
    flags.build = NULL;
    flags.max_rounds = benchmarks ? most_rounds : flags.max_rounds;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        request.revisions[side] = NULL;
        request.folders[side] = trees[side];
    }
    request.folders_are_checkouts = true;
    request.flags = &flags;
    request.policy_revision = lab->policy_revision;
    request.filter = benchmarks ? NULL : request.filter;
    request.benchmarks = benchmarks;
    request.selectors = lab->selectors;
    request.ignores_paths = true;
    request.min_rounds = benchmarks ? rounds : FEWEST_ROUNDS;
    request.progress = benchmarks ? NULL : request.progress;
    request.judged = NULL;
    lab->comparisons++;
    return gate_run(&request, NULL);
}

Report *lab_compare(Lab *lab, const char *const commits[SIDE_COUNT], GHashTable *benchmarks, unsigned rounds,
                    GError **error) {
    const char *trees[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GError) problem = NULL;
        trees[side] = builds_get(&lab->builds, commits[side], side, &problem);
        if (!cancel_check(error))
            return NULL;
        if (run_error_details(problem))
            return report_of_fault(commits[side],
                                   &(Failure){problem->message, (char *)run_error_details(problem)->command,
                                              (char *)run_error_details(problem)->output});
        if (problem) {
            g_propagate_prefixed_error(error, g_steal_pointer(&problem), "at %.7s: ", commits[side]);
            return NULL;
        }
    }
    if (benchmarks)
        progress_say(lab->builds.request->progress, true, "Comparing %.7s with %.7s: %u rounds",
                     commits[SIDE_HEAD], commits[SIDE_BASE], rounds);
    g_autoptr(Report) report = run_gate(lab, trees, benchmarks, rounds);
    if (!cancel_check(error))
        return NULL;
    if (report->failure.command)
        return report_of_fault(commits[report->outcome == OUTCOME_ERROR ? SIDE_HEAD : SIDE_BASE],
                               &report->failure);
    if (report->outcome == OUTCOME_ERROR) {
        fail(error, "%s", report->failure.message);
        return NULL;
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        replace_string(&report->revisions[side].commit, g_strdup(commits[side]));
    return g_steal_pointer(&report);
}

bool lab_record(Lab *lab, Report *report, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%06u.json", lab->journal_folder, lab->journal->len);
    g_autofree char *text = report_to_json(report);
    g_ptr_array_add(lab->journal, report);
    return file_write(path, text, error);
}
