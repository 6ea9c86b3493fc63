/* GPU suites, with stand-ins for the driver, CUPTI and NVML. */
#include "support/scripted.h"

#define FAKE_CUDA BENCHGATE_BUILD "/tests/inject/fake_cuda"

static Sandbox *gpu_project(const char *config) {
    Sandbox *sandbox = scripted_project(config);
    sandbox_setenv(sandbox, "LD_LIBRARY_PATH", BENCHGATE_BUILD "/tests/nvml");
    sandbox_write(sandbox, "work", "kernel traverse 100 5000 kernel reduce 1 9000 copy 2 4096 700\n");
    sandbox_commit(sandbox, "work");
    return sandbox;
}

Test(gpu, no_card_is_an_error_or_a_stated_skip) {
    g_autoptr(Sandbox) strict = gpu_project(SCRIPTED_SUITE "    needs-gpu: true\n");
    assert_exits(2, strict, "CUDA_VISIBLE_DEVICES= benchgate run");
    assert_contains(strict->err, "needs a GPU, but CUDA_VISIBLE_DEVICES hides");

    g_autoptr(Sandbox) lenient = gpu_project("on-no-gpu: skip\n" SCRIPTED_SUITE "    needs-gpu: true\n");
    sandbox_setenv(lenient, "CUDA_VISIBLE_DEVICES", "3");
    g_autoptr(cJSON) report = run_gate(lenient, 0, "");
    assert_verdict(report, "inconclusive");
    assert_contains(lenient->out, "Suite micro was not measured");
}

Test(gpu, the_card_is_part_of_the_machine_and_its_troubles_are_noted) {
    g_autoptr(Sandbox) sandbox = gpu_project("suites: [{run: 'true', format: time, needs-gpu: true}]");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--mode lockstep --max-rounds 3 --threshold 9000%");
    cr_expect_str_eq(json_string(json_object(report, "machine"), "gpu"), "Stand-in GPU");
    cr_expect_str_eq(json_string(json_object(report, "machine"), "driver"), "580.1");
    cr_expect_str_eq(json_string(find_row(report, "", "time"), "mode"), "turns");
    assert_contains(sandbox->out, "Another process was using the GPU");
    assert_contains(sandbox->out, "held down by heat");
}

Test(gpu, among_several_cards_the_one_that_cuda_takes_is_described) {
    const struct {
        const char *variables, *card;
    } cases[] = {
        {"FAKE_CUDA_FIRST_BUS=1", "H100"},
        {"FAKE_CUDA_FIRST_BUS=0 CUDA_VISIBLE_DEVICES=1", "T400"},
        {"FAKE_CUDA_FIRST_BUS=1 CUDA_VISIBLE_DEVICES=GPU-ab", "H100"},
        {"CUDA_VISIBLE_DEVICES=GPU-1", "H100"},
        {"FAKE_NVML_CARDS=A100,A100", "A100"},
    };
    g_autoptr(Sandbox) sandbox = gpu_project(SCRIPTED_SUITE "    needs-gpu: true\n");
    sandbox_setenv(sandbox, "FAKE_NVML_CARDS", "T400,H100");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, sandbox, "%s benchgate run --max-rounds 3 --json ../report.json", cases[i].variables);
        g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
        cr_expect_str_eq(json_string(json_object(report, "machine"), "gpu"), cases[i].card, "%s",
                         cases[i].variables);
    }
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "the GPUs differ");
}

Test(gpu, extra_kernels_fail_and_are_named) {
    g_autoptr(Sandbox) sandbox =
        gpu_project("suites:\n- run: " FAKE_CUDA
                    " file work; echo 5.000ms\n  pattern: (?<value>.+)\n  trace-gpu: true\n");
    cJSON_Delete(run_gate(sandbox, 0, ""));
    sandbox_write(
        sandbox, "work",
        "kernel traverse 100 5000 kernel isnan<float> 20 2000 kernel reduce 1 19000 copy 2 4096 700\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    const cJSON *launches = find_row(report, "GPU work", "kernel launches");
    cr_expect(json_number(launches, "base") == 101 && json_number(launches, "head") == 121);
    assert_verdict(launches, "regressed");
    assert_verdict(find_row(report, "GPU work", "bytes copied"), "unchanged");
    g_autofree char *comment = sandbox_read(sandbox, "../comment.md");
    assert_contains(comment, "kernel isnan\\<float\\>");
    assert_contains(comment, "kernel reduce");
    assert_lacks(comment, "kernel traverse");
}

Test(gpu, totals_of_a_harness_that_calibrates_are_not_gated) {
    g_autoptr(Sandbox) sandbox =
        gpu_project("suites: [{run: '" FAKE_CUDA
                    " file work; cat results; : --benchmark_format=json', trace-gpu: true}]");
    sandbox_write(sandbox, "results",
                  "{\"context\": {}, \"benchmarks\": [{\"name\": \"k/manual_time\", \"iterations\": 1, "
                  "\"real_time\": 5, \"cpu_time\": 1, \"time_unit\": \"us\"}]}");
    sandbox_commit(sandbox, "results");
    sandbox_write(sandbox, "work", "kernel traverse 900 5000\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_not(json_flag(find_row(report, "GPU work", "kernel launches"), "gated"));
}

Test(gpu, a_trace_that_is_missing_is_never_zero_kernels) {
    g_autoptr(Sandbox) sandbox =
        gpu_project("suites: [{run: '" FAKE_CUDA " file work; ./bench.sh', trace-gpu: true}]");
    sandbox_write(sandbox, "work", "kernel traverse 1 1 _exit\n");
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "without writing its trace");
    sandbox_write(sandbox, "work", "kernel traverse 1 1 profile kernel traverse 100 5000\n");
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "100 kernel launches left no record");
    sandbox_write(sandbox, ".benchgate.yml", "suites: [{run: ./bench.sh}]");
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "no process of it started CUDA");
}

Test(gpu, the_built_in_suite_prints_what_parse_reads) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(0, sandbox,
                 "CUDA_VISIBLE_DEVICES= benchgate kernels --json k.json --benchmark_filter=/int8/1000 && "
                 "benchgate parse k.json >read.json");
    g_autoptr(cJSON) read = sandbox_read_json(sandbox, "read.json");
    const cJSON *first = json_array(read, "results")->child;
    cr_expect_str_eq(json_string(first, "name"), "cpu/fill/int8/1000");
    cr_expect_gt(json_number(first, "value"), 0);
    cr_expect_str_eq(json_string(first->prev, "status"), "skipped");
}

Test(gpu, the_built_in_suite_takes_a_lower_bound_on_the_clock) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(0, sandbox, "benchgate kernels --min_gpu_clock=0.5 --benchmark_list_tests");
    assert_contains(sandbox->out, "cuda/fill/int8/10/manual_time");
    assert_exits(2, sandbox, "benchgate kernels --min_gpu_clock=2");
    assert_contains(sandbox->err, "expected 0 to 1");
}
