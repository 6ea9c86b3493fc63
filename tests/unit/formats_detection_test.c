/* What holds for every format. */
#include "base/file.h"
#include "base/text.h"
#include "support/reading.h"

static void for_each_fixture(const char *folder,
                             void (*check)(const char *text, const char *folder, const char *name)) {
    g_autofree char *path = g_build_filename(BENCHGATE_SOURCE, "tests/fixtures/formats", folder, NULL);
    g_auto(GStrv) names = folder_list(path, NULL);
    cr_assert(names && *names, "no fixtures for %s", folder);
    for (char **name = names; *name; name++) {
        g_autofree char *relative = g_build_filename(folder, *name, NULL), *text = fixture_text(relative);
        check(text, folder, *name);
    }
}

static void for_each_format(void (*check)(const char *text, const char *format, const char *name)) {
    for (const char *const *format = format_names(); *format; format++)
        if (!same(*format, "pattern"))
            for_each_fixture(*format, check);
}

static void expect_same_rows(const Results *expected, const Results *actual, const char *name) {
    cr_assert_eq(actual->rows->len, expected->rows->len, "%s", name);
    for (size_t i = 0; i < actual->rows->len; i++) {
        const Result *a = results_at(expected, i), *b = results_at(actual, i);
        cr_expect(same(a->name, b->name) && same(a->metric, b->metric) && a->status == b->status &&
                      (a->status != STATUS_OK || a->value == b->value),
                  "%s: %s", name, a->name);
    }
}

static void check_detection(const char *text, const char *format, const char *name) {
    g_autoptr(Results) detected = read_text(text);
    g_autoptr(Results) named = read_with(text, (ReadOptions){format});
    cr_expect_str_eq(detected->format, format);
    issues_remove(detected->issues, ISSUE_UNIT_ASSUMED);
    cr_expect_eq(detected->issues->len, 0, "%s: %s", name, first_unread(detected));
    expect_same_rows(detected, named, name);
}

Test(formats, each_is_recognised_by_content) {
    for_each_format(check_detection);
}

static void check_mess(const char *text, G_GNUC_UNUSED const char *format, const char *name) {
    g_autoptr(GString) messy = g_string_new("\xef\xbb\xbf[1/2] Building, at last\n{warn} low disk\n"
                                            "{\"level\": \"info\", \"msg\": \"hi\", \"time\": 5}\n\n");
    g_string_append_printf(messy, "%s\n\n[done] exit\n", text);
    g_string_replace(messy, "\n", "\x1b[0m\r\n", 0);
    g_autofree char *cleaned = text_clean(messy->str, messy->len);
    g_autoptr(Results) expected = read_text(text);
    g_autoptr(Results) actual = read_text(cleaned);
    issues_remove(actual->issues, ISSUE_UNIT_ASSUMED);
    cr_expect_eq(actual->issues->len, 0, "%s: %s", name, first_unread(actual));
    expect_same_rows(expected, actual, name);
}

Test(formats, marks_colours_line_ends_and_log_lines_change_nothing) {
    for_each_format(check_mess);
}

static void check_cuts(const char *text, G_GNUC_UNUSED const char *format, const char *name) {
    if (!g_str_has_suffix(name, ".json") && !g_str_has_suffix(name, ".xml") && !g_str_has_suffix(name, ".js"))
        return;
    for (size_t length = 0; length + 2 < strlen(text); length += 37) {
        g_autofree char *cut = text_clean(text, length);
        g_autoptr(Results) results = results_read(cut, &(ReadOptions){0}, NULL);
        cr_assert_null(results, "%s was read when cut to %zu bytes", name, length);
    }
}

Test(formats, no_part_of_a_document_is_read_as_results) {
    for_each_format(check_cuts);
    g_autofree char *text = fixture_text("google-benchmark/repetitions.json");
    g_autofree char *second_is_cut = g_strdup_printf("%s%.20s", text, text);
    expect_refusal(second_is_cut, (ReadOptions){0}, ERROR_GENERAL, "cut short");
    expect_refusal(strstr(text, "\"real_time\""), (ReadOptions){0}, ERROR_NO_RESULTS, "lacks its start");
}

Test(formats, text_that_stops_inside_a_result_is_refused) {
    const char *const texts[] = {
        "BenchmarkA-2 \t 5\t 1 ns/op\nBenchmarkB-2 \t",
        "BenchmarkA-2 \t 5\t 1 ns/op\nBenchmarkB-2 \t 5\t 12",
        "BenchmarkA-2 \t 5\t 1 ns/op\nBenchmarkB-2 \t 5\t 12 n",
        "a time: [1 s 2 s 3 s]\nb time: [1 s 2",
        "a time: [1 s 2 s 3 s]\nBenchmarking b: Warming up for 3 s\n",
        "test a ... bench: 5 ns/iter (+/- 1)\ntest b ... bench: 1,2",
        "a x 5 ops/sec ±1% (9 runs sampled)\nb x 1,2",
        "# Benchmarking PyTorch: a\n# Name: a\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        expect_refusal(texts[i], (ReadOptions){0}, ERROR_GENERAL, "cut short");
}

static void check_console(const char *text, G_GNUC_UNUSED const char *folder, const char *name) {
    const char *const flags[][2] = {{"asv", "--set-commit-hash"},
                                    {"autocannon", "--json"},
                                    {"benchmarkdotnet", "--exporters json"},
                                    {"codspeed", ".codspeed/results"},
                                    {"llama", "-o json"},
                                    {"go.", "-bench"},
                                    {"google", "--benchmark_format=json"},
                                    {"hyperfine", "--export-json"},
                                    {"jmh", "-rf json"},
                                    {"nvbench", "--json"},
                                    {"pyperf", "-o FILE"},
                                    {"pytest", "--benchmark-json"},
                                    {"vitest", "--outputJson"}};
    size_t i = 0;
    while (i < G_N_ELEMENTS(flags) && !g_str_has_prefix(name, flags[i][0]))
        i++;
    cr_assert_lt(i, G_N_ELEMENTS(flags), "%s", name);
    expect_refusal(text, (ReadOptions){0}, ERROR_GENERAL, flags[i][1]);
    g_autofree char *with_json = g_strconcat("{\"seed\": 1}\n", text, NULL);
    expect_refusal(with_json, (ReadOptions){0}, ERROR_GENERAL, flags[i][1]);
}

Test(formats, a_console_table_names_the_flag_and_is_never_timed) {
    for_each_fixture("console", check_console);
    expect_refusal("5000 loops, best of 5: 41 usec per loop\n", (ReadOptions){0}, ERROR_GENERAL, "timeit");
}

Test(formats, ordinary_output_may_be_timed) {
    const char *const texts[] = {
        "",
        "sorted 100 lines\n",
        "Benchmark finished in 3 s\n",
        "BenchmarkResults: 5 runs\n",
        "[1, 2, 3]\n",
        "{\"name\": \"Ann\"}\n",
        "{\"id\": 1}\n{\"id\": 2}\n",
        "{\"a\": broken\n",
        "id,city\n1,Oslo\n",
        "test a ... ok\n",
        "time: [redacted]\n",
        "<html></html>\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        expect_refusal(texts[i], (ReadOptions){0}, ERROR_NO_RESULTS, "");
}

Test(formats, no_results_from_a_harness_is_an_error) {
    expect_refusal("{\"context\": {}, \"benchmarks\": []}", (ReadOptions){0}, ERROR_GENERAL,
                   "no google-benchmark results");
    expect_refusal("{\"files\": []}", (ReadOptions){0}, ERROR_GENERAL, "no vitest results");
    expect_refusal("{\"version\": 1, \"metadata\": {\"catch2-version\": \"3\"}}", (ReadOptions){0},
                   ERROR_GENERAL, "-r xml");
    expect_refusal("{\"arch\": \"x\", \"machine\": \"m\", \"ram\": \"8\", \"version\": 1}", (ReadOptions){0},
                   ERROR_GENERAL, "asv");
    expect_refusal("", (ReadOptions){"go"}, ERROR_GENERAL, "empty");
    expect_refusal("{\"a\": 1}", (ReadOptions){"jmh"}, ERROR_GENERAL, "no jmh results");
    expect_refusal("", (ReadOptions){"jhm"}, ERROR_GENERAL, "did you mean 'jmh'");
}

static void check_twice(const char *text, const char *format, G_GNUC_UNUSED const char *name) {
    g_autofree char *twice = g_strconcat(text, text, NULL);
    g_autoptr(Results) one = read_text(text);
    g_autoptr(Results) two = read_text(twice);
    cr_expect_eq(two->rows->len, 2 * one->rows->len, "%s", format);
}

Test(formats, two_harnesses_in_one_text_are_both_read_every_time) {
    const char *text =
        "BenchmarkA 1 2 ns/op\nb x 5 ops/sec ±1% (9 runs sampled)\nname,value\nlogged,by chance\n";
    g_autoptr(Results) first = read_text(text);
    g_autoptr(Results) again = read_with(text, (ReadOptions){first->format});
    cr_expect_eq(first->rows->len, 2);
    expect_same_rows(first, again, first->format);
}

Test(formats, documents_joined_in_an_array_are_merged) {
    g_autofree char *text = fixture_text("hyperfine/failing.json"),
                    *joined = g_strdup_printf("[%s, %s]", text, text);
    g_autoptr(Results) results = read_text(joined);
    expect_stopped(results, "exit 3 #2", STATUS_FAILED, "exit status 3");
}

Test(formats, names_that_clash_across_executables_stay_apart) {
    const char *const names[] = {"google-benchmark", "nvbench", "catch2-xml",
                                 "catch2-console",   "libtest", "csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        for_each_fixture(names[i], check_twice);
}

Test(formats, one_harness_s_json_does_not_hide_another_s_text) {
    g_autofree char *json = fixture_text("google-benchmark/repetitions.json"),
                    *xml = fixture_text("catch2-xml/sections.xml");
    g_autofree char *text =
        g_strconcat(json, xml, "c  time:   [1 ns 2 ns 3 ns]\ntest d ... bench: 4 ns/iter (+/- 1)\n", NULL);
    g_autoptr(Results) results = read_text(text);
    expect_time(results, "BM_copy/manual_time", 0.002);
    expect_stopped(results, "Broken / throws", STATUS_FAILED, "no input");
    expect_time(results, "d", 4e-9);
    cr_expect_null(results_find(results, "d #2", "time"));
}

Test(formats, text_that_restates_json_is_not_read_again) {
    g_autofree char *messages = fixture_text("criterion-json/messages.jsonl");
    const char *const restatements[] = {messages, "[{\"name\": \"c\", \"value\": 2, \"unit\": \"ns\"}]"};
    for (size_t i = 0; i < G_N_ELEMENTS(restatements); i++) {
        g_autofree char *text = g_strconcat("c  time:   [1 ns 2 ns 3 ns]\n", restatements[i], NULL);
        g_autoptr(Results) alone = read_text(restatements[i]), both = read_text(text);
        cr_expect_eq(both->rows->len, alone->rows->len);
    }
}

Test(formats, text_is_read_only_outside_documents_and_keeps_its_line_numbers) {
    const char json[] = "{\"results\": [\n{\"command\": \"echo a x 5 ops/sec\",\n\"mean\": 1}]}\n";
    g_autoptr(Results) results = read_text(json);
    cr_expect_str_eq(results->format, "hyperfine");
    g_autofree char *text = g_strconcat(json, "test a ... bench: 1 ns/iter\ntest b ... bench: 1", NULL);
    expect_refusal(text, (ReadOptions){0}, ERROR_GENERAL, "5: expected 'bench");
}
