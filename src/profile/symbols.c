#include "profile/symbols.h"

#include <elf.h>

#include "base/paths.h"
#include "base/text.h"
#include "sys/process.h"

enum { ADDR2LINE_SECONDS = 120 };

/* Empty for anything but a 64-bit ELF file. */
static GArray *read_segments(const char *program) {
    GArray *segments = g_array_new(false, false, sizeof(Elf64_Phdr));
    FILE *file = fopen(program, "rbe");
    if (!file)
        return segments;
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    bool is_elf = fread(&header, sizeof header, 1, file) == 1 &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                  fseek(file, (long)header.e_phoff, SEEK_SET) == 0;
    for (unsigned i = 0; is_elf && i < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1; i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            g_array_append_val(segments, segment);
    fclose(file);
    return segments;
}

static guint64 address_of(const GArray *segments, guint64 offset) {
    for (size_t i = 0; i < segments->len; i++) {
        const Elf64_Phdr *segment = &g_array_index(segments, Elf64_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return offset;
}

static void cut_parameters(char *name) {
    char *close = strrchr(name, ')');
    if (!close || (close[1] && close[1] != ' '))
        return;
    int depth = 0;
    for (char *at = close; at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = g_str_has_suffix(name, "operator()") ? *at : '\0';
            return;
        }
    }
}

void symbol_simplify(char *name) {
    static const char *const marks[] = {"@",      " [clone ", ".constprop.", ".isra.",
                                        ".part.", ".cold",    ".lto_priv.",  ".llvm."};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (mark && mark > name && !g_ascii_isalpha(mark[strlen(marks[i])] * (*marks[i] == '.')))
            *mark = '\0';
    }
    char *hash = g_strrstr(name, "::h");
    if (hash && strlen(hash) == strlen("::h") + 16 && strspn(hash + 3, "0123456789abcdef") == 16)
        *hash = '\0';
    cut_parameters(name);
}

/* A compiler cache may hand over an object that was compiled in another copy of the project. */
static const char *path_in_this_copy(const Stacks *stacks, const char *file) {
    if (path_within(stacks->tree, file) || g_str_has_prefix(file, "/usr/"))
        return file;
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *path = g_build_filename(stacks->tree, slash, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return slash + 1;
    }
    return file;
}

/* `place` is "file:line", perhaps with " (discriminator 2)" after it, or "??:?". */
static void add_frame(Stacks *stacks, Site *site, char *function, char *place) {
    char *colon = strrchr(place, ':');
    if (!colon || g_str_has_prefix(place, "??") || same(function, "??"))
        return;
    *colon = '\0';
    symbol_simplify(function);
    unsigned line = g_ascii_strtoull(colon + 1, NULL, 10);
    if (line > 0)
        g_ptr_array_add(site->frames, stacks_frame(stacks, function, path_in_this_copy(stacks, place), line));
}

void symbols_resolve(Stacks *stacks, const char *program, const GPtrArray *sites) {
    g_autoptr(GArray) segments = read_segments(program);
    GString *addresses = g_string_new(NULL);
    for (size_t i = 0; i < sites->len; i++)
        g_string_append_printf(addresses, "%" G_GINT64_MODIFIER "x\n",
                               address_of(segments, ((const Site *)sites->pdata[i])->offset));
    g_autoptr(GBytes) input = g_string_free_to_bytes(addresses);
    const char *const words[] = {"addr2line", "-a", "-f", "-i", "-C", "-e", program, NULL};
    g_auto(Completion) completion = {0};
    if (!process_run(&(Command){words, .input = input, .timeout = ADDR2LINE_SECONDS}, &completion, NULL) ||
        !completion_succeeded(&completion))
        return;
    g_autofree char *text = text_clean(completion.out, completion.out_length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t seen = 0;
    for (char **line = lines; line[0] && line[1]; line++) {
        if (g_str_has_prefix(*line, "0x")) {
            seen++;
        } else if (seen > 0 && seen <= sites->len) {
            add_frame(stacks, sites->pdata[seen - 1], line[0], line[1]);
            line++;
        }
    }
}
