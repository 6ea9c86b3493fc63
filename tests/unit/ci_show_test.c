#include "ci/job.h"
#include "support/sandbox.h"

static GString *printed;

static void print(const char *text) {
    g_string_append(printed, text);
}

Test(ci_show, the_functions_that_gained_time_are_marked_in_the_diff) {
    g_unsetenv("GITHUB_OUTPUT");
    g_unsetenv("GITHUB_STEP_SUMMARY");
    g_autoptr(GString) log = printed = g_string_new(NULL);
    g_autoptr(Report) report = report_new();
    GPtrArray *hotspots = report_add_profile(report, "micro", "parse")->hotspots;
    hotspots_add(hotspots, "memcpy", 0.1, 0.6);
    Hotspot *gainer = hotspots_add(hotspots, "lex", 0.1, 0.4),
            *steady = hotspots_add(hotspots, "emit", 0.5, 0.5);
    gainer->file = g_strdup("src/lex.c");
    gainer->line = 120;
    steady->file = g_strdup("src/emit.c");
    show_report(&(CiJob){&(CiOptions){CI_MEASURE, .print = print}, .context = "benchgate"}, report);
    assert_contains(
        log->str,
        "\n::warning file=src/lex.c,line=120,title=benchgate::lex adds +30%25 to the time of parse\n");
    assert_lacks(log->str, "file=src/emit.c");
}
