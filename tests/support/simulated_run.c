#include "support/simulated_run.h"

#include "judge/judge.h"
#include "judge/outcome.h"
#include "measure/schedule.h"

const char *const noise_names[NOISE_KINDS] = {"normal",   "heavy-tailed", "two-speed",
                                              "drifting", "correlated",   "rounded"};

typedef struct {
    const Scenario *scenario;
    GRand *random;
    double drift, shared_luck;
    Report *report;
} World;

static double draw_normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static double draw_noise(const World *world) {
    double plain = world->scenario->deviation * draw_normal(world->random);
    switch (world->scenario->noise) {
    case NOISE_HEAVY_TAILED:
        return fmin(fabs(plain) / sqrt(-log(1 - g_rand_double(world->random))), 5);
    case NOISE_TWO_SPEEDS:
        return plain / 4 + (g_rand_double(world->random) < 0.3 ? G_LN2 : 0);
    case NOISE_DRIFTING:
        return plain / 2 + world->drift;
    case NOISE_CORRELATED:
        return 0.45 * plain + 0.9 * world->shared_luck;
    default:
        return plain;
    }
}

static Sample observe(const World *world, size_t row, Side side) {
    const Scenario *scenario = world->scenario;
    double change = side == SIDE_BASE ? 0 : row == 0 ? scenario->first_change : scenario->others_change;
    double value = (10.4 + (double)(row % 23) * 0.7) * (1 + change) * exp(draw_noise(world));
    return scenario->noise == NOISE_ROUNDED ? (Sample){rint(value), 0.5} : (Sample){value};
}

static void run_round(World *world, const size_t *rows, size_t count, bool is_warm_up) {
    Side first = g_rand_boolean(world->random);
    for (int turn = 0; turn < 2; turn++) {
        Side side = turn ? !first : first;
        world->drift =
            fmod(world->drift + 0.004 + world->scenario->deviation / 2 * draw_normal(world->random), 3);
        world->shared_luck = world->scenario->deviation * draw_normal(world->random);
        for (size_t i = 0; i < count; i++) {
            Series *series = &report_at(world->report, rows[i])->series;
            if (is_warm_up)
                series->warm_up[side] = observe(world, rows[i], side).value;
            else
                series_add(series, side, observe(world, rows[i], side));
        }
    }
}

static Report *report_with_rows(size_t count) {
    Report *report = report_new();
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "case%zu", i);
        Series *series = &report_add(report, "", &(Result){name, "time", "s", BETTER_LOWER})->series;
        series->status[SIDE_BASE] = series->status[SIDE_HEAD] = STATUS_OK;
        series->paired = true;
    }
    return report;
}

Report *simulate_run(const Scenario *scenario, GRand *random) {
    size_t count = scenario->benchmarks, rows_each = scenario->group_size ? 1 : count;
    World world = {scenario, random, .report = report_with_rows(count)};
    g_autoptr(Plan) plan = plan_new();
    plan->false_alarm_rate = scenario->false_alarm_rate ? scenario->false_alarm_rate : plan->false_alarm_rate;
    g_autofree size_t *every_row = g_new0(size_t, count);
    for (size_t i = 0; i < count; i++)
        every_row[i] = i;
    run_round(&world, every_row, count, true);

    g_autofree SequentialTest *tests = g_new(SequentialTest, count);
    double row_rate = judge_row_rate(world.report, plan);
    g_auto(Schedule) schedule;
    schedule_init(&schedule, 2.0 * count * scenario->rounds, scenario->group_size ? 0 : scenario->rounds);
    for (size_t i = 0; i < count; i++) {
        sequential_start(&tests[i], &report_at(world.report, i)->series,
                         judge_row_rules(world.report, i, plan), row_rate);
        if (i % rows_each == 0)
            schedule_add(&schedule, scenario->group_size ? i / scenario->group_size : 0, 2.0 * rows_each);
    }
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(size_t));
    while (schedule_next(&schedule, batch)) {
        const size_t *items = &g_array_index(batch, size_t, 0);
        run_round(&world, scenario->group_size ? items : every_row, batch->len * rows_each, false);
        for (size_t i = 0; i < batch->len; i++)
            schedule_update(&schedule, items[i], item_status_of(&tests[items[i]], rows_each, plan, 0));
        schedule_record(&schedule, batch, 2.0 * batch->len * rows_each);
    }
    world.report->seconds = schedule.spent;
    judge_verdicts(world.report, plan);
    report_decide(world.report);
    return world.report;
}
