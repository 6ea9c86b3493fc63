#include "support/simulated_search.h"

typedef struct {
    const MadeUpHistory *history;
    GRand *random;
    size_t cursor;
} Bench;

static double run_process(Bench *bench, size_t commit) {
    const MadeUpHistory *history = bench->history;
    if (history->trace)
        return history->levels[commit] *
               g_array_index(history->trace, double, bench->cursor++ % history->trace->len);
    double radius = sqrt(-2 * log(1 - g_rand_double(bench->random)));
    return history->levels[commit] *
           exp(history->deviation * radius * sin(g_rand_double_range(bench->random, -G_PI, G_PI)));
}

static void run_batch(Bench *bench, const Probe *probe, Search *search) {
    Series batch;
    series_init(&batch, &(RowId){"", "case", "time", "s"}, BETTER_LOWER, ROLE_MEASURE);
    for (unsigned round = 0; round <= probe->rounds; round++) {
        Side first = g_rand_boolean(bench->random);
        for (int turn = 0; turn < 2; turn++) {
            Side side = turn ? !first : first;
            double value = run_process(bench, side == SIDE_BASE ? probe->low : probe->high);
            if (round == 0)
                batch.warm_up[side] = value;
            else
                series_add(&batch, side, (Sample){value});
        }
    }
    search_add(search, probe->low, probe->high, &batch, 0.1 * probe->rounds);
    series_clear(&batch);
}

Search *simulate_search(const MadeUpHistory *history, GRand *random, Expense *expense) {
    g_autoptr(Plan) plan = plan_new();
    RowRules rules = {plan->threshold, .better = BETTER_LOWER, .exact = history->is_exact, .gated = true};
    Search *search = search_new(
        history->last, (SearchOptions){rules, plan->false_alarm_rate, 1, plan->budget, history->max_rounds});
    Bench bench = {history, random, g_rand_int(random)};
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL);
    *expense = (Expense){0};
    for (Probe probe; search_next(search, &probe);) {
        size_t broken = isnan(history->levels[probe.low]) ? probe.low : probe.high;
        g_hash_table_add(built, GSIZE_TO_POINTER(probe.low));
        g_hash_table_add(built, GSIZE_TO_POINTER(probe.high));
        if (isnan(history->levels[broken])) {
            search_skip(search, broken);
            continue;
        }
        run_batch(&bench, &probe, search);
        expense->rounds += probe.rounds;
    }
    expense->built = g_hash_table_size(built);
    return search;
}

char *describe_steps(const Search *search) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < search->steps->len; i++) {
        const CommitRange *step = &g_array_index(search->steps, CommitRange, i);
        g_string_append_printf(text, "%s%s ", i ? ", " : "", step_kind_words[step->kind]);
        if (step->high - step->low > 1)
            g_string_append_printf(text, "%zu..", step->low);
        g_string_append_printf(text, "%zu", step->high);
    }
    return g_string_free(text, false);
}
