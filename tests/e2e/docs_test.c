/* The README and the manual hold only configs, commands and links that work. */
#include "base/file.h"
#include "base/paths.h"
#include "config/config.h"
#include "config/settings.h"
#include "config/yaml.h"
#include "support/scripted.h"

typedef void (*Check)(const char *page, const char *text, Sandbox *sandbox);

/* Calls `check` with the first group of every match in every page, and returns how many there were. */
static size_t for_each_match(const char *pattern, Check check, Sandbox *sandbox) {
    static const char *const places[] = {"README.md", "docs/*.md"};
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_auto(GStrv) pages = paths_matching(BENCHGATE_SOURCE, places[i]);
        for (char **page = pages; *page; page++) {
            g_autofree char *text = file_read_text(*page, LIMIT_INPUT_BYTES, NULL);
            g_autoptr(GMatchInfo) match = NULL;
            for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
                 g_match_info_next(match, NULL), count++) {
                g_autofree char *found = g_match_info_fetch(match, 1);
                check(*page, found, sandbox);
            }
        }
    }
    return count;
}

static void check_yaml(const char *page, const char *text, G_GNUC_UNUSED Sandbox *sandbox) {
    g_autoptr(GError) error = NULL;
    yaml_document_t document;
    if (!g_regex_match_simple("\\b(uses|jobs|strategy|permissions):", text, 0, 0))
        plan_free(config_parse(page, text, &error));
    else if (yaml_load(text, &document, &error))
        yaml_document_delete(&document);
    cr_expect_null(error, "%s: %s in:\n%s", page, error->message, text);
}

Test(docs, every_config_and_workflow_parses) {
    cr_expect_gt(for_each_match("^```yaml\\n((?s).*?)^```", check_yaml, NULL), 15);
}

/* --help answers only once the verb and all its flags have been understood. */
static void check_command(const char *page, const char *text, Sandbox *sandbox) {
    g_auto(GStrv) words = NULL;
    cr_assert(g_shell_parse_argv(text, NULL, &words, NULL), "%s: %s", page, text);
    g_autoptr(GString) command = g_string_new("benchgate");
    for (char **word = words + 1; *word && !strchr("|>&;#", **word) && !same(*word, "--"); word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(command, " %s", quoted);
    }
    cr_expect_eq(sandbox_run(sandbox, "%s --help", command->str), 0, "%s: %s\n%s", page, text, sandbox->err);
}

static void check_block(const char *page, const char *text, Sandbox *sandbox) {
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, "\\\n", " ", 0);
    g_autoptr(GRegex) regex =
        g_regex_new("(?:^|\\$ |[|&;] )(benchgate [a-z]+(?: .*)?)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, joined->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *command = g_match_info_fetch(match, 1);
        check_command(page, command, sandbox);
    }
}

Test(docs, every_command_parses) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    cr_expect_gt(for_each_match("^```(?:sh|console)\\n((?s).*?)^```", check_block, sandbox), 3);
    cr_expect_gt(for_each_match("`(benchgate [a-z]+[^`\\n]*)`", check_command, sandbox), 5);
}

Test(docs, every_verb_has_examples_that_parse) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(
        0, sandbox,
        "benchgate --help | awk '/^  [a-z]/ { print $1 }' | while read -r verb; do "
        "benchgate $verb --help | sed '1,/^Examples/d' | grep -o \"benchgate $verb.*\" || exit 1; done");
    g_auto(GStrv) examples = g_strsplit(g_strchomp(sandbox->out), "\n", -1);
    cr_expect_geq(g_strv_length(examples), 12);
    for (char **example = examples; *example; example++)
        check_command("--help", *example, sandbox);
}

static void check_link(const char *page, const char *link, G_GNUC_UNUSED Sandbox *sandbox) {
    g_auto(GStrv) parts = g_strsplit(link, "#", 2);
    g_autofree char *folder = g_path_get_dirname(page);
    g_autofree char *target = *parts[0] ? g_build_filename(folder, parts[0], NULL) : g_strdup(page);
    cr_expect(g_file_test(target, G_FILE_TEST_EXISTS), "%s links to %s", page, link);
    g_autofree char *text = parts[1] ? file_read_text(target, LIMIT_INPUT_BYTES, NULL) : NULL;
    if (!text)
        return;
    g_autoptr(GRegex) punctuation = g_regex_new("[^\\w\\n #-]", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace(punctuation, text, -1, 0, "", 0, NULL),
                    *lower = g_ascii_strdown(plain, -1);
    g_autofree char *heading = g_strconcat("#-", parts[1], "\n", NULL);
    cr_expect(strstr(g_strdelimit(lower, " ", '-'), heading), "%s links to %s", page, link);
}

Test(docs, every_link_leads_somewhere) {
    cr_expect_gt(for_each_match("\\]\\((?!https?:)([^)\\s]+)\\)", check_link, NULL), 40);
}

static void check_nothing(G_GNUC_UNUSED const char *page, G_GNUC_UNUSED const char *text,
                          G_GNUC_UNUSED Sandbox *sandbox) {
}

Test(docs, the_manual_stays_short) {
    size_t words = for_each_match("(\\S+)", check_nothing, NULL);
    cr_expect_gt(words, 1000);
    cr_expect_lt(words, 14000, "the README and docs/ have %zu words", words);
}

Test(docs, every_config_key_is_in_the_reference) {
    g_autofree char *reference = file_read_text(BENCHGATE_SOURCE "/docs/config.md", LIMIT_INPUT_BYTES, NULL);
    const Setting *const tables[] = {plan_settings, suite_settings, rule_settings};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Setting *setting = tables[i]; setting->key; setting++) {
            g_autofree char *key = g_strconcat("`", setting->key, "`", NULL);
            cr_expect(strstr(reference, key), "%s", key);
        }
}
