#include "build/cleanups.h"

#include <unistd.h>

#include "base/paths.h"
#include "sys/process.h"

/* Its parts end in NULs: the command, its folder, its tree, and the variables that benchgate set. The others
 * may be secrets, and the next run has its own. */
char *cleanup_note(const char *scratch, const char *tree, const char *text, const char *folder,
                   char *const *env) {
    static unsigned count;
    g_auto(GStrv) inherited = environment_for_children();
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%s%c%s%c%s%c", text, 0, folder, 0, tree, 0);
    for (; *env; env++)
        if (!g_strv_contains((const char *const *)inherited, *env))
            g_string_append_len(note, *env, strlen(*env) + 1);
    g_autofree char *slots = g_path_get_dirname(scratch), *root = g_path_get_dirname(slots);
    g_autofree char *path = g_strdup_printf("%s/cleanup-%09u", root, count++);
    bool is_written =
        g_file_set_contents_full(path, note->str, note->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return is_written ? g_steal_pointer(&path) : NULL;
}

static void run_cleanup(const char *note, const char *root, Progress progress) {
    enum { TEXT, FOLDER, TREE, VARIABLES };
    g_auto(GStrv) parts = file_read_strings(note);
    if (g_strv_length(parts) < VARIABLES)
        return;
    g_auto(GStrv) env = environment_for_children();
    for (char **variable = parts + VARIABLES; *variable; variable++) {
        g_auto(GStrv) halves = g_strsplit(*variable, "=", 2);
        if (g_strv_length(halves) == 2)
            env = g_environ_setenv(env, halves[0], halves[1], true);
    }
    const char *dir = g_file_test(parts[TREE], G_FILE_TEST_IS_DIR) ? parts[TREE] : root;
    Command command = {.shell = parts[TEXT],
                       .dir = g_file_test(parts[FOLDER], G_FILE_TEST_IS_DIR) ? parts[FOLDER] : dir,
                       .env = env,
                       .capture = CAPTURE_LOG,
                       .timeout = CLEANUP_SECONDS,
                       .cleans_up = true};
    progress_say(progress, true, "Running the cleanup of a run that was killed");
    g_auto(Completion) completion = {0};
    process_run(&command, &completion, NULL);
}

bool cleanups_run_due(const char *root, Progress progress) {
    g_auto(GStrv) notes = paths_matching(root, "cleanup-*");
    for (size_t i = g_strv_length(notes); i-- > 0;) {
        run_cleanup(notes[i], root, progress);
        unlink(notes[i]);
    }
    return *notes != NULL;
}
