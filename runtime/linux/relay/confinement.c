/* What the relay gives up before it reads a byte of the program or of the network. */
#include "runtime/linux/relay/relay.h"

static void close_unless_needed(void *directory, const char *name)
{
    int64_t descriptor = read_decimal(&name);
    if (descriptor > 2 && descriptor != *(os_handle *)directory)
        os_close(descriptor);
}

/* Before Linux 5.9 they have to be listed. */
static void close_launchers_descriptors(void)
{
    must(SYS(dup3, relay.channel, RELAY_CHANNEL, 0), "start the relay");
    if (SYS(close_range, 3, UINT32_MAX, 0) < 0) {
        os_handle directory =
            must(os_open(OS_HERE, "/proc/self/fd", OPEN_READ | OPEN_DIRECTORY), "start the relay");
        must(os_list(directory, close_unless_needed, &directory), "start the relay");
        os_close(directory);
    }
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

#define LOAD(member)                                                  \
    {                                                                 \
        BPF_LD | BPF_ABS, 0, 0, offsetof(struct seccomp_data, member) \
    }
#define UNLESS(value, skipped)               \
    {                                        \
        BPF_JMP | BPF_JEQ, 0, skipped, value \
    }
#define ANSWER(answer)        \
    {                         \
        BPF_RET, 0, 0, answer \
    }
#define REFUSE ANSWER(SECCOMP_RET_ERRNO | EPERM)
#define ALLOW(value) UNLESS(value, 1), ANSWER(SECCOMP_RET_ALLOW)
#define ALLOW_WITH(call, index, one, other) \
    UNLESS(call, 6), LOAD(args[index]), ALLOW(one), ALLOW(other), REFUSE

/* No call that is left names a file or a process, or makes a socket that could. */
static int64_t filter_relay(void)
{
    // clang-format off
    static const struct instruction program[] = {
        LOAD(arch), {BPF_JMP | BPF_JEQ, 1, 0, NATIVE_NUMBER(AUDIT_ARCH_X86_64, AUDIT_ARCH_AARCH64)},
        REFUSE, LOAD(nr),
        ALLOW(CALL_recvfrom), ALLOW(CALL_sendto), ALLOW(CALL_recvmsg), ALLOW(CALL_sendmsg),
        ALLOW(CALL_epoll_pwait), ALLOW(CALL_epoll_ctl), ALLOW(CALL_ppoll), ALLOW(CALL_accept4),
        ALLOW(CALL_connect), ALLOW(CALL_bind), ALLOW(CALL_shutdown), ALLOW(CALL_close),
        ALLOW(CALL_getsockname), ALLOW(CALL_getsockopt), ALLOW(CALL_setsockopt), ALLOW(CALL_write),
        ALLOW(CALL_clock_gettime), ALLOW(CALL_getrandom), ALLOW(CALL_mmap), ALLOW(CALL_exit_group),
        ALLOW_WITH(CALL_socket, 0, AF_INET, AF_INET6),
        ALLOW_WITH(CALL_fcntl, 1, F_GETFL, F_SETFL),
        REFUSE};
    // clang-format on
    return install_filter(program, sizeof program / sizeof *program, 0);
}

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
