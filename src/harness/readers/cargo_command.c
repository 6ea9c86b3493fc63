/* The command lines of `cargo bench` and `cargo criterion`. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

#include "assets/cargo_bench.sh.inc"

static int subcommand(Call *call, const char *name) {
    int cargo = call_program(call, "cargo"), index = cargo + 1;
    while (cargo >= 0 && call_word(call, index) && strchr("+-", *call_word(call, index)))
        index++;
    return cargo >= 0 && same(call_word(call, index), name) ? index : -1;
}

static bool is_bench_call(Call *call) {
    return subcommand(call, "bench") >= 0 && !call_has(call, "--no-run");
}

static bool is_criterion_call(Call *call) {
    return subcommand(call, "criterion") >= 0 && !call_has(call, "--no-run");
}

static void drop_filters(Call *call, size_t from) {
    static const char *const cargo_valued[] = {
        "--bench",          "--bin", "--example",  "--test",   "-p",           "--package",
        "--exclude",        "-F",    "--features", "--target", "--target-dir", "--profile",
        "--manifest-path",  "-j",    "--jobs",     "--config", "-Z",           "--color",
        "--message-format", NULL};
    static const char *const harness_plain[] = {"-n",
                                                "--noplot",
                                                "-v",
                                                "--verbose",
                                                "--quiet",
                                                "-q",
                                                "--quick",
                                                "--nocapture",
                                                "--show-output",
                                                "--exact",
                                                "--discard-baseline",
                                                "--ignored",
                                                "--include-ignored",
                                                NULL};
    int dashes = call_find(call, "--");
    for (size_t i = from; i < call_length(call); i++) {
        bool is_cargo = dashes < 0 || i < (size_t)dashes;
        if (same(call_word(call, i), "--exact") ||
            call_is_operand(call, i, is_cargo ? cargo_valued : harness_plain, is_cargo))
            call_drop_word(call, i);
    }
}

/* Criterion cuts a long name short with "...". */
static char *criterion_filter(const GPtrArray *selectors) {
    g_autofree char *exact = selectors_regex(selectors);
    GString *filter = g_string_new(exact);
    g_string_replace(filter, "\\.\\.\\.", ".*", 0);
    return g_string_free(filter, false);
}

static const HarnessFile files[] = {{"cargo_bench.sh", cargo_bench_sh}, {NULL}};

/* Cargo gives every executable the same arguments, and libtest refuses Criterion's. So the script is its
 * runner, which looks at each executable and gives it its own. */
static bool edit_bench(Call *call, const HarnessRequest *request) {
    if (request->only_output)
        return false;
    int bench = subcommand(call, "bench");
    g_autofree char *script = g_build_filename(request->scratch, files->path, NULL);
    if (request->selectors) {
        g_autofree char *filter = criterion_filter(request->selectors);
        drop_filters(call, bench + 1);
        call_extend_variable(call, "BENCHGATE_FILTER", NULL, filter);
        call_name_selected(call, request->selectors);
    }
    g_autofree char *start =
        text_shell_command((const char *[]){"sh", script, request->repeat ? "again" : "keep", NULL});
    if (call_is_alone(call) && (request->repeat || !request->selectors))
        call_insert_before(call, call_program(call, "cargo"), start);
    /* A JSON array of strings is TOML too. */
    g_autoptr(cJSON) runner = cJSON_CreateStringArray((const char *[]){"sh", script, "run"}, 3);
    g_autofree char *words = json_print_compact(runner);
    g_autofree char *setting = g_strconcat("target.\"cfg(unix)\".runner=", words, NULL);
    call_insert_pair(call, bench, "--config", setting);
    return false;
}

static bool edit_criterion(Call *call, const HarnessRequest *request) {
    int criterion = subcommand(call, "criterion");
    if (!call_has(call, "--message-format"))
        call_insert_after(call, criterion, "--message-format=json");
    if (!request->only_output && !call_has(call, "--plotting-backend"))
        call_insert_after(call, criterion, "--plotting-backend=disabled");
    return false;
}

const Harness harness_cargo_bench = {"cargo bench", true, true, is_bench_call, edit_bench, .files = files};
const Harness harness_cargo_criterion = {"cargo criterion", true, false, is_criterion_call, edit_criterion};
