/* Searches one line of commits for several rows at once, measuring together those that want the same pair. */
#pragma once

#include "bisect/journal.h"
#include "bisect/search.h"

/* `rows` holds Comparison, of the journal's first report; `rate` is the false-alarm rate of each. Gives a
 * finished Search for each row, or NULL. */
GPtrArray *hunt(Lab *lab, char *const *line, const GPtrArray *rows, double rate, GError **error);
