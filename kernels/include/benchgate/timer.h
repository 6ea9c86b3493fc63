/* A benchmark timer for C11, C++ and CUDA that prints Google Benchmark's JSON. MIT licence.
 *
 *     BenchgateTimer timer;
 *     if (!benchgate_start(&timer, stdout, argc, argv))
 *         return 2;
 *     BenchgateCase sum = {.name = "sum", .run = run_sum, .state = &data, .bytes = sizeof data};
 *     benchgate_time_cpu(&timer, &sum);
 *     return benchgate_finish(&timer);
 *
 * A program that calls benchgate_start takes these flags:
 *
 *     --benchmark_filter=REGEX       only rows whose full name matches this POSIX extended expression
 *     --benchmark_min_time=SECONDS   measuring time for each row; 0.02 by default, and warm-up adds a fifth
 *     --benchmark_list_tests         prints the names and runs nothing
 *     --benchmark_check=false        leaves out each case's check
 *     --benchmark_format=json        accepted, since JSON is the only format
 *     --min_gpu_clock=SHARE          drops GPU samples below this share of the rated clock; 0.75 by default
 *
 * timer_cuda.h adds GPU timing. Under -std=c11, include this file before any system header, since it needs
 * POSIX clocks. */
#ifndef BENCHGATE_TIMER_H
#define BENCHGATE_TIMER_H

#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_GNU_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include <inttypes.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Short, because many fresh processes say more than one long one. */
#define BENCHGATE_DEFAULT_MIN_TIME 0.02
/* Warm-up lasts this share of the measuring time, and at least one call. */
#define BENCHGATE_WARM_UP_SHARE 0.2
/* A GPU sample is dropped below this share of the rated clock, as in nvbench. */
#define BENCHGATE_DEFAULT_MIN_GPU_CLOCK 0.75

/* Makes the compiler compute `value`, and assume that all memory it can reach is read and written. */
#define BENCHGATE_KEEP(value) __asm__ volatile("" : : "r,m"(value) : "memory")

typedef enum { BENCHGATE_CPU, BENCHGATE_GPU } BenchgateDevice;

typedef struct {
    const char *name;           /* UTF-8; a GPU row gains the suffix /manual_time */
    void (*run)(void *state);   /* one iteration; called many times */
    bool (*check)(void *state); /* optional; called once after timing, reported as is_correct */
    void *state;
    uint64_t bytes, items; /* handled by one iteration; 0 leaves the rate out */
} BenchgateCase;

typedef struct {
    FILE *out;
    regex_t filter;
    bool has_filter;
    bool lists_names; /* and runs nothing */
    bool failed;      /* a check was false, or a row reported an error */
    double min_time, min_gpu_clock;
    size_t rows;
    bool skips_checks;
} BenchgateTimer;

/* Totals over all iterations. On a GPU, real_seconds is the time between events. */
typedef struct {
    uint64_t iterations;
    double real_seconds, cpu_seconds;
    uint64_t throttled; /* samples dropped, and not counted above */
} BenchgateTiming;

/* ---- Internals: flags and JSON ---- */

static inline const char *benchgate_flag_value(const char *argument, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(argument, prefix, length) == 0 ? argument + length : NULL;
}

/* Reads a number from 0 to `limit`, with or without its unit. */
static inline bool benchgate_parse_number(const char *text, const char *unit, double limit, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && (*end == '\0' || strcmp(end, unit) == 0) && *number >= 0 && *number <= limit;
}

/* Returns what is wrong with the argument, or NULL. */
static inline const char *benchgate_parse_flag(BenchgateTimer *timer, const char *argument) {
    const char *pattern = benchgate_flag_value(argument, "--benchmark_filter=");
    const char *seconds = benchgate_flag_value(argument, "--benchmark_min_time=");
    const char *share = benchgate_flag_value(argument, "--min_gpu_clock=");
    const double one_day = 86400;
    if (pattern) {
        if (timer->has_filter)
            regfree(&timer->filter);
        timer->has_filter = regcomp(&timer->filter, pattern, REG_EXTENDED | REG_NOSUB) == 0;
        return timer->has_filter ? NULL : "expected a POSIX extended regular expression";
    }
    if (seconds)
        return benchgate_parse_number(seconds, "s", one_day, &timer->min_time)
                   ? NULL
                   : "expected seconds, such as 0.05s";
    if (share)
        return benchgate_parse_number(share, "", 1, &timer->min_gpu_clock) ? NULL : "expected 0 to 1";
    if (strcmp(argument, "--benchmark_list_tests") == 0 ||
        strcmp(argument, "--benchmark_list_tests=true") == 0) {
        timer->lists_names = true;
        return NULL;
    }
    if (strcmp(argument, "--benchmark_check=false") == 0) {
        timer->skips_checks = true;
        return NULL;
    }
    if (strcmp(argument, "--benchmark_format=json") == 0)
        return NULL;
    return "expected --benchmark_filter=REGEX, --benchmark_min_time=SECONDS, --benchmark_list_tests, "
           "--benchmark_check=false, --benchmark_format=json or --min_gpu_clock=SHARE";
}

static inline const char *benchgate_name_suffix(BenchgateDevice device) {
    return device == BENCHGATE_GPU ? "/manual_time" : "";
}

static inline void benchgate_print_text(FILE *out, const char *key, const char *text, const char *suffix) {
    fprintf(out, "\"%s\": \"", key);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else if (byte < ' ')
            fprintf(out, "\\u%04x", byte);
        else
            fputc(byte, out);
    }
    fprintf(out, "%s\", ", suffix);
}

/* Writes the point itself, because printf's follows the program's locale. */
static inline void benchgate_print_number(FILE *out, const char *key, double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.9e", value);
    const char *fraction = digits + 1 + strcspn(digits + 1, "0123456789");
    fprintf(out, "\"%s\": %c.%s, ", key, digits[0], fraction);
}

static inline void benchgate_open_row(BenchgateTimer *timer, const char *name, BenchgateDevice device) {
    fputs(timer->rows++ ? ",\n    {" : "\n    {", timer->out);
    benchgate_print_text(timer->out, "name", name, benchgate_name_suffix(device));
    benchgate_print_text(timer->out, "run_name", name, benchgate_name_suffix(device));
    fputs("\"run_type\": \"iteration\", ", timer->out);
}

static inline void benchgate_close_row(BenchgateTimer *timer, BenchgateTiming timing) {
    double to_nanoseconds = timing.iterations ? 1e9 / (double)timing.iterations : 0;
    fprintf(timer->out, "\"iterations\": %" PRIu64 ", ", timing.iterations);
    benchgate_print_number(timer->out, "real_time", timing.real_seconds * to_nanoseconds);
    benchgate_print_number(timer->out, "cpu_time", timing.cpu_seconds * to_nanoseconds);
    fputs("\"time_unit\": \"ns\"}", timer->out);
    fflush(timer->out);
}

static inline void benchgate_print_unmeasured(BenchgateTimer *timer, const char *name, BenchgateDevice device,
                                              const char *flag_key, const char *message_key,
                                              const char *message) {
    BenchgateTiming nothing = {0, 0, 0, 0};
    benchgate_open_row(timer, name, device);
    fprintf(timer->out, "\"%s\": true, ", flag_key);
    benchgate_print_text(timer->out, message_key, message, "");
    benchgate_close_row(timer, nothing);
}

/* ---- A run and its rows ---- */

/* Reads the flags in argv[1..] and starts the document. On a bad flag it says why on standard error, writes
 * nothing to `out` and returns false; otherwise benchgate_finish must follow. */
static inline bool benchgate_start(BenchgateTimer *timer, FILE *out, int argc, char **argv) {
    memset(timer, 0, sizeof *timer);
    timer->out = out;
    timer->min_time = BENCHGATE_DEFAULT_MIN_TIME;
    timer->min_gpu_clock = BENCHGATE_DEFAULT_MIN_GPU_CLOCK;
    for (int i = 1; i < argc; i++) {
        const char *mistake = benchgate_parse_flag(timer, argv[i]);
        if (!mistake)
            continue;
        fprintf(stderr, "%s: bad argument '%s': %s\n", argv[0], argv[i], mistake);
        if (timer->has_filter)
            regfree(&timer->filter);
        return false;
    }
    if (timer->lists_names)
        return true;
    fputs("{\n  \"context\": {", out);
    benchgate_print_text(out, "executable", argc > 0 ? argv[0] : "", "");
    fprintf(out, "\"num_cpus\": %ld, \"json_schema_version\": 1},\n  \"benchmarks\": [",
            sysconf(_SC_NPROCESSORS_ONLN));
    return true;
}

/* Ends the document and returns an exit status: 1 after a false check, an error row or a failed write. */
static inline int benchgate_finish(BenchgateTimer *timer) {
    if (timer->has_filter)
        regfree(&timer->filter);
    if (timer->has_filter && timer->rows == 0)
        fputs("no benchmark matches --benchmark_filter; --benchmark_list_tests shows the names\n", stderr);
    if (!timer->lists_names)
        fputs("\n  ]\n}\n", timer->out);
    bool written = fflush(timer->out) == 0 && !ferror(timer->out);
    return written && !timer->failed ? 0 : 1;
}

/* Whether to run this row. Ask before costly set-up, and on false leave the row alone: when only names are
 * listed, this is what prints them. The functions below ask for themselves. */
static inline bool benchgate_selected(BenchgateTimer *timer, const char *name, BenchgateDevice device) {
    const char *suffix = benchgate_name_suffix(device);
    size_t size = strlen(name) + strlen(suffix) + 1;
    char *full_name = (char *)malloc(size);
    if (!full_name)
        abort();
    snprintf(full_name, size, "%s%s", name, suffix);
    bool matches = !timer->has_filter || regexec(&timer->filter, full_name, 0, NULL, 0) == 0;
    if (matches && timer->lists_names) {
        fprintf(timer->out, "%s\n", full_name);
        timer->rows++;
    }
    free(full_name);
    return matches && !timer->lists_names;
}

/* Lists a row that cannot run on this machine. */
static inline void benchgate_skip(BenchgateTimer *timer, const char *name, BenchgateDevice device,
                                  const char *reason) {
    if (benchgate_selected(timer, name, device))
        benchgate_print_unmeasured(timer, name, device, "skipped", "skip_message", reason);
}

/* Lists a row that should have run and could not, which fails the run. */
static inline void benchgate_error(BenchgateTimer *timer, const char *name, BenchgateDevice device,
                                   const char *reason) {
    if (!benchgate_selected(timer, name, device))
        return;
    timer->failed = true;
    benchgate_print_unmeasured(timer, name, device, "error_occurred", "error_message", reason);
}

/* Runs the case's check and prints its row. As in Google Benchmark, rates are per second of CPU time, or of
 * manual time on a GPU. */
static inline void benchgate_report(BenchgateTimer *timer, const BenchgateCase *benchmark,
                                    BenchgateDevice device, BenchgateTiming timing) {
    bool is_checked = benchmark->check && !timer->skips_checks;
    bool is_correct = !is_checked || benchmark->check(benchmark->state);
    double seconds = device == BENCHGATE_GPU ? timing.real_seconds : timing.cpu_seconds;
    double per_second = seconds > 0 ? (double)timing.iterations / seconds : 0;
    timer->failed = timer->failed || !is_correct;
    benchgate_open_row(timer, benchmark->name, device);
    if (is_checked)
        fprintf(timer->out, "\"is_correct\": %s, ", is_correct ? "true" : "false");
    if (timing.throttled)
        fprintf(timer->out, "\"label\": \"%" PRIu64 " throttled samples dropped\", ", timing.throttled);
    if (benchmark->bytes)
        benchgate_print_number(timer->out, "bytes_per_second", (double)benchmark->bytes * per_second);
    if (benchmark->items)
        benchgate_print_number(timer->out, "items_per_second", (double)benchmark->items * per_second);
    benchgate_close_row(timer, timing);
}

/* ---- Timing on the CPU ---- */

static inline double benchgate_seconds(clockid_t clock_id) {
    struct timespec now;
    clock_gettime(clock_id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Runs the case for `seconds`, and at least once. The clock is read between batches that at most double the
 * count, so that reading it costs a short case nothing and a long one overshoots little. */
static inline BenchgateTiming benchgate_repeat(const BenchgateCase *benchmark, double seconds) {
    BenchgateTiming timing = {0, 0, 0, 0};
    double cpu_start = benchgate_seconds(CLOCK_PROCESS_CPUTIME_ID);
    double real_start = benchgate_seconds(CLOCK_MONOTONIC);
    uint64_t batch = 1;
    for (;;) {
        for (uint64_t i = 0; i < batch; i++) {
            benchmark->run(benchmark->state);
            BENCHGATE_KEEP(benchmark->state);
        }
        timing.iterations += batch;
        timing.real_seconds = benchgate_seconds(CLOCK_MONOTONIC) - real_start;
        if (timing.real_seconds >= seconds)
            break;
        double growth = 2 * timing.real_seconds < seconds ? 1 : seconds / timing.real_seconds - 1;
        batch = (uint64_t)(growth * (double)timing.iterations) + 1;
    }
    timing.cpu_seconds = benchgate_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    return timing;
}

/* Warms the case up, times it, checks it and prints its row. CPU time covers all threads. */
static inline void benchgate_time_cpu(BenchgateTimer *timer, const BenchgateCase *benchmark) {
    if (!benchgate_selected(timer, benchmark->name, BENCHGATE_CPU))
        return;
    benchgate_repeat(benchmark, timer->min_time * BENCHGATE_WARM_UP_SHARE);
    benchgate_report(timer, benchmark, BENCHGATE_CPU, benchgate_repeat(benchmark, timer->min_time));
}

#endif
