/* Both pages on a phone, a tablet and a desktop, in both themes. */
#include "support/pages.h"

#define LONG_FUNCTION                                                                                        \
    "acme::json::Parser<std::basic_string<char>, std::allocator<char>>::parse_member_with_escapes"
#define LONG_SUBJECT                                                                                         \
    "Merge pull request #412 from acme/rework-the-tokenizer-to-handle-escaped-surrogate-pairs"

/* Whether all of an element is within the window. */
#define IS_IN_SIGHT(selector)                                                                                \
    "((box) => box.height > 0 && box.top >= -1 && box.bottom <= innerHeight + 1 && box.right <= innerWidth)" \
    "($('" selector "').getBoundingClientRect())"

/* The elements that hide some of their content, or push it past their edge. */
#define CUT(selector)                                                                                        \
    "$$('" selector "').filter((node) => node.scrollWidth > node.clientWidth + 1 ||"                         \
    " (node.localName !== 'html' && node.scrollHeight > node.clientHeight + 1)).map((node) => "              \
    "node.className || node.localName)"

/* How many charts are drawn at another size than their box has, or reach out of it. */
#define MISFITS                                                                                              \
    "$$('.chart svg').filter((svg) => { const box = svg.getBBox(), room = svg.parentNode;"                   \
    " return box.x < -1 || box.y < -1 || box.x + box.width > room.clientWidth + 1 ||"                        \
    " Math.abs(box.y + box.height - room.clientHeight) > 4; }).length"

/* The least contrast of these elements' text with a card, by the formula of WCAG 2, is at least 4.5. */
#define IS_LEGIBLE(selector)                                                                                 \
    "((light) => $$('" selector "').map((node) => (light(getComputedStyle(node).color) + 0.05) /"            \
    " (light(getComputedStyle($('#results.card, .series')).backgroundColor) + 0.05))"                        \
    ".every((ratio) => Math.max(ratio, 1 / ratio) >= 4.5))((colour) => colour.match(/\\d+/g).slice(0, 3)"    \
    ".reduce((sum, part, i) => sum + [0.2126, 0.7152, 0.0722][i] * ((part / 255 + 0.055) / 1.055) ** 2.4, "  \
    "0))"

TestSuite(html_screens, .timeout = 180);

/* A failed run with every column, many notes and a profile. */
static Browser *open_full_report(Sandbox *sandbox, unsigned quiet) {
    g_autoptr(Report) report = sample_report(quiet);
    sample_row(report, "decode/large_document_with_nested_objects", "time", 1, 1, VERDICT_UNCHANGED);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        BaselineDelta *baseline = &report_at(report, i)->baseline;
        *baseline = (BaselineDelta){3,
                                    1,
                                    0.01,
                                    NAN,
                                    NAN,
                                    VERDICT_UNCHANGED,
                                    0.02,
                                    NAN,
                                    NAN,
                                    false,
                                    g_array_new(false, true, sizeof(double))};
        g_array_set_size(baseline->history, 16);
    }
    for (int i = 0; i < 8; i++)
        issues_printf(report->issues, ISSUE_NOTE, "Note %d is as long as this: %s.", i, LONG_SUBJECT);
    report->reproduce = g_strdup("benchgate run");
    Profile *profile = report_add_profile(report, "micro", "sort/10");
    Hotspot *hotspot = hotspots_add(profile->hotspots, LONG_FUNCTION, 0.25, 1.5);
    hotspot->file = g_strdup("src/sort.c");
    hotspot->line = 12;
    hotspots_add(profile->stacks, "main;sort;" LONG_FUNCTION, 0.25, 1.5);
    hotspots_add(profile->stacks, "main;read", 0.5, 0.5);
    hotspots_add(profile->stacks, "main;old_cache", 0.25, 0);
    return page_open(sandbox, render_report_html(report));
}

static Browser *open_full_history(Sandbox *sandbox, unsigned series) {
    g_autoptr(History) history = sample_history(series, 40);
    for (size_t i = 0; i < history->commits->len; i++)
        replace_string(&history_commit(history, i)->subject, g_strdup(LONG_SUBJECT));
    replace_string(&history->repository_url, g_strdup("http://example.invalid/a/b"));
    history_commit(history, 30)->after_gap = true;
    history_series(history, 2)->has_crept = true;
    history_point(history_series(history, 2), 0)->value = 1e-3;
    history_point(history_series(history, 2), 39)->value = 1.25e-3;
    return page_open(sandbox, render_history_html(history));
}

static void check_report(Browser *browser) {
    assert_page(browser, IS_IN_SIGHT(".line.failing"), "true");
    assert_page(browser, IS_LEGIBLE(".line > *, .line .muted"), "true");
    browser_click(browser, ".line .opener");
    assert_page(browser, "[$$('.chart svg').length, " MISFITS "]", "1,0");
    browser_click(browser, ".frame.culprit");
    assert_page(browser, "texts('.readout code, .function .muted')", "src/sort.c:12|" LONG_FUNCTION);
    assert_page(browser, IS_IN_SIGHT(".readout"), "true");
    assert_page(browser, CUT("html, .card, .scroller, .readout, .profile .listing"), "");

    browser_follow_link(browser);
    assert_page(browser, "texts('[aria-expanded=true]') + '|' + $$('.frame').length", "sort/10|4");
    assert_page(browser, IS_IN_SIGHT(".flame"), "true");
}

Test(html_screens, a_run_fits_and_shows_what_failed) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_report(sandbox, 6);
    browser_on_every_screen(browser, "page.html", check_report);
    for (unsigned width = 737; width <= 1100; width += 41) {
        browser_emulate(browser, width, false);
        assert_page(browser, CUT("html, .card, .scroller"), "");
    }
}

static void check_history(Browser *browser) {
    assert_page(browser, IS_LEGIBLE(".toned, .muted, a"), "true");
    browser_click(browser, ".series .opener");
    assert_page(browser, "[$('.open .chart svg').getBBox().height > 300, " MISFITS "]", "true,0");
    assert_page(browser, CUT("html, .card, .readout, .findings li, .findings p, .steps li"), "");

    browser_follow_link(browser);
    assert_page(browser, "texts('.open .opener')", "micro/case/2 time");
    assert_page(browser, IS_IN_SIGHT(".open .chart"), "true");
    browser_click(browser, ".open .opener");
    assert_page(browser, "[$('.chart svg').getBBox().height < 200, " MISFITS ", location.hash]", "true,0,");
}

Test(html_screens, a_history_fits_and_its_charts_enlarge) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_history(sandbox, 4);
    browser_on_every_screen(browser, "page.html", check_history);
}

static void check_selection(Browser *browser) {
    browser_drag(browser, ".line .base");
    assert_page(browser, "[getSelection().isCollapsed, $$('.detail').length]", "false,0");
    browser_click(browser, ".line .opener");
    assert_page(browser, "$$('.detail').length", "1");
    browser_click(browser, ".line .opener");

    /* The last option is cleared where the reader stands. */
    browser_click(browser, "#minor");
    assert_page(browser, "(scrollTo(0, 90), $('#minor').click(), location.hash)", "");
    assert_page(browser, "scrollY", "90");
}

Test(html_screens, rows_open_beside_selected_text_and_options_clear_in_place) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_report(sandbox, 6);
    browser_on_every_screen(browser, "page.html", check_selection);
}

static void check_run_search(Browser *browser) {
    browser_visit(browser, "page.html#search=sort+time");
    assert_page(browser, "texts('.opener')", "sort/10|sort/9");
    browser_visit(browser, "page.html#search=old_cache");
    assert_page(browser, "texts('.opener')", "sort/10");
    browser_click(browser, ".profile input");
    browser_type(browser, "old_");
    assert_page(browser, "texts('.frame:not(.faded), .profile [aria-pressed=true]')",
                "Base's widths|▼ −25% old_cache");
    assert_contains(browser_ask(browser, "texts('.found')"), "Only the base has it.");
    browser_click(browser, ".found button");
    browser_follow_link(browser);
    assert_page(browser, "texts('.readout code') + $('.profile input').value", "old_cacheold_");

    /* A link reaches a row that is hidden at first, and one past the first page. */
    browser_visit(browser, "page.html#open=parse+cpu&zoom=gone");
    assert_page(browser, "texts('[aria-expanded=true], .readout code')", "cpu|all");
    browser_visit(browser, "page.html#open=steady/149+time&sort=name.up");
    assert_page(browser, IS_IN_SIGHT(".detail"), "true");
}

Test(html_screens, a_run_is_searched_for_what_it_shows) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_report(sandbox, 150);
    browser_on_every_screen(browser, "page.html", check_run_search);
}

static void check_steps(Browser *browser) {
    assert_page(browser, "texts('.commits code')", "micro/case/1|0000029…0000030|micro/case/1|0000020");
    assert_page(browser, "[...new Set($$('.steps a').map((link) => link.protocol))]", "http:");
    assert_contains(browser_ask(browser, "texts('.facts')"), "2024-01-01 to 2024-02-09 UTC");
    assert_page(browser, "texts('#sections button').split('|').slice(-2) + texts('.creep')",
                "1 worse since the first record,1 steadyIt has changed by +25% since its first record.");
    const char *const searches[][2] = {{"0000029…0000030", "1"}, {"0000029..0000030", "1"},
                                       {"0000029", "1"},         {"0000020+time", "1"},
                                       {"0000019", ""},          {"0000030…0000031", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        g_autofree char *page = g_strconcat("page.html#search=", searches[i][0], NULL);
        browser_visit(browser, page);
        assert_page(browser, "texts('.opener code').replaceAll('micro/case/', '')", searches[i][1]);
    }
}

Test(html_screens, a_history_names_its_steps_and_is_searched_for_them) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_history(sandbox, 3);
    browser_on_every_screen(browser, "page.html", check_steps);
}

static void check_paper(Browser *browser) {
    assert_page(browser, "$$('.chart svg').length < 24", "true");
    browser_ask(browser, "addEventListener('beforeprint', () => (window.printed = $$('.chart svg').length))");
    browser_call(browser, "Page.printToPDF", "{\"pageRanges\":\"1\"}");
    assert_page(browser, "window.printed", "30");
}

Test(html_screens, paper_gets_every_chart) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(Browser) browser = open_full_history(sandbox, 30);
    browser_on_every_screen(browser, "page.html", check_paper);
}
