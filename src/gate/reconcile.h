/* The parts of the warm-up that prepare.c and reconcile.c share. */
#pragma once

#include "gate/run.h"

/* The selectors of the wanted benchmarks of this suite, if all are known. */
GPtrArray *run_known_selectors(const Run *run, const SuiteRun *suite);

/* Gives one side of a suite new, warm runners. A base that fails gets its `base_error` instead. */
bool run_warm_suite(Run *run, SuiteRun *suite, Side side, Asking most, GError **error);

/* Once both sides are warm: makes them alike, and checks what each ran and how its processes ended. */
bool run_reconcile(Run *run, GError **error);
