/* What is known of the base and its records before anything is built. */
#pragma once

#include "gate/sides.h"
#include "trend/baseline.h"

typedef struct {
    Sides sides;
    Revision base;
    Timeline *timeline; /* NULL if the store could not be read */
    char *pin;
    GPtrArray *notes;
    bool is_lacking; /* some of the store could not be read */
} BaselineContext;

void context_clear(BaselineContext *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaselineContext, context_clear)

static inline Stored context_stored(const BaselineContext *context) {
    return (Stored){context->timeline, context->sides.plans[SIDE_HEAD], context->pin};
}

/* The files, records apart, that differ between a recorded commit and the base. None if the base is no
 * commit; NULL if git cannot say. */
GStrv context_changed_since(const BaselineContext *context, const char *commit);
