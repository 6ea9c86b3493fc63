#include "support/simulated_run.h"

#include "base/text.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "measure/measure.h"
#include "measure/samples.h"

const char *const noise_names[NOISE_KINDS] = {"normal",   "heavy-tailed", "two-speed",
                                              "drifting", "correlated",   "rounded"};

typedef struct {
    const Scenario *scenario;
    GRand *random;
    double drift, round_drift, shared_luck;
    bool is_slow;
    GPtrArray *names;
    int layout; /* the number of the one that is in place, or -1 */
} World;

static double draw_normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static double deviation_in(const Scenario *scenario, RoundKind kind) {
    return kind == ROUND_IN_LOCKSTEP && scenario->lockstep_deviation ? scenario->lockstep_deviation
                                                                     : scenario->deviation;
}

static double draw_noise(const World *world, RoundKind kind) {
    double plain = deviation_in(world->scenario, kind) * draw_normal(world->random);
    switch (world->scenario->noise) {
    case NOISE_HEAVY_TAILED:
        return fmin(fabs(plain) / sqrt(-log(1 - g_rand_double(world->random))), 5);
    case NOISE_TWO_SPEEDS:
        return plain / 4 + (g_rand_double(world->random) < 0.3 ? G_LN2 : 0);
    case NOISE_DRIFTING:
        return plain / 2 + (kind == ROUND_IN_LOCKSTEP && world->scenario->lockstep_deviation
                                ? world->round_drift
                                : world->drift);
    case NOISE_CORRELATED:
        return 0.45 * plain + 0.9 * world->shared_luck;
    default:
        return plain;
    }
}

/* The change moves every benchmark by a step. As built, that takes the first to its worst offset, and the
 * others to, from or past theirs. Some have one slow offset, and some a slope. */
static double luck_of(const World *world, size_t row, Side side) {
    const Scenario *scenario = world->scenario;
    size_t offset = (MAX(world->layout, 0) + row + 2 + side) % LAYOUT_OFFSETS;
    double share = row / LAYOUT_OFFSETS % 2 ? offset / 3.0 : offset == 3;
    return log1p(scenario->luck) * share +
           (world->layout < 0 ? 0 : scenario->link_noise * draw_normal(world->random));
}

static bool has_moved(void *self) {
    return ((const World *)self)->scenario->luck > 0;
}

static bool enter_layout(void *self, unsigned number, bool *is_in, G_GNUC_UNUSED GError **error) {
    World *world = self;
    *is_in = !world->scenario->working_layouts || number < world->scenario->working_layouts;
    world->layout = *is_in ? (int)number : -1;
    return true;
}

static bool leave_layout(void *self, bool *was_in, G_GNUC_UNUSED GError **error) {
    World *world = self;
    *was_in = world->layout >= 0;
    world->layout = -1;
    return true;
}

static const char *layout_doubt(void *self) {
    return ((const World *)self)->scenario->working_layouts ? "the linker failed" : NULL;
}

static double stopped_clock(void) {
    return 0;
}

static Result observe(const World *world, const char *name, Side side, RoundKind kind) {
    const Scenario *scenario = world->scenario;
    size_t row = strtoul(name + strlen("case"), NULL, 10);
    double change = row == 0 ? scenario->first_change : scenario->others_change;
    double value =
        (10.4 + (double)(row % 23) * 0.7) * exp(draw_noise(world, kind) + luck_of(world, row, side));
    if (side == SIDE_HEAD)
        value *= (1 + change) * (world->is_slow ? 2 : 1);
    if (row == 0 && kind != ROUND_IN_LOCKSTEP && side == SIDE_HEAD)
        value *=
            (1 + scenario->unseen_change) * (scenario->has_no_free_core ? 1 : 2 / (2 - scenario->lost_cores));
    if (row == 0 && kind == ROUND_IN_LOCKSTEP && scenario->lost_cores && !scenario->has_no_free_core)
        value *= 2;
    Result result = {name, "time", "s", BETTER_LOWER, .value = value};
    if (scenario->noise == NOISE_ROUNDED) {
        result.value = rint(value);
        result.rounding = 0.5;
    }
    if (scenario->has_cpu_time)
        result.cpu_time = result.value;
    /* Two processes on one core take twice as long by the wall clock. */
    if (kind == ROUND_IN_LOCKSTEP && scenario->clock != CLOCK_USED)
        result.value *= 2;
    return result;
}

/* The harness's start-up is whatever makes the loop choose the scenario's group size. It costs no budget. */
static double process_seconds(const Scenario *scenario, size_t benchmarks) {
    if (scenario->seconds)
        return scenario->seconds * benchmarks;
    return benchmarks + (scenario->group_size ? (scenario->group_size - 0.5) / 5 : 0);
}

static Execution execute(World *world, Side side, const GPtrArray *names, RoundKind kind) {
    enum { LOOKS = 1000 };
    const Scenario *scenario = world->scenario;
    world->drift = fmod(world->drift + 0.004 + scenario->deviation / 2 * draw_normal(world->random), 3);
    world->shared_luck = deviation_in(scenario, kind) * draw_normal(world->random);
    world->is_slow = scenario->slow_share > 0 && g_rand_double(world->random) < scenario->slow_share;
    bool is_serial = g_rand_double(world->random) >= scenario->parallel_share;
    bool has_threads = scenario->lost_cores && same(names->pdata[0], "case0");
    double busy = 1 + has_threads * (1 - (side == SIDE_HEAD) * scenario->lost_cores) / names->len;
    if (scenario->threads_noise)
        busy = 1.8 * exp(scenario->threads_noise * draw_normal(world->random));
    double wall = process_seconds(scenario, names->len),
           cpu = scenario->clock ? wall * (scenario->has_no_free_core ? 1 : busy) : names->len;
    Execution execution = {
        .usage = {.wall = wall,
                  .cpu = cpu,
                  .activity = {LOOKS, .single = is_serial ? LOOKS : 0, .busy_cores = busy}},
        .clocked = scenario->clock == CLOCK_NEVER_READ ? 0 : cpu,
        .results = results_new("simulated"),
    };
    for (size_t i = 0; i < names->len; i++) {
        Result result = observe(world, names->pdata[i], side, kind);
        results_add(execution.results, &result, NULL);
    }
    return execution;
}

static bool run_round(void *self, const Round *round, RoundResult *result, G_GNUC_UNUSED GError **error) {
    World *world = self;
    const GPtrArray *names = round->selectors[SIDE_HEAD] ? round->selectors[SIDE_HEAD] : world->names;
    world->round_drift = world->drift;
    result->sides[round->first] = execute(world, round->first, names, round->kind);
    if (!round->runners[!round->first])
        return true;
    result->sides[!round->first] = execute(world, !round->first, names, round->kind);
    result->seconds = 2 * fmax(1, world->scenario->seconds) * names->len;
    return true;
}

Report *simulate_run(const Scenario *scenario, GRand *random) {
    size_t count = scenario->benchmarks;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(names, g_strdup_printf("case%zu", i));
    World world = {scenario, random, .names = names, .layout = -1};

    g_autoptr(Plan) plan = plan_new();
    if (!scenario->seconds) {
        plan->budget = 2.0 * count * scenario->rounds;
        plan->max_rounds = scenario->group_size ? 0 : scenario->rounds;
    }
    if (!scenario->has_cpu_time && !scenario->clock)
        plan->mode = MODE_TURNS;
    if (scenario->false_alarm_rate)
        plan->false_alarm_rate = scenario->false_alarm_rate;
    Suite suite = {"", .only = scenario->group_size ? "{regex}" : NULL};
    suite.run = scenario->is_go ? "go test -bench ." : NULL;
    Runner runners[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Execution warm_up = execute(&world, side, names, ROUND_IN_TURNS);
        runners[side] = (Runner){.suite = &suite,
                                 .policy = &suite,
                                 .is_timed = scenario->threads_noise > 0,
                                 .first = warm_up.results,
                                 .first_seconds = warm_up.usage.wall,
                                 .first_usage = warm_up.usage,
                                 .is_first_whole = true};
    }

    Report *report = report_new();
    for (size_t i = 0; i < count; i++) {
        Series *series = &report_add(report, "", results_at(runners[SIDE_BASE].first, i))->series;
        series->paired = true;
        for (Side side = 0; side < SIDE_COUNT; side++) {
            series->status[side] = STATUS_OK;
            samples_add_warm_up(series, side, runners[side].first);
        }
    }
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(RunnerPair));
    RunnerPair pair = {{&runners[SIDE_BASE], &runners[SIDE_HEAD]}, 0, count};
    pair.relinker = (Relinker){&world, has_moved, enter_layout, leave_layout, layout_doubt, stopped_clock};
    g_array_append_val(pairs, pair);
    MeasureOptions options = {plan, .executor = &(Executor){run_round, &world}, .random = random};
    g_autoptr(GError) error = NULL;
    if (!measure_rows(pairs, &options, report, &error))
        g_error("the simulated run failed: %s", error->message);
    judge_report(report, plan);
    report_decide(report);
    for (Side side = 0; side < SIDE_COUNT; side++)
        results_free(runners[side].first);
    return report;
}
