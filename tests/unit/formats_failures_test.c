/* Every way in which a format says that something failed becomes a failed row. */
#include "support/reading.h"

/* In the text, ' stands for ". Returns "NAME:METRIC" for each failed row, between bars. */
static void expect_failures(const char *text, const char *expected) {
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(Results) results = read_text(quoted);
    g_autoptr(GString) failures = g_string_new(NULL);
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        if (row->status == STATUS_FAILED)
            g_string_append_printf(failures, "%s%s:%s", failures->len ? "|" : "", row->name, row->metric);
    }
    cr_expect(same(failures->str, expected), "'%s' is not '%s' in:\n%s", failures->str, expected, text);
}

static void expect_members(const char *const *members, const char *expected) {
    for (; *members; members++) {
        g_autofree char *text = g_strdup_printf("{'a': {'time': 3, %s}}", *members);
        expect_failures(text, expected);
    }
}

Test(format_failures, json_fields) {
    expect_members((const char *[]){"'status': 'FAILED'", "'state': 'timed out'", "'status': 'not ok'",
                                    "'error': {'reason': 'x'}", "'failed': true", "'success': false",
                                    "'error': 'no input'", "'exception': {'message': 'x'}", "'exitCode': 139",
                                    "'has_error': 'true'", NULL},
                   "a:time");
    expect_members((const char *[]){"'status': 'ok'", "'failed': false", "'error': null", "'error': 0.02",
                                    "'error': '±2%'", "'error': ''", "'timeout': '30s'", "'timeout': 'never'",
                                    "'errors': []", "'exit_code': 0", "'cache_status': 'error'",
                                    "'config': {'error': 'raise', 'max_time': null}",
                                    "'status': 'skipped', 'success': false", NULL},
                   "");
}

Test(format_failures, a_flag_that_means_failure_is_no_check_that_must_stay_true) {
    g_autoptr(Results) results = read_text("{\"a\": {\"time\": 3, \"failed\": false, \"success\": true}}");
    cr_expect_null(results_find(results, "a", "failed"));
    cr_expect_eq(results_find(results, "a", "success")->role, ROLE_CHECK);
}

Test(format_failures, a_value_that_is_no_number_fails_its_own_metric_alone) {
    expect_members(
        (const char *[]){"'gpu_ms': NaN", "'gpu_ms': [1, Infinity, 2]", "'gpu_ms': 'timeout'", NULL},
        "a:gpu_ms");
    expect_members((const char *[]){"'gpu_ms': null", "'stddev': NaN", "'peak_rss': 'n/a'", NULL}, "");
    expect_failures("{'a': {'time': null, 'rss': 5}, 'b': {'score': NaN}, 'c': {'times': []}}",
                    "a:time|b:score|c:times");
    static const char list[] = "[{\"name\": \"a\", \"unit\": \"B\", \"value\": null}, {\"name\": \"a\", "
                               "\"unit\": \"s\", \"value\": 3}]";
    const char *const texts[] = {"{\"a\": {\"gpu_ms\": NaN, \"time\": 3}}", "name,time,gpu_ms\na,3,NaN\n",
                                 list};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = read_text(texts[i]);
        expect_time(results, "a", 3);
        cr_expect_eq(results->rows->len, 2, "%s", texts[i]);
    }
}

Test(format_failures, lists_and_counts) {
    expect_failures("{'a': {'time': 1}, 'failed': ['old', 'new'], 'errors': [{'message': 'no disk'}]}",
                    "failed/old:status|failed/new:status|errors[0]:status");
    expect_failures("{'a': {'time': 1}, 'errors': {'b': 'no disk', 'c': 0}}", "errors/b:status");
    expect_failures("{'status': 'failed', 'results': {'a': {'time': 1}}}", "result:status");
    g_autoptr(Results) measured = read_text("{\"a\": {\"time\": 3, \"error_count\": 2}}"),
                       data = read_text("{\"errors\": 2}");
    cr_expect_eq(expect_row(measured, "a", "error_count", 2, "", BETTER_LOWER)->role, ROLE_COUNT);
    expect_row(data, "result", "errors", 2, "", BETTER_UNKNOWN);
}

Test(format_failures, tables_and_lists_of_results) {
    expect_failures("name,time,exit_code,error\na,1,0,0.03\nb,1,139,\nc,1,0,no memory\n", "b:time|c:time");
    expect_failures("[{'name': 'a', 'unit': 's', 'value': 1, 'status': 'error'}]", "a:time");
    expect_failures("{'a': {'latency': {'value': 1}, 'throughput': {'value': NaN}}}", "a:throughput");
}

#define OLD "pkg: a\nBenchmarkOk 1 2 ns/op\n--- FAIL: BenchmarkOld\n"
#define ENDS "FAIL\nexit status 1\nFAIL\ta\t0.1s\n"
#define OLD_ROW "a BenchmarkOld:time"

Test(format_failures, go_beside_an_old_failure) {
    expect_failures(OLD ENDS "FAIL\n", OLD_ROW);
    expect_failures(OLD ENDS "FAIL\tb [build failed]\n", OLD_ROW "|b [build failed]:status");
    expect_failures(OLD "panic: boom\n\ngoroutine 1:\nexit status 2\nFAIL\ta\t0.1s\n",
                    OLD_ROW "|a [crashed]:status");
    expect_failures(OLD "exit status 3\nFAIL\ta\t0.1s\n", OLD_ROW "|a [failed]:status");
    expect_failures(OLD ENDS "--- FAIL: TestX (0.00s)\nFAIL\nFAIL\tb\t0.1s\n", OLD_ROW "|b TestX:status");
    expect_failures("pkg: a\npanic: recovered\nBenchmarkOk 1 2 ns/op\nPASS\nok  \ta\t0.1s\n", "");
    expect_failures("{'Action':'output','Output':'BenchmarkOk 1 2 ns/op\\n'}\nFAIL\tb [build failed]\n",
                    "b [build failed]:status");
}

Test(format_failures, cargo_and_catch2) {
    expect_failures("test ok ... bench: 5 ns/iter (+/- 1)\ntest old ... FAILED\nerror: bench failed, to "
                    "rerun pass `--lib`\n"
                    "error: bench failed, to rerun pass `--bench new`\n",
                    "old:time|--bench new:status");
    expect_failures("<Catch2TestRun name='t'><TestCase name='a'><BenchmarkResults name='x'><mean value='1'/>"
                    "</BenchmarkResults><OverallResult success='true'/></TestCase>"
                    "<TestCase name='b'><OverallResult success='false'/></TestCase></Catch2TestRun>",
                    "b:status");
}
