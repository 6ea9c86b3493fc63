/* The GPU work of a program that was not changed, as the injected library of src/inject records it. */
#include "measure/launch.h"

#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"

#include "assets/tracer.so.inc"

bool gpu_trace_prepare(const char *scratch, GStrv *env, GError **error) {
    g_autofree char *library = g_build_filename(scratch, "tracer.so", NULL),
                    *traces = g_build_filename(scratch, "traces", NULL);
    *env = g_environ_setenv(*env, "CUDA_INJECTION64_PATH", library, true);
    *env = g_environ_setenv(*env, "BENCHGATE_TRACE_DIR", traces, true);
    return (access(library, F_OK) == 0 ||
            g_file_set_contents(library, tracer_so, sizeof tracer_so - 1, error)) &&
           path_remove(traces, error) && folder_make(traces, error);
}

typedef struct {
    double launches, nanoseconds, bytes_copied;
    GTree *kernels; /* name to its nanoseconds */
} Totals;

/* Reports cut a long name short, and PyTorch's kernels would be cut before the part that tells them apart. */
static char *kernel_name(const char *demangled) {
    g_autoptr(GString) name =
        g_string_new(demangled + (g_str_has_prefix(demangled, "void ") ? strlen("void ") : 0));
    g_string_replace(name, "at::native::", "", 0);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    return text_printable(name->str, 500);
}

static void add_kernel(Totals *totals, char **fields) {
    double nanoseconds = g_ascii_strtod(fields[2], NULL);
    totals->launches += g_ascii_strtod(fields[1], NULL);
    totals->nanoseconds += nanoseconds;
    g_autofree char *name = kernel_name(fields[3]);
    double *sum = g_tree_lookup(totals->kernels, name);
    if (!sum)
        g_tree_insert(totals->kernels, g_steal_pointer(&name), sum = g_new0(double, 1));
    *sum += nanoseconds;
}

static bool add_process(Totals *totals, const char *path, GError **error) {
    g_autofree char *text = file_read_text(path, LIMIT_INPUT_BYTES, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 4);
        size_t count = g_strv_length(fields);
        if (same(*fields, "error") && count > 1)
            return fail(error, "the GPU tracer failed: %s", fields[1]);
        if (same(*fields, "kernel") && count == 4)
            add_kernel(totals, fields);
        if (same(*fields, "copy") && count == 4)
            totals->bytes_copied += g_ascii_strtod(fields[2], NULL);
        if ((same(*fields, "copy") || same(*fields, "memset")) && count == 4)
            totals->nanoseconds += g_ascii_strtod(fields[3], NULL);
        if (same(*fields, "end"))
            return true;
    }
    return fail(
        error,
        "a CUDA process ended without writing its trace (by _exit or a kill), so its GPU work is unknown");
}

static bool add_rows(Results *results, const Totals *totals, bool is_fixed_work, GError **error) {
    const char *name = GPU_WORK_NAME;
    Role count_role = is_fixed_work ? ROLE_COUNT : ROLE_DETAIL;
    const Result rows[] = {
        {name, "time", "s", BETTER_LOWER, .role = is_fixed_work ? ROLE_MEASURE : ROLE_DETAIL,
         .value = totals->nanoseconds * 1e-9},
        {name, "kernel launches", "", BETTER_LOWER, .role = count_role, .value = totals->launches},
        {name, "bytes copied", "B", BETTER_LOWER, .role = count_role, .value = totals->bytes_copied},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (!results_add(results, &rows[i], error))
            return false;
    for (GTreeNode *node = g_tree_node_first(totals->kernels); node; node = g_tree_node_next(node)) {
        g_autofree char *metric = g_strconcat(GPU_KERNEL_PREFIX, (const char *)g_tree_node_key(node), NULL);
        double seconds = *(const double *)g_tree_node_value(node) * 1e-9;
        if (!results_add(results,
                         &(Result){name, metric, "s", BETTER_LOWER, .role = ROLE_DETAIL, .value = seconds},
                         error))
            return false;
    }
    return true;
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
    return strcmp(a, b);
}

Results *gpu_trace_read(const char *scratch, bool is_fixed_work, GError **error) {
    g_autoptr(GTree) kernels = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_auto(GStrv) paths = paths_matching(scratch, "traces/*.trace");
    Totals totals = {.kernels = kernels};
    if (!*paths) {
        fail(error, "no process of it started CUDA, so there is nothing for 'trace-gpu' to count");
        return NULL;
    }
    for (char **path = paths; *path; path++)
        if (!add_process(&totals, *path, error))
            return NULL;
    g_autoptr(Results) results = results_new("gpu-trace");
    return add_rows(results, &totals, is_fixed_work, error) ? g_steal_pointer(&results) : NULL;
}
