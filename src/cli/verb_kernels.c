#include "base/file.h"
#include "benchgate/suite.h"
#include "cli/verb.h"

/* The suite reads these itself. */
static bool is_timer_flag(const char *word) {
    return g_str_has_prefix(word, "--benchmark_") || g_str_has_prefix(word, "--min_gpu_clock");
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_autoptr(GPtrArray) own = g_ptr_array_new(), passed = g_ptr_array_new();
    g_ptr_array_add(passed, "benchgate kernels");
    for (int i = 0; i < argc; i++)
        g_ptr_array_add(is_timer_flag(argv[i]) ? passed : own, argv[i]);
    const GOptionEntry entries[] = {
        TEXT_FLAG("json", &flags.json, "Write the results here instead of printing them", "FILE"), {0}};
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, own->len, (char **)own->pdata, error))
        return EXIT_ERROR;
    if (*flags.words) {
        g_autofree char *problem = g_strdup_printf("unexpected argument '%s'", *flags.words);
        return verb_misused(verb, problem, error);
    }
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    int status = kernel_suite_run(out, passed->len, (char **)passed->pdata);
    fclose(out);
    if (status == EXIT_ERROR || !file_write(flags.json ? flags.json : "-", text, error))
        return EXIT_ERROR;
    return status;
}

const Verb verb_kernels = {
    "kernels",
    "[--benchmark_filter=REGEX] [--benchmark_min_time=SECONDS]",
    "Time and check the built-in CPU and CUDA kernels",
    "benchgate kernels --json kernels.json\n"
    "benchgate kernels --benchmark_filter=transpose",
    run,
};
