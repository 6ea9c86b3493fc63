#include "support/pages.h"

#define NAMES "texts('.opener code').replaceAll('micro/case/', '')"
#define LETTERS "abcdefabcdefabcdefabcdefabcdefabc"

TestSuite(html_history, .timeout = 180);

Test(html_history, marks_steps_and_links_them_to_commits) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(History) history = sample_history(30, 80);
    history_series(history, 5)->drift = 0.12;
    history_series(history, 5)->drifted = true;
    history_commit(history, 40)->after_gap = true;
    g_autoptr(Browser) browser = page_open(sandbox, render_history_html(history));
    assert_page(browser, "texts('h1, #count')",
                "1 of 30 series drifted past the limit, and 3 stepped for the worse|24 of 30 series");
    assert_page(browser, "texts('.commits :is(bdi, .tally)')",
                "▼ −33% better micro/case/1 time\u00a0and 1 more|Change number 60|"
                "▲ +50% worse micro/case/1 time\u00a0and 2 more|Change number 40");
    /* A regression that stands comes before those that were mended. */
    assert_page(browser, NAMES ".split('|', 5)", "11,5,1,21,0");
    assert_page(browser, "texts('.series:nth-child(3) .step text')", "▲ +50%|▼ −33%");
    assert_page(browser, "$$('.series:first-child .steps a').map((link) => link.href)",
                "https://example.invalid/owner/name/compare/0000039" LETTERS "...0000040" LETTERS
                ",https://example.invalid/owner/name/commit/0000040" LETTERS);

    browser_click(browser, ".commits .tally");
    assert_page(browser, NAMES, "1|21");
    browser_press(browser, "/");
    browser_type(browser, "case/11");
    browser_press(browser, "ArrowDown Enter Tab PageUp");
    assert_page(browser, "texts('.open .readout').replace(/^1.(49|5\\d) ms/, 'high')",
                "high at 0000040 2024-02-10\u00a0UTC Change number 40");
    browser_press(browser, "ArrowLeft");
    assert_page(browser, "document.activeElement.ariaValueText.replace(/^(99\\d µs|1.0\\d ms)/, 'low')",
                "low at 0000039 2024-02-09\u00a0UTC Change number 39");

    browser_visit(browser, "page.html#show=worse&sort=name");
    assert_page(browser, NAMES, "1|11|21");
    browser_visit(browser, "page.html#last=30&sort=recent");
    assert_page(browser, "texts('#sections button')", "All|1 drifted|2 stepped better|27 steady");
    assert_page(browser, NAMES ".split('|', 3)", "1,21,11");
}

Test(html_history, shows_gaps_machines_and_exact_counts) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(History) history = sample_history(0, 10);
    HistorySeries *series =
        history_add_series(history, &(RowId){"", "parse", "allocations", ""}, BETTER_LOWER);
    const HistoryPoint points[] = {
        {2, history_add_machine(history, "Old CPU"), 0, 7}, {3, 0, NAN, NAN}, {8, 0, 123457, 123457}};
    g_array_append_vals(series->points, points, G_N_ELEMENTS(points));
    g_array_append_vals(series->steps, &(HistoryStep){2, 8, INFINITY, NAN, NAN, .worse = true}, 1);
    history_add_series(history, &(RowId){"", "never measured", "time", "s"}, BETTER_LOWER);
    g_autoptr(Browser) browser = page_open(sandbox, render_history_html(history));
    assert_page(browser, "texts('.steps .toned, .steps code')", "▲ +∞ worse|0000002…0000008");
    browser_click(browser, "#raw");
    browser_click(browser, ".opener");
    browser_click(browser, ".open summary");
    assert_page(browser, "texts('.listing td')",
                "0000008|2024-01-09|123457|Change number 8|Test CPU, 4 cores|0000002|2024-01-03|7|Change "
                "number 2|Old CPU");

    g_autoptr(History) empty = history_new();
    g_autofree char *html = render_history_html(empty);
    sandbox_write(sandbox, "empty.html", html);
    browser_visit(browser, "empty.html");
    assert_page(browser, "texts('h1')", "nothing has been recorded yet");
}

Test(html_history, keeps_odd_text_as_text_and_fits_a_phone) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(History) history = sample_history(2, 4);
    HistorySeries *series = history_series(history, 1);
    char **const fields[] = {(char **)&series->id.name,
                             (char **)&series->id.metric,
                             (char **)&series->id.unit,
                             &history->drift_from,
                             &history_commit(history, 2)->subject,
                             (char **)&history->machines->pdata[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        replace_string(fields[i], g_strdup(ODD_TEXT));
    replace_string(&history_commit(history, 3)->id, g_strdup("../../\"x"));
    history_commit(history, 3)->time = G_MAXINT64;
    g_autoptr(Browser) browser = page_open(sandbox, render_history_html(history));
    browser_emulate(browser, 360, true);
    assert_page(browser, "texts('.series:has(.steps) .opener')", "micro/" ODD_TEXT " " ODD_TEXT);
    assert_page(browser, "$$('.steps bdi')[1].textContent", ODD_TEXT);
    assert_page(browser, "$('.readout a').pathname", "/owner/name/commit/..%2F..%2F%22x");
    assert_page(browser, "[$$('img').length, $$('script').length]", "0,2");
    assert_page(browser, "$('html').scrollWidth - $('html').clientWidth", "0");
}

Test(html_history, links_only_to_web_addresses) {
    const char *const cases[][2] = {
        {"HTTP://user:secret@example.invalid:8080/a/b/?token=secret#x",
         "\"repository\":\"http://example.invalid:8080/a/b\""},
        {"javascript://example.invalid/%0aalert(1)"},
        {"git@example.invalid:a/b.git"},
        {"file:///a/b"},
        {"https:a"},
        {"//example.invalid"},
        {NULL},
    };
    g_autoptr(History) history = sample_history(2, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        replace_string(&history->repository_url, g_strdup(cases[i][0]));
        g_autofree char *html = render_history_html(history);
        cr_assert(cases[i][1] ? strstr(html, cases[i][1]) != NULL : !strstr(html, "\"repository\":"),
                  "case %zu", i);
    }
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = page_open(sandbox, render_history_html(history));
    assert_page(browser, "[$$('a').length, texts('.steps code')]", "0,0000003|0000002");
}
