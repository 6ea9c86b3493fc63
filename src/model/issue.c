#include "model/issue.h"

#include "base/text.h"

const char *const effect_words[] = {"none", "excused-doubt", "doubt", "fail", "error", NULL};

const IssueType issue_types[ISSUE_KIND_COUNT] = {
    [ISSUE_ERROR] = {"error", NULL, EFFECT_ERROR},
    [ISSUE_SUITE_MISSING] = {"suite-missing", NULL, EFFECT_ERROR, .is_derived = true},
    [ISSUE_FILTER_UNMATCHED] = {"filter-unmatched", NULL, EFFECT_ERROR, .is_derived = true},
    [ISSUE_DRIFTED] = {"drifted", NULL, EFFECT_FAIL, .is_derived = true},

    [ISSUE_SUITE_SLOWER] = {"suite-slower",
                            "{suite} is slower as a whole, by {detail} in a typical benchmark, though no "
                            "single benchmark is surely slower.",
                            EFFECT_FAIL},
    [ISSUE_INCOMPLETE] = {"incomplete", NULL, EFFECT_DOUBT},
    [ISSUE_NOTHING_GATED] = {"nothing-gated",
                             "Nothing in {suite} is gated, so no slowdown there could fail. If that is "
                             "intended, give it a rule with `ignore: true`.",
                             EFFECT_DOUBT, .is_derived = true},
    [ISSUE_EARLIER_DOUBT] = {"earlier-doubt", NULL, EFFECT_DOUBT},
    [ISSUE_NO_GPU] = {"no-gpu", "{suite} was not measured: {detail}.", EFFECT_DOUBT,
                      .explains_no_rows = true},
    [ISSUE_HARNESS_DIFFERS] = {"harness-differs",
                               "The base does not work with the head's `harness` files ({detail}), so it ran "
                               "its own. The two sides may not have done the same work.",
                               EFFECT_DOUBT},
    [ISSUE_HARNESS_LOST_ROW] =
        {"harness-lost-row",
         "With the head's `harness` files the base no longer runs {row}, so it was not compared.",
         EFFECT_DOUBT},
    [ISSUE_ISOLATION_UNCHECKED] = {"isolation-unchecked",
                                   "It could not be checked that the {side} ran only its own code: {detail}.",
                                   EFFECT_DOUBT},
    [ISSUE_ROW_MISSED] = {"row-missed", "Some of the head's processes gave no result for {row}.",
                          EFFECT_DOUBT, .is_derived = true, .is_of_rows = true},
    [ISSUE_LATE_ROW] = {"late-row", "The {side} gave {row} only after its warm-up, so that was not compared.",
                        EFFECT_DOUBT},
    [ISSUE_FAILED_IN_LOCKSTEP] = {"failed-in-lockstep",
                                  "In one round {detail}, and lockstep did not seem to be the cause.",
                                  EFFECT_DOUBT},
    [ISSUE_RECHECK_UNSETTLED] =
        {"recheck-unsettled",
         "Rounds in turns did not agree with lockstep on {row}, and the run ended before that was settled.",
         EFFECT_DOUBT},
    [ISSUE_NO_FREE_CORES] = {"no-free-cores",
                             "In {suite} the head has work for fewer cores than the base, and the machine "
                             "was too busy to show what that costs.",
                             EFFECT_DOUBT},
    [ISSUE_DRIFT_UNREAD] = {"drift-unread",
                            "Drift is gated, but not all of the stored baselines could be read.",
                            EFFECT_DOUBT},
    [ISSUE_SETTING_UNMATCHED] = {"setting-unmatched", "{detail}", EFFECT_DOUBT},
    [ISSUE_CHECKOUT_INCOMPLETE] = {"checkout-incomplete", "The {side}'s checkout is incomplete: {detail}.",
                                   EFFECT_DOUBT},
    [ISSUE_RESULTS_UNREAD] = {"results-unread",
                              "On the {side}, not all that {suite} gave was read: {detail}.", EFFECT_DOUBT},
    [ISSUE_READING_IN_DOUBT] = {"reading-in-doubt", "{row} may have been misread: {detail}.", EFFECT_DOUBT,
                                .is_derived = true, .is_of_rows = true},
    [ISSUE_PARAMETERS_DIFFER] = {"parameters-differ",
                                 "{row} did not do the same work on both sides: {detail}.", EFFECT_DOUBT,
                                 .is_derived = true, .is_of_rows = true},
    [ISSUE_FAILURE_UNEXPLAINED] = {"failure-unexplained",
                                   "Something failed in {suite} that its results do not explain: {detail}.",
                                   EFFECT_DOUBT},
    [ISSUE_FIXED_TIME] =
        {"fixed-time",
         "The command printed {detail}, so it may run for a set time whatever the code does. "
         "Read its figures with `--pattern`, or give `--format time` if its work is fixed.",
         EFFECT_DOUBT},
    [ISSUE_NOTHING_TO_DO] =
        {"nothing-to-do",
         "{suite} times a build that may have had nothing left to do: on the {side}, {detail}. Give it a "
         "`prepare` command that removes what the build makes and caches, such as `make clean`.",
         EFFECT_DOUBT},
    [ISSUE_REQUESTS_FAIL] = {"requests-fail",
                             "Most requests of {row} fail, so its figures are those of the errors. Check the "
                             "address in `run`, and the server's log.",
                             EFFECT_DOUBT, .is_derived = true},
    [ISSUE_BASE_BROKEN] = {"base-broken", NULL, EFFECT_EXCUSED_DOUBT, .explains_no_rows = true},
    [ISSUE_BASE_PARTLY_BROKEN] = {"base-partly-broken",
                                  "The base gave only some of the benchmarks of {suite}: {detail}.",
                                  EFFECT_EXCUSED_DOUBT},
    [ISSUE_ROW_UNRELIABLE] =
        {"row-unreliable",
         "Some processes gave no result for {row}, on the base at least as often as on the head.",
         EFFECT_EXCUSED_DOUBT, .is_derived = true},

    [ISSUE_GATED_BY_HEAD] = {"gated-by-head",
                             "Nothing in {suite} is gated until the head's rules are merged.",
                             EFFECT_EXCUSED_DOUBT, .explains_no_rows = true},
    [ISSUE_FEW_ROUNDS] = {"few-rounds",
                          "The head ran too few times to rule out a slowdown that affects only one process "
                          "in five. Raise `budget` or `max-rounds`.",
                          EFFECT_EXCUSED_DOUBT},
    [ISSUE_NOTE] = {"note", "{detail}"},
    [ISSUE_DOUBT_ACCEPTED] = {"doubt-accepted", "The doubt `{detail}` was accepted, so it does not block."},
    [ISSUE_SETTING_IDLE] = {"setting-idle", "{detail}"},
    [ISSUE_UNMATCHED_HERE] = {"setting-unmatched-here",
                              "{detail} Another shard or variant may account for that."},
    [ISSUE_IDLE_HERE] = {"setting-idle-here", "{detail} Another shard or variant may account for that."},

    [ISSUE_FILTER_EMPTY] = {"filter-empty"},
    [ISSUE_SUITE_SKIPPED] = {"suite-skipped", "{suite} was skipped: no file in its `paths` changed.",
                             .explains_no_rows = true},
    [ISSUE_SUITE_RENAMED] = {"suite-renamed", .explains_no_rows = true},
    [ISSUE_SUITE_TOO_NEW] = {"suite-too-new", "{suite} was not measured: it is newer than both sides.",
                             .explains_no_rows = true},
    [ISSUE_SUITE_ADDED] = {"suite-added", "{suite} is new, and does not run on the base: {detail}."},
    [ISSUE_PATHS_UNMATCHED] = {"paths-unmatched",

                               "{suite} ran because its `paths` match no file at all; correct them."},
    [ISSUE_SAME_COMMIT] = {"same-commit", "The base and the head are the same commit."},
    [ISSUE_SAME_PROGRAM] = {"same-program", "`{detail}` is byte-identical on both sides."},
    [ISSUE_NO_TEST_MERGE] = {"no-test-merge", "GitHub has no test merge of this head now, so it was measured "
                                              "without the target branch's later commits."},
    [ISSUE_CONFIG_MISSING] = {"config-missing", "The base has no `{detail}`, so the head's applies."},
    [ISSUE_CONFIG_INVALID] = {"config-invalid",
                              "The base's config is not valid, so the head's applies: {detail}"},
    [ISSUE_POLICY_EDITED] =
        {"policy-edited", "The head's config changes {detail}. The old settings apply until that is merged."},
    [ISSUE_COMMANDS_EDITED] =
        {"commands-edited",
         "The sides were not built, run or read alike: the head's config changes {detail}."},
    [ISSUE_HARNESS_SHARED] = {"harness-shared", "The head's `harness` files ran on both sides."},
    [ISSUE_HARNESS_NOT_SHARED] =
        {"harness-not-shared",

         "The base does not work with the head's new `harness` files ({detail}), so it ran its own."},
    [ISSUE_LFS_POINTERS] = {"lfs-pointers",

                            "git-lfs is not installed, so the files kept in LFS were only pointers."},
    [ISSUE_GPU_SHARED] = {"gpu-shared", "Another process was using the GPU, which adds noise."},
    [ISSUE_GPU_THROTTLED] = {"gpu-throttled", "The GPU's clocks were held down by {detail}."},
    [ISSUE_GPU_UNGATED] = {"gpu-ungated",
                           "The GPU totals of {suite} are not gated: {detail} runs faster code more often."},
    [ISSUE_UNREAD_LINES] = {"unread-lines",
                            "On the {side}, {count} of the lines that look like results could "
                            "not be read. The first is: {detail}"},
    [ISSUE_UNREAD_FOLDERS] = {"unread-folders", "The folders inside `{detail}` were not read."},
    [ISSUE_UNIT_ASSUMED] =
        {"unit-assumed", "Times such as {detail} state no unit, and are taken for seconds. Their changes are "
                         "right in any unit. To state one, put a `unit` beside them."},
    [ISSUE_FIELD_UNGATED] = {"field-ungated", "A figure of {row} is not gated, because {detail}.",
                             .is_derived = true},
    [ISSUE_FLAGS_REFUSED] = {"flags-refused", "On the {side}, {suite} does not work with the "
                                              "flags that benchgate adds, so it ran as written."},
    [ISSUE_SELECTION_FAILED] =
        {"selection-failed",

         "The filter of {suite} did not select what was asked for, so every round ran all of it."},
    [ISSUE_LOCKSTEP_UNSUITED] = {"lockstep-unsuited",
                                 "Some benchmarks ran in turns: lockstep serves only times and rates, "
                                 "none that has a `max` or `min`, and no suite that uses a GPU, a server or "
                                 "a file that the sides share."},
    [ISSUE_LOCKSTEP_ENDED] = {"lockstep-ended",
                              "Some benchmarks went from lockstep back to turns: {detail}."},
    [ISSUE_SERVERS_APART] =
        {"servers-apart",
         "The servers of {suite} ran one at a time, which makes their CPU time noisier, because {detail}."},
    [ISSUE_SERVER_UNSEEN] = {"server-unseen", "The server of {suite} is not among the processes that `serve` "
                                              "starts, so its CPU time and memory were not measured."},
    [ISSUE_SYMBOLS] = {"symbols", "{detail}"},
    [ISSUE_ROUND_DISCARDED] = {"round-discarded", "A round was discarded because {detail}."},
    [ISSUE_BASE_MISSED_ROW] = {"base-missed-row", "A few of the base's processes gave no result for {row}.",
                               .is_derived = true},
    [ISSUE_ROUND_LIMIT] =
        {"round-limit", "`max-rounds` ended the run; settling the rest takes more rounds as well as time."},
    [ISSUE_LAYOUT_UNCHECKED] = {"layout-unchecked",
                                "Code that only moves can change speed, and for {row} that luck of layout "
                                "was not ruled out: {detail}.",
                                .is_derived = true},
    [ISSUE_BASE_MEASURED] = {"base-measured", "The base was measured, because {detail}."},
    [ISSUE_BASELINES] = {"baselines", "{detail}"},
    [ISSUE_PROFILE] = {"profile", "{detail}"},
};

static void issue_clear(gpointer data) {
    Issue *issue = data;
    row_id_clear(&issue->where);
    g_free((char *)issue->detail);
}

GArray *issues_new(void) {
    GArray *issues = g_array_new(false, false, sizeof(Issue));
    g_array_set_clear_func(issues, issue_clear);
    return issues;
}

static bool same_suite(const RowId *a, const RowId *b) {
    return same(a->suite, b->suite) && same(a->variant, b->variant);
}

void issues_add(GArray *issues, const Issue *issue) {
    for (size_t i = issues->len; i-- > 0;) {
        Issue *known = issue_at(issues, i);
        if (known->kind == issue->kind && known->side == issue->side &&
            same_suite(&known->where, &issue->where) && same(known->detail, issue->detail)) {
            known->count += issue->count;
            return;
        }
    }
    Issue copy = {issue->kind, row_id_copy(&issue->where), g_strdup(issue->detail), issue->side,
                  issue->count};
    g_array_append_val(issues, copy);
}

void issues_add_all(GArray *issues, const GArray *more) {
    for (size_t i = 0; i < more->len; i++)
        issues_add(issues, issue_at(more, i));
}

void issues_remove(GArray *issues, IssueKind kind) {
    for (size_t i = issues->len; i-- > 0;)
        if (issue_at(issues, i)->kind == kind)
            g_array_remove_index(issues, i);
}

void issues_printf(GArray *issues, IssueKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    issues_add(issues, &(Issue){kind, .detail = detail});
}

const Issue *issues_find(const GArray *issues, IssueKind kind, const RowId *row) {
    for (size_t i = 0; i < issues->len; i++) {
        const Issue *issue = issue_at(issues, i);
        if (issue->kind == kind && (!row || !issue->where.suite || same_suite(&issue->where, row)))
            return issue;
    }
    return NULL;
}

Effect issue_effect(const GArray *issues, const Issue *issue) {
    const IssueType *type = &issue_types[issue->kind];
    if (issue->kind == ISSUE_RESULTS_UNREAD && issue->side == SIDE_BASE)
        return EFFECT_EXCUSED_DOUBT;
    for (size_t i = 0; type->effect == EFFECT_DOUBT && i < issues->len; i++) {
        const Issue *other = issue_at(issues, i);
        if (other->kind == ISSUE_DOUBT_ACCEPTED && same(other->detail, type->word) &&
            same_suite(&other->where, &issue->where))
            return EFFECT_EXCUSED_DOUBT;
    }
    return type->effect;
}

static void append_code(GString *text, const char *name) {
    g_autofree char *code = text_code(name, 120);
    g_string_append(text, code);
}

static void append_suite(GString *text, const char *suite) {
    bool starts_sentence = text->len == 0;
    if (suite && *suite)
        append_code(g_string_append(text, starts_sentence ? "Suite " : "suite "), suite);
    else
        g_string_append(text, starts_sentence ? "The suite" : "the suite");
}

static void append_rows(GString *text, const Issue *issue) {
    g_autofree char *path = issue->where.name ? row_id_path(&issue->where) : g_strdup("");
    append_code(text, path);
    if (issue->count > 1)
        g_string_append_printf(text, " and %u other row%s", issue->count - 1, plural(issue->count - 1));
}

char *issue_sentence(const Issue *issue) {
    if (!issue_types[issue->kind].sentence)
        return NULL;
    GString *text = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit_set(issue_types[issue->kind].sentence, "{}", -1);
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2 == 0)
            g_string_append(text, parts[i]);
        else if (same(parts[i], "suite"))
            append_suite(text, issue->where.suite);
        else if (same(parts[i], "row"))
            append_rows(text, issue);
        else if (same(parts[i], "side"))
            g_string_append(text, side_words[issue->side]);
        else if (same(parts[i], "count"))
            g_string_append_printf(text, "%u", issue->count);
        else if (issue->detail)
            g_string_append(text, issue->detail);
    }
    return g_string_free(text, false);
}

GPtrArray *issues_sentences(const GArray *issues) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < issues->len; i++) {
        g_autofree char *sentence = issue_sentence(issue_at(issues, i));
        if (sentence)
            notes_add(sentences, "%s", sentence);
    }
    return sentences;
}
