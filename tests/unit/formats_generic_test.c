/* Nested JSON and CSV. */
#include "harness/keys.h"
#include "support/reading.h"

Test(format_json, names_rows_by_their_path) {
    g_autoptr(Results) results = read_fixture("json/models.json");
    expect_row(results, "trees/gpu", "convert_time", 26.5, "s", BETTER_LOWER);
    expect_row(results, "trees/gpu", "load_ms", 0.25, "s", BETTER_LOWER);
    cr_expect_eq(expect_row(results, "trees/gpu", "peak_mem", 1863.5, "", BETTER_LOWER)->role,
                 ROLE_PEAK_MEMORY);
    cr_expect_eq(expect_row(results, "trees/gpu", "is_same_output", 1, "", BETTER_HIGHER)->role, ROLE_CHECK);
    expect_row(results, "trees", "rows_per_second", 4000, "items/s", BETTER_HIGHER);
    expect_row(results, "runs/warm/latency_us", "p99", 40e-6, "s", BETTER_LOWER);
    expect_row(results, "runs/warm/latency_us", "stddev", 3, "", BETTER_UNKNOWN);
    expect_row(results, "runs/add/f32", "times", 2, "s", BETTER_LOWER);
}

Test(format_json, units_and_directions_come_from_keys) {
    const struct {
        const char *key, *unit;
        double scale;
        Better better;
    } cases[] = {
        {"elapsedMs", "s", 1e-3, BETTER_LOWER},
        {"time (µs)", "s", 1e-6, BETTER_LOWER},
        {"ns_per_op", "s", 1e-9, BETTER_LOWER},
        {"time_min", "s", 1, BETTER_LOWER},
        {"end_to_end_time", "s", 1, BETTER_LOWER},
        {"time_per_call_s", "s", 1, BETTER_LOWER},
        {"peakRssKiB", "B", 1024, BETTER_LOWER},
        {"size_mb", "B", 1e6, BETTER_LOWER},
        {"read MB/s", "B/s", 1e6, BETTER_HIGHER},
        {"qps", "ops/s", 1, BETTER_HIGHER},
        {"tokens_per_sec", "items/s", 1, BETTER_HIGHER},
        {"throughput", "", 1, BETTER_HIGHER},
        {"start_time", "", 1, BETTER_UNKNOWN},
        {"timestamp_ms", "s", 1e-3, BETTER_UNKNOWN},
        {"timeout_s", "s", 1, BETTER_UNKNOWN},
        {"time_stddev", "", 1, BETTER_UNKNOWN},
        {"free_memory_mb", "B", 1e6, BETTER_UNKNOWN},
        {"img_h", "", 1, BETTER_UNKNOWN},
        {"accuracy", "", 1, BETTER_UNKNOWN},
        {"", "", 1, BETTER_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Result row = metric_from_key(cases[i].key, 1);
        cr_expect(same(row.unit ? row.unit : "", cases[i].unit) && row.better == cases[i].better &&
                      fabs(row.value / cases[i].scale - 1) < 1e-12,
                  "%s: %g %s, %s", cases[i].key, row.value, row.unit, better_words[row.better]);
    }
}

Test(format_json, a_stated_unit_beats_assumed_seconds) {
    g_autoptr(Results) results =
        read_text("{\"a\": {\"unit\": \"ms\", \"time\": 5, \"mean\": 6, \"setup_s\": 7},"
                  "\"b\": {\"time\": \"1.5 µs\"}}");
    expect_time(results, "a", 0.005);
    expect_row(results, "a", "mean", 0.006, "s", BETTER_LOWER);
    expect_row(results, "a", "setup_s", 7, "s", BETTER_LOWER);
    expect_time(results, "b", 1.5e-6);
}

Test(format_json, a_flag_that_turns_into_something_else_is_never_a_true_check) {
    const char *const values[] = {"null",         "1",        "\"yes\"", "NaN", "{}", "[true, false]",
                                  "[true, null]", "\"False\""};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *text = g_strdup_printf("{\"a\": {\"time\": 1, \"is_same\": %s}}", values[i]);
        g_autoptr(Results) results = read_text(text);
        const Result *row = results_find(results, "a", "is_same");
        cr_expect(!row || row->role != ROLE_CHECK || row->value == 0, "%s", values[i]);
    }
}

Test(format_json, clashing_names_never_merge) {
    g_autoptr(Results) results =
        read_text("{\"name\": \"a\", \"stats\": {\"time\": 1}}\n{\"name\": \"a\", \"stats\": {\"time\": 5}}");
    expect_time(results, "a/stats", 1);
    expect_time(results, "a #2/stats", 5);
    expect_refusal("{\"a\": {\"b\": {\"time\": 1}}, \"a/b\": {\"time\": 2}}", (ReadOptions){"json"},
                   ERROR_GENERAL, "twice");
}

Test(format_csv, parameters_read_alike_however_the_table_was_saved) {
    g_autoptr(Results) first = read_text("name,size,dtype,n_rounds,time\na,1,u8,70,2\na,10,u8,60,3\n");
    g_autoptr(Results) second = read_text("time,dtype,name,output_size,Size\n3,u8,a,8,10.0\n2,u8,a,9,1\n");
    cr_expect_eq(expect_time(first, "a", 2)->parameters, expect_time(second, "a #2", 2)->parameters);
    cr_expect_eq(expect_time(first, "a #2", 3)->parameters, expect_time(second, "a", 3)->parameters);
    cr_expect_neq(results_at(first, 0)->parameters, results_at(first, 1)->parameters);
}

Test(format_csv, reads_each_harness) {
    g_autoptr(Results) google = read_fixture("csv/google-benchmark.csv");
    cr_expect_eq(google->rows->len, 9);
    expect_time(google, "BM_sum/4096", 2180.26e-9);
    expect_stopped(google, "BM_broken", STATUS_FAILED, "no input");
    g_autoptr(Results) hyperfine = read_fixture("csv/hyperfine.csv");
    expect_time(hyperfine, "sleep 0.01", 0.01896450878);
    g_autoptr(Results) dotnet = read_fixture("csv/benchmarkdotnet.csv");
    expect_time(dotnet, "Sha N=10", 1410.5e-9);
    expect_row(dotnet, "Sha N=10", "B/op", 1536, "B", BETTER_LOWER);
    expect_row(dotnet, "Sha N=20", "B/op", 0, "B", BETTER_LOWER);
    expect_stopped(dotnet, "Md5 N=10", STATUS_FAILED, "");
    g_autoptr(Results) nvbench = read_text(
        "Benchmark,Device,Device Name,T,Skipped,Samples,GPU Time (sec)\ncopy,0,H100,U8,No,9,2e-05\n");
    expect_time(nvbench, "copy Device=0 T=U8", 2e-5);
    g_autoptr(Results) opbench = read_text("Case Name,Execution Time\n\"cat(1,2)\",19.5\n");
    expect_time(opbench, "cat(1,2)", 19.5e-6);
    g_autoptr(Results) pytest =
        read_text("name,param:n,min,mean,iqr,outliers,ops,rounds\n"
                  "test_a.py::test_sort[10],10,2e-07,2.5e-07,3e-09,17;42,4000000.5,99\n");
    cr_expect_eq(pytest->rows->len, 1);
    expect_time(pytest, "test_a.py::test_sort[10]", 2.5e-7);
    g_autoptr(Results) plain = read_text("name,mean,iqr,outliers,unit\na,1000,0.1,2,req/s\n");
    expect_row(plain, "a", "throughput", 1000, "items/s", BETTER_HIGHER);
}

Test(format_csv, reads_a_table_however_it_was_saved) {
    const char *const texts[] = {
        "name,value,unit\na,1234.5,ms\n",
        "Results, March\n\n Name ; Value ; Unit \n\na;1234,5;ms\n;;\ndone, bye\n",
        "unit\tname\tvalue\nms\ta\t1.234,5\n",
        "name,value,unit,\na,\"1,234.5\",ms,\n",
        "benchmark,time (ms)\na,1234.5\n",
        "name,value\n\"a\",1234.5 ms\n",
        "name;value;unit\na;1 234,5;ms\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = read_text(texts[i]);
        cr_expect_eq(results->rows->len, 1, "%s", texts[i]);
        expect_time(results, "a", 1.2345);
    }
}

Test(format_csv, other_columns_are_metrics_if_their_headers_say_so) {
    g_autoptr(Results) results = read_text("name,timestamp,time_ms,peak_rss_kb\na,17,2\u00a0500,3\n");
    cr_expect_eq(results->rows->len, 2);
    expect_time(results, "a", 2.5);
    expect_row(results, "a", "peak_rss_kb", 3000, "B", BETTER_LOWER);
}

Test(format_csv, other_rows_settle_a_doubtful_comma) {
    g_autoptr(Results) grouped = read_text("name,value,unit\na,\"1,234\",s\nb,0.5,s\n");
    expect_time(grouped, "a", 1234);
    g_autoptr(Results) decimal = read_text("name;value;unit\na;1,234;s\nb;2.500;s\n");
    expect_time(decimal, "a", 1.234);
    expect_time(decimal, "b", 2500);
    expect_refusal("name,value\na,\"1,234\"\n", (ReadOptions){0}, ERROR_GENERAL, "2: '1,234' could have");
}

Test(format_csv, refuses_rows_that_do_not_fit) {
    expect_refusal("name,value,unit\na,1,5,ms\n", (ReadOptions){0}, ERROR_GENERAL, "2: this row has 4 cells");
    expect_refusal("name,value,unit\na,1,s\nb,12", (ReadOptions){0}, ERROR_GENERAL,
                   "3: this row has 2 cells");
    expect_refusal("name,value,unit\na,fast,s\n", (ReadOptions){0}, ERROR_GENERAL,
                   "2: expected a number under 'value'");
    expect_refusal("name,value\n,ms\n", (ReadOptions){0}, ERROR_GENERAL, "2: this row has no name");
    expect_refusal("name,value,unit\n", (ReadOptions){0}, ERROR_GENERAL, "no csv results");
}

Test(format_csv, leaves_out_a_spreadsheet_s_total_but_not_a_benchmark_of_that_name) {
    const struct {
        const char *text;
        unsigned rows;
    } cases[] = {
        {"name,value,unit\na,1,s\nb,2,s\nTotal,3,\n", 2},
        {"name,value,unit\na,1,s\nb,2,s\nTotal,3,s\n", 3},
        {"name,time_ms\na,1\nb,2\ntotal,3\n", 3},
        {"command,mean,stddev\na,0.125,0\nb,0.25,0\nTotal,0.375,0\n", 2},
        {"command,mean,stddev\na,0.125,0\nb,0.25,0\nTotal,0.3751,0\n", 3},
        {"Method,Job,Mean\na,DefaultJob,1 ns\nTotal,,\n", 1},
        {"name,real_time,cpu_time,time_unit,error_occurred\na,1,1,ns,\nTotal,,,,true\n", 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = read_text(cases[i].text);
        cr_expect_eq(results->rows->len, cases[i].rows, "%s", cases[i].text);
    }
}

Test(format_csv, a_harness_s_table_may_be_sorted_and_retitled) {
    g_autoptr(Results) jmh = read_text("Param: n,Param: k,Unit,Score,Mode,Benchmark\n"
                                       "1,x,B/op,16,avgt,get:gc.alloc.rate.norm\n"
                                       "1,x,ns/op,5,avgt,get\n2,x,ns/op,7,avgt,get\n"
                                       "2,x,B/op,32,avgt,get:gc.alloc.rate.norm\n");
    cr_expect_eq(jmh->rows->len, 4);
    expect_row(jmh, "get avgt k=x n=1", "B/op", 16, "B", BETTER_LOWER);
    expect_row(jmh, "get avgt k=x n=2", "B/op", 32, "B", BETTER_LOWER);
    g_autoptr(Results) google = read_text("Name,Real Time,Cpu Time,Time Unit,time\na,5,4,us,3\n");
    expect_time(google, "a", 5e-6);
}

Test(format_csv, refuses_a_harness_s_table_whose_edits_hide_its_meaning) {
    const char *const cases[][2] = {
        {"Error,Mean,N,Job,Method\n1 ns,5 ns,10,DefaultJob,Sha\n", "'Job' comes before 'Method'"},
        {"Benchmark,Skipped,T,Device Name,GPU Time (sec)\ncopy,No,U8,H100,1\n", "'Skipped' comes before"},
        {"command,mean,stddev\na,about 2,0\n", "2: expected a number under 'mean', not 'about 2'"},
        {"Method,Job,Mean\nSha,DefaultJob,#DIV/0!\n", "2: expected a number under 'Mean'"},
        {"Benchmark,Mode,Score,Unit\nget,avgt,1,s/op\nget:gc.count,thrpt,1,counts\n",
         "secondary result of 'get'"},
        {"Benchmark,Mode,Score,Unit\nget,thrpt,", "cut short"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], (ReadOptions){0}, ERROR_GENERAL, cases[i][1]);
}

Test(format_csv, reads_nvbench_states_that_ran_only_on_the_cpu) {
    g_autoptr(Results) results =
        read_text("Benchmark,Device,Device Name,Skipped,CPU Time (sec),GPU Time (sec),CPU Time (sec)\n"
                  "copy,0,H100,No,0.5,0.25,\nplan,0,H100,No,,,0.125\nfill,0,H100,No,0.0625,,\n");
    expect_time(results, "copy Device=0", 0.25);
    expect_time(results, "plan Device=0", 0.125);
    expect_time(results, "fill Device=0", 0.0625);
}

Test(format_csv, a_metric_with_no_value_is_listed_apart_from_its_benchmark_s_others) {
    g_autoptr(Results) results =
        read_text("name,metric,value,unit,status\na,memory,,,skipped\na,time,1,ms,ok\n"
                  "b,time,,,failed\nb,memory,,,failed\n");
    expect_time(results, "a", 1e-3);
    expect_stopped(results, "a memory", STATUS_SKIPPED, "skipped");
    expect_stopped(results, "b", STATUS_FAILED, "failed");
    cr_expect_eq(results->rows->len, 3);
}

Test(format_csv, a_row_whose_status_is_failed_or_skipped_is_no_measurement) {
    g_autoptr(Results) results =
        read_text("name,value,unit,status\na,0,ms,FAILED\nb,-,ms,skipped\nc,1,ms,ok\n");
    expect_stopped(results, "a", STATUS_FAILED, "FAILED");
    expect_stopped(results, "b", STATUS_SKIPPED, "skipped");
    expect_time(results, "c", 1e-3);
}
