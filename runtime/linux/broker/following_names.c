/* From a path of the program to a followed name, and to the file that the host has there now. */
#include "runtime/linux/broker/following.h"

static void *value_at(const struct path_set *set, const char *path)
{
    const struct path_member *member = innermost_over(set, path);
    return member && strcmp(member->path, path) == 0 ? member->value : NULL;
}

static int64_t open_in_host_tree(const char *path, uint64_t flags)
{
    struct open_how how = {flags | O_PATH | O_CLOEXEC, 0, RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS};
    return SYS(openat2, following.root, path, &how, sizeof how);
}

/* The result lasts until the next call. */
static const char *whole_path(const char *directory, const char *name)
{
    static struct text path;
    path.length = 0;
    text_format(&path, QUOTE_NOTHING, "%s/%s", directory[1] ? directory : "", name);
    return path.bytes;
}

static bool is_hidden_path(const struct request *request, const char *path)
{
    return is_decided_by(path_map_ask(&request->plan->grants.map, path), PATH_HIDDEN);
}

static bool read_link_text(int64_t directory, const char *name, char text[PATH_MAX])
{
    int64_t length = SYS(readlinkat, directory, name, text, PATH_MAX - 1);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* Root's link may lead straight to a file of root's that all can read. In a user namespace root has
 * another number, which is that of the owner of the root directory. */
static void follow_resolver_link(const struct request *request, struct followed_name *found)
{
    char text[PATH_MAX];
    struct stat root = {0}, status = {0};
    if (SYS(fstat, following.root, &root) < 0 || found->status.st_uid != root.st_uid ||
        !read_link_text(found->file, "", text))
        return;
    int64_t file = open_in_host_tree(*text == '/' ? text : whole_path(found->path, text), 0);
    if (file < 0)
        return;
    if (SYS(fstat, file, &status) < 0 || status.st_uid != root.st_uid ||
        !(status.st_mode & S_IROTH) || !find_real_path(request, file, text) ||
        is_hidden_path(request, text)) {
        os_close(file);
        return;
    }
    os_close(found->file);
    found->file = file;
    found->status = status;
}

/* A name that the host has is never a temporary file's, and only a regular file is followed. */
static bool examine_name(const struct request *request, struct followed_name *found)
{
    const char *path = whole_path(found->path, found->name);
    bool is_resolver = strcmp(path, RESOLVER_FILE) == 0;
    found->followed = value_at(&following.files, path);
    found->neighbours = value_at(&following.directories, found->path);
    if ((!found->followed && (!found->neighbours || is_hidden_path(request, path))) ||
        (found->directory = open_in_host_tree(found->path, O_DIRECTORY)) < 0)
        return false;
    int64_t temporary = found->followed ? -1 : find_private_name(found->neighbours, found->name);
    found->is_temporary = temporary >= 0;
    found->file = found->is_temporary ? SYS(fcntl, temporary, F_DUPFD_CLOEXEC, 0)
                                      : SYS(openat, found->directory, found->name,
                                            O_PATH | O_NOFOLLOW | O_CLOEXEC, 0);
    if (found->file < 0 || SYS(fstat, found->file, &found->status) < 0)
        return found->file == -ENOENT;
    if (is_resolver && found->followed && !found->followed->is_writable &&
        (found->status.st_mode & S_IFMT) == S_IFLNK)
        follow_resolver_link(request, found);
    return (found->followed || found->is_temporary) && (found->status.st_mode & S_IFMT) == S_IFREG;
}

void close_followed_name(const struct followed_name *found)
{
    if (found->directory >= 0)
        os_close(found->directory);
    if (found->file >= 0)
        os_close(found->file);
}

/* If the name is another, and a link, `path` becomes the absolute path that it leads to. */
static bool find_or_step(const struct request *request, int start, char path[PATH_MAX],
                         struct followed_name *found)
{
    char text[PATH_MAX];
    size_t cut = (size_t)(path_name(path) - path), length = strlen(path + cut);
    *found = (struct followed_name){.directory = -1, .file = -1};
    memcpy(found->name, path + cut, length <= NAME_MAX ? length : 0);
    path[cut] = '\0';
    int64_t parent = *found->name ? open_program_path(request, start, cut ? path : ".", true) : -1;
    *path = '\0';
    if (parent < 0)
        return false;
    bool has_path = find_real_path(request, parent, found->path) && *found->path == '/';
    bool is_found = has_path && examine_name(request, found);
    if (has_path && !is_found && read_link_text(parent, found->name, text)) {
        const char *next = *text == '/' ? text : whole_path(found->path, text);
        memcpy(path, next, strlen(next) < PATH_MAX ? strlen(next) + 1 : 0);
    }
    os_close(parent);
    return is_found;
}

/* A link makes no temporary file where it leads. */
bool find_followed_name(const struct request *request, int start, const char *path,
                        bool follows_link, struct followed_name *found)
{
    enum { MOST_STEPS = 8 };
    char rest[PATH_MAX];
    memcpy(rest, path, strlen(path) + 1);
    for (int step = 0;; step++) {
        if (find_or_step(request, start, rest, found))
            return (step == 0 || found->followed) && is_still_waiting(request);
        if (!follows_link || !*rest || step == MOST_STEPS)
            return false;
        close_followed_name(found);
    }
}

/* The descriptor of a file that was made with no name never shows the one that it is given. */
bool is_saved_file(int64_t file)
{
    struct stat status = {0};
    bool is_saved = false;
    SYS(fstat, file, &status);
    for (size_t i = 0; i < following.directories.members.count; i++)
        for (const struct private_name *name = *temporaries_in(i); name; name = name->next)
            is_saved |= is_descriptor_of(name->file, &status);
    for (size_t i = 0; i < following.files.members.count && !is_saved; i++) {
        const char *path = following.files.members.items[i];
        const struct followed_file *followed = value_at(&following.files, path);
        int64_t present = followed->saved_inode == status.st_ino ? open_in_host_tree(path, 0) : -1;
        is_saved = followed->is_writable && is_descriptor_of(present, &status);
        if (present >= 0)
            os_close(present);
    }
    return is_saved;
}

struct private_name **temporaries_in(size_t directory)
{
    return value_at(&following.directories, following.directories.members.items[directory]);
}
