/* The raw observations of one metric of one benchmark, on both sides. */
#pragma once

#include "model/result.h"

/* One process's figure. */
typedef struct {
    double value;
    double rounding; /* half the last printed digit, or 0 */
} Sample;

/* Functions are aligned to a step, and a cache line has room for four. */
enum { LAYOUT_STEP = 16, LAYOUT_OFFSETS = 4 };

typedef struct Series {
    RowId id; /* as on the head; it has a variant only in a report that merges several */
    char *former_suite, *former_name; /* what the base calls it, after a rename */

    Better better; /* as read; a rule may say otherwise */
    Role role;
    Mode mode; /* turns or lockstep */
    Status status[SIDE_COUNT];
    char *message; /* why a side failed or was skipped */
    char *guess;   /* what the reader could not tell about a row that is therefore not gated; or NULL */
    char *differences[SIDE_COUNT]; /* the parameters in which the sides differ, as "size=10"; or both NULL */
    GArray *samples[SIDE_COUNT];   /* Sample */
    GArray *alone;                 /* Sample: the head's, in a paired row that the base lacks */
    GArray *batches;      /* unsigned, for each round: rows that ran in one process have one number. It may be
                             empty. */
    bool paired;          /* sample i of each side comes from round i */
    bool is_disputed;     /* its rounds in turns left a doubt about its lockstep */
    bool is_unit_assumed; /* as in Result */
    bool may_be_mispaired;       /* it is among benchmarks that pair by order, and one has no partner */
    double warm_up[SIDE_COUNT];  /* the uncounted first round, or NAN */
    double round_seconds;        /* what one more round costs, or 0 */
    unsigned misses[SIDE_COUNT]; /* processes that should have given it, and did not */

    /* Rounds on relinked programs, or NULL. They come in whole sets, in which round i had its code at offset
     * i % LAYOUT_OFFSETS. Its `batches` number the layouts. */
    struct Series *relinked;
    char *layout_doubt; /* a clause that says why layouts were wanted and could not all be had; or NULL */
} Series;

/* Copies `id`. The series has no samples, and is absent on both sides. */
void series_init(Series *series, const RowId *id, Better better, Role role);
void series_copy(Series *to, const Series *from);
void series_clear(Series *series);

/* Takes the status and message of `row`, which is NULL where the side lacks it. */
void series_set_status(Series *series, Side side, const Result *row);

void series_add(Series *series, Side side, Sample sample);

/* Gives the rounds that have no number yet that of `batch`, and forgets the numbers of discarded ones. */
void series_number_rounds(Series *series, unsigned batch);

/* These make `relinked` if it is not there yet, and forget it. */
void series_start_layouts(Series *series);
void series_drop_layouts(Series *series);

/* Appends the rounds of another paired series of the same row. */
void series_extend(Series *series, const Series *more);

static inline const char *series_name_on(const Series *series, Side side) {
    return side == SIDE_BASE && series->former_name ? series->former_name : series->id.name;
}

/* What the base calls the benchmark, as a path; NULL unless it was renamed. */
char *series_former_path(const Series *series);

/* Whether both sides give the row. */
static inline bool series_is_live(const Series *series) {
    return series->status[SIDE_BASE] == STATUS_OK && series->status[SIDE_HEAD] == STATUS_OK;
}

static inline size_t series_count(const Series *series, Side side) {
    return series->samples[side]->len;
}

/* How many samples both sides have. */
static inline size_t series_rounds(const Series *series) {
    return MIN(series_count(series, SIDE_BASE), series_count(series, SIDE_HEAD));
}

/* The side's samples, paired or not. */
static inline const GArray *series_values(const Series *series, Side side) {
    return side == SIDE_HEAD && series->alone->len > 0 ? series->alone : series->samples[side];
}

static inline size_t series_layouts(const Series *series) {
    return series->relinked ? series_rounds(series->relinked) : 0;
}

static inline Sample series_sample(const Series *series, Side side, size_t index) {
    return g_array_index(series->samples[side], Sample, index);
}

/* Whether the samples of that side are all the same, and whether each side's are. */
bool side_is_constant(const Series *series, Side side);
bool series_is_constant(const Series *series);

/* Whether it is a time or a rate. */
bool series_is_speed(const Series *series);
