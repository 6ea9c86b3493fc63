/* The programs and libraries whose code may have moved: those that a side used, and the other lacks. */
#pragma once

#include "build/footprint.h"
#include "layout/link.h"

typedef struct {
    char *path; /* it is gone if the suite's command made and removed it */
    guint64 digest;
    Link *link; /* that made its code, or NULL */
    bool is_served;
    GPtrArray *twins; /* other paths of the same file */
} Program;

/* One side of a suite. */
typedef struct {
    const Build *build;
    const Suite *suite;
    const Footprint *footprint;
    const char *kept; /* a folder in whose subfolders the harness may keep programs for later rounds */

    char *scratch;    /* for its layouts */
    GPtrArray *links; /* Link */
    GArray *programs; /* Program */
} LayoutSide;

/* Fills in the links and programs of both. With `head_alone` the programs are all the head's own, and none of
 * the base's. */
void programs_find(LayoutSide *sides, bool head_alone);
void layout_side_clear(LayoutSide *side);

static inline Program *program_at(const LayoutSide *side, size_t index) {
    return &g_array_index(side->programs, Program, index);
}
