#include "peers.h"

#include <sys/stat.h>

#include "stats/distribution.h"
#include "stats/summary.h"
#include "sys/process.h"

/* compare.py asks for at least nine repetitions, and marks a row at p < 0.05 and 5% slower. */
enum { REPETITIONS = 9 };

char *must_run(const char *shell, const char *dir, double *seconds) {
    g_auto(Completion) completion = {0};
    if (!process_run(&(Command){.shell = shell, .dir = dir}, &completion, NULL) ||
        !completion_succeeded(&completion))
        g_error("%s failed: %s", shell, completion_tail(&completion));
    *seconds += completion.usage.wall;
    return g_steal_pointer(&completion.out);
}

cJSON *json_from(const char *shell, const char *dir, double *seconds) {
    g_autofree char *text = must_run(shell, dir, seconds);
    cJSON *document = json_parse(text, NULL);
    if (!document)
        g_error("%s printed no JSON", shell);
    return document;
}

/* The checksum shows that benchgate measures the very programs that the peers get. A language's own harness
 * has no such step, since its command builds what it needs. */
#define BUILD "export CCACHE_BASEDIR=\"$PWD\"; sh -e build.sh && sha256sum -c program.sha256"

static double seconds_since(const char *stamp) {
    struct stat status;
    if (stat(stamp, &status) != 0)
        g_error("benchgate's build left no %s", stamp);
    return g_get_real_time() / 1e6 - (status.st_mtim.tv_sec + status.st_mtim.tv_nsec / 1e9);
}

/* benchgate's name for a benchmark also holds its package or file, and Go's number of threads. */
static bool is_slowed_case(const Workload *workload, const char *name) {
    return workload->build ? strstr(name, workload->slowed_case) != NULL
                           : !workload->slowed_case || same(name, workload->slowed_case);
}

Attempt try_benchgate(const char *binary, const Workload *workload, const char *head, bool is_slowed) {
    g_autofree char *shell = g_strdup_printf("rm -f *.built; export STAMPS=\"$PWD\"; cd repo\n"
                                             "'%s' run --base base --head %s --base-build fresh --build '%s "
                                             "&& touch \"$STAMPS/$BENCHGATE_SIDE.built\"' "
                                             "--threshold %s --budget %s --json - -- %s || [ $? = 1 ]",
                                             binary, head, workload->build ? workload->build : BUILD,
                                             workload->threshold, workload->budget, workload->command);
    double uncounted = 0;
    g_autoptr(cJSON) report = json_from(shell, NULL, &uncounted);
    Attempt attempt = {.is_undecided = !same(json_string(report, "verdict"), "pass"),
                       .seconds = fmin(seconds_since("base.built"), seconds_since("head.built"))};
    const cJSON *rows = json_array(report, "comparisons"), *row = NULL;
    cJSON_ArrayForEach(row, rows) {
        bool is_target =
            same(json_string(row, "metric"), "time") && is_slowed_case(workload, json_string(row, "name"));
        attempt.alarm |= json_flag(row, "blocking") && (!is_slowed || is_target);
    }
    return attempt;
}

typedef struct {
    double mean, squared_error, runs;
} Timing;

static Timing run_hyperfine(const Workload *workload, const char *dir, const char *length, double *seconds) {
    g_autofree char *shell =
        g_strdup_printf("hyperfine -N --warmup 1 %s --export-json ../times.json '%s' >&2; cat ../times.json",
                        length, workload->command);
    g_autoptr(cJSON) document = json_from(shell, dir, seconds);
    const cJSON *result = json_array(document, "results")->child;
    double runs = cJSON_GetArraySize(json_array(result, "times"));
    return (Timing){json_number(result, "mean"), pow(json_number(result, "stddev"), 2) / runs, runs};
}

Attempt try_hyperfine(const Workload *workload, const char *head, double seconds, double *t) {
    Attempt attempt = {0};
    double uncounted = 0;
    g_autofree char *length = g_strdup_printf(
        "--runs %.0f", fmax(10, seconds / 2 / run_hyperfine(workload, "base", "--runs 3", &uncounted).mean));
    Timing before = run_hyperfine(workload, "base", length, &attempt.seconds),
           after = run_hyperfine(workload, head, length, &attempt.seconds);
    double squared_error = before.squared_error + after.squared_error;
    double degrees = pow(squared_error, 2) * (before.runs - 1) /
                     (pow(before.squared_error, 2) + pow(after.squared_error, 2));
    *t = (after.mean - before.mean) / sqrt(squared_error);
    attempt.alarm =
        student_tail(*t, degrees) < 0.01 && after.mean / before.mean - 1 > workload_threshold(workload);
    return attempt;
}

/* Each benchmark's name to its REPETITIONS times. */
static GHashTable *run_repetitions(const Workload *workload, const char *dir, double *seconds) {
    g_autofree char *shell = g_strdup_printf("%s --benchmark_min_time=0.02 --benchmark_repetitions=%d",
                                             workload->command, REPETITIONS);
    g_autoptr(cJSON) document = json_from(shell, dir, seconds);
    GHashTable *times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const cJSON *rows = json_array(document, "benchmarks"), *row = NULL;
    cJSON_ArrayForEach(row, rows) {
        if (!same(json_string(row, "run_type"), "iteration"))
            continue;
        double *list = g_hash_table_lookup(times, json_string(row, "name"));
        if (!list)
            g_hash_table_insert(times, g_strdup(json_string(row, "name")),
                                list = g_new0(double, REPETITIONS));
        list[json_count(row, "repetition_index") % REPETITIONS] = json_number(row, "real_time");
    }
    return times;
}

double mann_whitney_p(Times base, Times head) {
    double wins = 0, pairs = (double)base.count * head.count;
    for (size_t i = 0; i < head.count; i++)
        for (size_t j = 0; j < base.count; j++)
            wins += head.values[i] == base.values[j] ? 0.5 : head.values[i] > base.values[j];
    return 2 * normal_tail((fabs(wins - pairs / 2) - 0.5) / sqrt(pairs * (base.count + head.count + 1) / 12));
}

static bool is_marked_slower(const double *base, const double *head) {
    return mann_whitney_p((Times){base, REPETITIONS}, (Times){head, REPETITIONS}) < 0.05 &&
           mean_of(head, REPETITIONS) > 1.05 * mean_of(base, REPETITIONS);
}

Attempt try_compare_py(const Workload *workload, const char *head, bool is_slowed) {
    Attempt attempt = {0};
    g_autoptr(GHashTable) before = run_repetitions(workload, "base", &attempt.seconds),
                          after = run_repetitions(workload, head, &attempt.seconds);
    g_autoptr(GList) names = g_hash_table_get_keys(before);
    for (const GList *name = names; name; name = name->next)
        attempt.alarm |=
            (!is_slowed || is_slowed_case(workload, name->data)) &&
            is_marked_slower(g_hash_table_lookup(before, name->data), g_hash_table_lookup(after, name->data));
    return attempt;
}
