/* Preloaded into every program of a build, and turns a linker into the stand-in. That finds a linker wherever
 * it is installed and whoever starts it. It replaces no function. LD_AUDIT would not do: programs with much
 * thread-local data, such as rustc, do not start under it. */
#include "link_record.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Only glibc gives a constructor the program's arguments. */
#pragma weak gnu_get_libc_version

/* A target may come before the name, and a version after it: x86_64-linux-gnu-ld.gold, ld.lld-14. */
static int is_linker(const char *name) {
    static const char *const linkers[] = {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold"};
    for (const char *at = name; *at; at++)
        for (size_t i = 0; (at == name || at[-1] == '-') && i < sizeof linkers / sizeof *linkers; i++) {
            const char *rest =
                strncmp(at, linkers[i], strlen(linkers[i])) == 0 ? at + strlen(linkers[i]) : NULL;
            if (rest && (!*rest || (*rest == '-' && rest[1] >= '0' && rest[1] <= '9')))
                return 1;
        }
    return 0;
}

__attribute__((constructor)) static void look_at_program(int count, char **words) {
    if (!gnu_get_libc_version || count < 2 || !is_linker(program_invocation_short_name))
        return;
    char *stand_in = getenv(STAND_IN_VARIABLE);
    char *program = (char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    /* A linker may act on the name that it is called by, and the stand-in calls it by its file's. */
    if (!stand_in || !program || strcmp(basename(program), program_invocation_short_name) != 0)
        return;
    char *longer[count + 3];
    longer[0] = stand_in;
    longer[1] = AS_LINKER;
    longer[2] = program;
    memcpy(longer + 3, words + 1, count * sizeof *words);
    execv(stand_in, longer);
}

/* For a program that is given an ASAN_OPTIONS of its own. */
__attribute__((visibility("default"))) const char *
__asan_default_options(void) { /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
    return ALLOW_PRELOAD;
}
