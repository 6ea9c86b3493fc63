/* Measures a commit into a record. */
#pragma once

#include "baseline/records.h"

enum {
    RECORD_ROUNDS = 5, /* a job's value is the median of this many processes, in a record and against one */
    PAIRED_ROUNDS =
        30, /* and more for noise alone: stopping when it looks settled would bias a paired change */
};

/* Measures the request's head, or HEAD, as it was committed. If it `changes`, also beside the newest ancestor
 * that `store` has a record of, and beside the pin when that is due. `notes` gets sentences. */
Record *record_measure(const GateRequest *request, Store *store, bool changes, GPtrArray *notes,
                       GError **error);

/* Refuses a working tree, or a built head, whose tracked files differ from its commit outside the store. */
bool record_check_clean(const GateRequest *request, const Store *store, GPtrArray *notes, GError **error);
