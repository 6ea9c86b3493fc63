/* A quantity as programs spell it, read whole. A figure changes its spelling as it grows: 950 becomes 1,900
 * or 1.9e+03 or 1.9k, and 50s becomes 1m40s. */
#pragma once

#include "harness/lines.h"

typedef struct {
    Figure figure;          /* with any multiplier applied; in seconds if `is_span` */
    bool is_span;           /* "1m40s", "1 min 40 s" or "1:40" */
    const char *number_end; /* of the digits and the multiplier, or of a whole span */
    const char *unit, *end; /* both are `number_end` if no known unit follows */
} Spelling;

/* Reads the quantity that starts at `text`. */
bool spelling_read(const char *text, Spelling *spelling);

/* Where the quantity starts that has a digit at `inside`. It looks back no further than `floor`. */
const char *spelling_start(const char *floor, const char *inside);

/* A new string, or NULL if there is no unit. */
char *spelling_unit(const Spelling *spelling);
