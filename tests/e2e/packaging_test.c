#include "config/settings.h"
#include "support/sandbox.h"

static Sandbox *installed(void) {
    Sandbox *sandbox = sandbox_new();
    assert_exits(0, sandbox, "DESTDIR=$ROOT cmake --install '%s' --prefix /prefix", BENCHGATE_BUILD);
    return sandbox;
}

Test(packaging, the_installed_binary_sets_up_and_gates_a_repository) {
    g_autoptr(Sandbox) sandbox = installed();
    assert_exits(0, sandbox, "cd ../prefix && ls include/benchgate/timer.h share/doc/benchgate/LICENSE");
    assert_exits(0, sandbox, "PATH=$ROOT/prefix/bin:/usr/bin:/bin '%s/packaging/try-installed.sh'",
                 BENCHGATE_SOURCE);
    assert_contains(sandbox->out, "FAIL");
}

/* NVIDIA's "Minor Version Compatibility" gives the oldest driver of each major release. */
Test(packaging, the_manual_names_the_driver_that_the_releases_cuda_needs) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(0, sandbox, "sed -n 's|.*container: nvidia/cuda:\\([0-9]*\\).*|\\1|p' %s/%s",
                 BENCHGATE_SOURCE, ".github/workflows/release.yml");
    bool is_12 = same(sandbox->out, "12\n");
    cr_assert(is_12 || same(sandbox->out, "13\n"), "which driver does CUDA %s need?", sandbox->out);
    assert_exits(0, sandbox, "grep 'release.* driver %d' %s/docs/gpu.md", is_12 ? 525 : 580,
                 BENCHGATE_SOURCE);
}

static const Setting *const tables[] = {plan_settings, suite_settings, rule_settings};

Test(packaging, the_manual_page_has_every_verb_flag_example_and_setting) {
    g_autoptr(Sandbox) sandbox = installed();
    assert_exits(
        0, sandbox,
        "sed 's/\\\\-/-/g; s/\\\\&//; s/\\\\(aq/'\\''/g; s/\\\\(dq/\"/g; s/\\\\(ga/`/g; s/\\\\(ha/^/g; "
        "s/\\\\(ti/~/g; s/\\\\e/\\\\/g' ../prefix/share/man/man1/benchgate.1");
    g_autofree char *page = g_steal_pointer(&sandbox->out);
    assert_contains(page, "benchgate " BENCHGATE_VERSION);
    assert_exits(
        0, sandbox,
        "for verb in $(benchgate --help | awk '/^  /{ print $1 }'); do benchgate $verb --help; done | "
        "sed -n 's/…/.../g; s/^  //p' | sed 's/   */\\n/'");
    g_auto(GStrv) phrases = g_strsplit(sandbox->out, "\n", -1);
    cr_assert_gt(g_strv_length(phrases), 100);
    for (char **phrase = phrases; *phrase; phrase++)
        cr_expect(strstr(page, *phrase), "the page lacks '%s'", *phrase);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Setting *setting = tables[i]; setting->key; setting++)
            cr_expect(strstr(page, setting->help), "the page lacks '%s'", setting->key);
}

Test(packaging, the_schema_is_the_settings_table) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_run(sandbox,
                "'%s/packaging/write_schema' | tee made.json | diff - '%s/packaging/benchgate.schema.json'",
                BENCHGATE_BUILD, BENCHGATE_SOURCE);
    cr_assert_eq(sandbox->status, 0, "run: cmake --build build-test --target schema\n%s", sandbox->out);
    g_autoptr(cJSON) schema = sandbox_read_json(sandbox, "made.json");
    const cJSON *top = json_get(schema, "properties");
    const cJSON *places[] = {top, json_get(json_get(json_get(top, "suites"), "items"), "properties"),
                             json_get(json_get(json_get(top, "rules"), "items"), "properties")};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        int count = 0;
        for (const Setting *setting = tables[i]; setting->key; setting++, count++)
            cr_expect(same(json_string(json_get(places[i], setting->key), "description"), setting->help));
        cr_expect_eq(cJSON_GetArraySize(places[i]), count);
    }
}

Test(packaging, the_schemas_patterns_agree_with_the_parser) {
    g_autoptr(cJSON) schema = json_read_file(BENCHGATE_SOURCE "/packaging/benchgate.schema.json", NULL);
    const char *const values[] = {"5%",    "2.5 %",  ".5%",  "5", "five%", "90s",
                                  "1h30m", "500 ms", "1.5h", "m", "%"};
    const char *const keys[] = {"threshold", "budget"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) * G_N_ELEMENTS(values); i++) {
        const char *key = keys[i % 2], *value = values[i / 2];
        const char *pattern = json_string(json_get(json_get(schema, "properties"), key), "pattern");
        g_autoptr(Plan) plan = plan_new();
        cr_expect_eq(g_regex_match_simple(pattern, value, 0, 0),
                     setting_assign(setting_find(plan_settings, key), plan, value, NULL), "%s: %s", key,
                     value);
    }
}
