/* The command line of a Catch2 test program. Both of its reporters are read, so the user's choice stays. */
#include "harness/reader.h"

#include "harness/lines.h"
#include "harness/shell.h"

static const char *reporter(Call *call) {
    return call_has(call, "-r") ? call_value(call, "-r") : call_value(call, "--reporter");
}

static bool is_call(Call *call) {
    static const char *const flags[] = {"--benchmark-samples",     "--benchmark-resamples",
                                        "--benchmark-no-analysis", "--benchmark-warmup-time",
                                        "[!benchmark]*",           "[benchmark]*"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (call_has(call, flags[i]))
            return true;
    return false;
}

static bool is_xml_call(Call *call) {
    return is_call(call) && after_prefix(reporter(call), "xml");
}

/* It selects whole test cases. */
static char *test_spec(const GPtrArray *selectors) {
    g_autoptr(GPtrArray) cases = selectors_distinct(selectors);
    GString *spec = g_string_new(NULL);
    for (size_t i = 0; i < cases->len; i++) {
        g_string_append(spec, i ? "," : "");
        for (const char *at = cases->pdata[i]; *at; at++)
            g_string_append_printf(
                spec, strchr("\\,[]*~\"", *at) || (*at == '-' && !spec->len) ? "\\%c" : "%c", *at);
    }
    return g_string_free(spec, false);
}

/* Resampling takes most of a default run, and gives only the interval, which is not read. */
static bool edit(Call *call, const HarnessRequest *request) {
    if (call_program(call, "make") >= 0 || call_program(call, "ctest") >= 0)
        return false;
    call_default(call, "--benchmark-samples", "30");
    call_default(call, "--benchmark-resamples", "100");
    call_default(call, "--benchmark-warmup-time", "20");
    g_autofree char *spec = request->selectors ? test_spec(request->selectors) : NULL;
    if (spec)
        call_append(call, "%s", spec);
    return false;
}

const Harness harness_catch2_xml = {"Catch2", true, true, is_xml_call, edit, .may_guess = true};
const Harness harness_catch2_console = {"Catch2", true, true, is_call, edit, .may_guess = true};
