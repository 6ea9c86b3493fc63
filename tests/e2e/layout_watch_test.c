/* Watching links changes nothing about a build. A link that cannot be seen or repeated clears no row. */
#include "support/linked.h"

Test(layout_watch, the_build_makes_and_says_what_it_would_alone) {
    g_autoptr(Sandbox) sandbox = linked_project("sh build.sh >$ROOT/watched 2>&1", "./bench");
    sandbox_write(
        sandbox, "build.sh",
        "cc -O2 -c main.c kernel.c && ar rcsD libkernel.a kernel.o\n"
        "cc main.o -o broken; echo status $?\n"
        "cc main.o libkernel.a -o bench; cksum bench\n"
        "cp bench copy; gzip main.o libkernel.a copy; echo status $?\n"
        "echo 'int main(void) { return 0; }' | cc -fsanitize=address -xc - -o checked\n"
        "./checked; echo status $?; ASAN_OPTIONS=detect_leaks=0 ./checked; echo status $?; ls -A\n");
    sandbox_commit(sandbox, "script");
    assert_exits(0, sandbox,
                 "echo 9 >../slow; benchgate run >&2 && sh build.sh >../alone 2>&1; diff ../alone ../watched "
                 "&& cat ../alone");
    assert_contains(sandbox->out, "undefined reference");
}

Test(layout_watch, links_are_seen_from_a_cache_whose_path_has_a_space_and_a_colon) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    g_autofree char *cache = g_build_filename(sandbox->root, "my cache:1", NULL);
    sandbox_setenv(sandbox, "XDG_CACHE_HOME", cache);
    assert_only_moved(sandbox, MOVE_KERNEL);
}

Test(layout_watch, a_link_that_is_not_seen_fails_and_doctor_says_so_beforehand) {
    g_autoptr(Sandbox) sandbox = linked_project("env -i PATH=\"$PATH\" " LINKED_BUILD, "./bench");
    assert_layout_unchecked(sandbox, MOVE_KERNEL, "the link of `bench` was not seen");
    assert_exits(0, sandbox, "benchgate doctor");
    assert_contains(sandbox->out, "was not seen");
}

Test(layout_watch, a_program_that_is_patched_after_its_link_fails) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD " && echo payload >>bench", "./bench");
    assert_layout_unchecked(sandbox, MOVE_KERNEL, "does not give `bench` as it was built");
}

Test(layout_watch, a_base_that_is_given_as_a_folder_fails) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    assert_exits(0, sandbox, "cp -r . ../old && cd ../old && " LINKED_BUILD " && cd ../repo && %s",
                 MOVE_KERNEL);
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "--base-dir ../old");
    cr_assert(find_issue(report, "layout-unchecked"), "%s", sandbox->out);
}

Test(layout_watch, with_layout_off_luck_is_gated_too) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD " && test -z \"$LD_PRELOAD\"", "./bench");
    assert_exits(0, sandbox, "echo 'layout: off' >>.benchgate.yml && git commit -qam off && %s", MOVE_KERNEL);
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "Kernel", NULL), "regressed");
    cr_assert(!json_object(find_row(report, "Kernel", NULL), "layouts") &&
              !find_issue(report, "layout-unchecked"));
}
