#include "base/file.h"
#include "base/glob.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/units.h"
#include "render/terminal.h"
#include "support/sandbox.h"

static void assert_text(char *actual, const char *expected) {
    cr_expect_str_eq(actual, expected);
    g_free(actual);
}

Test(text, cleaning_drops_marks_colours_and_carriage_returns) {
    const char raw[] = "\xef\xbb\xbf\x1b[1;32mok\x1b[0m\x1b(B\r\n\x1b]0;title\anext\rlast\xff";
    assert_text(text_clean(raw, sizeof raw - 1), "ok\nnext\nlast\xef\xbf\xbd");
}

Test(text, tail_keeps_the_last_lines) {
    assert_text(text_tail("a\nb\nc\n\n", 2), "b\nc");
    assert_text(text_tail("", 2), "");
}

Test(text, suggests_only_near_words) {
    const char *const words[] = {"threshold", "max-rounds", "run", NULL};
    cr_expect_str_eq(text_closest("treshold", words), "threshold");
    cr_expect_str_eq(text_closest("Max_Rounds", words), "max-rounds");
    cr_expect_str_eq(text_closest("rnu", words), "run");
    cr_expect_null(text_closest("colour", words));
}

Test(text, logs_hold_no_commands) {
    assert_text(log_safe("  ::error::x\na ##[group]b\x1b[2J\rc"), "  \\::error::x\na ##\\[group]b [2J c");
}

Test(glob, paths) {
    char *globs[] = {"src/**", "!src/**/*.md", "bench/", "**/*.cu", "*.txt", "**.proto", NULL};
    const char *matched[] = {"src/a.c", "src/x/y/a.c", "bench/a/b", "k.cu", "a/b/k.cu", "a.txt", "a/b.proto"};
    const char *unmatched[] = {"src/a.md", "src/x/a.md", "benchmarks/a", "docs/a.txt", "README.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(matched); i++)
        cr_expect(globs_match_path(globs, matched[i]), "%s", matched[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(unmatched); i++)
        cr_expect_not(globs_match_path(globs, unmatched[i]), "%s", unmatched[i]);
    cr_expect(globs_match_path((char *[]){"!docs/", NULL}, "src/a.c"));
}

Test(units, reduce_to_seconds_bytes_and_rates) {
    const struct {
        const char *text, *name;
        double scale;
    } cases[] = {{"ns/op", "s", 1e-9},         {"µs", "s", 1e-6},          {"Seconds", "s", 1},
                 {"KiB", "B", 1024},           {"MB/s", "B/s", 1e6},       {"ops/ms", "ops/s", 1e3},
                 {"iter/sec", "ops/s", 1},     {"B/op", "B", 1},           {"rows per second", "items/s", 1},
                 {"GFLOP/s", "items/s", 1e9},  {"kreq/s", "items/s", 1e3}, {"messages/s", "items/s", 1},
                 {"allocs/op", "allocs/op", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Unit unit = unit_parse(cases[i].text);
        cr_expect_str_eq(unit.name, cases[i].name);
        cr_expect_float_eq(unit.scale / cases[i].scale, 1, 1e-12, "%s", cases[i].text);
    }
}

Test(units, numbers_know_their_last_digit) {
    double value = 0, rounding = 0;
    cr_assert_str_eq(number_parse("12.50e3 ms", &value, &rounding), " ms");
    cr_expect_eq(value, 12500);
    cr_expect_float_eq(rounding, 5, 1e-9);
    cr_expect_null(number_parse("nan", &value, NULL));
    cr_expect(duration_parse("1h 30m", &value) && value == 5400);
    cr_expect_not(duration_parse("10", &value));
    cr_expect_not(duration_parse("10x", &value));
}

Test(quantity, three_digits_at_a_shared_scale) {
    assert_text(quantity_format(0.0213, "s"), "21.3 ms");
    assert_text(quantity_format(0.9996e-3, "s"), "1.00 ms");
    assert_text(quantity_format_like(1.01e-3, "s", 990e-6), "1010 µs");
    assert_text(quantity_format(6.3e9, "B/s"), "6.30 GB/s");
    assert_text(quantity_format(1234, ""), "1234");
    assert_text(quantity_format(0, "s"), "0 s");
    assert_text(percent_change_format(2.47), "+247%");
}

Test(json, bare_non_finite_numbers_are_not_numbers) {
    g_autoptr(cJSON) document = json_parse("{\"a\": NaN, \"b\": -inf, \"nan\": \"1.5\", \"c\": null}", NULL);
    cr_assert(document);
    cr_expect(isnan(json_number(document, "a")) && isnan(json_number(document, "b")));
    cr_expect_eq(json_number(document, "nan"), 1.5);
}

Test(json, errors_give_the_place) {
    const char *const cases[][2] = {
        {"{\n \"a\": tru}", "2:7: not valid"}, {"{\"a\": [1,", "cut short"}, {"{} x", "1:4: unexpected"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(json_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

Test(json, numbers_round_trip) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        double value = exp(g_rand_double_range(random, -30, 30));
        g_autoptr(cJSON) object = cJSON_CreateObject();
        json_add_number(object, "x", value);
        g_autofree char *text = json_print_compact(object);
        g_autoptr(cJSON) parsed = json_parse(text, NULL);
        cr_assert_eq(json_number(parsed, "x"), value);
    }
}

static char *found_json(const char *folder, JsonSearch search) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) paths = folder_find_json(folder, &search, &error);
    GString *list = g_string_new(paths ? "" : error->message);
    for (size_t i = 0; paths && i < paths->len; i++)
        g_string_append_printf(list, "%s%s", i ? " " : "", (char *)paths->pdata[i]);
    g_string_replace(list, folder, "", 0);
    return g_string_free(list, false);
}

Test(file, a_search_for_json_keeps_to_its_limits) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(0, sandbox,
                 "mkdir -p top/a/b && cd top && touch .h.json a/1.json a/b/2.json data.js && "
                 "ln -s a/b link && mkfifo pipe.json");
    g_autofree char *top = g_build_filename(sandbox->repo, "top", NULL);
    assert_text(found_json(top, (JsonSearch){0}), "/.h.json /a/1.json /a/b/2.json /pipe.json");
    assert_text(found_json(top, (JsonSearch){.skips_hidden = true, .only_regular = true}),
                "/a/1.json /a/b/2.json");
    assert_text(found_json(top, (JsonSearch){"data.js", .follows_links = true, .max_depth = 2}),
                "/.h.json /a/1.json /data.js /link/2.json /pipe.json");
    assert_text(found_json(top, (JsonSearch){.max_depth = 2, .limit_error = "is deep"}), "'/a/b' is deep");
    assert_text(found_json(top, (JsonSearch){.max_files = 1, .limit_error = "is full"}), "'' is full");
}
