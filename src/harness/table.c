#include "base/file.h"
#include "harness/formats.h"
#include "harness/reader.h"
#include "harness/shell.h"

#define FORMATS(ROW)                                                                                         \
    ROW(format_google_benchmark)                                                                             \
    ROW(format_nvbench)                                                                                      \
    ROW(format_pytest_codspeed)                                                                              \
    ROW(format_pytest_benchmark)                                                                             \
    ROW(format_criterion_json)                                                                               \
    ROW(format_jmh)                                                                                          \
    ROW(format_benchmarkdotnet)                                                                              \
    ROW(format_hyperfine)                                                                                    \
    ROW(format_asv)                                                                                          \
    ROW(format_pyperf)                                                                                       \
    ROW(format_mitata)                                                                                       \
    ROW(format_deno)                                                                                         \
    ROW(format_benchmark_ips)                                                                                \
    ROW(format_benchmarktools)                                                                               \
    ROW(format_vllm)                                                                                         \
    ROW(format_llama_bench)                                                                                  \
    ROW(format_wrk)                                                                                          \
    ROW(format_hey)                                                                                          \
    ROW(format_oha)                                                                                          \
    ROW(format_vegeta)                                                                                       \
    ROW(format_k6)                                                                                           \
    ROW(format_autocannon)                                                                                   \
    ROW(format_pgbench)                                                                                      \
    ROW(format_vitest)                                                                                       \
    ROW(format_gha_custom)                                                                                   \
    ROW(format_bmf)                                                                                          \
    ROW(format_gha_datajs)                                                                                   \
    ROW(format_go)                                                                                           \
    ROW(format_criterion_console)                                                                            \
    ROW(format_libtest)                                                                                      \
    ROW(format_iai_callgrind)                                                                                \
    ROW(format_catch2_xml)                                                                                   \
    ROW(format_catch2_console)                                                                               \
    ROW(format_benchmarkjs)                                                                                  \
    ROW(format_pytorch_opbench)                                                                              \
    ROW(format_csv)                                                                                          \
    ROW(format_json)

#define DECLARE(format) extern const Format format;
#define ADDRESS(format) &format,

FORMATS(DECLARE) /* NOLINT(readability-redundant-declaration) */
const Format *const formats[] = {FORMATS(ADDRESS) NULL};

const Format *format_find(const char *name) {
    for (const Format *const *format = formats; *format; format++)
        if (same((*format)->name, name))
            return *format;
    return NULL;
}

const char *const *format_names(void) {
    static const char *names[G_N_ELEMENTS(formats) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i] ? formats[i]->name : "pattern";
    return names;
}

const Harness *harness_for_command(const char *command) {
    for (const Format *const *format = formats; *format; format++) {
        if (shell_calls(command, (*format)->harness))
            return (*format)->harness;
        if (shell_calls(command, (*format)->host))
            return (*format)->host;
    }
    return NULL;
}

const Harness *harness_for_format(const char *format) {
    const Format *found = format_find(format);
    return found ? found->harness : NULL;
}

/* Benchmark.js takes five seconds for each benchmark. */
const Harness *harness_installed_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "node_modules/benchmark/benchmark.js", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? &harness_benchmarkjs : NULL;
}

bool harness_write_files(const Harness *harness, const char *scratch, GError **error) {
    for (const HarnessFile *file = harness->files; file && file->path; file++) {
        g_autofree char *path = g_build_filename(scratch, file->path, NULL);
        if (!file_write(path, file->text, error))
            return false;
    }
    return true;
}
