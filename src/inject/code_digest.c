#include "link_record.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static uint64_t mix(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
    return digest ^ digest >> 32;
}

static uint64_t add_section(uint64_t digest, int file, const Elf64_Shdr *section) {
    uint64_t words[8192];
    digest = mix(digest, section->sh_addr);
    for (uint64_t done = 0; done < section->sh_size;) {
        size_t wanted = section->sh_size - done < sizeof words ? section->sh_size - done : sizeof words;
        words[(wanted - 1) / sizeof *words] = 0;
        if (pread(file, words, wanted, (off_t)(section->sh_offset + done)) != (ssize_t)wanted)
            break;
        for (size_t i = 0; i * sizeof *words < wanted; i++)
            digest = mix(digest, words[i]);
        done += wanted;
    }
    return digest;
}

uint64_t code_digest(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    Elf64_Ehdr header = {0};
    int is_linked = pread(file, &header, sizeof header, 0) == sizeof header &&
                    memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                    (header.e_type == ET_EXEC || header.e_type == ET_DYN);
    uint64_t digest = 0;
    for (unsigned i = 0; is_linked && i < header.e_shnum; i++) {
        Elf64_Shdr section;
        if (pread(file, &section, sizeof section, (off_t)(header.e_shoff + i * sizeof section)) !=
            sizeof section)
            break;
        if (section.sh_type == SHT_PROGBITS && section.sh_flags & SHF_EXECINSTR)
            digest = add_section(digest, file, &section);
    }
    close(file);
    return digest;
}
