/* gpu-check measures the CUDA half of benchgate on a real card. It runs the programs in its own folder. */
#pragma once

#include "base/json.h"
#include "sys/nvml.h"
#include "sys/process.h"

typedef enum { GRADE_PASS, GRADE_FAIL, GRADE_SKIPPED, GRADE_COUNT } Grade;

typedef struct {
    const char *name, *target;
    double value; /* NAN if nothing was measured */
    const char *unit;
    Grade grade;
    const char *detail; /* why it failed or was skipped, or more about the value; may be NULL */
} Figure;

typedef struct {
    GpuState card;
    const char *kit;     /* the folder of programs, which is first on the path */
    const char *scratch; /* where commands run */
    double deadline;     /* by clock_seconds; no command runs past it */
    const char *check;   /* the one that is running */
    cJSON *figures;
    unsigned grades[GRADE_COUNT];
} Checker;

/* Prints the figure, and adds it to the JSON. */
void checker_add(Checker *checker, Figure figure);

/* The same for one that could not be measured. */
void checker_add_unmeasured(Checker *checker, Figure figure, Grade grade, const char *why);

/* Runs shell text for at most `seconds`. False unless it exits with 0; the error then says how it ended and
 * what it printed last. Either way `completion` is to be cleared. */
bool checker_run(const Checker *checker, const char *shell, double seconds, Completion *completion,
                 GError **error);

static inline Grade grade_of(bool meets_target) {
    return meets_target ? GRADE_PASS : GRADE_FAIL;
}

/* The checks. Each adds at least one figure, whatever goes wrong. */
void check_results(Checker *checker);
void check_sanitizer(Checker *checker);
void check_timings(Checker *checker);
void check_suite(Checker *checker);
void check_slowdown(Checker *checker);
void check_unchanged(Checker *checker);
void check_pytorch(Checker *checker);
