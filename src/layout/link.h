/* A link that was seen, and the repeating of it. */
#pragma once

#include "build/build.h"

typedef struct {
    const Build *build;
    LinkTime time;
    bool is_go;
    char *folder;   /* of its record */
    char *output;   /* as a real path; the file may be gone */
    guint64 digest; /* of the output's code */
    GStrv command;  /* the folder that it ran in, the linker, and the arguments */

    GHashTable *unpinned;       /* from an input's path to that of a copy that serves in its place */
    GPtrArray *padded_packages; /* the lines of Go's importcfg that take padding; NULL until known */
} Link;

/* Every link of the build that succeeded. */
GPtrArray *links_read(const Build *build);

/* Where a file that the link named is now: in its place if it is unchanged, and otherwise as it was kept. */
char *link_input(const Link *link, const char *path);

/* Where the file or folder would have been kept. */
char *link_kept(const Link *link, const char *path);

/* Adds to a set all that could make it another kind of link. Inputs, names and versions are left out. */
void link_add_flags(const Link *link, GHashTable *flags);

/* How many arguments from this one on only name the output, strip it or ask for a file beside it. */
size_t output_arguments(char *const *word);

/* One layout. Equal ones give both sides the same paddings. */
typedef struct {
    unsigned number;
    guint32 seed;
} Layout;

/* Links again, to `output`. With no `layout` the result should have the build's code and data. Otherwise it
 * has a symbol table, and looks for libraries where the file `used` does. The folder of `output` takes
 * scratch files. */
bool link_repeat(Link *link, const Layout *layout, const char *used, const char *output, GError **error);

/* The `packagefile` lines that give a Go link this layout. The packages go into `folder`. */
char *link_go_packages(Link *link, const Layout *layout, const char *folder, GError **error);

/* As elf_add_alignments, for the build's own inputs. */
void link_add_alignments(const Link *link, GHashTable *alignments);

/* From now on, layouts move these functions (a set) even if their objects are aligned. */
bool link_unpin(Link *link, GHashTable *functions, const char *folder, GError **error);
