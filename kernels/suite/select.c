/* The select workload: slices of a tensor, picked along one axis by a list of indices. */
#include "suite/problem.h"

enum { IN, INDICES, OUT };

static void plan(Problem *problem) {
    SelectShape shape = problem->shape.select;
    problem->items = (uint64_t)shape.outer * shape.count * shape.inner;
    problem->buffers[IN] = payload_buffer(shape.outer * shape.axis * shape.inner * sizeof(float));
    problem->buffers[INDICES] = input_buffer(shape.count * sizeof(uint32_t));
    problem->buffers[OUT] = output_buffer(problem->items * sizeof(float));
    problem->bytes = 2 * problem->items * sizeof(float) + problem->buffers[INDICES].bytes;
}

/* A shuffle rather than independent draws: a repeated slice would come from cache and flatter the rate. */
static void generate(Problem *problem) {
    SelectShape shape = problem->shape.select;
    uint32_t *indices = problem->buffers[INDICES].host;
    problem_fill_distinct(&problem->buffers[IN]);
    for (size_t k = 0; k < shape.count; k++) {
        size_t other = problem_random(problem) % (k + 1);
        if (other != k)
            indices[k] = indices[other];
        indices[other] = k * shape.axis / shape.count;
    }
}

static void run(const Problem *problem) {
    const Buffer *buffers = problem->buffers;
    problem->kernels->select(buffers[OUT].device, buffers[IN].device, buffers[INDICES].device,
                             problem->shape.select);
}

static bool check(const Problem *problem) {
    SelectShape shape = problem->shape.select;
    const float *in = problem->buffers[IN].host, *out = problem->buffers[OUT].host;
    const uint32_t *indices = problem->buffers[INDICES].host;
    for (size_t o = 0; o < shape.outer; o++)
        for (size_t k = 0; k < shape.count; k++)
            for (size_t i = 0; i < shape.inner; i++)
                if (*out++ != in[(o * shape.axis + indices[k]) * shape.inner + i])
                    return false;
    return true;
}

const Workload workload_select = {plan, generate, run, check};
