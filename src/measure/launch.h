/* One process of a runner, from its command to its results. */
#pragma once

#include "measure/runner.h"
#include "model/result.h"

typedef struct {
    Command command;
    char *shell;
    GStrv env;
    char *results;     /* a path or glob, or NULL for the output */
    GHashTable *stale; /* files that matched the glob beforehand */
    unsigned port;     /* of the suite's server, or 0 */
    Completion completion;
} Launch;

/* For the benchmarks of `selectors`, or all with NULL. `padding` bytes of environment move the stack. */
bool launch_init(Launch *launch, const Runner *runner, const GPtrArray *selectors, size_t padding,
                 GError **error);
void launch_clear(Launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

/* The environment of the runner's next process, and the same for a server on `port`, which takes `env`. */
GStrv launch_environment(const Runner *runner, size_t padding);
GStrv environment_with_port(GStrv env, unsigned port);

/* Runs the suite's `prepare`, if it has one. That it fails is a RUN_ERROR. */
bool launch_prepare(const Launch *launch, const Runner *runner, GError **error);

/* What the finished process gave. Every error is a RUN_ERROR. */
Results *launch_collect(Launch *launch, const Runner *runner, GError **error);

/* The shell text that runs the suite, with its harness's flags and its filter. The harness may be told to
 * write `results_file`. It fails where a glob finds nothing fit to run. */
bool invocation_for(const Runner *runner, const GPtrArray *wanted, const char *results_file,
                    HarnessCommand *invocation, GError **error);

/* Whether the command is a glob that matches more than one executable. */
bool runs_several_programs(const Runner *runner);

/* In such a command's warm-up, this and a number start the output of each. */
#define PROGRAM_HEADING "benchgate: the output of executable "

/* The time, cpu and memory rows of a timed process. */
Results *timing_results(const char *name, const Usage *usage);

/* Puts the library in `scratch`, clears earlier traces, and adds the variables that make CUDA load it. */
bool gpu_trace_prepare(const char *scratch, GStrv *env, GError **error);

/* One benchmark, "GPU work": its totals over all processes, then each kernel's time as a detail. The totals
 * of a program that calibrates itself are details too, since faster code would only raise them. */
Results *gpu_trace_read(const char *scratch, bool is_fixed_work, GError **error);
