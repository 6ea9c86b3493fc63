/* gpu-check's logic, with the real benchgate. A script plays the kernels, the sanitizer and PyTorch, and the
 * emulator runs the awkward sizes. */
#include "support/sandbox.h"

static Sandbox *kit(void) {
    Sandbox *sandbox = sandbox_new();
    sandbox_setenv(sandbox, "LD_LIBRARY_PATH", BENCHGATE_BUILD "/tests/nvml");
    sandbox_setenv(sandbox, "FAKE_NVML_CARDS", "NVIDIA H100 80GB HBM3");
    sandbox_setenv(sandbox, "FAKE_CUDA", BENCHGATE_BUILD "/tests/inject/fake_cuda");
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    assert_exits(0, sandbox,
                 "rm -rf .git; mkdir 'the kit'; cd 'the kit'; build=%s source=%s; "
                 "cp $build/tests/gpu/gpu-check $source/tests/gpu/*.py .; "
                 "ln -s $build/kernels/tests/test_shapes_emulated test_shapes; "
                 "for name in kernels sized_fill compute-sanitizer python3; do "
                 "ln -s $source/tests/gpu/stand_in.sh $name; done",
                 BENCHGATE_BUILD, BENCHGATE_SOURCE);
    return sandbox;
}

static cJSON *run_checks(Sandbox *sandbox, int status, const char *variables, const char *checks) {
    assert_exits(status, sandbox, "%s 'the kit/gpu-check' %s", variables, checks);
    return sandbox_read_json(sandbox, "gpu-check.json");
}

static const cJSON *expect_figure(const cJSON *document, const char *name, const char *result,
                                  const char *part) {
    const cJSON *figure = json_first(document, "figures");
    while (figure && !strstr(json_string(figure, "name"), name))
        figure = figure->next;
    cr_assert(figure, "no figure '%s'", name);
    const char *detail = json_string(figure, "detail") ? json_string(figure, "detail") : "";
    cr_expect_str_eq(json_string(figure, "result"), result, "%s: %s", name, detail);
    assert_contains(detail, part);
    return figure;
}

Test(gpu_check, a_sound_card_meets_every_target) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document = run_checks(sandbox, 0, "", "");
    assert_contains(sandbox->out, "23 passed, 0 failed and 0 skipped");
    assert_contains(sandbox->out, "target: within 1% of nvbench's 193.6 us");
    cr_expect(json_flag(document, "complete"));
    cr_expect_float_eq(json_number(expect_figure(document, "bandwidth of transpose", "pass", ""), "value"),
                       100 * 181.2 / 193.6, 0.1);
    cr_expect_float_eq(json_number(expect_figure(document, "1% more", "pass", ""), "value"), 1, 0.1);
    expect_figure(document, "both sides", "pass", "10 runs were judged, and 10 passed");
    expect_figure(document, "forest", "pass",
                  "\nnamed: kernel elementwise_kernel<128, 2, "
                  "gpu_kernel_impl_nocast<where_kernel_impl");
}

Test(gpu_check, each_target_can_be_missed_and_the_rest_still_run) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document = run_checks(sandbox, 1, "FAULTS='wrong slow race blind'", "");
    expect_figure(document, "suite's kernels", "fail",
                  "cuda/fill/int8/256MiB/manual_time: the result is wrong");
    expect_figure(document, "awkward", "pass", "");
    expect_figure(document, "bandwidth of transpose", "fail", "GB/s");
    expect_figure(document, "bandwidth of select", "pass", "GB/s");
    expect_figure(document, "time of transpose/8192", "fail", "+4.");
    expect_figure(document, "time of transpose/1024", "pass", "+4.");
    expect_figure(document, "memcheck", "pass", "");
    expect_figure(document, "racecheck", "fail", "Race reported");
    expect_figure(document, "1% more", "fail", "the verdict is pass");
    expect_figure(document, "forest", "fail", "the verdict is");
    expect_figure(document, "both sides", "pass", "");
}

Test(gpu_check, a_machine_that_slows_the_head_passes_no_gate) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document = run_checks(sandbox, 1, "FAULTS=biased", "suite slowdown unchanged");
    expect_figure(document, "whole CUDA suite", "fail", "the verdict is fail");
    expect_figure(document, "1% more", "fail", "the verdict is fail");
    cr_expect_eq(json_number(expect_figure(document, "both sides", "fail", ""), "value"), 10);
}

Test(gpu_check, what_crashes_fails_and_is_never_skipped) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document = run_checks(sandbox, 1, "FAULTS=crash", "");
    assert_contains(sandbox->out, "1 passed, 22 failed and 0 skipped");
    expect_figure(document, "both sides", "fail", "fell off the bus");
}

Test(gpu_check, rows_that_cuda_cannot_run_meet_no_target) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document = run_checks(sandbox, 1, "FAULTS=unusable", "timings suite slowdown unchanged");
    assert_contains(sandbox->out, "\n0 passed, 16 failed and 0 skipped");
    expect_figure(document, "both sides", "fail", "the driver is too old");
}

Test(gpu_check, what_the_machine_lacks_is_skipped_with_the_reason) {
    g_autoptr(Sandbox) sandbox = kit();
    g_autoptr(cJSON) document =
        run_checks(sandbox, 0, "FAULTS=bare FAKE_NVML_CARDS=H200", "timings sanitizer pytorch");
    expect_figure(document, "bandwidth of fill", "pass", "");
    cr_expect_gt(json_number(expect_figure(document, "time of copy", "skipped", "H100"), "value"), 0);
    expect_figure(document, "memcheck", "skipped", "does not support");
    expect_figure(document, "forest", "skipped", "PyTorch");
}

Test(gpu_check, no_card_and_misuse_are_errors) {
    g_autoptr(Sandbox) sandbox = kit();
    assert_exits(2, sandbox, "CUDA_VISIBLE_DEVICES=1 'the kit/gpu-check'");
    assert_contains(sandbox->err, "there is no card to check");
    assert_exits(2, sandbox, "'the kit/gpu-check' speed");
    assert_contains(sandbox->err, "The checks are: results");
    assert_exits(2, sandbox, "touch file; 'the kit/gpu-check' --json file/out.json");
    assert_lacks(sandbox->out, "target:");
}
