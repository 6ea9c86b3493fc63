#include "config/flags.h"

#include "base/text.h"
#include "config/settings.h"

static const struct {
    const char *key;
    size_t offset;
} text_flags[] = {
    {"threshold", offsetof(PlanFlags, threshold)}, {"budget", offsetof(PlanFlags, budget)},
    {"timeout", offsetof(PlanFlags, timeout)},     {"max-rounds", offsetof(PlanFlags, max_rounds)},
    {"mode", offsetof(PlanFlags, mode)},           {"against", offsetof(PlanFlags, against)},
    {"build", offsetof(PlanFlags, build)},         {"format", offsetof(PlanFlags, format)},
    {"pattern", offsetof(PlanFlags, pattern)},     {"base-build", offsetof(PlanFlags, base_build)},
    {"prepare", offsetof(PlanFlags, prepare)},     {"serve", offsetof(PlanFlags, serve)},
    {"ready", offsetof(PlanFlags, ready)},
};

static char *flag_text(const PlanFlags *flags, size_t index) {
    return G_STRUCT_MEMBER(char *, flags, text_flags[index].offset);
}

static void replace_suites(Plan *plan, GStrv command, bool has_server) {
    g_ptr_array_set_size(plan->suites, 0);
    Suite *suite = plan_add_suite(plan);
    suite->name = g_strdup("");
    if (!command) {
        suite->run = g_strdup("");
        return;
    }
    /* One quoted argument is a line for the shell, as it is for hyperfine and watch. */
    if (!command[1] && strpbrk(command[0], " ;|&<>$*") && !g_file_test(command[0], G_FILE_TEST_EXISTS)) {
        suite->run = g_strdup(command[0]);
        return;
    }
    suite->run = text_shell_command((const char *const *)command);
    if (!has_server) {
        suite->argv = g_strdupv(command);
        return;
    }
    /* A word that holds $PORT has been put in single quotes. */
    GString *run = g_string_new(suite->run);
    g_string_replace(run, "${PORT}", "$PORT", 0);
    g_string_replace(run, "$PORT", "'$PORT'", 0);
    replace_string(&suite->run, g_string_free(run, false));
}

static bool assign(const Setting *setting, void *owner, const char *flag, const char *text, GError **error) {
    if (setting_assign(setting, owner, text, error))
        return true;
    g_prefix_error(error, "--%s: ", flag);
    return false;
}

/* A flag wins over a suite's own setting as well as over the plan's. */
static bool apply_flag(Plan *plan, const char *key, const char *text, GError **error) {
    const Setting *in_plan = setting_find(plan_settings, key), *in_suite = setting_find(suite_settings, key);
    if (in_plan && !assign(in_plan, plan, key, text, error))
        return false;
    for (size_t i = 0; in_suite && i < plan->suites->len; i++) {
        Suite *suite = plan->suites->pdata[i];
        if (same(key, "build"))
            g_clear_pointer(&suite->build, g_free);
        else if (same(key, "budget"))
            suite->budget = 0;
        else if (*suite->run && !assign(in_suite, suite, key, text, error))
            return false;
    }
    return true;
}

bool plan_flags_apply(const PlanFlags *flags, Plan *plan, GError **error) {
    if (flags->ready && !flags->serve)
        return fail(error, "--ready needs --serve, the command that starts the server");
    if (flags->serve && !flags->command)
        return fail(error, "--serve needs the command that makes the requests, after '--'");
    if (plan_flags_give_suite(flags))
        replace_suites(plan, flags->command, flags->serve != NULL);
    for (char **glob = flags->size; glob && *glob; glob++)
        if (!assign(setting_find(suite_settings, "size"), plan->suites->pdata[0], "size", *glob, error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(text_flags); i++)
        if (flag_text(flags, i) && !apply_flag(plan, text_flags[i].key, flag_text(flags, i), error))
            return false;
    /* Beside a command, the build runs where the command does. */
    if (plan_flags_give_suite(flags) && flags->build)
        ((Suite *)plan->suites->pdata[0])->build = g_steal_pointer(&plan->build);
    if (flags->sections && !flags->pattern)
        return fail(error, "--section needs --pattern for the lines under the headings");
    for (size_t i = 0; flags->sections && i < plan->suites->len; i++) {
        Suite *suite = plan->suites->pdata[i];
        g_clear_pointer(&suite->sections, g_strfreev);
        for (char **section = flags->sections; *section; section++)
            if (!assign(setting_find(suite_settings, "sections"), suite, "section", *section, error))
                return false;
    }
    return true;
}

void append_flag(GString *command_line, const char *key, const char *text) {
    if (!text)
        return;
    g_autofree char *word = text_shell_word(text);
    g_string_append_printf(command_line, " --%s %s", key, word);
}

void plan_flags_append(const PlanFlags *flags, GString *command_line) {
    for (size_t i = 0; i < G_N_ELEMENTS(text_flags); i++)
        append_flag(command_line, text_flags[i].key, flag_text(flags, i));
    for (char **section = flags->sections; section && *section; section++)
        append_flag(command_line, "section", *section);
    for (char **glob = flags->size; glob && *glob; glob++)
        append_flag(command_line, "size", *glob);
    if (flags->command) {
        g_autofree char *command = text_shell_command((const char *const *)flags->command);
        g_string_append_printf(command_line, " -- %s", command);
    }
}
