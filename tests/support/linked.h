/* A C project whose benchmark makes up its time from where the function `kernel` lies in a 64-byte line. One
 * quarter of the line is 80% slower: the one that $ROOT/slow names, or else the first that a head runs at. */
#pragma once

#include "support/scripted.h"

#define LINKED_BUILD "cc -O2 main.c kernel.c -o bench"

/* These write main.c, kernel.c and edit.h. The second also writes the config, and commits. Its `build` and
 * `run` are one line each, and `build` may be NULL. */
void linked_write(Sandbox *sandbox);
Sandbox *linked_project(const char *build, const char *run);

/* For a project of other files. */
void linked_commit_config(Sandbox *sandbox, const char *build, const char *run);

/* Shell text that puts more code on both sides of `kernel`, and sets its time. They start at 16 and 100. */
#define LINKED_EDIT(bytes, ns) "printf '#define FILL %s\\n#define WORK %s\\n' " #bytes " " #ns " >edit.h"
#define MOVE_KERNEL LINKED_EDIT(48, 100)
#define SLOW_KERNEL LINKED_EDIT(48, 130)

/* Each runs shell text and then the gate, and requires a verdict for every row whose name ends in Kernel. */
void assert_only_moved(Sandbox *sandbox, const char *edit);
void assert_slower_across_layouts(Sandbox *sandbox, const char *edit);
void assert_layout_unchecked(Sandbox *sandbox, const char *edit, const char *reason);
