/* A range is halved whenever its ends differ, in either direction and by as little as T/2: a slowdown and
 * a partial fix together may show as no more than that. Only the gate's own test names a step. */
#include "bisect/search.h"

#include "stats/distribution.h"
#include "stats/summary.h"

/* The gate's last look is made for one use. Here it follows every batch, so each use gets a part of the rate.
 * Batches grow by half, so there are seldom more than ten. */
static const double interim_share = 0.05, final_share = 0.5;

/* A change just under T could never be told from T itself, so "small" is tested against a little more. */
static const double small_margin = 1.15, small_evidence = 100;

static CommitPair *pair_new(const Series *model) {
    CommitPair *pair = g_new0(CommitPair, 1);
    series_init(&pair->series, &model->id, model->better, model->role);
    pair->series.paired = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        pair->series.status[side] = STATUS_OK;
        pair->series.warm_up[side] = model->warm_up[side];
    }
    return pair;
}

static void pair_free(CommitPair *pair) {
    series_clear(&pair->series);
    g_free(pair);
}

static SequentialTest test_of(const CommitPair *pair, RowRules rules, double rate) {
    SequentialTest test;
    sequential_start(&test, &pair->series, rules, rate);
    sequential_update(&test);
    return test;
}

static Verdict verdict_at(SequentialTest test, double share) {
    Verdict early = sequential_verdict(&test);
    test.row_rate *= share;
    return early == VERDICT_INCONCLUSIVE ? paired_verdict(&test, &(Pool){0}) : early;
}

/* An e-value needs half a dozen rounds however plain the change is, which a slow benchmark cannot spare. A
 * false movement costs a build and never a verdict, so Student's test may stand in. */
static double student_evidence(const double *log_ratios, size_t count) {
    if (count < FEWEST_ROUNDS)
        return 0;
    double error = fmax(sqrt(variance_of(log_ratios, count) / count), 1e-12);
    return 0.1 / fmax(student_tail(fabs(mean_of(log_ratios, count)) / error, count - 1.0), 1e-12);
}

static void weigh(CommitPair *pair, const SequentialTest *test) {
    size_t count = test->rounds, trimmed = count / 4;
    g_autofree double *log_ratios = sequential_log_ratios(test);
    double limit = pair->limit = test->limit;
    bool is_fixed = test->rules.exact && !test->varies && count >= 2;
    double up = evalue_beyond(log_ratios, count, 1, 0), down = evalue_beyond(log_ratios, count, -1, 0);
    pair->movement = is_fixed ? INFINITY : fmax((up + down) / 2, student_evidence(log_ratios, count));
    pair->flatness = is_fixed ? INFINITY
                              : fmin(evalue_beyond(log_ratios, count, 1, -limit),
                                     evalue_beyond(log_ratios, count, -1, -limit));
    pair->is_small =
        sequential_estimate(test) <= limit + 1e-12 &&
        (is_fixed || evalue_beyond(log_ratios, count, -1, -small_margin * limit) >= small_evidence);
    sort_numbers(log_ratios, count);
    pair->centre = mean_of(log_ratios + trimmed, count - 2 * trimmed);
}

/* Takes in a paired batch, and judges all rounds so far at the false-alarm rate `rate`. */
static void pair_add(CommitPair *pair, const Series *batch, double seconds, RowRules rules, double rate) {
    pair->seconds += seconds;
    pair->batches++;
    series_extend(&pair->series, batch);
    SequentialTest test = test_of(pair, rules, rate);
    if (test.rounds == 0)
        return;
    weigh(pair, &test);
    pair->verdict = verdict_at(test, interim_share);
    pair->last_verdict = verdict_at(test, final_share);
}

typedef enum { PAIR_UNCLEAR, PAIR_FLAT, PAIR_MOVED } PairShape;

/* The line between the two shapes lies at T/2, so that a step of T is seen as surely as no step is. */
static PairShape pair_shape(const CommitPair *pair, double movement_needed, double flatness_needed) {
    if (fabs(pair->centre) > pair->limit / 2)
        return pair->movement >= movement_needed ? PAIR_MOVED : PAIR_UNCLEAR;
    return pair->flatness >= flatness_needed ? PAIR_FLAT : PAIR_UNCLEAR;
}

void pair_describe(const CommitPair *pair, RowRules rules, Comparison *row) {
    SequentialTest test = test_of(pair, rules, 1);
    row->better = rules.better;
    row->rounds = test.rounds;
    row->base = typical_value(&pair->series, SIDE_BASE);
    row->head = typical_value(&pair->series, SIDE_HEAD);
    row->change = row->base != 0 ? row->head / row->base - 1 : NAN;
    paired_describe(&test, &(Pool){0}, row);
}

enum {
    /* A slowdown that is later undone in full leaves the ends alike, so flat ranges are halved too, until
     * none is longer than this share of the line, or this many commits. */
    COARSE_PARTS = 8,
    SHORT_RANGE = 8,
    /* Ten rounds can settle a quiet pair. Where rounds are slow, another batch beats spare rounds. */
    QUICK_BATCH = 10,
    SLOW_BATCH = 4,
    MOST_BATCHES = 30,
};
static const double slow_round_seconds = 1;

/* Wrongly seeing a change wastes a build, but wrongly seeing none may lose a culprit, so that takes more
 * evidence. */
static const double movement_needed = 20;

typedef struct {
    double flatness;  /* the evidence needed */
    double allowance; /* times the budget and the most rounds */
} Effort;

static const Effort usual = {50, 1}, thorough = {1000, 4};

typedef struct {
    Search *search;
    Probe *probe;
    bool waits; /* for the probe; nothing else that the walk finds then counts */
} Walk;

/* What was found in a range of commits. */
typedef struct {
    bool has_worse, has_better, is_noisy;
} RangeResult;

Search *search_new(size_t last, SearchOptions options) {
    Search *search = g_new(Search, 1);
    *search = (Search){
        .options = options,
        .last = last,
        .is_skipped = g_new0(bool, last + 1),
        .is_suspect = g_new0(bool, last + 1),
        .pairs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pair_free),
        .steps = g_array_new(false, false, sizeof(CommitRange)),
        .doubts = g_array_new(false, false, sizeof(CommitRange)),
    };
    return search;
}

void search_free(Search *search) {
    if (!search)
        return;
    g_free(search->is_skipped);
    g_free(search->is_suspect);
    g_hash_table_unref(search->pairs);
    g_array_unref(search->steps);
    g_array_unref(search->doubts);
    g_free(search);
}

static gpointer key_of(const Search *search, size_t low, size_t high) {
    return GSIZE_TO_POINTER(low * (search->last + 1) + high);
}

CommitPair *search_pair(const Search *search, size_t low, size_t high) {
    return g_hash_table_lookup(search->pairs, key_of(search, low, high));
}

void search_add(Search *search, size_t low, size_t high, const Series *batch, double seconds) {
    CommitPair *pair = search_pair(search, low, high);
    if (!pair)
        g_hash_table_insert(search->pairs, key_of(search, low, high), pair = pair_new(batch));
    pair_add(pair, batch, seconds, search->options.rules, search->options.rate);
    search->round_seconds = seconds / MAX(1, series_count(batch, SIDE_HEAD));
}

void search_skip(Search *search, size_t commit) {
    search->is_skipped[commit] = true;
}

bool search_suspect(Search *search, size_t commit) {
    bool is_new = !search->is_suspect[commit];
    search->is_suspect[commit] = true;
    return is_new;
}

/* Asks for another batch, unless the pair has had its allowance. */
static void ask(Walk *walk, size_t low, size_t high, Effort effort) {
    const Search *search = walk->search;
    const CommitPair *pair = search_pair(search, low, high);
    double had = pair ? series_count(&pair->series, SIDE_HEAD) : 0;
    double room = search->options.max_rounds ? effort.allowance * search->options.max_rounds - had : INFINITY;
    if (pair && pair->seconds > 0)
        room = fmin(room, had * (effort.allowance * search->options.budget / pair->seconds - 1));
    if (walk->waits || (pair && (room < 1 || pair->batches >= MOST_BATCHES)))
        return;
    double batch = fmax(search->round_seconds > slow_round_seconds ? SLOW_BATCH : QUICK_BATCH, had / 2);
    *walk->probe = (Probe){low, high, fmax(FEWEST_ROUNDS, fmin(batch, room))};
    walk->waits = true;
}

static PairShape shape_of(Walk *walk, size_t low, size_t high, Effort effort) {
    const CommitPair *pair = search_pair(walk->search, low, high);
    PairShape shape =
        pair ? pair_shape(pair, movement_needed * walk->search->options.rows, effort.flatness) : PAIR_UNCLEAR;
    if (shape == PAIR_UNCLEAR)
        ask(walk, low, high, effort);
    return shape;
}

/* Whether the pair differs by more than the threshold. A fix is not worth an unusual effort. */
static Verdict confirm(Walk *walk, size_t low, size_t high) {
    const CommitPair *pair = search_pair(walk->search, low, high);
    if (pair && (pair->verdict == VERDICT_REGRESSED || pair->verdict == VERDICT_IMPROVED))
        return pair->verdict;
    if (pair && pair->is_small && pair->centre >= -pair->limit)
        return VERDICT_UNCHANGED;
    ask(walk, low, high, pair && pair->centre < 0 ? usual : thorough);
    if (!pair)
        return VERDICT_INCONCLUSIVE;
    return pair->last_verdict == VERDICT_INCONCLUSIVE && pair->is_small ? VERDICT_UNCHANGED
                                                                        : pair->last_verdict;
}

static bool has_skipped(const Search *search, size_t after, size_t before) {
    return memchr(search->is_skipped + after + 1, true, before - after - 1) != NULL;
}

/* The middle, or failing that a commit ever nearer to an end. Broken commits come in runs, so in a long
 * range those between two broken ones are not tried. 0 if none is left. */
static size_t choose_split(const Search *search, size_t low, size_t high) {
    static const size_t sixty_fourths[] = {32, 16, 48, 8, 56, 24, 40, 4, 60, 2, 62, 0, 64};
    for (size_t i = 0; high - low > 1 && i < G_N_ELEMENTS(sixty_fourths); i++) {
        size_t commit = CLAMP(low + (high - low) * sixty_fourths[i] / 64, low + 1, high - 1);
        bool is_hopeless = i > 0 && high - low > SHORT_RANGE && !search_pair(search, low, commit) &&
                           has_skipped(search, low, commit) && has_skipped(search, commit, high);
        if (!search->is_skipped[commit] && !is_hopeless)
            return commit;
    }
    return 0;
}

/* The commit that parts the range's first suspect from what follows it, or else from its parent; or 0. */
static size_t split_at_suspect(const Search *search, size_t low, size_t high) {
    for (size_t commit = low + 1; high - low > 1 && commit <= high; commit++) {
        size_t split = MIN(commit, high - 1);
        if (search->is_suspect[commit])
            return search->is_skipped[split] ? choose_split(search, low, high) : split;
    }
    return 0;
}

static void record(Walk *walk, GArray *list, size_t low, size_t high, StepKind kind) {
    g_array_append_val(list, ((CommitRange){low, high, kind, search_pair(walk->search, low, high)}));
}

/* Names the range itself, when no part of it has been named. Doubts from `first_doubt` on lie inside it. */
static RangeResult settle(Walk *walk, size_t low, size_t high, StepKind kind, size_t first_doubt) {
    Search *search = walk->search;
    Verdict verdict = confirm(walk, low, high);
    if (verdict == VERDICT_REGRESSED || verdict == VERDICT_INCONCLUSIVE)
        g_array_set_size(search->doubts, first_doubt);
    if (verdict == VERDICT_INCONCLUSIVE)
        record(walk, search->doubts, low, high, STEP_NOISY);
    else if (verdict != VERDICT_UNCHANGED)
        record(walk, search->steps, low, high, verdict == VERDICT_IMPROVED ? STEP_FIX : kind);
    return (RangeResult){verdict == VERDICT_REGRESSED, verdict == VERDICT_IMPROVED,
                         verdict == VERDICT_INCONCLUSIVE};
}

static bool leans(const Walk *walk, size_t low, size_t high) {
    const CommitPair *pair = search_pair(walk->search, low, high);
    return pair && fabs(pair->centre) > pair->limit / 2;
}

static void read_halves(Walk *walk, const size_t ends[3], PairShape whole, PairShape shapes[2]) {
    shapes[0] = shape_of(walk, ends[0], ends[1], usual);
    /* If the first commit equals both the middle and the last, those two are equal as well. */
    bool is_implied = whole == PAIR_FLAT && shapes[0] == PAIR_FLAT;
    shapes[1] = is_implied ? PAIR_FLAT : shape_of(walk, ends[1], ends[2], usual);
    bool is_lost = whole == PAIR_MOVED && shapes[0] != PAIR_MOVED && shapes[1] != PAIR_MOVED;
    for (int half = 0; half < 2; half++)
        if (is_lost || (shapes[half] == PAIR_UNCLEAR && leans(walk, ends[half], ends[half + 1])))
            shapes[half] = shape_of(walk, ends[half], ends[half + 1], thorough);
}

static RangeResult explore(Walk *walk, size_t low, size_t high, PairShape shape) {
    Search *search = walk->search;
    size_t first_doubt = search->doubts->len, split = choose_split(search, low, high);
    bool is_long = high - low > MAX(SHORT_RANGE, (search->last + COARSE_PARTS - 1) / COARSE_PARTS);
    if (walk->waits)
        return (RangeResult){0};
    if (shape != PAIR_MOVED && !(is_long && split)) {
        const CommitPair *pair = search_pair(search, low, high);
        bool is_open = shape == PAIR_UNCLEAR && !pair->is_small;
        StepKind kind = high - low == 1 ? STEP_CULPRIT : STEP_NOISY;
        if (is_open)
            return settle(walk, low, high, kind, first_doubt);
        if (!(split = split_at_suspect(search, low, high)))
            return (RangeResult){0};
    }
    if (!split)
        return settle(walk, low, high, high - low == 1 ? STEP_CULPRIT : STEP_BROKEN, first_doubt);

    const size_t ends[] = {low, split, high};
    PairShape shapes[2];
    read_halves(walk, ends, shape, shapes);
    RangeResult found = {0};
    for (int half = 0; half < 2; half++) {
        RangeResult part = explore(walk, ends[half], ends[half + 1], shapes[half]);
        found.has_worse |= part.has_worse;
        found.has_better |= part.has_better;
        found.is_noisy |= part.is_noisy;
    }
    const CommitPair *pair = search_pair(search, low, high);
    bool is_worse = !pair || pair->centre > 0;
    if (walk->waits || shape != PAIR_MOVED || found.has_worse || (found.has_better && !is_worse))
        return found;
    RangeResult whole = settle(walk, low, high, found.is_noisy ? STEP_NOISY : STEP_GRADUAL, first_doubt);
    whole.is_noisy |= found.is_noisy;
    whole.has_better |= found.has_better;
    return whole;
}

/* A fix and a new slowdown side by side would leave the last culprit blamed for what is no longer its own.
 * Where few commits follow it, each can be measured. */
static bool suspect_short_tail(Search *search) {
    size_t culprit = 0;
    for (size_t i = 0; i < search->steps->len; i++)
        if (g_array_index(search->steps, CommitRange, i).kind != STEP_FIX)
            culprit = g_array_index(search->steps, CommitRange, i).high;
    bool is_new = false;
    for (size_t commit = culprit + 1;
         culprit && search->last - culprit <= SHORT_RANGE && commit <= search->last; commit++)
        is_new |= search_suspect(search, commit);
    return is_new;
}

bool search_next(Search *search, Probe *probe) {
    Walk walk = {search, probe};
    do {
        g_array_set_size(search->steps, 0);
        g_array_set_size(search->doubts, 0);
        explore(&walk, 0, search->last, PAIR_MOVED);
    } while (!walk.waits && suspect_short_tail(search));
    return walk.waits;
}
