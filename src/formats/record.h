/* A record as JSON. */
#pragma once

#include "model/record.h"

/* Each row has a line of its own, so that a record reads well in a review. */
char *record_to_json(const Record *record);

/* Reads this version or any before it, and takes nothing on trust. `is_newer`, if given, tells a record from
 * a later benchgate from a damaged one. Any thread may call it. */
Record *record_parse(const char *text, bool *is_newer, GError **error);

/* Appends the records in the text of github-action-benchmark's data.js, or of one of asv's result files. The
 * rows go in `suite`, except that a data.js with several suites keeps their names. ERROR_NO_RESULTS means
 * that the text is neither. `skipped` counts entries that name no whole commit or hold no value. */
bool records_import(const char *text, const char *suite, GPtrArray *records, unsigned *skipped,
                    GError **error);
