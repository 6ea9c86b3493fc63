#include "git/command.h"

#include "base/text.h"

enum { GIT_TIMEOUT_SECONDS = 3600, COMPLAINT_LINES = 4 };

bool git_call(const GitCall *call, Completion *completion, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "git");
    g_strv_builder_addv(builder, (const char **)call->arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) env = git_environment(call);
    g_autoptr(GBytes) input = call->input ? g_bytes_new_static(call->input->str, call->input->len) : NULL;
    g_auto(Completion) unwanted = {0};
    completion = completion ? completion : &unwanted;
    Command command = {.argv = (const char *const *)argv,
                       .dir = call->dir,
                       .env = env,
                       .input = input,
                       .output_limit = LIMIT_INPUT_BYTES,
                       .timeout = GIT_TIMEOUT_SECONDS,
                       .cleans_up = call->cleans_up};
    if (!process_run(&command, completion, error))
        return false;
    if (completion_succeeded(completion))
        return true;
    const char *const *verb = call->arguments;
    while (same(verb[0], "-c") && verb[1] && verb[2])
        verb += 2;
    g_autofree char *said = text_clean(completion->err, completion->err_length);
    g_autofree char *complaint = text_tail(said, COMPLAINT_LINES);
    g_autofree char *ending = completion_describe(completion);
    return fail(error, "git %s %s%s%s", *verb, ending, *complaint ? ": " : "", complaint);
}

static bool call_with(const char *dir, va_list arguments, Completion *completion, GError **error) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    do
        g_ptr_array_add(words, va_arg(arguments, char *));
    while (words->pdata[words->len - 1]);
    return git_call(&(GitCall){dir, (const char *const *)words->pdata}, completion, error);
}

char *git_output(const char *dir, GError **error, ...) {
    g_auto(Completion) completion = {0};
    va_list arguments;
    va_start(arguments, error);
    bool succeeded = call_with(dir, arguments, &completion, error);
    va_end(arguments);
    if (succeeded && g_str_has_suffix(completion.out, "\n"))
        completion.out[strlen(completion.out) - 1] = '\0';
    return succeeded ? g_steal_pointer(&completion.out) : NULL;
}

bool git_run(const char *dir, GError **error, ...) {
    va_list arguments;
    va_start(arguments, error);
    bool succeeded = call_with(dir, arguments, NULL, error);
    va_end(arguments);
    return succeeded;
}

GStrv git_list(const char *dir, GError **error, ...) {
    g_auto(Completion) completion = {0};
    va_list arguments;
    va_start(arguments, error);
    bool succeeded = call_with(dir, arguments, &completion, error);
    va_end(arguments);
    return succeeded ? git_split_output(&completion) : NULL;
}

GStrv git_split_output(const Completion *completion) {
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (size_t at = 0; at < completion->out_length; at += strlen(completion->out + at) + 1)
        g_strv_builder_add(items, completion->out + at);
    return g_strv_builder_end(items);
}
