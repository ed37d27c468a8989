/* With neither Landlock 9 nor the broker, a program can connect to any socket file that it sees. It
 * sees only its grants, and the sockets that others have bound in those are covered. They
 * have to be looked for: the kernel lists only those of this network namespace. */
#include "runtime/linux/mount/attach.h"
#include "runtime/order/match.h"

enum { MOST_ENTRIES = 500000 };

struct socket_search {
    int64_t entries;
    const struct path_map *map;
    struct strings found, directories; /* the latter are yet to be listed */
};

/* A file that an earlier run has left must stay removable. Nobody learns of this attempt: a socket
 * of another type refuses it, and one of the same type is sent nothing. */
static bool is_abandoned(const char *path)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    int64_t file = open_without_links(path, 0);
    if (file < 0)
        return is_missing(file) || file == -EACCES;
    const char *name = descriptor_path(file);
    memcpy(address.sun_path, name, strlen(name));
    int64_t probe = SYS(socket, AF_UNIX, SOCK_DGRAM | O_CLOEXEC, 0);
    int64_t result = SYS(connect, probe, &address, sizeof address);
    os_close(probe);
    os_close(file);
    return result == -ECONNREFUSED;
}

static void consider_socket(struct socket_search *search, const char *path)
{
    struct path_answer answer = path_map_ask(search->map, path);
    if (answer.access != MAY_NOTHING && !answer.may_connect && !is_abandoned(path))
        strings_add(&search->found, path);
}

static unsigned type_at(const char *path)
{
    struct stat status = {0};
    SYS(fstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
    return status.st_mode & S_IFMT;
}

/* Nothing binds a socket in these, and they are large. */
static bool is_worth_listing(const struct socket_search *search, const char *path)
{
    return !path_within(path, "/usr") && !path_within(path, "/proc") &&
           !path_within(path, "/sys") && path_map_ask(search->map, path).access != MAY_NOTHING;
}

static void consider_entry(struct socket_search *search, const char *directory,
                           const struct linux_dirent64 *entry)
{
    enum { TYPE_SHIFT = 12 };
    unsigned type = (unsigned)entry->d_type << TYPE_SHIFT;
    if ((type && type != S_IFDIR && type != S_IFSOCK) || strcmp(entry->d_name, ".") == 0 ||
        strcmp(entry->d_name, "..") == 0)
        return;
    const char *path = path_join(directory, entry->d_name);
    type = type ? type : type_at(path);
    if (type == S_IFSOCK)
        consider_socket(search, path);
    else if (type == S_IFDIR && is_worth_listing(search, path))
        strings_add(&search->directories, path);
}

static void list_for_sockets(struct socket_search *search, const char *path)
{
    _Alignas(struct linux_dirent64) char entries[4096] = "";
    os_handle directory = os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (directory == -ENOTDIR && type_at(path) == S_IFSOCK)
        consider_socket(search, path);
    if (directory < 0)
        return;
    for (int64_t length; search->entries <= MOST_ENTRIES &&
                         (length = SYS(getdents64, directory, entries, sizeof entries)) > 0;) {
        for (int64_t at = 0; at < length; search->entries++) {
            const struct linux_dirent64 *entry = (const void *)(entries + at);
            consider_entry(search, path, entry);
            at += entry->d_reclen;
        }
    }
    os_close(directory);
}

/* There others bind new ones all the time. */
static bool grants_shared_place(const struct plan *plan)
{
    static const struct list places = {"/tmp\0/var/tmp\0/dev/shm", 3};
    FOR_EACH (place, places)
        if (path_map_ask(&plan->grants.map, place).access != MAY_NOTHING)
            return true;
    const char *own = formatted("/run/user/%s", decimal((uint64_t)SYS0(getuid)));
    return path_map_ask(&plan->grants.map, own).access != MAY_NOTHING;
}

bool find_foreign_sockets(const struct plan *plan, struct strings *found)
{
    struct socket_search search = {.map = &plan->grants.map};
    if (grants_shared_place(plan))
        return false;
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (is_worth_listing(&search, grant->path) &&
            !is_worth_listing(&search, path_parent(grant->path)))
            strings_add(&search.directories, grant->path);
    for (size_t i = 0; i < search.directories.count && search.entries <= MOST_ENTRIES; i++)
        list_for_sockets(&search, search.directories.items[i]);
    *found = search.found;
    return search.entries <= MOST_ENTRIES;
}
