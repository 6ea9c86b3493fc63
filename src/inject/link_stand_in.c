/* Stands in for a linker, and for `go` so as to reach Go's. It records the link and runs it unchanged. It
 * runs in the build's environment, so it needs only libc. */
#include "link_record.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NOT_STARTED = 127 };

static _Noreturn void become(char *const *words) {
    execvp(*words, words);
    perror(*words);
    _exit(NOT_STARTED);
}

/* Gives the exit status. A program that a signal ends takes this one with it. */
static int run(char *const *words) {
    pid_t child = fork();
    if (child <= 0)
        become(words);
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return NOT_STARTED;
    if (WIFSIGNALED(status) && signal(WTERMSIG(status), SIG_DFL) != SIG_ERR)
        raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static int link_and_record(char *const *words, int is_go) {
    unsetenv(STAND_IN_VARIABLE);
    char *output = NULL, *folder = link_record_begin(words, is_go, &output);
    if (!folder)
        become(words);
    int status = run(words);
    if (status == 0)
        link_record_end(folder, output);
    free(folder);
    free(output);
    return status;
}

/* Of two lines for one package, the linker takes the later. */
static int link_with_packages(char *const *words, const char *packages) {
    if (words[1] && strcmp(words[1], "-V=full") == 0) {
        /* With another version of the linker, go neither reuses nor replaces the program as built. */
        printf("link version relinked-%ld-%ld\n", (long)getpid(), (long)time(NULL));
        return EXIT_SUCCESS;
    }
    const char *config = argument_after(words, "-importcfg");
    FILE *from = fopen(packages, "r"), *to = config ? fopen(config, "a") : NULL;
    for (int byte; from && to && (byte = getc(from)) != EOF;)
        putc(byte, to);
    int has_added = to && fclose(to) == 0 && from;
    if (from)
        fclose(from);
    char mark[PATH_MAX];
    snprintf(mark, sizeof mark, "%s" GO_PACKAGES_USED, packages);
    if (has_added)
        (void)!link(packages, mark);
    become(words);
}

static int run_go_tool(char *const *words) {
    if (strcmp(basename(*words), "link") != 0)
        become(words);
    const char *packages = getenv(GO_PACKAGES_VARIABLE);
    return packages ? link_with_packages(words, packages) : link_and_record(words, 1);
}

/* Fills in the first `go` on the PATH that is not this program. */
static int find_go(const char *self, char *found) {
    const char *path = getenv("PATH");
    for (const char *end; path; path = *end ? end + 1 : NULL) {
        end = strchrnul(path, ':');
        char real[PATH_MAX];
        snprintf(found, PATH_MAX, "%.*s%sgo", (int)(end - path), path, end > path ? "/" : "./");
        struct stat status;
        if (stat(found, &status) == 0 && S_ISREG(status.st_mode) && access(found, X_OK) == 0 &&
            realpath(found, real) && strcmp(basename(real), basename(self)) != 0)
            return 1;
    }
    return 0;
}

/* -C has to be the first flag, before or after the verb. */
static int skip_folder_flag(char *const *words, int at) {
    if (!words[at] || strncmp(words[at], "-C", 2) != 0)
        return at;
    return at + (words[at][2] || !words[at + 1] ? 1 : 2);
}

/* The user's own -toolexec comes later and wins. GOFLAGS is left alone, since makefiles read it too. */
static int run_go(int count, char **words) {
    char self[PATH_MAX], go[PATH_MAX], flag[PATH_MAX + 64];
    if (!realpath("/proc/self/exe", self) || !find_go(self, go)) {
        fputs("go: not found\n", stderr);
        return NOT_STARTED;
    }
    words[0] = go;
    int verb = skip_folder_flag(words, 1), links = 0;
    static const char *const verbs[] = {"build", "install", "run", "test"};
    for (size_t i = 0; words[verb] && i < sizeof verbs / sizeof *verbs; i++)
        links |= strcmp(words[verb], verbs[i]) == 0;
    const char *flags = getenv("GOFLAGS");
    if (!links || (flags && strstr(flags, "toolexec")) || strchr(self, '"'))
        become(words);
    snprintf(flag, sizeof flag, "-toolexec=\"%s\" " AS_GO_TOOL, self);
    int place = skip_folder_flag(words, verb + 1);
    char *longer[count + 2];
    memcpy(longer, words, place * sizeof *words);
    longer[place] = flag;
    memcpy(longer + place + 1, words + place, (count + 1 - place) * sizeof *words);
    become(longer);
}

int main(int count, char **words) {
    if (count > 2 && strcmp(words[1], AS_LINKER) == 0)
        return link_and_record(words + 2, 0);
    if (count > 2 && strcmp(words[1], AS_GO_TOOL) == 0)
        return run_go_tool(words + 2);
    return run_go(count, words);
}
