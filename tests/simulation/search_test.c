/* BENCHGATE_SIMULATION_SCALE=N runs N times as many bisections and prints the rates. BENCHGATE_TRACE names a
 * table whose first column, under a heading, is recorded times to use as the noise. */
#include <criterion/criterion.h>

#include "base/file.h"
#include "support/simulated_search.h"

enum { LONG = 256, SHORT = 64 };

static unsigned scaled(unsigned runs) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    return runs * (scale ? g_ascii_strtoull(scale, NULL, 10) : 1);
}

static GArray *read_trace(void) {
    const char *path = g_getenv("BENCHGATE_TRACE");
    if (!path)
        return NULL;
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, NULL);
    cr_assert(text, "cannot read %s", path);
    GArray *trace = g_array_new(false, false, sizeof(double));
    for (const char *line = strchr(text, '\n'); line && line[1]; line = strchr(line + 1, '\n')) {
        double value = g_ascii_strtod(line + 1, NULL);
        g_array_append_val(trace, value);
    }
    return trace;
}

static void set_from(double *levels, size_t first, size_t count, double level) {
    for (size_t i = first; i < count; i++)
        levels[i] = level;
}

typedef struct {
    unsigned runs, right, wrong, most_built;
    double rounds;
} Score;

/* Right is every culprit and nothing else. Wrong is an innocent commit, or a range that holds no culprit. */
static void score_search(const MadeUpHistory *history, const size_t *culprits, size_t count, GRand *random,
                         Score *score) {
    Expense expense;
    g_autoptr(Search) search = simulate_search(history, random, &expense);
    size_t named = 0;
    bool is_wrong = false;
    for (size_t i = 0; i < search->steps->len; i++) {
        const CommitRange *step = &g_array_index(search->steps, CommitRange, i);
        bool holds_one = false;
        for (size_t j = 0; j < count; j++)
            holds_one |= culprits[j] > step->low && culprits[j] <= step->high;
        named += holds_one && step->kind == STEP_CULPRIT;
        is_wrong |= !holds_one && step->kind != STEP_FIX;
    }
    *score = (Score){score->runs + 1, score->right + (named == count && !is_wrong), score->wrong + is_wrong,
                     MAX(score->most_built, expense.built), score->rounds + expense.rounds};
}

static void expect_score(const Score *score, const char *title) {
    if (g_getenv("BENCHGATE_SIMULATION_SCALE"))
        printf("%-28s right %5.1f%%, wrong %.1f%% of %u; at most %u built, %.0f rounds on average\n", title,
               100.0 * score->right / score->runs, 100.0 * score->wrong / score->runs, score->runs,
               score->most_built, score->rounds / score->runs);
    cr_expect_geq(score->right, 0.95 * score->runs, "%s: %u of %u right", title, score->right, score->runs);
    cr_expect_leq(score->wrong, 0.01 * score->runs, "%s: %u of %u wrong", title, score->wrong, score->runs);
}

Test(search, one_step_of_a_tenth_in_256_commits) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) trace = read_trace();
    for (unsigned max_rounds = 0; max_rounds <= 100; max_rounds += 100) {
        Score score = {0};
        while (score.runs < scaled(40)) {
            double levels[LONG];
            size_t culprit = g_rand_int_range(random, 1, LONG);
            set_from(levels, 0, LONG, 1);
            set_from(levels, culprit, LONG, 1.1);
            score_search(&(MadeUpHistory){levels, LONG - 1, 0.07, trace, max_rounds}, &culprit, 1, random,
                         &score);
        }
        expect_score(&score, max_rounds ? "one step, --max-rounds 100" : "one step");
    }
}

Test(search, two_steps_with_a_partial_fix_between_and_a_broken_commit) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) trace = read_trace();
    Score score = {0};
    while (score.runs < scaled(100)) {
        size_t places[4];
        for (size_t i = 0; i < 4; i++)
            places[i] = g_rand_int_range(random, 1, SHORT);
        size_t culprits[] = {places[0], places[2]}, broken = score.runs % 2 ? SHORT / 2 - 1 : places[3];
        if (places[0] >= places[1] || places[1] >= places[2] || broken == SHORT - 1 ||
            places[0] - broken < 2 || places[2] - broken < 2)
            continue;
        double levels[SHORT];
        set_from(levels, 0, SHORT, 850);
        set_from(levels, places[0], SHORT, 1400);
        set_from(levels, places[1], SHORT, 900);
        set_from(levels, places[2], SHORT, 3000);
        levels[broken] = NAN;
        score_search(&(MadeUpHistory){levels, SHORT - 1, 0.03, trace}, culprits, 2, random, &score);
    }
    expect_score(&score, "850, 1400, 900, 3000");
    cr_expect_leq(score.most_built, 28);
}

Test(search, hopeless_noise_names_no_innocent_commit) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    double levels[SHORT];
    set_from(levels, 0, SHORT, 1);
    set_from(levels, 41, SHORT, 1.1);
    Score score = {0};
    while (score.runs < 100)
        score_search(&(MadeUpHistory){levels, SHORT - 1, 0.25, .max_rounds = 12}, &(size_t){41}, 1, random,
                     &score);
    cr_expect_leq(score.wrong, 1);
    cr_expect_lt(score.right, 50);
    cr_expect_leq(score.most_built, 24);
}

static void expect_steps(MadeUpHistory history, const char *expected) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    Expense expense;
    g_autoptr(Search) search = simulate_search(&history, random, &expense);
    g_autofree char *steps = describe_steps(search);
    cr_expect_str_eq(steps, expected);
    cr_expect_eq(search->doubts->len, 0);
}

Test(search, says_why_a_range_is_left) {
    expect_steps((MadeUpHistory){(double[]){1, 1, NAN, NAN, 2, 2, 2}, 6, 0.01}, "broken 1..4");
    expect_steps((MadeUpHistory){(double[]){1, 1, 1, 1.035, 1.07}, 4, 0.002}, "gradual 2..4");
    expect_steps((MadeUpHistory){(double[]){1, 2}, 1, 0.01}, "culprit 1");
    expect_steps((MadeUpHistory){(double[]){1, 1.03}, 1, 0.01}, "");
}

Test(search, a_long_run_of_broken_commits_is_not_built_whole) {
    double levels[LONG];
    set_from(levels, 0, LONG, 1);
    set_from(levels, 20, LONG, NAN);
    set_from(levels, 230, LONG, 1);
    set_from(levels, 240, LONG, 2);
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    Score score = {0};
    score_search(&(MadeUpHistory){levels, LONG - 1, 0.01}, &(size_t){240}, 1, random, &score);
    cr_expect_eq(score.right, 1);
    cr_expect_lt(score.most_built, LONG / 4, "%u built", score.most_built);
}

Test(search, finds_a_slowdown_that_was_undone_in_full_if_it_lasted) {
    double levels[SHORT];
    set_from(levels, 0, SHORT, 1);
    set_from(levels, 3, SHORT, 1.5);
    set_from(levels, 11, SHORT, 1);
    set_from(levels, 50, SHORT, 1.2);
    expect_steps((MadeUpHistory){levels, SHORT - 1, 0.01}, "culprit 3, fix 11, culprit 50");
}

Test(search, finds_a_fix_and_a_new_slowdown_that_cancel_out_after_the_culprit) {
    expect_steps((MadeUpHistory){(double[]){1, 1, 1.5, 1.5, 1.5, 1, 1.5, 1.5, 1.5}, 8, 0.01},
                 "culprit 2, fix 5, culprit 6");
}

Test(search, counts_that_start_at_zero) {
    expect_steps((MadeUpHistory){(double[]){0, 0, 0, 3, 3, 4, 4}, 6, .is_exact = true},
                 "culprit 3, culprit 5");
}
