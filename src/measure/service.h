/* The rounds of a suite that has a server. One server process is one sample of luck, so each round starts new
 * ones, and runs the suite's command once, uncounted, to warm them. Besides that command's figures, a round
 * gives the server's CPU time and peak memory. */
#pragma once

#include "measure/round.h"

#define SERVER_NAME "server"

/* Starts, warms, measures and stops one side's server. */
bool service_run_alone(const Round *round, Side side, Execution *execution, GError **error);

bool services_can_run_together(const Round *round);

/* Warms both servers at once, and then measures each while the other is paused. Last, both serve at once on
 * one core, where they meet the same noise, and that gives their CPU time and the machine's speed. If they
 * turn out not to work at once, it leaves the result empty, and services_can_run_together is false from then
 * on. */
bool services_run_together(const Round *round, RoundResult *result, GError **error);

/* Keeps warm servers apart if their warm-ups show that they would be in each other's way. */
void services_choose(Runner *const runners[SIDE_COUNT], const Plan *policy);

/* Adds what the reader of a report should know about how the runner's servers were measured. */
void service_add_issues(const Runner *head, GArray *issues);
