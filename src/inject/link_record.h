/* How a build's links are seen and written down. The hook, the stand-in and benchgate share this. */
#pragma once

#include <stdint.h>
#include <string.h>

/* In a build's scratch folder. It holds the hook, the stand-in and the records. */
#define WATCH_FOLDER "benchgate-links"

/* The stand-in's path. Without it the hook does nothing. */
#define STAND_IN_VARIABLE "BENCHGATE_STAND_IN"

/* Without this option, AddressSanitizer stops any program that has a preloaded library. */
#define ALLOW_PRELOAD "verify_asan_link_order=0"

/* The folder in which each link gets a folder of its own. */
#define RECORDS_VARIABLE "BENCHGATE_LINK_RECORDS"

/* A file of `packagefile` lines that Go's linker is to be given. A second name with the suffix says that it
 * was. */
#define GO_PACKAGES_VARIABLE "BENCHGATE_GO_PACKAGES"
#define GO_PACKAGES_USED ".used"

/* The stand-in's first argument, which the real program and its arguments follow. */
#define AS_LINKER "--linker"
#define AS_GO_TOOL "--go-tool"

/* The files of one link's folder. The first three are strings that each end in a NUL. */
#define LINK_COMMAND "command"         /* its folder, the linker, and the arguments with no @file left */
#define LINK_ENVIRONMENT "environment" /* only the variables that a linker reads */
#define LINK_RESULT "result"           /* the output's real path and code_digest; written last */
#define LINK_INPUTS "inputs"           /* those that the build made, each under its absolute path */

/* Of the addresses and bytes of the machine code in a 64-bit program or library. Stripping it changes
 * nothing. 0 for any other file. */
uint64_t code_digest(const char *path);

/* These are the stand-in's. `words` is the linker and its arguments. link_record_begin gives the link's
 * folder, or NULL if it could not be recorded, which never stops a build. */
char *link_record_begin(char *const *words, int is_go, char **output);
void link_record_end(const char *folder, const char *output);

/* The argument after the last `flag`, or NULL. */
static inline const char *argument_after(char *const *words, const char *flag) {
    const char *found = NULL;
    for (; *words; words++)
        if (strcmp(*words, flag) == 0)
            found = words[1];
    return found;
}

/* The value of `-Xvalue` or `-X value`, or NULL. */
static inline const char *flag_value(char *const *word, const char *flag) {
    return strncmp(*word, flag, 2) != 0 ? NULL : (*word)[2] ? *word + 2 : word[1];
}

static inline int names_shared_library(const char *path) {
    const char *suffix = strstr(basename(path), ".so");
    return suffix && (!suffix[3] || (suffix[3] == '.' && suffix[4] >= '0' && suffix[4] <= '9'));
}
