#include "judge/limits.h"

#include "judge/sequential.h"
#include "stats/distribution.h"
#include "stats/summary.h"

static const double clearing_rate = 0.05;

/* How far each sample of a side is past the limit, as log ratios. */
typedef struct {
    double *values;
    size_t count;
    bool is_certain; /* it is a count that has not varied */
} Excess;

static void excess_clear(Excess *excess) {
    g_free(excess->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excess, excess_clear)

/* A value on the limit is within it, and counts as well within so that `max: 0` can be settled. */
static double excess_of_value(double value, LimitCheck limit) {
    RowRules direction = {.better = limit.is_min ? BETTER_HIGHER : BETTER_LOWER};
    return fabs(value - limit.value) <= 1e-12 * limit.value
               ? -1
               : log_ratio_between((Sample){limit.value}, (Sample){value}, &direction).value;
}

/* A warm-up is traced, so only a count is taken from there. */
static Excess excess_of(const Series *series, Side side, const RowRules *rules, LimitCheck limit) {
    const GArray *samples = series_values(series, side);
    bool is_given = series->status[side] == STATUS_OK;
    Excess excess = {g_new0(double, samples->len + 1), is_given ? samples->len : 0, rules->exact};
    for (size_t i = 0; i < excess.count; i++) {
        excess.values[i] = excess_of_value(g_array_index(samples, Sample, i).value, limit);
        excess.is_certain &= excess.values[i] == excess.values[0];
    }
    if (is_given && excess.count == 0 && rules->exact && !isnan(series->warm_up[side]))
        excess.values[excess.count++] = excess_of_value(series->warm_up[side], limit);
    excess.is_certain &= excess.count > 0;
    return excess;
}

/* The median where a value of zero has made some infinite. */
static double centre_of(const Excess *excess) {
    for (size_t i = 0; i < excess->count; i++)
        if (fabs(excess->values[i]) >= LOG_RATIO_INFINITE)
            return median_of(excess->values, excess->count);
    return mean_of(excess->values, excess->count);
}

/* Whether `direction` times the values is surely above zero. It may be asked after every sample. The second
 * test is Markov's: at most one value in k can be k times the mean. So a few are enough if all are far
 * beyond. */
static bool is_surely_beyond(const Excess *excess, double direction, double rate) {
    Evalue evalue;
    evalue_start(&evalue);
    double least = INFINITY;
    for (size_t i = 0; i < excess->count; i++) {
        evalue_add(&evalue, direction * excess->values[i]);
        least = fmin(least, direction * excess->values[i]);
    }
    bool is_far = excess->count >= FEWEST_ROUNDS && excess->count * least >= -log(rate);
    return direction * centre_of(excess) > 0 && (excess->is_certain || is_far || evalue.peak * rate >= 1);
}

static bool is_grossly_beyond(const Excess *excess, double direction, double gross_change) {
    for (size_t i = 0; i < excess->count; i++)
        if (direction * excess->values[i] < log1p(gross_change))
            return false;
    return gross_change > 0 && excess->count > 0;
}

static bool is_cleared(const Excess *head, LimitTest test) {
    if (is_surely_beyond(head, -1, clearing_rate) || is_grossly_beyond(head, -1, test.gross_change))
        return true;
    if (test.gross_change == 0 || head->count < FEWEST_ROUNDS)
        return false;
    double error = fmax(sqrt(variance_of(head->values, head->count) / head->count), 1e-12);
    return centre_of(head) < 0 &&
           student_tail(-mean_of(head->values, head->count) / error, head->count - 1) <= clearing_rate;
}

static bool is_surely_worse(const Series *series, const Excess *base, const Excess *head, double rate) {
    size_t rounds = series->paired ? MIN(base->count, head->count) : 0;
    g_auto(Excess) gain = {g_new0(double, rounds + 1), rounds};
    for (size_t i = 0; i < rounds; i++)
        gain.values[i] = head->values[i] - base->values[i];
    return is_surely_beyond(&gain, 1, rate);
}

static LimitState state_of(const Series *series, const RowRules *rules, LimitCheck limit, LimitTest test) {
    g_auto(Excess) base = excess_of(series, SIDE_BASE, rules, limit),
                   head = excess_of(series, SIDE_HEAD, rules, limit);
    if (is_cleared(&head, test))
        return LIMIT_WITHIN;
    if (centre_of(&base) > 0)
        return centre_of(&head) > 0 ? LIMIT_ALREADY_PAST : LIMIT_WITHIN;
    bool is_gross = !series->paired && is_grossly_beyond(&head, 1, test.gross_change);
    bool is_due_to_head = series->status[SIDE_BASE] != STATUS_OK ||
                          is_surely_beyond(&base, -1, test.rate / 2) ||
                          is_surely_worse(series, &base, &head, test.rate / 2);
    return is_gross || (is_due_to_head && is_surely_beyond(&head, 1, test.rate)) ? LIMIT_CROSSED
                                                                                 : LIMIT_UNSURE;
}

LimitCheck limit_check(const Series *series, const RowRules *rules, LimitTest test) {
    static const int urgency[] = {
        [LIMIT_WITHIN] = 1, [LIMIT_ALREADY_PAST] = 2, [LIMIT_UNSURE] = 3, [LIMIT_CROSSED] = 4};
    const Limit *limits[] = {rules->max, rules->min};
    LimitCheck worst = {0};
    for (size_t i = 0; series->status[SIDE_HEAD] == STATUS_OK && i < G_N_ELEMENTS(limits); i++) {
        if (!limits[i])
            continue;
        LimitCheck check = {.value = limits[i]->value, .is_min = i > 0};
        check.state = state_of(series, rules, check, test);
        worst = urgency[check.state] > urgency[worst.state] ? check : worst;
    }
    return worst;
}

/* What was accepted becomes the limit, with the threshold as room. */
static bool is_within_acceptance(const RowRules *rules, LimitTest test, const Comparison *row) {
    double accepted = row->accepted.past_limit, room = 1 + rules->threshold + 1e-3;
    Limit moved = {row->limit.is_min ? accepted / room : accepted * room};
    RowRules after = *rules;
    *(row->limit.is_min ? &after.min : &after.max) = &moved;
    return !isnan(accepted) && limit_check(&row->series, &after, test).state != LIMIT_CROSSED;
}

void limit_weigh(const RowRules *rules, LimitTest test, Comparison *row) {
    LimitCheck *limit = &row->limit;
    *limit = limit_check(&row->series, rules, test);
    /* The layouts have shown that the sides differ only by luck. */
    if (row->caveats & CAVEAT_MOVED && limit->state == LIMIT_CROSSED)
        limit->state = LIMIT_UNSURE;
    bool is_past = limit->state == LIMIT_CROSSED || limit->state == LIMIT_UNSURE;
    if (is_past && is_within_acceptance(rules, test, row)) {
        limit->state = LIMIT_ACCEPTED;
        row->verdict = row->blocking || row->doubtful ? row->verdict : VERDICT_ACCEPTED;
    }
    row->blocking |= limit->state == LIMIT_CROSSED;
    row->doubtful = !row->blocking && (row->doubtful || limit->state == LIMIT_UNSURE);
}
