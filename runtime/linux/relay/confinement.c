/* What the relay gives up before it reads a byte of the program or of the network. */
#include "runtime/linux/relay/relay.h"

static void close_launchers_descriptors(void)
{
    must(SYS(dup3, relay.channel, RELAY_CHANNEL, 0), "start the relay");
    close_descriptors_from(3);
    os_close(1);
}

/* The caller's variables may hold secrets that the program was not given. */
void leave_launcher(void)
{
    SYS(prctl, PR_SET_NAME, "postern-relay");
    close_launchers_descriptors();
    for (char **variable = relay.plan->call->environment; *variable; variable++)
        memset(*variable, 0, strlen(*variable));
    allow_most_descriptors();
}

// clang-format off
#define LOAD_HIGH_HALF(member) {BPF_LD | BPF_ABS, 0, 0, offsetof(struct seccomp_data, member) + 4}
#define UNLESS(value, skipped) {BPF_JMP | BPF_JEQ, 0, skipped, value}
#define ALLOW {BPF_RET, 0, 0, SECCOMP_RET_ALLOW}
#define REFUSE {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EPERM}
#define ALLOW_IF(value) UNLESS(value, 1), ALLOW
#define REFUSE_UNLESS(value) {BPF_JMP | BPF_JEQ, 1, 0, value}, REFUSE
#define ALLOW_WITH(call, index, one, other) \
    UNLESS(call, 6), LOAD(args[index]), ALLOW_IF(one), ALLOW_IF(other), REFUSE

/* No call that is left names a process, or makes a socket that could. The one file that can be
 * opened is known by the address of its name, which lies in memory that no such call can change. */
static int64_t filter_relay(void)
{
    const uint64_t path = (uintptr_t)resolver_file;
    const struct instruction program[] = {
        LOAD(arch), REFUSE_UNLESS(NATIVE_NUMBER(AUDIT_ARCH_X86_64, AUDIT_ARCH_AARCH64)), LOAD(nr),
        ALLOW_IF(CALL_recvfrom), ALLOW_IF(CALL_sendto), ALLOW_IF(CALL_recvmsg),
        ALLOW_IF(CALL_sendmsg), ALLOW_IF(CALL_epoll_pwait), ALLOW_IF(CALL_epoll_ctl),
        ALLOW_IF(CALL_ppoll), ALLOW_IF(CALL_accept4), ALLOW_IF(CALL_connect), ALLOW_IF(CALL_bind),
        ALLOW_IF(CALL_shutdown), ALLOW_IF(CALL_close), ALLOW_IF(CALL_getsockname),
        ALLOW_IF(CALL_getsockopt), ALLOW_IF(CALL_setsockopt), ALLOW_IF(CALL_write),
        ALLOW_IF(CALL_pread64), ALLOW_IF(CALL_clock_gettime), ALLOW_IF(CALL_getrandom),
        ALLOW_IF(CALL_exit), ALLOW_IF(CALL_exit_group),
        ALLOW_WITH(CALL_socket, 0, AF_INET, AF_INET6),
        ALLOW_WITH(CALL_fcntl, 1, F_GETFL, F_SETFL),
        ALLOW_WITH(CALL_ioctl, 1, SIOCGIFINDEX, SIOCOUTQNSD),
        ALLOW_WITH(CALL_mmap, 3, MAP_PRIVATE | MAP_ANONYMOUS, MAP_PRIVATE | MAP_ANONYMOUS),
        REFUSE_UNLESS(CALL_openat),
        LOAD(args[1]), REFUSE_UNLESS((uint32_t)path),
        LOAD_HIGH_HALF(args[1]), REFUSE_UNLESS((uint32_t)(path >> 32)),
        LOAD(args[2]), REFUSE_UNLESS(O_RDONLY),
        ALLOW};
    return install_filter(program, sizeof program / sizeof *program, 0);
}
// clang-format on

/* It has the program's user, so that the host's firewall judges it as it would the program. */
void confine_relay(void)
{
    adopt_identity(relay.plan);
    must(set_capabilities((struct capabilities){0}), "confine the relay");
    must(protect_launcher(), "confine the relay");
    must(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL), "tie the relay to the launcher");
    must(SYS0(getppid) == shared.front ? 0 : -EPIPE, "tie the relay to the launcher");
    must(filter_relay(), "confine the relay");
}
