/* The kernels' bandwidth beside the card's own copy, and the timer's figures beside nvbench's. */
#include "checker.h"
#include "stats/summary.h"

/* Small kernels differ by 1.5% between processes, so the median of this many is good to 0.5%. */
enum { PROCESSES = 15, PROCESS_SECONDS = 20 };
enum { LEAST_PERCENT_OF_COPY = 90, SMALL_TOLERANCE_PERCENT = 5, LARGE_TOLERANCE_PERCENT = 1 };

/* nvbench's cold times (August 2026, its defaults, four runs) on this card, with driver 580 and CUDA 13.0.
 * The copy is the same call as the suite's. The other kernels were of the same design, but not the same
 * source. */
static const char reference_card[] = "H100 80GB HBM3";

typedef struct {
    const char *name;
    double nvbench_microseconds; /* or 0 */
    bool is_large;
} Kernel;

enum { COPY };

static const Kernel kernels[] = {
    [COPY] = {"copy/256MiB", 181.2, true}, {"fill/float32/10", 3.23, false},
    {"fill/float32/1000", 3.32, false},    {"fill/int8/256MiB", 0, true},
    {"fill/float16/256MiB", 0, true},      {"fill/float32/256MiB", 84.2, true},
    {"fill/float64/256MiB", 0, true},      {"transpose/1024x1024", 6.98, false},
    {"transpose/8192x8192", 193.6, true},  {"select/contiguous/65536x1024", 187.4, true},
};

typedef struct {
    double nanoseconds[PROCESSES], bytes_per_second[PROCESSES];
    size_t count;
    char *trouble; /* why a process did not give it, or NULL */
} Samples;

static const cJSON *find_row(const cJSON *document, const Kernel *kernel) {
    g_autofree char *name = g_strconcat("cuda/", kernel->name, "/manual_time", NULL);
    const cJSON *row = json_first(document, "benchmarks");
    while (row && !same(json_string(row, "name"), name))
        row = row->next;
    return row;
}

static void add_sample(Samples *samples, const cJSON *row, const GError *error) {
    if (json_number(row, "real_time") > 0 && json_number(row, "bytes_per_second") > 0) {
        samples->nanoseconds[samples->count] = json_number(row, "real_time");
        samples->bytes_per_second[samples->count++] = json_number(row, "bytes_per_second");
        return;
    }
    const char *message = json_string(row, json_flag(row, "skipped") ? "skip_message" : "error_message");
    if (!message)
        message = error ? error->message : "the suite gave no time for it";
    replace_string(&samples->trouble, g_strdup(message));
}

/* Returns whether it printed a document, as it does even when a row fails. */
static bool run_process(const Checker *checker, Samples *samples) {
    g_autoptr(GString) shell = g_string_new("kernels --benchmark_check=false '--benchmark_filter=^cuda/(");
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        g_string_append_printf(shell, "%s%s", i ? "|" : "", kernels[i].name);
    g_string_append(shell, ")/'");
    g_auto(Completion) completion = {0};
    g_autoptr(GError) error = NULL;
    checker_run(checker, shell->str, PROCESS_SECONDS, &completion, &error);
    g_autoptr(cJSON) document = completion.out ? json_parse(completion.out, NULL) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        add_sample(&samples[i], find_row(document, &kernels[i]), error);
    return document != NULL;
}

static void add_bandwidth(Checker *checker, const Kernel *kernel, const Samples *own, const Samples *copy) {
    g_autofree char *name = g_strconcat("bandwidth of ", kernel->name, NULL);
    g_autofree char *target = g_strdup_printf("at least %d%% of the copy's", LEAST_PERCENT_OF_COPY);
    Figure figure = {name, target, NAN, "%"};
    if (own->trouble || copy->trouble) {
        checker_add_unmeasured(checker, figure, GRADE_FAIL, own->trouble ? own->trouble : copy->trouble);
        return;
    }
    double rate = median_of(own->bytes_per_second, own->count),
           copy_rate = median_of(copy->bytes_per_second, copy->count);
    g_autofree char *detail =
        g_strdup_printf("%.0f GB/s, and the copy %.0f GB/s", rate / 1e9, copy_rate / 1e9);
    figure.value = 100 * rate / copy_rate;
    figure.grade = grade_of(figure.value >= LEAST_PERCENT_OF_COPY);
    figure.detail = detail;
    checker_add(checker, figure);
}

static void add_time(Checker *checker, const Kernel *kernel, const Samples *samples) {
    int tolerance = kernel->is_large ? LARGE_TOLERANCE_PERCENT : SMALL_TOLERANCE_PERCENT;
    g_autofree char *name = g_strconcat("time of ", kernel->name, NULL);
    g_autofree char *target =
        g_strdup_printf("within %d%% of nvbench's %g us", tolerance, kernel->nvbench_microseconds);
    Figure figure = {name, target, NAN, "us"};
    if (samples->trouble) {
        checker_add_unmeasured(checker, figure, GRADE_FAIL, samples->trouble);
        return;
    }
    figure.value = median_of(samples->nanoseconds, samples->count) / 1000;
    double off = 100 * (figure.value / kernel->nvbench_microseconds - 1);
    bool is_comparable = strstr(checker->card.name, reference_card);
    g_autofree char *detail = is_comparable ? g_strdup_printf("%+.2f%%", off)
                                            : g_strconcat("the target is for an ", reference_card, NULL);
    figure.grade = is_comparable ? grade_of(fabs(off) <= tolerance) : GRADE_SKIPPED;
    figure.detail = detail;
    checker_add(checker, figure);
}

void check_timings(Checker *checker) {
    Samples samples[G_N_ELEMENTS(kernels)] = {0};
    for (size_t i = 0; i < PROCESSES && run_process(checker, samples); i++)
        continue;
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        if (i != COPY && kernels[i].is_large)
            add_bandwidth(checker, &kernels[i], &samples[i], &samples[COPY]);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        if (kernels[i].nvbench_microseconds > 0)
            add_time(checker, &kernels[i], &samples[i]);
        g_free(samples[i].trouble);
    }
}
