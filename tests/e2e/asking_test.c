/* The flags that a harness is given, where it is several executables or refuses some. */
#include "support/scripted.h"

/* An nvbench with one benchmark, named after the executable's first letter, that throws on another's name. */
static void write_nvbench(Sandbox *sandbox, const char *path, const char *refused) {
    g_autofree char *text = g_strconcat(
        "#!/bin/sh\nname=$(basename $0 | cut -c1); json=/dev/null\n"
        "while [ $# -gt 0 ]; do case $1 in --json) json=$2;; --benchmark) [ $2 = $name ] || exit 1; echo "
        ">>$ROOT/chosen;; ",
        refused,
        ") exit 1;; esac; shift; done\n"
        "printf '{\"devices\": [], \"benchmarks\": [{\"name\": \"%s\", \"states\": [{\"name\": \"\", "
        "\"summaries\": "
        "[{\"tag\": \"nv/cold/time/gpu/mean\", \"data\": [{\"name\": \"value\", \"value\": \"%s\"}]}]}]}]}' "
        "$name $(sed -n \"s/^$name //p\" times) >$json\n",
        NULL);
    sandbox_write(sandbox, path, text);
    sandbox_commit(sandbox, path);
}

Test(asking, each_executable_gets_only_its_own_names) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./*_nvbench}]");
    write_nvbench(sandbox, "A_nvbench", "--none");
    write_nvbench(sandbox, "B_nvbench", "--none");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_null(find_issue(report, "selection-failed"));
    assert_exits(0, sandbox, "test $(wc -l <../chosen) -gt 6");
}

Test(asking, a_retry_keeps_the_output_flag) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./A_nvbench}]");
    write_nvbench(sandbox, "A_nvbench", "--timeout");
    sandbox_write(sandbox, "times", "A 900\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    cr_expect(find_issue(report, "flags-refused"));
}
