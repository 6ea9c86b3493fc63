#include "config/config.h"
#include "support/sandbox.h"

Test(config, reads_every_kind_of_value) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan =
        config_parse("c",
                     "threshold: 2.5 %\nbudget: 1h30m\non-missing: Pass\nharness: bench/**\n"
                     "build: [cmake -B b, cmake --build b]\nsuites:\n  - run: ./a\n    env: &env {A: 1, B: "
                     "''}\n    needs-gpu: yes\n"
                     "rules:\n  - {match: 'a*', floor: 2 ms, better: higher}\n",
                     &error);
    cr_assert(plan, "%s", error->message);
    const Suite *suite = plan->suites->pdata[0];
    const Rule *rule = plan->rules->pdata[0];
    cr_expect(plan->threshold == 0.025 && plan->budget == 5400 && !plan->fail_missing && suite->needs_gpu);
    cr_expect_str_eq(plan->build, "cmake -B b\ncmake --build b");
    cr_expect_str_eq(plan->harness[0], "bench/**");
    cr_expect_str_eq(suite->name, "bench");
    cr_expect_str_eq(suite->env[1], "B=");
    cr_expect(rule->floor == 0.002 && rule->better == BETTER_HIGHER && isnan(rule->threshold));
}

Test(config, errors_give_the_place_and_the_next_step) {
    const char *const cases[][2] = {
        {"budget: 1m\ntreshold: 5%", "c:2:1: unknown key 'treshold' (did you mean 'threshold'?)"},
        {"threshold: 5", "c:1:12: threshold: '5' could mean 5% or 500%"},
        {"threshold: 2,5%", "not a percentage"},
        {"threshold: -1%", "out of range"},
        {"threshold:", "needs a value"},
        {"budget: 10", "write it as in 30s"},
        {"max-rounds: 2", "from 3 to"},
        {"mode: lockstp", "did you mean 'lockstep'"},
        {"explain: flase", "did you mean 'false'"},
        {"budget: 1m\nbudget: 2m", "c:2:1: 'budget' is set twice"},
        {"run: ./a", "belongs in an entry of 'suites'"},
        {"suites:\n  name: a", "start each entry with '- '"},
        {"suites:\n\t- run: a", "not tabs"},
        {"suites: [{name: a}]", "needs 'run'"},
        {"suites: [{run: a}, {run: b}]", "needs a 'name'"},
        {"suites: [{name: a, run: a}, {name: a, run: b}]", "two suites are named 'a'"},
        {"suites: [{run: a, format: goo}]", "did you mean 'go'"},
        {"suites: [{run: a, pattern: 'x+'}]", "value"},
        {"suites: [{run: a, pattern: \"\\d\"}]", "'single quotes'"},
        {"suites: [{run: a, only: --filter}]", "must contain {regex}"},
        {"suites: [{run: a, cwd: ../x}]", "leaves the project"},
        {"suites: [{run: a, env: [A=1]}]", "expected a mapping"},
        {"rules:\n  - match: *parse\n", "quote a value that starts with *"},
        {"rules: [{match: a}]", "does nothing"},
        {"rules: [{match: a, floor: 2 parsecs}]", "not an amount"},
        {"comment: on-chnage", "c:1:10: comment: unknown value 'on-chnage' (did you mean 'on-change'?)"},
        {"rules: [{match: a, max: 250kbb}]", "c:1:25: max: unknown unit 'kbb' (did you mean 'kB'?)"},
        {"rules: [{match: a, max: 250k}]", "write it as in 20ms, 250kB"},
        {"rules:\n- match: a\n  min: 1,500/s", "c:3:8: min: '1,500/s' is not an amount"},
        {"rules: [{match: a, max: -1s}]", "not an amount"},
        {"rules: [{match: a, max: 20}]", "a limit with no unit"},
        {"rules: [{match: a, max: 1s, min: 2s}]", "nothing could pass"},
        {"rules: [{match: a, max: 1s, ignore: true}]", "would turn the limit off"},
        {"suites: [{run: a, serve: b, ready: health}]",
         "c:1:36: ready: 'health' is neither a path nor a command (did you mean '/health'?)"},
        {"suites: [{run: a, serve: b, ready: 'http://localhost:$PORT/up'}]", "did you mean '/up'"},
        {"suites: [{run: a, ready: /up}]", "needs 'serve'"},
        {"suites: [{run: a, server: b}]", "did you mean 'serve'"},
        {"suites: [{size: a, serve: b}]", "'serve' needs a 'run'"},
        {"suites: [{size: [/dist/*]}]", "c:1:18: size: '/dist/*' leaves the project"},
        {"suites: [{run: a, budget: 3}]", "c:1:27: budget: '3' is not a length of time"},
        {"suites: [{run: a, prepare: ''}]", "prepare: needs a value"},
        {"harness: &a [*a]", "expected one value"},
        {"threshold: 5%\n---\nthreshold: 6%", "second YAML document"},
        {"threshold:5%", "a space after each colon"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(config_parse("c", cases[i][0], &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(config, aliases_and_nesting_are_bounded) {
    g_autofree char *brackets = g_strnfill(500000, '['), *long_text = g_strnfill(100000, 'x');
    g_autoptr(GString) bomb = g_string_new(NULL);
    g_string_printf(bomb, "harness: [&a %s", long_text);
    for (int i = 0; i < 5000; i++)
        g_string_append(bomb, ", *a");
    const char *const texts[] = {brackets, g_string_append_c(bomb, ']')->str};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(config_parse("c", texts[i], &error));
        assert_contains(error->message, "limit");
    }
}

Test(config, the_policy_hash_covers_policy_alone) {
    const char *const texts[] = {"threshold: 5%\nsuites: [{run: a}]",
                                 "# note\nsuites: [{run: b, build: c}]\nrules: [{match: a, was: b}]",
                                 "suites: [{run: a, timeout: 1s}]"};
    g_autoptr(Plan) first = config_parse("c", texts[0], NULL), second = config_parse("c", texts[1], NULL),
                    third = config_parse("c", texts[2], NULL);
    g_autofree char *hash = policy_hash(first), *same_hash = policy_hash(second),
                    *other_hash = policy_hash(third);
    cr_expect_str_eq(hash, same_hash);
    cr_expect_str_neq(hash, other_hash);
    g_autofree char *commands = plans_differences(first, second, true),
                    *policy = plans_differences(first, third, false);
    cr_expect_str_eq(commands, "`bench.run`, `bench.build`");
    cr_expect_str_eq(policy, "`bench.timeout`");
}
