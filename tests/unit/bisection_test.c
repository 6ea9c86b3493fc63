#include "base/text.h"
#include "formats/bisection.h"
#include "render/bisection.h"
#include "support/sandbox.h"

static Bisection *example(unsigned steps) {
    Bisection *bisection = bisection_new();
    bisection->outcome = OUTCOME_FAIL;
    bisection->threshold = 0.05;
    bisection->commits = 9;
    for (Side side = 0; side < SIDE_COUNT; side++)
        bisection->revisions[side] = (Revision){g_strnfill(40, 'a' + side), g_strdup("v1")};
    for (unsigned i = 0; i < steps; i++)
        *bisection_add_step(bisection) = (Step){
            .kind = (i + STEP_FIX) % (STEP_FIX + 1),
            .before = g_strdup_printf("%040x", i),
            .commit = g_strdup_printf("%040x", i + 1),
            .commits = 1,
            .subject = g_strdup("Ask @all | <b>fix</b> #1"),
            .id.suite = g_strdup("micro"),
            .id.name = g_strdup("a|`b`"),
            .id.metric = g_strdup("time"),
            .id.unit = g_strdup("s"),
            .base = 0.85,
            .head = 1.4,
            .change = 1.4 / 0.85 - 1,
            .low = 0.6,
            .high = NAN,
            .rounds = 10,
        };
    bisection_add_skip(bisection, bisection->revisions[SIDE_BASE].commit, "its build failed");
    notes_add(bisection->notes, "A note.");
    return bisection;
}

Test(bisection, json_is_read_back_whole) {
    g_autoptr(Bisection) bisection = example(7);
    g_autofree char *text = bisection_to_json(bisection);
    g_autoptr(Bisection) copy = bisection_parse(text, NULL);
    g_autofree char *again = bisection_to_json(copy);
    cr_expect_str_eq(again, text);
}

Test(bisection, forged_json_is_refused) {
    static const char *const edits[][2] = {
        {"0000000000000000000000000000000000000002", "[x](https://example.invalid)"},
        {"aaaaaaaaaa", "@all"},
        {"\"culprit\"", "\"other\""},
        {"\"ranges\"", "\"x\""},
        {"\"fail\"", "7"},
        {"}", ""},
    };
    g_autoptr(Bisection) bisection = example(3);
    g_autofree char *text = bisection_to_json(bisection);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) forged = g_string_new(text);
        g_autoptr(GError) error = NULL;
        cr_assert(g_string_replace(forged, edits[i][0], edits[i][1], 1));
        cr_expect(!bisection_parse(forged->str, &error) && error, "%s", edits[i][0]);
    }
}

Test(bisection, subjects_and_names_stay_text_and_a_comment_fits) {
    g_autoptr(Bisection) bisection = example(500);
    g_autofree char *comment =
        render_bisection_markdown(bisection, &(MarkdownOptions){4000, .footer = "End"});
    cr_expect_leq(strlen(comment), 4000);
    assert_contains(comment, "100 commits and 300 ranges of commits made it worse");
    assert_contains(comment, "Ask @&#8288;all \\| \\<b\\>fix");
    assert_contains(comment, "`` micro/a\\|`b` ``");
    assert_contains(comment, " more |");
    cr_expect(g_str_has_suffix(comment, "End\n"));
}
