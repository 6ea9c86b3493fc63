/* Where the rows of one benchmark or suite stand, as far as scheduling goes. */
#pragma once

#include "judge/sequential.h"

typedef struct {
    bool open;        /* more rounds could change the gate's verdict */
    bool failed;      /* it fails the gate already */
    bool gross;       /* it looks more than 1.5 times worse */
    double suspicion; /* 0 to 1 */
    unsigned rounds;  /* that count */
} ItemStatus;

/* Brings the tests up to date first. `min_rounds` is as in MeasureOptions. */
ItemStatus item_status_of(SequentialTest *tests, size_t count, const Plan *policy, unsigned min_rounds);
