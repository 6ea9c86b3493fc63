/* `against: baseline` clears next to no real slowdown, although whole jobs run fast or slow. Where the base
 * cannot be run, the records fail at most 1% of changes that slow nothing by more than half the threshold.
 * BENCHGATE_SIMULATION_SCALE=N runs N times as many and prints the rates. */
#include <criterion/criterion.h>

#include "baseline/record.h"
#include "judge/sequential.h"
#include "support/simulated_job.h"
#include "trend/baseline.h"
#include "trend/steps.h"

typedef enum { JOBS_NORMAL, JOBS_HEAVY_TAILED, JOBS_TWO_SPEEDS, JOBS_WANDERING, JOBS_KINDS } Jobs;
static const char *const job_names[] = {"normal", "heavy-tailed", "two speeds", "wandering"};

enum { MOST_SERIES = 100 };

typedef struct {
    GRand *random;
    Jobs kind;
    double deviation, luck; /* of whole jobs; and this job's, which all of its series share */
    double own_luck[MOST_SERIES];
} Pool;

static void start_job(Pool *pool) {
    double normal = draw_normal(pool->random), squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(draw_normal(pool->random), 2) / 3;
    double lucks[] = {[JOBS_NORMAL] = pool->deviation * normal,
                      [JOBS_HEAVY_TAILED] = pool->deviation * normal / sqrt(squares),
                      [JOBS_TWO_SPEEDS] = 0.01 * normal + (g_rand_double(pool->random) < 0.3 ? log(1.3) : 0),
                      [JOBS_WANDERING] = 0.8 * pool->luck + 0.6 * pool->deviation * normal};
    pool->luck = lucks[pool->kind];
    for (size_t i = 0; i < MOST_SERIES; i++)
        pool->own_luck[i] = 0.01 * draw_normal(pool->random);
}

static double draw(size_t series, void *data) {
    Pool *pool = data;
    return exp(pool->luck + pool->own_luck[series] + 0.02 * draw_normal(pool->random));
}

typedef enum { ENDS_QUIETLY, ENDS_FAILING, ENDS_MEASURING_BASE, ENDINGS } Decision;

static Decision decide(Pool *pool, size_t series, unsigned records, double first_change,
                       double others_change) {
    SimulatedRunner runner = {series, draw, pool, pool->random};
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(Timeline) timeline = timeline_new(plan);
    double costs[MOST_SERIES];
    for (size_t i = 0; i < MOST_SERIES; i++)
        costs[i] = 1;
    for (unsigned commit = 0; commit < records; commit++) {
        start_job(pool);
        g_autoptr(Record) record = simulate_job(&runner, commit, costs, NULL);
        timeline_add(timeline, record);
    }
    start_job(pool);
    g_autoptr(Report) report = report_new();
    for (size_t i = 0; i < series; i++) {
        g_autofree char *name = g_strdup_printf("b%zu", i);
        Series *head = &report_add(report, "micro", &(Result){name, "time", "s", BETTER_LOWER})->series;
        head->status[SIDE_HEAD] = STATUS_OK;
        for (unsigned round = 0; round < ROUNDS_TO_CLEAR; round++)
            series_add(head, SIDE_HEAD, (Sample){(1 + (i ? others_change : first_change)) * draw(i, pool)});
    }
    g_autofree char *doubt = baseline_judge(&(Stored){timeline, plan}, report);
    if (!doubt)
        return ENDS_QUIETLY;
    return baseline_fails_clearly(&(Stored){timeline, plan}, report) ? ENDS_FAILING : ENDS_MEASURING_BASE;
}

static void check_promise(size_t series, unsigned runs) {
    static const unsigned record_counts[] = {5, 10, 30};
    static const double deviations[] = {0.02, 0.1, 0.3};
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    runs *= scale ? strtol(scale, NULL, 10) : 1;
    g_autoptr(GRand) random = g_rand_new_with_seed(series);
    for (size_t cell = 0; cell < JOBS_KINDS * G_N_ELEMENTS(record_counts); cell++) {
        unsigned endings[ENDINGS] = {0}, missed = 0,
                 records = record_counts[cell % G_N_ELEMENTS(record_counts)];
        Pool pool = {random, cell / G_N_ELEMENTS(record_counts)};
        for (unsigned run = 0; run < runs; run++) {
            double change = run % 2 ? 0.024695 : 0;
            pool.deviation = deviations[run % G_N_ELEMENTS(deviations)];
            pool.luck = pool.deviation * draw_normal(random);
            endings[decide(&pool, series, records, change, change)]++;
            missed += decide(&pool, series, records, 0.15, 0) == ENDS_QUIETLY;
        }
        cr_expect_leq(endings[ENDS_FAILING], 0.01 * runs + 3 * sqrt(0.01 * runs),
                      "%zu series, %s, %u records: %u of %u failed", series, job_names[pool.kind], records,
                      endings[ENDS_FAILING], runs);
        cr_expect_leq(missed, 0.02 * runs + 3 * sqrt(0.02 * runs),
                      "%zu series, %s, %u records: %u of %u cleared", series, job_names[pool.kind], records,
                      missed, runs);
        if (scale)
            printf("%3zu series, %-12s %2u records: of %u, %5.2f%% would fail, %4.1f%% were cleared, and "
                   "%5.2f%% at +15%%\n",
                   series, job_names[pool.kind], records, runs, 100.0 * endings[ENDS_FAILING] / runs,
                   100.0 * endings[ENDS_QUIETLY] / runs, 100.0 * missed / runs);
    }
}

Test(baseline_simulation, one_series_keeps_the_promise) {
    check_promise(1, 300);
}

Test(baseline_simulation, twenty_series_keep_the_promise) {
    check_promise(20, 60);
}

Test(baseline_simulation, steady_runners_spare_the_base) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Pool pool = {random, JOBS_NORMAL, 0.005};
    unsigned of_one = 0, of_twenty = 0;
    for (int run = 0; run < 100; run++) {
        of_one += decide(&pool, 1, 30, 0, 0) == ENDS_QUIETLY;
        of_twenty += decide(&pool, 20, 30, 0, 0) == ENDS_QUIETLY;
    }
    if (g_getenv("BENCHGATE_SIMULATION_SCALE"))
        printf("steady runners: %u of 100 were cleared with one series, and %u with twenty\n", of_one,
               of_twenty);
    cr_assert_geq(of_one, 70, "%u cleared", of_one);
}

Test(baseline_simulation, a_real_slowdown_fails) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Pool pool = {random, JOBS_NORMAL, 0.02};
    unsigned endings[ENDINGS] = {0};
    for (int run = 0; run < 100; run++)
        endings[decide(&pool, 20, 30, 0.3, 0)]++;
    cr_assert_geq(endings[ENDS_FAILING], 95, "%u failed, %u measured the base", endings[ENDS_FAILING],
                  endings[ENDS_MEASURING_BASE]);
}

static History *simulate_history(Pool *pool, unsigned change_rounds, unsigned commits,
                                 double (*cost_at)(unsigned)) {
    enum { SERIES = 5 };
    SimulatedRunner runner = {SERIES, draw, pool, pool->random, change_rounds};
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(Timeline) timeline = timeline_new(plan);
    g_autofree char *pin = simulated_commit(0);
    for (unsigned commit = 0; commit < commits; commit++) {
        start_job(pool);
        double costs[SERIES] = {cost_at(commit), 1, 1, 1, 1},
               before[SERIES] = {cost_at(commit - 1), 1, 1, 1, 1};
        g_autoptr(Record) record = simulate_job(&runner, commit, costs, commit ? before : NULL);
        timeline_add(timeline, record);
    }
    return history_of_timeline(timeline, pin);
}

static double creeping(unsigned commit) {
    return pow(1.02, MIN(commit, 10));
}

static double stepping(unsigned commit) {
    return commit >= 40 ? 1.2 : 1;
}

Test(baseline_simulation, drift_adds_up_whatever_the_runners_speed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned covered = 0, flagged = 0, false_flags = 0;
    double mean = 0;
    for (int run = 0; run < 100; run++) {
        Pool pool = {random, JOBS_NORMAL, 0.3};
        g_autoptr(History) history = simulate_history(&pool, PAIRED_ROUNDS, 11, creeping);
        const HistorySeries *series = history_series(history, 0);
        mean += series->drift / 100;
        covered += series->drift_low < 0.219 && series->drift_high > 0.219;
        flagged += series->drifted && series->steps->len == 0;
        false_flags += history_series(history, 1)->drifted;
    }
    cr_assert_float_eq(mean, 0.219, 0.01);
    cr_assert(covered >= 88 && flagged >= 98 && false_flags == 0, "%u, %u, %u", covered, flagged,
              false_flags);
}

Test(baseline_simulation, a_step_is_placed_with_changes_and_without) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned placed = 0, others = 0;
    for (int run = 0; run < 60; run++) {
        bool changes = run % 2;
        Pool pool = {random, changes ? JOBS_TWO_SPEEDS : JOBS_NORMAL, 0.015};
        g_autoptr(History) history = simulate_history(&pool, changes ? 12 : 0, 60, stepping);
        const HistorySeries *series = history_series(history, 0);
        placed += series->steps->len == 1 && history_step(series, 0)->after == 40 &&
                  fabs(history_step(series, 0)->change - 0.2) < 0.06;
        for (size_t i = 1; i < history->series->len; i++)
            others += history_series(history, i)->steps->len;
    }
    cr_assert(placed >= 57 && others <= 1, "%u placed, %u false", placed, others);
}
