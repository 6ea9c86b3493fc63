/* bisect, history, publish and doctor judge moved code as the gate does. */
#include "support/forge.h"
#include "support/linked.h"
#include "support/stored.h"

#define RECORD "benchgate baseline record --max-rounds 8 --store ../store"
#define REPORT "$RUNNER_TEMP/benchgate-report/report.json"

/* Shell text that makes the quarter in which the working tree has its kernel the slow one. */
#define CHOOSE_SLOW "cc -O2 main.c kernel.c -o ../probe && BENCHGATE_SIDE=head ../probe"

static void commit_edit(Sandbox *sandbox, const char *edit, const char *subject) {
    assert_exits(0, sandbox, "%s && git commit -qam %s", edit, subject);
}

Test(layout_verbs, bisect_blames_only_the_real_slowdown) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    commit_edit(sandbox, MOVE_KERNEL " && " CHOOSE_SLOW, "unlucky");
    commit_edit(sandbox, LINKED_EDIT(64, 130), "slower");
    commit_edit(sandbox, LINKED_EDIT(112, 130), "unlucky-again");
    assert_exits(1, sandbox, "benchgate bisect --good HEAD~3 --max-rounds 16 --json ../result.json");
    g_autoptr(cJSON) result = sandbox_read_json(sandbox, "../result.json");
    cr_assert_eq(cJSON_GetArraySize(json_array(result, "culprits")), 1, "%s", sandbox->out);
    assert_exits(0, sandbox, "test %s = $(git rev-parse HEAD~)",
                 json_string(json_first(result, "culprits"), "commit"));
}

Test(layout_verbs, history_draws_a_step_for_the_slowdown_and_none_for_moved_code) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    assert_exits(0, sandbox, "echo 9 >../slow && " RECORD " && rm ../slow");
    commit_edit(sandbox, MOVE_KERNEL, "unlucky");
    assert_exits(0, sandbox, RECORD);
    commit_edit(sandbox, LINKED_EDIT(64, 130), "slower");
    assert_exits(0, sandbox, RECORD);
    g_autoptr(cJSON) history = read_history(sandbox, "--store ../store");
    const cJSON *steps = json_array(find_series(history, "BenchmarkKernel"), "steps");
    cr_assert_eq(cJSON_GetArraySize(steps), 1, "%s", sandbox->out);
    cr_assert_float_eq(json_number(steps->child, "change"), 0.3, 0.01, "%s", sandbox->out);
}

Test(layout_verbs, records_do_not_condemn_moved_code) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    commit_edit(sandbox, "printf 'against: baseline\\n' >>.benchgate.yml", "against");
    assert_exits(0, sandbox, "echo 9 >../slow; for i in 1 2 3 4 5; do " RECORD "; done; rm ../slow; %s",
                 MOVE_KERNEL);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--base HEAD --store ../store");
    cr_assert(json_object(find_row(report, "Kernel", NULL), "layouts"), "%s", sandbox->out);
}

Test(layout_verbs, publish_judges_the_relinked_rounds_again) {
    g_autoptr(Forge) forge = forge_new(NULL);
    assert_exits(0, forge->sandbox, "git checkout -q main");
    linked_write(forge->sandbox);
    linked_commit_config(forge->sandbox, LINKED_BUILD, "./bench");
    forge->is_fork = true;
    forge_push(forge, MOVE_KERNEL);
    assert_job(0, forge, "--stage measure");
    forge_workflow_run(forge, "completed");
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "success");
    assert_exits(0, forge->sandbox, "sed -i 's/\"relinked\"/\"ignored\"/' " REPORT);
    assert_job(1, forge, "--stage publish");
    assert_state(forge, forge->head, "failure");
}

Test(layout_verbs, doctor_says_how_much_a_benchmark_depends_on_layout) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    assert_exits(0, sandbox, "benchgate doctor");
    cr_expect(g_regex_match_simple("Layout\n.*BenchmarkKernel .* 80%\n", sandbox->out, 0, 0), "%s",
              sandbox->out);
}
