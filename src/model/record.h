/* What one job measured of one commit. docs/baselines.md describes its file. */
#pragma once

#include "model/machine.h"
#include "model/row_id.h"
#include "model/words.h"

enum { RECORD_VERSION = 1 };

/* What else the job measured the commit beside. */
typedef enum { REFERENCE_PREVIOUS, REFERENCE_PIN, REFERENCE_COUNT } ReferenceCommit;
extern const char *const reference_words[];

/* A paired change from a reference commit to the record's commit. */
typedef struct {
    float log_ratio, error; /* the log of this commit over the reference, and its standard error */
    unsigned rounds;        /* 0 if it was not measured */
} PairedChange;

typedef struct {
    RowId id;        /* its variant is left to the record */
    const char *was; /* its path at the previous commit, if that was another; or NULL */
    Better better;
    Role role;
    unsigned first_value, value_count; /* in the record's `values`; at least one */
    double rounding;
    PairedChange changes[REFERENCE_COUNT];
} RecordRow;

typedef struct {
    char *commit, *subject;
    gint64 commit_time, time; /* seconds since 1970: committed, and measured */
    char *job;                /* tells apart the records of one commit: lower-case letters and digits */
    char *variant;            /* or NULL */
    unsigned shard, shards;   /* from 1; both 0 when the record is whole */
    bool partial;             /* a filter left benchmarks out */
    bool after_gap;           /* records just before it were pruned, so its change is that of several */
    char *source;             /* the tool that it was imported from, or NULL */
    Machine machine;
    char *references[REFERENCE_COUNT]; /* whole commit ids, or NULL */
    /* From each suite of which it holds every row, to a digest of what the values depend on. Both are owned.
     */
    GHashTable *inputs;
    GArray *rows;   /* RecordRow */
    GArray *values; /* double: each is one fresh process, with the machine to itself */
    GStringChunk *strings;
} Record;

Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Copies `row` and its strings, with no values yet. The pointer lasts until the next row is added. */
RecordRow *record_add_row(Record *record, const RecordRow *row);

/* Adds to the last row. */
void record_add_value(Record *record, double value);

static inline RecordRow *record_row(const Record *record, size_t index) {
    return &g_array_index(record->rows, RecordRow, index);
}

static inline const double *record_values(const Record *record, const RecordRow *row) {
    return &g_array_index(record->values, double, row->first_value);
}

/* Whether `text` is a whole commit id. */
bool is_commit_id(const char *text);

/* "2026-03-01T12:00:00Z", or as `format` says for g_date_time_format. */
char *time_format(gint64 seconds, const char *format);

/* What the recent records of one machine class say that a row should measure. */
typedef struct {
    RowId id;
    char *machine;
    char *commit; /* of the newest record */
    unsigned records;
    double value, spread; /* the spread from job to job is a fraction, or NAN */
} Baseline;

/* An empty list of Baseline, which owns their strings. */
GArray *baselines_new(void);
