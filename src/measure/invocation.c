/* Makes the shell text that runs a suite. */
#include "measure/launch.h"

#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "build/places.h"

static char *replaced(const char *text, const char *placeholder, const char *value) {
    GString *result = g_string_new(text);
    g_string_replace(result, placeholder, value, 0);
    return g_string_free(result, false);
}

/* The regex is quoted for wherever the user put {regex}: bare, or inside either kind of quotes. */
static char *filter_flags(const char *only, const GPtrArray *selectors) {
    g_autofree char *regex = selectors_regex(selectors), *quoted = g_shell_quote(regex);
    GString *flags = g_string_new(NULL);
    char quote[2] = "";
    for (const char *at = only; *at; at++) {
        if (g_str_has_prefix(at, "{regex}")) {
            g_string_append_printf(flags, "%s%s%s", quote, quoted, quote);
            at += strlen("{regex}") - 1;
            continue;
        }
        if (*quote ? *at == *quote : *at == '\'' || *at == '"')
            *quote = *quote ? '\0' : *at;
        g_string_append_c(flags, *at);
    }
    return g_string_free(flags, false);
}

/* The benchmarks of the warm-up that have these selectors, as the harness knows them. */
static GPtrArray *names_of(const Runner *runner, const GPtrArray *selectors) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < selectors->len; i++)
        g_hash_table_add(wanted, selectors->pdata[i]);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < runner->first->rows->len; i++) {
        const Result *row = results_at(runner->first, i);
        g_autofree char *selector = places_restore(runner->build, result_selector(row));
        if (g_hash_table_contains(wanted, selector))
            g_ptr_array_add(names, places_restore(runner->build, row->name));
    }
    return names;
}

static HarnessCommand ask_harness(const Runner *runner, const char *command, const GPtrArray *selectors,
                                  const char *results_file) {
    if (runner->asking == ASK_NOTHING)
        return (HarnessCommand){g_strdup(command)};
    bool repeat = runner->repeat && !runner->policy->only;
    bool only_output = runner->asking == ASK_OUTPUT;
    g_autoptr(GPtrArray) names = repeat && selectors ? names_of(runner, selectors) : NULL;
    return harness_ask(runner->harness,
                       &(HarnessRequest){command, only_output ? NULL : selectors, results_file,
                                         runner->scratch, repeat, only_output, .names = names});
}

static HarnessCommand invoke_one(const Runner *runner, const char *run, const GPtrArray *selectors,
                                 const char *results_file) {
    const char *only = runner->suite->argv ? NULL : runner->policy->only,
               *place = runner->suite->argv ? NULL : strstr(run, "{only}");
    if (only) {
        g_autofree char *flags = selectors ? filter_flags(only, selectors) : g_strdup("");
        g_autofree char *command =
            place ? replaced(run, "{only}", flags) : g_strconcat(run, " ", flags, NULL);
        return ask_harness(runner, g_strchomp(command), NULL, results_file);
    }
    if (!place)
        return ask_harness(runner, run, selectors, results_file);
    /* The harness is shown what comes before the placeholder, and adds its flags to the end of that. */
    g_autofree char *before = g_strchomp(g_strndup(run, place - run)), *after = replaced(place, "{only}", "");
    HarnessCommand invocation = ask_harness(runner, before, selectors, results_file);
    replace_string(&invocation.command, g_strconcat(invocation.command, after, NULL));
    return invocation;
}

/* Length of the first word if it is a plain glob, or 0. */
static size_t glob_length(const char *run) {
    size_t length = strcspn(run, " \t\n;|&<>()$`'\"\\=");
    bool is_whole_word = !run[length] || g_ascii_isspace(run[length]);
    return is_whole_word && strcspn(run, "*?") < length ? length : 0;
}

/* One failure stops none of the others, and the worst status is the whole's. */
static char *run_them_all(const GPtrArray *commands) {
    GString *script = g_string_new("worst=0\n");
    for (size_t i = 0; i < commands->len; i++)
        g_string_append_printf(script, "{ %s\n} || worst=$(($? > worst ? $? : worst))\n",
                               (char *)commands->pdata[i]);
    return g_string_free(g_string_append(script, "exit $worst"), false);
}

/* The selectors as the harness knows them. */
static GPtrArray *own_selectors(const Runner *runner, const GPtrArray *wanted) {
    GPtrArray *selectors = wanted ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (size_t i = 0; wanted && i < wanted->len; i++)
        g_ptr_array_add(selectors, places_restore(runner->build, wanted->pdata[i]));
    return selectors;
}

/* The executables that the glob at the start of `run` matches. */
static GPtrArray *find_programs(const Runner *runner, const char *run) {
    g_autofree char *pattern = g_strndup(run, glob_length(run));
    g_auto(GStrv) paths = *pattern ? paths_matching(runner->dir, pattern) : NULL;
    GPtrArray *programs = g_ptr_array_new_with_free_func(g_free);
    for (char **path = paths; path && *path; path++)
        if (access(*path, X_OK) == 0 && g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(programs, text_shell_word(*path));
    return programs;
}

bool runs_several_programs(const Runner *runner) {
    g_autofree char *run = g_strstrip(g_strdup(runner->suite->run));
    g_autoptr(GPtrArray) programs = find_programs(runner, run);
    return programs->len > 1;
}

/* A harness may refuse a name that it lacks. A name whose executable is not known goes to all. */
static GPtrArray *selectors_of_program(const Runner *runner, const GPtrArray *selectors, size_t number) {
    GPtrArray *own = selectors ? g_ptr_array_new() : NULL;
    for (size_t i = 0; selectors && i < selectors->len; i++) {
        GHashTable *owners = g_hash_table_lookup(runner->owners, selectors->pdata[i]);
        if (!owners || g_hash_table_contains(owners, GSIZE_TO_POINTER(number)))
            g_ptr_array_add(own, selectors->pdata[i]);
    }
    return own;
}

bool invocation_for(const Runner *runner, const GPtrArray *wanted, const char *results_file,
                    HarnessCommand *invocation, GError **error) {
    g_autoptr(GPtrArray) selectors = own_selectors(runner, wanted);
    g_autofree char *run = g_strstrip(g_strdup(runner->suite->run));
    int length = glob_length(run);
    if (length == 0) {
        *invocation = invoke_one(runner, run, selectors, results_file);
        return true;
    }
    g_autoptr(GPtrArray) programs = find_programs(runner, run),
                         commands = g_ptr_array_new_with_free_func(g_free);
    if (programs->len > 1 && runner->is_timed)
        return fail(error,
                    "'%.*s' matches several executables, which cannot be timed as one; give each a suite",
                    length, run);
    for (size_t i = 0; i < programs->len; i++) {
        g_autoptr(GPtrArray) own = selectors_of_program(runner, selectors, i);
        if (own && own->len == 0)
            continue;
        g_autofree char *command = g_strconcat(programs->pdata[i], run + length, NULL);
        g_autofree char *own_file = g_strdup_printf("%s.%03zu", results_file, i);
        *invocation = invoke_one(runner, command, own, own_file);
        if (runner->watch == WATCH_ALL && programs->len > 1 && !invocation->writes_file &&
            !runner->suite->results)
            replace_string(&invocation->command,
                           g_strdup_printf("echo '" PROGRAM_HEADING "%zu'; %s", i, invocation->command));
        g_ptr_array_add(commands, g_steal_pointer(&invocation->command));
    }
    if (commands->len == 0)
        return fail(error, "no executable matches '%.*s'", length, run);
    invocation->command = commands->len > 1 ? run_them_all(commands) : g_strdup(commands->pdata[0]);
    return true;
}
