/* peers BENCHGATE PLOT.svg [OPTION] RUNS [WORKLOAD...], in an empty folder. Prints Markdown tables.
 * --harmless takes only the harmless edits, --alone runs no other tool, and --defaults does both, with
 * benchgate's default threshold and budget. */
#include "peers.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "stats/summary.h"

enum { MOST_RUNS = 200, HYPERFINE_SECONDS = 6, PATIENCE = 5 };

typedef struct {
    unsigned runs;
    bool only_harmless, is_alone, has_defaults;
} Options;

typedef struct {
    unsigned runs, alarms, cleared;
    double seconds[MOST_RUNS];
} Score;

static void score(Score *score, Attempt attempt) {
    score->alarms += attempt.alarm;
    score->cleared += !attempt.alarm && !attempt.is_undecided;
    score->seconds[score->runs++] = attempt.seconds;
}

static void print_score(const Workload *workload, const char *tool, double size, Score *score) {
    sort_numbers(score->seconds, score->runs);
    printf("| %s | %g%% | %s | %u of %u | %u | %.1f | %.1f |\n", workload->name, size, tool, score->alarms,
           score->runs, score->cleared, median_of(score->seconds, score->runs),
           score->seconds[score->runs - 1]);
    fflush(stdout);
}

static void make_side(const Workload *workload, const char *name, double size) {
    double seconds = 0;
    g_autofree char *shell =
        g_strdup_printf("PERCENT=%g; cd repo\n%s\ncd ..; '" PEERS_SOURCE "/side.sh' %s '%s'", 100 + size,
                        workload->work, name, workload->hot);
    g_free(must_run(shell, NULL, &seconds));
}

static void make_base(const Workload *workload) {
    double seconds = 0;
    g_free(must_run("rm -rf repo; mkdir repo", NULL, &seconds));
    g_free(must_run(workload->sources, "repo", &seconds));
    make_side(workload, "base", 0);
}

/* Each trial has a head of its own. The name is as long as `base`, so that the paths have one length. */
static char *head_name(size_t size_index, unsigned trial) {
    return g_strdup_printf("%c%03u", (int)('p' + size_index), trial);
}

/* hyperfine gets five times as long as benchgate took over the smallest slowdown, and then a critical value
 * just above every one that harmless edits gave, so that it raises no more false alarms than benchgate. */
static void give_hyperfine_time(const Workload *workload, double seconds, unsigned runs) {
    Score nominal[2] = {0}, strict = {0};
    double highest = 0, statistics[MOST_RUNS];
    for (unsigned run = 0; run < runs; run++) {
        double t = 0;
        g_autofree char *harmless = head_name(0, run), *slowed = head_name(1, run);
        score(&nominal[0], try_hyperfine(workload, harmless, PATIENCE * seconds, &t));
        score(&nominal[1], try_hyperfine(workload, slowed, PATIENCE * seconds, &statistics[run]));
        highest = fmax(highest, t);
    }
    for (unsigned run = 0; run < runs; run++)
        score(&strict, (Attempt){.alarm = statistics[run] > highest, .seconds = nominal[1].seconds[run]});
    print_score(workload, "hyperfine, five times as long", 0, &nominal[0]);
    print_score(workload, "hyperfine, five times as long", workload->sizes[1], &nominal[1]);
    print_score(workload, "the same, held to no false alarm", workload->sizes[1], &strict);
}

/* Both tools get the same new pair of builds. */
static void run_trial(const Workload *workload, const char *binary, size_t size_index, Score *ours,
                      Score *theirs) {
    double t = 0;
    g_autofree char *head = head_name(size_index, ours->runs);
    make_side(workload, head, workload->sizes[size_index]);
    score(ours, try_benchgate(binary, workload, head, size_index > 0));
    score(theirs, workload->slowed_case ? try_compare_py(workload, head, size_index > 0)
                                        : try_hyperfine(workload, head, HYPERFINE_SECONDS, &t));
}

/* The tools and sizes take turns, so that all of them meet the same spells of noise. Harmless edits get twice
 * the trials. */
static void compare_on(const Workload *workload, const char *binary, unsigned runs, bool only_harmless,
                       GArray *curves) {
    Score ours[MOST_SIZES] = {0}, theirs[MOST_SIZES] = {0};
    size_t size_count = only_harmless ? 1 : workload->size_count;
    make_base(workload);
    for (unsigned run = 0; run < runs; run++) {
        run_trial(workload, binary, 0, &ours[0], &theirs[0]);
        for (size_t i = 0; i < size_count; i++)
            run_trial(workload, binary, i, &ours[i], &theirs[i]);
    }
    Curve pair[] = {{workload, "benchgate"}, {workload, workload->slowed_case ? "compare.py" : "hyperfine"}};
    for (size_t i = 0; i < 2 * size_count; i++) {
        Score *each = i % 2 ? &theirs[i / 2] : &ours[i / 2];
        pair[i % 2].rates[i / 2] = (double)each->alarms / each->runs;
        print_score(workload, pair[i % 2].tool, workload->sizes[i / 2], each);
    }
    g_array_append_vals(curves, pair, 2);
    if (!only_harmless && same(workload->name, "zlib"))
        give_hyperfine_time(workload, median_of(ours[1].seconds, runs), runs);
}

/* Every second run has a busy process beside it. Returns its id, or 0. */
static pid_t start_neighbour(unsigned run) {
    if (run % 2 == 0)
        return 0;
    pid_t pid = fork();
    if (pid < 0)
        g_error("cannot start a neighbour");
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (volatile unsigned spins = 0;; spins++)
        ;
}

static void end_neighbour(pid_t pid) {
    if (pid == 0)
        return;
    if (waitpid(pid, NULL, WNOHANG) != 0)
        g_error("the neighbour ended early");
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

/* The peer gets the same heads and neighbours as benchgate had, and five times as long. */
static char *give_peer_time(const Workload *workload, unsigned runs, Standing ours) {
    unsigned steps = peer_steps_for(workload, PATIENCE * ours.seconds);
    g_autoptr(GArray) trials = g_array_new(false, false, sizeof(PeerTrial));
    g_array_set_clear_func(trials, (GDestroyNotify)peer_trial_clear);
    for (unsigned run = 0; run < runs; run++) {
        g_autofree char *harmless = head_name(0, run), *slowed = head_name(1, run);
        pid_t neighbour = start_neighbour(run);
        PeerTrial trial = peer_trial_record(workload, harmless, slowed, steps);
        end_neighbour(neighbour);
        g_array_append_val(trials, trial);
    }
    return peer_trials_describe(workload, trials, ours);
}

/* Every run has a head of its own, for each size. */
static void gate_alone(const Workload *workload, const char *binary, const Options *options,
                       Score ours[MOST_SIZES]) {
    size_t size_count = options->only_harmless ? 1 : workload->size_count;
    make_base(workload);
    for (unsigned run = 0; run < options->runs; run++) {
        for (size_t i = 0; i < size_count; i++) {
            g_autofree char *head = head_name(i, run);
            make_side(workload, head, workload->sizes[i]);
            pid_t neighbour = start_neighbour(run);
            score(&ours[i], try_benchgate(binary, workload, head, i > 0));
            end_neighbour(neighbour);
        }
    }
    for (size_t i = 0; i < size_count; i++)
        print_score(workload, "benchgate", workload->sizes[i], &ours[i]);
}

/* The peer's table has other columns than the one being printed, so it is added to `later`. */
static void compare_on_harness(const Workload *workload, const char *binary, const Options *options,
                               GString *later) {
    Score ours[MOST_SIZES] = {0};
    unsigned runs = options->runs;
    gate_alone(workload, binary, options, ours);
    if (options->only_harmless || options->is_alone || !workload->peer)
        return;
    Standing standing = {(double)ours[1].alarms / runs, (double)ours[0].alarms / runs,
                         median_of(ours[1].seconds, runs)};
    g_autofree char *table = give_peer_time(workload, runs, standing);
    g_string_append_printf(later, "\n%s", table);
}

/* Returns the index of the first workload's name, or 0 if the arguments are wrong. */
static int read_options(int argc, char **argv, Options *options) {
    const char *option = argc > 3 ? argv[3] : "";
    options->has_defaults = same(option, "--defaults");
    options->only_harmless = options->has_defaults || same(option, "--harmless");
    options->is_alone = options->has_defaults || same(option, "--alone");
    int first_name = 4 + (options->only_harmless || options->is_alone);
    guint64 runs = 0;
    if (argc < first_name ||
        !g_ascii_string_to_unsigned(argv[first_name - 1], 10, 1, MOST_RUNS / 2, &runs, NULL))
        return 0;
    options->runs = runs;
    return first_name;
}

int main(int argc, char **argv) {
    Options options = {0};
    int first_name = read_options(argc, argv, &options);
    if (!first_name) {
        fputs("usage: peers BENCHGATE PLOT.svg [--harmless | --alone | --defaults] RUNS [WORKLOAD...]\n",
              stderr);
        return 2;
    }
    puts("| Workload | Slowdown | Tool | Alarms | Passed | Median seconds | Longest |\n|-|-:|-|-:|-:|-:|-:|");
    g_autoptr(GArray) curves = g_array_new(false, false, sizeof(Curve));
    g_autoptr(GString) later = g_string_new(NULL);
    for (const Workload *workload = workloads; workload->name; workload++) {
        if (argc > first_name && !strv_has(argv + first_name, workload->name))
            continue;
        if (workload->build || options.is_alone) {
            Workload settled = *workload;
            settled.threshold = options.has_defaults ? "5%" : workload->threshold;
            settled.budget = options.has_defaults ? "10m" : workload->budget;
            compare_on_harness(&settled, argv[1], &options, later);
            continue;
        }
        compare_on(workload, argv[1], options.runs, options.only_harmless, curves);
        if (options.only_harmless)
            continue;
        g_autofree char *svg = plot_curves(curves);
        if (!file_write(argv[2], svg, NULL))
            g_error("cannot write %s", argv[2]);
    }
    fputs(later->str, stdout);
    return 0;
}
