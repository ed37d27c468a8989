/* The entries that the run has made in the host's /tmp. */
#include "runtime/base/hash.h"
#include "runtime/linux/file_broker/file_broker.h"

enum { TMP_BUCKETS = 4096 };

/* Slots are numbered from 1. A free one has no name, and `next` chains it to the other free ones.
 */
struct tmp_slot {
    struct statx status;
    uint32_t next;
    char path[];
};

static struct {
    const char *path;
    size_t slot_size;
    struct text slots;
    uint32_t *buckets, first_free, count;
} own_tmp;

const char *tmp_path(void)
{
    return own_tmp.path;
}

void prepare_own_tmp(const char *path)
{
    own_tmp.path = path;
    own_tmp.slot_size = (sizeof(struct tmp_slot) + strlen(path) + NAME_MAX + 2 + 7) / 8 * 8;
    own_tmp.buckets = allocate(TMP_BUCKETS * sizeof *own_tmp.buckets);
}

static struct tmp_slot *tmp_slot(size_t number)
{
    bool exists = number > 0 && number <= own_tmp.count;
    return exists ? (void *)(own_tmp.slots.bytes + (number - 1) * own_tmp.slot_size) : NULL;
}

/* Returns where the number of the slot for the start of this path is kept, or would be. */
static uint32_t *find_tmp_slot(const char *path)
{
    uint64_t hash = HASH_START;
    const char *name = path + strlen(own_tmp.path) + 1;
    for (; *name && *name != '/'; name++)
        hash = hash_byte(hash, *name);
    uint32_t *link = &own_tmp.buckets[(hash ^ hash >> 32) % TMP_BUCKETS];
    while (*link && !path_within(path, tmp_slot(*link)->path))
        link = &tmp_slot(*link)->next;
    return link;
}

/* An entry that passed for missing would be left on the host. */
static bool examine_tmp_entry(const char *path, struct statx *status)
{
    int64_t result = -1;
    RETRY_WHILE (result < 0 && result != -ENOENT)
        result = SYS(statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW,
                     STATX_TYPE | STATX_INO | STATX_BTIME, status);
    return result == 0;
}

/* Another process may have taken the name since, and the number of the inode with it. */
static bool is_still_own(const struct tmp_slot *slot)
{
    struct statx now = {0};
    return slot && *slot->path && examine_tmp_entry(slot->path, &now) &&
           now.stx_ino == slot->status.stx_ino &&
           memcmp(now.stx_btime, slot->status.stx_btime, sizeof now.stx_btime) == 0;
}

bool is_in_own_tmp(const char *path)
{
    return strcmp(path, own_tmp.path) != 0 && is_still_own(tmp_slot(*find_tmp_slot(path)));
}

static bool lies_in_tmp(const struct entry *entry)
{
    return own_tmp.path && entry->is_plain && strcmp(entry->parent, own_tmp.path) == 0;
}

bool is_unclaimed(const struct entry *entry)
{
    return lies_in_tmp(entry) && !is_in_own_tmp(entry->path);
}

static void add_tmp_slot(const char *path, const struct statx *status)
{
    static const char zeros[8];
    if (!own_tmp.first_free) {
        for (size_t size = 0; size < own_tmp.slot_size; size += sizeof zeros)
            text_append(&own_tmp.slots, zeros, sizeof zeros);
        own_tmp.first_free = ++own_tmp.count;
    }
    struct tmp_slot *slot = tmp_slot(own_tmp.first_free);
    *find_tmp_slot(path) = own_tmp.first_free;
    own_tmp.first_free = slot->next;
    slot->next = 0;
    slot->status = *status;
    memcpy(slot->path, path, strlen(path) + 1);
}

void note_entry(const struct entry *entry)
{
    struct statx status = {0};
    if (!lies_in_tmp(entry))
        return;
    uint32_t *link = find_tmp_slot(entry->path), number = *link;
    struct tmp_slot *slot = tmp_slot(number);
    if (slot) {
        *link = slot->next;
        *slot->path = '\0';
        slot->next = own_tmp.first_free;
        own_tmp.first_free = number;
    }
    if (examine_tmp_entry(entry->path, &status))
        add_tmp_slot(entry->path, &status);
}

const char *next_own_tmp_entry(uint64_t *position, const struct statx **status)
{
    for (const struct tmp_slot *slot; own_tmp.path && (slot = tmp_slot(*position + 1));) {
        ++*position;
        *status = &slot->status;
        if (is_still_own(slot))
            return slot->path;
    }
    return NULL;
}
