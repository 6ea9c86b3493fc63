/* Measures a commit into a record. */
#pragma once

#include "baseline/records.h"

enum {
    RECORD_ROUNDS = 5, /* a job's value is the median of this many processes */
    PAIRED_ROUNDS =
        30, /* and more for noise alone: stopping when it looks settled would bias a paired change */
};

/* Measures the head, or HEAD, as it was committed. If it `is_linked`, also beside the newest ancestor
 * that `store` has a record of, and beside the pin when that is due. `notes` gets sentences. */
Record *record_measure(const RunOptions *options, Store *store, bool is_linked, GPtrArray *notes,
                       GError **error);

/* Refuses a working tree, or a built head, whose tracked files differ from its commit outside the store. */
bool record_check_clean(const RunOptions *options, const Store *store, GPtrArray *notes, GError **error);
