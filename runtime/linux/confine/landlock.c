/* Landlock: files, TCP ports, and the reach of signals and Unix sockets. */
#include "runtime/linux/sandbox.h"

#define READ_RIGHTS \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE_RIGHTS                                                  \
    (~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | \
       LANDLOCK_ACCESS_FS_RESOLVE_UNIX))
/* The kernel rejects any other right on what is not a directory. */
#define FILE_RIGHTS                                                                              \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_READ_FILE | \
     LANDLOCK_ACCESS_FS_TRUNCATE | LANDLOCK_ACCESS_FS_IOCTL_DEV | LANDLOCK_ACCESS_FS_RESOLVE_UNIX)

static struct landlock landlock;

static uint64_t rights_of_version(int version)
{
    return (LANDLOCK_ACCESS_FS_REFER - 1) |
           (version >= LANDLOCK_REFER ? LANDLOCK_ACCESS_FS_REFER : 0) |
           (version >= LANDLOCK_TRUNCATE ? LANDLOCK_ACCESS_FS_TRUNCATE : 0) |
           (version >= LANDLOCK_DEVICES ? LANDLOCK_ACCESS_FS_IOCTL_DEV : 0) |
           (version >= LANDLOCK_SOCKETS ? LANDLOCK_ACCESS_FS_RESOLVE_UNIX : 0);
}

static void create_ruleset(const struct order *order)
{
    struct landlock_ruleset_attr handled = {0};
    if (order->confined)
        handled.handled_access_fs = rights_of_version(landlock.version);
    if (order->confined && landlock.version >= LANDLOCK_SCOPES)
        handled.scoped = LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | LANDLOCK_SCOPE_SIGNAL;
    if (order->net_mode == NET_PORTS && landlock.version >= LANDLOCK_PORTS)
        handled.handled_access_net = LANDLOCK_ACCESS_NET_BIND_TCP | LANDLOCK_ACCESS_NET_CONNECT_TCP;
    if (!handled.handled_access_fs && !handled.handled_access_net)
        return;
    int64_t ruleset = SYS(landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset == -EINVAL) { /* RHEL 9 reports version 6 without this scope */
        handled.scoped &= ~(uint64_t)LANDLOCK_SCOPE_SIGNAL;
        ruleset = SYS(landlock_create_ruleset, &handled, sizeof handled, 0);
    }
    landlock.ruleset = (int)must(ruleset, "create the Landlock ruleset");
    landlock.handled = handled.handled_access_fs;
    landlock.scopes_signals = handled.scoped & LANDLOCK_SCOPE_SIGNAL;
}

const struct landlock *open_landlock(const struct launch *launch)
{
    static bool asked;
    if (asked)
        return &landlock;
    asked = true;
    int64_t version = SYS(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version > 0) {
        landlock.version = (int)version;
        create_ruleset(launch->order);
    }
    return &landlock;
}

int64_t add_landlock_rule(int64_t descriptor, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights & landlock.handled, (int32_t)descriptor};
    if (!rule.allowed_access)
        return 0;
    return SYS(landlock_add_rule, landlock.ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

int64_t grant_descriptor(int64_t descriptor, enum access access)
{
    uint64_t rights = access == ACCESS_WRITE  ? WRITE_RIGHTS
                      : access == ACCESS_READ ? READ_RIGHTS
                                              : LANDLOCK_ACCESS_FS_RESOLVE_UNIX;
    int64_t result = add_landlock_rule(descriptor, rights);
    return result == -EINVAL ? add_landlock_rule(descriptor, rights & FILE_RIGHTS) : result;
}

int64_t os_grant(struct launch *launch, const char *path, enum access access)
{
    open_landlock(launch);
    int64_t file = open_without_links(path, 0);
    if (file < 0)
        return file;
    int64_t result = grant_descriptor(file, access);
    os_close(file);
    return result;
}

static void grant_each_port(const struct numbers *ports, uint64_t right)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        struct landlock_net_port_attr rule = {right, ports->items[i]};
        must(SYS(landlock_add_rule, landlock.ruleset, LANDLOCK_RULE_NET_PORT, &rule, 0),
             "allow a port");
    }
}

void grant_ports(const struct order *order)
{
    grant_each_port(&order->connect_ports, LANDLOCK_ACCESS_NET_CONNECT_TCP);
    grant_each_port(&order->bind_ports, LANDLOCK_ACCESS_NET_BIND_TCP);
}

void enforce_landlock(void)
{
    if (!landlock.ruleset)
        return;
    must(SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
    must(SYS(landlock_restrict_self, landlock.ruleset, 0), "enforce the Landlock ruleset");
}
