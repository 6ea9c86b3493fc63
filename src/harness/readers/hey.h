/* What hey's reader shares with that of oha, whose summary is modelled on hey's. */
#pragma once

#include "harness/load.h"

/* Whether the text has a summary of either tool. */
bool hey_has_summary(const char *text);
void hey_read_text(const char *text, Rows *rows);

/* These add an entry of the two distributions to counts that start at 0. */
void hey_count_status(Load *load, double status, double count);
void hey_count_error(Load *load, const char *error, double count);
