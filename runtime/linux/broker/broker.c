/* Receiving the program's calls, and answering them with the program's own rights. A file system
 * may take any time, so that is done by a thread, and never in the supervisor's loop. */
#include "runtime/linux/broker/sockets.h"

static struct {
    const struct run *run;
    int listener;
    bool is_killable;
    int own_descriptors; /* 0 if the broker cannot work, and denies all */
    struct seccomp_notif call;
    uint32_t socket_duties;
    const struct file_answers *file_broker;
    uint32_t has_listener, is_answering;
    _Atomic bool is_stopped;
} broker;

bool is_still_waiting(const struct request *request)
{
    return SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request->id) == 0;
}

bool send_answer(const struct request *request, int64_t answer)
{
    struct seccomp_notif_resp response = {
        .id = request->id,
        .val = answer > 0 && answer < ANSWER_CONTINUE ? answer : 0,
        .error = answer < 0 ? (int32_t)answer : 0,
        .flags = answer == ANSWER_CONTINUE ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
    int64_t result = -1; /* ENOENT: the thread no longer waits */
    RETRY_WHILE (result < 0 && result != -ENOENT) {
        result = SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
        if (result == -EINVAL && response.flags) /* before Linux 5.5 no call can continue */
            response = (struct seccomp_notif_resp){.id = request->id, .error = -EPERM};
    }
    return result == 0;
}

static int64_t put_descriptor(const struct request *request, int64_t descriptor, int64_t flags,
                              uint32_t manner, int number)
{
    struct seccomp_notif_addfd addition = {.id = request->id,
                                           .flags = manner,
                                           .srcfd = (uint32_t)descriptor,
                                           .newfd = (uint32_t)number,
                                           .newfd_flags = (uint32_t)flags & O_CLOEXEC};
    return SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
}

int64_t add_descriptor(const struct request *request, int64_t descriptor, int64_t flags)
{
    return put_descriptor(request, descriptor, flags, 0, 0);
}

int64_t replace_descriptor(const struct request *request, int64_t descriptor)
{
    int number = (int)request->arguments[0];
    return put_descriptor(request, descriptor, closing_flag_of(request->thread, number),
                          SECCOMP_ADDFD_FLAG_SETFD, number);
}

/* If the broker is stopped or frozen while it adds a descriptor and answers in one step, the kernel
 * makes the call return 0. So that is done only where a signal could come between two steps. */
int64_t send_descriptor(const struct request *request, int64_t descriptor, int64_t flags,
                        int *number)
{
    int64_t result = request->is_killable
                         ? -EINVAL
                         : put_descriptor(request, descriptor, flags, SECCOMP_ADDFD_FLAG_SEND, 0);
    bool is_sent = result >= 0;
    if (result == -EINVAL) /* as it is before Linux 5.14 */
        result = add_descriptor(request, descriptor, flags);
    *number = (int)result;
    return is_sent ? ANSWER_SENT : result;
}

int64_t answer_with_descriptor(const struct request *request, int64_t descriptor, int64_t flags)
{
    return send_descriptor(request, descriptor, flags, &(int){0});
}

struct numbers list_run(void)
{
    static struct process_list list;
    return list_descendants(&list);
}

/* A socket's peer sees the effective ids. The real ones keep the program from signalling this. */
static bool set_effective_ids(int64_t uid, int64_t gid)
{
    bool are_set = SYS(setresgid, -1, gid, -1) == 0 && SYS(setresuid, -1, uid, -1) == 0;
    protect_launcher(); /* changing ids has undone it */
    return are_set;
}

/* Ids and capabilities are a thread's own. Beyond the program's rights, the broker keeps those to
 * read it and to signal it. */
bool take_program_rights(const struct plan *plan)
{
    const struct identity *user = &plan->user;
    struct capabilities sets = own_capabilities();
    if (user->differs && (SYS(setgroups, user->group_count, user->groups) < 0 ||
                          !set_effective_ids(user->uid, user->gid)))
        return false;
    if (!plan->order->confined && (!user->differs || os_is_privileged(user)))
        return true; /* the program of a gate keeps all that the launcher has */
    sets.effective &=
        program_capabilities(plan) | CAPABILITY(CAP_SYS_PTRACE) | CAPABILITY(CAP_KILL);
    return set_capabilities(sets) == 0;
}

/* It fails if the calling thread was interrupted or killed. */
static bool receive_call(void)
{
    memset(&broker.call, 0, sizeof broker.call);
    return SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_RECV, &broker.call) == 0;
}

/* Returns false once no process has the filter any more. To sleep in receiving is quicker than to
 * poll first, so that is done whenever there is nothing else to wait for. */
static bool await_call(void)
{
    while (has_waits() || !receive_call()) {
        int events = resume_waits(broker.listener);
        if (events && !(events & POLLIN))
            return false;
        if (events && receive_call())
            break;
    }
    return true;
}

static struct request received_request(void)
{
    const struct seccomp_notif *call = &broker.call;
    return (struct request){.plan = broker.run->plan,
                            .caller_group = broker.run->caller_group,
                            .id = call->id,
                            .thread = (int)call->pid,
                            .number = call->data.nr,
                            .arguments = call->data.args,
                            .is_killable = broker.is_killable,
                            .own_descriptors = broker.own_descriptors,
                            .socket_duties = broker.socket_duties,
                            .file_broker = broker.file_broker};
}

static void ready_broker(void)
{
    allow_most_descriptors(); /* it may keep one for each socket and name of the run */
    os_handle descriptors = os_open(OS_HERE, "/proc/self/fd", OPEN_DIRECTORY);
    if (take_program_rights(broker.run->plan) && descriptors > 0 && proc_is_usable())
        broker.own_descriptors = (int)descriptors;
}

static void answer_received_call(void)
{
    struct request request = received_request();
    __atomic_store_n(&broker.is_answering, true, __ATOMIC_SEQ_CST);
    int64_t answer = broker.is_stopped ? -EACCES : answer_request(&request);
    __atomic_store_n(&broker.is_answering, false, __ATOMIC_SEQ_CST);
    if (broker.is_stopped)
        wake_waiters(&broker.is_answering);
    if (answer != ANSWER_SENT)
        send_answer(&request, answer);
}

static void serve_calls(bool has_call)
{
    SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    for (; has_call || await_call(); has_call = false)
        answer_received_call();
    while (has_waits())
        resume_waits(-1);
}

static void be_broker(void)
{
    ready_broker();
    serve_calls(true);
}

void serve_from_start(const struct run *run, const struct file_answers *file_broker)
{
    broker.run = run;
    broker.file_broker = file_broker;
    ready_broker();
    await_change(&broker.has_listener, false, NO_DEADLINE);
    serve_calls(false);
}

void stop_broker(void)
{
    enum { PATIENCE_US = 250000 };
    broker.is_stopped = true;
    await_change(&broker.is_answering, true, os_monotonic_us() + PATIENCE_US);
}

/* Most programs never call on the broker. If there can be no thread, the next call tries again. */
static bool take_first_call(int listener, int events)
{
    (void)listener;
    if (!(events & POLLIN))
        return false;
    if (!receive_call())
        return true;
    if (start_supervisor_thread(be_broker) > 0)
        return false;
    struct request request = received_request();
    send_answer(&request, -EAGAIN);
    return true;
}

void note_listener(int listener, bool killable, uint32_t socket_duties)
{
    broker.listener = listener;
    broker.is_killable = killable;
    broker.socket_duties = socket_duties;
    __atomic_store_n(&broker.has_listener, true, __ATOMIC_SEQ_CST);
    wake_waiters(&broker.has_listener);
}

void start_broker(const struct run *run, struct event_loop *loop)
{
    broker.run = run;
    if (broker.has_listener)
        watch_descriptor(loop, broker.listener, take_first_call);
}
