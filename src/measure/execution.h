/* One side's process in a round, as the real executor starts it and takes in what it gave. */
#pragma once

#include "measure/launch.h"
#include "measure/round.h"

/* Makes `launch` ready to run, with `port` unless that is 0, and runs the suite's `prepare`. A side that
 * cannot be started has failed like any other, so that error goes into its execution. */
bool execution_prepare(const Round *round, Side side, unsigned port, Launch *launch, Execution *execution,
                       GError **error);

void execution_collect(Launch *launch, const Runner *runner, Execution *execution);

/* Both steps, with the process between them. */
bool execution_run(const Round *round, Side side, unsigned port, Execution *execution, GError **error);

/* The same for both sides at once, on `cores`, or on one core if that is NULL. */
bool executions_run_together(const Round *round, const unsigned ports[SIDE_COUNT], const cpu_set_t *cores,
                             RoundResult *result, GError **error);

/* Takes `problem`: a RUN_ERROR goes into the execution, and any other into `error`, which gives false. */
bool execution_fail(Execution *execution, GError *problem, GError **error);
