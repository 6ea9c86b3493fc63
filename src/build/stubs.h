/* What a tree has only a stand-in for: LFS pointers, and the empty folders of submodules that could not be
 * had. They are harmless until something reads one, or the change is in one. */
#pragma once

#include "model/issue.h"

typedef struct Stubs Stubs;

/* Finds those of a tree that nothing has run in yet, and notices from now on when a pointer is opened. */
Stubs *stubs_watch(const char *tree, GError **error);
void stubs_free(Stubs *stubs);

/* Whether the file at that whole path is one, and whether any has been opened. */
bool stubs_hold(const Stubs *stubs, const char *path);
bool stubs_were_opened(Stubs *stubs);

/* Adds doubt for a side whose stand-ins could matter. Either may be NULL. */
void stubs_check(Stubs *base, Stubs *head, GArray *issues);
