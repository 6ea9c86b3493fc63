/* What units, keys and names are taken to mean, and what is left open. */
#include "harness/fixed_time.h"
#include "harness/keys.h"
#include "harness/metrics.h"
#include "support/reading.h"

typedef struct {
    const char *spelling, *unit;
    double scale;
    Better better;
} Spelt;

static void expect_meaning(Spelt spelt, Result row) {
    cr_expect(same(row.unit, spelt.unit) && row.better == spelt.better && !row.guess &&
                  fabs(row.value / spelt.scale - 1) < 1e-12,
              "%s gave %g '%s', %s", spelt.spelling, row.value, row.unit, better_words[row.better]);
}

Test(meanings, spellings_of_units) {
    const Better lower = BETTER_LOWER, higher = BETTER_HIGHER;
    const Spelt units[] = {
        {"ps", "s", 1e-12, lower},
        {"μs/iter", "s", 1e-6, lower},
        {"Seconds", "s", 1, lower},
        {"min", "s", 60, lower},
        {"median ms", "s", 1e-3, lower},
        {"ms (p99)", "s", 1e-3, lower},
        {"min ms", "s", 1e-3, lower},
        {"avg ns/op", "s", 1e-9, lower},
        {"[ms]", "s", 1e-3, lower},
        {"ms per token", "s", 1e-3, lower},
        {"s/it", "s", 1, lower},
        {"kB", "B", 1e3, lower},
        {"Mb", "B", 1e6, lower},
        {"peak MiB", "B", 0x1p20, lower},
        {"kbytes", "B", 1e3, lower},
        {"MB/s", "B/s", 1e6, higher},
        {"mb/s", "B/s", 1e6, higher},
        {"Mb/s", "B/s", 125e3, higher},
        {"Gib/s", "B/s", 0x1p27, higher},
        {"Mbits/sec", "B/s", 125e3, higher},
        {"Gbps", "B/s", 125e6, higher},
        {"kbps", "B/s", 125, higher},
        {"MBps", "B/s", 1e6, higher},
        {"GiB per second", "B/s", 0x1p30, higher},
        {"ops/ms", "ops/s", 1e3, higher},
        {"ops per min", "ops/s", 1. / 60, higher},
        {"i/s", "ops/s", 1, higher},
        {"ops/s (mean)", "ops/s", 1, higher},
        {"kHz", "ops/s", 1e3, higher},
        {"M/s", "items/s", 1e6, higher},
        {"tok/s", "items/s", 1, higher},
        {"MB/s per core", "B/s", 1e6, higher},
        {"MB per CPU second", "B/s", 1e6, higher},
        {"TFLOPS", "items/s", 1e12, higher},
        {"GFLOP/s", "items/s", 1e9, higher},
        {"points (higher is better)", "points", 1, higher},
        {"MB, bigger is better", "B", 1e6, higher},
        {"ms/s", "ms/s", 1, BETTER_UNKNOWN},
        {"median", "median", 1, BETTER_UNKNOWN},
        {"m", "m", 1, BETTER_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        expect_meaning(units[i], metric_in_unit(1, 0, units[i].spelling));
}

Test(meanings, keys_that_are_certain) {
    const Spelt keys[] = {
        {"tokens_sec", "items/s", 1, BETTER_HIGHER},      {"Speed (Mb/s)", "B/s", 125e3, BETTER_HIGHER},
        {"bundle_size_kb", "B", 1e3, BETTER_LOWER},       {"cpu_cycles", "", 1, BETTER_LOWER},
        {"Score (lower is better)", "", 1, BETTER_LOWER}, {"connect_timeout_ms", "s", 1e-3, BETTER_UNKNOWN},
        {"latency_std_ms", "s", 1e-3, BETTER_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        expect_meaning(keys[i], metric_from_key(keys[i].spelling, 1));
}

Test(meanings, keys_that_are_left_to_a_rule) {
    const char *const keys[] = {"req_s",       "cycles",      "std_sort_ms", "timestamp_parse_ns",
                                "target_rps",  "warmup_s",    "input_bytes", "bytes_processed",
                                "free_memory", "saved_bytes", "error_rate",  "dropped_frames"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        cr_expect(metric_from_key(keys[i], 1).guess, "%s", keys[i]);
}

Test(meanings, a_time_with_no_unit_is_gated_and_said_to_be_assumed) {
    g_autoptr(Results) bare = read_text("{\"a\": {\"latency\": {\"mean\": 16.5}}}");
    expect_row(bare, "a/latency", "mean", 16.5, "s", BETTER_LOWER);
    cr_expect(issues_find(bare->issues, ISSUE_UNIT_ASSUMED, NULL));
    g_autoptr(Results) stated = read_text("{\"a\": {\"time\": 2, \"unit\": \"ms\"}, \"b\": {\"time_s\": 1}}");
    expect_time(stated, "a", 0.002);
    cr_expect_eq(stated->issues->len, 0);
}

Test(meanings, a_stated_direction_wins) {
    const char *const texts[] = {
        "[{\"name\": \"a\", \"value\": 2, \"unit\": \"MB\", \"biggerIsBetter\": true}]",
        "[{\"name\": \"a\", \"value\": 2, \"unit\": \"MB\", \"extra\": \"Higher is better\"}]",
        "{\"a\": {\"value\": 2, \"unit\": \"MB\", \"lower_is_better\": false}}",
        "{\"a\": {\"score\": 2, \"better\": \"higher\"}}",
        "{\"a\": {\"mean\": 2, \"direction\": \"maximize\"}}",
        "name,value,unit,higher_is_better\na,2,MB,TRUE\n",
        "name,Score (higher is better)\na,2\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = read_text(texts[i]);
        const Result *row = results_at(results, 0);
        cr_expect(results->rows->len == 1 && row->better == BETTER_HIGHER && !row->guess, "%s", texts[i]);
    }
    g_autoptr(Results) other = read_text("name,score,higher_is_better,time_ms\na,0.9,true,2\n");
    expect_time(other, "a", 0.002);
    g_autoptr(Results) go = read_text("BenchmarkA 5 1 ns/op 0.9 recall 7 calls\n"
                                      "Unit recall better=higher\nUnit calls assume=exact better=lower\n");
    expect_row(go, "BenchmarkA", "recall", 0.9, "", BETTER_HIGHER);
    cr_expect_eq(expect_row(go, "BenchmarkA", "calls", 7, "", BETTER_LOWER)->role, ROLE_COUNT);
}

Test(meanings, a_name_can_cast_doubt_on_a_size_but_seldom_on_a_time) {
    g_autoptr(Results) results = read_text("name,value,unit\nFree memory,2,MB\nmalloc and free,3,ns\n"
                                           "lock-free queue memory,4,B\n");
    cr_expect(expect_row(results, "Free memory", "memory", 2e6, "B", BETTER_UNKNOWN)->guess);
    expect_time(results, "malloc and free", 3e-9);
    expect_row(results, "lock-free queue memory", "memory", 4, "B", BETTER_LOWER);
}

Test(meanings, nothing_among_the_settings_is_gated) {
    g_autoptr(Results) results =
        read_text("{\"config\": {\"duration_s\": 10, \"fast\": true}, \"thresholds\": {\"p95\": true}}");
    cr_expect(results_find(results, "config", "duration_s")->guess);
    cr_expect(results_find(results, "config", "fast")->guess);
    cr_expect(results_find(results, "thresholds", "p95")->guess);
}

Test(meanings, a_summary_is_known_by_its_name_and_its_value) {
    g_autoptr(Results) table = read_text("name,time_ms\na,2\nb,8\nTotal,10\ngeomean,4\nAverage,5\nsum,5\n");
    const char *const summaries[] = {"Total", "geomean", "Average"};
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++)
        cr_expect_eq(results_find(table, summaries[i], "time")->role, ROLE_DETAIL, "%s", summaries[i]);
    cr_expect_eq(results_find(table, "sum", "time")->role, ROLE_MEASURE);
    g_autoptr(Results) google =
        read_text("name,iterations,real_time,cpu_time,time_unit\n"
                  "BM_a,900,5,5,ns\nBM_a,900,7,7,ns\nBM_a_mean,2,6,6,ns\n"
                  "BM_a_stddev,2,1,1,ns\nBM_a_worst_case,2,7,7,ns\nBM_a_big,800,9,9,ns\n");
    cr_expect_eq(g_hash_table_size(google->benchmarks), 2);
    expect_time(google, "BM_a_big", 9e-9);
}

Test(meanings, go_results_are_found_among_a_benchmarks_prints) {
    g_autoptr(Results) results = read_text("goarch: amd64\npkg: p\n..BenchmarkDots-4 \t... 500\t 31 ns/op\n"
                                           "took 2 msBenchmarkWords-4\t10 4 ms\n20 9 ms\n 700\t 52 ns/op\n");
    expect_time(results, "p BenchmarkDots-4", 31e-9);
    expect_time(results, "p BenchmarkWords-4", 52e-9);
    cr_expect(results->rows->len == 2 && results->issues->len == 0);
    g_autoptr(Results) two =
        read_text("BenchmarkA 5 1 ns/op\nok  \tx\t1s\nBenchmarkA 5 9 ns/op\nok  \ty\t1s\n");
    expect_time(two, "BenchmarkA #2", 9e-9);
}

Test(meanings, a_table_without_names_says_so) {
    expect_refusal("value,unit\n1,ms\n", (ReadOptions){0}, ERROR_NO_RESULTS, "no column of names");
}

Test(meanings, signs_of_a_fixed_time) {
    const char *const fixed[] = {"Running 10s test @ localhost",
                                 "Doing md5 for 3s on 16 size blocks",
                                 "Requests/sec:   9000.1",
                                 "sort: 1,204 ops per second",
                                 "hash 41.5 ns/op",
                                 "81000 iterations in 2.00 s"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        g_autofree char *sign = fixed_time_sign(fixed[i]);
        cr_expect(sign, "%s", fixed[i]);
    }
    const char *const plain[] = {"sorted 100 lines in 3 s", "wrote out/s.txt", "1000 iterations in 1.37 s",
                                 "compiled 2 files in src/s"};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++) {
        g_autofree char *sign = fixed_time_sign(plain[i]);
        cr_expect_null(sign, "%s", plain[i]);
    }
}
