#include "formats/bisection.h"
#include "support/scripted.h"

/* Each build logs its commit's subject, and fails if there is a file `broken`. */
#define LOGGED_BUILD "build: git log -1 --format=%s >>$ROOT/builds; test ! -e broken\n"

/* Adds commits "1" to `count`, running `changes`, the arms of a `case`, before each. */
static void add_commits(Sandbox *sandbox, unsigned count, const char *changes) {
    assert_exits(
        0, sandbox,
        "git tag -f good; set_times() { printf 'A %%s\\nB %%s\\n' $1 $2 >times; }; for n in $(seq %u); do "
        "rm -f broken; case $n in %s esac; git add -A; git commit -q --allow-empty -m $n; done",
        count, changes);
}

static char *summarise(Sandbox *sandbox) {
    g_autofree char *text = sandbox_read(sandbox, "../result.json");
    g_autoptr(Bisection) result = bisection_parse(text, NULL);
    cr_assert(result, "%s", text);
    GString *summary = g_string_new(NULL);
    for (size_t i = 0; i < result->steps->len; i++) {
        const Step *step = result->steps->pdata[i];
        g_string_append_printf(summary, "%s%s %s %c %+.0f%%", i ? ", " : "", step_kind_words[step->kind],
                               step->subject, step->id.name[strlen(step->id.name) - 1], 100 * step->change);
    }
    return g_string_free(summary, false);
}

static void expect_bisection(Sandbox *sandbox, const char *flags, const char *expected) {
    assert_exits(*expected ? 1 : 0, sandbox, "benchgate bisect --good good --json ../result.json %s", flags);
    g_autofree char *summary = summarise(sandbox);
    cr_expect_str_eq(summary, expected, "%s, not %s\n%s%s", summary, expected, sandbox->out, sandbox->err);
}

static void expect_nothing_left(Sandbox *sandbox) {
    assert_exits(0, sandbox,
                 "test $(git worktree list | wc -l) = 1 && test -z \"$(git status --porcelain)\" && "
                 "test -z \"$(find $ROOT -type d -name 'bisect-*')\"");
}

Test(bisect, finds_both_culprits_past_a_fix_and_a_broken_commit) {
    g_autoptr(Sandbox) sandbox = scripted_project(LOGGED_BUILD SCRIPTED_SUITE "    only: '{regex}'\n");
    add_commits(sandbox, 16,
                "2) set_times 165 200;; 3) set_times 106 200;; 8) touch broken;; 13) set_times 353 200;;");
    expect_bisection(sandbox, "--markdown ../comment.md",
                     "culprit 2 A +65%, fix 3 A -36%, culprit 13 A +233%");
    assert_contains(sandbox->out, "2 commits made it worse");
    assert_contains(sandbox->out, ": its build exited with status 1");
    g_autoptr(cJSON) result = sandbox_read_json(sandbox, "../result.json");
    assert_exits(0, sandbox,
                 "test %s = $(git rev-parse HEAD~14) && grep -q $(git rev-parse HEAD~3) ../comment.md",
                 json_string(json_array(result, "culprits")->child, "commit"));
    assert_exits(0, sandbox, "test -z \"$(sort ../builds | uniq -d)\" && test $(wc -l <../builds) = %u",
                 json_count(result, "built"));
    assert_exits(1, sandbox, "tail -n 100 ../runs | grep -v 'BenchmarkA)'");
    expect_nothing_left(sandbox);
}

Test(bisect, follows_each_row_to_its_own_commit_or_range) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    add_commits(sandbox, 6, "1) set_times 100 300;; 4) set_times FAIL 300;; 5) set_times 200 300;;");
    expect_bisection(sandbox, "-- ./bench.sh", "culprit 1 B +50%, broken 5 A +100%");
    assert_contains(sandbox->out, "2 commits: those before the last cannot be measured");
    expect_bisection(sandbox, "--filter '*B' --threshold 60% -- ./bench.sh", "");
    assert_contains(sandbox->out, "no worse");
}

#define TWO_PARTS "suites: [{run: 'echo BenchmarkA 1 $(($(cat lexer) + $(cat parser))).000 ns/op'}]"

static Sandbox *two_parts(unsigned count, const char *changes) {
    Sandbox *sandbox = scripted_project(TWO_PARTS);
    assert_exits(0, sandbox, "echo 100 | tee lexer >parser; git add .; git commit -qm parts");
    add_commits(sandbox, count, changes);
    return sandbox;
}

Test(bisect, blames_the_slowdown_that_stays_and_not_the_one_that_was_undone) {
    g_autoptr(Sandbox) sandbox =
        two_parts(24, "2) echo 200 >lexer;; 14) echo 100 >lexer;; 15) echo 200 >parser;;");
    expect_bisection(sandbox, "", "fix 14 A -33%, culprit 15 A +50%");
    assert_contains(sandbox->out, "undid it");
}

Test(bisect, a_slowdown_that_is_offset_elsewhere_or_rewritten_is_still_blamed) {
    g_autoptr(Sandbox) sandbox = two_parts(
        4, "1) echo 200 >lexer;; 2) echo 150 + 50 >lexer;; 3) echo 0 >parser;; 4) echo 50 >parser;;");
    expect_bisection(sandbox, "", "culprit 1 A +50%, fix 3 A -33%, culprit 4 A +25%");
}

Test(bisect, a_revert_that_wins_nothing_back_takes_the_blame) {
    g_autoptr(Sandbox) sandbox = two_parts(4, "1) echo 200 >lexer;; 3) echo 100 >lexer; echo 200 >parser;;");
    expect_bisection(sandbox, "", "culprit 3 A +50%");
    assert_contains(sandbox->out, "without winning its time back");
}

Test(bisect, a_revert_of_the_harmless_part_takes_no_blame) {
    g_autoptr(Sandbox) sandbox = two_parts(4, "1) echo 200 >lexer; echo text >notes;; 3) rm notes;;");
    assert_exits(0, sandbox,
                 "tip=$(git rev-parse HEAD); git reset -q --hard HEAD~; git commit -q --amend -m \"$(git log "
                 "-1 --format=%%s)\" "
                 "-m \"This reverts commit $(git rev-parse HEAD~2).\"; git cherry-pick --allow-empty $tip");
    expect_bisection(sandbox, "", "culprit 1 A +50%");
}

Test(bisect, resumes_without_building_or_measuring_again) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "build: git log -1 --format=%s >>$ROOT/builds; if test -e stop && mkdir $ROOT/stopped; then "
        "kill -TERM $(cat $ROOT/pid); sleep 60; fi\n" SCRIPTED_SUITE);
    add_commits(sandbox, 8, "5) touch stop; set_times 200 200;; 6) rm stop;;");
    assert_exits(2, sandbox, "sh -c 'echo $$ >$ROOT/pid; exec benchgate bisect --good good'");
    assert_contains(sandbox->err, "run the same command again to resume");
    expect_bisection(sandbox, "", "culprit 5 A +100%");
    assert_contains(sandbox->out, "Resumed");
    assert_lacks(sandbox->err, "Warming up");
    assert_exits(0, sandbox, "test \"$(sort ../builds | uniq -d)\" = 5");
    expect_nothing_left(sandbox);
}

Test(bisect, old_commits_borrow_the_config_and_the_harness) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(0, sandbox, "mv bench.sh .. && git commit -qam 'no benchmark'");
    sandbox_write(sandbox, "../config", "harness: [bench.sh]\n" SCRIPTED_SUITE);
    add_commits(sandbox, 4,
                "1) set_times 100 400;; 2) echo 'typo: [' >.benchgate.yml;; "
                "4) cp ../bench.sh .; cp ../config .benchgate.yml;;");
    expect_bisection(sandbox, "", "culprit 1 B +100%");
    expect_nothing_left(sandbox);
}

Test(bisect, a_suite_that_came_later_does_not_stop_the_search) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "../later", "  - {name: later, build: cp source later.sh, run: ./later.sh}\n");
    add_commits(sandbox, 4, "1) set_times 100 400;; 3) cp bench.sh source; cat ../later >>.benchgate.yml;;");
    expect_bisection(sandbox, "", "culprit 1 B +100%");
    assert_contains(sandbox->out, "The good commit lacks 2 benchmarks");
}

Test(bisect, a_harness_that_the_good_commit_cannot_use_is_left_alone) {
    g_autoptr(Sandbox) sandbox = scripted_project("harness: [bench.sh]\n" SCRIPTED_SUITE);
    add_commits(sandbox, 3,
                "2) git mv times figures; sed -i 's/ times/ figures/' bench.sh; "
                "sed -i s/100/300/ figures;;");
    expect_bisection(sandbox, "", "culprit 2 A +200%");
    assert_contains(sandbox->out, "every commit ran its own");
    assert_contains(sandbox->out, "changes the benchmark itself");
}

Test(bisect, a_build_that_is_tied_to_its_side_is_made_again) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "build: rm -rf $ROOT/$BENCHGATE_SIDE; mkdir $ROOT/$BENCHGATE_SIDE; cp bench.sh times "
        "$ROOT/$BENCHGATE_SIDE; echo up >>$ROOT/log\ncleanup: echo down >>$ROOT/log\n"
        "suites: [{name: micro, run: cd $ROOT/$BENCHGATE_SIDE && ./bench.sh}]\n");
    add_commits(sandbox, 4, "2) set_times 200 200;;");
    expect_bisection(sandbox, "", "culprit 2 A +100%");
    assert_exits(0, sandbox, "test $(grep -c up ../log) = $(grep -c down ../log)");
}

Test(bisect, sees_a_build_script_tie_its_tree_to_a_side) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: sh install\nsuites: [{name: micro, run: sh launch}]\n");
    assert_exits(0, sandbox,
                 "echo 'mkdir -p $ROOT/$BENCHGATE_SIDE; cp bench.sh times $ROOT/$BENCHGATE_SIDE' >install; "
                 "echo 'cd $ROOT/$BENCHGATE_SIDE && ./bench.sh' >launch; git add .; git commit -qm scripts");
    add_commits(sandbox, 4, "3) set_times 200 200;;");
    expect_bisection(sandbox, "", "culprit 3 A +100%");
}

Test(bisect, builds_that_overwrite_one_program_are_refused) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    add_commits(sandbox, 2, "2) set_times 200 200;;");
    assert_exits(2, sandbox,
                 "benchgate bisect --good good --build 'cp bench.sh $ROOT/app; sed s/^/#/ times >>$ROOT/app' "
                 "-- $ROOT/app");
    assert_contains(sandbox->err, "would run the same code");
}

Test(bisect, names_a_merge_or_enters_it) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox, "git checkout -qb side");
    add_commits(sandbox, 3, "2) set_times 200 200;;");
    assert_exits(
        0, sandbox,
        "git checkout -q main && git commit -q --allow-empty -m other && git merge -q side -m merge");
    expect_bisection(sandbox, "", "culprit merge A +100%");
    expect_bisection(sandbox, "--enter-merges", "culprit 2 A +100%");
    assert_exits(0, sandbox, "git tag -f good main^");
    expect_bisection(sandbox, "--bad side", "culprit 2 A +100%");
    assert_contains(sandbox->out, "not an ancestor");
}

Test(bisect, runs_a_command_where_it_was_typed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    add_commits(sandbox, 3, "1) mkdir in; git mv bench.sh times in;; 3) sed -i s/100/150/ in/times;;");
    assert_exits(1, sandbox, "cd in && benchgate bisect --good HEAD~2 -- ./bench.sh");
    assert_contains(sandbox->out, "+50");
}

Test(bisect, says_what_is_wrong_with_the_ends) {
    static const char *const cases[][2] = {
        {"", "with --good"},
        {"--good HEAD", "are the same"},
        {"--good HEAD --bad good", "swap --good and --bad"},
        {"--good nonsense", "nonsense"},
        {"--good good --shard 1/2", "cannot be sharded"},
        {"--good HEAD~", "the good commit"},
        {"--good good --bad HEAD~", "the bad commit"},
    };
    g_autoptr(Sandbox) sandbox = scripted_project(LOGGED_BUILD SCRIPTED_SUITE);
    add_commits(sandbox, 2, "1) touch broken;;");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(2, sandbox, "benchgate bisect %s", cases[i][0]);
        assert_contains(sandbox->err, cases[i][1]);
    }
    assert_exits(0, sandbox, "test $(git worktree list | wc -l) = 1");
}
