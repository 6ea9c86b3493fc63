#include "measure/rechecks.h"

#include <float.h>

#include "judge/layouts.h"
#include "measure/schedule.h"
#include "stats/distribution.h"
#include "stats/summary.h"

enum {
    FIRST_RECHECK = 4,
    ROUNDS_TO_DISTRUST_THE_CLOCK = 5,
    MOST_ROUNDS_FOR_A_HINT = 8,
    MOST_ROUNDS_IN_DOUBT = 12
};

/* Doubt costs one more round, and leaving lockstep costs a great many. */
static const double doubting_rate = 0.1, leaving_rate = 0.002;

/* A hint is a difference that noise could well explain. */
typedef enum { AGREES, HINTS, IN_DOUBT, DISAGREES } Agreement;

typedef struct {
    GArray *log_ratios; /* double */
    GArray *works;      /* double: the log of each value, as it would be with one core to itself */
    size_t checked_at;  /* the rounds in lockstep before the last in turns */
    Agreement change, clock;
} RowChecks;

struct Rechecks {
    Timing timing;
    bool has_go_timer;
    double limit;
    GHashTable *rows; /* from a SequentialTest to its RowChecks */
    double busy[SIDE_COUNT];
    GArray *losses; /* double: how much fewer cores slowed the head, as a share of one benchmark */
    Agreement fewer_cores, more_cores; /* on the head */
};

static GArray *numbers_new(void) {
    return g_array_new(false, false, sizeof(double));
}

static const double *numbers_of(const GArray *numbers) {
    return (const double *)(const void *)numbers->data;
}

static void numbers_add(GArray *numbers, double number) {
    g_array_append_val(numbers, number);
}

static void row_checks_free(RowChecks *row) {
    g_array_unref(row->log_ratios);
    g_array_unref(row->works);
    g_free(row);
}

Rechecks *rechecks_new(const ModeChoice *choice, bool has_go_timer) {
    Rechecks *rechecks = g_new(Rechecks, 1);
    *rechecks = (Rechecks){choice->timing, has_go_timer, choice->limit,
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)row_checks_free),
                           .losses = numbers_new()};
    return rechecks;
}

void rechecks_free(Rechecks *rechecks) {
    if (!rechecks)
        return;
    g_hash_table_unref(rechecks->rows);

    g_array_unref(rechecks->losses);
    g_free(rechecks);
}

void rechecks_add_round(Rechecks *rechecks, const Usage sides[SIDE_COUNT], double benchmarks) {
    double base = sides[SIDE_BASE].activity.busy_cores, head = sides[SIDE_HEAD].activity.busy_cores;
    rechecks->busy[SIDE_BASE] = base;
    rechecks->busy[SIDE_HEAD] = head;
    /* All of it could belong to one benchmark. */
    numbers_add(rechecks->losses, benchmarks * (base - head) / fmax(1, fmax(base, head)));
}

static bool is_checked(const SequentialTest *test) {
    return test->rules.gated && !test->rules.exact && series_is_live(test->series) &&
           series_is_speed(test->series) && test->series->role != ROLE_PROCESS_CPU;
}

static size_t rounds_in_lockstep(const SequentialTest *test) {
    return test->series->mode == MODE_LOCKSTEP ? test->rounds : 0;
}

void rechecks_add_row(Rechecks *rechecks, const SequentialTest *test, const Usage sides[SIDE_COUNT],
                      const double values[SIDE_COUNT]) {
    if (!is_checked(test))
        return;
    RowChecks *row = g_hash_table_lookup(rechecks->rows, test);
    if (!row) {
        row = g_memdup2(&(RowChecks){numbers_new(), numbers_new()}, sizeof *row);
        g_hash_table_insert(rechecks->rows, (gpointer)test, row);
    }
    double sign = worse_sign(test->rules.better);
    row->checked_at = rounds_in_lockstep(test);
    if (values[SIDE_BASE] <= 0 || values[SIDE_HEAD] <= 0)
        return;
    numbers_add(row->log_ratios, sign * log(values[SIDE_HEAD] / values[SIDE_BASE]));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Usage *usage = &sides[side];
        double work = usage->cpu / usage->wall + usage->activity.idle / fmax(1, usage->activity.samples);
        numbers_add(row->works, sign * log(values[side]) + log(work));
    }
}

/* Whether `direction` times the values is beyond `bound`. One value, or a few with an outlier, can say so
 * only by being `plain` further on. */
static Agreement test_bound(const GArray *values, double direction, double bound, double plain) {
    size_t count = values->len;
    bool is_plain = direction * median_of(numbers_of(values), count) > bound + plain;
    if (count < 2)
        return is_plain ? IN_DOUBT : AGREES;
    Trimmed trimmed = trimmed_mean_of(numbers_of(values), count);
    double tail =
        student_tail((direction * trimmed.mean - bound) / fmax(trimmed.error, 1e-9), trimmed_degrees(count));
    if (tail > doubting_rate && !is_plain)
        return tail < 0.5 && count < MOST_ROUNDS_FOR_A_HINT ? HINTS : AGREES;
    return count >= MOST_ROUNDS_IN_DOUBT || (count >= PROBE_ROUNDS && tail <= leaving_rate) ? DISAGREES
                                                                                            : IN_DOUBT;
}

static bool looks_worse(const SequentialTest *test) {
    return rounds_in_lockstep(test) > 0 && (sequential_estimate(test) > test->limit || test->is_confirmed);
}

static bool is_suspect(const SequentialTest *test) {
    return looks_worse(test) && !layouts_clear_row(test);
}

/* How strongly the rounds in turns say that there is no slowdown. */
static Agreement weigh_absence(const RowChecks *row, const SequentialTest *test) {
    double plain = plain_slowdown(test->limit) - test->limit;
    return row->log_ratios->len > 0 ? test_bound(row->log_ratios, -1, -test->limit / 2, plain) : AGREES;
}

/* Only a difference that could alter the verdict matters, or one that halves the size of a slowdown. */
static Agreement weigh_change(const RowChecks *row, const SequentialTest *test) {
    double plain = plain_slowdown(test->limit) - test->limit;
    if (!looks_worse(test))
        return test_bound(row->log_ratios, 1, test->limit, plain);
    Agreement better = weigh_absence(row, test);
    return MAX(better,
               test_bound(row->log_ratios, 1, 2 * fmax(sequential_estimate(test), test->limit), plain));
}

/* A figure that ignores the clock doubles beside the other side, so the line is drawn halfway to that. One
 * that shrinks has lost what the benchmark waits for. Go's own time is known to come from the clock, and may
 * grow as much when the sides share a branch predictor. */
static Agreement weigh_clock(const Rechecks *rechecks, const RowChecks *row, const SequentialTest *test) {
    size_t count = SIDE_COUNT * test->rounds;
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = worse_sign(test->rules.better) *
                  log(fmax(DBL_MIN, series_sample(test->series, i % SIDE_COUNT, i / SIDE_COUNT).value));
    double in_turns = median_of(numbers_of(row->works), row->works->len);
    size_t grown = 0;
    bool may_ignore_clock = !rechecks->has_go_timer || !same(test->series->id.metric, "time");
    for (size_t i = 0; may_ignore_clock && i < count; i++)
        grown += logs[i] - in_turns > G_LN2 / 2;
    /* The machine's own speed may change as much for a while. */
    if (4 * grown < 3 * count && median_of(logs, count) - in_turns > -G_LN2)
        return AGREES;
    return MIN(row->log_ratios->len, test->rounds) >= ROUNDS_TO_DISTRUST_THE_CLOCK ? DISAGREES : IN_DOUBT;
}

const char *rechecks_weigh(Rechecks *rechecks) {
    bool has_suspect = false;
    GHashTableIter next;
    g_hash_table_iter_init(&next, rechecks->rows);
    for (gpointer test, value; g_hash_table_iter_next(&next, &test, &value);) {
        RowChecks *row = value;
        row->change = row->clock = AGREES;
        if (!is_checked(test) || rounds_in_lockstep(test) == 0 || row->works->len == 0)
            continue;
        has_suspect |= is_suspect(test);
        row->change = weigh_change(row, test);
        row->clock = rechecks->timing == TIMING_CLOCK ? weigh_clock(rechecks, row, test) : AGREES;
        if (row->clock == DISAGREES)
            return CLOCK_IGNORED;
        if (row->change == DISAGREES)
            return RECHECK_DISAGREED;
    }
    if (rechecks->timing == TIMING_WORK_AND_CORES)
        return NULL;
    double margin = rechecks->limit / 2, plain = rechecks->losses->len < 2 ? 0 : INFINITY;
    rechecks->fewer_cores = test_bound(rechecks->losses, 1, margin, plain);
    rechecks->more_cores = test_bound(rechecks->losses, -1, margin, plain);
    /* More work may be no slowdown if it is spread over more cores. On fewer it can only be worse. */
    return (has_suspect ? rechecks->more_cores : rechecks->fewer_cores) == DISAGREES
               ? "the sides keep different numbers of cores busy"
               : NULL;
}

/* Two hints together are what work that has been spread over more cores looks like. */
static bool speaks_against_slowdown(const Rechecks *rechecks, const RowChecks *row) {
    return MAX(rechecks->more_cores, row->change) >= IN_DOUBT ||
           MIN(rechecks->more_cores, row->change) >= HINTS;
}

/* The regular rechecks dispel most doubts, so none is followed up before lockstep has settled the row. */
static bool has_doubt(const Rechecks *rechecks, const RowChecks *row, const SequentialTest *test) {
    if (!row_is_settled(test))
        return false;
    if (is_suspect(test))
        return speaks_against_slowdown(rechecks, row) || weigh_absence(row, test) >= IN_DOUBT;
    return rechecks->fewer_cores >= IN_DOUBT || row->change >= (looks_worse(test) ? IN_DOUBT : HINTS);
}

static const RowChecks *checks_of(const Rechecks *rechecks, const SequentialTest *test) {
    return rechecks && is_checked(test) && rounds_in_lockstep(test) > 0
               ? g_hash_table_lookup(rechecks->rows, test)
               : NULL;
}

bool rechecks_dispute(const Rechecks *rechecks, const SequentialTest *test) {
    const RowChecks *row = checks_of(rechecks, test);
    LayoutTest across = layout_test(test->series, &test->rules);
    bool may_fail = is_suspect(test) || (layouts_decide_row(test) && layouts_look_worse(&across));
    return row && may_fail &&
           (weigh_absence(row, test) >= IN_DOUBT || rechecks->more_cores >= IN_DOUBT || row->clock != AGREES);
}

bool rechecks_doubt(const Rechecks *rechecks, const SequentialTest *test) {
    const RowChecks *row = checks_of(rechecks, test);
    return row && (has_doubt(rechecks, row, test) || row->clock != AGREES);
}

bool rechecks_are_due(const Rechecks *rechecks, const SequentialTest *test) {
    const RowChecks *row = g_hash_table_lookup(rechecks->rows, test);
    if (!is_checked(test))
        return false;
    if (!row || has_doubt(rechecks, row, test))
        return true;
    size_t unchecked = rounds_in_lockstep(test) - row->checked_at;
    bool may_be_judged = test->rounds >= FEWEST_ROUNDS;
    if (rechecks->timing == TIMING_WORK_AND_CORES || (row->clock != AGREES && may_be_judged))
        return unchecked > 0;
    return unchecked >= (row->checked_at == 0 ? FIRST_RECHECK : RECHECK_EVERY - 1);
}

double rechecks_busy_cores(const Rechecks *rechecks, Side side) {
    return rechecks->busy[side];
}
