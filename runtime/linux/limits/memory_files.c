/* The run's files in memory. Each counts once and whole, whether it is mapped or not. */
#include "runtime/linux/file_broker/file_broker.h"
#include "runtime/linux/limits/memory.h"

enum { BLOCK_SIZE = 512, INODE_COST = 1024, DEEPEST_DIRECTORY = 32 };

struct device_in_memory {
    uint64_t device;
    enum memory_device kind;
    os_handle root; /* of one that is the run's own */
    struct device_in_memory *next;
};

struct file_identity {
    uint64_t device, inode; /* no device is 0 */
};

static struct {
    struct device_in_memory *devices;
    bool knows_host, owns_all_segments;
    struct file_identity *counted; /* a hash table */
    size_t count, capacity;
    struct text path;
} memory_files;

enum memory_device memory_device_of(uint64_t device)
{
    for (const struct device_in_memory *known = memory_files.devices; known; known = known->next)
        if (known->device == device)
            return known->kind;
    return device == SEGMENT_DEVICE ? KERNELS_TMPFS : NOT_IN_MEMORY;
}

static bool add_device(uint64_t device, enum memory_device kind, os_handle root)
{
    if (memory_device_of(device) != NOT_IN_MEMORY)
        return false;
    struct device_in_memory *known = allocate(sizeof *known);
    *known = (struct device_in_memory){device, kind, root, memory_files.devices};
    memory_files.devices = known;
    return true;
}

static void add_if_own_mount(const char *path)
{
    struct stat status = {0};
    os_handle root = os_open(OS_HERE, path, OPEN_DIRECTORY);
    if (root >= 0 && !(SYS(fstat, root, &status) == 0 && is_own_tmpfs(status.st_dev) &&
                       add_device(status.st_dev, OWN_TMPFS, root)))
        os_close(root);
}

void find_own_mounts(const struct plan *plan)
{
    if (!uses(plan, HAS_MOUNTS))
        return;
    memory_files.owns_all_segments = true;
    add_if_own_mount("/dev/shm");
    add_if_own_mount("/tmp");
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->kind == PATH_TMPFS && has_file(grant))
            add_if_own_mount(grant->path);
}

static void read_mount_line(void *context, const char *line)
{
    const char *minor = after_prefix(field_at(line, 2), "0:");
    (void)context;
    for (; minor && *line; line = field_at(line, 1))
        if (after_prefix(line, "- tmpfs "))
            add_device(unnamed_device((uint64_t)number_at(minor, 0)), HOSTS_TMPFS, 0);
}

static void find_host_devices(void)
{
    struct stat status = {0};
    int64_t file = SYS(memfd_create, "", MFD_CLOEXEC);
    if (file >= 0) {
        memory_files.knows_host = SYS(fstat, file, &status) == 0;
        os_close(file);
    }
    if (memory_files.knows_host)
        add_device(status.st_dev, KERNELS_TMPFS, 0);
    visit_lines("/proc/self/mountinfo", read_mount_line, NULL);
}

static struct file_identity *slot_of_file(struct file_identity file)
{
    for (uint64_t at = file.inode * 0x9e3779b97f4a7c15U >> 32;; at++) {
        struct file_identity *slot = &memory_files.counted[at % memory_files.capacity];
        if (!slot->device || (slot->device == file.device && slot->inode == file.inode))
            return slot;
    }
}

bool is_counted(uint64_t device, uint64_t inode)
{
    return (device == SEGMENT_DEVICE && memory_files.owns_all_segments) ||
           (memory_files.count && slot_of_file((struct file_identity){device, inode})->device);
}

/* Returns `size`, or 0 if the file has been counted. */
static int64_t count_once(uint64_t device, uint64_t inode, int64_t size)
{
    if (is_counted(device, inode))
        return 0;
    if (++memory_files.count * 2 > memory_files.capacity) {
        const struct file_identity *old = memory_files.counted;
        size_t left = memory_files.capacity;
        memory_files.capacity = memory_files.count * 4;
        memory_files.counted = allocate(memory_files.capacity * sizeof *old);
        for (; left > 0; left--, old++)
            if (old->device)
                *slot_of_file(*old) = *old;
    }
    struct file_identity file = {device, inode};
    *slot_of_file(file) = file;
    return size;
}

static int64_t count_file(const struct stat *status)
{
    return count_once(status->st_dev, status->st_ino, status->st_blocks * BLOCK_SIZE + INODE_COST);
}

/* The flag keeps a network file system or FUSE from asking its server. */
static bool is_on_others_tmpfs(os_handle directory, const char *name, int flags,
                               struct stat *status)
{
    if (SYS(fstatat, directory, name, status, flags | AT_STATX_DONT_SYNC) < 0)
        return false;
    enum memory_device kind = memory_device_of(status->st_dev);
    return kind == KERNELS_TMPFS || kind == HOSTS_TMPFS;
}

int64_t count_unnamed_file(os_handle directory, const char *link)
{
    struct stat status = {0};
    return is_on_others_tmpfs(directory, link, 0, &status) && !status.st_nlink ? count_file(&status)
                                                                               : 0;
}

struct file_count {
    os_handle directory;
    int depth;
    int64_t size;
};

static int64_t count_entries(os_handle parent, const char *name, int depth, os_visitor *visit)
{
    struct file_count count = {os_open(parent, name, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW),
                               depth, 0};
    if (count.directory >= 0) {
        os_list(count.directory, visit, &count);
        os_close(count.directory);
    }
    return count.size;
}

static void count_descriptor(void *context, const char *name)
{
    struct file_count *count = context;
    count->size += count_unnamed_file(count->directory, name);
}

/* The supervisor holds the brokered /dev/shm, but also all that the caller has left open. */
static void count_brokered_descriptor(void *context, const char *name)
{
    char target[16] = "";
    SYS(readlinkat, ((struct file_count *)context)->directory, name, target, sizeof target - 1);
    if (after_prefix(target, "/memfd:shm "))
        count_descriptor(context, name);
}

static void count_beneath(void *context, const char *name)
{
    struct file_count *count = context;
    struct stat status = {0};
    if (!is_on_others_tmpfs(count->directory, name, AT_SYMLINK_NOFOLLOW, &status))
        return;
    count->size += count_file(&status);
    if ((status.st_mode & S_IFMT) == S_IFDIR && count->depth < DEEPEST_DIRECTORY)
        count->size += count_entries(count->directory, name, count->depth + 1, count_beneath);
}

/* The scratch directory and a brokered /tmp, where the host has them in memory. */
static int64_t count_temporary_files(const struct run *run)
{
    struct file_count scratch = {.directory = run->scratch}, tmp = {.directory = OS_HERE};
    const struct statx *status;
    uint64_t position = 0;
    if (run->has_scratch)
        count_beneath(&scratch, ".");
    for (const char *path; (path = next_own_tmp_entry(&position, &status));)
        count_beneath(&tmp, path);
    return scratch.size + tmp.size;
}

static int64_t count_own_mounts(int64_t page_size)
{
    int64_t size = 0;
    for (const struct device_in_memory *known = memory_files.devices; known; known = known->next) {
        struct statfs mount = {0};
        if (known->kind == OWN_TMPFS && SYS(fstatfs, known->root, &mount) == 0)
            size += (mount.f_blocks - mount.f_bfree) * page_size +
                    (mount.f_files - mount.f_ffree) * INODE_COST;
    }
    return size;
}

struct segment_count {
    const struct run *run;
    struct tree_memory *tree;
    int64_t size;
};

/* The maker is the broker or a process of the tree, and not an earlier one that had its id. */
static void read_segment_line(void *context, const char *line)
{
    enum { ID = 1, MAKER = 4, CHANGE_TIME = 13, RESIDENT, SWAPPED };
    struct segment_count *count = context;
    int maker = (int)number_at(line, MAKER);
    if ((maker == SYS0(getpid) || find_process(count->tree, maker)) &&
        number_at(line, CHANGE_TIME) + 1 >= count->run->result->started_unix_ms / 1000)
        count->size += count_once(SEGMENT_DEVICE, (uint64_t)number_at(line, ID),
                                  number_at(line, RESIDENT) + number_at(line, SWAPPED));
}

static int64_t count_segments(const struct run *run, struct tree_memory *tree, int64_t page_size)
{
    struct segment_count count = {run, tree, 0};
    struct shm_info all = {0};
    if (memory_files.owns_all_segments)
        SYS(shmctl, 0, SHM_INFO, &all);
    else
        visit_lines("/proc/sysvipc/shm", read_segment_line, &count);
    return count.size + (all.shm_rss + all.shm_swp) * page_size;
}

/* What the program inherits is the caller's. */
static void pass_over_inherited(const struct run *run)
{
    for (uint32_t i = 0; i < 3 + run->kept.count; i++) {
        struct stat status = {0};
        if (is_on_others_tmpfs(i < 3 ? i : run->kept.items[i - 3], "", AT_EMPTY_PATH, &status))
            count_file(&status);
    }
}

int64_t count_memory_files(const struct run *run, struct tree_memory *tree, int64_t page_size)
{
    if (!memory_files.knows_host)
        find_host_devices();
    if (memory_files.count)
        memset(memory_files.counted, 0, memory_files.capacity * sizeof *memory_files.counted);
    memory_files.count = 0;
    pass_over_inherited(run);
    int64_t size = count_own_mounts(page_size) + count_segments(run, tree, page_size) +
                   count_temporary_files(run);
    if (run->plan->order->confined)
        size += count_entries(OS_HERE, "/proc/self/fd", 0, count_brokered_descriptor);
    FOR_EACH_PROCESS (process, tree)
        size += count_entries(OS_HERE, proc_file(&memory_files.path, process->thread, "fd"), 0,
                              count_descriptor);
    return size;
}
