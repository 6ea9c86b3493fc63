/* Turns a load generator's figures into rows, so that they mean the same whichever tool gave them. */
#pragma once

#include "harness/lines.h"
#include "harness/rows.h"

/* One report. What it does not state is NAN. Requests that the tool gave up at its own deadline are in no
 * count but `rated`. */
typedef struct {
    const char *tool;         /* static, for messages */
    const char *name;         /* static: "requests" or "transactions" */
    char path[200];           /* of the URL, or "" */
    double requests;          /* the failed ones included */
    double failed;            /* more than `requests` counts as all */
    Figure rate;              /* a second, as the tool gives it */
    double rated;             /* how many requests `rate` counts: with some tools, the failed ones too */
    Figure p50, p99, latency; /* seconds; `latency` is the mean, for a tool that has no percentiles */
    double timed;             /* how many requests those come from */
    double failed_checks;     /* a share */
} Load;

/* A report of requests that states nothing yet. */
Load load_new(const char *tool);

/* Keeps only the path, since the sides differ in their port and a query may hold it. `url` may be NULL. */
void load_set_url(Load *load, const char *url);

/* Adds a benchmark with `throughput`, which counts only the requests that succeeded, then the latencies and
 * `failed`. Refuses a report that lacks a count or its rate. */
void load_add(Rows *rows, const Load *load);

/* For a tool that prints its URL. The path is in the name only where there are several reports, so they are
 * kept until the last has been read. */
void load_keep(Rows *rows, const Load *load);
void load_drop_last_kept(Rows *rows);
void load_add_kept(Rows *rows);

Result metric_failed_checks(double share);

/* Refuses a report that ends before `missing`. */
void load_refuse_cut(Rows *rows, unsigned line, const char *tool, const char *missing);

/* Whether a request with this HTTP status failed. Some tools give 0 for no answer. */
bool load_is_bad_status(double status);

/* The number that follows `label` and any blanks in `text`. Its value is NAN if there is none. */
Figure load_figure_after(const char *text, const char *label);

/* Seconds, from a word such as "1.5ms" or "1m2s", or else NAN. `decimals` is how many the tool prints before
 * it drops zeros at the end. `word` may be NULL. */
Figure load_time(const char *word, int decimals);
