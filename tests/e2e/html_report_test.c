#include "support/pages.h"
#include "support/scripted.h"

#define NAMES "texts('.opener code')"
#define FOCUSED "document.activeElement.textContent.trim()"

TestSuite(html_report, .timeout = 180);

Test(html_report, sorts_searches_and_filters) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Report) report = sample_report(1);
    g_autoptr(Browser) browser = page_open(sandbox, render_report_html(report));
    assert_page(browser, "texts('h1')", "2 of 5 benchmarks got slower");
    assert_page(browser, NAMES, "sort/10|sort/9|hash|parse|steady/0");
    assert_page(browser, "texts('tbody:first-of-type td')",
                "✕ regressed|2.00 ms|5.00 ms|+150%|+147% … +153%");

    browser_click(browser, "[data-column=name] button");
    assert_page(browser, NAMES, "hash|parse|sort/9|sort/10|steady/0");
    browser_click(browser, "[data-column=base] button");
    assert_page(browser, "texts('.base')", "2.00 s|500 ms|10.0 ms|2.00 ms|2.00 µs");
    browser_press(browser, "Enter");
    assert_page(browser, NAMES, "hash|sort/10|steady/0|sort/9|parse");
    assert_page(browser, "texts('[aria-sort=ascending]')", "Base");

    browser_click(browser, "#sections :nth-child(2)");
    assert_page(browser, NAMES, "sort/10|sort/9");
    browser_press(browser, "/");
    browser_type(browser, "9 SORT");
    assert_page(browser, NAMES, "sort/9");
    browser_type(browser, "x");
    assert_page(browser, "texts('#count')", "Nothing matches.");

    /* A row that the comment leaves out comes when it is asked for. */
    browser_visit(browser, "page.html#search=cpu&sort=nonsense&show=nonsense");
    assert_page(browser, "texts('.opener')", "parse|cpu");
    browser_visit(browser, "page.html#search=parse");
    assert_page(browser, "texts('.opener')", "parse");
    browser_click(browser, "#minor");
    assert_page(browser, "texts('.opener') + location.hash", "parse|cpu#search=parse&minor=on");
}

Test(html_report, opens_rounds_by_keyboard_among_thousands_of_rows) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Report) report = sample_report(1996);
    g_autoptr(Browser) browser = page_open(sandbox, render_report_html(report));
    assert_page(browser, "texts('#count')", "100 of 2,000 benchmarks");
    browser_press(browser, "/ ArrowDown ArrowDown Tab ArrowUp Enter");
    assert_page(browser, FOCUSED " + document.activeElement.ariaExpanded", "sort/9true");
    assert_page(browser, "[$$('.chart .base-mark').length, $$('.chart .head-mark').length]", "30,30");
    assert_page(browser, "$('.chart .head-mark').getBBox().y < $('.chart .base-mark').getBBox().y", "true");
    browser_press(browser, "Tab Enter");
    assert_page(browser, "texts('.listing tbody tr:nth-child(2) td')", "2|504.2 ms|605.5 ms|+20%");
    browser_click(browser, "#more");
    assert_page(browser, "texts('#count') + ', at ' + " FOCUSED, "200 of 2,000 benchmarks, at steady/96");
    browser_press(browser, "/");
    browser_type(browser, "steady/1995");
    assert_page(browser, NAMES, "steady/1995");
}

Test(html_report, draws_a_differential_flame_graph) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Report) report = sample_report(0);
    Profile *profile = report_add_profile(report, "micro", "sort/10");
    hotspots_add(profile->hotspots, "compare", 0.25, 1.5)->file = g_strdup("src/sort.c");
    hotspots_add(profile->stacks, "main;sort;compare", 0.25, 1.5);
    hotspots_add(profile->stacks, "main;sort", 0.25, 0.25);
    hotspots_add(profile->stacks, "main;read", 0.25, 0.25);
    hotspots_add(profile->stacks, "main;cache", 0.25, 0);
    g_autoptr(Browser) browser = page_open(sandbox, render_report_html(report));
    const char *widths = "$$('.frame').map((frame) => frame.style.width)";
    assert_page(browser, "texts('.profile td')", "compare src/sort.c|25%|150%|+125%");
    assert_page(browser, "texts('.frame')", "▲ +100% all|▲ +100% main|read|▲ +125% sort|▲ +125% compare");
    assert_page(browser, "texts('.frame.culprit')", "▲ +125% compare");
    assert_page(browser, widths, "100%,100%,12.5%,87.5%,75%");

    browser_click(browser, ".profile .chips :last-child");
    assert_page(browser, "texts('.frame.lost')", "▼ −25% cache");
    browser_press(browser, "Tab ArrowDown ArrowDown");
    assert_page(browser, "texts('.readout')",
                "sort takes 50% in the base and 175% in the head, a change of +125% (0.0% in its own code).");
    browser_press(browser, "Enter");
    assert_page(browser, widths, "100%,100%,100%,50%");
    browser_press(browser, "Escape");
    assert_page(browser, widths, "100%,100%,25%,25%,50%,25%");
    browser_click(browser, ".profile input");
    browser_type(browser, "COMP");
    assert_page(browser, "texts('.frame:not(.faded)')", "▲ +125% compare");
}

Test(html_report, keeps_odd_text_as_text_and_fits_a_phone) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Report) report = sample_report(0);
    Comparison *row = sample_row(report, ODD_TEXT, ODD_TEXT, 1, 9, VERDICT_REGRESSED);
    replace_string((char **)&row->series.id.unit, g_strdup(ODD_TEXT));
    g_autofree char *long_name = g_strnfill(1000, 'w');
    sample_row(report, long_name, "bad \xff\x01 bytes", 0, 0, VERDICT_UNCHANGED);
    issues_printf(report->issues, ISSUE_NOTE, "%s", ODD_TEXT);
    report->reproduce = g_strdup(ODD_TEXT);
    failure_set(&report->failure, ODD_TEXT, NULL, ODD_TEXT);
    Profile *profile = report_add_profile(report, "", ODD_TEXT);
    hotspots_add(profile->hotspots, ODD_TEXT, 1, 1);
    hotspots_add(profile->stacks, "__proto__;<img src=x>", 1, 1);
    g_autoptr(Browser) browser = page_open(sandbox, render_report_html(report));
    browser_click(browser, "tbody:first-of-type .opener");
    browser_click(browser, "#table > tbody:last-of-type .opener");
    const char *const places[] = {".opener code",   ".opener span", ".notes li:last-child", "#summary > p",
                                  "#summary > pre", "details pre",  ".profile h2 code",     ".profile td"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *text = g_strdup_printf("$('%s').textContent", places[i]);
        assert_page(browser, text, ODD_TEXT);
    }
    assert_page(browser, "texts('.frame')", "all|__proto__|<img src=x>");
    assert_page(browser, "[$$('img, a').length, $$('script').length]", "0,2");
    assert_contains(browser_ask(browser, "$('[http-equiv=Content-Security-Policy]').content"),
                    "default-src 'none'");

    const char *background = "getComputedStyle(document.body).backgroundColor";
    g_autofree char *light = g_strdup(browser_ask(browser, background));
    browser_emulate(browser, 360, true);
    assert_page(browser, "$$('html, .scroller').map((node) => node.scrollWidth - node.clientWidth)", "0,0");
    cr_assert_str_neq(browser_ask(browser, background), light);
    browser_click(browser, "#theme");
    assert_page(browser, background, light);
}

Test(html_report, is_written_by_run_report_and_compare) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "bench", "#!/bin/sh\necho 'BenchmarkSum 100 1000.0 ns/op'\n");
    sandbox_write(sandbox, ".benchgate.yml", "suites: [{run: ./bench, " SCRIPTED_PROFILE "}]");
    sandbox_commit(sandbox, "base");
    assert_exits(0, sandbox, "./bench > ../old.txt && sed -i s/1000/3000/ bench && ./bench > ../new.txt");
    assert_exits(1, sandbox, "benchgate run --base HEAD --max-rounds 8 --json run.json --html run.html");
    assert_exits(1, sandbox, "benchgate report run.json --html - > report.html");
    assert_exits(1, sandbox, "benchgate compare ../old.txt ../new.txt --html new/folder/compare.html");
    assert_exits(2, sandbox,
                 "benchgate run --base HEAD --build 'test $BENCHGATE_SIDE = base || ! echo oh\"\" no' "
                 "--html error.html -- ./bench");
    g_autoptr(Browser) browser = browser_open(sandbox, "error.html");
    assert_page(browser, "[texts('h1'), $('#results').hidden]", "could not judge,true");
    assert_contains(browser_ask(browser, "texts('#summary > pre')"), "oh no");
    const char *const pages[] = {"run.html", "report.html", "new/folder/compare.html"};
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        browser_visit(browser, pages[i]);
        assert_page(browser, "texts('h1, .base, .head, .change')",
                    "1 of 1 benchmark got slower|1.00 µs|3.00 µs|+200%");
    }
}
