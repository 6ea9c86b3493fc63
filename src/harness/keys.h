/* What the name of a JSON member or a table's column says about its value. Every reader asks here. */
#pragma once

#include "model/result.h"

/* With the unit and direction that a key such as "load_time_ms" or "peakRssKb" implies. The metric is `key`.
 * A key that can be read in two ways, such as "req_s", gives no direction and a `guess`. */
Result metric_from_key(const char *key, double value);

/* Whether a benchmark of this name may be better when its time or size is larger, as "free memory" is. */
bool name_may_be_a_gain(const char *name, const char *unit);

typedef enum {
    KEY_RESULT,    /* or anything else that tells no benchmark from another */
    KEY_POSSIBLE,  /* it may be a parameter, if nothing else tells benchmarks apart */
    KEY_PARAMETER, /* "batch_size" or "threads": what was run, not what came of it */
} KeyKind;

KeyKind key_kind(const char *key);

/* Whether it is a parameter wherever it stands: "batch_size" is, and "bundle_size" may be a result. */
bool key_is_plain_parameter(const char *key);

/* Whether a key such as "seed", "pid" or "commit" tells one run from another, whatever the benchmark. */
bool key_is_passing(const char *key);

/* Whether it is a key such as "failures" or "error_count". */
bool key_counts_failures(const char *key);

/* Whether the key is one such as "config" or "machine", under which nothing is a result. */
bool key_holds_settings(const char *key);

/* Whether a time that has this in its name may rightly be zero or less, as a pause or a setting may. */
bool key_may_be_zero(const char *key);

/* Whether a string under a time's key would be a span, and not a time of day or the name of a runtime. */
bool key_names_a_span(const char *key);

/* In lower case with underscores: "exitCode" gives "exit_code". */
char *key_normalised(const char *key);

/* Whether `word` is in `list`, which has a space on each side of each word. */
bool word_is_among(const char *word, const char *list);
