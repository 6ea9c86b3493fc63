#include "trend/steps.h"

#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/jumps.h"
#include "stats/summary.h"
#include "stats/trimmed.h"

/* A link borrows the noise of its track's other links, but a machine has quiet and noisy days, so all of them
 * together are trusted only as far as this many degrees of freedom. A link too short for its mean to be near
 * normal trusts them a third as far. */
enum { BORROWED_DEGREES = 12, FULL_ROUNDS = 60, POOLED_LINKS = 500 };

typedef struct {
    const Timeline *timeline;
    const Track *track;
    Terms terms;
    double rate;
    GArray *steps;
} Search;

double steps_mark_rate(const Timeline *timeline, unsigned least_commits) {
    double marks = 0;
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        marks += track_is_own(track) ? MAX(track->marks->len, least_commits) : 0;
    }
    return timeline->plan->false_alarm_rate / fmax(marks, 1);
}

bool steps_coincide(const HistoryStep *a, const HistoryStep *b, unsigned slack) {
    return (a->change > 0) == (b->change > 0) && a->before < b->after + slack && b->before < a->after + slack;
}

static unsigned position_of(const Search *search, size_t mark) {
    return timeline_commit(search->timeline, track_mark(search->track, mark)->commit)->position;
}

/* Whether a change that ends at mark `index` is large enough to tell anyone about. */
static bool matters(const Search *search, size_t index, double shift) {
    double after = track_mark(search->track, index)->value;
    bool is_past_floor = fabs(shift) >= SHIFT_INFINITE || fabs(after * expm1(-shift)) >= search->terms.floor;
    return fabs(shift) > log1p(search->terms.threshold) + 1e-6 && is_past_floor;
}

static bool spans_gap(const Timeline *timeline, const HistoryStep *step) {
    for (unsigned position = step->before + 1; position <= step->after; position++)
        if (timeline_commit(timeline, g_array_index(timeline->recorded, unsigned, position))->after_gap)
            return true;
    return false;
}

static void add_step(const Search *search, size_t from, size_t to, const Jump *jump, bool paired) {
    double margin = jump->error > 0 ? student_quantile(0.025, jump->degrees) * jump->error : 0;
    HistoryStep step = {
        .before = position_of(search, from),
        .after = position_of(search, to),
        .change = shift_to_change(jump->size, BETTER_LOWER),
        .low = shift_to_change(jump->size - margin, BETTER_LOWER),
        .high = shift_to_change(jump->size + margin, BETTER_LOWER),
        .worse = search->terms.better != BETTER_UNKNOWN && worse_sign(search->terms.better) * jump->size > 0,
        .paired = paired,
    };
    /* What changes between two jobs of one commit is not the code. */
    if (step.before >= step.after)
        return;
    /* Pruning keeps every step whole, so a link or a count across one of its gaps is a sum
     * of small changes. */
    if ((paired || jump->error == 0) && spans_gap(search->timeline, &step))
        return;
    for (size_t i = search->steps->len; i-- > 0;)
        if (steps_coincide(&g_array_index(search->steps, HistoryStep, i), &step, 0))
            return;
    g_array_append_val(search->steps, step);
}

/* The deviation of one round on a track, and the degrees of freedom that it lends. */
typedef struct {
    double usual,
        overall; /* the second includes the noisy spells, which a short link can meet and not notice */
    double degrees;
} RoundNoise;

static RoundNoise round_noise(const Track *track) {
    double variances[POOLED_LINKS], degrees = 0;
    size_t count = 0;
    for (size_t i = 0; i < track->marks->len && count < POOLED_LINKS;
         i += 1 + track->marks->len / POOLED_LINKS) {
        const Link *link = &track_mark(track, i)->links[ANCHOR_PREVIOUS];
        if (link->rounds == 0)
            continue;
        degrees += count > 0 ? trimmed_degrees(link->rounds) : 0;
        variances[count++] = link->error * link->error * link->rounds;
    }
    return (RoundNoise){sqrt(median_of(variances, count)), sqrt(mean_of(variances, count)),
                        fmin(degrees, BORROWED_DEGREES)};
}

/* The link of mark `index`, from the mark that it sets `from` to. Merges in quick succession are all linked
 * to the same commit, so what the one before already accounts for is taken off. */
static Link own_link(const Search *search, size_t index, unsigned *from) {
    const Mark *mark = track_mark(search->track, index);
    Link link = mark->links[ANCHOR_PREVIOUS];
    unsigned anchor = mark->anchors[ANCHOR_PREVIOUS], last = index - 1;
    *from = track_mark_of(search->timeline, search->track, index, anchor);
    while (last > 0 && track_mark(search->track, last)->commit == mark->commit)
        last--;
    if (*from == last)
        return link;
    Link between = track_chain(search->timeline, search->track, last, anchor);
    *from = between.rounds || *from == NO_INDEX ? last : *from;
    return between.rounds ? (Link){link.shift - between.shift, hypot(link.error, between.error), link.rounds}
                          : link;
}

static void find_in_links(const Search *search) {
    RoundNoise noise = round_noise(search->track);
    for (size_t i = 1; i < search->track->marks->len; i++) {
        unsigned from = 0;
        if (!track_mark(search->track, i)->links[ANCHOR_PREVIOUS].rounds)
            continue;
        Link link = own_link(search, i, &from);
        if (!matters(search, i, link.shift))
            continue;
        bool is_short = link.rounds < FULL_ROUNDS;
        double least = (is_short ? noise.overall : noise.usual) / sqrt(link.rounds);
        Jump jump = {i, link.shift, fmax(link.error, least),
                     trimmed_degrees(link.rounds) + (is_short ? noise.degrees / 3 : noise.degrees)};
        if (jump.error == 0 || 2 * student_tail(fabs(jump.size) / jump.error, jump.degrees) <= search->rate)
            add_step(search, from, i, &jump, true);
    }
}

/* An exact metric needs no test where it holds still on both sides of the change. */
static bool find_in_counts(const Search *search, const GArray *marks) {
    const unsigned *index = &g_array_index(marks, unsigned, 0);
    size_t changes = 0;
    for (size_t i = 1; i < marks->len; i++)
        changes +=
            track_mark(search->track, index[i])->value != track_mark(search->track, index[i - 1])->value;
    if (!search->terms.exact || 2 * changes > marks->len)
        return false;
    for (size_t i = 1; i < marks->len; i++) {
        double shift = shift_of_values(track_mark(search->track, index[i - 1])->value,
                                       track_mark(search->track, index[i])->value);
        if (matters(search, index[i], shift))
            add_step(search, index[i - 1], index[i], &(Jump){.size = shift}, false);
    }
    return true;
}

/* Jobs that measured nothing beside their commit can only be compared with others on the same hardware. */
static void find_in_values(const Search *search, unsigned machine) {
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < search->track->marks->len; i++) {
        const Mark *mark = track_mark(search->track, i);
        if (mark->machine == machine && !mark->links[ANCHOR_PREVIOUS].rounds)
            g_array_append_val(marks, i);
    }
    if (marks->len < 2 || find_in_counts(search, marks))
        return;
    const unsigned *index = &g_array_index(marks, unsigned, 0);
    g_autofree double *logs = g_new(double, marks->len);
    for (size_t i = 0; i < marks->len; i++) {
        double value = fabs(track_mark(search->track, index[i])->value);
        logs[i] = value > 0 ? log(value) : -2 * SHIFT_INFINITE;
    }
    double latest = fabs(track_mark(search->track, index[marks->len - 1])->value);
    JumpSearch terms = {search->rate, log1p(search->terms.threshold),
                        latest > 0 ? search->track->rounding / latest : 0};
    g_autoptr(GArray) jumps = jumps_find(logs, marks->len, &terms);
    for (size_t i = 0; i < jumps->len; i++) {
        Jump *jump = &g_array_index(jumps, Jump, i);
        jump->size *= track_mark(search->track, index[jump->at])->value < 0 ? -1 : 1;
        if (matters(search, index[jump->at], jump->size))
            add_step(search, index[jump->at - 1], index[jump->at], jump, false);
    }
}

static int by_commit(const void *a, const void *b) {
    unsigned first = ((const HistoryStep *)a)->after, second = ((const HistoryStep *)b)->after;
    return (first > second) - (first < second);
}

void steps_find(const Timeline *timeline, const Track *track, double rate, GArray *steps) {
    Search search = {timeline, track, terms_for(timeline->plan, &track->series), rate, steps};
    if (search.terms.ignored || !track_is_own(track))
        return;
    find_in_links(&search);
    for (unsigned machine = 0; machine < timeline->machines->len; machine++)
        find_in_values(&search, machine);
    g_array_sort(steps, by_commit);
}
