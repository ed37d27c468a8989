/* Receiving the program's calls, and answering them with the program's own rights. */
#include "runtime/linux/broker/broker.h"

static struct {
    struct launch *launch;
    int listener;
    bool is_killable;
    bool is_prepared;
    int own_descriptors; /* 0 if the broker cannot work, and denies all */
    struct capabilities own_capabilities;
    struct text path;
} broker;

bool is_still_waiting(const struct request *request)
{
    return SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request->id) == 0;
}

void send_answer(const struct request *request, int64_t answer)
{
    struct seccomp_notif_resp response = {
        .id = request->id,
        .val = answer > 0 && answer < ANSWER_CONTINUE ? answer : 0,
        .error = answer < 0 ? (int32_t)answer : 0,
        .flags = answer == ANSWER_CONTINUE ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
    int64_t result = -1; /* ENOENT: the thread no longer waits */
    for (int attempt = 0; attempt < ATTEMPTS && result < 0 && result != -ENOENT; attempt++) {
        result = SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
        if (result == -EINVAL && response.flags) /* before Linux 5.5 no call can continue */
            response = (struct seccomp_notif_resp){.id = request->id, .error = -EPERM};
    }
}

const char *proc_path(int thread, const char *name, int descriptor)
{
    broker.path.length = 0;
    text_format(&broker.path, QUOTE_NOTHING, descriptor < 0 ? "/proc/%d/%s" : "/proc/%d/%s/%d",
                thread, name, descriptor);
    return broker.path.bytes;
}

int64_t status_number(int thread, const char *label)
{
    char status[512] = "";
    int64_t result = read_small_file(proc_path(thread, "status", -1), status, sizeof status);
    /* The kernel escapes any newline in the thread's name, so no line can be forged. */
    for (const char *line = strchr(status, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *digits = after_prefix(line + 1, label);
        if (digits)
            return read_decimal(&digits);
    }
    return result == -ENOENT ? -ESRCH : -EPERM;
}

int64_t read_memory(const struct request *request, uint64_t address, void *bytes, size_t length)
{
    struct iovec here = {(uintptr_t)bytes, length}, there = {address, length};
    int64_t got = SYS(process_vm_readv, request->thread, &here, 1, &there, 1, 0);
    if (got < 0 && got != -EFAULT) { /* this goes by the file-system ids, which are the program's */
        os_handle memory = os_open(OS_HERE, proc_path(request->thread, "mem", -1), OPEN_READ);
        if (memory < 0)
            return -EPERM;
        got = os_read_at(memory, bytes, length, (int64_t)address);
        os_close(memory);
    }
    return got == (int64_t)length ? 0 : -EFAULT;
}

int64_t read_string(const struct request *request, uint64_t address, char *string, size_t size)
{
    enum { PIECE = 256 }; /* aligned pieces never cross into a page that may be unmapped */
    for (size_t have = 0; have < size;) {
        size_t piece = PIECE - (address + have) % PIECE;
        size_t end = have + piece < size ? have + piece : size;
        int64_t result = read_memory(request, address + have, string + have, end - have);
        if (result < 0)
            return result;
        for (; have < end; have++)
            if (!string[have])
                return 0;
    }
    return -ENAMETOOLONG;
}

/* The kernel forgets two settings whenever these ids change. */
static bool set_file_ids(int64_t uid, int64_t gid)
{
    int death_signal = 0;
    SYS(prctl, PR_GET_PDEATHSIG, &death_signal);
    SYS(setfsgid, gid);
    SYS(setfsuid, uid);
    SYS(prctl, PR_SET_DUMPABLE, 0);
    SYS(prctl, PR_SET_PDEATHSIG, death_signal);
    return SYS(setfsgid, -1) == gid && SYS(setfsuid, -1) == uid;
}

/* Beyond the program's rights, the supervisor keeps those to read it and to end it. */
static bool take_program_rights(const struct launch *launch)
{
    const struct identity *user = &launch->user;
    struct capabilities sets = broker.own_capabilities = own_capabilities();
    if (user->differs && (SYS(setgroups, user->group_count, user->groups) < 0 ||
                          !set_file_ids(user->uid, user->gid)))
        return false;
    sets.effective &=
        program_capabilities(launch) | CAPABILITY(CAP_SYS_PTRACE) | CAPABILITY(CAP_KILL);
    return set_capabilities(sets) == 0;
}

/* Most programs never call on the broker, so this waits for the first that does. */
static void prepare_broker(void)
{
    broker.is_prepared = true;
    SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    os_handle descriptors = os_open(OS_HERE, "/proc/self/fd", OPEN_DIRECTORY);
    if (take_program_rights(broker.launch) && descriptors > 0 && proc_is_usable())
        broker.own_descriptors = (int)descriptors;
}

static bool serve_request(void)
{
    struct seccomp_notif call = {0};
    if (!broker.is_prepared)
        prepare_broker();
    if (SYS(ioctl, broker.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return true; /* the thread was interrupted or killed */
    struct request request = {broker.launch,         call.id,        (int)call.pid,
                              call.data.nr,          call.data.args, broker.is_killable,
                              broker.own_descriptors};
    int64_t answer = answer_request(&request);
    if (answer != ANSWER_SENT)
        send_answer(&request, answer);
    return true;
}

void start_broker(struct launch *launch, int listener, bool killable)
{
    broker.launch = launch;
    broker.listener = listener;
    broker.is_killable = killable;
    serve_while_waiting(listener, serve_request);
}

void stop_broker(void)
{
    if (!broker.is_prepared)
        return;
    if (broker.launch->user.differs)
        set_file_ids(0, SYS0(getgid));
    set_capabilities(broker.own_capabilities);
}
