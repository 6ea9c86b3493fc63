/* Reads text as the readers' callers do, and checks rows. */
#pragma once

#include "harness/formats.h"
#include "support/sandbox.h"

/* These fail the test on an error. `path` is from tests/fixtures/formats. */
Results *read_with(const char *text, ReadOptions options);
Results *read_text(const char *text);
char *fixture_text(const char *path);
Results *read_fixture(const char *path);

/* Requires a measured row with this value, to nine digits, and returns it. */
const Result *expect_row(const Results *results, const char *name, const char *metric, double value,
                         const char *unit, Better better);
const Result *expect_time(const Results *results, const char *name, double seconds);

/* Requires that the benchmark has just one row, with this status and `part` in its message. */
void expect_stopped(const Results *results, const char *name, Status status, const char *part);

/* How many lines were counted as unread, and the first of them or NULL. */
unsigned unread_lines(const Results *results);
const char *first_unread(const Results *results);

/* Requires an error with this code and `part` in its message. */
void expect_refusal(const char *text, ReadOptions options, ErrorCode code, const char *part);
