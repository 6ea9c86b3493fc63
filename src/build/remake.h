/* Tells compiled code from a download or a generated input, by having the other side make the file again. */
#pragma once

#include "build/build.h"

/* Runs whatever would make the files on the side of `build`. False only if benchgate cannot go on. */
typedef struct {
    bool (*run)(void *self, GError **error);
    void *self;
    const Build *build;
} Maker;

/* Fails if `maker`, left to itself, would make one of the files differently from how `author` did. They are
 * out of the way only while it runs. `undecided`, if given, gets one that it did not make, or makes
 * differently each time. */
bool remake_check(char *const *paths, const Build *author, const Maker *maker, const char **undecided,
                  GError **error);

/* Sets the error for a file that both sides use. `why` is a clause, such as "was built from 'a.c'". */
bool fail_shared_file(GError **error, const char *path, const char *why);
