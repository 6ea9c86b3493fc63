/* The device side of the stand-in libcupti.so: how a fake program tells it what the GPU did.
 *
 * FAKE_CUPTI_VERSION sets the API version, and FAKE_CUPTI_FAIL=FUNCTION:CODE makes one function fail. */
#ifndef TESTS_FAKE_CUPTI_H
#define TESTS_FAKE_CUPTI_H

#include "cupti_abi.h"

#include <stdbool.h>

typedef struct {
    ActivityKind kind;
    const char *name; /* of a kernel; must outlive the exit handlers */
    uint64_t bytes, nanoseconds;
    bool is_unfinished;
} FakeWork;

/* Exported as `fake_device`. */
typedef struct {
    void (*run)(FakeWork work);
    void (*drop)(size_t records);
    void (*reset)(void);                            /* discards the records that were not flushed */
    void (*call)(const char *function, int result); /* a call of the driver that runs nothing */
    void (*profile)(void); /* as torch.profiler starts: it takes the buffers, with no subscription */
} FakeDevice;

#endif
