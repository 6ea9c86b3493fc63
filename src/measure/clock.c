#include "measure/clock.h"

#include <unistd.h>

#include "base/file.h"
#include "build/preload.h"
#include "inject/clock.h"

#include "assets/clock.so.inc"

static const char library_name[] = "clock.so", coverage_name[] = "clock-coverage";

static bool put(const Runner *runner, const char *name, const void *bytes, size_t size, GError **error) {
    g_autofree char *path = g_build_filename(runner->scratch, name, NULL);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, error);
}

bool clock_install(const Runner *runner, GError **error) {
    return folder_make(runner->scratch, error) &&
           put(runner, library_name, clock_so, sizeof clock_so - 1, error);
}

/* Go ends every name with its number of cores, which a container's quota may have lowered. */
static unsigned cores_of_go(const Runner *runner) {
    unsigned cores = g_get_num_processors(), most = 0;
    for (size_t i = 0; clock_is_serial(runner) && i < runner->first->rows->len; i++) {
        const char *dash = strrchr(result_selector(results_at(runner->first, i)), '-');
        most = MAX(most, dash ? strtoul(dash + 1, NULL, 10) : 0);
    }
    return most ? MIN(most, cores) : cores;
}

bool clock_prepare(const Runner *runner, Preload preload, GStrv *env, GError **error) {
    if (preload == PRELOAD_NOTHING)
        return true;
    g_autofree char *library = g_build_filename(runner->scratch, library_name, NULL);
    g_autofree char *self = g_strdup_printf("%d", getpid()),
                    *cores = g_strdup_printf("%u", cores_of_go(runner));
    *env = environment_with_preload(runner->build, *env, library);
    *env = g_environ_setenv(*env, CORES_VARIABLE, self, true);
    *env = g_environ_setenv(*env, "GOMAXPROCS", cores, false);
    if (preload == PRELOAD_CORES)
        return true;
    g_autofree char *coverage = g_build_filename(runner->scratch, coverage_name, NULL);
    *env = g_environ_setenv(*env, CLOCK_VARIABLE, coverage, true);
    /* A daemon of an earlier process may still have the old file mapped. */
    unlink(coverage);
    return put(runner, coverage_name, &(int64_t){0}, sizeof(int64_t), error);
}

double clock_coverage(const Runner *runner) {
    g_autofree char *path = g_build_filename(runner->scratch, coverage_name, NULL), *bytes = NULL;
    size_t size = 0;
    int64_t ns = 0;
    if (g_file_get_contents(path, &bytes, &size, NULL) && size == sizeof ns)
        memcpy(&ns, bytes, size);
    return ns * 1e-9;
}

static gboolean is_gpu_library(gpointer path, G_GNUC_UNUSED gpointer use, G_GNUC_UNUSED gpointer data) {
    static const char *const libraries[] = {"libcuda.so", "libamdhip64.so", "libOpenCL.so", "libvulkan.so",
                                            "libze_loader.so"};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(basename(path), libraries[i]))
            return true;
    return false;
}

bool works_elsewhere(const Runner *runner) {
    const Footprint *footprint = runner->footprint;
    return footprint && (g_hash_table_size(footprint->servers) > 0 ||
                         g_hash_table_find(footprint->files, is_gpu_library, NULL));
}

bool clock_is_serial(const Runner *runner) {
    return same(runner->format, "go");
}

bool runs_go_test(const Runner *runner) {
    const char *command = runner->suite->run;
    return command && harness_for_command(command) == harness_for_format("go");
}
