/* The command lines of `go test` and of the test binaries that it builds. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

#include "assets/go_clock.go.inc"
#include "assets/go_clock.sh.inc"

/* `go test` takes -bench, --bench and -test.bench alike. */
static const char *const prefixes[] = {"-", "--", "-test.", "--test."};

static bool has_flag(Call *call, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *flag = g_strconcat(prefixes[i], name, NULL);
        if (call_has(call, flag))
            return true;
    }
    return false;
}

static int test_word(Call *call) {
    int go = call_program(call, "go");
    return go >= 0 && same(call_word(call, go + 1), "test") ? go + 1 : -1;
}

static bool is_call(Call *call) {
    return test_word(call) >= 0 ? has_flag(call, "bench") && !has_flag(call, "c")
                                : call_has(call, "-test.bench");
}

/* Go matches each level of a name against its own regex, and knows nothing of the "-8" that it prints. That
 * cannot be told from the end of "size-8", so it is optional. */
static char *bench_pattern(const GPtrArray *selectors) {
    GString *pattern = g_string_new(NULL);
    for (size_t i = 0; i < selectors->len; i++) {
        const char *name = selectors->pdata[i], *dash = strrchr(name, '-');
        const char *end = dash && !dash[1 + strspn(dash + 1, "0123456789")] ? dash : strchr(name, '\0');
        g_string_append(pattern, i ? "|^" : "^");
        for (const char *at = name; at < end; at++)
            if (*at == '/')
                g_string_append(pattern, "$/^");
            else if (*at == ']')
                g_string_append(pattern, "\\]");
            else
                regex_append_literal(pattern, at, 1);
        g_string_append_printf(pattern, *end ? "(%s)?$" : "%s$", end);
    }
    return g_string_free(pattern, false);
}

/* Flags after -args are not go's, so ours go before it. */
static void add_flag(Call *call, const char *name, const char *value) {
    int arguments = call_find(call, "-args");
    g_autofree char *flag = g_strconcat(test_word(call) >= 0 ? "-" : "-test.", name, "=", value, NULL);
    if (arguments > 0)
        call_insert_after(call, arguments - 1, flag);
    else
        call_append(call, "%s", flag);
}

/* Run by `go test -exec` as FOLDER BINARY ARGUMENT...: keeps the binary, where it runs and its arguments.
 * Go's quoting has no escapes, so this has no single quotes. */
static const char keep_script[] = "kept=$1/go-$(pwd | cksum | tr -dc 0-9); binary=$2; shift 2; mkdir -p "
                                  "\"$kept\" && cp -f \"$binary\" \"$kept/test\" && "
                                  "ln -sfn \"$PWD\" \"$kept/cwd\" && printf \"%s\\n\" \"$@\" "
                                  ">\"$kept/arguments\" && exec \"$binary\" \"$@\"";

/* Run as FOLDER ARGUMENT...: runs each kept binary again, with these arguments after its own. */
static const char rerun_script[] =
    "folder=$1; shift; status=0; for kept in \"$folder\"/go-*; do (IFS='\n'; set -f; cd -P \"$kept/cwd\" && "
    "exec \"$kept/test\" $(cat \"$kept/arguments\") \"$@\") || status=$?; done; exit $status";

/* Linking the tests takes longer than a short run of them. Profiles and coverage are written to a folder that
 * `go test` removes, and -json is its own doing. */
static bool can_keep_binaries(Call *call, const HarnessRequest *request) {
    return test_word(call) >= 0 && call_is_alone(call) && !strpbrk(request->scratch, "'\n") &&
           !has_flag(call, "exec") && !has_flag(call, "json") && !call_has(call, "-cover*") &&
           !has_flag(call, "cpuprofile") && !has_flag(call, "memprofile");
}

static const HarnessFile files[] = {{"go_clock.sh", go_clock_sh}, {"go_clock.go", go_clock_go}, {0}};

/* -C has to be the first flag. */
static void add_clock(Call *call, const HarnessRequest *request) {
    if (test_word(call) < 0 || has_flag(call, "C"))
        return;
    g_autofree char *script = g_build_filename(request->scratch, files[0].path, NULL);
    g_autofree char *runner = text_shell_command((const char *[]){"sh", script, NULL});
    call_insert_before(call, test_word(call) - 1, runner);
}

static bool edit(Call *call, const HarnessRequest *request) {
    if (request->only_output)
        return false;
    /* The last -bench wins. */
    g_autofree char *pattern = request->selectors ? bench_pattern(request->selectors) : NULL;
    if (request->repeat && can_keep_binaries(call, request)) {
        g_autofree char *bench = pattern ? g_strconcat("-test.bench=", pattern, NULL) : NULL;
        g_autofree char *rerun = text_shell_command(
            (const char *[]){"sh", "-c", rerun_script, "sh", request->scratch, bench, NULL});
        call_replace_from(call, test_word(call) - 1, rerun);
        return false;
    }
    if (!has_flag(call, "run"))
        add_flag(call, "run", "^$");
    if (!has_flag(call, "benchtime"))
        add_flag(call, "benchtime", "50ms");
    if (pattern)
        add_flag(call, "bench", pattern);
    if (!pattern && can_keep_binaries(call, request)) {
        g_autofree char *keep = g_strdup_printf("sh -c '%s' sh '%s'", keep_script, request->scratch);
        call_insert_pair(call, test_word(call), "-exec", keep);
    }
    add_clock(call, request);
    return false;
}

const Harness harness_go = {"Go", true, true, is_call, edit, .files = files};
