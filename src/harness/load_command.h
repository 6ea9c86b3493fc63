/* What the commands of load generators have in common. */
#pragma once

#include "harness/shell.h"

#define LOAD_HARNESS(tool, is_call, edit)                                                                    \
    (&(const Harness){tool, true, false, is_call, edit, .is_load_generator = true})

/* As call_program, but not for a package's script of that name, whose flags are unknown. */
int load_program(Call *call, const char *program);

/* Whether a word after `program` has one of the short flags `letters`, as "-d", "-d5" or "-Ld5" have `d`.
 * `switches` are those that take no value. */
bool load_has_letter(Call *call, int program, const char *letters, const char *switches);

/* Whether a duration may be added if none is seen: a short run is wanted, and no variable could hold one. */
bool load_may_shorten(Call *call, int program, const HarnessRequest *request);
