/* Which failures of a suite's processes are accounted for. One is excused only where the same is already
 * known. */
#pragma once

#include "model/result.h"
#include "sys/trace.h"

/* How a suite's command ended, and what it said. */
typedef struct {
    int status; /* from wait */
    const Results *results;
    const Trace *trace; /* NULL if it was not watched */
    bool is_lenient;    /* an error that a script saw and went on from is none */
} Showing;

size_t count_false_flags(const Results *results);
bool has_failed_row(const Results *results);

/* Whether a row has failed, or a flag is false, that was not so in `known`. The judge will weigh that. */
bool has_new_failure(const Results *results, const Results *known);

/* Whether `now` exited with an error that neither a new failure among its rows nor `known` accounts for. */
bool status_is_new(const Showing *now, const Showing *known);

/* The same for the processes that the command started, whose statuses may never have reached it: "ran
 * './app', which exited with status 1", or NULL. `known` may be NULL. */
char *hidden_failure(const Showing *now, const Showing *known);

/* Whether any process of the command could fail without its status showing that. */
bool could_hide_a_failure(const Showing *showing, bool is_timed);

bool was_killed(int status);

/* Whether two commands that ran at once could have got in each other's way: they write one file, make one
 * folder, or use one address. True if either was not traced whole. */
bool could_collide(const Trace *one, const Trace *other);

/* Whether the command, or a process in `trace`, ended by a signal that only a bug sends. A program may abort
 * when it finds a port or a file taken. `trace` may be NULL. */
bool has_crashed(int status, const Trace *trace);
