/* Loaded by LD_AUDIT into every program of a build, and turns a linker into the stand-in. That finds a linker
 * wherever it is installed and whoever starts it. Unlike LD_PRELOAD it does not upset sanitizers. It uses no
 * libc, of which each process would have to load a second copy. */
#include "link_record.h"

#include <elf.h>
#include <sys/syscall.h>

static void execute(const char *path, const char **words, char **env) {
#if defined(__x86_64__)
    long number = SYS_execve;
    __asm__ volatile("syscall" : "+a"(number) : "D"(path), "S"(words), "d"(env) : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = SYS_execve;
    register const char *x0 __asm__("x0") = path;
    register const char **x1 __asm__("x1") = words;
    register char **x2 __asm__("x2") = env;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
#else
    (void)path, (void)words, (void)env;
#endif
}

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

/* A target may come before the name, and a version after it: x86_64-linux-gnu-ld.gold, ld.lld-14. */
static int is_linker(const char *path) {
    static const char names[][8] = {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold"};
    int found = 0;
    for (const char *at = path; *at; at++) {
        found &= *at != '/';
        for (size_t i = 0; (at == path || at[-1] == '/' || at[-1] == '-') && i < sizeof names / sizeof *names;
             i++) {
            const char *rest = after(at, names[i]);
            found |= rest && (!*rest || (*rest == '-' && rest[1] >= '0' && rest[1] <= '9'));
        }
    }
    return found;
}

/* glibc gives a constructor the program's arguments. The auxiliary vector follows the environment. */
__attribute__((constructor)) static void look_at_program(int count, char **words, char **env) {
    if (count < 2 || !is_linker(words[0]))
        return;
    const char *stand_in = NULL, *program = NULL;
    char **entry = env;
    for (; *entry; entry++)
        if (!stand_in)
            stand_in = after(*entry, STAND_IN_VARIABLE "=");
    for (const Elf64_auxv_t *item = (const void *)(entry + 1); stand_in && item->a_type != AT_NULL; item++)
        if (item->a_type == AT_EXECFN)
            program = (const char *)item->a_un.a_val; /* NOLINT(performance-no-int-to-ptr) */
    if (!program)
        return;
    const char *longer[count + 3];
    longer[0] = stand_in;
    longer[1] = AS_LINKER;
    longer[2] = program;
    for (int i = 1; i <= count; i++)
        ((const char *volatile *)longer)[i + 2] = words[i];
    execute(stand_in, longer, env);
}

/* Zero has the library unloaded again, in silence. */
__attribute__((visibility("default"))) unsigned la_version(unsigned version);
unsigned la_version(unsigned version) {
    (void)version;
    return 0;
}
