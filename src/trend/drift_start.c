#include "trend/drift_start.h"

#include "judge/log_ratio.h"

static unsigned commit_at(const Timeline *timeline, size_t position) {
    return g_array_index(timeline->positions, unsigned, position);
}

static const char *id_at(const Timeline *timeline, size_t position) {
    return timeline_commit(timeline, commit_at(timeline, position))->id;
}

/* The first record since the last release that the first `count` records have seen. A shallow clone may know
 * a commit's tag but not its ancestors, so then the order of the records has to tell. */
static DriftStart start_among(const Timeline *timeline, size_t count) {
    const Lineage *lineage = timeline->lineage;
    DriftStart start = {.commit = timeline->positions->len ? commit_at(timeline, 0) : NO_INDEX};
    for (size_t position = 0; lineage && position < count; position++) {
        const char *own = g_hash_table_lookup(lineage->releases, id_at(timeline, position));
        const char *last = own ? own : g_hash_table_lookup(lineage->last_releases, id_at(timeline, position));
        if (last && !same(last, start.release))
            start = (DriftStart){false, commit_at(timeline, position), last,
                                 own ? START_AT_RELEASE : START_AFTER_RELEASE};
    }
    return start;
}

DriftStart drift_start_of_change(const Timeline *timeline, const char *pin) {
    if (pin || timeline->plan->pin)
        return (DriftStart){true, timeline_commit_index(timeline, pin)};
    size_t count = timeline->positions->len;
    DriftStart start = start_among(timeline, count);
    const char *newest = timeline->lineage ? timeline->lineage->newest : NULL;
    if (count > 0 && newest && !same(newest, start.release))
        return (DriftStart){false, commit_at(timeline, count - 1), newest, START_BEFORE_RELEASE};
    return start;
}

DriftStart drift_start_of_history(const Timeline *timeline, const char *pin) {
    if (pin || timeline->plan->pin)
        return drift_start_of_change(timeline, pin);
    size_t count = timeline->positions->len;
    return count < 2 ? (DriftStart){.commit = NO_INDEX} : start_among(timeline, count - 1);
}

char *drift_start_describe(const Timeline *timeline, const DriftStart *start) {
    if (start->is_pinned)
        return timeline->plan->pin ? g_strdup_printf("the pin `%s`", timeline->plan->pin) : NULL;
    if (start->commit == NO_INDEX)
        return NULL;
    const TimelineCommit *commit = timeline_commit(timeline, start->commit);
    if (start->release && start->place == START_AT_RELEASE)
        return g_strdup_printf("the release `%s`", start->release);
    if (start->release && start->place == START_BEFORE_RELEASE)
        return g_strdup_printf("`%.7s` (the last record before the release `%s`)", commit->id,
                               start->release);
    /* Records that are out of reach may lie between a release and the oldest one here. */
    if (start->release && commit->position > 0)
        return g_strdup_printf("`%.7s` (the first record after the release `%s`)", commit->id,
                               start->release);
    return g_strdup_printf("`%.7s` (the oldest record in reach)", commit->id);
}

static unsigned position_of_point(const Timeline *timeline, const RecordedSeries *recorded, size_t index) {
    return timeline_commit(timeline, recorded_point(recorded, index)->commit)->position;
}

/* The oldest point, from `first` on, of the chain of paired changes that ends at the last one. */
static size_t root_of_chain(const Timeline *timeline, const RecordedSeries *recorded, size_t first) {
    for (size_t index = recorded->points->len - 1;;) {
        const RecordedValue *point = recorded_point(recorded, index);
        unsigned from =
            point->changes[REFERENCE_PREVIOUS].rounds
                ? recorded_point_of(timeline, recorded, index, point->references[REFERENCE_PREVIOUS])
                : NO_INDEX;
        if (from == NO_INDEX || from < first)
            return index;
        index = from;
    }
}

static size_t first_on_last_machine(const RecordedSeries *recorded, size_t first) {
    unsigned machine = recorded_point(recorded, recorded->points->len - 1)->machine;
    while (recorded_point(recorded, first)->machine != machine)
        first++;
    return first;
}

static SeriesDrift drift_from_point(const Timeline *timeline, const RecordedSeries *recorded, size_t index) {
    unsigned commit = recorded_point(recorded, index)->commit;
    return (SeriesDrift){drift_of_recorded(timeline, recorded, commit), commit};
}

SeriesDrift drift_since(const Timeline *timeline, const RecordedSeries *recorded, const DriftStart *start) {
    if (start->is_pinned || start->commit == NO_INDEX)
        return (SeriesDrift){drift_of_recorded(timeline, recorded, start->commit), start->commit};
    unsigned position = timeline_commit(timeline, start->commit)->position;
    size_t first = 0, count = recorded->points->len;
    while (first < count && position_of_point(timeline, recorded, first) < position)
        first++;
    if (first == count)
        return (SeriesDrift){drift_of_recorded(timeline, recorded, NO_INDEX), NO_INDEX};
    SeriesDrift found = drift_from_point(timeline, recorded, first);
    if (!isnan(found.drift.error))
        return found;
    /* A shorter stretch that can be tested is worth more than a longer one that cannot. */
    size_t root = root_of_chain(timeline, recorded, first), alike = first_on_last_machine(recorded, first);
    const size_t later[] = {MIN(root, alike), MAX(root, alike)};
    for (size_t i = 0; i < G_N_ELEMENTS(later) && isnan(found.drift.error); i++) {
        SeriesDrift other = drift_from_point(timeline, recorded, later[i]);
        bool is_empty = other.from == recorded_point(recorded, count - 1)->commit;
        if (isnan(found.drift.log_ratio) || (!isnan(other.drift.error) && !is_empty))
            found = other;
    }
    return found;
}

double drift_in_single_commits(const Timeline *timeline, const GArray *steps, unsigned from) {
    double sum = 0;
    for (size_t i = 0; from != NO_INDEX && i < steps->len; i++) {
        const HistoryStep *step = &g_array_index(steps, HistoryStep, i);
        if (step->before >= timeline_commit(timeline, from)->position && step->after == step->before + 1 &&
            timeline_follows_directly(timeline, step->after))
            sum += CLAMP(log1p(step->change), -LOG_RATIO_INFINITE, LOG_RATIO_INFINITE);
    }
    return sum;
}

Drift drift_without(Drift drift, double known, Better better) {
    if (worse_sign(better) * known > 0)
        drift.log_ratio -= known;
    return drift;
}
