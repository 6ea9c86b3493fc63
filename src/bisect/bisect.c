#include "bisect/bisect.h"

#include "base/text.h"
#include "bisect/state.h"
#include "git/git.h"
#include "judge/judge.h"
#include "sys/cancel.h"

static bool search_line(BisectState *state, char *const *line, const GPtrArray *rows, GError **error);

/* The last commit that the two share, which is usually `good` itself. */
static char *common_commit(const char *repo, const char *good, const char *bad, GError **error) {
    g_autofree char *common = git_merge_base(repo, good, bad);
    if (same(good, bad))
        fail(error, "the good and the bad commit are the same, so there is nothing to search");
    else if (same(common, bad))
        fail(error, "the bad commit is older than the good one; swap --good and --bad");
    else if (!common)
        fail(error, "the good and the bad commit share no history; in a shallow clone, run 'git fetch "
                    "--unshallow' first");
    else
        return g_steal_pointer(&common);
    return NULL;
}

static bool resolve_ends(BisectState *state, GError **error) {
    g_autoptr(GArray) issues = issues_new();
    if (!sides_resolve(&state->ends, state->options, issues, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        state->result->revisions[side] = revision_copy(&state->ends.revisions[side]);
    state->result->threshold = state->ends.policy->threshold;
    char **good = &state->ends.commits[SIDE_BASE];
    char *common = common_commit(state->ends.repo, *good, state->ends.commits[SIDE_HEAD], error);
    if (!common)
        return false;
    if (!same(common, *good))
        notes_add(state->result->notes,
                  "The good commit is not an ancestor of the bad one, so their merge base `%.7s` was used in "
                  "its place.",
                  common);

    replace_string(good, common);
    return true;
}

static bool blames(const Report *report, const char *commit) {
    return report && report->outcome == OUTCOME_ERROR && same(report->revisions[SIDE_HEAD].commit, commit);
}

/* The journal's first report: every benchmark, on the good and the bad commit. */
static bool compare_ends(BisectState *state, GError **error) {
    const char *commits[] = {state->ends.commits[SIDE_BASE], state->ends.commits[SIDE_HEAD]};
    g_autoptr(Report) report = compare_commits(state, commits, NULL, 0, error);
    if (blames(report, commits[SIDE_BASE]) && state->shares_harness) {
        state->shares_harness = false;
        report_free(report);
        if ((report = compare_commits(state, commits, NULL, 0, error)))
            issues_add(report->issues, &(Issue){ISSUE_HARNESS_NOT_SHARED});
    }
    if (!report || report->outcome != OUTCOME_ERROR)
        return report && journal_add(state, g_steal_pointer(&report), error);
    fail(error, "the %s commit %.7s cannot be measured: %s",
         blames(report, commits[SIDE_BASE]) ? "good" : "bad", report->revisions[SIDE_HEAD].commit,
         report->failure.message);
    failure_set(&state->result->failure, (*error)->message, report->failure.command, report->failure.output);
    return false;
}

static bool has_only_crossed(const Comparison *row) {
    return row->limit.state == LIMIT_CROSSED && row->verdict != VERDICT_REGRESSED;
}

static void note_first_report(BisectState *state, const Report *report) {
    size_t added = 0, broken = 0, moved = 0, crossed = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        added += report_is_headline(report, i) && row->verdict == VERDICT_ADDED &&
                 row->series.role != ROLE_FILE_SIZE;
        moved += row->gated && row->caveats & CAVEAT_MOVED;
        crossed += has_only_crossed(row);
        broken += row->blocking && !has_only_crossed(row) && row->verdict != VERDICT_REGRESSED &&
                  row->verdict != VERDICT_INCONCLUSIVE;
    }
    if (added)
        notes_add(state->result->notes,
                  "The good commit lacks %zu benchmark%s. Name a later one, or list their files under "
                  "`harness` and their suite with `--suite`.",
                  added, plural(added));
    if (moved)
        notes_add(state->result->notes,
                  "%zu row%s changed only because code moved, which is no commit's fault.", moved,
                  plural(moved));
    if (crossed)
        notes_add(
            state->result->notes,
            "%zu row%s went past a limit in steps under the threshold. A smaller `--threshold` finds those.",
            crossed, plural(crossed));
    if (broken)
        notes_add(state->result->notes,
                  "%zu row%s failed or went missing at the bad commit. Only slowdowns are searched for.",
                  broken, plural(broken));
    if (issues_find(report->issues, ISSUE_HARNESS_NOT_SHARED, NULL)) {
        state->shares_harness = false;
        notes_add(state->result->notes,
                  "The good commit does not work with the bad commit's `harness` files, so "
                  "every commit ran its own.");
    }
    for (size_t i = 0; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        g_autofree char *sentence = issue_sentence(issue);
        if (sentence &&
            (issue_types[issue->kind].effect != EFFECT_NONE || issue->kind == ISSUE_LAYOUT_UNCHECKED))
            notes_add(state->result->notes, "%s", sentence);
    }
}

/* A process that takes longer mostly takes more CPU time too, and that is one finding. */
static bool repeats_its_time(const Report *report, size_t index) {
    if (report_at(report, index)->series.role != ROLE_PROCESS_CPU)
        return false;
    while (!report_is_headline(report, index))
        index--;
    const Comparison *headline = report_at(report, index);
    return headline->series.role != ROLE_PROCESS_CPU && headline->verdict == VERDICT_REGRESSED;
}

/* The rows that are worse at the bad commit. Those that only looked it are measured further first. */
static GPtrArray *confirm_rows(BisectState *state, const Report *report, GError **error) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new(), suspects = g_ptr_array_new();
    size_t unsettled = 0, compared = 0, crossed = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        Comparison *row = report_at(report, i);
        compared += row->gated && row->rounds > 0;
        crossed += has_only_crossed(row);
        if (!row->gated || repeats_its_time(report, i))
            continue;
        if (row->verdict == VERDICT_REGRESSED)
            g_ptr_array_add(rows, row);
        else if (row->doubtful && log_ratio_of_change(row->change, row->better) > log1p(row->threshold) / 2)
            g_ptr_array_add(suspects, row);
        else
            unsettled += row->doubtful;
    }
    char *ends[] = {state->ends.commits[SIDE_BASE], state->ends.commits[SIDE_HEAD], NULL};
    g_autoptr(GPtrArray) searches =
        search_rows(state, ends, suspects, judge_row_rate(report, state->ends.policy) / 2, error);
    if (!searches)
        return NULL;
    for (size_t i = 0; i < suspects->len; i++) {
        const Search *search = searches->pdata[i];
        unsettled += search->doubts->len;
        if (search->steps->len > 0 && g_array_index(search->steps, CommitRange, 0).kind == STEP_CULPRIT)
            g_ptr_array_add(rows, suspects->pdata[i]);
    }
    if (unsettled)
        notes_add(state->result->notes,
                  "Noise hid whether %zu row%s got worse at all. A larger `--budget` may show it.", unsettled,
                  plural(unsettled));
    bool is_unsure = unsettled || crossed || !compared || report_is_incomplete(report);
    Outcome otherwise = is_unsure ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS;
    state->result->outcome = rows->len ? OUTCOME_FAIL : otherwise;
    return g_steal_pointer(&rows);
}

static void add_step(BisectState *state, char *const *line, CommitRange range, const Series *series,
                     const Comparison *figures) {
    const char *before = line[range.low], *commit = line[range.high];
    g_autofree char *merged = git_parent(state->ends.repo, commit, 2);
    char *subject = git_subject(state->ends.repo, commit, NULL, NULL);
    *bisection_add_step(state->result) = (Step){
        range.kind,
        g_strdup(before),
        g_strdup(commit),
        range.high - range.low,
        subject ? subject : g_strdup(""),
        merged != NULL,
        row_id_copy(&series->id),
        figures->base,
        figures->head,
        figures->change,
        figures->low,
        figures->high,
        figures->rounds,
    };
    if (range.kind == STEP_CULPRIT && commits_differ_in_method(state, before, commit))
        notes_add(state->result->notes, "`%.7s` changes the benchmark itself, or how it is built or run.",
                  commit);
}

static bool has_worse_since(const Bisection *result, size_t first, const Series *series) {
    for (size_t i = first; i < result->steps->len; i++) {
        const Step *step = result->steps->pdata[i];
        if (step->kind != STEP_FIX && row_id_equal(&step->id, &series->id))
            return true;
    }
    return false;
}

/* Searches the branch that a culprit merged. If that shows nothing, the merge itself stays the culprit. */
static bool enter_merge(BisectState *state, const char *before, const char *merge, const GPtrArray *rows,
                        GError **error) {
    g_autofree char *tip = git_parent(state->ends.repo, merge, 2);
    g_auto(GStrv) line = tip ? git_first_parents(state->ends.repo, before, tip, NULL) : NULL;
    g_autoptr(GError) problem = NULL;
    if (!line || g_strv_length(line) < 2 || search_line(state, line, rows, &problem))
        return true;
    if (!error_is(problem, ERROR_NO_RESULTS)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    notes_add(state->result->notes, "The branch of `%.7s` was not searched: %s.", merge, problem->message);
    return true;
}

static const CommitRange *step_ending_at(const Search *search, size_t commit) {
    for (size_t i = 0; i < search->steps->len; i++)
        if (g_array_index(search->steps, CommitRange, i).high == commit)
            return &g_array_index(search->steps, CommitRange, i);
    return NULL;
}

static bool report_commit(BisectState *state, char *const *line, size_t commit, const GPtrArray *rows,
                          const GPtrArray *searches, GError **error) {
    g_autoptr(GPtrArray) slowed = g_ptr_array_new();
    for (size_t i = 0; state->enters_merges && i < rows->len; i++) {
        const CommitRange *step = step_ending_at(searches->pdata[i], commit);
        if (step && step->kind == STEP_CULPRIT)
            g_ptr_array_add(slowed, rows->pdata[i]);
    }
    size_t first = state->result->steps->len;
    if (slowed->len && !enter_merge(state, line[commit - 1], line[commit], slowed, error))
        return false;
    for (size_t i = 0; i < rows->len; i++) {
        const Search *search = searches->pdata[i];
        const CommitRange *step = step_ending_at(search, commit);
        const Series *series = &((const Comparison *)rows->pdata[i])->series;
        if (!step || has_worse_since(state->result, first, series))
            continue;
        Comparison figures = {.verdict = step->kind == STEP_FIX ? VERDICT_IMPROVED : VERDICT_REGRESSED};
        pair_describe(step->pair, search->options.rules, &figures);
        add_step(state, line, *step, series, &figures);
    }
    return true;
}

static void note_doubts(BisectState *state, char *const *line, const Search *search, const Series *series) {
    if (search->doubts->len == 0)
        return;
    g_autoptr(GString) places = g_string_new(NULL);
    for (size_t i = 0; i < search->doubts->len; i++) {
        const CommitRange *doubt = &g_array_index(search->doubts, CommitRange, i);
        if (i == 0 || doubt[-1].high != doubt->low)
            g_string_append_printf(places, "%s`%.7s..", i ? ", " : "", line[doubt->low]);
        if (i + 1 == search->doubts->len || doubt[1].low != doubt->high)
            g_string_append_printf(places, "%.7s`", line[doubt->high]);
    }
    g_autofree char *name = text_printable(series->id.name, 80);
    notes_add(state->result->notes,
              "Noise could hide a further step of `%s` in %s. A larger `--budget` may show it.",
              g_strdelimit(name, "`", '\''), places->str);
}

static bool search_line(BisectState *state, char *const *line, const GPtrArray *rows, GError **error) {
    g_autoptr(GPtrArray) searches =
        search_rows(state, line, rows, state->ends.policy->false_alarm_rate / rows->len, error);
    for (size_t i = 0; searches && i < rows->len; i++)
        reverts_settle(state, line, searches->pdata[i]);
    for (size_t commit = 1; searches && line[commit]; commit++)
        if (!report_commit(state, line, commit, rows, searches, error))
            return false;
    for (size_t i = 0; searches && i < rows->len; i++)
        note_doubts(state, line, searches->pdata[i], &((const Comparison *)rows->pdata[i])->series);
    return searches != NULL;
}

static bool search_all_rows(BisectState *state, char *const *line, const GPtrArray *rows, GError **error) {
    g_autoptr(GHashTable) suites = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rows->len; i++)
        g_hash_table_add(suites, (char *)((Comparison *)rows->pdata[i])->series.id.suite);
    progress_say(state->options->progress, true, "%u row%s got worse; searching %u commit%s", rows->len,
                 plural(rows->len), state->result->commits, plural(state->result->commits));
    if (!same(line[0], state->ends.commits[SIDE_BASE]))
        notes_add(state->result->notes,
                  "The good commit came in by a merge, so the search began where the branches parted, at "
                  "`%.7s`.",
                  line[0]);
    state->suites = suites;
    bool has_searched = search_line(state, line, rows, error);
    char *ends[] = {state->ends.commits[SIDE_BASE], state->ends.commits[SIDE_HEAD]};
    for (size_t i = 0; has_searched && i < rows->len; i++) {
        const Comparison *row = rows->pdata[i];
        if (has_worse_since(state->result, 0, &row->series))
            continue;
        add_step(state, ends, (CommitRange){0, 1, STEP_NOISY}, &row->series, row);
        ((Step *)state->result->steps->pdata[state->result->steps->len - 1])->commits =
            state->result->commits;
    }
    state->suites = NULL;
    return has_searched;
}

static bool investigate(BisectState *state, char *const *line, GError **error) {
    const GPtrArray *journal = state->journal;
    if (journal->len > 0)
        notes_add(state->result->notes, "Resumed an unfinished bisection; `--restart` starts afresh.");
    else if (!compare_ends(state, error))
        return false;
    note_first_report(state, journal->pdata[0]);
    g_autoptr(GPtrArray) rows = confirm_rows(state, journal->pdata[0], error);
    bool has_finished = rows && (rows->len == 0 || search_all_rows(state, line, rows, error));
    for (size_t i = 0; i < journal->len; i++) {
        const Report *report = journal->pdata[i];
        if (report->outcome == OUTCOME_ERROR)
            bisection_add_skip(state->result, report->revisions[SIDE_HEAD].commit, report->failure.message);
    }
    return has_finished;
}

static bool run(BisectState *state, bool starts_afresh, GError **error) {
    if (!resolve_ends(state, error))
        return false;
    g_auto(GStrv) line = git_first_parents(state->ends.repo, state->ends.commits[SIDE_BASE],
                                           state->ends.commits[SIDE_HEAD], error);
    if (!line)
        return false;
    state->result->commits = g_strv_length(line) - 1;
    bool has_finished = journal_open(state, starts_afresh, error) && investigate(state, line, error);
    if (!has_finished && !cancel_check(NULL)) {
        g_clear_error(error);
        fail(error, "interrupted; run the same command again to resume");
    }
    journal_close(state, has_finished);
    return has_finished;
}

Bisection *bisect_run(const BisectRequest *request) {
    double started = clock_seconds();
    BisectState state = {&request->run, request->enters_merges, .result = bisection_new()};
    g_autoptr(GError) error = NULL;
    if (!run(&state, request->starts_afresh, &error)) {
        state.result->outcome = OUTCOME_ERROR;
        if (!same(state.result->failure.message, error->message))
            failure_set_error(&state.result->failure, error);
    }
    sides_clear(&state.ends);
    state.result->seconds = clock_seconds() - started;
    return state.result;
}
