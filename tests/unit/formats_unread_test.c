/* Lines that look like results but cannot be read are counted, and log lines are not. */
#include "support/reading.h"

static void expect_unread_with(const char *text, ReadOptions options, unsigned count, const char *first) {
    g_autoptr(Results) results = read_with(text, options);
    cr_expect_eq(unread_lines(results), count, "%u unread in:\n%s", unread_lines(results), text);
    cr_expect(same(first_unread(results), first), "the first is '%s' in:\n%s", first_unread(results), text);
}

static void expect_unread(const char *text, unsigned count, const char *first) {
    expect_unread_with(text, (ReadOptions){0}, count, first);
}

#define GO_RESULT "BenchmarkOk-2 \t 100\t 5 ns/op\n"

Test(format_unread, go_figures_that_are_cut_or_garbled) {
    expect_unread("BenchmarkA-2 \t 100\n" GO_RESULT, 1, "BenchmarkA-2   100");
    expect_unread("BenchmarkA-2 \t 100\t 1hi2 ns/op\nBenchmarkB-2 \thi\n" GO_RESULT, 2,
                  "BenchmarkA-2   100  1hi2 ns/op");
    expect_unread("BenchmarkA-2 \thi\n--- FAIL: BenchmarkB\n" GO_RESULT, 1, "BenchmarkA-2  hi");
    expect_unread("BenchmarkA-2 100 1hi2 ns/op\n" GO_RESULT, 1, "BenchmarkA-2 100 1hi2 ns/op");
    expect_unread("BenchhimarkA-2 \t 100\t 12 ns/op\n" GO_RESULT, 1, "BenchhimarkA-2   100  12 ns/op");
    expect_unread("BenchmarkA-2 \t 100\t 12 ns/op\t hi8 B/op\n", 1, "BenchmarkA-2   100  12 ns/op  hi8 B/op");
}

Test(format_unread, go_logs_and_verbose_names_are_not_results) {
    expect_unread("BenchmarkOk\nBenchmarkOk 100\n    a_test.go:9: 100\t 5 ns/op\n" GO_RESULT
                  "--- BENCH: BenchmarkOk-2\nBenchmarkA-2 \thi\n--- FAIL: BenchmarkA-2\n",
                  0, NULL);
}

#define LIBTEST_RESULT "test ok ... bench: 5 ns/iter (+/- 1)\n"

Test(format_unread, libtest) {
    expect_unread("test a ... hibench: 7 ns/iter (+/- 1)\n" LIBTEST_RESULT, 1,
                  "test a ... hibench: 7 ns/iter (+/- 1)");
    expect_unread("hitest a ... bench: 7 ns/iter\n" LIBTEST_RESULT, 1, "hitest a ... bench: 7 ns/iter");
    expect_unread("test a ... hi\nbench: 7 ns/iter\ntest b ... ignored\n" LIBTEST_RESULT, 0, NULL);
}

#define CRITERION_RESULT "ok time:   [1 ms 2 ms 3 ms]\n"

Test(format_unread, criterion) {
    expect_unread("Benchmarking a: Warming up for 3 s\na time:\n" CRITERION_RESULT, 1, "a time:");
    expect_unread("a time:   hi[1 ms 2 ms 3 ms]\n" CRITERION_RESULT, 1, "a time:   hi[1 ms 2 ms 3 ms]");
    expect_unread(CRITERION_RESULT "thrpt:  [1 MiB/s 2\n", 1, "thrpt:  [1 MiB/s 2");
    expect_unread("Benchmarking a: Warming up for 3 s\nBenchmarking ok: Warming up for 3 s\n"
                  "setup time:   3 s\n" CRITERION_RESULT "time:   [-1% +0% +1%] (p = 0.5 > 0.05)\n",
                  0, NULL);
}

static void expect_unread_after_edit(const char *fixture, const char *from, const char *to,
                                     const char *first) {
    g_autofree char *text = fixture_text(fixture);
    g_autoptr(GString) edited = g_string_new(text);
    cr_assert(g_string_replace(edited, from, to, 1));
    expect_unread(edited->str, 1, first);
}

#define CATCH2_HEADER                                                                                        \
    "benchmark name      samples    iterations  est run time\n"                                              \
    "-------------------------------------------------------\n"
#define CATCH2_FIGURES                                                                                       \
    "                      15 us         14 us         16 us\n"                                              \
    "                       2 us          1 us          3 us\n\n"
#define CATCH2_RESULT "ok                       10             1          3 ms\n" CATCH2_FIGURES

Test(format_unread, catch2) {
    expect_unread(CATCH2_HEADER
                  "a                        10             1          3 mshi\n" CATCH2_FIGURES CATCH2_RESULT,
                  1, "15 us         14 us         16 us");
    expect_unread(CATCH2_HEADER "took 3 ms 4 ms\n" CATCH2_RESULT, 0, NULL);
    expect_unread_after_edit(
        "catch2-console/no_analysis.txt", "11.6865 us \n",
        "11.6865 us \na                                                5             3 hi\n      12.5 us \n",
        "12.5 us");
}

#define CATCH2_COUNTS "a                        10             1          3 ms\n"

Test(format_unread, catch2_reads_the_mean_after_whatever_the_benchmark_printed) {
    const char *const prints[] = {"hi", "7", "7 ms", "7 ms elapsed\n", "7 ms 8 ms 9 ms\n", "one\ntwo "};
    for (size_t i = 0; i < G_N_ELEMENTS(prints); i++) {
        g_autofree char *text = g_strconcat(CATCH2_HEADER CATCH2_COUNTS, prints[i], CATCH2_FIGURES, NULL);
        g_autoptr(Results) results = read_text(text);
        expect_time(results, "a", 15e-6);
        cr_expect_eq(unread_lines(results), 0, "%s", text);
    }
}

Test(format_unread, catch2_never_takes_the_deviation_for_a_garbled_mean) {
    const char *const means[] = {"                      1hi5 us         14 us         16 us\n",
                                 "                      hi15 us         14 us         16 us\n",
                                 "                      15 us         14hi\n us         16 us\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++) {
        g_autofree char *text =
            g_strconcat(CATCH2_HEADER CATCH2_COUNTS, means[i],
                        "                       2 us          1 us          3 us\n\n" CATCH2_RESULT, NULL);
        g_autoptr(Results) results = read_text(text);
        expect_stopped(results, "a", STATUS_FAILED, "could not be read");
        expect_time(results, "ok", 15e-6);
        cr_expect_gt(unread_lines(results), 0, "%s", text);
    }
}

Test(format_unread, catch2_reads_a_table_whose_spaces_were_squeezed) {
    g_autoptr(Results) results =
        read_text("benchmark name samples iterations est run time\n--------------------\n"
                  "a 10 1 3 ms\n15 us 14 us 16 us\n2 us 1 us 3 us\n");
    expect_time(results, "a", 15e-6);
}

Test(format_unread, benchmarkjs) {
    expect_unread("a x 1,2hi34 ops/sec ±1% (9 runs sampled)\nok x 5 ops/sec\nfill 4 x 4\nFastest is ok\n", 1,
                  "a x 1,2hi34 ops/sec ±1% (9 runs sampled)");
}

Test(format_unread, pytorch) {
    expect_unread("# Name: a\nForward Exec\n# Name: ok\nForward Execution Time (us) : 1.000\n", 1,
                  "# Name: a");
}

Test(format_unread, csv) {
    expect_unread("name,unit,value\na,ms\nok,ms,5\n\"b c\",\n", 2, "a,ms");
    expect_unread("name,unit,value\nok,ms,5\n\"a\nb,ms,6\n", 1, "\"a");
    expect_unread("name,unit,value\nok,ms,5\n\nDone, thanks\nusing cpu,gpu\nbye\n,,\n", 0, NULL);
}

Test(format_unread, pattern) {
    ReadOptions took = {.pattern = "took (?<value>\\d+) (?<unit>ms)"};
    expect_unread_with("it took 1hi2 ms\ntook 5 ms\ntook 7", took, 2, "it took 1hi2 ms");
    expect_unread_with("took 3 attempts\ntook 5 ms\ntook ages\n", took, 0, NULL);
    expect_unread_with("setup took 1s\ntook 5 ms\n", (ReadOptions){.pattern = "^took (?<value>\\d+) ms"}, 0,
                       NULL);
}
