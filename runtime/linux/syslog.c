/* receipt.to = syslog. */
#include "runtime/linux/host/sockets.h"
#include "runtime/record/abridge.h"
#include "runtime/record/json.h"

/* RFC 3164 allows 1,024 bytes, and the daemon adds the time and the host's name. The facility is
 * sudo's, which few can read: a receipt holds arguments. */
enum { LONGEST_SYSLOG_MESSAGE = 960, FACILITY_AUTHPRIV = 10 };
enum syslog_severity { SYSLOG_ERROR = 3, SYSLOG_WARNING = 4, SYSLOG_INFO = 6 };

/* The socket is kept from the start, so a program that replaces /dev/log gets nothing by it. */
static struct {
    int64_t socket; /* or 0 */
    bool is_stream;
    int64_t launcher; /* the process that the caller started */
} daemon_link;

static void drop_daemon(void)
{
    if (daemon_link.socket > 0)
        os_close(daemon_link.socket);
    daemon_link.socket = 0;
}

static int64_t connect_daemon_by(int type)
{
    static const struct sockaddr_un address = {AF_UNIX, SYSLOG_PATH};
    drop_daemon();
    int64_t socket = SYS(socket, AF_UNIX, type | SOCK_CLOEXEC, 0);
    TRY_CALL(socket);
    daemon_link.socket = socket;
    daemon_link.is_stream = type == SOCK_STREAM;
    return SYS(connect, socket, &address, sizeof address);
}

/* A daemon that has stopped reading shows only in that its queue is full. */
static int64_t await_daemon(const void *unused)
{
    (void)unused;
    return await_writable((int)daemon_link.socket);
}

static int64_t connect_daemon(const void *unused)
{
    int64_t result = connect_daemon_by(SOCK_DGRAM);
    if (result == -EPROTOTYPE)
        result = connect_daemon_by(SOCK_STREAM);
    return result < 0 ? result : await_daemon(unused);
}

/* On a stream a NUL ends the message, as with glibc. */
static int64_t send_to_daemon(const struct text *message)
{
    size_t length = message->length + daemon_link.is_stream;
    int64_t sent = SYS(sendto, daemon_link.socket, message->bytes, length, MSG_NOSIGNAL, NULL, 0);
    return sent >= 0 && (size_t)sent < length ? -EINTR : sent;
}

/* The daemon may have been restarted during the run. */
static int64_t send_or_reconnect(const void *message)
{
    int64_t result = send_to_daemon(message);
    if (result >= 0 || result == -EINTR)
        return result;
    TRY_CALL(connect_daemon(NULL));
    return send_to_daemon(message);
}

static const char *ask_daemon(int64_t (*call)(const void *context), const void *context)
{
    int64_t result = with_time_limit(STREAM_PATIENCE_MS, call, context);
    if (result >= 0)
        return NULL;
    drop_daemon();
    if (result == -EINTR)
        return "the syslog daemon has taken nothing for 2 seconds";
    return result == -ECONNREFUSED || result == -ENOENT ? "no syslog daemon listens there"
                                                        : os_error_text(result);
}

/* The broker of an outer run has to read the address, which it cannot once this process is
 * protected. A datagram socket connects without waiting. It must not take a closed stream's place.
 */
static void connect_early(void)
{
    for (int stream = 0; stream < 3; stream++)
        if (SYS(fcntl, stream, F_GETFD) < 0)
            return;
    if (connect_daemon_by(SOCK_DGRAM) < 0)
        drop_daemon();
}

static const char *open_syslog(void)
{
    daemon_link.launcher = SYS0(getpid);
    return ask_daemon(daemon_link.socket ? await_daemon : connect_daemon, NULL);
}

/* There is no time in the header. It would have to be local, and daemons add their own. */
static const char *send_record(enum syslog_severity severity, struct text record, const char *head)
{
    struct text object = {0}, message = {0};
    text_append(&object, record.bytes, record.length - 1);
    if (head)
        json_text(&object, "log_head", head);
    text_put(&object, "}");
    text_format(&message, QUOTE_NOTHING,
                "<%s>postern[%s]: ", decimal(FACILITY_AUTHPRIV << 3 | severity),
                decimal((uint64_t)daemon_link.launcher));
    append_abridged(&message, object.bytes, LONGEST_SYSLOG_MESSAGE);
    return ask_daemon(send_or_reconnect, &message);
}

/* Cron mails what a job prints, and with its receipt elsewhere a failure might print nothing. */
static void say_how_it_failed(const struct records *records)
{
    const struct result *result = records->result;
    if (result->outcome == OUTCOME_EXITED && !result->reason &&
        (result->signal || result->exit_code))
        say("'%s' %s %s", records->plan->order->name,
            result->signal ? "was ended by signal" : "exited with code",
            decimal((uint64_t)(result->signal ? result->signal : result->exit_code)));
}

static const char *send_receipt(const struct records *records, struct text receipt)
{
    const struct result *result = records->result;
    bool has_succeeded = program_succeeded(result) && !records->is_lost && !result->has_lost_output;
    enum syslog_severity severity = has_succeeded                        ? SYSLOG_INFO
                                    : result->outcome == OUTCOME_REFUSED ? SYSLOG_WARNING
                                                                         : SYSLOG_ERROR;
    const char *cause = send_record(severity, receipt, records->log_head);
    say_how_it_failed(records);
    return cause;
}

static const char *send_rotation(const char *policy_name, struct text record, const char *head)
{
    struct text named = {0};
    text_format(&named, QUOTE_JSON, "{\"policy_name\":%s,", policy_name);
    text_append(&named, record.bytes + 1, record.length - 1);
    return send_record(SYSLOG_INFO, named, head);
}

const struct syslog_part syslog_part = {connect_early, open_syslog, send_receipt, send_rotation};
