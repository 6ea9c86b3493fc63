/* A figure is read whole and in its own unit and direction, or the reader says what it could not tell. */
#include "harness/keys.h"
#include "support/reading.h"

static Results *read_by(const char *pattern, const char *text) {
    return read_with(text, (ReadOptions){.pattern = pattern, .name = "job"});
}

Test(format_figures, a_pattern_that_holds_part_of_a_figure_reads_all_of_it) {
    static const char loose[] = "(?<value>[\\d.]+) ?(?<unit>ms|ns|s)$";
    const struct {
        const char *pattern, *text;
        double seconds;
    } cases[] = {
        {loose, "Total: 1,900.5 ms", 1.9005},
        {loose, "Total: 1\u00a0900.5\u00a0ms", 1.9005},
        {loose, "Total: 1900,5 ms", 1.9005},
        {loose, "Total: 1.9e+06 ns", 1.9e-3},
        {loose, "Total: 1m40.5s", 100.5},
        {loose, "Total: 1 min 40.5 s", 100.5},
        {loose, "Total: 1s 200ms", 1.2},
        {".*(?<value>[\\d.]+) (?<unit>ms)", "took 950.5 ms", 0.9505},
        {"(?<value>\\d+) (?<unit>ms)", "took 950.5 ms", 0.9505},
        {"real\\s+\\d+m(?<value>[\\d.]+)(?<unit>s)", "real\t1m40.500s", 100.5},
        {"(?<value>[\\d.]+)elapsed", "1.2user 1:40.50elapsed", 100.5},
        {"took (?<value>[\\d.]+)(?<unit>\\w+)", "took 1m40.5s", 100.5},
        /* What stands before these is no part of them. */
        {loose, "12:30:45 run 7 3.5s", 3.5},
        {loose, "times 1.2 s 200 ms", 0.2},
        {loose, "sort,100,250 ms", 0.25},
        {"\\d+,(?<value>\\d+) (?<unit>ms)", "100,250 ms", 0.25},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = read_by(cases[i].pattern, cases[i].text);
        expect_time(results, "job", cases[i].seconds);
    }
}

Test(format_figures, a_figure_that_could_be_two_is_refused) {
    ReadOptions options = {.pattern = "(?<value>[\\d.]+)( ms)?$"};
    expect_refusal("Total: 1 900.5 ms", options, ERROR_GENERAL, "only the end of a number");
    expect_refusal("100,250", options, ERROR_GENERAL, "only the end of a number");
}

Test(format_figures, a_unit_that_the_groups_leave_out_or_cut_is_still_read) {
    const struct {
        const char *pattern, *text, *metric, *unit;
        double value;
        Better better;
    } cases[] = {
        {"got (?<value>[\\d.]+)", "got 950 ms", "value", "s", 0.95, BETTER_UNKNOWN},
        {"got (?<value>[\\d.]+)", "got 1.2M rows", "value", "", 1.2e6, BETTER_UNKNOWN},
        {"got (?<value>[\\d.]+)", "got 5 min 3 max 9", "value", "", 5, BETTER_UNKNOWN},
        {"got (?<value>[\\d.]+) ms", "got 950 ms", "value", "", 950, BETTER_UNKNOWN},
        {"got (?<value>[\\d.]+) (?<unit>\\w+)", "got 5 MB/s", "throughput", "B/s", 5e6, BETTER_HIGHER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = read_by(cases[i].pattern, cases[i].text);
        expect_row(results, "job", cases[i].metric, cases[i].value, cases[i].unit, cases[i].better);
    }
}

Test(format_figures, lines_that_a_pattern_all_but_matches_are_accounted_for) {
    g_autoptr(Results) results = read_by("^(?<name>\\w+): (?<value>[\\d.]+) (?<unit>ms)",
                                         "a: 5 ms\nb: 1.9 s\nc: nan ms\nfiles: 3\nlevel: info\nheap: 4 MB\n");
    const Result *watched = expect_time(results, "b", 1.9);
    cr_expect(watched->guess && watched->role == ROLE_DETAIL);
    expect_stopped(results, "c", STATUS_FAILED, "finite");
    cr_expect_eq(results->rows->len, 3);
    cr_expect_eq(results->issues->len, 0);
    g_autoptr(Results) steps =
        read_by("took (?<value>[\\d.]+) (?<unit>ms)", "step 1 took 5 ms\nstep 2 took 1.9 s\n");
    cr_expect_str_eq(first_unread(steps), "step 2 took 1.9 s");
}

Test(format_figures, only_guessed_repeats_get_a_mean) {
    g_autoptr(Results) matches = read_by("(?<value>\\d+) (?<unit>s)", "1 s\n2 s\n9 s\n");
    cr_expect(expect_row(matches, "job", "time (mean)", 4, "s", BETTER_LOWER)->guess);
    g_autoptr(Results) list = read_text("{\"a\": {\"times\": [1, 2, 9], \"shape\": [1, 2, 9]}}");
    expect_row(list, "a", "times (mean)", 4, "s", BETTER_LOWER);
    cr_expect_eq(list->rows->len, 3);
    g_autoptr(Results) counted =
        read_text("pkg: p\nBenchmarkA 1 1 ns/op\nBenchmarkA 1 2 ns/op\nBenchmarkA 1 9 ns/op\n");
    cr_expect_eq(counted->rows->len, 1);
}

Test(format_figures, a_section_that_matches_nothing_is_named) {
    ReadOptions options = {.pattern = "(?<name>\\w) (?<value>\\d)", .sections = (char *[]){"^size", NULL}};
    g_autoptr(Results) apart = read_with("a 1\nb 2\n", options), folded = read_with("a 1\na 2\n", options);
    cr_expect(issues_find(apart->issues, ISSUE_SETTING_IDLE, NULL));
    cr_expect(issues_find(folded->issues, ISSUE_SETTING_UNMATCHED, NULL));
}

static void expect_keys(const char *keys, Better better, bool is_guess) {
    g_auto(GStrv) list = g_strsplit(keys, " ", -1);
    for (char **key = list; *key; key++) {
        Result row = metric_from_key(*key, 1);
        cr_expect(row.better == better && !row.guess == !is_guess, "%s: %s", *key, better_words[row.better]);
    }
}

Test(format_figures, a_key_gives_a_direction_only_when_it_is_certain) {
    expect_keys("throughput_mb_s ops_sec tokens_sec gb_s requests_sec speed_mb_s instructions_per_cycle "
                "memory_bandwidth_gb throughput_ops_ms",
                BETTER_HIGHER, false);
    expect_keys("load_sec process_s analysis_s queries_ms ms_per_mb cycles_per_byte latency_100_qps score_ms "
                "rate_limiter_ms",
                BETTER_LOWER, false);
    expect_keys(
        "req_s it_s widgets_sec decode_tokens_sec errors_per_sec rows_per_cpu_second memory_efficiency "
        "bytes_processed delta_encode_ms",
        BETTER_UNKNOWN, true);
    expect_keys("timeout_ms stddev_ms poll_interval_ms accuracy", BETTER_UNKNOWN, false);
    cr_expect_float_eq(metric_from_key("throughput_mb_s", 2).value, 2e6, 1e-6);
}

Test(format_figures, json_is_read_however_it_spells_or_nests_a_figure) {
    g_autoptr(Results) results = read_text(
        "{\"a\": {\"load_ms\": \"1,900\", \"elapsed\": \"0:01:30\", \"link\": \"1m3s\", \"p99_latency_ms\": "
        "4,"
        " \"build_time\": \"12:00:01\", \"runtime\": \"3.11.2\"},"
        " \"b\": {\"unit\": \"ms\", \"throughput\": {\"mean\": 7}}, \"c\": {\"times\": [[1, 2], [3, 6]]}}");
    expect_row(results, "a", "load_ms", 1.9, "s", BETTER_LOWER);
    expect_row(results, "a", "elapsed", 90, "s", BETTER_LOWER);
    expect_row(results, "a", "link", 63, "s", BETTER_LOWER);
    expect_row(results, "a", "p99_latency_ms", 0.004, "s", BETTER_LOWER);
    expect_row(results, "b/throughput", "mean", 7, "", BETTER_HIGHER);
    cr_expect(expect_row(results, "c", "times", 3, "s", BETTER_LOWER)->guess);
    cr_expect_eq(results->rows->len, 6);
    cr_expect_eq(results->issues->len, 0);
    g_autoptr(Results) unread = read_text("{\"a\": {\"load_ms\": 1, \"duration\": \"PT1.5S\"}}");
    cr_expect(issues_find(unread->issues, ISSUE_RESULTS_UNREAD, NULL));
}

Test(format_figures, a_table_is_read_whole_however_wide_or_far_down) {
    g_autoptr(GString) text = g_string_new(NULL), row = g_string_new("\na,1");
    for (int i = 0; i < 3000; i++)
        g_string_append(text, "loading, please wait\n");
    g_string_append(text, "name,time_ms");
    for (int i = 1; i <= 3000; i++) {
        g_string_append_printf(text, ",step%d_ms", i);
        g_string_append(row, i < 3000 ? ",1" : ",2 s\n");
    }
    g_autoptr(Results) results = read_text(g_string_append(text, row->str)->str);
    expect_row(results, "a", "step3000_ms", 2, "s", BETTER_LOWER);
    g_autofree char *commas = g_strnfill(100001, ','),
                    *wider = g_strconcat("name,time_ms", commas, "\na,1\n", NULL);
    expect_refusal(wider, (ReadOptions){0}, ERROR_GENERAL, "limit of 100000");
}

#define GO_LINE "BenchmarkParse 1 2 ns/op\n"
#define TABLE "name,value,unit\nstart,3,s\n"
#define NESTED "{\"link\": {\"time\": \"4 s\",\n\"runs\": 2}}\n"
#define LIST "[{\"name\": \"emit\", \"value\": 5, \"unit\": \"s\"}]\n"

Test(format_figures, every_format_in_a_mixture_is_read) {
    const char *const texts[] = {GO_LINE TABLE NESTED LIST, LIST NESTED TABLE GO_LINE};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = read_text(texts[i]);
        expect_time(results, "BenchmarkParse", 2e-9);
        expect_time(results, "start", 3);
        expect_time(results, "link", 4);
        expect_time(results, "emit", 5);
        cr_expect_eq(results->issues->len, 0);
    }
}

Test(format_figures, other_lines_with_commas_are_not_a_table_s_rows) {
    g_autoptr(Results) results =
        read_text("name,time_s\na,1\ntest b ... bench: 1,234 ns/iter (+/- 5)\n"
                  "c x 1,431,759 ops/sec\n12:00:01,123 INFO done\nfinished, bye\nd, 2\n");
    expect_time(results, "b", 1234e-9);
    expect_time(results, "d", 2);
    cr_expect(results->rows->len == 4 && results->issues->len == 0);
}

Test(format_figures, logs_beside_results_are_neither_read_nor_reported) {
    const char *const logs[] = {
        "{\"msg\": \"done\", \"elapsed_ms\": 3}\n",
        "{\"path\": \"/a\", \"duration_ms\": 3}\n{\"path\": \"/b\", \"duration_ms\": 4}\n",
        "{\"config\": {\"duration_s\": 5}}\n",
        "{\"buffer_bytes\": 4096, \"verbose\": true}\n",
        "name,score\nann,3\n",
        "{\"a\": undefined}\n",
        "Benchmark\tIterations\tTime\nBenchmarkParse 1 2 ns/op\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        g_autofree char *text = g_strconcat(GO_LINE, logs[i], NULL);
        g_autoptr(Results) results = read_text(text);
        cr_expect(results->rows->len == 1 && results->issues->len == 0, "%s", logs[i]);
    }
}

Test(format_figures, results_that_cannot_be_read_beside_others_are_reported) {
    g_autofree char *console = fixture_text("console/hyperfine.txt");
    const char *const others[] = {
        "name,value,unit\na,1,5,ms\n", "{\"link\": {\"time_ms\": 4,}}\n", console,
        "done: {\"results\": [{\"command\": \"a\", \"mean\": 1, \"exit_codes\": [0]}]}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *text = g_strconcat(GO_LINE, others[i], NULL);
        g_autoptr(Results) results = read_text(text);
        cr_expect_eq(results->issues->len, 1, "%s", others[i]);
    }
}
