#include "build/tree.h"

enum { CLEANUP_SECONDS = 60 };

void tree_init(Tree *tree, Side side, const char *path, const char *scratch, const Plan *plan) {
    *tree = (Tree){side,         g_strdup(path),         g_strdup(scratch),
                   .plan = plan, .made = time(NULL) - 1, .prepared = g_ptr_array_new()};
}

char *tree_folder(const Tree *tree, const Suite *suite) {
    return g_canonicalize_filename(suite && suite->cwd ? suite->cwd : ".", tree->path);
}

static bool run_in(const Tree *tree, const Suite *suite, Command command, Completion *completion,
                   GError **error) {
    g_autofree char *folder = tree_folder(tree, suite);
    g_auto(GStrv) env = tree_environment(tree, suite);
    /* A build may be what makes the suite's folder. */
    command.dir = g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : tree->path;
    command.env = env;
    command.capture = CAPTURE_LOG;
    return process_run(&command, completion, error);
}

static bool run_step(Tree *tree, const Suite *suite, const char *step, const char *text, Progress progress,
                     GError **error) {
    if (!g_ptr_array_find(tree->prepared, suite, NULL))
        g_ptr_array_add(tree->prepared, (Suite *)suite);
    if (!text)
        return true;
    g_autofree char *subject =
        suite && *suite->name ? g_strdup_printf("%s for '%s'", step, suite->name) : g_strdup(step);
    progress_say(progress, true, "Running the %s's %s", side_words[tree->side], subject);
    g_auto(Completion) completion = {0};
    if (!run_in(tree, suite, (Command){.shell = text, .keeps_daemons = true}, &completion, error))
        return false;
    g_autofree char *ending = completion_describe(&completion);
    g_autofree char *tail = completion_tail(&completion);
    return completion_succeeded(&completion) ||
           fail_run(error, RUN_ERROR_FAILED, (RunDetails){tree->side, text, tail}, "%s %s", subject, ending);
}

bool tree_setup(Tree *tree, const Suite *suite, Progress progress, GError **error) {
    return run_step(tree, suite, "setup", suite ? suite->setup : tree->plan->setup, progress, error);
}

bool tree_build(Tree *tree, const Suite *suite, Progress progress, GError **error) {
    return run_step(tree, suite, "build", suite ? suite->build : tree->plan->build, progress, error);
}

void tree_clear(Tree *tree) {
    for (size_t i = tree->prepared ? tree->prepared->len : 0; i-- > 0;) {
        const Suite *suite = tree->prepared->pdata[i];
        const char *text = suite ? suite->cleanup : tree->plan->cleanup;
        g_auto(Completion) completion = {0};
        if (text)
            run_in(tree, suite, (Command){.shell = text, .timeout = CLEANUP_SECONDS, .cleans_up = true},
                   &completion, NULL);
    }
    g_clear_pointer(&tree->prepared, g_ptr_array_unref);
    g_clear_pointer(&tree->path, g_free);
    g_clear_pointer(&tree->scratch, g_free);
}
