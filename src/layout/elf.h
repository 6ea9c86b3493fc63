/* What layouts need to know of 64-bit ELF files. Every read is checked against the file's size. */
#pragma once

#include <elf.h>

#include "base/common.h"

typedef struct {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
    GMappedFile *file; /* if it was opened by its path */
} Elf;

/* False for anything else. `bytes` need not be aligned. */
bool elf_view(Elf *elf, const char *bytes, size_t size);
bool elf_open(Elf *elf, const char *path);
void elf_clear(Elf *elf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Elf, elf_clear)

/* False past the last section, or at one that lies outside the file. */
bool elf_section(const Elf *elf, size_t index, Elf64_Shdr *section);

/* For each function in the symbol table, sets the bit of the quarter of a 64-byte line in which it starts.
 * `offsets` maps owned names to those bits. */
void elf_add_offsets(const Elf *elf, GHashTable *offsets);

/* Notes the functions of an object file that have more padding before them than the usual step takes, and so
 * were aligned on purpose. `alignments` maps owned names to the least alignment that explains it. */
void elf_add_alignments(const Elf *elf, GHashTable *alignments);

/* Whether it is `linked`, apart from what stripping and installing do. */
bool elf_is_copy_of(const Elf *elf, const Elf *linked);

/* Where it looks for libraries, or NULL. */
const char *elf_run_path(const Elf *elf);
