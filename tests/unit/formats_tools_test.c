/* The readers for Vitest 5, mitata, Deno, Ruby, Julia, Haskell, Valgrind's counts and the tools for models.
 */
#include "support/reading.h"

Test(format_vitest, version_5_gives_tasks_and_not_the_durations_of_tests) {
    g_autoptr(Results) results = read_fixture("vitest/tests.json");
    cr_expect_eq(results->rows->len, 3);
    const Result *join = results_find(results, "/home/ci/app/v.bench.js > text > ways > join", "time");
    cr_assert(join && join->value > 1e-7 && join->value < 1e-3);
    cr_expect_str_eq(join->selector, "text > ways");
    cr_expect(results_of(results, "/home/ci/app/v.bench.js > other"));
}

Test(format_vitest, version_5_reports_failures_and_leaves_out_stored_results) {
    g_autoptr(Results) results = read_text(
        "{\"testResults\": [{\"name\": \"$BENCHGATE_TREE/a.bench.ts\", \"assertionResults\": ["
        "{\"title\": \"sort\", \"status\": \"passed\", \"benchmarks\": [{\"tasks\": ["
        "{\"name\": \"sort\", \"latency\": {\"mean\": 2}},"
        "{\"name\": \"old\", \"fromStore\": true, \"latency\": {\"mean\": 9}}]}]},"
        "{\"title\": \"left\", \"status\": \"skipped\"},"
        "{\"title\": \"bad\", \"status\": \"failed\", \"failureMessages\": [\"Error: no\\n at 1\"]}]},"
        "{\"name\": \"b.bench.ts\", \"status\": \"failed\", \"message\": \"no module\", "
        "\"assertionResults\": []}]}");
    cr_expect_eq(results->rows->len, 3);
    expect_time(results, "a.bench.ts > sort", 0.002);
    expect_stopped(results, "a.bench.ts > bad [failed]", STATUS_FAILED, "Error: no");
    expect_stopped(results, "b.bench.ts", STATUS_FAILED, "no module");
}

Test(format_mitata, the_table_and_the_json_give_the_same_names) {
    g_autoptr(Results) table = read_fixture("mitata/groups.txt"), json = read_fixture("mitata/groups.json");
    expect_time(table, "join numbers", 29.16e-6);
    expect_time(table, "sorting things > sort 64", 39.56e-6);
    expect_time(json, "sorting things > sort 8", 7929.58e-9);
    expect_stopped(table, "throws", STATUS_FAILED, "no input");
    expect_stopped(json, "throws", STATUS_FAILED, "no input");
    cr_assert_eq(table->rows->len, json->rows->len);
    for (size_t i = 0; i < table->rows->len; i++)
        cr_expect_str_eq(results_at(table, i)->name, results_at(json, i)->name);
}

Test(format_deno, names_hold_the_file_and_the_group) {
    g_autoptr(Results) results = read_fixture("deno/groups.json");
    cr_expect_str_eq(expect_time(results, "/home/ci/app/d_bench.ts > join numbers", 39648e-9)->selector,
                     "join numbers");
    cr_expect(results_of(results, "/home/ci/app/d_bench.ts > sort > small"));
    expect_stopped(results, "/home/ci/app/d_bench.ts > throws", STATUS_FAILED, "no input");
}

Test(format_benchmark_ips, gates_the_rate_alone) {
    g_autofree char *report = fixture_text("benchmark-ips/reports.txt"),
                    *file = fixture_text("benchmark-ips/reports.json"),
                    *both = g_strconcat(report, file, NULL);
    g_autoptr(Results) text = read_text(report), json = read_text(both);
    expect_row(text, "join numbers", "throughput", 76141, "ops/s", BETTER_HIGHER);
    expect_row(text, "a name that is longer than twenty characters", "throughput", 37955e3, "ops/s",
               BETTER_HIGHER);
    expect_row(json, "join numbers", "throughput", 76140.548091769, "ops/s", BETTER_HIGHER);
    cr_expect(text->rows->len == 2 && json->rows->len == 2);
    g_autoptr(Results) newer =
        read_text("Calculating ------\n  add   1.250B (± 1.0%) i/s    (0.80 ns/i) -  6.2B in 5.0s\n"
                  "  nap   9.900  (± 0.0%) i/s  (101.0 ms/i) - 50.000 in 5.0s\n");
    expect_row(newer, "add", "throughput", 1.25e9, "ops/s", BETTER_HIGHER);
    expect_row(newer, "nap", "throughput", 9.9, "ops/s", BETTER_HIGHER);
}

Test(format_benchmarktools, takes_the_median_in_nanoseconds_and_no_setting) {
    g_autoptr(Results) results = read_fixture("benchmarktools/group.json");
    expect_time(results, "(\"sum\", 10)", 41.065e-9);
    expect_row(results, "text/join", "allocs/op", 209, "", BETTER_LOWER);
    expect_row(results, "text/join", "B/op", 7056, "B", BETTER_LOWER);
    cr_expect_eq(results->rows->len, 6);
}

Test(format_iai_callgrind, takes_totals_and_not_earlier_runs_or_comparisons) {
    g_autoptr(Results) results = read_fixture("iai-callgrind/report.txt");
    cr_expect_eq(expect_row(results, "words::text::join short", "instructions", 1840, "", BETTER_LOWER)->role,
                 ROLE_COUNT);
    cr_expect_eq(results_find(results, "words::text::join short", "estimated-cycles")->role, ROLE_DETAIL);
    expect_row(results, "words::text::concat short", "instructions", 1200, "", BETTER_LOWER);
    expect_row(results, "words::text::concat short", "allocated", 96, "B", BETTER_LOWER);
    g_autoptr(Results) iai = read_text("join\n  Instructions:    261 (+2%)\n  Estimated Cycles:   375\n\n"
                                       "split\n  Instructions:    90\n  Estimated Cycles:   120\n");
    expect_row(iai, "join", "instructions", 261, "", BETTER_LOWER);
    expect_row(iai, "split", "instructions", 90, "", BETTER_LOWER);
    expect_refusal("{\"benchmark_exe\": \"b\", \"module_path\": \"a::b\", \"time\": 1}", (ReadOptions){0},
                   ERROR_GENERAL, "--output-format");
}

Test(format_csv, for_triton_each_provider_at_each_size_is_a_benchmark) {
    g_autoptr(Results) results = read_fixture("csv/triton.csv");
    expect_row(results, "Torch N=4096", "throughput", 0.440229e9, "B/s", BETTER_HIGHER);
    g_autoptr(Results) other =
        read_text("M,causal,mine (Time (ms)),theirs (Time (ms))\n100.000000,True,2.5,\n");
    expect_time(other, "mine M=100 causal=True", 0.0025);
    expect_stopped(other, "theirs M=100 causal=True", STATUS_SKIPPED, "no result");
    g_autoptr(Results) flops = read_text("N;a (JIT) (ms)\n1;2,5\nM,mine (TFLOPS)\n8,1.5\n");
    expect_row(flops, "mine M=8", "throughput", 1.5e12, "items/s", BETTER_HIGHER);
    expect_time(flops, "a (JIT) N=1", 0.0025);
    expect_refusal("threads,mean (ms),stddev (ms)\n4,10,1\n", (ReadOptions){0}, ERROR_NO_RESULTS, "");
    expect_refusal("epoch,elapsed (s)\n1,3\n", (ReadOptions){0}, ERROR_NO_RESULTS, "");
    expect_refusal("N,a (ms),b (ms)\n1,2,3\n2,4", (ReadOptions){0}, ERROR_GENERAL, "cut short");
}

Test(format_csv, tasty_bench_gives_picoseconds_and_allocations) {
    g_autoptr(Results) results = read_fixture("csv/tasty-bench.csv");
    expect_time(results, "All.parse.large, nested", 910e-6);
    expect_row(results, "All.parse.small", "B/op", 4096, "B", BETTER_LOWER);
    cr_expect_eq(results->rows->len, 4);
}

Test(format_vllm, gates_rates_latencies_and_failed_requests) {
    g_autofree char *text = fixture_text("vllm/serve.json");
    g_autoptr(Results) results = read_text(text);
    expect_row(results, "result", "output_throughput", 819.2, "items/s", BETTER_HIGHER);
    expect_row(results, "result", "p99_ttft_ms", 0.07225, "s", BETTER_LOWER);
    expect_row(results, "result", "failed", 0, "", BETTER_LOWER);
    cr_expect(!results_find(results, "result", "duration") &&
              !results_find(results, "result", "std_ttft_ms"));
    g_autoptr(GString) edited = g_string_new(text);
    g_string_replace(edited, "\"completed\": 40", "\"completed\": 10", 1);
    g_autoptr(Results) failing = read_text(edited->str);
    expect_row(failing, "result", "failed", 30, "", BETTER_LOWER);
    g_string_replace(edited, "\"completed\": 10", "\"completed\": 0", 1);
    g_autoptr(Results) dead = read_text(edited->str);
    expect_stopped(dead, "result", STATUS_FAILED, "no request");
    g_autoptr(Results) latency =
        read_text("{\"avg_latency\": 1.5, \"latencies\": [1, 2], \"percentiles\": {\"50\": 1}}");
    expect_row(latency, "result", "avg_latency", 1.5, "s", BETTER_LOWER);
}

Test(format_llama_bench, names_tests_as_its_table_does) {
    g_autoptr(Results) results = read_fixture("llama-bench/tests.json");
    const Result *prompt = expect_row(results, "llama ?B all F32 (guessed) pp32", "throughput", 9270.530894,
                                      "items/s", BETTER_HIGHER);
    assert_contains(prompt->parameter_list, "n_threads=1");
    cr_expect(results_of(results, "llama ?B all F32 (guessed) tg16") && results->rows->len == 2);
}

Test(format_pytest_codspeed, takes_the_mean_of_one_iteration) {
    g_autoptr(Results) results = read_fixture("pytest-codspeed/results.json");
    cr_expect_str_eq(expect_time(results, "/home/ci/app/test_c.py::test_join", 11167.548833819e-9)->selector,
                     "test_join");
}
