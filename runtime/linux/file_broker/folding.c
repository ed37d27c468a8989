/* Names as a file system that ignores case sees them, as far as it takes them for ASCII. */
#include "runtime/linux/file_broker/file_broker.h"
#include "runtime/order/match.h"

static bool has_folding_flag(const char *path)
{
    int flags = 0;
    os_handle directory = os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY);
    if (directory >= 0) {
        SYS(ioctl, directory, FS_IOC_GETFLAGS, &flags);
        os_close(directory);
    }
    return flags & FS_CASEFOLD_FL;
}

/* Nothing tells how FUSE, 9P or SMB compare names, so only these are known to be exact. */
bool may_ignore_case(const char *path)
{
    static const uint32_t exact[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC,
                                     TMPFS_MAGIC,      F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC,
                                     PROC_SUPER_MAGIC, SYSFS_MAGIC};
    struct statfs mount = {0};
    while (SYS(statfs, path, &mount) < 0 && path[1])
        path = path_parent(path);
    return !numbers_hold(&(struct numbers){exact, sizeof exact / sizeof *exact},
                         (uint32_t)mount.f_type) ||
           has_folding_flag(path);
}

/* Returns what Unicode's case folding makes of a character, if that is ASCII; "" for one that HFS+
 * and ext4 pass over; else null. */
static const char *folded_character(uint32_t code)
{
    static const char ligatures[][4] = {"ff", "fi", "fl", "ffi", "ffl", "st", "st"};
    if (code >= 0xfb00 && code <= 0xfb06)
        return ligatures[code - 0xfb00];
    if (code == 0xad || code == 0x34f || (code >= 0x200b && code <= 0x200f) ||
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) ||
        (code >= 0xfe00 && code <= 0xfe0f) || code == 0xfeff)
        return "";
    return code == 0xdf || code == 0x1e9e ? "ss"
           : code == 0x17f                ? "s"
           : code == 0x212a               ? "k"
           : code == 0x131                ? "i"
                                          : NULL;
}

/* Returns the number of bytes that it has taken. */
static size_t fold_character(struct text *folded, const char *at)
{
    size_t length = (*at & 0xe0) == 0xc0 ? 2 : (*at & 0xf0) == 0xe0 ? 3 : 1, have = 1;
    uint32_t code = (uint8_t)*at & (length == 2 ? 0x1fU : 0x0fU);
    for (; have < length && (at[have] & 0xc0) == 0x80; have++)
        code = code << 6 | (at[have] & 0x3f);
    const char *replacement = length > 1 && have == length ? folded_character(code) : NULL;
    if (replacement)
        text_put(folded, replacement);
    else
        text_append(folded, &(char){(char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at)}, 1);
    return replacement ? length : 1;
}

/* FAT and Windows pass over the dots and spaces that end a name. */
static void trim_name(struct text *folded)
{
    size_t length = folded->length;
    while (length > 0 && (folded->bytes[length - 1] == '.' || folded->bytes[length - 1] == ' '))
        length--;
    if (length > 0 && folded->bytes[length - 1] != '/')
        folded->length = length;
    text_append(folded, "", 0);
}

const char *fold_path(struct text *folded, const char *path)
{
    folded->length = 0;
    while (*path) {
        path += fold_character(folded, path);
        if (*path == '/' || !*path)
            trim_name(folded);
    }
    return folded->bytes;
}

/* A small letter that only a wildcard would take goes where its capital does. */
const struct automaton *folded_pattern(const struct automaton *pattern)
{
    enum { BYTES = 256 };
    struct automaton *folded = allocate(sizeof *folded);
    uint8_t *classes = allocate(BYTES);
    uint16_t *next = allocate((size_t)pattern->state_count * BYTES * sizeof *next);
    for (size_t byte = 0; byte < BYTES; byte++) {
        classes[byte] = (uint8_t)byte;
        for (size_t state = 0; state < pattern->state_count; state++) {
            const uint16_t *row = pattern->next + state * pattern->class_count;
            bool takes_capital = byte >= 'a' && byte <= 'z' &&
                                 row[pattern->classes[byte]] == row[pattern->classes[0]];
            next[state * BYTES + byte] =
                row[pattern->classes[takes_capital ? byte - 'a' + 'A' : byte]];
        }
    }
    *folded = (struct automaton){classes, next, pattern->accepting, BYTES, pattern->state_count};
    return folded;
}
