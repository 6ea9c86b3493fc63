/* GPU timing for timer.h, for files that nvcc compiles. MIT licence.
 *
 *     BenchgateGpu gpu;
 *     benchgate_gpu_open(&gpu);
 *     benchgate_time_gpu(&timer, &gpu, &benchmark);    (a skipped row, if there is no GPU)
 *     benchgate_gpu_close(&gpu);
 *
 * A case's `run` queues its work on gpu.stream and returns without waiting. Each sample flushes the L2 cache,
 * then holds the stream with a spinning kernel until the work and the events around it are all queued, so
 * that the host's launch time is not measured. The clock is read straight after the work. A sample that was
 * throttled is dropped, and counted in the row's label.
 *
 * real_time is the mean of 10 to 4,096 samples, without the fastest and the slowest tenth. A row is an error
 * after a CUDA error, after 100 throttled samples in a row, or when `run` waits for the GPU. For code that
 * must wait, set gpu.synchronises: the stream is then not held, so the time includes the launches. The same
 * goes under CUDA_LAUNCH_BLOCKING=1. */
#ifndef BENCHGATE_TIMER_CUDA_H
#define BENCHGATE_TIMER_CUDA_H

#include "timer.h"

#include <cuda_runtime.h>

enum {
    BENCHGATE_MIN_SAMPLES = 10,
    BENCHGATE_MAX_SAMPLES = 4096,
    /* After a throttled sample the card rests. This many in a row, a second in all, end the case. */
    BENCHGATE_REST_NANOSECONDS = 10 * 1000 * 1000,
    BENCHGATE_MAX_RESTS = 100,
    /* Under the few seconds after which a card that drives a display kills a kernel. */
    BENCHGATE_HOLD_NANOSECONDS = 1000 * 1000 * 1000,
    /* Many ticks of the GPU's timer, which on older cards advances once a microsecond. */
    BENCHGATE_PROBE_NANOSECONDS = 20 * 1000,
};

/* Host memory that the GPU reads and writes while it runs. */
typedef struct {
    int released, hold_expired;
    float clock_khz;
} BenchgateSignals;

typedef struct {
    /* Settings, which may be changed between cases. */
    cudaStream_t stream; /* the default stream at first */
    bool synchronises;   /* set for a case that waits for the GPU: the stream is then not held */

    char unusable[256]; /* why nothing can be timed, or empty */
    bool is_broken;     /* a GPU is there but failed to start, so rows are errors and not skipped */
    bool launches_wait; /* under CUDA_LAUNCH_BLOCKING or a debugging tool, where the stream cannot be held */

    cudaError_t error; /* the first of the current case */
    cudaEvent_t start, stop;
    volatile BenchgateSignals *signals;
    BenchgateSignals *device_signals;
    void *flush_buffer;
    int l2_bytes, rated_khz;
} BenchgateGpu;

/* ---- Internals: device code ---- */

__device__ static inline uint64_t benchgate_gpu_nanoseconds() {
#ifdef __CUDA_ARCH__
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
#else
    return (uint64_t)(benchgate_seconds(CLOCK_MONOTONIC) * 1e9);
#endif
}

static __global__ void benchgate_hold(volatile BenchgateSignals *signals) {
    uint64_t start = benchgate_gpu_nanoseconds();
    while (!signals->released) {
        if (benchgate_gpu_nanoseconds() - start > BENCHGATE_HOLD_NANOSECONDS) {
            signals->hold_expired = 1;
            return;
        }
    }
}

/* One thread takes both readings, because each multiprocessor counts its own cycles. */
static __global__ void benchgate_probe_clock(volatile BenchgateSignals *signals) {
    uint64_t start = benchgate_gpu_nanoseconds(), elapsed = 0;
    long long start_cycles = clock64();
    while (elapsed < BENCHGATE_PROBE_NANOSECONDS)
        elapsed = benchgate_gpu_nanoseconds() - start;
    signals->clock_khz = (float)(clock64() - start_cycles) * 1e6F / (float)elapsed;
}

/* ---- Internals: samples ---- */

/* Keeps the first failure, and returns whether there has been none. */
static inline bool benchgate_gpu_ok(BenchgateGpu *gpu, cudaError_t result) {
    if (gpu->error == cudaSuccess)
        gpu->error = result;
    return gpu->error == cudaSuccess;
}

static inline bool benchgate_gpu_launch(BenchgateGpu *gpu, void (*kernel)(volatile BenchgateSignals *)) {
    cudaLaunchConfig_t config = {};
    config.gridDim = config.blockDim = dim3(1);
    config.stream = gpu->stream;
    return benchgate_gpu_ok(gpu, cudaLaunchKernelEx(&config, kernel, gpu->device_signals));
}

static inline bool benchgate_gpu_wait(BenchgateGpu *gpu) {
    benchgate_gpu_ok(gpu, cudaGetLastError());
    return benchgate_gpu_ok(gpu, cudaStreamSynchronize(gpu->stream));
}

/* Returns the seconds between the events, which mean nothing if gpu->error is set. */
static inline double benchgate_gpu_sample(BenchgateGpu *gpu, const BenchgateCase *benchmark,
                                          double *host_seconds) {
    benchgate_gpu_ok(gpu, cudaMemsetAsync(gpu->flush_buffer, 0, (size_t)gpu->l2_bytes, gpu->stream));
    if (!benchgate_gpu_wait(gpu))
        return 0;
    gpu->signals->released = 0;
    if (!gpu->synchronises && !gpu->launches_wait)
        benchgate_gpu_launch(gpu, benchgate_hold);
    double host_start = benchgate_seconds(CLOCK_THREAD_CPUTIME_ID);
    benchgate_gpu_ok(gpu, cudaEventRecord(gpu->start, gpu->stream));
    benchmark->run(benchmark->state);
    benchgate_gpu_ok(gpu, cudaEventRecord(gpu->stop, gpu->stream));
    *host_seconds = benchgate_seconds(CLOCK_THREAD_CPUTIME_ID) - host_start;
    benchgate_gpu_launch(gpu, benchgate_probe_clock);
    gpu->signals->released = 1;
    float milliseconds = 0;
    if (benchgate_gpu_wait(gpu))
        benchgate_gpu_ok(gpu, cudaEventElapsedTime(&milliseconds, gpu->start, gpu->stop));
    return milliseconds * 1e-3;
}

static inline int benchgate_compare_samples(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Sorts the samples, and leaves out the fastest and the slowest tenth. */
static inline double benchgate_trimmed_mean(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, benchgate_compare_samples);
    size_t trim = count / 10;
    double sum = 0;
    for (size_t i = trim; i < count - trim; i++)
        sum += samples[i];
    return sum / (double)(count - 2 * trim);
}

/* The stream is not held here: CUDA loads a kernel at its first launch, and may wait for the GPU to do so. */
static inline void benchgate_gpu_warm_up(BenchgateGpu *gpu, const BenchgateCase *benchmark, double seconds) {
    benchmark->run(benchmark->state);
    benchgate_gpu_wait(gpu);
    double end = benchgate_seconds(CLOCK_MONOTONIC) + seconds;
    while (benchgate_gpu_wait(gpu) && benchgate_seconds(CLOCK_MONOTONIC) < end)
        benchmark->run(benchmark->state);
}

/* Returns what went wrong, or NULL. */
static inline const char *benchgate_gpu_measure(const BenchgateTimer *timer, BenchgateGpu *gpu,
                                                const BenchgateCase *benchmark, BenchgateTiming *timing) {
    double samples[BENCHGATE_MAX_SAMPLES], end = benchgate_seconds(CLOCK_MONOTONIC) + timer->min_time;
    size_t count = 0, rests = 0;
    gpu->signals->hold_expired = 0;
    while (count < BENCHGATE_MIN_SAMPLES ||
           (count < BENCHGATE_MAX_SAMPLES && benchgate_seconds(CLOCK_MONOTONIC) < end)) {
        double host_seconds = 0, seconds = benchgate_gpu_sample(gpu, benchmark, &host_seconds);
        if (gpu->error != cudaSuccess)
            return cudaGetErrorString(gpu->error);
        if (gpu->signals->hold_expired)
            return "the case waits for the GPU, or queues more than the stream can hold: set "
                   "gpu.synchronises";
        if (gpu->signals->clock_khz >= timer->min_gpu_clock * gpu->rated_khz) {
            samples[count++] = seconds;
            timing->cpu_seconds += host_seconds;
            rests = 0;
            continue;
        }
        timing->throttled++;
        if (++rests == BENCHGATE_MAX_RESTS)
            return "the GPU stays throttled: let it cool, or lower --min_gpu_clock if its clock is locked";
        struct timespec rest = {0, BENCHGATE_REST_NANOSECONDS};
        nanosleep(&rest, NULL);
    }
    timing->iterations = count;
    timing->real_seconds = benchgate_trimmed_mean(samples, count) * (double)count;
    return NULL;
}

/* ---- Internals: starting ---- */

/* Returns why there is no GPU, or NULL. */
static inline const char *benchgate_gpu_absence() {
    int driver_version = 0, devices = 0;
    if (cudaDriverGetVersion(&driver_version) != cudaSuccess || driver_version == 0)
        return "no NVIDIA driver is installed";
    cudaError_t result = cudaGetDeviceCount(&devices);
    if (result == cudaErrorInsufficientDriver)
        return "the NVIDIA driver is older than the CUDA runtime that this program was built with";
    if (result != cudaSuccess)
        return cudaGetErrorString(result);
    return devices > 0 ? NULL : "no GPU is visible";
}

static inline bool benchgate_gpu_prepare(BenchgateGpu *gpu) {
    int device = 0;
    void *signals = NULL, *device_signals = NULL;
    bool is_ready =
        benchgate_gpu_ok(gpu, cudaGetDevice(&device)) &&
        benchgate_gpu_ok(gpu, cudaDeviceGetAttribute(&gpu->l2_bytes, cudaDevAttrL2CacheSize, device)) &&
        benchgate_gpu_ok(gpu, cudaDeviceGetAttribute(&gpu->rated_khz, cudaDevAttrClockRate, device)) &&
        benchgate_gpu_ok(gpu, cudaMalloc(&gpu->flush_buffer, (size_t)gpu->l2_bytes)) &&
        benchgate_gpu_ok(gpu, cudaEventCreate(&gpu->start)) &&
        benchgate_gpu_ok(gpu, cudaEventCreate(&gpu->stop)) &&
        benchgate_gpu_ok(gpu, cudaHostAlloc(&signals, sizeof(BenchgateSignals), cudaHostAllocMapped)) &&
        benchgate_gpu_ok(gpu, cudaHostGetDevicePointer(&device_signals, signals, 0));
    gpu->signals = (BenchgateSignals *)signals;
    gpu->device_signals = (BenchgateSignals *)device_signals;
    if (!is_ready || !signals)
        return false;
    /* The first pass loads the timer's own kernels, and the second finds out whether a launch waits. */
    for (int pass = 0; pass < 2; pass++) {
        gpu->signals->released = pass == 0;
        gpu->signals->hold_expired = 0;
        benchgate_gpu_launch(gpu, benchgate_hold);
        benchgate_gpu_launch(gpu, benchgate_probe_clock);
        gpu->signals->released = 1;
        benchgate_gpu_wait(gpu);
    }
    gpu->launches_wait = gpu->signals->hold_expired;
    return gpu->error == cudaSuccess;
}

/* ---- Timing on the GPU ---- */

/* Prepares the current device and returns whether it can be used. Either way, benchgate_gpu_close follows. */
static inline bool benchgate_gpu_open(BenchgateGpu *gpu) {
    memset(gpu, 0, sizeof *gpu);
    const char *reason = benchgate_gpu_absence();
    if (!reason && !benchgate_gpu_prepare(gpu)) {
        reason = cudaGetErrorString(gpu->error);
        gpu->is_broken = gpu->error != cudaErrorNoKernelImageForDevice;
    }
    if (reason)
        snprintf(gpu->unusable, sizeof gpu->unusable, "cannot use CUDA: %s", reason);
    return !reason;
}

static inline void benchgate_gpu_close(BenchgateGpu *gpu) {
    if (gpu->signals)
        cudaFreeHost((void *)gpu->signals);
    if (gpu->stop)
        cudaEventDestroy(gpu->stop);
    if (gpu->start)
        cudaEventDestroy(gpu->start);
    if (gpu->flush_buffer)
        cudaFree(gpu->flush_buffer);
}

/* Prints the row of a case that cannot run because benchgate_gpu_open returned false. */
static inline void benchgate_gpu_unusable(BenchgateTimer *timer, const BenchgateGpu *gpu, const char *name) {
    if (gpu->is_broken)
        benchgate_error(timer, name, BENCHGATE_GPU, gpu->unusable);
    else
        benchgate_skip(timer, name, BENCHGATE_GPU, gpu->unusable);
}

/* Warms the case up, times it, checks it and prints its row. The stream is idle when `check` is called. The
 * row's real_time is the trimmed mean of the samples, and its cpu_time is the host's time to queue one. */
static inline void benchgate_time_gpu(BenchgateTimer *timer, BenchgateGpu *gpu,
                                      const BenchgateCase *benchmark) {
    if (!benchgate_selected(timer, benchmark->name, BENCHGATE_GPU))
        return;
    if (*gpu->unusable) {
        benchgate_gpu_unusable(timer, gpu, benchmark->name);
        return;
    }
    BenchgateTiming timing = {0, 0, 0, 0};
    gpu->error = cudaSuccess;
    benchgate_gpu_warm_up(gpu, benchmark, timer->min_time * BENCHGATE_WARM_UP_SHARE);
    const char *failure = benchgate_gpu_measure(timer, gpu, benchmark, &timing);
    if (failure)
        benchgate_error(timer, benchmark->name, BENCHGATE_GPU, failure);
    else
        benchgate_report(timer, benchmark, BENCHGATE_GPU, timing);
}

#endif
