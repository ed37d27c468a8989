/* A relative grant means whatever the caller's directory is, and cron, SSH and a new terminal all
 * start in the home directory. Only a line that names it may give all of that away. */
#include "runtime/plan/resolving.h"

static bool follows_caller(const struct plan *plan, const struct grant *grant)
{
    const char *workdir = plan->order->workdir;
    return is_relative_grant(grant) && (!workdir || is_written_relative(workdir));
}

/* Of the access that a grant gives at a path, what no later line takes away. */
static enum path_access access_through(const struct plan *plan, const struct grant *grant,
                                       const char *path)
{
    if (!gives_access(grant) || grant->kind == PATH_SOCKET || !path_within(path, grant->path))
        return MAY_NOTHING;
    enum path_access left = path_map_ask(&plan->grants.map, path).access;
    return grant->kind == PATH_WRITABLE || left == MAY_NOTHING ? left : MAY_READ;
}

static const struct error *refuse_grant_of(const struct plan *plan, const char *written_home)
{
    const char *home = written_home ? real_path(written_home) : NULL;
    const struct grant *widest = NULL;
    enum path_access by_chance = MAY_NOTHING, on_purpose = MAY_NOTHING;
    struct os_status status;
    for (const struct grant *grant = plan->grants.first; home && grant; grant = grant->next) {
        enum path_access access = access_through(plan, grant, home);
        bool is_by_chance = follows_caller(plan, grant);
        enum path_access *most = is_by_chance ? &by_chance : &on_purpose;
        if (access <= *most)
            continue;
        *most = access;
        widest = is_by_chance ? grant : widest;
    }
    if (by_chance <= on_purpose || is_missing(os_status(OS_HERE, home, false, &status)))
        return NULL;
    return refusal(
        FAIL_START,
        "'%s' in [fs] would grant the whole home directory, '%s'; start in another "
        "directory, or write '%s' if that is meant",
        widest->label, home,
        strcmp(widest->path, home) == 0 && written_home == plan->anchors.home ? "~" : widest->path);
}

static bool has_ssh_keys(const char *directory)
{
    struct os_status status;
    return os_status(OS_HERE, path_join(directory, ".ssh"), false, &status) >= 0;
}

/* Builds often point HOME at their own tree, so it counts only if the account has no other home, as
 * where LDAP holds the accounts, or if it looks like one. */
const struct error *refuse_accidental_home(const struct plan *plan)
{
    const struct grant *grant = plan->grants.first;
    while (grant && !(gives_access(grant) && follows_caller(plan, grant)))
        grant = grant->next;
    if (!grant)
        return NULL;
    const char *listed = os_home_of(-1), *home = plan->anchors.home;
    const char *sudo_uid = caller_variable(plan->call, "SUDO_UID");
    bool is_listed = home && listed && strcmp(home, listed) == 0;
    if (home && (is_listed || !listed || has_ssh_keys(home)))
        TRY(refuse_grant_of(plan, home));
    if (!is_listed)
        TRY(refuse_grant_of(plan, listed));
    return sudo_uid ? refuse_grant_of(plan, os_home_of(read_decimal(&sudo_uid))) : NULL;
}
