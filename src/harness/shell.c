#include "harness/shell.h"

#include "base/text.h"
#include "harness/lines.h"

/* A command is one argument, which may hold 128 kB, and a filter takes its share too. */
enum { MOST_NAME_BYTES = 40000 };

typedef struct {
    char *text;
    const char *start, *end; /* in the command */
    bool is_dropped;
    GString *preceding, *following; /* shell text to put around it, or NULL */
} Word;

struct ShellCall {
    GArray *words;
    size_t program; /* the index of its word, once known */
    bool is_piped_to;
    bool is_alone;
    bool may_repeat;
};

static void word_clear(void *data) {
    Word *word = data;
    g_free(word->text);
    if (word->preceding)
        g_string_free(word->preceding, true);
    if (word->following)
        g_string_free(word->following, true);
}

static void call_free(void *data) {
    Call *call = data;
    g_array_unref(call->words);
    g_free(call);
}

static Word *word_at(Call *call, size_t index) {
    return &g_array_index(call->words, Word, index);
}

/* Past the character or the quoted or substituted part at `at`; NULL if that never closes. */
static const char *skip_part(const char *at, bool in_quotes, unsigned depth) {
    if (*at == '\\')
        return at[1] ? at + 2 : NULL;
    if (*at == '\'' && !in_quotes)
        return (at = strchr(at + 1, '\'')) ? at + 1 : NULL;
    bool is_dollar = *at == '$' && (at[1] == '(' || at[1] == '{');
    at += is_dollar;
    bool is_bracket = is_dollar || (*at == '(' && depth > 0 && !in_quotes);
    if (!is_bracket && *at != '"' && *at != '`')
        return at + 1;
    int closing_bracket = *at == '(' ? ')' : '}';
    int closer = is_bracket ? closing_bracket : *at;
    for (at++; at && *at != closer;)
        at = *at && depth < LIMIT_NESTING ? skip_part(at, closer == '"', depth + 1) : NULL;
    return at ? at + 1 : NULL;
}

static const char *skip_word(const char *at) {
    while (at && *at && !strchr(" \t\n;&|()<>", *at))
        at = skip_part(at, false, 0);
    return at;
}

/* Past a redirection and its target, or `at` if there is none. NULL for a here-document. */
static const char *skip_redirection(const char *at) {
    const char *sign = *at == '&' ? at + 1 : at + strspn(at, "0123456789");
    if (*sign != '>' && *sign != '<')
        return at;
    if (after_prefix(sign, "<<") || sign[1] == '(')
        return NULL;
    sign += 1 + (sign[1] && strchr(">&|", sign[1]));
    return skip_word(sign + strspn(sign, " \t"));
}

static void add_word(Call *call, const char *start, const char *end) {
    static const char *const keywords[] = {"if",   "then", "else", "elif", "fi", "do",
                                           "done", "{",    "}",    "!",    NULL};
    g_autofree char *raw = g_strndup(start, end - start);
    if (call->words->len == 0 && g_strv_contains(keywords, raw))
        return;
    char *text = g_shell_unquote(raw, NULL);
    g_array_append_vals(call->words, &(Word){text ? text : g_strdup(raw), start, end}, 1);
}

static Call *add_call(GPtrArray *calls, bool is_piped_to) {
    Call *call = calls->len ? calls->pdata[calls->len - 1] : NULL;
    if (!call || call->words->len) {
        g_ptr_array_add(calls, call = g_new0(Call, 1));
        call->words = g_array_new(false, false, sizeof(Word));
        g_array_set_clear_func(call->words, word_clear);
    }
    call->is_piped_to |= is_piped_to;
    return call;
}

/* NULL where the text is beyond this small reading of the shell's grammar. */
static GPtrArray *split_calls(const char *at) {
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(call_free);
    for (Call *call = add_call(calls, false); at && *at;) {
        const char *end = skip_redirection(at);
        if (end != at) {
            at = end;
        } else if (*at == ' ' || *at == '\t' || after_prefix(at, "\\\n")) {
            at += 1 + (*at == '\\');
        } else if (*at == '#') {
            at = strchrnul(at, '\n');
        } else if (strchr("\n;&|()", *at)) {
            call = add_call(calls, *at == '|' && at[1] != '|');
            at += 1 + (*at == '|' && at[1] == '|');
        } else if ((end = skip_word(at))) {
            add_word(call, at, end);
            at = end;
        } else {
            return NULL;
        }
    }
    return at ? g_steal_pointer(&calls) : NULL;
}

static bool is_assignment(const char *word) {
    const char *at = word;
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return at > word && *at == '=';
}

static size_t first_command_word(Call *call) {
    size_t index = 0;
    while (index < call->words->len && is_assignment(call_word(call, index)))
        index++;
    return index;
}

static bool does_work(Call *call) {
    static const char *const chores[] = {"cd",     "export", "set",  "unset",  ".",     "source",
                                         "ulimit", "mkdir",  "echo", "printf", "pushd", "popd",
                                         "true",   ":",      "rm",   "cat",    "for",   "while",
                                         "until",  "exit",   "test", "[",      "umask", NULL};
    const char *program = call_word(call, first_command_word(call));
    return program && !call->is_piped_to && !g_strv_contains(chores, program);
}

/* The calls to edit. */
static GPtrArray *find_targets(const GPtrArray *calls, const Harness *harness, bool may_guess) {
    GPtrArray *targets = g_ptr_array_new();
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    bool may_repeat = false;
    for (size_t i = 0; calls && i < calls->len; i++) {
        Call *call = calls->pdata[i];
        const char *first = call_word(call, 0);
        may_repeat |= same(first, "for") || same(first, "while") || same(first, "until");
        call->may_repeat = may_repeat;
        if (does_work(call))
            g_ptr_array_add(workers, call);
        if (first && (does_work(call) || call->is_piped_to) && harness->is_call(call))
            g_ptr_array_add(targets, call);
    }
    if (workers->len == 1) {
        Call *only = workers->pdata[0];
        only->is_alone = !only->may_repeat;
        if (!targets->len && may_guess)
            g_ptr_array_add(targets, only);
    }
    return targets;
}

bool shell_calls(const char *command, const Harness *harness) {
    if (!harness || (harness->keyword && !strcasestr(command, harness->keyword)))
        return false;
    g_autoptr(GPtrArray) calls = split_calls(command);
    g_autoptr(GPtrArray) targets = find_targets(calls, harness, false);
    return targets->len > 0;
}

HarnessCommand harness_ask(const Harness *harness, const HarnessRequest *request) {
    g_autoptr(GPtrArray) calls = split_calls(request->command);
    g_autoptr(GPtrArray) targets = find_targets(calls, harness, harness->may_guess);
    g_autoptr(GString) edited = g_string_new(NULL);
    const char *copied = request->command;
    bool writes_file = false;
    for (size_t i = 0; i < targets->len; i++) {
        Call *call = targets->pdata[i];
        writes_file |= harness->edit(call, request);
        if (writes_file && (targets->len > 1 || call->may_repeat))
            return (HarnessCommand){g_strdup(request->command)};
        for (size_t index = 0; index < call->words->len; index++) {
            const Word *word = word_at(call, index);
            g_string_append_len(edited, copied, word->start - copied);
            g_string_append(edited, word->preceding ? word->preceding->str : "");
            if (!word->is_dropped)
                g_string_append_len(edited, word->start, word->end - word->start);
            else if (index > 0 && word->start[-1] == ' ')
                g_string_truncate(edited, edited->len - 1);
            g_string_append(edited, word->following ? word->following->str : "");
            copied = word->end;
        }
    }
    g_string_append(edited, copied);
    if (writes_file && harness->wrap)
        return (HarnessCommand){harness->wrap(edited->str, request), true};
    return (HarnessCommand){g_strdup(edited->str), writes_file};
}

size_t call_length(Call *call) {
    return call->words->len;
}

const char *call_word(Call *call, size_t index) {
    return index < call->words->len ? word_at(call, index)->text : NULL;
}

int call_program(Call *call, const char *program) {
    static const char *const wrappers[] = {
        "env",    "exec",   "time",    "nice",     "taskset",    "numactl", "chrt",   "setarch", "timeout",
        "sudo",   "stdbuf", "npx",     "npm",      "pnpm",       "yarn",    "bun",    "bunx",    "uv",
        "uvx",    "poetry", "pdm",     "hatch",    "pixi",       "rye",     "pipenv", "conda",   "mamba",
        "rustup", "nohup",  "command", "xvfb-run", "micromamba", NULL};
    size_t first = first_command_word(call);
    const char *head = basename(call_word(call, first) ? call_word(call, first) : "");
    bool is_wrapped = g_strv_contains(wrappers, head);
    for (size_t i = first; i < call->words->len; i++) {
        const char *word = call_word(call, i);
        if (same(word, "install") || same(word, "add"))
            break;
        bool is_module = i > first && same(call_word(call, i - 1), "-m");
        bool is_dependency = i > first && same(call_word(call, i - 1), "--with");
        if (same(basename(word), program) && (i == first || is_module || (is_wrapped && !is_dependency)))
            return call->program = i;
    }
    return -1;
}

static bool is_flag(const char *word, const char *flag) {
    size_t length = strlen(flag);
    if (flag[length - 1] == '*')
        return strncmp(word, flag, length - 1) == 0;
    return strncmp(word, flag, length) == 0 && (!word[length] || word[length] == '=');
}

int call_find(Call *call, const char *flag) {
    for (size_t i = call->program; i < call->words->len; i++)
        if (!word_at(call, i)->is_dropped && is_flag(call_word(call, i), flag))
            return i;
    return -1;
}

bool call_has(Call *call, const char *flag) {
    return call_find(call, flag) >= 0;
}

bool call_has_any(Call *call, ...) {
    va_list flags;
    va_start(flags, call);
    const char *flag = va_arg(flags, const char *);
    while (flag && !call_has(call, flag))
        flag = va_arg(flags, const char *);
    va_end(flags);
    return flag != NULL;
}

const char *call_value(Call *call, const char *flag) {
    int index = call_find(call, flag);
    if (index < 0)
        return NULL;
    const char *rest = call_word(call, index) + strlen(flag);
    return *rest ? rest + 1 : call_word(call, index + 1);
}

bool call_is_operand(Call *call, size_t index, const char *const *flags, bool are_valued) {
    const char *before = call_word(call, index - 1);
    bool follows_flag = *before == '-' && !strchr(before, '=') && !same(before, "--");
    return *call_word(call, index) != '-' && !(follows_flag && g_strv_contains(flags, before) == are_valued);
}

void call_drop_word(Call *call, size_t index) {
    if (index < call->words->len)
        word_at(call, index)->is_dropped = true;
}

void call_drop_flag(Call *call, const char *flag) {
    for (int index; (index = call_find(call, flag)) >= 0;) {
        call_drop_word(call, index);
        if (same(call_word(call, index), flag))
            call_drop_word(call, index + 1);
    }
}

static GString *following(Call *call, size_t index) {
    Word *word = word_at(call, index);
    return word->following ? word->following : (word->following = g_string_new(NULL));
}

void call_insert_after(Call *call, size_t index, const char *word) {
    g_autofree char *quoted = text_shell_word(word);
    g_string_append_printf(following(call, index), " %s", quoted);
}

void call_insert_pair(Call *call, size_t index, const char *flag, const char *value) {
    call_insert_after(call, index, flag);
    call_insert_after(call, index, value);
}

void call_append(Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    call_insert_after(call, call->words->len - 1, word);
}

bool call_default(Call *call, const char *flag, const char *value) {
    bool is_missing = !call_has(call, flag);
    if (is_missing)
        call_append(call, "%s=%s", flag, value);
    return is_missing;
}

static GString *preceding(Call *call, size_t index) {
    Word *word = word_at(call, index);
    return word->preceding ? word->preceding : (word->preceding = g_string_new(NULL));
}

void call_insert_before(Call *call, size_t index, const char *shell_text) {
    g_string_append_printf(preceding(call, index), "%s ", shell_text);
}

void call_extend_word(Call *call, size_t index, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    g_string_prepend(following(call, index), quoted);
}

void call_extend_variable(Call *call, const char *name, const char *separator, const char *value) {
    g_autofree char *quoted = text_shell_word(value), *start = g_strconcat(name, "=", NULL);
    for (size_t i = call->words->len; separator && i-- > 0;)
        if (g_str_has_prefix(call_word(call, i), start)) {
            g_autofree char *more = g_strconcat(separator, value, NULL);
            call_extend_word(call, i, more);
            return;
        }
    g_autofree char *own =
        separator ? g_strdup_printf("\"${%s:+$%s%s}\"", name, name, separator) : g_strdup("");
    g_autofree char *assignment = g_strconcat(start, own, quoted, " ", NULL);
    g_string_prepend(preceding(call, 0), assignment);
}

bool call_is_alone(Call *call) {
    return call->is_alone;
}

void call_replace_from(Call *call, size_t index, const char *shell_text) {
    for (size_t i = index; i < call->words->len; i++)
        call_drop_word(call, i);
    g_string_append_printf(following(call, index), "%s%s", index ? " " : "", shell_text);
}

void call_name_selected(Call *call, const GPtrArray *names) {
    g_autoptr(GPtrArray) distinct = selectors_distinct(names);
    if (!distinct)
        return;
    g_ptr_array_add(distinct, NULL);
    g_autofree char *lines = g_strjoinv("\n", (char **)distinct->pdata);
    if (strlen(lines) <= MOST_NAME_BYTES)
        call_extend_variable(call, "BENCHGATE_SELECTED", NULL, lines);
}

GPtrArray *selectors_distinct(const GPtrArray *selectors) {
    if (!selectors)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *distinct = g_ptr_array_new();
    for (size_t i = 0; i < selectors->len; i++)
        if (g_hash_table_add(seen, selectors->pdata[i]))
            g_ptr_array_add(distinct, selectors->pdata[i]);
    return distinct;
}

void regex_append_literal(GString *regex, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        /* Of the closing brackets, some POSIX engines refuse the escape and ECMAScript's refuse them bare. */
        if (text[i] == '}')
            g_string_append(regex, "[}]");
        else
            g_string_append_printf(regex, strchr("\\.^$|?*+()[{", text[i]) ? "\\%c" : "%c", text[i]);
    }
}

char *selectors_regex(const GPtrArray *selectors) {
    g_autoptr(GPtrArray) distinct = selectors_distinct(selectors);
    GString *regex = g_string_new("^(");
    for (size_t i = 0; i < distinct->len; i++) {
        g_string_append(regex, i ? "|" : "");
        regex_append_literal(regex, distinct->pdata[i], strlen(distinct->pdata[i]));
    }
    return g_string_free(g_string_append(regex, ")$"), false);
}
