/* The readers for C++, CUDA, Go and Rust. */
#include "support/reading.h"

static Results *read_google_rows(const char *rows) {
    g_autofree char *text = g_strdup_printf("{\"context\": {}, \"benchmarks\": [%s]}", rows);
    return read_text(g_strdelimit(text, "'", '"'));
}

Test(format_google_benchmark, folds_repetitions_and_keeps_failures_apart) {
    g_autoptr(Results) results = read_fixture("google-benchmark/repetitions.json");
    cr_expect_eq(results->rows->len, 12);
    cr_expect_float_eq(expect_time(results, "BM_sum/64", 76.2389586950156e-9)->cpu_time, 47.2048430e-9,
                       1e-15);
    cr_expect_eq(expect_time(results, "BM_copy/manual_time", 0.002)->cpu_time, 0);
    const Result *rate =
        expect_row(results, "BM_copy/manual_time", "throughput", 3221225472e3, "B/s", BETTER_HIGHER);
    cr_expect_eq(rate->role, ROLE_DERIVED);
    expect_row(results, "BM_sum/64", "time counter", 3, "", BETTER_LOWER);
    expect_stopped(results, "BM_broken", STATUS_FAILED, "no input");
}

Test(format_google_benchmark, takes_the_median_when_only_aggregates_are_there) {
    g_autoptr(Results) results = read_google_rows(
        "{'name': 'a_mean', 'iterations': 3, 'real_time': 5, 'time_unit': 'us'},"
        "{'name': 'a_median', 'iterations': 3, 'real_time': 4, 'time_unit': 'us'},"
        "{'name': 'a_stddev', 'iterations': 3, 'real_time': 1, 'time_unit': 'us'},"
        "{'name': 'a_BigO', 'run_name': 'a', 'run_type': 'aggregate', 'aggregate_name': 'BigO'},"
        "{'name': 'geometric_mean', 'iterations': 900, 'real_time': 7, 'time_unit': 'ms'}");
    cr_expect_eq(results->rows->len, 2);
    expect_time(results, "a", 4e-6);
    expect_time(results, "geometric_mean", 7e-3);
}

Test(format_google_benchmark, reads_flags_skips_and_bare_nan) {
    g_autoptr(Results) results = read_google_rows(
        "{'name': 'a', 'real_time': 5, 'cpu_time': 9, 'threads': 2, 'is_correct': false, 'ratio': nan},"
        "{'name': 'b', 'real_time': 0, 'skipped': true, 'skip_message': 'no GPU'},"
        "{'name': 'c', 'real_time': 5, 'cpu_time': 5}, {'name': 'c', 'real_time': 0, 'error_occurred': "
        "true}");
    cr_expect_eq(expect_time(results, "a", 5e-9)->cpu_time, 0);
    cr_expect_eq(expect_row(results, "a", "is_correct", 0, "", BETTER_HIGHER)->role, ROLE_CHECK);
    cr_expect_null(results_find(results, "a", "ratio"));
    expect_stopped(results, "b", STATUS_SKIPPED, "no GPU");
    expect_stopped(results, "c", STATUS_FAILED, "");
}

Test(format_google_benchmark, repetition_numbers_part_duplicates_when_families_have_none) {
    g_autoptr(Results) results =
        read_google_rows("{'name': 'a', 'run_type': 'iteration', 'repetition_index': 0, 'real_time': 1},"
                         "{'name': 'a', 'run_type': 'iteration', 'repetition_index': 1, 'real_time': 3},"
                         "{'name': 'a', 'run_type': 'iteration', 'repetition_index': 0, 'real_time': 9}");
    expect_time(results, "a", 2e-9);
    expect_time(results, "a #2", 9e-9);
}

Test(format_google_benchmark, two_registrations_of_a_name_stay_two) {
    g_autoptr(Results) results =
        read_google_rows("{'name': 'a', 'family_index': 0, 'real_time': 1, 'time_unit': 's'},"
                         "{'name': 'a', 'family_index': 1, 'real_time': 9, 'time_unit': 's'}");
    expect_time(results, "a", 1);
    cr_expect_str_eq(expect_time(results, "a #2", 9)->selector, "a");
}

Test(format_nvbench, reads_states) {
    g_autoptr(Results) results = read_fixture("nvbench/states.json");
    const char *name = "transpose Device=0 Rows=2^6";
    cr_expect_str_eq(expect_time(results, name, 2.5e-5)->selector, "transpose");
    expect_row(results, name, "throughput", 2.5e12, "B/s", BETTER_HIGHER);
    expect_row(results, name, "batch-time", 2e-5, "s", BETTER_LOWER);
    expect_row(results, name, "peak_memory_usage", 0x1p33, "B", BETTER_LOWER);
    expect_stopped(results, "transpose Device=0 Rows=2^30", STATUS_SKIPPED, "Too large");
    expect_stopped(results, "transpose Device=0 Rows=2^40", STATUS_FAILED, "bad_alloc");
    expect_time(results, "plan Size=4", 0.125);
    g_autoptr(Results) old = read_fixture("nvbench/keyed_by_name.json");
    expect_time(old, "copy Device=0 T=U8", 0.002);
}

static const char wrapped_name[] =
    "Sums, [fast] & slow / large / add up a great many numbers, one after another 2";

Test(format_catch2, reads_xml) {
    g_autoptr(Results) results = read_fixture("catch2-xml/sections.xml");
    expect_time(results, "Sums, [fast] & slow / small / sum<int> 1000", 2502.96e-9);
    cr_expect_str_eq(expect_time(results, wrapped_name, 49087.8e-9)->selector, "Sums, [fast] & slow");
    expect_stopped(results, "Broken / throws", STATUS_FAILED, "no input");
}

Test(format_catch2, reads_the_mean_from_the_console_and_not_the_estimate) {
    g_autoptr(Results) results = read_fixture("catch2-console/wrapped.txt");
    cr_expect_eq(results->rows->len, 4);
    cr_expect_str_eq(expect_time(results, wrapped_name, 51.835e-6)->selector, "Sums, [fast] & slow");
    expect_stopped(results, "Broken / throws", STATUS_FAILED, "no input");
    g_autoptr(Results) unanalysed = read_fixture("catch2-console/no_analysis.txt");
    expect_time(unanalysed, "Other / run", 11.6865e-6);
}

Test(format_catch2, a_benchmark_that_prints_or_fails_an_assertion_keeps_its_name) {
    g_autofree char *text = fixture_text("catch2-console/printing.txt");
    g_autoptr(Results) results = read_text(text);
    cr_expect_eq(results->rows->len, 10);
    expect_stopped(results, "asserts", STATUS_FAILED, "outside its benchmarks");
    expect_time(results, "loud / first", 11.4143e-9);
    expect_time(results, "loud / second", 12.0302e-9);
    expect_time(results, "loud / third", 10.1734e-9);
    expect_stopped(results, "asserts / z", STATUS_FAILED, "FAILED");
    *strstr(text, "371") = '\0';
    expect_refusal(text, (ReadOptions){0}, ERROR_GENERAL, "cut short");
}

Test(format_go, keeps_packages_apart_and_folds_counts) {
    g_autoptr(Results) results = read_fixture("go/two_packages.txt");
    const char *name = "example.com/codec/dec BenchmarkRun/size_[16]-16-2";
    const Result *time = expect_time(results, name, 72.92e-9);
    cr_expect_float_eq(time->rounding, 0.005e-9, 1e-18);
    cr_expect_str_eq(time->selector, "BenchmarkRun/size_[16]-16-2");
    expect_time(results, "example.com/codec/enc BenchmarkRun/size_[16]-16-2", 78.38e-9);
    cr_expect_eq(expect_row(results, name, "throughput", 219.42e6, "B/s", BETTER_HIGHER)->role, ROLE_DERIVED);
    cr_expect_eq(expect_row(results, name, "B/op", 16, "B", BETTER_LOWER)->role, ROLE_COUNT);
    cr_expect_eq(expect_row(results, name, "allocs/op", 1, "", BETTER_LOWER)->rounding, 0);
    expect_row(results, name, "hit-ratio", 0.75, "", BETTER_UNKNOWN);
    expect_time(results, "example.com/codec/dec BenchmarkLoud-2", 45.26e-9);
    expect_stopped(results, "example.com/codec/dec BenchmarkBroken-2", STATUS_FAILED, "no input");
}

Test(format_go, reads_events) {
    g_autoptr(Results) results = read_fixture("go/events.jsonl");
    expect_time(results, "example.com/codec/enc BenchmarkLoud-2", 55.74e-9);
    expect_stopped(results, "example.com/codec/enc BenchmarkBroken-2", STATUS_SKIPPED, "");
}

Test(format_go, reads_events_that_were_indented_or_joined) {
    g_autofree char *lines = fixture_text("go/events.jsonl");
    g_autoptr(GString) joined = g_string_new(lines);
    g_string_replace(joined, "}\n{", "},\n{", 0);
    g_string_append(g_string_prepend(joined, "["), "]");
    g_autoptr(GString) indented = g_string_new(lines);
    g_string_replace(indented, "\"Action\":", "\n  \"Action\": ", 0);
    const char *const texts[] = {joined->str, indented->str};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = read_text(texts[i]);
        expect_time(results, "example.com/codec/enc BenchmarkLoud-2", 55.74e-9);
    }
    expect_refusal(g_string_truncate(joined, joined->len - 1)->str, (ReadOptions){0}, ERROR_GENERAL,
                   "cut short");
}

Test(format_go, a_failure_before_the_header_belongs_to_its_own_package) {
    g_autoptr(Results) results = read_fixture("go/fails_first.txt");
    cr_expect_eq(results->rows->len, 5);
    expect_time(results, "ex.com/m/a BenchmarkX-2", 35.4e-9);
    expect_stopped(results, "ex.com/m/b BenchmarkX-2", STATUS_FAILED, "boom");
    expect_time(results, "ex.com/m/b BenchmarkY-2", 14.1e-9);
    expect_stopped(results, "ex.com/m/c BenchmarkX-2", STATUS_FAILED, "all");
    expect_time(results, "BenchmarkX-2", 76.4e-9);
}

Test(format_go, never_strips_a_suffix) {
    g_autoptr(Results) results = read_text("BenchmarkAdd-1 1 1 ns/op\nBenchmarkAdd-1-2 1 2 "
                                           "ns/op\nBenchmarkAdd-1-4 1 3 ns/op\nBenchmark took\t3 s\n");
    cr_expect_eq(results->rows->len, 3);
}

Test(format_go, follows_a_benchmark_through_printing_failure_and_panic) {
    g_autoptr(Results) results = read_text("BenchmarkDots-4 \t....     100\t 12.5 ns/op\n"
                                           "BenchmarkLate-4 \t 100\t 7 ns/op\t 8 B/op\n"
                                           "BenchmarkLate-4 \t--- FAIL: BenchmarkLate-4\n    a.go:1: flaky\n"
                                           "--- FAIL: BenchmarkTree/leaf\n--- FAIL: BenchmarkTree\n"
                                           "BenchmarkVerbose\n--- FAIL: BenchmarkVerbose-4\n"
                                           "BenchmarkCrash-4 \t\npanic: out of range\nexit status 2\n");
    cr_expect_eq(results->rows->len, 5);
    expect_time(results, "BenchmarkDots-4", 12.5e-9);
    expect_stopped(results, "BenchmarkLate-4", STATUS_FAILED, "flaky");
    cr_expect_eq(results_of(results, "BenchmarkLate-4")->len, 1);
    expect_stopped(results, "BenchmarkTree/leaf-4", STATUS_FAILED, "");
    expect_stopped(results, "BenchmarkVerbose-4", STATUS_FAILED, "");
    expect_stopped(results, "BenchmarkCrash-4", STATUS_FAILED, "out of range");
}

Test(format_cargo, reads_criterion_and_passes_over_its_changes) {
    g_autoptr(Results) results = read_fixture("criterion-console/second_run.txt");
    cr_expect_eq(results->rows->len, 3);
    expect_time(results, "count (7)", 1.6863e-6);
    expect_time(results, "checksum of a buffer/4 KiB: fnv", 5.4229e-6);
    expect_row(results, "checksum of a buffer/4 KiB: fnv", "throughput", 720.32 * 0x1p20, "B/s",
               BETTER_HIGHER);
}

Test(format_cargo, reads_libtest_and_leaves_out_unit_tests) {
    g_autoptr(Results) results = read_fixture("libtest/failed.txt");
    cr_expect_eq(results->rows->len, 4);
    expect_time(results, "sum", 5039.25e-9);
    expect_row(results, "sum", "throughput", 15876e6, "B/s", BETTER_HIGHER);
    expect_time(results, "tiny", 0.34e-9);
    expect_stopped(results, "broken", STATUS_FAILED, "FAILED");
}

Test(format_cargo, one_run_may_hold_both_and_end_in_a_panic) {
    g_autoptr(Results) results =
        read_text("test a b ... note\nbench: 1,000 cycles/iter (+/- 1)\n"
                  "c  time:   [999.0 ps 1.0010 ns 1.1 ns]\n"
                  "Benchmarking d: Warming up for 3.0 s\nthread 'main' panicked at x.rs\n");
    expect_row(results, "a b", "value", 1000, "cycles/iter", BETTER_LOWER);
    expect_time(results, "c", 1.001e-9);
    expect_stopped(results, "d", STATUS_FAILED, "panicked");
}

Test(format_cargo, reads_libtest_events) {
    g_autoptr(Results) results = read_fixture("libtest/events.jsonl");
    cr_expect_eq(results->rows->len, 3);
    expect_time(results, "sum", 46.57996629284274e-9);
    expect_stopped(results, "broken", STATUS_FAILED, "");
}

Test(format_cargo, a_benchmark_that_crashes_without_a_panic_has_failed) {
    g_autoptr(Results) results = read_text("test a ... error: bench failed, to rerun pass `--lib`\n"
                                           "test b ... bench: 12 ns/iter (+/- 1)\n");
    expect_stopped(results, "a", STATUS_FAILED, "bench failed");
    expect_time(results, "b", 12e-9);
}

Test(format_cargo, reads_criterion_messages) {
    g_autoptr(Results) results = read_fixture("criterion-json/messages.jsonl");
    expect_time(results, "scan/1 KiB", 512e-9);
    expect_row(results, "scan/1 KiB", "throughput", 2e9, "B/s", BETTER_HIGHER);
    expect_row(results, "spin", "value", 90, "cycles", BETTER_LOWER);
}
