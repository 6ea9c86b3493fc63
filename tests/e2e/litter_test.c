/* What a killed run leaves, the next removes. */
#include "support/scripted.h"

/* Shell text: starts COMMAND, waits until it makes $ROOT/stuck, and leaves its id in $run. */
#define START(command)                                                                                       \
    "rm -f $ROOT/stuck; " command                                                                            \
    " >/dev/null 2>&1 & run=$!; until test -e $ROOT/stuck; do kill -0 $run || exit 9; sleep 0.05; done; "

#define KILL "kill -KILL $run; wait $run; touch $ROOT/go; "
#define STICK "test -e $ROOT/go || { touch $ROOT/stuck; sleep 60; }"
#define NO_TREES                                                                                             \
    "test $(git worktree list | wc -l) = 1 && test -z \"$(find $ROOT -name times -path '*/benchgate/*')\""

Test(litter, a_cleanup_that_was_due_runs_once_with_its_variables) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("env: {WORD: down}\nsetup: echo up >>$ROOT/log; " STICK
                         "\ncleanup: echo $WORD $BENCHGATE_SIDE $(ls times) >>$ROOT/log\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 START("benchgate run") KILL
                 "benchgate run >&2 && benchgate run >&2 && head -n 3 ../log && wc -l <../log");
    cr_expect_str_eq(sandbox->out, "up\ndown head times\nup\n10\n");
}

Test(litter, trees_go_after_a_move_or_a_change_of_cache_and_the_users_own_stay) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: " STICK "\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 START("XDG_CACHE_HOME=$ROOT/other benchgate run") KILL
                 "flock $ROOT/other/*/*/lock true; benchgate run && " NO_TREES);
    assert_exits(
        0, sandbox,
        "rm ../go; " START("benchgate run") KILL
        "flock $HOME/.cache/*/*/lock true; mv ../repo ../moved; cd ../moved; benchgate run && " NO_TREES
        " && mv ../moved ../repo");
    assert_exits(0, sandbox,
                 "git worktree add -q --detach ../work/base && rm -r ../work && mkdir .git/worktrees/head && "
                 "echo initializing >.git/worktrees/head/locked && benchgate run >&2 && ls .git/worktrees");
    cr_expect_str_eq(sandbox->out, "base\n");
}

Test(litter, a_killed_bisection_loses_its_builds_to_the_next_run_and_its_journal_in_time) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: test ! -e slow || " STICK "\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "touch slow; git add slow; git commit -qm next; " START("benchgate bisect --good HEAD~1")
                     KILL "benchgate run && " NO_TREES);
    assert_exits(0, sandbox,
                 "journal=$(find $ROOT -name bisect-journal) && touch -d '4 days ago' $journal && benchgate "
                 "run && test ! -e $journal");
    assert_exits(0, sandbox,
                 "rm ../go; " START("benchgate bisect --good HEAD~1") "kill $run; wait $run; touch ../go; "
                                                                      "benchgate run && ! { " NO_TREES "; }");
}

Test(litter, a_scratch_repository_goes_only_once_its_run_is_dead) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "../origin/hooks/pre-receive", "#!/bin/sh\n" STICK);
    assert_exits(
        0, sandbox,
        "git init -q --bare ../origin; git config -f ../origin/config core.hooksPath $ROOT/origin/hooks; git "
        "remote add origin ../origin; "
        "export TMPDIR=$ROOT/scratch; mkdir -p $TMPDIR/benchgate-store-backup; " START(
            "benchgate baseline record --max-rounds 3 --store branch:records") "benchgate doctor --no-try "
                                                                               ">&2; ls $TMPDIR | wc "
                                                                               "-l; " KILL
                                                                               "for lock in $TMPDIR/*; do "
                                                                               "flock $lock true; done; "
                                                                               "benchgate doctor --no-try "
                                                                               ">&2; ls $TMPDIR");
    cr_expect_str_eq(sandbox->out, "2\nbenchgate-store-backup\n");
}

Test(litter, the_lock_of_a_killed_fetch_goes_but_not_one_that_git_holds_for_the_user) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox, "touch .git/shallow.lock && benchgate run && test -e .git/shallow.lock");
    assert_exits(0, sandbox,
                 "echo >.git/benchgate-fetching; exec 7>.git/shallow.lock; benchgate run && test -e "
                 ".git/shallow.lock");
    assert_exits(0, sandbox,
                 "echo >.git/benchgate-fetching; touch .git/shallow.lock; benchgate run && test ! -e "
                 ".git/shallow.lock -a ! -e .git/benchgate-fetching");
}

Test(litter, a_cleanup_runs_only_as_the_killed_run_would_have_run_it) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("setup: " STICK "\ncleanup: echo $JOB $API_KEY $NEW >>$ROOT/log\n" SCRIPTED_SUITE);
    const char *const cases[][2] = {
        {"! grep -r hunter2 $notes && export API_KEY=hunter2 NEW=x", "one hunter2\n"},
        {"export API_KEY=other", ""},
        {"export API_KEY=hunter2; sed -i 's/session /earlier /' $notes", ""},
        {"export API_KEY=hunter2; chmod o+w $notes", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, sandbox,
                     "rm -f ../go; : >../log; " START("JOB=one API_KEY=hunter2 benchgate run") KILL
                     "notes=$(echo $HOME/.cache/*/*/cleanup-*); %s && JOB=two benchgate run >&2 && "
                     "sed /^two/d ../log",
                     cases[i][0]);
        cr_expect_str_eq(sandbox->out, cases[i][1], "%s", cases[i][0]);
    }
}

Test(litter, what_only_looks_like_a_dead_workspace_stays) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: " STICK "\n" SCRIPTED_SUITE);
    /* The second run cannot see the first one's trees, as if that were in a container. */
    assert_exits(0, sandbox,
                 START("XDG_CACHE_HOME=$ROOT/other benchgate run") "mv ../other ../unseen; touch ../go; "
                                                                   "benchgate run >&2; git worktree list | "
                                                                   "grep -c other/; " KILL);
    cr_expect_str_neq(sandbox->out, "0\n");
    assert_exits(0, sandbox,
                 "flock .git true; like=../benchgate/0123456789ab; git worktree add -q $like/work/topic && "
                 "benchgate run && test -e $like/work/topic/times && ! git worktree list | grep other/ && "
                 "touch $like/lock && chmod o+w $like && benchgate run && test -e $like/work/topic/times");
}
