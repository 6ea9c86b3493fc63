/* Code that only moved passes, however the program is linked and whatever the build does with it next. */
#include "support/linked.h"

#define ARCHIVE "cc -O2 -DPINNED -c kernel.c && ar rcs libkernel.a kernel.o && "

static void assert_build_is_cleared(const char *build, const char *run) {
    g_autoptr(Sandbox) sandbox = linked_project(build, run);
    assert_only_moved(sandbox, MOVE_KERNEL);
}

Test(layout_builds, moved_code_passes_and_a_slowdown_beside_it_fails) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    assert_only_moved(sandbox, MOVE_KERNEL);
    assert_contains(sandbox->out, "So it counts as unchanged");
    assert_slower_across_layouts(sandbox, SLOW_KERNEL);
}

Test(layout_builds, clang_and_lld_that_drop_and_fold_sections) {
    assert_build_is_cleared(
        "clang -O2 -fuse-ld=lld -ffunction-sections -Wl,--gc-sections,--icf=all main.c kernel.c -o bench",
        "./bench");
}

Test(layout_builds, objects_from_a_response_file_that_are_deleted_and_a_program_that_is_stripped_and_moved) {
    assert_build_is_cleared("cc -g -O2 -c main.c kernel.c && echo \"'main.o' kernel.o\" >list && cc -no-pie "
                            "@list && rm list *.o && "
                            "strip a.out && cp a.out copy && mv copy bench",
                            "./bench");
}

Test(layout_builds, a_function_that_an_aligned_one_pins_in_an_archive) {
    assert_build_is_cleared(ARCHIVE "cc -O2 main.c -L. -lkernel -o bench", "./bench");
}

Test(layout_builds, an_alignment_that_the_change_takes_away_is_no_luck) {
    g_autoptr(Sandbox) sandbox =
        linked_project(LINKED_BUILD " -DPINNED $(cat flag || echo -DALIGNED)", "./bench");
    assert_exits(0, sandbox, "touch flag");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_contains(json_string(find_issue(report, "layout-unchecked"), "detail"), "alignment keeps");
}

Test(layout_builds, a_shared_library_that_cmake_installs_with_another_run_path) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    linked_write(sandbox);
    sandbox_write(sandbox, "CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_C_COMPILER_FORCED ON)\nproject(p C)\n"
                  "set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)\nadd_compile_options(-O2)\n"
                  "add_library(kernel SHARED kernel.c)\nadd_executable(bench main.c)\n"
                  "target_link_libraries(bench kernel)\ninstall(TARGETS bench kernel)\n");
    linked_commit_config(sandbox,
                         "cmake -B b -G Ninja && ninja -C b && cmake --install b --prefix out && rm -r b",
                         "out/bin/bench");
    assert_only_moved(sandbox, MOVE_KERNEL " && sed -i 's/count > 99/count > 999/' main.c");
}

Test(layout_builds, a_library_for_python_that_is_built_in_a_temporary_folder) {
    assert_build_is_cleared(
        "t=$(mktemp -d) && cp *.[ch] $t && (cd $t && cc -O2 -fPIC -c *.c && cc -shared *.o -o k.so) && "
        "cp $t/k.so . && rm -r $t",
        "/usr/bin/python3 -IS -c 'import ctypes; ctypes.CDLL(\"./k.so\").main(1, None)'");
}

/* As cargo does, the command gives the program its second name back if the two are not one file. */
Test(layout_builds, a_run_command_that_builds_the_program_when_it_has_to) {
    assert_build_is_cleared(
        NULL, "test made -nt edit.h || cc -O2 main.c kernel.c -o made; head -c1 made >/dev/null; "
              "test made -ef bench || ln -f made bench; ./bench");
}

Test(layout_builds, a_new_source_or_library_is_no_change_of_flags_but_a_flag_is) {
    g_autoptr(Sandbox) sandbox = linked_project("cc -O2 *.c $(cat flags) -o bench", "./bench");
    assert_only_moved(sandbox, MOVE_KERNEL
                      " && echo 'int more(void) { return 1; }' >more.c && echo -lm -pthread >flags");
    assert_layout_unchecked(sandbox, "echo -Wl,--sort-common >flags", "the linker's flags");
}

Test(layout_builds, an_archive_that_a_flag_names_is_no_input) {
    assert_build_is_cleared(ARCHIVE "cc -O2 main.c libkernel.a -Wl,--exclude-libs,libkernel.a -o bench",
                            "./bench");
}

Test(layout_builds, a_script_is_a_flag_by_what_it_says) {
    g_autoptr(Sandbox) sandbox =
        linked_project("echo \"SECTIONS { .spare : { . = ALIGN($(cat size || echo 8)); } } INSERT AFTER "
                       ".bss;\" >more.ld && " LINKED_BUILD " -Wl,-Tmore.ld",
                       "./bench");
    assert_only_moved(sandbox, MOVE_KERNEL);
    assert_layout_unchecked(sandbox, "echo 16 >size", "the linker's flags");
}
