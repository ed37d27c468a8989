/* args.from = ssh: noticing that the client has gone. Without a terminal no server sends a signal.
 * It closes its ends of the standard streams, but it also does so for a client that stays: the
 * input at its end, and the output once the client's own is closed. */
#include "runtime/posix/client.h"
#include "sys.h"

enum { CLOSED_TOGETHER_US = 250000, MOST_ANCESTORS = 16 };

#define CLIENT_LEFT "the SSH client went away"

static struct {
    unsigned decisive; /* a mask of alarms that together prove it, or 0 */
    unsigned sounded;
    os_handle server_state;
    int64_t input_is_due_us; /* if the output was closed for a client that died; or 0 */
    bool has_gone;
} client;

/* A login shell or sudo may stand in between. */
static int find_ssh_server(void)
{
    int process = (int)SYS0(getppid);
    for (int count = 0; process > 0 && count < MOST_ANCESTORS; count++) {
        const char *name = "";
        int parent = look_up_process(process, &name);
        if (after_prefix(name, "sshd") || after_prefix(name, "dropbear"))
            return process;
        process = parent;
    }
    return 0;
}

/* Returns the stream's inode, or 0 for one that cannot hang up. */
static uint64_t watch_standard_stream(int stream, bool *is_terminal)
{
    struct stat status = {0};
    SYS(fstat, stream, &status);
    unsigned kind = status.st_mode & S_IFMT;
    *is_terminal = kind == S_IFCHR; /* no alarm can be set on /dev/null */
    if (kind != S_IFIFO && kind != S_IFSOCK && !*is_terminal)
        return 0;
    return set_hang_up_alarm(stream, (enum client_alarm)stream) ? status.st_ino + 1 : 0;
}

/* The server's end is proof whatever the forced command does with its streams; nohup says that the
 * job is to outlive it. A terminal or a standard error of its own is closed only with the session.
 * A standard output may be closed sooner, so it counts only if there is nothing better. */
static void watch_client(void)
{
    bool is_terminal[3];
    uint64_t streams[3];
    open_alarms();
    for (int stream = 0; stream < 3; stream++)
        streams[stream] = watch_standard_stream(stream, &is_terminal[stream]);
    int server = find_ssh_server();
    client.server_state = open_process_state(server);
    bool sees_server = server > 0 && !is_ignored(SIGHUP) && set_exit_alarm(server, ALARM_SERVER);
    int witness = streams[ALARM_ERROR] ? ALARM_ERROR : ALARM_OUTPUT;
    bool may_mislead = streams[witness] == streams[ALARM_OUTPUT] && !is_terminal[witness];
    if (streams[witness] && !(may_mislead && sees_server))
        client.decisive = 1U << witness | (streams[ALARM_INPUT] ? 1U << ALARM_INPUT : 0);
}

static void note_alarm(int alarm)
{
    if (alarm == ALARM_INPUT)
        client.has_gone |= os_monotonic_us() < client.input_is_due_us;
    if (alarm == ALARM_OUTPUT && !(client.sounded & 1U << ALARM_INPUT))
        client.input_is_due_us = os_monotonic_us() + CLOSED_TOGETHER_US;
    client.sounded |= 1U << alarm;
    client.has_gone |=
        alarm == ALARM_SERVER || (client.decisive && !(client.decisive & ~client.sounded));
}

static void take_alarms(void)
{
    for (int alarm; (alarm = take_alarm(false)) >= 0;)
        note_alarm(alarm);
}

/* When a client dies on a shared connection, OpenSSH stays and keeps standard error open. All that
 * shows is that it closes the output and then the input, without a sleep in between. A client that
 * has stopped reading, and whose input ends later, wakes it twice. */
static bool client_has_gone(void)
{
    take_alarms();
    if (!client.has_gone && is_seen_asleep(client.server_state, client.input_is_due_us)) {
        take_alarms();
        client.input_is_due_us = 0;
    }
    return client.has_gone;
}

static void require_client(void)
{
    if (client_has_gone())
        fail(FAIL_TIMED_OUT, CLIENT_LEFT " before the program started");
}

/* No call waits for both a lock and a descriptor, so a child waits for the lock. What it takes
 * belongs to the open file, which the two share. */
static int64_t lock_for_client(os_handle file, uint64_t wait_ms)
{
    int lifeline = -1;
    os_hold_signals(); /* the child must not act on them */
    int64_t waiter = fork_with_lifeline(&lifeline);
    if (waiter == 0) {
        for (int stream = 0; stream < 3; stream++)
            os_close(stream);
        os_lock(file, wait_ms);
        os_exit(0, 0);
    }
    os_catch_interruptions();
    if (waiter < 0)
        return os_lock(file, wait_ms);
    bool can_wait = set_hang_up_alarm(lifeline, ALARM_LOCK);
    for (int alarm; can_wait && !client_has_gone() && !(client.sounded & 1U << ALARM_LOCK);)
        if ((alarm = take_alarm(true)) >= 0)
            note_alarm(alarm);
    SYS(kill, (int)waiter, SIGKILL);
    SYS(wait4, (int)waiter, NULL, 0, NULL);
    os_close(lifeline);
    require_client();
    return os_lock(file, can_wait ? 0 : wait_ms);
}

/* A program that is hung up on, or writes to a client that has gone, may die before its TERM. */
static void blame_client(struct result *result)
{
    if (program_succeeded(result) || !client_has_gone())
        return;
    if (result->signal == SIGHUP || result->signal == SIGPIPE)
        result->outcome = OUTCOME_TIMED_OUT;
    result->reason =
        result->outcome == OUTCOME_TIMED_OUT ? CLIENT_LEFT ", so the run was ended" : CLIENT_LEFT;
}

const struct client_part client_part = {watch_client,   lock_for_client, require_client,
                                        wake_by_alarms, client_has_gone, blame_client};
