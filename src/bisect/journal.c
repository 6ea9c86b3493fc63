/* The reports that a bisection has made so far, kept on disk to resume from. */
#include "bisect/state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "config/config.h"
#include "formats/report.h"
#include "git/git.h"
#include "sys/cancel.h"

static bool take_lock(BisectState *state, const char *root, GError **error) {
    g_autofree char *path = g_build_filename(root, BISECT_LOCK, NULL);
    state->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (state->lock >= 0 && flock(state->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_taken = errno == EWOULDBLOCK;
    return fail(error, "cannot lock '%s': %s", path,
                is_taken ? "another bisection is running in this repository; wait for it"
                         : g_strerror(errno));
}

/* All that the measurements depend on, besides the commits. */
static char *question_of(const RunOptions *options, const Sides *ends) {
    g_autofree char *policy = policy_hash(ends->policy);
    g_autofree char *here = plan_flags_give_suite(options->flags) ? realpath(".", NULL) : NULL;
    const char *parts[] = {
        policy, ends->config_text, options->config, options->suite, options->filter, options->variant, here};
    g_autoptr(GString) text = g_string_new(BENCHGATE_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(text, "\n%s", parts[i] ? parts[i] : "");
    if (options->flags)
        plan_flags_append(options->flags, text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static bool remove_builds(const char *repo, const char *root, GError **error) {
    g_autofree char *folder = g_build_filename(root, BISECT_BUILDS, NULL);
    return worktrees_remove(repo, folder, error);
}

static bool resume(BisectState *state, bool starts_afresh, GError **error) {
    const Sides *ends = &state->ends;
    g_autofree char *path = g_build_filename(state->journal_folder, "question", NULL);
    g_autofree char *earlier = file_read_text(path, LIMIT_CONFIG_BYTES, NULL);
    g_autofree char *commits =
        g_strconcat(ends->commits[SIDE_BASE], " ", ends->commits[SIDE_HEAD], " ", NULL);
    g_autofree char *question = question_of(state->options, ends);
    g_autofree char *whole = g_strconcat(commits, question, NULL);
    g_autofree char *paused = g_build_filename(state->workspace->root, BISECT_PAUSED, NULL);
    unlink(paused);
    bool is_recent = bisection_is_recent(state->workspace->root);
    bool keeps_builds = is_recent && !starts_afresh && earlier && g_str_has_prefix(earlier, commits);
    if (keeps_builds && same(earlier, whole) &&
        reports_read_path(state->journal_folder, state->journal, NULL))
        return true;
    g_ptr_array_set_size(state->journal, 0);
    if (!keeps_builds && !remove_builds(ends->repo, state->workspace->root, error))
        return false;
    return path_remove(state->journal_folder, error) && file_write(path, whole, error);
}

bool journal_open(BisectState *state, bool starts_afresh, GError **error) {
    state->lock = -1;
    state->journal = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    state->selectors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    state->undoings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    state->shares_harness = state->ends.policy->harness != NULL;
    g_autofree char *root = workspace_root(state->ends.repo, error);
    if (!root || !take_lock(state, root, error))
        return false;
    state->journal_folder = g_build_filename(root, BISECT_JOURNAL, NULL);
    state->workspace = workspace_open(state->ends.repo, state->options->progress, error);
    return state->workspace && resume(state, starts_afresh, error);
}

void journal_close(BisectState *state, bool has_finished) {
    g_autofree char *root = state->workspace ? g_strdup(state->workspace->root) : NULL;
    bool was_interrupted = !has_finished && !cancel_check(NULL);
    g_autofree char *paused = root && was_interrupted ? g_build_filename(root, BISECT_PAUSED, NULL) : NULL;
    if (paused)
        file_write(paused, "", NULL);
    /* The cleanup commands run in the trees, so those go afterwards. */
    workspace_close(state->workspace);
    if (root && !was_interrupted)
        remove_builds(state->ends.repo, root, NULL);
    if (has_finished)
        path_remove(state->journal_folder, NULL);
    g_free(state->journal_folder);
    g_ptr_array_unref(state->journal);
    g_hash_table_unref(state->selectors);
    g_hash_table_unref(state->undoings);
    if (state->lock >= 0)
        close(state->lock);
}

bool journal_add(BisectState *state, Report *report, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%06u.json", state->journal_folder, state->journal->len);
    g_autofree char *text = report_to_json(report);
    g_ptr_array_add(state->journal, report);
    return file_write(path, text, error);
}
