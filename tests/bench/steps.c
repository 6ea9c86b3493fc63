/* steps_benchmark TRACE [HISTORIES [ROUNDS]]
 *
 * Cuts a trace of recorded noise (a heading, then a row of tab-separated times for each process) into the
 * jobs of 200 commits of 20 series, and counts false steps and well-placed true ones. Each series reads on
 * from a random row, wrapping at the end, and they take the columns in turn. The step is planted in the
 * first. */
#include "trend/steps.h"
#include "base/file.h"
#include "baseline/record.h"
#include "stats/distribution.h"
#include "stats/summary.h"
#include "support/simulated_job.h"

enum { COMMITS = 200, SERIES = 20, NEAR = 2, MARGIN = 10, WINDOW = 25, FEWEST = 3 };
enum { LINKED, UNLINKED, T_TEST, METHODS };

typedef struct {
    GArray *cells;
    size_t columns, rows, cursors[SERIES];
} Noise;

static bool read_trace(const char *path, Noise *trace, GError **error) {
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    char *cursor = text ? strchr(text, '\n') : NULL, *end = NULL;
    if (!cursor)
        return text && fail(error, "%s has no rows", path);
    trace->columns = 1;
    for (const char *at = text; at < cursor; at++)
        trace->columns += *at == '\t';
    for (double value; (value = g_ascii_strtod(cursor, &end)) > 0; cursor = end)
        g_array_append_val(trace->cells, value);
    trace->rows = trace->cells->len / trace->columns;
    return trace->rows > 0 || fail(error, "%s has no rows", path);
}

static double draw(size_t series, void *data) {
    Noise *trace = data;
    size_t row = trace->cursors[series]++ % trace->rows;
    return g_array_index(trace->cells, double, row * trace->columns + series % trace->columns);
}

typedef struct {
    bool has_step, is_placed;
} Found;

static void note_step(Found *found, size_t series, long at, long planted) {
    found->has_step = true;
    found->is_placed |= series == 0 && labs(at - planted) <= NEAR;
}

static double window_p_value(const double *values, size_t at) {
    size_t before = MIN(at, WINDOW), after = MIN(COMMITS - at, WINDOW), degrees = before + after - 2;
    double variance = ((before - 1) * variance_of(values + at - before, before) +
                       (after - 1) * variance_of(values + at, after)) /
                      degrees;
    double difference = mean_of(values + at, after) - mean_of(values + at - before, before);
    double t = fabs(difference) / sqrt(variance * (1.0 / before + 1.0 / after));
    return t > 3 ? 2 * student_tail(t, degrees) : 1;
}

/* Student's test between the 25 values on each side; a step is a window's least p, if under 0.001. */
static Found find_by_t_test(const History *history, long planted) {
    Found found = {0};
    for (size_t series = 0; series < SERIES; series++) {
        double values[COMMITS], p[COMMITS];
        for (size_t i = 0; i < COMMITS; i++)
            values[i] = history_point(history_series(history, series), i)->measured;
        for (size_t i = 0; i < COMMITS; i++)
            p[i] = i >= FEWEST && i + FEWEST <= COMMITS ? window_p_value(values, i) : 1;
        for (size_t i = 0; i < COMMITS; i++) {
            bool is_least = p[i] < 0.001;
            for (size_t j = i > WINDOW / 2 ? i - WINDOW / 2 : 0; j < MIN(COMMITS, i + WINDOW / 2); j++)
                is_least &= p[i] <= p[j];
            if (is_least)
                note_step(&found, series, i, planted);
        }
    }
    return found;
}

static Found find_by_history(const History *history, long planted) {
    Found found = {0};
    for (size_t i = 0; i < SERIES; i++)
        for (size_t j = 0; j < history_series(history, i)->steps->len; j++)
            note_step(&found, i, history_step(history_series(history, i), j)->after, planted);
    return found;
}

/* All the methods see the same jobs; two of them are not shown the paired changes. */
static void try_history(const SimulatedRunner *runner, long planted, Found found[METHODS]) {
    Noise *trace = runner->data;
    g_autoptr(Plan) plan = plan_new();
    g_autoptr(Timeline) linked = timeline_new(plan), unlinked = timeline_new(plan);
    double costs[SERIES], before[SERIES];
    for (size_t i = 0; i < SERIES; i++) {
        trace->cursors[i] = g_rand_int_range(runner->random, 0, trace->rows);
        costs[i] = 1;
    }
    for (long commit = 0; commit < COMMITS; commit++) {
        memcpy(before, costs, sizeof costs);
        costs[0] *= commit == planted ? 1.2 : 1;
        g_autoptr(Record) record = simulate_job(runner, commit, costs, commit ? before : NULL);
        timeline_add(linked, record);
        for (size_t i = 0; i < SERIES; i++)
            record_row(record, i)->changes[REFERENCE_PREVIOUS] = (PairedChange){0};
        timeline_add(unlinked, record);
    }
    g_autoptr(History) with = history_of_timeline(linked, NULL),
                       without = history_of_timeline(unlinked, NULL);
    found[LINKED] = find_by_history(with, planted);
    found[UNLINKED] = find_by_history(without, planted);
    found[T_TEST] = find_by_t_test(without, planted);
}

int main(int argc, char **argv) {
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(double));
    g_autoptr(GError) error = NULL;
    Noise trace = {cells};
    long histories = argc > 2 ? strtol(argv[2], NULL, 10) : 300;
    if (argc < 2 || histories < 1 || !read_trace(argv[1], &trace, &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: steps_benchmark TRACE [HISTORIES [ROUNDS]]");
        return 2;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    SimulatedRunner runner = {SERIES, draw, &trace, random,
                              argc > 3 ? strtol(argv[3], NULL, 10) : PAIRED_ROUNDS};
    unsigned alarms[METHODS] = {0}, placed[METHODS] = {0};
    for (long i = 0; i < histories; i++) {
        Found unchanged[METHODS], changed[METHODS];
        try_history(&runner, -COMMITS, unchanged);
        try_history(&runner, g_rand_int_range(random, MARGIN, COMMITS - MARGIN), changed);
        for (int method = 0; method < METHODS; method++) {
            alarms[method] += unchanged[method].has_step;
            placed[method] += changed[method].is_placed;
        }
    }
    static const char *const names[] = {"history", "history, no links", "windowed t-test"};
    for (int method = 0; method < METHODS; method++)
        printf("%-18s a false step in %5.1f%%, a 20%% step placed in %5.1f%% of %ld histories\n",
               names[method], 100.0 * alarms[method] / histories, 100.0 * placed[method] / histories,
               histories);
    return 0;
}
