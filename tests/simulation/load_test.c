/* The promise for the ways to fail that a service and a limit add, and the interval of a suite's mean. The
 * rows are looked at after every round, as the measuring loop does. */
#include <criterion/criterion.h>

#include "config/config.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "measure/schedule.h"
#include "support/simulated_job.h"
#include "support/simulated_run.h"

typedef struct {
    const char *config;
    Noise noise; /* normal, heavy-tailed or of two speeds */
    unsigned rounds;
    double change;      /* of every time */
    double failures[2]; /* that are expected in the 10,000 requests of a process of each side */
    bool is_new;        /* the base has no rows */
} Load;

static const Result rows[] = {
    {"requests", "latency", "s", BETTER_LOWER},
    {"requests", "p50", "s", BETTER_LOWER, .role = ROLE_PERCENTILE},
    {"requests", "p99", "s", BETTER_LOWER, .role = ROLE_PERCENTILE},
    {"requests", "failed", "", BETTER_LOWER, .role = ROLE_FAILED_SHARE},
    {"server", "cpu-per-request", "s", BETTER_LOWER, .role = ROLE_SERVER_CPU},
};

/* Its geometric mean is 1, other than with heavy tails. */
static double draw_time(Noise noise, GRand *random) {
    double plain = 0.05 * draw_normal(random);
    if (noise == NOISE_TWO_SPEEDS)
        return exp(plain / 4 + ((g_rand_double(random) < 0.3) - 0.3) * G_LN2);
    return exp(noise == NOISE_HEAVY_TAILED ? fmin(fabs(plain) / sqrt(-log(1 - g_rand_double(random))), 5)
                                           : plain);
}

/* Failures come in bursts, in half of the processes. */
static double draw_share(double expected, GRand *random) {
    double count = 0, mean = g_rand_boolean(random) ? 2 * expected : expected / 10;
    while ((mean += log(1 - g_rand_double(random))) > 0)
        count++;
    return count / 10000;
}

static void add_round(Series *series, const Load *load, GRand *random) {
    for (Side side = load->is_new; side < SIDE_COUNT; side++) {
        Sample sample = {series->role == ROLE_FAILED_SHARE
                             ? draw_share(load->failures[side], random)
                             : draw_time(load->noise, random) * (1 + side * load->change)};
        if (isnan(series->warm_up[side]))
            series->warm_up[side] = sample.value;
        else
            g_array_append_val(load->is_new ? series->alone : series->samples[side], sample);
    }
}

static bool fails(const Load *load, const Plan *plan, GRand *random) {
    g_autoptr(Report) report = report_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Series *series = &report_add(report, "api", &rows[i])->series;
        series->paired = true;
        series->round_seconds = 4;
        series->status[SIDE_BASE] = load->is_new ? STATUS_ABSENT : STATUS_OK;
        series->status[SIDE_HEAD] = STATUS_OK;
        add_round(series, load, random);
    }
    SequentialTest tests[G_N_ELEMENTS(rows)];
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        sequential_start(&tests[i], &report_at(report, i)->series, judge_row_rules(report, i, plan),
                         judge_row_rate(report, plan));
    for (unsigned round = 0;
         round < load->rounds && !item_status_of(tests, G_N_ELEMENTS(rows), plan, 0).failed; round++)
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            add_round(&report_at(report, i)->series, load, random);
    judge_report(report, plan);
    report_decide(report);
    return report->outcome == OUTCOME_FAIL;
}

static unsigned count_failures(Load load, unsigned runs, GRand *random) {
    g_autoptr(Plan) plan = config_parse("test", load.config, NULL);
    unsigned failures = 0;
    for (unsigned run = 0; run < runs; run++)
        failures += fails(&load, plan, random);
    return failures;
}

Test(service_promise, a_harmless_change_seldom_fails) {
    enum { RUNS = 300, MOST_FAILURES = 7 };
    const Load loads[] = {
        {"", .change = 0.0246, .failures = {0.5, 0.5}},
        {"", .failures = {30, 30}},
        {"rules: [{match: '*', max: 1s}]"},
        {"rules: [{match: '*', max: 0.99s}]"},
        {"rules: [{match: '*', max: 0.9s}]"},
        {"rules: [{match: '*', max: 1.001s}]", .is_new = true},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
        for (Noise noise = 0; noise <= NOISE_TWO_SPEEDS; noise++)
            for (unsigned rounds = 3; rounds <= 27 && !(loads[i].is_new && noise == NOISE_HEAVY_TAILED);
                 rounds *= 3) {
                Load load = loads[i];
                load.noise = noise;
                load.rounds = rounds;
                unsigned failures = count_failures(load, RUNS, random);
                cr_expect_leq(failures, MOST_FAILURES, "load %zu, %s, %u rounds: %u of %d failed", i,
                              noise_names[noise], rounds, failures, RUNS);
            }
}

Test(service_promise, a_real_change_fails) {
    const Load loads[] = {
        {"", .rounds = 6, .failures = {0, 100}},
        {"", .rounds = 8, .change = 0.5},
        {"threshold: 50%\nrules: [{match: '*', max: 1.05s}]", .rounds = 40, .change = 0.12},
        {"rules: [{match: '*', max: 0.9s}]", .rounds = 30, .is_new = true},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
        cr_expect_geq(count_failures(loads[i], 50, random), 47, "load %zu", i);
}

Test(suite_mean, its_interval_holds_the_truth_when_benchmarks_share_their_luck) {
    enum { RUNS = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    unsigned hits = 0;
    for (int run = 0; run < RUNS; run++) {
        g_autoptr(Report) report =
            simulate_run(&(Scenario){10, 12, NOISE_CORRELATED, 0.1, 0.02, 0.02}, random);
        const SuiteMean *mean = &g_array_index(report->means, SuiteMean, 0);
        hits += mean->low <= 0.02 && mean->high >= 0.02;
    }
    cr_expect(hits >= 0.9 * RUNS && hits < RUNS, "%u of %d", hits, RUNS);
}
