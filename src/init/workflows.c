#include "init/workflows.h"

#include "assets/comment.yml.inc"
#include "assets/fork-measure.yml.inc"
#include "assets/fork-publish.yml.inc"
#include "assets/matrix.yml.inc"
#include "assets/simple.yml.inc"

static const Layout layouts[] = {
    {"fork-safe",
     {{GATE_PATH, fork_publish_yml}, {MEASURE_PATH, fork_measure_yml}},
     "The pull request that adds the workflows shows its verdict in the job's summary; later ones get the "
     "comment and the status."},
    {"simple",
     {{GATE_PATH, simple_yml}},
     "This workflow cannot set the status of a pull request from a fork."},
    {"comment",
     {{GATE_PATH, comment_yml}},
     "Pull requests are measured on a self-hosted runner, once a maintainer comments '/ok to test SHA'."},
    {"matrix",
     {{GATE_PATH, matrix_yml}},
     "Set `variants` or `shards` in the config to get more measuring jobs."},
};

const Layout *layout_find(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (!name || same(name, layouts[i].name))
            return &layouts[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", layouts[i].name);
    }
    fail(error, "--workflow: unknown value '%s'; use one of: %s", name, names->str);
    return NULL;
}

char *action_reference(const char *given, GError **error) {
    const char *action = given ? given : BENCHGATE_REPOSITORY;
    if (g_regex_match_simple("^[\\w-]+/[\\w.-]+(@[\\w./-]+)?\\z", action, G_REGEX_RAW, 0))
        return g_strconcat(action, strchr(action, '@') ? "" : "@v" BENCHGATE_VERSION, NULL);
    fail(error, "--action: '%s' is not OWNER/NAME or OWNER/NAME@REF", action);
    return NULL;
}

/* As an item of a YAML list of GitHub's branch patterns. */
static char *branch_pattern(const char *branch) {
    if (g_regex_match_simple("^(?!(true|false|null|yes|no|on|off)$)[a-z][\\w./-]*$", branch,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return g_strdup(branch);
    GString *pattern = g_string_new("'");
    for (const char *at = branch; *at; at++) {
        if (strchr("'+!", *at))
            g_string_append_c(pattern, *at == '\'' ? '\'' : '\\');
        g_string_append_c(pattern, *at);
    }
    return g_string_free(g_string_append_c(pattern, '\''), false);
}

/* The marker stays, for whatever else the build needs. */
static void append_toolchain(GString *text, int indent, const char *toolchain) {
    g_auto(GStrv) lines = g_strsplit(toolchain, "\n", -1);
    g_string_append_printf(text, "%*s- name: Install what the benchmarks need\n%*s  run: |\n", indent, "",
                           indent, "");
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(text, "%*s    %s\n", indent, "", *line);
}

char *workflow_text(const Workflow *workflow, const char *action, const char *branch, const char *toolchain) {
    g_auto(GStrv) lines = g_strsplit(workflow->template, "\n", -1);
    g_autofree char *pattern = branch_pattern(branch), *branches = g_strdup_printf("branches: [%s]", pattern);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        size_t indent = strspn(*line, " ");
        g_string_append_printf(text, line[1] ? "%s\n" : "%s", *line);
        if (*toolchain && same(*line + indent, "# Set up your toolchain here."))
            append_toolchain(text, indent, toolchain);
    }
    g_string_replace(text, ACTION_PLACEHOLDER "@v" BENCHGATE_VERSION, action, 0);
    g_string_replace(text, "branches: [main]", branches, 0);
    return g_string_free(text, false);
}
