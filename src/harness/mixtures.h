/* One output may hold a harness's results and a script's own table or JSON. It may also hold logs that only
 * look like those. What is a measurement is read, and what may be one and cannot be read is reported. */
#pragma once

#include "harness/reader.h"

/* Reads `text` in a format that was not the first to be found, unless that would only restate `rows` or add
 * no measurement. `is_converted` says that a script may have made `rows` from it. Returns whether it read. */
bool mixture_read_text(const Format *format, const char *text, bool is_converted, Rows *rows);

/* The same for the JSON documents that no format claimed. */
bool mixture_read_json(const char *text, Rows *rows);
