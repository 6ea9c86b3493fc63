#include "trend/steps.h"

#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/jumps.h"
#include "stats/summary.h"

/* A paired change borrows its noise from the series' other paired changes. A machine has quiet and noisy
 * days, so together they count for at most BORROWED_DEGREES degrees of freedom. They count for a third of
 * that when the change has too few rounds for its mean to be near normal. */
enum { BORROWED_DEGREES = 12, FULL_ROUNDS = 60, POOLED_CHANGES = 500 };

typedef struct {
    const Timeline *timeline;
    const RecordedSeries *recorded;
    RowRules rules;
    double rate;
    GArray *steps;
} Search;

double steps_point_rate(const Timeline *timeline, unsigned least_commits) {
    double points = 0;
    for (size_t i = 0; i < timeline->series->len; i++) {
        const RecordedSeries *recorded = timeline->series->pdata[i];
        points += recorded_is_own(recorded) ? MAX(recorded->points->len, least_commits) : 0;
    }
    return timeline->plan->false_alarm_rate / fmax(points, 1);
}

bool steps_coincide(const HistoryStep *a, const HistoryStep *b, unsigned slack) {
    return (a->change > 0) == (b->change > 0) && a->before < b->after + slack && b->before < a->after + slack;
}

static unsigned position_of(const Search *search, size_t point) {
    return timeline_commit(search->timeline, recorded_point(search->recorded, point)->commit)->position;
}

/* Whether a change that ends at point `index` is large enough to tell anyone about. */
static bool matters(const Search *search, size_t index, double log_ratio) {
    double after = recorded_point(search->recorded, index)->value;
    bool is_past_floor =
        fabs(log_ratio) >= LOG_RATIO_INFINITE || fabs(after * expm1(-log_ratio)) >= search->rules.floor;
    return fabs(log_ratio) > log1p(search->rules.threshold) + 1e-6 && is_past_floor;
}

static bool spans_pruned_records(const Timeline *timeline, const HistoryStep *step) {
    for (unsigned position = step->before + 1; position <= step->after; position++)
        if (timeline_commit(timeline, g_array_index(timeline->positions, unsigned, position))->after_gap)
            return true;
    return false;
}

static void add_step(const Search *search, size_t from, size_t to, const Jump *jump, bool paired) {
    double margin = jump->error > 0 ? student_quantile(0.025, jump->degrees) * jump->error : 0;
    HistoryStep step = {
        .before = position_of(search, from),
        .after = position_of(search, to),
        .change = log_ratio_to_change(jump->size, BETTER_LOWER),
        .low = log_ratio_to_change(jump->size - margin, BETTER_LOWER),
        .high = log_ratio_to_change(jump->size + margin, BETTER_LOWER),
        .worse = search->rules.better != BETTER_UNKNOWN && worse_sign(search->rules.better) * jump->size > 0,
        .paired = paired,
    };
    /* What changes between two jobs of one commit is not the code. */
    if (step.before >= step.after)
        return;
    /* Pruning keeps the records on both sides of every step. So across pruned records, a paired change or a
     * change in a count is only a sum of small changes. */
    if ((paired || jump->error == 0) && spans_pruned_records(search->timeline, &step))
        return;
    for (size_t i = search->steps->len; i-- > 0;)
        if (steps_coincide(&g_array_index(search->steps, HistoryStep, i), &step, 0))
            return;
    g_array_append_val(search->steps, step);
}

/* The deviation of one round on a series, and the degrees of freedom that it lends. */
typedef struct {
    double usual;   /* from the median variance */
    double overall; /* from the mean, so with the noisy spells that a short measurement can meet unawares */
    double degrees;
} RoundNoise;

static RoundNoise round_noise(const RecordedSeries *recorded) {
    double variances[POOLED_CHANGES], degrees = 0;
    size_t count = 0;
    for (size_t i = 0; i < recorded->points->len && count < POOLED_CHANGES;
         i += 1 + recorded->points->len / POOLED_CHANGES) {
        const PairedChange *paired = &recorded_point(recorded, i)->changes[REFERENCE_PREVIOUS];
        if (paired->rounds == 0)
            continue;
        degrees += count > 0 ? trimmed_degrees(paired->rounds) : 0;
        variances[count++] = paired->error * paired->error * paired->rounds;
    }
    return (RoundNoise){sqrt(median_of(variances, count)), sqrt(mean_of(variances, count)),
                        fmin(degrees, BORROWED_DEGREES)};
}

/* The paired change that ends at point `index`; `from` gets the point where it starts. Merges in quick
 * succession are all measured against the same commit, so the earlier merges' part is subtracted. */
static PairedChange own_change(const Search *search, size_t index, unsigned *from) {
    const RecordedValue *point = recorded_point(search->recorded, index);
    PairedChange paired = point->changes[REFERENCE_PREVIOUS];
    unsigned reference = point->references[REFERENCE_PREVIOUS], last = index - 1;
    *from = recorded_point_of(search->timeline, search->recorded, index, reference);
    while (last > 0 && recorded_point(search->recorded, last)->commit == point->commit)
        last--;
    if (*from == last)
        return paired;
    PairedChange between = recorded_chain(search->timeline, search->recorded, last, reference);
    if (between.rounds || *from == NO_INDEX)
        *from = last;
    if (!between.rounds)
        return paired;
    return (PairedChange){paired.log_ratio - between.log_ratio, hypot(paired.error, between.error),
                          paired.rounds};
}

static void find_in_changes(const Search *search) {
    RoundNoise noise = round_noise(search->recorded);
    for (size_t i = 1; i < search->recorded->points->len; i++) {
        unsigned from = 0;
        if (!recorded_point(search->recorded, i)->changes[REFERENCE_PREVIOUS].rounds)
            continue;
        PairedChange paired = own_change(search, i, &from);
        if (!matters(search, i, paired.log_ratio))
            continue;
        bool is_short = paired.rounds < FULL_ROUNDS;
        double least = (is_short ? noise.overall : noise.usual) / sqrt(paired.rounds);
        Jump jump = {i, paired.log_ratio, fmax(paired.error, least),
                     trimmed_degrees(paired.rounds) + (is_short ? noise.degrees / 3 : noise.degrees)};
        if (jump.error == 0 || 2 * student_tail(fabs(jump.size) / jump.error, jump.degrees) <= search->rate)
            add_step(search, from, i, &jump, true);
    }
}

/* An exact metric needs no test where it holds still on both sides of the change. */
static bool find_in_counts(const Search *search, const GArray *points) {
    const unsigned *index = &g_array_index(points, unsigned, 0);
    size_t changes = 0;
    for (size_t i = 1; i < points->len; i++)
        changes += recorded_point(search->recorded, index[i])->value !=
                   recorded_point(search->recorded, index[i - 1])->value;
    if (!search->rules.exact || 2 * changes > points->len)
        return false;
    for (size_t i = 1; i < points->len; i++) {
        double log_ratio = log_ratio_of_values(recorded_point(search->recorded, index[i - 1])->value,
                                               recorded_point(search->recorded, index[i])->value);
        if (matters(search, index[i], log_ratio))
            add_step(search, index[i - 1], index[i], &(Jump){.size = log_ratio}, false);
    }
    return true;
}

/* A job with no paired change can be compared only with other jobs on the same class of machine. */
static void find_in_values(const Search *search, unsigned machine) {
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < search->recorded->points->len; i++) {
        const RecordedValue *point = recorded_point(search->recorded, i);
        if (point->machine == machine && !point->changes[REFERENCE_PREVIOUS].rounds)
            g_array_append_val(points, i);
    }
    if (points->len < 2 || find_in_counts(search, points))
        return;
    const unsigned *index = &g_array_index(points, unsigned, 0);
    g_autofree double *logs = g_new(double, points->len);
    for (size_t i = 0; i < points->len; i++) {
        double value = fabs(recorded_point(search->recorded, index[i])->value);
        logs[i] = value > 0 ? log(value) : -2 * LOG_RATIO_INFINITE;
    }
    double latest = fabs(recorded_point(search->recorded, index[points->len - 1])->value);
    JumpSearch rules = {search->rate, log1p(search->rules.threshold),
                        latest > 0 ? search->recorded->rounding / latest : 0};
    g_autoptr(GArray) jumps = jumps_find(logs, points->len, &rules);
    for (size_t i = 0; i < jumps->len; i++) {
        Jump *jump = &g_array_index(jumps, Jump, i);
        jump->size *= recorded_point(search->recorded, index[jump->at])->value < 0 ? -1 : 1;
        if (matters(search, index[jump->at], jump->size))
            add_step(search, index[jump->at - 1], index[jump->at], jump, false);
    }
}

static int by_commit(const void *a, const void *b) {
    unsigned first = ((const HistoryStep *)a)->after, second = ((const HistoryStep *)b)->after;
    return (first > second) - (first < second);
}

void steps_find(const Timeline *timeline, const RecordedSeries *recorded, double rate, GArray *steps) {
    Search search = {timeline, recorded, rules_for_row(timeline->plan, &recorded->series), rate, steps};
    if (search.rules.ignored || !recorded_is_own(recorded))
        return;
    find_in_changes(&search);
    for (unsigned machine = 0; machine < timeline->machines->len; machine++)
        find_in_values(&search, machine);
    g_array_sort(steps, by_commit);
}
