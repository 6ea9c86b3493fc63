#include "cli/verb.h"

#include <unistd.h>

#include "base/text.h"

/* Ends a format, and takes the verb's name. */
#define SEE_HELP "; see 'benchgate %s --help'"

int verb_misused(const Verb *verb, const char *problem, GError **error) {
    fail(error, "%s" SEE_HELP, problem, verb->name);
    return EXIT_ERROR;
}

static bool refuse_flag(const Verb *verb, const GOptionEntry *const *tables, const char *flag,
                        GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; *tables; tables++)
        for (const GOptionEntry *entry = *tables; entry->long_name; entry++)
            g_ptr_array_add(names, (char *)entry->long_name);
    g_ptr_array_add(names, NULL);
    const char *bare = flag + strspn(flag, "-");
    g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
    const char *closest = text_closest(name, (const char *const *)names->pdata);
    if (closest)
        return fail(error, "unknown flag '%s' (did you mean '--%s'?)", flag, closest);
    return fail(error, "unknown flag '%s'" SEE_HELP, flag, verb->name);
}

static GOptionContext *context_new(const Verb *verb, const GOptionEntry *const *tables) {
    g_autofree char *program = g_strconcat("benchgate ", verb->name, NULL);
    g_autoptr(GString) examples = g_string_new("Examples:\n");
    g_string_append(examples, verb->examples);
    g_string_replace(examples, "\n", "\n  ", 0);
    g_string_append_c(examples, '\n');
    g_set_prgname(program);
    GOptionContext *context = g_option_context_new(verb->arguments);
    g_option_context_set_summary(context, verb->summary);
    g_option_context_set_description(context, examples->str);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_set_help_enabled(context, false);
    for (; *tables; tables++)
        g_option_context_add_main_entries(context, *tables, NULL);
    return context;
}

bool verb_parse(const Verb *verb, const GOptionEntry *const *tables, int argc, char **argv, GError **error) {
    int flags_end = 1;
    while (flags_end < argc && !same(argv[flags_end], "--"))
        flags_end++;
    g_auto(GStrv) words = g_new0(char *, flags_end + 1);
    for (int i = 0; i < flags_end; i++)
        words[i] = g_strdup(argv[i]);
    if (flags_end + 1 == argc)
        return fail(error, "no command follows '--'" SEE_HELP, verb->name);

    g_autoptr(GOptionContext) context = context_new(verb, tables);
    gboolean wants_help = false;
    g_option_context_add_main_entries(
        context, (GOptionEntry[]){{"help", 'h', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &wants_help}, {0}},
        NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &words, &problem)) {
        problem->message[0] = g_ascii_tolower(problem->message[0]);
        return fail(error, "%s" SEE_HELP, problem->message, verb->name);
    }
    for (char **word = words + 1; *word; word++)
        if (**word == '-' && (*word)[1])
            return refuse_flag(verb, tables, *word, error);
    if (wants_help) {
        g_autofree char *help = g_option_context_get_help(context, true, NULL);
        fputs(help, stdout);
        _exit(fflush(stdout) == 0 ? EXIT_PASSED : EXIT_ERROR);
    }
    flags.words = g_strdupv(words + 1);
    flags.plan.command = flags_end < argc ? g_strdupv(argv + flags_end + 1) : NULL;
    return true;
}

bool verb_parse_flags_only(const Verb *verb, const GOptionEntry *entries, int argc, char **argv,
                           GError **error) {
    if (!verb_parse(verb, (const GOptionEntry *[]){entries, NULL}, argc, argv, error))
        return false;
    GStrv strays = flags.plan.command ? flags.plan.command : flags.words;
    return !*strays || fail(error, "unexpected argument '%s'" SEE_HELP, *strays, verb->name);
}

bool verb_parse_run(const Verb *verb, const GOptionEntry *const *tables, int argc, char **argv,
                    GError **error) {
    if (!verb_parse(verb, tables, argc, argv, error))
        return false;
    if (*flags.words)
        return fail(error, "unexpected argument '%s'; a command goes after '--'" SEE_HELP, *flags.words,
                    verb->name);
    if (flags.shard && !shard_parse(flags.shard, &flags.run.shard, &flags.run.shards, error))
        return false;
    return outputs_check(error);
}
