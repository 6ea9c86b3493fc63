/* The readers and the commands of load generators. */
#include "harness/harness.h"
#include "support/reading.h"

static void expect_load(const Results *results, const char *name, double throughput, double failed,
                        double requests) {
    const Result *headline = expect_row(results, name, "throughput", throughput,
                                        same(name, "transactions") ? "tx/s" : "req/s", BETTER_HIGHER);
    cr_expect_eq(results_headline(results, name), headline);
    cr_expect_eq(headline->role, ROLE_MEASURE);
    const Result *share = expect_row(results, name, "failed", failed / requests, "", BETTER_LOWER);
    cr_expect_eq(share->role, ROLE_FAILED_SHARE);
    cr_expect_eq(share->requests, requests);
}

static void expect_latency(const Results *results, const char *metric, double seconds, double rounding,
                           Role role) {
    const Result *row = expect_row(results, results_at(results, 0)->name, metric, seconds, "s", BETTER_LOWER);
    cr_expect(fabs(row->rounding - rounding) < 1e-15, "%s: %g", metric, row->rounding);
    cr_expect_eq(row->role, role, "%s", metric);
}

/* A fixture, with each text of the pairs replaced by the next. */
static char *changed(const char *path, const char *const *pairs) {
    g_autofree char *text = fixture_text(path);
    GString *edited = g_string_new(text);
    for (; *pairs; pairs += 2)
        cr_assert(g_string_replace(edited, pairs[0], pairs[1], 0), "%s lacks %s", path, pairs[0]);
    return g_string_free(edited, false);
}

static Results *read_changed(const char *path, const char *const *pairs) {
    g_autofree char *text = changed(path, pairs);
    return read_text(text);
}
#define READ_CHANGED(path, ...) read_changed(path, (const char *const[]){__VA_ARGS__, NULL})

static Results *read_both(const char *first, const char *second) {
    g_autofree char *a = fixture_text(first), *b = fixture_text(second), *text = g_strconcat(a, b, NULL);
    return read_text(text);
}

Test(load, wrk_gives_four_rows_in_order) {
    g_autoptr(Results) results = read_fixture("wrk/clean.txt");
    const char *const metrics[] = {"throughput", "p50", "p99", "failed"};
    cr_assert_eq(results->rows->len, G_N_ELEMENTS(metrics));
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        cr_expect_str_eq(results_at(results, i)->metric, metrics[i]);
    expect_load(results, "requests", 795.69, 0, 801);
    cr_expect_eq(results_at(results, 0)->rounding, 0.005);
    expect_latency(results, "p50", 11.24e-3, 5e-6, ROLE_PERCENTILE);
    expect_latency(results, "p99", 119.49e-3, 5e-6, ROLE_SPARSE_PERCENTILE);
}

Test(load, a_percentile_needs_ten_requests_beyond_it) {
    const struct {
        const char *count;
        Role p50, p99;
    } cases[] = {{"19 requests", ROLE_SPARSE_PERCENTILE, ROLE_SPARSE_PERCENTILE},
                 {"20 requests", ROLE_PERCENTILE, ROLE_SPARSE_PERCENTILE},
                 {"999 requests", ROLE_PERCENTILE, ROLE_SPARSE_PERCENTILE},
                 {"1000 requests", ROLE_PERCENTILE, ROLE_PERCENTILE}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = READ_CHANGED("wrk/clean.txt", "801 requests", cases[i].count);
        cr_expect_eq(results_find(results, "requests", "p50")->role, cases[i].p50);
        cr_expect_eq(results_find(results, "requests", "p99")->role, cases[i].p99);
    }
}

Test(load, wrk_s_failures_are_no_part_of_its_throughput) {
    g_autoptr(Results) results = read_fixture("wrk/failures.txt");
    expect_load(results, "requests", 3754.04 * (4143 - 418) / 4143, 85 + 418, 4143 + 85);
    g_autoptr(Results) late = READ_CHANGED("wrk/failures.txt", "timeout 0", "timeout 7", "49.15ms", "1.50m");
    expect_load(late, "requests", 3754.04 * (4143 - 425) / 4143, 85 + 425, 4143 + 85);
    expect_latency(late, "p99", 90, 0.3, ROLE_PERCENTILE);
    g_autoptr(Results) all = READ_CHANGED("wrk/failures.txt", ": 418", ": 4143");
    expect_load(all, "requests", 0, 4228, 4228);
}

Test(load, wrk2_s_uncorrected_latencies_are_left_out) {
    g_autoptr(Results) results = read_fixture("wrk/wrk2.txt");
    expect_latency(results, "p50", 3.42e-3, 5e-6, ROLE_PERCENTILE);
    expect_latency(results, "p99", 5.10e-3, 5e-6, ROLE_SPARSE_PERCENTILE);
}

Test(load, a_run_with_no_answer_has_a_share_of_one_and_no_latency) {
    const struct {
        const char *path;
        double requests;
    } cases[] = {
        {"wrk/unanswered.txt", 1429}, {"hey/unanswered.txt", 4}, {"autocannon/unanswered.json", 1947}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = read_fixture(cases[i].path);
        expect_load(results, "requests", 0, cases[i].requests, cases[i].requests);
        const Result *median = results_find(results, "requests", "p50");
        cr_expect(!median || median->is_gap, "%s", cases[i].path);
    }
}

Test(load, a_run_with_no_requests_fails) {
    g_autoptr(Results) wrk = READ_CHANGED("wrk/unanswered.txt", "read 1429", "read 0");
    expect_stopped(wrk, "requests", STATUS_FAILED, "wrk completed no requests");
    g_autoptr(Results) k6 = read_text("{\"root_group\": {}, \"metrics\": {\"iterations\": {\"count\": 1}}}");
    expect_stopped(k6, "requests", STATUS_FAILED, "k6 completed no requests");
}

Test(load, several_reports_are_named_by_their_paths_or_numbered) {
    g_autoptr(Results) wrk = read_both("wrk/clean.txt", "wrk/unanswered.txt");
    expect_load(wrk, "requests /users", 795.69, 0, 801);
    expect_load(wrk, "requests /reset", 0, 1429, 1429);
    g_autoptr(Results) autocannon = read_both("autocannon/amount.json", "autocannon/unanswered.json");
    cr_expect(results_of(autocannon, "requests /users") && results_of(autocannon, "requests /reset"));
    g_autoptr(Results) hey = read_both("hey/few.txt", "hey/unanswered.txt");
    expect_load(hey, "requests #2", 0, 4, 4);
    g_autoptr(Results) k6 = read_both("k6/groups.txt", "k6/legacy.txt");
    expect_load(k6, "requests #2", 601.401985, 0, 602);

    g_autofree char *root = changed("wrk/clean.txt", (const char *const[]){"/users", "?to=/a:42861", NULL});
    g_autofree char *twice = g_strconcat(root, root, NULL);
    g_autoptr(Results) same_path = read_text(twice);
    cr_expect(results_of(same_path, "requests /") && results_of(same_path, "requests / #2"));
}

Test(load, hey) {
    g_autoptr(Results) results = read_fixture("hey/failures.txt");
    expect_load(results, "requests", 658.8884 * 598 / 671, 73, 671);
    expect_latency(results, "p50", 0.0019, 5e-5, ROLE_PERCENTILE);
    expect_latency(results, "p99", 0.0216, 5e-5, ROLE_SPARSE_PERCENTILE);
    g_autoptr(Results) few = READ_CHANGED("hey/few.txt", "50% in 0.0001", "50%% in 0.0000");
    expect_latency(few, "p50", 2.5e-5, 2.5e-5, ROLE_SPARSE_PERCENTILE);
    cr_expect_null(results_find(few, "requests", "p99"));
}

Test(load, hey_lists_only_a_million_statuses) {
    g_autoptr(Results) results =
        READ_CHANGED("hey/failures.txt", "1.0184", "40.0000", "658.8884", "50000.0000", "598 resp",
                     "990000 resp", "73 resp", "10000 resp");
    expect_load(results, "requests", 49500, 20000, 2000000);
}

Test(load, oha_s_own_deadline_fails_no_request) {
    g_autoptr(Results) text = read_fixture("oha/summary.txt"), json = read_fixture("oha/summary.json");
    expect_load(text, "requests", 2004.9875 * 1980 / 2010, 20, 2000);
    expect_load(json, "requests", 2004.9875 * 1980 / 2010, 20, 2000);
    expect_latency(text, "p50", 2.125e-3, 5e-8, ROLE_PERCENTILE);
    expect_latency(text, "p99", 9.5e-3, 5e-8, ROLE_PERCENTILE);
    expect_latency(json, "p50", 2.125e-3, 0, ROLE_PERCENTILE);
    expect_latency(json, "p99", 9.5e-3, 0, ROLE_PERCENTILE);
    g_autoptr(Results) slow = READ_CHANGED("oha/summary.txt", "9.5000 ms", "1.2000 10 sec");
    expect_latency(slow, "p99", 12, 5e-4, ROLE_PERCENTILE);
}

Test(load, vegeta) {
    g_autoptr(Results) text = read_fixture("vegeta/report.txt"), json = read_fixture("vegeta/report.json");
    expect_load(text, "requests", 1175.25, 24, 1200);
    expect_load(json, "requests", 1175.25, 24, 1200);
    expect_latency(text, "p50", 812.25e-6, 5e-10, ROLE_PERCENTILE);
    expect_latency(text, "p99", 7.5e-3, 5e-7, ROLE_PERCENTILE);
    expect_latency(json, "p50", 812.25e-6, 0, ROLE_PERCENTILE);
    expect_latency(json, "p99", 7.5e-3, 0, ROLE_PERCENTILE);
    g_autoptr(Results) old = read_text("Requests [total, rate] 100, 50.00\n"
                                       "Latencies [mean, 50, 95, 99, max] 1s, 2s, 3s, 1m4s, 2m0s\n"
                                       "Status Codes [code:count] 200:90 404:10\n");
    expect_load(old, "requests", 45, 10, 100);
    expect_latency(old, "p99", 64, 0.5, ROLE_SPARSE_PERCENTILE);
}

Test(load, autocannon_truncates_to_milliseconds) {
    g_autoptr(Results) results = READ_CHANGED("autocannon/failures.json", "\"p50\":8,", "\"p50\":0,");
    expect_load(results, "requests", 5471 / 1.011, 622 + 125, 6093 + 125);
    expect_latency(results, "p50", 0.5e-3, 0.5e-3, ROLE_PERCENTILE);
    expect_latency(results, "p99", 66.5e-3, 0.5e-3, ROLE_PERCENTILE);
}

Test(load, autocannon_s_redirects_succeed_and_its_wrong_bodies_fail) {
    g_autoptr(Results) results =
        READ_CHANGED("autocannon/failures.json", "\"3xx\":0", "\"3xx\":622", "\"5xx\":622", "\"5xx\":0",
                     "\"mismatches\":0", "\"mismatches\":3");
    expect_load(results, "requests", 6090 / 1.011, 3 + 125, 6093 + 125);
}

Test(load, autocannon_s_warm_up_is_left_out) {
    g_autoptr(Results) results = read_fixture("autocannon/warm-up.jsonl");
    cr_expect_eq(results->rows->len, 4);
    expect_load(results, "requests", 1273 / 1.03, 0, 1273);
}

Test(load, autocannon_times_a_count_only_to_its_next_sample) {
    g_autoptr(Results) count = read_fixture("autocannon/amount.json");
    g_autoptr(Results) duration = read_fixture("autocannon/failures.json");
    cr_expect_gt(results_at(count, 0)->rounding, 0.4 * results_at(count, 0)->value);
    cr_expect_lt(results_at(duration, 0)->rounding, 0.001 * results_at(duration, 0)->value);
}

Test(load, k6_s_export_and_console_agree) {
    g_autoptr(Results) json = read_fixture("k6/export.json"), text = read_fixture("k6/compact.txt");
    expect_load(json, "requests", 2274.668624288204 * 2057 / 2290, 233, 2290);
    expect_load(text, "requests", 2274.668624 * 2057 / 2290, 233, 2290);
    expect_latency(json, "p50", 0.5616875e-3, 0, ROLE_PERCENTILE);
    expect_latency(json, "p99", 14.12661384e-3, 0, ROLE_PERCENTILE);
    expect_latency(text, "p50", 561.68e-6, 5e-9, ROLE_PERCENTILE);
    expect_latency(text, "p99", 14.12e-3, 5e-6, ROLE_PERCENTILE);
    expect_row(json, "login_time", "median", 1.123375e-3, "s", BETTER_LOWER);
    expect_row(text, "login_time", "median", 1.12e-3, "s", BETTER_LOWER);
    const Results *const both[] = {json, text};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        const Result *checks =
            expect_row(both[i], "requests", "failed-checks", 233. / 2290, "", BETTER_LOWER);
        cr_expect(checks->role == ROLE_FAILED_SHARE && checks->requests == 0);
        expect_row(both[i], "cart_items", "median", 3, "", BETTER_UNKNOWN);
        cr_expect_eq(both[i]->rows->len, 7);
    }
}

Test(load, k6_s_other_summaries) {
    g_autoptr(Results) handled = read_fixture("k6/handle-summary.json");
    expect_load(handled, "requests", 1994.7463865975365 * 1822 / 2029, 207, 2029);
    expect_row(handled, "login_time", "median", 1.010188e-3, "s", BETTER_LOWER);
    cr_expect_null(results_find(handled, "requests", "p99"));
    g_autoptr(Results) groups = read_fixture("k6/groups.txt");
    cr_expect_eq(groups->rows->len, 5);
    cr_expect_eq(results_find(groups, "requests", "failed")->requests, 40);
    g_autoptr(Results) old = READ_CHANGED("k6/legacy.txt", "100.00% 602 out of 602", "99.00% ✓ 596   ✗ 6",
                                          "0.00%   0 out of 602", "0.33%   ✓ 2     ✗ 600");
    expect_load(old, "requests", 601.401985 * 600 / 602, 2, 602);
    expect_latency(old, "p50", 5.64e-3, 5e-6, ROLE_PERCENTILE);
    expect_row(old, "requests", "failed-checks", 6. / 602, "", BETTER_LOWER);
}

Test(load, k6_without_http_gives_its_trends_and_checks) {
    g_autoptr(Results) results =
        read_text("{\"root_group\": {}, \"metrics\": {\"grpc_req_duration\": {\"med\": 2},"
                  " \"checks\": {\"passes\": 3, \"fails\": 1}}}");
    expect_row(results, "grpc_req_duration", "median", 0.002, "s", BETTER_LOWER);
    expect_row(results, "checks", "failed-checks", 0.25, "", BETTER_LOWER);
    cr_expect_null(results_of(results, "requests"));
}

Test(load, pgbench) {
    g_autoptr(Results) results = read_fixture("pgbench/failures.txt");
    expect_load(results, "transactions", 2744.901699, 560, 2659 + 560);
    expect_latency(results, "latency", 0.429e-3, 5e-7, ROLE_MEASURE);
    cr_expect_eq(results->rows->len, 3);
    g_autoptr(Results) old = READ_CHANGED(
        "pgbench/clean.txt", "number of failed transactions: 0 (0.000%)\n", "",
        "(without initial connection time)",
        "(including connections establishing)\ntps = 1310.5 (excluding connections establishing)");
    expect_load(old, "transactions", 1310.5, 0, 1281);
    g_autoptr(Results) aborted = READ_CHANGED(
        "pgbench/clean.txt", "connection time)\n",
        "connection time)\npgbench: error: Run was aborted; the above results are incomplete.\n");
    expect_stopped(aborted, "transactions", STATUS_FAILED, "aborted");
}

Test(load, a_report_that_is_cut_anywhere_is_refused_or_loses_no_failure) {
    const char *const paths[] = {"wrk/failures.txt", "hey/failures.txt",    "hey/unanswered.txt",
                                 "oha/summary.txt",  "vegeta/report.txt",   "k6/compact.txt",
                                 "k6/legacy.txt",    "pgbench/failures.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = fixture_text(paths[i]);
        g_autoptr(Results) whole = read_text(text);
        const char *name = results_at(whole, 0)->name;
        for (size_t length = strlen(text); length-- > 0;) {
            text[length] = '\0';
            g_autoptr(Results) cut = g_utf8_validate(text, -1, NULL)
                                         ? results_read(text, &(ReadOptions){whole->format}, NULL)
                                         : NULL;
            const Result *failed = cut ? results_find(cut, name, "failed") : NULL;
            cr_assert(!cut || (failed && failed->value == results_find(whole, name, "failed")->value &&
                               results_at(cut, 0)->value == results_at(whole, 0)->value),
                      "%s cut to %zu bytes", paths[i], length);
        }
    }
}

Test(load, a_damaged_report_is_refused_with_the_cause) {
    const char *const cases[][4] = {
        {"wrk/failures.txt", "Transfer/sec", "", "lacks its last line"},
        {"wrk/failures.txt", "read 85", "read many", "no valid count"},
        {"wrk/failures.txt", "3754.04", "-nan", "no valid rate"},
        {"hey/failures.txt", "[500]\t73 responses", "", "lacks the statuses or errors"},
        {"vegeta/report.txt", "500:20", "", "lacks a status code"},
        {"oha/summary.json", "errorDistribution", "other", "no valid count"},
        {"autocannon/failures.json", "\"errors\":125,", "", "no valid count"},
        {"k6/export.json", "\"http_reqs\"", "\"other\"", "no valid count"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = changed(cases[i][0], (const char *const[]){cases[i][1], cases[i][2], NULL});
        expect_refusal(text, (ReadOptions){0}, ERROR_GENERAL, cases[i][3]);
    }
}

static void expect_asked(const char *command, bool only_output, const char *expected) {
    const Harness *harness = harness_for_command(command);
    cr_assert(harness, "not recognised: %s", command);
    cr_expect(harness->is_load_generator && harness->calibrates && !harness->can_select, "%s", command);
    HarnessCommand asked = harness_ask(
        harness, &(HarnessRequest){command, NULL, "/r.json", "/scratch", .only_output = only_output});
    cr_expect(same(asked.command, expected), "\n%s\nis not\n%s", asked.command, expected);
    cr_expect_eq(asked.writes_file, strstr(expected, "/r.json") != NULL, "%s", expected);
    g_free(asked.command);
}

Test(load, commands_get_the_flags_that_they_lack) {
    const char *const cases[][2] = {
        {"wrk -H 'A: b' \"http://127.0.0.1:$PORT/\" -- x",
         "wrk --latency -d 1s -H 'A: b' \"http://127.0.0.1:$PORT/\" -- x"},
        {"wrk2 -R100 -d5s $URL | tee log", "wrk2 --latency -R100 -d5s $URL | tee log"},
        {"wrk -sadd.lua $URL/a && wrk -L $URL/b",
         "wrk --latency -d 1s -sadd.lua $URL/a && wrk -d 1s -L $URL/b"},
        {"hey -d '{}' $URL", "hey -z 1s -d '{}' $URL"},
        {"oha -c 4 $URL", "oha --no-tui -z 1s -c 4 $URL"},
        {"echo \"GET http://127.0.0.1:$PORT/\" | vegeta -cpus 1 attack -rate=500 | vegeta report",
         "echo \"GET http://127.0.0.1:$PORT/\" | vegeta -cpus 1 attack -duration=1s -rate=500 | vegeta "
         "report"},
        {"npx autocannon 127.0.0.1:$PORT", "npx autocannon --json -d 1 127.0.0.1:$PORT"},
        {"npx -y autocannon@8 -d3 $URL", "npx -y autocannon@8 --json -d3 $URL"},
        {"npm exec autocannon -- -a 500 $URL", "npm exec autocannon -- --json -L 10 -a 500 $URL"},
        {"k6 run -e PORT=$PORT a.js", "k6 run --summary-trend-stats 'avg,min,med,max,p(90),p(95),p(99)' "
                                      "--summary-export /r.json -e PORT=$PORT a.js"},
        {"pgbench -i db && pgbench -p $PORT -S db", "pgbench -i db && pgbench -T 1 -p $PORT -S db"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_asked(cases[i][0], false, cases[i][1]);
    expect_asked("wrk $URL", true, "wrk --latency $URL");
}

Test(load, what_a_command_sets_stays) {
    const char *const commands[] = {
        "wrk -Ld5s $URL",         "wrk --latency --duration=2s $URL",
        "hey -n 500 $URL",        "hey $FLAGS $URL",
        "oha --no-tui -z5s $URL", "vegeta attack -targets t -duration 3s | vegeta report -type=json",
        "autocannon -jd 2 $URL",  "K6_SUMMARY_TREND_STATS=med k6 run --summary-export=own.json a.js",
        "pgbench -nt 100 db",     "pgbench --time=5 db",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_asked(commands[i], false, commands[i]);
    const char *const others[] = {"echo hey",       "npm run autocannon", "npm install autocannon",
                                  "pgbench -qi db", "k6 version",         "vegeta plot"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cr_expect_null(harness_for_command(others[i]), "%s", others[i]);
}
