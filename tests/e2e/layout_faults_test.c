/* A relink that fails, or a kill, leaves the programs as built and never makes a failure pass. */
#include "support/linked.h"

/* Each run logs its folder and whether its program is the one that was built. */
#define SUMMED_BUILD(flags) LINKED_BUILD flags " && cksum bench >sum"
#define LOGGED_RUN                                                                                           \
    "if cksum bench | cmp -s - sum; then echo $PWD built; else echo $PWD other; %s fi >>$ROOT/log; ./bench"

/* A linker that first runs $ROOT/fault with its arguments, and fails if that does. */
static const char faulty_linker[] = "#include <sys/wait.h>\n#include <unistd.h>\n"
                                    "int main(int count, char **words) {\n"
                                    "    int status = 1;\n"
                                    "    if (fork() == 0) _exit(execv(FAULT, words));\n"
                                    "    wait(&status);\n"
                                    "    return status ? 1 : execvp(words[0] = \"ld\", words);\n"
                                    "}\n";

static Sandbox *logged_project(const char *build, const char *in_a_layout) {
    g_autofree char *run = g_strdup_printf(LOGGED_RUN, in_a_layout);
    return linked_project(build, run);
}

Test(layout_faults, a_relink_that_fails_at_the_first_or_a_later_layout_leaves_the_failure) {
    g_autoptr(Sandbox) sandbox = logged_project(SUMMED_BUILD(" -B$ROOT/bin"), "");
    sandbox_write(sandbox, "../ld.c", faulty_linker);
    sandbox_write(
        sandbox, "../fault",
        "#!/bin/sh\ncase $2 in */layouts-*/$(cat $ROOT/failing)) echo No space left >&2; exit 1;; esac\n");
    assert_exits(0, sandbox, "mkdir ../bin && cc -DFAULT=\\\"$ROOT/fault\\\" ../ld.c -o ../bin/ld");
    assert_layout_unchecked(sandbox, "echo 0 >../failing; " MOVE_KERNEL, "No space left");
    assert_exits(1, sandbox, "grep other ../log");
    assert_layout_unchecked(sandbox, "echo 13 >../failing", "No space left");
    assert_exits(0, sandbox, "grep other ../log");
}

Test(layout_faults, a_layout_that_crashes_leaves_the_failure) {
    g_autoptr(Sandbox) sandbox = logged_project(SUMMED_BUILD(""), "kill -SEGV $$;");
    assert_layout_unchecked(sandbox, MOVE_KERNEL, "did not work as the built ones do");
}

/* The project's cleanup is the last to see a tree. After a kill, the next run starts it. */
static void assert_run_survives(const char *signal) {
    g_autoptr(Sandbox) sandbox =
        logged_project(SUMMED_BUILD(""), "test -e $ROOT/go || { touch $ROOT/stuck; sleep 60; };");
    assert_exits(0, sandbox,
                 "echo 'cleanup: cksum bench | cmp -s - sum; echo $? $(ls -A | grep -c ^.bench[.]) "
                 ">>$ROOT/left' >>.benchgate.yml && git commit -qam cleanup");
    assert_exits(0, sandbox,
                 "%s; env --default-signal=INT benchgate run >&2 & run=$!; "
                 "until test -e ../stuck; do kill -0 $run || exit 9; sleep 0.05; done; "
                 "kill -%s $run; ! wait $run && flock $HOME/.cache/*/*/lock touch ../go",
                 SLOW_KERNEL, signal);
    assert_slower_across_layouts(sandbox, "true");
    /* The fifth tree is the fresh base that confirms the failure. */
    g_autofree char *left = sandbox_read(sandbox, "../left");
    cr_expect_str_eq(left, "0 0\n0 0\n0 0\n0 0\n0 0\n", "%s", left);
}

Test(layout_faults, the_programs_are_as_built_after_a_kill) {
    assert_run_survives("KILL");
}

Test(layout_faults, the_programs_are_as_built_after_an_interrupt) {
    assert_run_survives("INT");
}
