/* Copies a problem to the GPU, times it there and brings its outputs back for the check. */
#include "cuda/runner.h"

#include "benchgate/timer_cuda.h"
#include "cuda/kernels.cuh"

static BenchgateGpu gpu;
static bool is_open;

static void cuda_copy(void *out, const void *in, size_t bytes) {
    cudaMemcpyAsync(out, in, bytes, cudaMemcpyDeviceToDevice);
}

static const KernelSet cuda_kernels = {cuda_copy,   cuda_fill,   cuda_transpose, cuda_transpose_mask,
                                       cuda_select, cuda_forest, cuda_fourier,   cuda_perceptron};

/* For a payload that the host does not hold. It makes ordinary floats. */
constexpr int FILLER_BYTE = 0x5a;

/* The outputs go too, for the wrong values that they start with. */
static cudaError_t upload(Problem *problem) {
    for (Buffer &buffer : problem->buffers) {
        if (buffer.bytes == 0)
            continue;
        void *memory = NULL;
        cudaError_t result = cudaMalloc(&memory, buffer.bytes);
        if (result != cudaSuccess)
            return result;
        buffer.device = memory;
        result = buffer.host ? cudaMemcpy(memory, buffer.host, buffer.bytes, cudaMemcpyHostToDevice)
                             : cudaMemsetAsync(memory, FILLER_BYTE, buffer.bytes, nullptr);
        if (result != cudaSuccess)
            return result;
    }
    return cudaSuccess;
}

static bool download_and_check(void *problem) {
    for (const Buffer &buffer : static_cast<Problem *>(problem)->buffers)
        if (buffer.is_output &&
            cudaMemcpy(buffer.host, buffer.device, buffer.bytes, cudaMemcpyDeviceToHost) != cudaSuccess)
            return false;
    return problem_check(problem);
}

static void release(Problem *problem) {
    for (const Buffer &buffer : problem->buffers)
        if (buffer.device != buffer.host)
            cudaFree(buffer.device);
    problem_release(problem);
    /* Reading the error clears it, so that a failed allocation does not fail the next case too. */
    cudaGetLastError();
}

void cuda_runner_time(BenchgateTimer *timer, const char *name, const Workload *workload, Shape shape) {
    if (!is_open)
        benchgate_gpu_open(&gpu);
    is_open = true;
    if (*gpu.unusable) {
        benchgate_gpu_unusable(timer, &gpu, name);
        return;
    }
    Problem problem;
    bool is_made = (timer->skips_checks ? problem_init_unchecked : problem_init)(&problem, workload, shape,
                                                                                 &cuda_kernels);
    cudaError_t result = is_made ? upload(&problem) : cudaErrorMemoryAllocation;
    BenchgateCase benchmark = {name, problem_run, download_and_check, &problem, problem.bytes, problem.items};
    if (result == cudaSuccess)
        benchgate_time_gpu(timer, &gpu, &benchmark);
    else
        benchgate_error(timer, name, BENCHGATE_GPU, cudaGetErrorString(result));
    release(&problem);
}

void cuda_runner_close(void) {
    if (is_open)
        benchgate_gpu_close(&gpu);
    is_open = false;
}
