/* A peer's detection and false alarms against its time, from windows of one long recording a side. */
#include "peers.h"

static Recording record(const Workload *workload, const char *dir, const char *only, unsigned steps) {
    Recording recording = {
        .times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    workload->peer->record(&recording, dir, only, steps);
    if (steps > 0 && g_hash_table_size(recording.times) != (only ? 1 : PEER_BENCHMARKS))
        g_error("%s gave %u benchmarks", dir, g_hash_table_size(recording.times));
    return recording;
}

/* A recording of no steps shows what start-up costs. The floor is for a start-up that was disturbed. */
unsigned peer_steps_for(const Workload *workload, double seconds) {
    Recording none = record(workload, "base", NULL, 0), one = record(workload, "base", NULL, 1);
    g_hash_table_unref(none.times);
    g_hash_table_unref(one.times);
    return (unsigned)ceil(seconds / 2 / fmax(one.seconds - none.seconds, PEER_BENCHMARKS * STEP_SECONDS / 2));
}

/* The base is in the middle, so that each head runs next to it. An alarm about another row is no detection,
 * so the slowed head runs only the slowed benchmark. */
PeerTrial peer_trial_record(const Workload *workload, const char *harmless, const char *slowed,
                            unsigned steps) {
    PeerTrial trial = {.steps = steps};
    trial.harmless = record(workload, harmless, NULL, steps);
    trial.base = record(workload, "base", NULL, steps);
    trial.slowed = record(workload, slowed, workload->slowed_case, steps);
    return trial;
}

void peer_trial_clear(PeerTrial *trial) {
    g_hash_table_unref(trial->harmless.times);
    g_hash_table_unref(trial->base.times);
    g_hash_table_unref(trial->slowed.times);
}

/* The steps from `first` up to `end`, of `steps` in all. */
typedef struct {
    unsigned first, end, steps;
} Window;

static Times times_in(const Recording *recording, const char *name, Window window) {
    g_assert(window.steps > 0);
    const GArray *all = g_hash_table_lookup(recording->times, name);
    size_t first = (size_t)all->len * window.first / window.steps,
           end = (size_t)all->len * window.end / window.steps;
    return (Times){&g_array_index(all, double, first), end - first};
}

static double worst_change(const PeerRule *rule, const Recording *base, const Recording *head,
                           Window window) {
    double worst = -INFINITY;
    g_autoptr(GList) names = g_hash_table_get_keys(head->times);
    for (const GList *name = names; name; name = name->next)
        worst =
            fmax(worst, rule->change(times_in(base, name->data, window), times_in(head, name->data, window)));
    return worst;
}

typedef struct {
    unsigned windows, false_alarms, caught;
    double highest; /* the largest change that a harmless edit gave */
    double seconds; /* of one window, for both sides */
} Tally;

static Tally judge_windows(const PeerRule *rule, const GArray *trials, unsigned length, double threshold) {
    Tally tally = {0};
    for (size_t i = 0; i < trials->len; i++) {
        const PeerTrial *trial = &g_array_index(trials, PeerTrial, i);
        tally.seconds +=
            (trial->base.seconds + trial->harmless.seconds) * length / trial->steps / trials->len;
        for (unsigned end = length; end <= trial->steps; end += length) {
            Window window = {end - length, end, trial->steps};
            double harmless = worst_change(rule, &trial->base, &trial->harmless, window);
            tally.windows++;
            tally.false_alarms += harmless > threshold;
            tally.caught += worst_change(rule, &trial->base, &trial->slowed, window) > threshold;
            tally.highest = fmax(tally.highest, harmless);
        }
    }
    return tally;
}

static bool does_as_well(Tally tally, Standing ours) {
    return (double)tally.caught / tally.windows >= ours.detection &&
           (double)tally.false_alarms / tally.windows <= ours.false_alarms;
}

/* Adds a row for each length of window, which doubles until it is the whole recording. */
static void describe_rule(const Workload *workload, const PeerRule *rule, const GArray *trials, Standing ours,
                          GString *rows, GString *findings) {
    unsigned steps = g_array_index(trials, PeerTrial, 0).steps;
    double threshold = workload_threshold(workload), seconds = 0;
    bool has_matched = false;
    for (unsigned length = 1; length < 2 * steps; length *= 2) {
        Tally plain = judge_windows(rule, trials, MIN(length, steps), threshold),
              strict = judge_windows(rule, trials, MIN(length, steps), fmax(threshold, plain.highest));
        g_string_append_printf(rows, "| %s | %s | %.1f | %u of %u | %u of %u | %u of %u |\n", workload->name,
                               rule->name, plain.seconds, plain.false_alarms, plain.windows, plain.caught,
                               plain.windows, strict.caught, strict.windows);
        if (!has_matched) {
            seconds = plain.seconds;
            has_matched = does_as_well(plain, ours) || does_as_well(strict, ours);
        }
    }
    g_string_append_printf(findings, "- %s: %s %s %.1f s, which is %.1f times benchgate's %.1f s.\n",
                           workload->name, rule->name,
                           has_matched ? "first did as well as benchgate in" : "still did worse in", seconds,
                           seconds / ours.seconds, ours.seconds);
}

char *peer_trials_describe(const Workload *workload, const GArray *trials, Standing ours) {
    GString *rows = g_string_new("| Workload | Rule | Seconds | False alarms | Caught | "
                                 "Caught, held to no false alarm |\n|-|-|-:|-:|-:|-:|\n");
    g_autoptr(GString) findings = g_string_new("\n");
    for (const PeerRule *rule = workload->peer->rules; rule->name; rule++)
        describe_rule(workload, rule, trials, ours, rows, findings);
    return g_string_free(g_string_append(rows, findings->str), false);
}
