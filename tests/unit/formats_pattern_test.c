#include "support/reading.h"

static const ReadOptions took = {.pattern = "took (?<value>\\S+) ?(?<unit>[a-zµ/]*)", .name = "job"};

Test(format_pattern, a_time_unit_gives_a_rounded_time) {
    g_autoptr(Results) results = read_with("loading\n[12:00] took 61.20 ms\n", took);
    cr_expect_float_eq(expect_time(results, "job", 0.0612)->rounding, 5e-6, 1e-12);
}

Test(format_pattern, no_unit_gives_no_direction) {
    g_autoptr(Results) results = read_with("took 7\n", took);
    expect_row(results, "job", "value", 7, "", BETTER_UNKNOWN);
}

Test(format_pattern, numbers_as_people_print_them) {
    const struct {
        const char *text;
        double seconds;
    } cases[] = {{"took 1,234.5 s", 1234.5}, {"took 1.234,5 s", 1234.5}, {"took 12,5 s", 12.5},
                 {"took 0,125 s", 0.125},    {"took 1,234 s", 1234},     {"took 1e-3 s", 0.001},
                 {"took 1m3.5s", 63.5},      {"took 250µs", 250e-6},     {"took .5 s", 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results = read_with(cases[i].text, took);
        expect_time(results, "job", cases[i].seconds);
    }
    expect_refusal("\ntook 1.2.3 s", took, ERROR_GENERAL, "2: the pattern's value '1.2.3' is not a number");
}

Test(format_pattern, repeats_fold_and_nan_fails) {
    g_autoptr(Results) results = read_with("took 1 s\ntook 9000 ms\ntook 2 s\n", took);
    expect_time(results, "job", 2);
    g_autoptr(Results) failed = read_with("took 1 s\ntook nan s\n", took);
    expect_stopped(failed, "job", STATUS_FAILED, "finite");
}

static const char sectioned[] = "size 10\ndevice: cpu\n  int8 1.5\n  half 2.5\ndevice: cuda\n  int8 3.5\n"
                                "size 20\n  int8 4.5\ndevice: cpu\n  int8 5.5\n";
static const char row_pattern[] = "^  (?<name>\\w+) (?<value>[\\d.]+)$";

Test(format_pattern, headings_prefix_names_and_an_outer_one_ends_the_inner) {
    char *sections[] = {"^size \\d+", "^device: (\\w+)", NULL};
    g_autoptr(Results) results =
        read_with(sectioned, (ReadOptions){.pattern = row_pattern, .sections = sections});
    cr_expect_eq(results->rows->len, 5);
    expect_row(results, "size 10/cuda/int8", "value", 3.5, "", BETTER_UNKNOWN);
    expect_row(results, "size 20/int8", "value", 4.5, "", BETTER_UNKNOWN);
    expect_row(results, "size 20/cpu/int8", "value", 5.5, "", BETTER_UNKNOWN);
}

Test(format_pattern, a_name_that_comes_back_is_another_row) {
    g_autoptr(Results) results = read_with(sectioned, (ReadOptions){.pattern = row_pattern});
    expect_row(results, "int8", "value", 1.5, "", BETTER_UNKNOWN);
    cr_expect(results_find(results, "int8 #2", "value"));
}

Test(format_pattern, names_its_metrics) {
    ReadOptions options = {.pattern = "(?<name>\\w+) (?<metric>\\w+)=(?<value>\\S+) (?<unit>\\S+)"};
    g_autoptr(Results) results = read_with("a load=2 s\nb load=3 s\na read=4 MB/s\n", options);
    expect_row(results, "a", "load", 2, "s", BETTER_LOWER);
    expect_row(results, "a", "read", 4e6, "B/s", BETTER_HIGHER);
}

Test(format_pattern, finds_a_match_at_any_distance) {
    for (size_t distance = 250; distance < 520; distance++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 2 * distance)
            g_string_append(text, "é");
        g_autoptr(Results) results = read_with(g_string_append(text, "took 3 s")->str, took);
        expect_time(results, "job", 3);
    }
}

Test(format_pattern, a_match_may_be_long_and_far_from_the_end) {
    g_autofree char *filler = g_strnfill(200000, 'x'),
                    *text = g_strconcat("start", filler, "12\n", filler, NULL);
    g_autoptr(Results) results =
        read_with(text, (ReadOptions){.pattern = "startx*(?<value>\\d+)$", .name = "a"});
    expect_row(results, "a", "value", 12, "", BETTER_UNKNOWN);
}

Test(format_pattern, endless_backtracking_is_an_error_and_not_a_miss) {
    g_autofree char *text = g_strnfill(80, 'a');
    ReadOptions options = {.pattern = "(a+)+[bc](?<value>\\d)"};
    expect_refusal(text, options, ERROR_GENERAL, "takes too long");
    expect_refusal("nothing here", took, ERROR_GENERAL, "matches nothing");
}

Test(format_pattern, a_group_repeated_across_a_long_log_is_refused_with_advice_that_works) {
    g_autoptr(GString) log = g_string_new("start\n");
    while (log->len < 1000000)
        g_string_append(log, "a line of the log\n");
    g_string_append(log, "took 12\n");
    expect_refusal(log->str, (ReadOptions){.pattern = "start(.|\\n)*?took (?<value>\\d+)"}, ERROR_GENERAL,
                   "write (?s:.*?)");
    g_string_erase(log, strlen("start\n"), 500000);
    g_autoptr(Results) results =
        read_with(log->str, (ReadOptions){.pattern = "start(?s:.*?)took (?<value>\\d+)", .name = "a"});
    expect_row(results, "a", "value", 12, "", BETTER_UNKNOWN);
}

Test(format_pattern, is_checked) {
    g_autoptr(GError) error = NULL;
    cr_expect(pattern_check("^=+ (.*)", true, NULL));
    cr_expect(pattern_check("(?x) (?P<value> \\d+ ) # a comment", false, NULL));
    cr_expect(!pattern_check("took (\\d+)", false, NULL));
    cr_assert(!pattern_check("(?<value>\\d+", false, &error));
    assert_contains(error->message, "is not a regular expression");
}
