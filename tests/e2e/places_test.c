/* Benchmarks that are named after a path in their side's tree. */
#include "support/scripted.h"

Test(places, rows_pair_up_and_can_be_selected) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./named.sh, only: '{regex}'}]");
    sandbox_write(sandbox, "named.sh",
                  "#!/bin/sh\necho name,time_ms\n"
                  "while read -r name time; do\n"
                  "  ! echo $PWD/$name | grep -Eq \"$1\" || echo $PWD/$name,$time.000\ndone <times\n");
    sandbox_commit(sandbox, "named");
    sandbox_write(sandbox, "times", "A 100\nB 400\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "$BENCHGATE_TREE/B", NULL), "regressed");
    cr_expect_null(find_issue(report, "selection-failed"));
}

Test(places, a_path_is_known_in_other_spellings) {
    const char *const edits[] = {"s,/,\\\\\\\\/,g", "s,/,_,g", "s,[^a-zA-Z0-9],_,g"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./named.sh}]");
        g_autofree char *script = g_strdup_printf(
            "#!/bin/sh\nprintf '{\"%%s\": {\"time_ms\": 10.000}}' $(echo $PWD/a | sed \"%s\")\n", edits[i]);
        sandbox_write(sandbox, "named.sh", script);
        sandbox_commit(sandbox, "named");
        g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
        cr_expect_eq(cJSON_GetArraySize(json_array(report, "comparisons")), 1, "%s", sandbox->out);
    }
}
