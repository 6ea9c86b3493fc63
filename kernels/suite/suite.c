/* The suite's cases, and the loop that times the selected ones. A CPU row uses one thread. A row's bytes are
 * those read plus those written, so its rate can be set beside the copy's. The targets, as shares of that:
 * 50% for transpose and 80% for contiguous select on a CPU, and 90% for the large cases on a GPU. */
#include "benchgate/suite.h"

#include "benchgate/timer.h"
#include "cpu/cpu.h"
#include "cuda/runner.h"
#include "suite/problem.h"

#define MIB ((size_t)1 << 20)

enum { ON_CPU = 1 << BENCHGATE_CPU, ON_GPU = 1 << BENCHGATE_GPU, ON_BOTH = ON_CPU | ON_GPU };

typedef struct {
    const char *name;
    unsigned devices;
    const Workload *workload;
    Shape shape;
} SuiteCase;

/* `bits` is the number 10 in that type. */
#define FILL(type, size, count, element_bytes, bits)                                                         \
    {                                                                                                        \
        "fill/" type "/" size, ON_BOTH, &workload_fill, {                                                    \
            .fill = { count, element_bytes, bits }                                                           \
        }                                                                                                    \
    }
#define SMALL_FILLS(type, element_bytes, bits)                                                               \
    FILL(type, "10", 10, element_bytes, bits), FILL(type, "1000", 1000, element_bytes, bits)
#define ALL_FILLS(type, element_bytes, bits)                                                                 \
    SMALL_FILLS(type, element_bytes, bits),                                                                  \
        FILL(type, "256MiB", 256 * MIB / element_bytes, element_bytes, bits)

/* The large cases that move data have the size of their device's copy, which outgrows its caches. A large
 * fill depends only on the element's width, so it runs for one type of each. */
static const SuiteCase cases[] = {
    {"copy/64MiB", ON_CPU, &workload_copy, {.copy_bytes = 64 * MIB}},
    {"copy/256MiB", ON_GPU, &workload_copy, {.copy_bytes = 256 * MIB}},
    ALL_FILLS("int8", 1, 10),
    SMALL_FILLS("uint8", 1, 10),
    SMALL_FILLS("int16", 2, 10),
    SMALL_FILLS("int32", 4, 10),
    SMALL_FILLS("int64", 8, 10),
    ALL_FILLS("float16", 2, 0x4900),
    ALL_FILLS("float32", 4, 0x41200000),
    ALL_FILLS("float64", 8, 0x4024000000000000),
    {"transpose/1024x1024", ON_BOTH, &workload_transpose, {.transpose = {1024, 1024, false}}},
    {"transpose/4096x4096", ON_CPU, &workload_transpose, {.transpose = {4096, 4096, false}}},
    {"transpose/8192x8192", ON_GPU, &workload_transpose, {.transpose = {8192, 8192, false}}},
    {"transpose/3001x5591", ON_BOTH, &workload_transpose, {.transpose = {3001, 5591, false}}},
    {"transpose/3001x5591/masked", ON_BOTH, &workload_transpose, {.transpose = {3001, 5591, true}}},
    {"select/contiguous/16384x1024", ON_CPU, &workload_select, {.select = {1, 16384, 1024, 16384}}},
    {"select/contiguous/65536x1024", ON_GPU, &workload_select, {.select = {1, 65536, 1024, 65536}}},
    {"select/general/4096x1024", ON_BOTH, &workload_select, {.select = {4096, 1024, 1, 1024}}},
    {"forest/4096x28", ON_CPU, &workload_forest, {.forest = {4096, 28, 100, 8, false}}},
    {"forest/4096x28/missing", ON_CPU, &workload_forest, {.forest = {4096, 28, 100, 8, true}}},
    {"forest/32768x28", ON_GPU, &workload_forest, {.forest = {32768, 28, 100, 8, false}}},
    {"forest/32768x28/missing", ON_GPU, &workload_forest, {.forest = {32768, 28, 100, 8, true}}},
    {"fourier/1024x64", ON_BOTH, &workload_fourier, {.fourier = {1024, 64, 512, 10, 2}}},
};

static void time_on_cpu(BenchgateTimer *timer, const char *name, const Workload *workload, Shape shape) {
    Problem problem;
    if (problem_init(&problem, workload, shape, &cpu_kernels)) {
        BenchgateCase benchmark = {name, problem_run, problem_check, &problem, problem.bytes, problem.items};
        benchgate_time_cpu(timer, &benchmark);
    } else {
        benchgate_error(timer, name, BENCHGATE_CPU, "out of memory");
    }
    problem_release(&problem);
}

static void run_cases(BenchgateTimer *timer, BenchgateDevice device) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char name[128];
        snprintf(name, sizeof name, "%s/%s", device == BENCHGATE_GPU ? "cuda" : "cpu", cases[i].name);
        if (!(cases[i].devices & 1U << device) || !benchgate_selected(timer, name, device))
            continue;
        if (device == BENCHGATE_GPU)
            cuda_runner_time(timer, name, cases[i].workload, cases[i].shape);
        else
            time_on_cpu(timer, name, cases[i].workload, cases[i].shape);
    }
}

int kernel_suite_run(FILE *out, int argc, char **argv) {
    BenchgateTimer timer;
    if (!benchgate_start(&timer, out, argc, argv))
        return 2;
    run_cases(&timer, BENCHGATE_CPU);
    run_cases(&timer, BENCHGATE_GPU);
    cuda_runner_close();
    return benchgate_finish(&timer);
}
