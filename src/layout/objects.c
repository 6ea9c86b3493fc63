#include "layout/objects.h"

#include <ar.h>

#include "layout/elf.h"

bool bytes_write(const char *path, GBytes *bytes, GError **error) {
    return g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

typedef struct {
    GByteArray *bytes;
    GArray *sections; /* Elf64_Shdr */
    GString *names;
} Object;

/* The section's bytes start with `start`, and go on with zeros. */
static void add_section(Object *object, const char *name, Elf64_Shdr section, const void *start,
                        size_t size) {
    section.sh_name = object->names->len;
    g_string_append_len(object->names, name, strlen(name) + 1);
    section.sh_offset = object->bytes->len;
    g_array_append_val(object->sections, section);
    size_t room = (section.sh_size + 7) / 8 * 8;
    g_autofree guint8 *contents = g_malloc0(room + 1);
    memcpy(contents, start, MIN(size, section.sh_size));
    g_byte_array_append(object->bytes, contents, room);
}

/* Linkers gather cold, start-up and hot code apart from the rest, so each needs its own padding. */
static void add_paddings(Object *object, Padding padding) {
    static const struct {
        const char *name;
        unsigned type, flags;
    } kinds[] = {
        {".text.unlikely", SHT_PROGBITS, SHF_EXECINSTR},
        {".text.startup", SHT_PROGBITS, SHF_EXECINSTR},
        {".text.hot", SHT_PROGBITS, SHF_EXECINSTR},
        {".text", SHT_PROGBITS, SHF_EXECINSTR},
        {".rodata", SHT_PROGBITS},
        {".data", SHT_PROGBITS, SHF_WRITE},
        {".bss", SHT_NOBITS, SHF_WRITE},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Elf64_Shdr section = {.sh_type = kinds[i].type,
                              .sh_flags = kinds[i].flags | SHF_ALLOC | SHF_GNU_RETAIN,
                              .sh_size = kinds[i].flags & SHF_EXECINSTR ? padding.code : padding.data,
                              .sh_addralign = LINE};
        unsigned mark[] = {padding.serial, i};
        add_section(object, kinds[i].name, section, mark, sizeof mark);
    }
}

/* An object without these would cost the program its protection of the stack and of branches. */
static void add_notes(Object *object, unsigned machine) {
    add_section(object, ".note.GNU-stack", (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1}, "", 0);
    const struct {
        Elf64_Nhdr header;
        char owner[4];
        guint32 type, size, features, unused;
    } note = {{4, 16, NT_GNU_PROPERTY_TYPE_0},
              "GNU",
              machine == EM_AARCH64 ? GNU_PROPERTY_AARCH64_FEATURE_1_AND : GNU_PROPERTY_X86_FEATURE_1_AND,
              4,
              3};
    Elf64_Shdr section = {
        .sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_size = sizeof note, .sh_addralign = 8};
    add_section(object, ".note.gnu.property", section, &note, sizeof note);
}

bool padding_write(const char *path, const char *like, Padding padding, GError **error) {
    g_auto(Elf) model = {0};
    if (!elf_open(&model, like))
        return fail(error, "cannot read '%s'", like);
    g_autoptr(GArray) sections = g_array_new(false, true, sizeof(Elf64_Shdr));
    g_autoptr(GString) names = g_string_new_len("", 1);
    Object object = {g_byte_array_set_size(g_byte_array_new(), sizeof(Elf64_Ehdr)),
                     g_array_set_size(sections, 1), names};
    add_paddings(&object, padding);
    add_notes(&object, model.header.e_machine);
    /* The table of names has no name itself, so that it is complete by now. */
    g_autofree char *table = g_memdup2(names->str, names->len + 1);
    add_section(&object, "", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = names->len + 1}, table,
                names->len);
    Elf64_Ehdr header = {.e_type = ET_REL,
                         .e_machine = model.header.e_machine,
                         .e_version = EV_CURRENT,
                         .e_shoff = object.bytes->len,
                         .e_flags = model.header.e_flags,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = sections->len,
                         .e_shstrndx = sections->len - 1};
    memcpy(header.e_ident, model.header.e_ident, EI_OSABI);
    header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    memcpy(object.bytes->data, &header, sizeof header);
    g_byte_array_append(object.bytes, (const guint8 *)sections->data, sections->len * sizeof(Elf64_Shdr));
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(object.bytes);
    return bytes_write(path, bytes, error);
}

static gboolean is_among(gpointer name, G_GNUC_UNUSED gpointer bits, gpointer functions) {
    return g_hash_table_contains(functions, name);
}

static bool unpin_object(char *bytes, size_t size, GHashTable *functions) {
    Elf elf;
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (elf_view(&elf, bytes, size) && elf.header.e_type == ET_REL)
        elf_add_offsets(&elf, own);
    if (!g_hash_table_find(own, is_among, functions))
        return false;
    bool has_changed = false;
    Elf64_Shdr section;
    for (size_t i = 0; elf_section(&elf, i, &section); i++) {
        if (!(section.sh_flags & SHF_EXECINSTR) || section.sh_addralign <= LAYOUT_STEP)
            continue;
        section.sh_addralign = LAYOUT_STEP;
        memcpy(bytes + elf.header.e_shoff + i * sizeof section, &section, sizeof section);
        has_changed = true;
    }
    return has_changed;
}

/* Calls `visit` on an object, or on each member of an archive. Returns whether any call returned true. */
static bool visit_objects(GBytes *file, bool (*visit)(char *, size_t, GHashTable *), GHashTable *table) {
    size_t size = 0;
    char *bytes = file ? (char *)g_bytes_get_data(file, &size) : NULL;
    if (size <= SARMAG || memcmp(bytes, ARMAG, SARMAG) != 0)
        return bytes && visit(bytes, size, table);
    bool has_any = false;
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const void *)(bytes + at);
        g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
        at += sizeof *header;
        size_t length = MIN(g_ascii_strtoull(digits, NULL, 10), size - at);
        has_any |= visit(bytes + at, length, table);
        at += length + length % 2;
    }
    return has_any;
}

/* The file in memory that may be written to, with no effect on the disk. */
static GBytes *read_for_editing(const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

GBytes *object_unpinned(const char *path, GHashTable *functions) {
    g_autoptr(GBytes) file = read_for_editing(path);
    return visit_objects(file, unpin_object, functions) ? g_steal_pointer(&file) : NULL;
}

static bool add_alignments(char *bytes, size_t size, GHashTable *alignments) {
    Elf elf;
    if (elf_view(&elf, bytes, size) && elf.header.e_type == ET_REL)
        elf_add_alignments(&elf, alignments);
    return false;
}

void object_add_alignments(const char *path, GHashTable *alignments) {
    g_autoptr(GBytes) file = read_for_editing(path);
    visit_objects(file, add_alignments, alignments);
}

/* The format is that of Go's cmd/internal/goobj, which has kept these parts since 1.16. */
typedef struct __attribute__((packed)) {
    char magic[8], fingerprint[8];
    guint32 flags, blocks[8];
} GoHeader;

typedef struct __attribute__((packed)) {
    guint32 name_length, name_offset;
    guint16 abi;
    guint8 type, flags[2];
    guint32 size, alignment;
} GoSymbol;

enum { GO_FIRST_DEFINITIONS = 3, GO_AFTER_DEFINITIONS = 7, GO_FUNCTION = 1, GO_ALIGNMENT = 32 };

static bool pad_go_object(char *bytes, size_t size, unsigned padding) {
    static const char first[] = "internal/cpu.Initialize";
    const GoHeader *header = (const void *)bytes;
    if (size < sizeof *header || memcmp(header->magic + 6, "ld", 2) != 0)
        return false;
    bool has_changed = false;
    size_t end = MIN(header->blocks[GO_AFTER_DEFINITIONS], size);
    for (size_t at = header->blocks[GO_FIRST_DEFINITIONS]; at + sizeof(GoSymbol) <= end;
         at += sizeof(GoSymbol)) {
        GoSymbol *symbol = (void *)(bytes + at);
        bool is_first = symbol->name_length == strlen(first) && symbol->name_offset + strlen(first) <= size &&
                        memcmp(bytes + symbol->name_offset, first, strlen(first)) == 0;
        if (symbol->type != GO_FUNCTION || (!is_first && symbol->alignment <= GO_ALIGNMENT))
            continue;
        symbol->alignment = MAX(symbol->alignment, LINE);
        symbol->size = (symbol->size + LINE - 1) / LINE * LINE + padding;
        has_changed = true;
    }
    return has_changed;
}

GBytes *go_package_padded(const char *path, unsigned padding) {
    static const char start[] = "\n!\n\0go1";
    g_autoptr(GBytes) file = read_for_editing(path);
    size_t size = 0;
    char *at = file ? (char *)g_bytes_get_data(file, &size) : NULL;
    const char *end = at ? at + size : NULL;
    bool has_changed = false;
    while (at && (at = memmem(at, end - at, start, sizeof start - 1))) {
        at += strlen(start);
        has_changed |= pad_go_object(at, end - at, padding);
    }
    return has_changed ? g_steal_pointer(&file) : NULL;
}
