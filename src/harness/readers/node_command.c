/* The command lines of Vitest, and of scripts that use tinybench or Benchmark.js. None has a flag for a short
 * run, so Node is told to load a file of benchgate's first. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

#include "assets/short_run.cjs.inc"
#include "assets/vitest_output.cjs.inc"
#include "assets/without_npx.sh.inc"

static const HarnessFile files[] = {{"short_run.cjs", short_run_cjs},
                                    {"vitest_output.cjs", vitest_output_cjs},
                                    {"without_npx.sh", without_npx_sh},
                                    {NULL}};

static void append_preload(GString *options, const HarnessRequest *request, const char *file) {
    g_autoptr(GString) folder = g_string_new(request->scratch);
    g_string_replace(folder, "\\", "\\\\", 0);
    g_string_replace(folder, "\"", "\\\"", 0);
    g_string_append_printf(options, "%s--require \"%s/%s\"", options->len ? " " : "", folder->str, file);
}

static void preload(Call *call, const HarnessRequest *request, bool adds_output) {
    g_autoptr(GString) options = g_string_new(NULL);
    if (adds_output)
        append_preload(options, request, "vitest_output.cjs");
    if (!request->only_output)
        append_preload(options, request, "short_run.cjs");
    if (options->len)
        call_extend_variable(call, "NODE_OPTIONS", " ", options->str);
}

static bool edit_script(Call *call, const HarnessRequest *request) {
    if (!request->only_output) {
        preload(call, request, false);
        call_name_selected(call, request->selectors);
    }
    return false;
}

static bool is_vitest_call(Call *call) {
    int vitest = call_program(call, "vitest");
    return vitest >= 0 && call_find(call, "bench") > vitest;
}

static bool may_filter_files(Call *call, size_t from) {
    static const char *const valued[] = {"-t",           "--testNamePattern",
                                         "-c",           "--config",
                                         "-r",           "--root",
                                         "--dir",        "--project",
                                         "--pool",       "--mode",
                                         "--reporter",   "--outputJson",
                                         "--outputFile", NULL};
    for (size_t i = from; i < call_length(call); i++)
        if (call_is_operand(call, i, valued, true))
            return true;
    return false;
}

/* Vitest loads each file to see what is in it. It runs those that any filter matches, so beside the user's
 * filters ours would only add some. */
static void narrow_files(Call *call, const GPtrArray *names) {
    int bench = call_find(call, "bench");
    if (!names || may_filter_files(call, bench + 1))
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i], *end = strstr(name, " > ");
        if (!end || *name == '-')
            return;
        /* From version 5 a name starts at the repository's root, and a filter starts at Vitest's. */
        g_autofree char *path = g_strndup(name, end - name);
        g_ptr_array_add(paths, g_path_get_basename(path));
    }
    g_autoptr(GPtrArray) distinct = selectors_distinct(paths);
    for (size_t i = 0; i < distinct->len; i++)
        call_insert_after(call, bench, distinct->pdata[i]);
}

static bool edit_vitest(Call *call, const HarnessRequest *request) {
    if (!is_vitest_call(call))
        return edit_script(call, request);
    int vitest = call_program(call, "vitest");
    g_autofree char *script = g_build_filename(request->scratch, "without_npx.sh", NULL);
    g_autofree char *start = text_shell_command((const char *[]){"sh", script, NULL});
    if (!request->only_output && vitest > 0 && same(call_word(call, vitest - 1), "npx"))
        call_insert_before(call, vitest - 1, start);
    bool adds_output = !call_has_any(call, "--outputJson", "--outputFile*", NULL) &&
                       !same(call_value(call, "--reporter"), "json");
    preload(call, request, adds_output);
    narrow_files(call, request->names);
    if (!call_has(call, "--run"))
        call_append(call, "--run");
    if (request->selectors) {
        /* Before version 3 a full name starts with a space. */
        g_autofree char *regex = selectors_regex(request->selectors);
        call_drop_flag(call, "-t");
        call_drop_flag(call, "--testNamePattern");
        call_append(call, "--testNamePattern=^ ?%s", regex + 1);
    }
    return adds_output && call_default(call, "--outputJson", request->results_file);
}

const Harness harness_vitest = {"Vitest or tinybench", true,          true, is_vitest_call, edit_vitest,
                                .may_guess = true,     .files = files};
const Harness harness_benchmarkjs = {"Benchmark.js",    true,          true, is_no_call, edit_script,
                                     .may_guess = true, .files = files};
