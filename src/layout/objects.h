/* The object files that give a link another layout. */
#pragma once

#include "model/series.h"

enum { LINE = LAYOUT_STEP * LAYOUT_OFFSETS };

/* How far past the start of a 64-byte line the next input's code and data are to begin. */
typedef struct {
    unsigned code, data;
    unsigned serial; /* keeps a linker from folding one padding into another */
} Padding;

/* For the machine of the ELF file `like`. */
bool padding_write(const char *path, const char *like, Padding padding, GError **error);

/* One function that is aligned to a line pins all the code of its object. If the object or archive at `path`
 * has such code and defines one of `functions` (a set), gives its bytes with that alignment lifted; otherwise
 * NULL. */
GBytes *object_unpinned(const char *path, GHashTable *functions);

/* As elf_add_alignments, for the object or archive at `path`. */
void object_add_alignments(const char *path, GHashTable *alignments);

/* Go's linker takes no padding object, so a function of an early package is made longer, and so is any that
 * would align what follows it again. Gives the package's bytes with that change, or NULL if it has neither.
 */
GBytes *go_package_padded(const char *path, unsigned padding);

/* Replaces no file atomically: these are all scratch. */
bool bytes_write(const char *path, GBytes *bytes, GError **error);
