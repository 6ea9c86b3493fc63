#include "suite/problem.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* All ones is a NaN in every float type, and no workload expects it. */
    UNWRITTEN_BYTE = 0xff,
};

/* Huge pages, where the system grants them, cut the set-up time and make cache placement repeatable. */
static void *allocate(size_t bytes) {
    bool is_large = bytes >= HUGE_PAGE_BYTES;
    void *memory;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : KERNEL_ALIGNMENT, bytes) != 0)
        return NULL;
    if (is_large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static bool init(Problem *problem, const Workload *workload, Shape shape, const KernelSet *kernels,
                 bool has_payloads) {
    *problem = (Problem){.workload = workload, .kernels = kernels, .shape = shape, .random_state = 1};
    workload->plan(problem);
    for (size_t i = 0; i < PROBLEM_MAX_BUFFERS; i++) {
        Buffer *buffer = &problem->buffers[i];
        if (buffer->bytes == 0 || (buffer->is_payload && !has_payloads))
            continue;
        buffer->host = buffer->device = allocate(buffer->bytes);
        if (!buffer->host)
            return false;
        if (buffer->is_output)
            memset(buffer->host, UNWRITTEN_BYTE, buffer->bytes);
    }
    if (workload->generate)
        workload->generate(problem);
    return true;
}

bool problem_init(Problem *problem, const Workload *workload, Shape shape, const KernelSet *kernels) {
    return init(problem, workload, shape, kernels, true);
}

bool problem_init_unchecked(Problem *problem, const Workload *workload, Shape shape,
                            const KernelSet *kernels) {
    return init(problem, workload, shape, kernels, false);
}

void problem_release(Problem *problem) {
    for (size_t i = 0; i < PROBLEM_MAX_BUFFERS; i++)
        free(problem->buffers[i].host);
}

void problem_run(void *problem) {
    const Problem *self = problem;
    self->workload->run(self);
}

bool problem_check(void *problem) {
    const Problem *self = problem;
    return self->workload->check(self);
}

/* The high half of a 64-bit linear congruential generator, with Knuth's MMIX constants. */
uint32_t problem_random(Problem *problem) {
    problem->random_state = problem->random_state * 6364136223846793005U + 1442695040888963407U;
    return problem->random_state >> 32;
}

float problem_uniform(Problem *problem) {
    return (float)(problem_random(problem) >> 8) * 0x1p-24F;
}

void problem_fill_distinct(Buffer *buffer) {
    /* Counting up from the bits of 2^-63 stays finite for 2^30 steps. */
    const uint32_t first_bits = 0x20000000, period = 1U << 30;
    float *values = buffer->host;
    size_t count = values ? buffer->bytes / sizeof(float) : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = first_bits + (uint32_t)i % period;
        memcpy(&values[i], &bits, sizeof bits);
    }
}
