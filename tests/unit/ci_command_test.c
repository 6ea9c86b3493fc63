#include <criterion/criterion.h>

#include "ci/command.h"
#include "ci/pull_state.h"

Test(ci_order, commands_are_read_as_people_type_them) {
    const struct {
        const char *body;
        OrderKind kind;
        bool has_problem;
        const char *argument;
    } cases[] = {
        {"/ok to test", ORDER_APPROVE},
        {"\r\n  /OK\tto\u00a0 TEST  ABCDEF1 \r\n\r\n", ORDER_APPROVE, false, "abcdef1"},
        {"/okay to test `abcdef1`", ORDER_APPROVE, false, "abcdef1"},
        {"/ok to test please", ORDER_APPROVE, true, "please"},
        {"/ok to test abc", ORDER_APPROVE, true, "abc"},
        {"LGTM\n/ok to test", ORDER_APPROVE, true},
        {"/benchgate  Run \"*Parse*\"", ORDER_RUN, false, "*Parse*"},
        {"/benchgate run\nthanks", ORDER_RUN, true},
        {"/benchgate accept: Safer\r\n\r\nthis way", ORDER_ACCEPT, false, "Safer this way"},
        {"/benchgate accept \r\n", ORDER_ACCEPT, true},
        {"/benchgate", ORDER_HELP},
        {"/benchgate running", ORDER_UNKNOWN, true},
        {"/ok to testify", ORDER_NONE},
        {"/benchgates run", ORDER_NONE},
        {"> /ok to test\n\nwhy?", ORDER_NONE},
        {"Type `/benchgate run`", ORDER_NONE},
        {"```\n/benchgate accept x\n```", ORDER_NONE},
        {"<!-- benchgate-reply -->\n/ok to test", ORDER_NONE},
        {"\xff", ORDER_NONE},
        {"", ORDER_NONE},
        {NULL, ORDER_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Order) order = order_parse(cases[i].body, "/ok to test");
        cr_expect(order.kind == cases[i].kind && same(order.argument, cases[i].argument) &&
                      !!order.problem == cases[i].has_problem,
                  "case %zu", i);
    }
}

Test(ci_ledger, a_ledger_too_large_keeps_its_first_rows_whole) {
    g_autoptr(GString) rows = g_string_new(NULL);
    char name[16];
    Series series = {"suite", name, "time"};
    for (int i = 0; i < 5000; i++) {
        g_snprintf(name, sizeof name, "%d", i);
        rows_append(rows, "gcc", &series, i ? 0.123456 : INFINITY);
    }
    g_autofree char *text = ledger_encode(&(Ledger){.description = "-->", .accepted = rows->str}, 20000);
    cr_expect_leq(strlen(text), 21000);
    g_auto(Ledger) ledger = ledger_decode(text);
    cr_expect(isnan(rows_find(ledger.accepted, "gcc", &series)));
    series.name = "0";
    cr_expect(isinf(rows_find(ledger.accepted, "gcc", &series)));
    series.name = "700";
    cr_expect_float_eq(rows_find(ledger.accepted, "gcc", &series), 0.12346, 1e-9);
    cr_expect(isnan(rows_find(ledger.accepted, "clang", &series)));
    cr_expect_null(ledger_decode("not a ledger").description);
    cr_expect_null(ledger_decode("").description);
}
