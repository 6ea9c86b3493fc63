/* The usual gates for Go and for pytest-benchmark: how their samples are taken, and the rules that judge
 * them. */
#include "peers.h"

#include "stats/summary.h"

static GArray *add_benchmark(Recording *recording, const char *name) {
    GArray *times = g_array_new(false, false, sizeof(double));
    g_hash_table_insert(recording->times, g_strdup(name), times);
    return times;
}

/* A step is the ten samples that benchstat asks for. */
static void record_go(Recording *recording, const char *dir, const char *only, unsigned steps) {
    enum { COUNT = 10 };
    g_autofree char *shell = g_strdup_printf("./program -test.bench '%s' -test.benchtime %gs -test.count %u",
                                             only ? only : ".", STEP_SECONDS / COUNT, COUNT * steps);
    g_autofree char *text = must_run(shell, dir, &recording->seconds);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char name[64], figure[32];
        if (!g_str_has_prefix(*line, "Benchmark") || sscanf(*line, "%63[A-Za-z]", name) != 1 ||
            sscanf(*line, "%*s %*s %31s", figure) != 1)
            continue;
        GArray *times = g_hash_table_lookup(recording->times, name);
        double time = g_ascii_strtod(figure, NULL);
        g_array_append_val(times ? times : add_benchmark(recording, name), time);
    }
}

static void record_pytest(Recording *recording, const char *dir, const char *only, unsigned steps) {
    g_autofree char *shell = g_strdup_printf(
        PYTEST " -k '%s' --benchmark-max-time=%g --benchmark-json=../times.json >&2; cat ../times.json",
        only ? only : "", STEP_SECONDS * steps);
    g_autoptr(cJSON) document = json_from(shell, dir, &recording->seconds);
    for (const cJSON *row = json_first(document, "benchmarks"); row; row = row->next) {
        GArray *times = add_benchmark(recording, json_string(row, "name"));
        for (const cJSON *round = json_first(json_object(row, "stats"), "data"); round; round = round->next) {
            double time = json_as_number(round);
            g_array_append_val(times, time);
        }
    }
}

static double least_of(Times times) {
    double least = INFINITY;
    for (size_t i = 0; i < times.count; i++)
        least = fmin(least, times.values[i]);
    return least;
}

static double change_of_least(Times base, Times head) {
    return least_of(head) / least_of(base) - 1;
}

static double change_of_median(Times base, Times head) {
    return median_of(head.values, head.count) / median_of(base.values, base.count) - 1;
}

static double change_of_mean(Times base, Times head) {
    return mean_of(head.values, head.count) / mean_of(base.values, base.count) - 1;
}

/* benchstat prints `~` in place of a change that is not significant. */
static double change_by_benchstat(Times base, Times head) {
    return mann_whitney_p(base, head) < 0.05 ? change_of_median(base, head) : 0;
}

const PeerHarness peer_go = {record_go, {{"benchstat", change_by_benchstat}}};

const PeerHarness peer_pytest = {record_pytest,
                                 {{"compare-fail=min", change_of_least},
                                  {"compare-fail=median", change_of_median},
                                  {"compare-fail=mean", change_of_mean}}};
