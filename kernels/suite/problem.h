/* A problem is one workload at one size, with its seeded inputs and its outputs. */
#ifndef KERNELS_PROBLEM_H
#define KERNELS_PROBLEM_H

#include "suite/kernel_set.h"

enum { PROBLEM_MAX_BUFFERS = 8 };

typedef union {
    size_t copy_bytes;
    FillShape fill;
    TransposeShape transpose;
    SelectShape select;
    ForestShape forest;
    FourierShape fourier;
} Shape;

typedef struct {
    size_t bytes; /* 0 for an unused slot */
    bool is_output;
    bool is_payload; /* the kernels only move or overwrite it, so its values do not steer them */
    void *host;      /* what generate writes and check reads */
    void *device;    /* what the kernels use: `host`, unless a GPU holds a copy */
} Buffer;

typedef struct Problem Problem;

typedef struct {
    /* Sets the size and role of each buffer, and the bytes and items of one run. Allocates nothing. */
    void (*plan)(Problem *problem);
    void (*generate)(Problem *problem);
    /* Overwrites the outputs, so that any number of runs gives the result of one. */
    void (*run)(const Problem *problem);
    /* Compares the outputs with a plain reference that shares no code with the kernels. */
    bool (*check)(const Problem *problem);
} Workload;

struct Problem {
    const Workload *workload;
    const KernelSet *kernels;
    Shape shape;
    Buffer buffers[PROBLEM_MAX_BUFFERS];
    uint64_t bytes, items; /* bytes are those read plus those written */
    uint64_t random_state;
};

extern const Workload workload_copy, workload_fill, workload_transpose, workload_select;
extern const Workload workload_forest, workload_fourier;

/* Allocates the buffers, generates the inputs and fills the outputs with wrong values. Returns false when
 * memory runs out. Either way, problem_release must follow. */
bool problem_init(Problem *problem, const Workload *workload, Shape shape, const KernelSet *kernels);
/* The same for a problem that is timed on a GPU and never checked. Its payloads get no memory on the host,
 * where filling and copying them takes far longer than the timing does. */
bool problem_init_unchecked(Problem *problem, const Workload *workload, Shape shape,
                            const KernelSet *kernels);
void problem_release(Problem *problem);

/* These take a Problem, in the form of the timer's callbacks. */
void problem_run(void *problem);
bool problem_check(void *problem);

/* For the workloads. The sequence is the same on every run and every machine. */
uint32_t problem_random(Problem *problem);
/* Uniform in [0, 1). */
float problem_uniform(Problem *problem);
/* Fills a buffer with finite floats that hardly ever repeat, at the speed of memory, if it is on the host. */
void problem_fill_distinct(Buffer *buffer);

static inline Buffer input_buffer(size_t bytes) {
    Buffer buffer = {bytes, false, false, NULL, NULL};
    return buffer;
}

static inline Buffer payload_buffer(size_t bytes) {
    Buffer buffer = {bytes, false, true, NULL, NULL};
    return buffer;
}

static inline Buffer output_buffer(size_t bytes) {
    Buffer buffer = {bytes, true, true, NULL, NULL};
    return buffer;
}

#endif
