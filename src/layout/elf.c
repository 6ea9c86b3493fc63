#include "layout/elf.h"

#include "model/series.h"

bool elf_view(Elf *elf, const char *bytes, size_t size) {
    *elf = (Elf){bytes, size};
    if (size < sizeof elf->header || memcmp(bytes, ELFMAG, SELFMAG) != 0 || bytes[EI_CLASS] != ELFCLASS64)
        return false;
    memcpy(&elf->header, bytes, sizeof elf->header);
    return true;
}

bool elf_open(Elf *elf, const char *path) {
    GMappedFile *file = g_mapped_file_new(path, false, NULL);
    bool is_elf = file && elf_view(elf, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    elf->file = file;
    return is_elf;
}

void elf_clear(Elf *elf) {
    g_clear_pointer(&elf->file, g_mapped_file_unref);
}

static bool holds(const Elf *elf, size_t offset, size_t size) {
    return offset <= elf->size && size <= elf->size - offset;
}

bool elf_section(const Elf *elf, size_t index, Elf64_Shdr *section) {
    if (index >= elf->header.e_shnum || !holds(elf, elf->header.e_shoff, (index + 1) * sizeof *section))
        return false;
    memcpy(section, elf->bytes + elf->header.e_shoff + index * sizeof *section, sizeof *section);
    return section->sh_type == SHT_NOBITS || holds(elf, section->sh_offset, section->sh_size);
}

/* Empty if there is none. */
static const char *string_at(const Elf *elf, size_t table, size_t offset) {
    Elf64_Shdr strings;
    if (!elf_section(elf, table, &strings) || strings.sh_type != SHT_STRTAB || offset >= strings.sh_size)
        return "";
    const char *string = elf->bytes + strings.sh_offset + offset;
    return memchr(string, '\0', strings.sh_size - offset) ? string : "";
}

static const char *name_of(const Elf *elf, const Elf64_Shdr *section) {
    return string_at(elf, elf->header.e_shstrndx, section->sh_name);
}

static bool find_type(const Elf *elf, unsigned type, Elf64_Shdr *section) {
    for (size_t i = 0; elf_section(elf, i, section); i++)
        if (section->sh_type == type)
            return true;
    return false;
}

/* The Elf64_Sym of each function that it defines. Their names are in the section `names`. */
static GArray *list_functions(const Elf *elf, size_t *names) {
    GArray *functions = g_array_new(false, false, sizeof(Elf64_Sym));
    Elf64_Shdr table;
    Elf64_Sym symbol;
    size_t count = find_type(elf, SHT_SYMTAB, &table) ? table.sh_size / sizeof symbol : 0;
    *names = count ? table.sh_link : 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&symbol, elf->bytes + table.sh_offset + i * sizeof symbol, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && symbol.st_size > 0)
            g_array_append_val(functions, symbol);
    }
    return functions;
}

void elf_add_offsets(const Elf *elf, GHashTable *offsets) {
    size_t names;
    g_autoptr(GArray) functions = list_functions(elf, &names);
    for (size_t i = 0; i < functions->len; i++) {
        const Elf64_Sym *symbol = &g_array_index(functions, Elf64_Sym, i);
        const char *name = string_at(elf, names, symbol->st_name);
        unsigned bits = GPOINTER_TO_UINT(g_hash_table_lookup(offsets, name)) |
                        1U << symbol->st_value / LAYOUT_STEP % LAYOUT_OFFSETS;
        g_hash_table_insert(offsets, g_strdup(name), GUINT_TO_POINTER(bits));
    }
}

static int by_place(gconstpointer one, gconstpointer other) {
    const Elf64_Sym *a = one, *b = other;
    return a->st_shndx != b->st_shndx ? a->st_shndx - b->st_shndx
                                      : (a->st_value > b->st_value) - (a->st_value < b->st_value);
}

void elf_add_alignments(const Elf *elf, GHashTable *alignments) {
    size_t names;
    g_autoptr(GArray) functions = list_functions(elf, &names);
    g_array_sort(functions, by_place);
    for (size_t i = 1; i < functions->len; i++) {
        const Elf64_Sym *symbol = &g_array_index(functions, Elf64_Sym, i), *before = symbol - 1;
        size_t end = before->st_value + before->st_size;
        if (before->st_shndx != symbol->st_shndx || symbol->st_value < end + LAYOUT_STEP)
            continue;
        unsigned alignment = symbol->st_value < end + 2 * LAYOUT_STEP ? 2 * LAYOUT_STEP : 4 * LAYOUT_STEP;
        if (symbol->st_value % alignment == 0)
            g_hash_table_insert(alignments, g_strdup(string_at(elf, names, symbol->st_name)),
                                GUINT_TO_POINTER(alignment));
    }
}

static bool has_equal_section(const Elf *elf, const char *name, const char *bytes, size_t size) {
    Elf64_Shdr section;
    for (size_t i = 0; elf_section(elf, i, &section); i++)
        if (section.sh_type == SHT_PROGBITS && section.sh_size == size &&
            same(name_of(elf, &section), name) && memcmp(elf->bytes + section.sh_offset, bytes, size) == 0)
            return true;
    return false;
}

static bool is_for_debuggers(const char *name) {
    return strstr(name, "debug") || same(name, ".gdb_index") || same(name, ".comment");
}

/* The strings belong to the file. */
static GPtrArray *dynamic_strings(const Elf *elf, Elf64_Sxword tag) {
    GPtrArray *strings = g_ptr_array_new();
    Elf64_Shdr table;
    Elf64_Dyn entry;
    size_t count = find_type(elf, SHT_DYNAMIC, &table) ? table.sh_size / sizeof entry : 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&entry, elf->bytes + table.sh_offset + i * sizeof entry, sizeof entry);
        if (entry.d_tag == tag)
            g_ptr_array_add(strings, (char *)string_at(elf, table.sh_link, entry.d_un.d_val));
    }
    return strings;
}

/* A library without a name of its own goes by its path, which changes if only a kept copy is left. */
static bool needs_the_same(const Elf *elf, const Elf *other) {
    g_autoptr(GPtrArray) own = dynamic_strings(elf, DT_NEEDED), others = dynamic_strings(other, DT_NEEDED);
    bool is_same = own->len == others->len;
    for (size_t i = 0; is_same && i < own->len; i++)
        is_same = same(basename((const char *)own->pdata[i]), basename((const char *)others->pdata[i]));
    return is_same;
}

bool elf_is_copy_of(const Elf *elf, const Elf *linked) {
    Elf64_Shdr section;
    size_t end = elf->header.e_shoff + elf->header.e_shnum * sizeof section;
    for (size_t i = 0; elf_section(elf, i, &section); i++) {
        const char *name = name_of(elf, &section);
        end = section.sh_type == SHT_NOBITS ? end : MAX(end, section.sh_offset + section.sh_size);
        if (section.sh_type == SHT_PROGBITS && !is_for_debuggers(name) &&
            !has_equal_section(linked, name, elf->bytes + section.sh_offset, section.sh_size))
            return false;
    }
    /* Anything but zeros after the last section was appended. */
    while (end < elf->size && elf->bytes[end] == 0)
        end++;
    return end >= elf->size && needs_the_same(elf, linked);
}

const char *elf_run_path(const Elf *elf) {
    g_autoptr(GPtrArray) paths = dynamic_strings(elf, DT_RUNPATH), older = dynamic_strings(elf, DT_RPATH);
    return paths->len > 0 ? paths->pdata[0] : older->len > 0 ? older->pdata[0] : NULL;
}
