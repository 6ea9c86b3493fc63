/* Which later commits take a change back, going by their text. */
#pragma once

#include "base/common.h"

typedef struct {
    size_t commit;  /* its place in the line */
    double share;   /* of the change's lines that it takes back */
    bool is_revert; /* it puts back all that the change replaced, or says so and no line shows otherwise */
} Undoing;

/* An Undoing for each commit after line[high] that takes back any of what changed since line[low], the
 * fullest first. It is empty if git cannot say. */
GArray *git_find_undoings(const char *dir, char *const *line, size_t low, size_t high);
