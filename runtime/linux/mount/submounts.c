/* The mounts that come along with a grant, in a new root that has no Landlock to rely on. */
#include "runtime/linux/mount/layers.h"

/* The fifth field of a line of mountinfo, in which \ooo stands for an awkward byte. */
static const char *mount_point_in(const char *line)
{
    struct text path = {0};
    for (int field = 1; field < 5 && line; field++)
        line = strchr(line + 1, ' ');
    for (line = line ? line + 1 : " "; *line && *line != ' '; line++) {
        char byte = *line;
        if (byte == '\\') {
            byte = (char)((line[1] - '0') << 6 | (line[2] - '0') << 3 | (line[3] - '0'));
            line += 3;
        }
        text_append(&path, &byte, 1);
    }
    return path.bytes;
}

/* What cannot be reached by its name, or is no mount there, is covered or closed to the program. */
static void restrict_submount(const char *path, unsigned attributes)
{
    int64_t root = open_without_links(path, 0);
    if (is_missing(root) || root == -EACCES)
        return;
    int64_t result = restrict_mount(must_on(root, "open", path), attributes);
    if (result != -EINVAL)
        must_on(result, "protect", path);
    os_close(root);
}

static bool is_proc_mount(const char *line)
{
    while (*line && !after_prefix(line, " - "))
        line++;
    return after_prefix(line, " - proc ");
}

/* Through another /proc, as a build root has, the program would reach other processes' files. */
static void cover_proc_mount(const char *path)
{
    struct os_status status;
    if (os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_DIRECTORY)
        os_close(must_on(attach_new("tmpfs", "mode", "0", MOUNT_ATTR_RDONLY, path), "cover", path));
}

void restrict_submounts(const struct plan *plan, const struct layer *layers)
{
    struct path_set mounted = {0};
    for (const struct layer *layer = layers; layer; layer = layer->next)
        if (layer->kind < LAYER_LINK)
            path_set_add(&mounted, layer->path)->value = (void *)layer;
    char *lines = NULL;
    must(read_whole_file("/proc/self/mountinfo", &lines), "list the mounts");
    while (*lines) {
        const char *line = cut_at(&lines, '\n'), *path = mount_point_in(line);
        const struct path_member *around = path ? innermost_over(&mounted, path) : NULL;
        unsigned attributes = around ? attributes_of(plan, around->value) : 0;
        if (around && is_proc_mount(line) && !path_within(path, "/proc"))
            cover_proc_mount(path);
        else if (attributes && !has_new_mount_calls() && strcmp(around->path, path) != 0)
            restrict_submount(path, attributes);
    }
}
