/* Reads any text with the user's regular expressions. */
#pragma once

#include "harness/formats.h"

Results *pattern_read(const char *text, const ReadOptions *options, GError **error);
