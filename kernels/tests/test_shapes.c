/* Runs every workload at awkward sizes. `test_shapes cpu` also shows that each check can fail; `test_shapes
 * cuda` uses the GPU or its emulator, whichever is linked, and exits with 77 where there is neither.
 * `test_shapes cuda unchecked` runs them with no payloads on the host. */
#include "cpu/cpu.h"
#include "cuda/runner.h"

enum { EXIT_SKIPPED = 77 };

typedef struct {
    const Workload *workload;
    Shape shape;
    bool is_large; /* takes the CPU's streaming path, and is too slow to emulate */
} Trial;

static const Trial trials[] = {
    {&workload_copy, {.copy_bytes = 1028}, false},
    {&workload_fill, {.fill = {1, 1, 0x12}}, false},
    {&workload_fill, {.fill = {4111, 1, 0x3412}}, false},
    {&workload_fill, {.fill = {2055, 2, 0x3412}}, false},
    {&workload_fill, {.fill = {1024, 4, 0x7fa00001}}, false},
    {&workload_fill, {.fill = {11, 4, 0x78563412}}, false},
    {&workload_fill, {.fill = {1001, 8, 0x0807060504030201}}, false},
    {&workload_fill, {.fill = {2100031, 2, 0x3412}}, true},
    {&workload_transpose, {.transpose = {1, 1, true}}, false},
    {&workload_transpose, {.transpose = {1, 300, true}}, false},
    {&workload_transpose, {.transpose = {530, 3, true}}, false},
    {&workload_transpose, {.transpose = {64, 32, true}}, false},
    {&workload_transpose, {.transpose = {131, 259, true}}, false},
    {&workload_transpose, {.transpose = {1040, 1030, false}}, true},
    {&workload_transpose, {.transpose = {1025, 1031, true}}, true},
    {&workload_transpose, {.transpose = {7, 150001, false}}, true},
    {&workload_select, {.select = {1, 1, 1, 1}}, false},
    {&workload_select, {.select = {3, 700, 1, 1027}}, false},
    {&workload_select, {.select = {2, 9, 7, 5}}, false},
    {&workload_select, {.select = {2, 9, 257, 5}}, false},
    {&workload_select, {.select = {3, 7, 256, 4}}, false},
    {&workload_select, {.select = {2, 3, 1100, 5}}, false},
    {&workload_select, {.select = {2, 600, 1021, 550}}, true},
    {&workload_select, {.select = {1, 70000, 17, 70000}}, true},
    {&workload_forest, {.forest = {1, 1, 1, 0, false}}, false},
    {&workload_forest, {.forest = {67, 13, 19, 5, false}}, false},
    {&workload_forest, {.forest = {130, MAX_COLUMNS, 7, 9, true}}, false},
    {&workload_fourier, {.fourier = {1, 1, 1, 1, 1}}, false},
    {&workload_fourier, {.fourier = {35, 9, 301, 3, 2}}, false},
    {&workload_fourier, {.fourier = {5, MAX_COLUMNS, MAX_FEATURES, 7, 2}}, false},
};

enum { TRIAL_COUNT = sizeof trials / sizeof *trials };

/* Flips a bit of the exponent, if the output holds floating-point numbers. */
static bool notices_damage(Problem *problem, unsigned char *byte) {
    *byte ^= 0x40;
    bool is_noticed = !problem_check(problem);
    *byte ^= 0x40;
    return is_noticed;
}

static const char *try_on_cpu(Problem *problem) {
    if (problem_check(problem))
        return "the check passes before any run";
    problem_run(problem);
    problem_run(problem);
    if (!problem_check(problem))
        return "the result is wrong";
    for (size_t i = 0; i < PROBLEM_MAX_BUFFERS; i++) {
        const Buffer *buffer = &problem->buffers[i];
        if (buffer->bytes && buffer->is_output &&
            !notices_damage(problem, (unsigned char *)buffer->host + buffer->bytes - 1))
            return "the check misses a wrong last element";
    }
    return NULL;
}

static int test_cpu(void) {
    int status = 0;
    for (size_t i = 0; i < TRIAL_COUNT; i++) {
        Problem problem;
        bool is_made = problem_init(&problem, trials[i].workload, trials[i].shape, &cpu_kernels);
        const char *failure = is_made ? try_on_cpu(&problem) : "out of memory";
        problem_release(&problem);
        if (failure) {
            printf("trial %zu: %s\n", i, failure);
            status = 1;
        }
    }
    return status;
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static int test_cuda(bool is_checked) {
    char *json = NULL,
         *flags[] = {"test_shapes", "--benchmark_min_time=0", "--min_gpu_clock=0", "--benchmark_check=false"};
    size_t json_size = 0, rows = 0;
    FILE *out = open_memstream(&json, &json_size);
    BenchgateTimer timer;
    if (!out || !benchgate_start(&timer, out, is_checked ? 3 : 4, flags))
        return 1;
    for (size_t i = 0; i < TRIAL_COUNT; i++) {
        if (trials[i].is_large)
            continue;
        char name[32];
        snprintf(name, sizeof name, "trial %zu", i);
        cuda_runner_time(&timer, name, trials[i].workload, trials[i].shape);
        rows++;
    }
    cuda_runner_close();
    int status = benchgate_finish(&timer);
    fclose(out);
    fputs(json, stdout);
    if (occurrences(json, is_checked ? "\"is_correct\": true" : "\"iterations\": 10,") != rows)
        status = occurrences(json, "\"skipped\": true") == rows ? EXIT_SKIPPED : 1;
    free(json);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], "cuda") != 0)
        return test_cpu();
    return test_cuda(argc < 3 || strcmp(argv[2], "unchecked") != 0);
}
