/* The dynamic loader that an ELF file names. */
#include "runtime/linux/host/host.h"

const char *os_loader(os_handle executable)
{
    enum { SEGMENTS_SEARCHED = 16 }; /* PT_INTERP precedes all that is loaded */
    struct elf_header header = {0};
    struct elf_segment segments[SEGMENTS_SEARCHED] = {{0}};
    os_read_at(executable, &header, sizeof header, 0);
    if (memcmp(header.e_ident, "\177ELF\2", 5) != 0)
        return NULL;
    os_read_at(executable, segments, sizeof segments, (int64_t)header.e_phoff);
    for (int i = 0; i < header.e_phnum && i < SEGMENTS_SEARCHED; i++) {
        if (segments[i].p_type != PT_INTERP || segments[i].p_filesz > PATH_MAX)
            continue;
        char *path = allocate(segments[i].p_filesz + 1);
        os_read_at(executable, path, segments[i].p_filesz, (int64_t)segments[i].p_offset);
        return path;
    }
    return NULL;
}
