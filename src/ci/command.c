#include "ci/command.h"

#include "base/text.h"

enum { SHORTEST_PREFIX = 7, LONGEST_COMMIT = 64, GLOB_CHARACTERS = 500 };

const char *const command_words[] = {NULL, "ok-to-test", "run", "accept", "bisect", "help", NULL};

void command_clear(CommentCommand *command) {
    g_free(command->argument);
    g_free(command->problem);
    *command = (CommentCommand){0};
}

/* One space for each run of any white space, and none at the ends. */
static char *single_spaced(const char *text) {
    GString *spaced = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isspace(character))
            g_string_append_unichar(spaced, character);
        else if (spaced->len > 0 && spaced->str[spaced->len - 1] != ' ')
            g_string_append_c(spaced, ' ');
    }
    return g_strchomp(g_string_free(spaced, false));
}

/* What follows `words` at the start of `text`, or NULL if they are not there. */
static const char *after_words(const char *text, const char *words) {
    const char *at = text;
    for (; *words; words = g_utf8_next_char(words), at = g_utf8_next_char(at))
        if (g_unichar_tolower(g_utf8_get_char(at)) != g_unichar_tolower(g_utf8_get_char(words)))
            return NULL;
    if (*at == ' ')
        return at + 1;
    return *at ? NULL : at;
}

/* People put commits and globs in backticks or quotes, if only to keep Markdown off them. */
static char *unwrapped(const char *text) {
    size_t length = strlen(text);
    if (length >= 2 && strchr("`'\"", *text) && text[length - 1] == *text)
        return length > 2 ? g_strndup(text + 1, length - 2) : NULL;
    return length ? g_strdup(text) : NULL;
}

static CommentCommand read_approval(const char *rest) {
    g_autofree char *typed = unwrapped(rest);
    CommentCommand command = {COMMAND_APPROVE, typed ? g_ascii_strdown(typed, -1) : NULL};
    size_t digits = typed ? strspn(command.argument, "0123456789abcdef") : 0;
    if (typed && (typed[digits] || digits < SHORTEST_PREFIX || digits > LONGEST_COMMIT))
        command.problem = g_strdup("Only a commit's id may follow the approval.");
    return command;
}

static CommentCommand read_subcommand(const char *text) {
    for (CommandKind kind = COMMAND_RUN; kind <= COMMAND_HELP; kind++) {
        g_autofree char *with_colon = g_strconcat(command_words[kind], ":", NULL);
        const char *rest = after_words(text, command_words[kind]);
        rest = rest ? rest : after_words(text, with_colon);
        if (!rest)
            continue;
        CommentCommand command = {kind, unwrapped(rest)};
        if (kind == COMMAND_ACCEPT && !command.argument)
            command.problem = g_strdup("Say why, for the record: `/benchgate accept REASON`.");
        else if (kind != COMMAND_ACCEPT && g_utf8_strlen(rest, -1) > GLOB_CHARACTERS)
            command.problem = g_strdup("The text after the command is too long. It should be a glob that "
                                       "selects benchmarks by name.");
        return command;
    }
    if (!*text)
        return (CommentCommand){COMMAND_HELP};
    g_autofree char *word = g_ascii_strdown(text, strcspn(text, " "));
    const char *closest = text_closest(word, command_words + COMMAND_RUN);
    return (CommentCommand){COMMAND_UNKNOWN,
                            .problem = closest ? g_strdup_printf("Did you mean `/benchgate %s`?", closest)
                                               : g_strdup("That is not a command; see `/benchgate help`.")};
}

static CommentCommand read_command(const char *text, const char *phrase) {
    g_autofree char *line = single_spaced(text);
    const char *rest = *phrase ? after_words(line, phrase) : NULL;
    /* copy-pr-bot takes this spelling too. */
    if (!rest && same(phrase, "/ok to test"))
        rest = after_words(line, "/okay to test");
    if (rest)
        return read_approval(rest);
    rest = after_words(line, "/benchgate");
    return rest ? read_subcommand(rest) : (CommentCommand){COMMAND_NONE};
}

/* The first command on a line of its own, outside code blocks. */
static CommentCommand find_among_lines(char **lines, const char *phrase) {
    bool is_in_block = false;
    for (; *lines; lines++) {
        const char *line = g_strchug(*lines);
        is_in_block ^= g_str_has_prefix(line, "```") || g_str_has_prefix(line, "~~~");
        CommentCommand command = is_in_block ? (CommentCommand){COMMAND_NONE} : read_command(line, phrase);
        if (command.kind != COMMAND_NONE)
            return command;
    }
    return (CommentCommand){COMMAND_NONE};
}

CommentCommand command_parse(const char *body, const char *approval_phrase) {
    if (!body || g_str_has_prefix(body, OWN_COMMENT_PREFIX))
        return (CommentCommand){COMMAND_NONE};
    g_autofree char *text = text_clean(body, strlen(body)), *phrase = single_spaced(approval_phrase);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    CommentCommand command = read_command(text, phrase);
    /* Only a reason may go on for several lines. */
    if (g_strv_length(lines) <= 1 || command.kind == COMMAND_ACCEPT)
        return command;
    command_clear(&command);
    command = find_among_lines(lines, phrase);
    if (command.kind != COMMAND_NONE)
        replace_string(&command.problem,
                       g_strdup("A command must be the whole comment, with no other text."));
    return command;
}
