/* Steps through the matches of a user's regular expression, within the limits on steps, depth and time. */
#pragma once

#include <time.h>

#include "base/common.h"

typedef struct {
    const char *text;
    int length;
    clock_t deadline; /* in CPU time, so that a busy machine does not use it up */
    GRegex *regex;
    GMatchInfo *match; /* NULL when there are no more */
    int start, end;
    int stuck_at; /* where it ran past a limit, or -1 */
} Search;

/* Compiles `source`. There is no match until search_advance is called. */
bool search_init(Search *search, const char *source, const char *text, clock_t deadline, GError **error);
void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

void search_advance(Search *search);

/* Trimmed; NULL if the group is absent or empty. */
char *search_group(const Search *search, const char *name);

/* A part of the text. */
typedef struct {
    const char *start, *end;
} Stretch;

/* Where that is in the text; two NULLs for none. */
Stretch search_stretch(const Search *search, const char *name);
