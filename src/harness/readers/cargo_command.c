/* The command lines of `cargo bench` and `cargo criterion`. */
#include "harness/readers/cargo.h"

#include "base/json.h"
#include "base/text.h"
#include "harness/shell.h"

static int subcommand(Call *call, const char *name) {
    int cargo = call_program(call, "cargo"), index = cargo + 1;
    while (cargo >= 0 && call_word(call, index) && strchr("+-", *call_word(call, index)))
        index++;
    return cargo >= 0 && same(call_word(call, index), name) ? index : -1;
}

static bool is_bench(Call *call) {
    return subcommand(call, "bench") >= 0 && !call_has(call, "--no-run");
}

static bool is_criterion(Call *call) {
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

static void append_word(GString *script, const char *word) {
    g_autofree char *quoted = text_shell_word(word);
    g_string_append_printf(script, " %s", quoted);
}

/* Criterion cuts a long name short with "...". */
static char *criterion_filter(const GPtrArray *selectors) {
    g_autofree char *exact = selectors_regex(selectors);
    GString *filter = g_string_new(exact);
    g_string_replace(filter, "\\.\\.\\.", ".*", 0);
    return g_string_free(filter, false);
}

/* Cargo gives every executable the same arguments, and libtest refuses Criterion's. So a runner looks at each
 * executable and gives it its own. Criterion has taken fractions of a second for as long as it has had
 * --exact. */
static char *runner_script(Call *call, const GPtrArray *selectors) {
    static const char *const flags[][2] = {{"--warm-up-time", "$warm"},
                                           {"--measurement-time", "$time"},
                                           {"--sample-size", "10"},
                                           {"--nresamples", "1001"}};
    GString *script =
        g_string_new("if grep -qa warm-up-time \"$1\"; then warm=1 time=1; "
                     "if \"$1\" --help | grep -q -e --exact; then warm=0.05 time=0.2; fi; exec \"$@\"");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (!call_has(call, flags[i][0]) && !call_has(call, "--quick"))
            g_string_append_printf(script, " %s %s", flags[i][0], flags[i][1]);
    if (!call_has(call, "--noplot") && !call_has(call, "-n"))
        g_string_append(script, " --noplot");
    g_autofree char *filter = selectors ? criterion_filter(selectors) : NULL;
    if (filter)
        append_word(script, filter);
    g_string_append(script,
                    selectors ? "; elif grep -qa RUST_TEST_THREADS \"$1\"; then exec \"$@\" --exact" : "");
    for (size_t i = 0; selectors && i < selectors->len; i++)
        append_word(script, selectors->pdata[i]);
    return g_string_free(g_string_append(script, "; fi; exec \"$@\""), false);
}

static bool edit_bench(Call *call, const HarnessRequest *request) {
    int bench = subcommand(call, "bench");
    if (request->selectors)
        drop_filters(call, bench + 1);
    g_autofree char *script = runner_script(call, request->selectors);
    /* A JSON array of strings is TOML too. */
    g_autoptr(cJSON) runner = cJSON_CreateStringArray((const char *[]){"sh", "-c", script, "sh"}, 4);
    g_autofree char *words = json_print_compact(runner);
    g_autofree char *setting = g_strconcat("target.\"cfg(unix)\".runner=", words, NULL);
    call_insert_pair(call, bench, "--config", setting);
    return false;
}

static bool edit_criterion(Call *call, G_GNUC_UNUSED const HarnessRequest *request) {
    int criterion = subcommand(call, "criterion");
    if (!call_has(call, "--message-format"))
        call_insert_after(call, criterion, "--message-format=json");
    if (!call_has(call, "--plotting-backend"))
        call_insert_after(call, criterion, "--plotting-backend=disabled");
    return false;
}

static HarnessCommand ask_bench(const HarnessRequest *request) {
    return shell_rewrite(request, &(Rewrite){is_bench, edit_bench});
}

static HarnessCommand ask_criterion(const HarnessRequest *request) {
    return shell_rewrite(request, &(Rewrite){is_criterion, edit_criterion});
}

const Harness harness_cargo_bench = {"cargo bench", "criterion-console", true, true, is_bench, ask_bench};
const Harness harness_cargo_criterion = {"cargo criterion", "criterion-json", true, false,
                                         is_criterion,      ask_criterion};
