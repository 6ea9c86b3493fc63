/* The yardstick: the platform's own copy, which bounds every kernel that only moves data. */
#include "suite/problem.h"

#include <string.h>

enum { IN, OUT };

/* The size is a multiple of that of a float. */
static void plan(Problem *problem) {
    problem->buffers[IN] = payload_buffer(problem->shape.copy_bytes);
    problem->buffers[OUT] = output_buffer(problem->shape.copy_bytes);
    problem->bytes = 2 * (uint64_t)problem->shape.copy_bytes;
}

static void generate(Problem *problem) {
    problem_fill_distinct(&problem->buffers[IN]);
}

static void run(const Problem *problem) {
    const Buffer *buffers = problem->buffers;
    problem->kernels->copy(buffers[OUT].device, buffers[IN].device, buffers[IN].bytes);
}

static bool check(const Problem *problem) {
    const Buffer *buffers = problem->buffers;
    return memcmp(buffers[OUT].host, buffers[IN].host, buffers[IN].bytes) == 0;
}

const Workload workload_copy = {plan, generate, run, check};
