/* NVIDIA's management library, loaded only if it is there. Nothing here changes a setting of the card. */
#pragma once

#include "base/common.h"

enum { NVML_NAME_BYTES = 96 };

typedef struct {
    char name[NVML_NAME_BYTES], driver[80];
    unsigned processes;     /* that hold a compute context */
    const char *throttling; /* static: why the clocks are held down, or NULL */
} GpuState;

/* The first device that CUDA programs would see. The error says why there is none. */
bool nvml_read(GpuState *state, GError **error);
