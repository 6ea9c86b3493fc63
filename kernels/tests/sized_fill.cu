/* sized_fill MEBIBYTES [FLAG...] times the suite's fill at that size. Its row gives no size or rate, so a
 * larger fill looks like the same kernel made slower. */
#include "benchgate/timer_cuda.h"
#include "cuda/kernels.cuh"

constexpr uint8_t FILLED_BYTE = 10;

struct Fill {
    void *out;
    size_t bytes;
};

static void run_fill(void *state) {
    const Fill *fill = static_cast<Fill *>(state);
    cuda_fill(fill->out, FillShape{fill->bytes, 1, FILLED_BYTE});
}

static bool check_last(void *state) {
    const Fill *fill = static_cast<Fill *>(state);
    uint8_t last = 0;
    cudaMemcpy(&last, static_cast<uint8_t *>(fill->out) + fill->bytes - 1, 1, cudaMemcpyDeviceToHost);
    return last == FILLED_BYTE;
}

int main(int argc, char **argv) {
    const double most_mebibytes = 65536;
    double mebibytes = 0;
    if (argc < 2 || !benchgate_parse_number(argv[1], "", most_mebibytes, &mebibytes) || mebibytes < 1) {
        fputs("usage: sized_fill MEBIBYTES [FLAG...], with a size from 1 to 65536\n", stderr);
        return 2;
    }
    argv[1] = argv[0];
    BenchgateTimer timer;
    if (!benchgate_start(&timer, stdout, argc - 1, argv + 1))
        return 2;
    BenchgateGpu gpu;
    Fill fill = {nullptr, static_cast<size_t>(mebibytes) << 20};
    BenchgateCase benchmark = {"fill", run_fill, check_last, &fill, 0, 0};
    cudaError_t result = benchgate_gpu_open(&gpu) ? cudaMalloc(&fill.out, fill.bytes) : cudaSuccess;
    if (*gpu.unusable || result != cudaSuccess)
        benchgate_error(&timer, benchmark.name, BENCHGATE_GPU,
                        *gpu.unusable ? gpu.unusable : cudaGetErrorString(result));
    else
        benchgate_time_gpu(&timer, &gpu, &benchmark);
    cudaFree(fill.out);
    benchgate_gpu_close(&gpu);
    return benchgate_finish(&timer);
}
