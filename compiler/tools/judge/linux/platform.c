/* Each answer comes from the code that the mounts and the brokers go by. */
#include "compiler/tools/judge/platform.h"

#include "runtime/linux/file_broker/file_broker.h"
#include "runtime/linux/mount/layers.h"
#include "runtime/linux/relay/channel.h"

static const struct layer *mounted_layers; /* null until they are needed */

/* The file broker keeps a run from a directory that no tmpfs has replaced. */
bool holds_all_the_same(const struct plan *plan, const struct grant *grant)
{
    if (grant->kind == PATH_TMPFS)
        return protects_by_name(plan);
    return has_file(grant) && protects_by_mounts(plan);
}

bool limits_network_all_the_same(const struct plan *plan, bool is_loopback)
{
    (void)is_loopback;
    return plan->order->net_mode == NET_PORTS && plan->host.facilities & HAS_LANDLOCK_PORTS;
}

void begin_asking(const struct plan *plan, const struct grants *grants)
{
    (void)plan;
    prepare_carving(grants);
    mounted_layers = NULL;
}

struct path_answer ask_about(const char *path)
{
    return ask_carve_outs(path);
}

bool has_other_spellings(void)
{
    return carving_folds();
}

bool keeps_name(const struct plan *plan, const char *path)
{
    return protects_by_name(plan) && is_pinned(path);
}

bool keeps_directory_name(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

const char *const private_places[] = {"/dev/shm", "/dev/pts", "/proc", NULL};

static bool is_named_over(const struct plan *plan, const char *place, const char *path)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (gives_access(grant) && path_within(grant->path, place) &&
            path_within(path, grant->path))
            return true;
    return false;
}

bool is_private_place(const struct plan *plan, const char *path)
{
    if (path_within(path, "/dev/pts") || strcmp(path, "/dev/ptmx") == 0)
        return is_left_to_run(plan, "/dev/pts") && !is_named_within(plan, "/dev/pts") &&
               !is_named_over(plan, "/dev/ptmx", path);
    return path_within(path, "/dev/shm") && is_left_to_run(plan, "/dev/shm") &&
           !is_named_over(plan, "/dev/shm", path);
}

static const struct layer *mount_over(const struct plan *plan, const char *path)
{
    if (!mounted_layers)
        mounted_layers = plan_mounts(plan, &(struct strings){0}).layers;
    const struct layer *innermost = mounted_layers;
    for (const struct layer *layer = innermost->next; layer; layer = layer->next)
        if (layer->kind < LAYER_LINK && path_within(path, layer->path))
            innermost = layer;
    return innermost;
}

bool is_barred_device(const struct plan *plan, const char *path)
{
    struct stat status = {0};
    if (!uses(plan, MOUNT_FACILITIES) || plan->host.facilities & HAS_LANDLOCK)
        return false;
    SYS(fstatat, AT_FDCWD, path, &status, 0);
    return ((status.st_mode & S_IFMT) == S_IFCHR || (status.st_mode & S_IFMT) == S_IFBLK) &&
           attributes_of(plan, mount_over(plan, path)) & MOUNT_ATTR_NODEV;
}

/* The directories above a layer are made along with it. */
bool is_out_of_root(const struct plan *plan, const char *path, bool is_private)
{
    if (!uses(plan, is_private ? MOUNT_FACILITIES : HAS_OWN_ROOT))
        return false;
    enum layer_kind kind = mount_over(plan, path)->kind;
    for (const struct layer *layer = mounted_layers; layer; layer = layer->next)
        if (path_within(layer->path, path))
            return false;
    return kind >= LAYER_HIDDEN && kind != LAYER_PROC;
}

const char *within_process(const char *path, bool *is_own)
{
    const char *rest = after_prefix(path, "/proc/");
    if (!rest || read_decimal(&rest) < 0 || (*rest && *rest != '/'))
        return NULL;
    const char *own = real_path("/proc/self");
    *is_own = own && path_within(path, own);
    return rest;
}

bool is_shown_of_others(const char *rest)
{
    return is_public_in_process(rest);
}

void visit_static_names(void (*visit)(const char *name, const struct ip_address *address))
{
    read_hosts_file(visit);
}
