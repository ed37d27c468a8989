/* Choosing the grants that follow their names. That takes trapping calls, which is slow and lets
 * signals interrupt them, so it is done for as few as can be. */
#include "runtime/linux/broker/following.h"
#include "runtime/linux/sys/verdict.h"

struct following following;
static uint32_t following_traps;

/* `--python` and its like add a line for the script that the caller names. */
static bool is_program_or_script(const struct plan *plan, const struct grant *grant)
{
    const char *relative = after_prefix(grant->label, "./");
    for (size_t i = 0; i < plan->call->argument_count && grant->kind == PATH_READABLE; i++)
        if (strcmp(plan->call->arguments[i], relative ? relative : grant->label) == 0)
            return true;
    return strcmp(grant->path, plan->program.real) == 0;
}

/* The presets' lines are optional `readable` ones. A {read} word has no line. */
static uint32_t traps_for_grant(const struct plan *plan, const struct grant *grant)
{
    if (grant->kind == PATH_WRITABLE)
        return TRAP_CHANGES | TRAP_FILE_READS | TRAP_LOOKS;
    if (!grant->written)
        return 0;
    if (grant->kind == PATH_READ_ONLY || *grant->written != '-')
        return is_program_or_script(plan, grant) ? 0 : TRAP_FILE_READS;
    bool resolves = plan->order->net_mode > NET_HOSTS;
    return resolves && strcmp(grant->label, RESOLVER_FILE) == 0 ? TRAP_PLAIN_READS : 0;
}

/* Nobody can replace a mount point, as which Docker provides the resolver's file. */
static bool is_mount_point(const char *path)
{
    struct statx status = {0};
    SYS(statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, 0, &status);
    return status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static bool needs_following(const struct plan *plan, const struct grant *grant,
                            struct os_status *status)
{
    const char *path = grant->path, *receipt = plan->records.real_receipt;
    if (receipt && strcmp(path, receipt) == 0) /* the launcher holds that very file open */
        return false;
    if (!gives_access(grant) || grant->kind == PATH_SOCKET || path_within(path, "/dev") ||
        path_within(path, "/proc") || path_within(path, "/sys") ||
        (grant->handle ? os_status_of(grant->handle, status)
                       : os_status(OS_HERE, path, false, status)) < 0 ||
        status->kind != KIND_FILE)
        return false;
    struct path_answer around = path_map_ask(&plan->grants.map, path_parent(path));
    return path_map_ask(&plan->grants.map, path).access > around.access && !is_mount_point(path);
}

/* A directory that is carved out takes no new name, and a tmpfs takes real ones. */
static void allow_temporaries(const struct plan *plan, const char *directory)
{
    struct path_answer answer = path_map_ask(&plan->grants.map, directory);
    if (!answer.write_grant && !is_decided_by(answer, PATH_TMPFS))
        path_set_add(&following.directories, directory)->value =
            allocate(sizeof(struct private_name *));
}

static void follow_grant(const struct plan *plan, const struct grant *grant)
{
    struct os_status status;
    if (!needs_following(plan, grant, &status))
        return;
    struct followed_file *file = allocate(sizeof *file);
    file->is_writable = may_change(&plan->grants, grant->path);
    /* Only Landlock holds the file for good, so that no later one can get its number. */
    if (!file->is_writable || plan->host.facilities & HAS_LANDLOCK)
        file->original = status;
    if (file->is_writable)
        allow_temporaries(plan, path_parent(grant->path));
    path_set_add(&following.files, grant->path)->value = file;
    path_set_add(&following.last_names, path_name(grant->path));
    for (size_t i = 0; i < grant->links.count; i++)
        path_set_add(&following.last_names, path_name(grant->links.items[i]));
    if (traps_for_grant(plan, grant) ==
        TRAP_PLAIN_READS) /* it may be a link, and be replaced as well */
        path_set_add(&following.files, RESOLVER_FILE)->value = file;
    following_traps |= traps_for_grant(plan, grant);
}

/* These directories hold only what the resolver's service makes, and granting one takes no trap. */
static void grant_resolver_directory(struct grants *grants)
{
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (!grant->links.count || strcmp(grant->label, RESOLVER_FILE) != 0)
            continue;
        const char *path = path_parent(grant->path);
        if (strcmp(path, "/run/systemd/resolve") == 0 || strcmp(path, "/run/resolvconf") == 0)
            add_grant(grants, &(struct grant){.kind = PATH_READABLE, .label = path, .path = path});
    }
}

/* Where reads are trapped anyway, as they are for hiding, the files of the presets follow too. */
void survey_followed_files(struct plan *plan)
{
    bool may_hide = plan->order->hide.count || plan->order->path_patterns.count;
    if (!may_hide)
        grant_resolver_directory(&plan->grants);
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (traps_for_grant(plan, grant))
            follow_grant(plan, grant);
    bool traps_reads = following_traps || may_hide;
    for (const struct grant *grant = plan->grants.first; grant && traps_reads; grant = grant->next)
        if (grant->written && !traps_for_grant(plan, grant))
            follow_grant(plan, grant);
    if (following.files.members.count)
        following.root = must(os_open(OS_HERE, "/", OPEN_DIRECTORY), "open the root");
}

/* In a new root a name keeps showing the status of the file that was mounted there. */
uint32_t traps_for_following(const struct run *run)
{
    bool needs_looks = following_traps & TRAP_FILE_READS && uses(run->plan, HAS_OWN_ROOT);
    return following_traps | (needs_looks ? TRAP_LOOKS : 0U);
}
