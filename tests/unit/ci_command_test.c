#include <criterion/criterion.h>

#include "ci/command.h"
#include "ci/pull_state.h"

Test(ci_command, commands_are_read_as_people_type_them) {
    const struct {
        const char *body;
        CommandKind kind;
        bool has_problem;
        const char *argument;
    } cases[] = {
        {"/ok to test", COMMAND_APPROVE},
        {"\r\n  /OK\tto\u00a0 TEST  ABCDEF1 \r\n\r\n", COMMAND_APPROVE, false, "abcdef1"},
        {"/okay to test `abcdef1`", COMMAND_APPROVE, false, "abcdef1"},
        {"/ok to test please", COMMAND_APPROVE, true, "please"},
        {"/ok to test abc", COMMAND_APPROVE, true, "abc"},
        {"LGTM\n/ok to test", COMMAND_APPROVE, true},
        {"/benchgate  Run \"*Parse*\"", COMMAND_RUN, false, "*Parse*"},
        {"/benchgate run\nthanks", COMMAND_RUN, true},
        {"/benchgate accept: Safer\r\n\r\nthis way", COMMAND_ACCEPT, false, "Safer this way"},
        {"/benchgate accept \r\n", COMMAND_ACCEPT, true},
        {"/benchgate", COMMAND_HELP},
        {"/benchgate running", COMMAND_UNKNOWN, true},
        {"/ok to testify", COMMAND_NONE},
        {"/benchgates run", COMMAND_NONE},
        {"> /ok to test\n\nwhy?", COMMAND_NONE},
        {"Type `/benchgate run`", COMMAND_NONE},
        {"```\n/benchgate accept x\n```", COMMAND_NONE},
        {"<!-- benchgate-reply -->\n/ok to test", COMMAND_NONE},
        {"\xff", COMMAND_NONE},
        {"", COMMAND_NONE},
        {NULL, COMMAND_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommentCommand) command = command_parse(cases[i].body, "/ok to test");
        cr_expect(command.kind == cases[i].kind && same(command.argument, cases[i].argument) &&
                      !!command.problem == cases[i].has_problem,
                  "case %zu", i);
    }
}

Test(ci_pull_state, a_pull_state_too_large_keeps_its_first_rows_whole) {
    g_autoptr(GString) rows = g_string_new(NULL);
    char name[16];
    RowId id = {"suite", name, "time", .variant = "gcc"};
    for (int i = 0; i < 5000; i++) {
        g_snprintf(name, sizeof name, "%d", i);
        rows_append(rows, &id, i ? NULL : "failure", i ? (Size){0.123456, 1234567} : (Size){NAN, NAN});
    }
    g_autofree char *text =
        pull_state_encode(&(PullState){.description = "-->", .accepted = rows->str}, 20000);
    cr_expect_leq(strlen(text), 21000);
    g_auto(PullState) saved = pull_state_decode(text);
    cr_expect_not(rows_find(saved.accepted, &id, NULL, NULL));
    id.name = "0";
    cr_expect(rows_find(saved.accepted, &id, "failure", NULL));
    cr_expect_not(rows_find(saved.accepted, &id, NULL, NULL));
    id.name = "500";
    Size size;
    cr_assert(rows_find(saved.accepted, &id, NULL, &size));
    cr_expect(size.change == 0.1235 && size.difference == 1234567);
    id.variant = "clang";
    cr_expect_not(rows_find(saved.accepted, &id, NULL, NULL));
    cr_expect_null(pull_state_decode("not a ledger").description);
    cr_expect_null(pull_state_decode("").description);
}
