/* Landlock: files, TCP ports, and the reach of signals and Unix sockets. */
#include "runtime/linux/confine/confine.h"

#define READ_RIGHTS \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE_RIGHTS                                                  \
    (~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | \
       LANDLOCK_ACCESS_FS_RESOLVE_UNIX))
/* The kernel rejects any other right on what is not a directory. */
#define FILE_RIGHTS                                                                              \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_READ_FILE | \
     LANDLOCK_ACCESS_FS_TRUNCATE | LANDLOCK_ACCESS_FS_IOCTL_DEV | LANDLOCK_ACCESS_FS_RESOLVE_UNIX)

/* The first Landlock version that has each. */
enum {
    LANDLOCK_REFER = 2,
    LANDLOCK_TRUNCATE = 3,
    LANDLOCK_PORTS = 4,
    LANDLOCK_DEVICES = 5,
    LANDLOCK_SCOPES = 6,
    LANDLOCK_SOCKETS = 9
};

static struct {
    int ruleset;      /* 0 if there is nothing to enforce */
    uint64_t handled; /* rights to files */
    bool scopes_signals;
    const struct grant *last_applied;
} landlock;

void survey_landlock(struct host_survey *host)
{
    int64_t version = SYS(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    host->version = version > 0 ? (int)version : 0;
    note_absence(host,
                 (version < 1 ? HAS_LANDLOCK : 0U) |
                     (version < LANDLOCK_TRUNCATE ? HAS_LANDLOCK_TRUNCATE : 0U) |
                     (version < LANDLOCK_PORTS ? HAS_LANDLOCK_PORTS : 0U) |
                     (version < LANDLOCK_SOCKETS ? HAS_LANDLOCK_SOCKETS : 0U) |
                     (version < LANDLOCK_DEVICES ? HAS_LANDLOCK_DEVICES : 0U) |
                     (version < LANDLOCK_SCOPES ? HAS_LANDLOCK_SCOPES : 0U),
                 "the kernel has no Landlock",
                 "enable Landlock (Linux 5.13), or allow user and PID namespaces");
}

static uint64_t rights_of_version(int version)
{
    return (LANDLOCK_ACCESS_FS_REFER - 1) |
           (version >= LANDLOCK_REFER ? LANDLOCK_ACCESS_FS_REFER : 0) |
           (version >= LANDLOCK_TRUNCATE ? LANDLOCK_ACCESS_FS_TRUNCATE : 0) |
           (version >= LANDLOCK_DEVICES ? LANDLOCK_ACCESS_FS_IOCTL_DEV : 0) |
           (version >= LANDLOCK_SOCKETS ? LANDLOCK_ACCESS_FS_RESOLVE_UNIX : 0);
}

static void create_ruleset(const struct order *order, int version)
{
    struct landlock_ruleset_attr handled = {0};
    if (order->confined)
        handled.handled_access_fs = rights_of_version(version);
    if (order->confined && version >= LANDLOCK_SCOPES)
        handled.scoped = LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | LANDLOCK_SCOPE_SIGNAL;
    if (order->net_mode == NET_PORTS && version >= LANDLOCK_PORTS)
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

bool landlock_scopes_signals(void)
{
    return landlock.scopes_signals;
}

/* Gives these rights, as far as they are handled, on what an open descriptor refers to. */
static int64_t add_landlock_rule(int64_t descriptor, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights & landlock.handled, (int32_t)descriptor};
    if (!rule.allowed_access)
        return 0;
    return SYS(landlock_add_rule, landlock.ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static int64_t grant_rights(int64_t descriptor, enum path_rule_kind kind, bool is_no_directory)
{
    uint64_t rights = kind == PATH_WRITABLE ? WRITE_RIGHTS
                      : kind == PATH_SOCKET ? LANDLOCK_ACCESS_FS_RESOLVE_UNIX
                                            : READ_RIGHTS;
    int64_t result = is_no_directory ? -EINVAL : add_landlock_rule(descriptor, rights);
    return result == -EINVAL ? add_landlock_rule(descriptor, rights & FILE_RIGHTS) : result;
}

int64_t grant_descriptor(int64_t descriptor, enum path_rule_kind kind)
{
    return grant_rights(descriptor, kind, false);
}

int64_t grant_existing_files(int64_t directory)
{
    return add_landlock_rule(directory, FILE_RIGHTS & WRITE_RIGHTS);
}

int64_t grant_exactly(const char *path, enum path_rule_kind kind)
{
    int64_t file = open_without_links(path, 0);
    if (file < 0)
        return file;
    int64_t result = grant_descriptor(file, kind);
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

void for_each_stream(const struct run *run,
                     void (*visit)(const struct run *run, int descriptor, int64_t flags))
{
    for (uint32_t i = 0; i < 3 + run->kept.count; i++) {
        int descriptor = (int)(i < 3 ? i : run->kept.items[i - 3]);
        int64_t flags = SYS(fcntl, descriptor, F_GETFL);
        if (flags != -EBADF)
            visit(run, descriptor, must(flags, "examine a descriptor"));
    }
}

/* Pipes and sockets need no rule, and take none. A directory would grant all beneath it. */
static void grant_stream(const struct run *run, int descriptor, int64_t flags)
{
    (void)run;
    struct os_status status;
    int64_t mode = flags & O_ACCMODE;
    if (flags & O_PATH || os_status_of(descriptor, &status) < 0 || status.kind == KIND_DIRECTORY)
        return;
    add_landlock_rule(descriptor,
                      LANDLOCK_ACCESS_FS_IOCTL_DEV |
                          (mode == O_RDONLY || mode == O_RDWR ? LANDLOCK_ACCESS_FS_READ_FILE : 0) |
                          (mode == O_WRONLY || mode == O_RDWR
                               ? LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_TRUNCATE
                               : 0));
}

void open_ruleset(const struct run *run)
{
    const struct order *order = run->plan->order;
    int version = run->plan->host.version;
    if (version == 0)
        return;
    create_ruleset(order, version);
    if (order->confined)
        for_each_stream(run, grant_stream);
    if (order->net_mode == NET_PORTS && version >= LANDLOCK_PORTS) {
        grant_each_port(&order->connect_ports, LANDLOCK_ACCESS_NET_CONNECT_TCP);
        grant_each_port(&order->bind_ports, LANDLOCK_ACCESS_NET_BIND_TCP);
    }
}

/* As /bin is by /usr/bin, and most programs too. */
static bool is_implied(const struct grants *grants, const struct grant *grant)
{
    const struct path_rule *rule =
        grant->kind == PATH_READABLE ? path_map_ask(&grants->map, grant->path).rule : NULL;
    const struct grant *over = rule ? rule->line : grant;
    return over != grant && over->kind == PATH_READABLE && gives_access(over);
}

void apply_grants(const struct plan *plan)
{
    const struct grant *last = landlock.last_applied;
    if (!landlock.handled)
        return;
    for (const struct grant *grant = last ? last->next : plan->grants.first; grant;
         grant = grant->next) {
        landlock.last_applied = grant;
        if (gives_access(grant) && !grant->is_to_be_made && !is_implied(&plan->grants, grant))
            must_on(grant->handle ? grant_rights(grant->handle, grant->kind, grant->is_no_directory)
                                  : grant_exactly(grant->path, grant->kind),
                    "grant", grant->label);
    }
}

static int64_t restrict_thread(int64_t ruleset)
{
    int64_t result = SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return result < 0 ? result : SYS(landlock_restrict_self, ruleset, 0);
}

int64_t enter_ruleset(void)
{
    return landlock.ruleset ? restrict_thread(landlock.ruleset) : 0;
}

/* Then the broker can let the connect of a Unix socket continue, whatever is put in its place. */
static void leave_tcp_to_broker(void)
{
    struct landlock_ruleset_attr handled = {.handled_access_net = LANDLOCK_ACCESS_NET_CONNECT_TCP};
    int64_t ruleset = must(SYS(landlock_create_ruleset, &handled, sizeof handled, 0),
                           "create the Landlock ruleset");
    must(restrict_thread(ruleset), "enforce the Landlock ruleset");
    os_close(ruleset);
}

void enforce_landlock(const struct plan *plan)
{
    must(enter_ruleset(), "enforce the Landlock ruleset");
    if (brokers_loopback(plan) && plan->host.facilities & HAS_LANDLOCK_PORTS)
        leave_tcp_to_broker();
}
