#include "build/cleanups.h"

#include <unistd.h>

#include "base/paths.h"
#include "sys/process.h"

/* The parts of a note, which end in NULs. A variable is NAME=VALUE, or =NAME=DIGEST if it could be a secret.
 */
enum { TEXT, FOLDER, TREE, SESSION, VARIABLES };

/* It changes with a restart or another container, and then a process id means another process. */
static char *session_id(void) {
    g_autofree char *boot = NULL, *ids = g_file_read_link("/proc/self/ns/pid", NULL);
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return g_strconcat("session ", ids ? ids : "", boot, NULL);
}

/* Only paths and short words are written down. */
static bool could_be_secret(const char *variable) {
    return g_regex_match_simple("^[^=]*(TOKEN|SECRET|PASS|CREDENTIAL|KEY|AUTH|_PWD)", variable,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0) ||
           !g_regex_match_simple("^[^=]+=(/|.{0,16}$)", variable, G_REGEX_RAW, 0);
}

static char *sealed(const char *variable) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, variable, -1);
    return g_strdup_printf("=%.*s=%s", (int)strcspn(variable, "="), variable, digest);
}

char *cleanup_note(const char *scratch, const char *tree, const char *text, const char *folder,
                   char *const *env) {
    static unsigned count;
    g_auto(GStrv) inherited = environment_for_children();
    g_autofree char *session = env ? session_id() : g_strdup("");
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%s%c%s%c%s%c%s%c", text, 0, folder, 0, tree, 0, session, 0);
    for (; env && *env; env++) {
        bool is_sealed = strv_has(inherited, *env) && could_be_secret(*env);
        g_autofree char *variable = is_sealed ? sealed(*env) : g_strdup(*env);
        g_string_append_len(note, variable, strlen(variable) + 1);
    }
    g_autofree char *slots = g_path_get_dirname(scratch), *root = g_path_get_dirname(slots);
    g_autofree char *path = g_strdup_printf("%s/cleanup-%09u", root, count++);
    bool is_written =
        g_file_set_contents_full(path, note->str, note->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return is_written ? g_steal_pointer(&path) : NULL;
}

/* The killed run's variables and no others, since `rm -r $DIR/$JOB` must mean what it meant then. A sealed
 * one is passed only if this run has the same. NULL if the command names one that it has not. */
static GStrv environment_of(char *const *parts) {
    g_auto(GStrv) own = environment_for_children();
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    for (char *const *variable = parts + VARIABLES; *variable; variable++) {
        if (**variable != '=') {
            g_strv_builder_add(env, *variable);
            continue;
        }
        g_autofree char *name = g_strndup(*variable + 1, strcspn(*variable + 1, "="));
        g_autofree char *present = g_strconcat(name, "=", g_environ_getenv(own, name), NULL),
                        *seal = sealed(present);
        if (!same(seal, *variable) && strstr(parts[TEXT], name))
            return NULL;
        /* An empty value could widen what a script removes. */
        if (!same(seal, *variable))
            replace_string(&present, g_strconcat(name, "=withheld", NULL));
        g_strv_builder_add(env, present);
    }
    return g_strv_builder_end(env);
}

static void run_cleanup(const char *note, const char *root, Progress progress) {
    g_auto(GStrv) parts = path_is_own(note) ? file_read_strings(note) : NULL;
    if (!parts || g_strv_length(parts) < VARIABLES)
        return;
    g_autofree char *session = session_id();
    g_auto(GStrv) env = same(parts[SESSION], session) ? environment_of(parts)
                        : *parts[SESSION]             ? NULL
                                                      : environment_for_children();
    if (!env) {
        progress_say(progress, true,
                     "A run that was killed did not clean up. After a restart or without its variables, "
                     "its `cleanup` is not safe to run.");
        return;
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
