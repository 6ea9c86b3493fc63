/* Units as harnesses and people write them, reduced to seconds, bytes and rates per second. */
#pragma once

#include "base/common.h"

typedef enum { DIMENSION_OTHER, DIMENSION_TIME, DIMENSION_BYTES, DIMENSION_RATE } Dimension;

typedef struct {
    Dimension dimension;
    const char *name; /* "s", "B", "B/s", "ops/s" or "items/s"; for DIMENSION_OTHER, the text given */
    double scale;     /* what to multiply a value by */
} Unit;

/* Knows "ms", "µs/op", "median ms", "KiB", "B/op", "MB/s", "Mb/s", "ops/ms", "Hz" and their like. A rate of
 * bits becomes one of bytes. */
Unit unit_parse(const char *text);

/* Whether a Unit's name, which may be NULL, is that of a time or a rate. */
bool unit_is_speed(const char *name);

/* Reads the decimal number at the start of `text` and returns its end, or NULL if there is none. `rounding`,
 * if given, gets half of the last printed digit. */
const char *number_parse(const char *text, double *value, double *rounding);

/* "90s", "10m", "1h30m", "500 ms". */
bool duration_parse(const char *text, double *seconds);
