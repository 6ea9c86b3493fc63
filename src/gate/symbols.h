/* Where an executable grew. */
#pragma once

#include "measure/measure.h"

/* Adds a note that names the symbols that grew most, for the few executables of a pair of sizes that grew
 * most. */
void symbols_note_growth(const RunnerPair *pair, Report *report);
