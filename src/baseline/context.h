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
} Survey;

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static inline Stored survey_stored(const Survey *survey) {
    return (Stored){survey->timeline, survey->sides.plans[SIDE_HEAD], survey->pin};
}

/* The files, records apart, that differ between a recorded commit and the base. None if the base is no
 * commit; NULL if git cannot say. */
GStrv survey_changed_since(const Survey *survey, const char *commit);
