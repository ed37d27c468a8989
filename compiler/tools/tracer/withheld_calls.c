/* Calls that name no file, and fail only because the program is confined. */
#include "compiler/tools/tracer/calls.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    unsigned number;
    const char *words;
} powers_of_root[] = {
    {SYS_setuid, "a change of user"},         {SYS_setreuid, "a change of user"},
    {SYS_setresuid, "a change of user"},      {SYS_setgid, "a change of group"},
    {SYS_setregid, "a change of group"},      {SYS_setresgid, "a change of group"},
    {SYS_setgroups, "a change of group"},     {SYS_sethostname, "renaming the host"},
    {SYS_clock_settime, "setting the clock"}, {SYS_settimeofday, "setting the clock"},
};

static const char *power_of_root(uint64_t number)
{
    for (size_t i = 0; i < COUNT_OF(powers_of_root); i++)
        if (powers_of_root[i].number == number)
            return powers_of_root[i].words;
    return NULL;
}

bool takes_power_of_root(unsigned number)
{
    return power_of_root(number) != NULL;
}

static bool makes_device(const struct traced_call *call)
{
    const struct call_rule *rule = row_of_call(call->number);
    if (rule->rule != RULE_MODE || rule->use != USE_CREATE)
        return false;
    mode_t mode = (mode_t)call->arguments[argument_index(rule->arguments, 'm')];
    return S_ISCHR(mode) || S_ISBLK(mode);
}

static bool runs_as_root(const struct tracee *tracee)
{
    struct str status = thread_file(tracee->arena, tracee->thread, "status");
    return str_starts_with(status_field(status, "Uid:"), "0\t0\t");
}

const char *used_power(const struct tracee *tracee, const struct traced_call *call)
{
    uint64_t number = call->number;
    bool sets_user = number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid;
    return sets_user && tracee->observer->is_learning && geteuid() == 0 && !runs_as_root(tracee)
               ? power_of_root(number)
               : NULL;
}

static bool host_has_key(uint64_t number, key_t key)
{
    return (number == SYS_shmget   ? shmget(key, 0, 0)
            : number == SYS_semget ? semget(key, 0, 0)
                                   : msgget(key, 0)) >= 0;
}

static bool host_has_id(uint64_t number, int id)
{
    union {
        struct shmid_ds memory;
        struct msqid_ds queue;
        struct semid_ds semaphores;
    } status;
    if (number == SYS_shmat || number == SYS_shmctl)
        return shmctl(id, IPC_STAT, &status.memory) == 0;
    if (number == SYS_msgsnd || number == SYS_msgrcv || number == SYS_msgctl)
        return msgctl(id, IPC_STAT, &status.queue) == 0;
    return semctl(id, 0, IPC_STAT, &status.semaphores) == 0;
}

/* To the program, another's object seems not to exist. */
static bool misses_object_of_host(const struct traced_call *call, int error)
{
    uint64_t number = call->number;
    if (number == SYS_shmget || number == SYS_semget || number == SYS_msgget)
        return error == ENOENT && host_has_key(number, (key_t)call->arguments[0]);
    return (error == EINVAL || error == EACCES) && host_has_id(number, (int)call->arguments[0]);
}

static bool types_into_terminal(const struct traced_call *call)
{
    uint32_t command = (uint32_t)call->arguments[1];
    return command == TIOCSTI || command == TIOCLINUX || command == TIOCSETD;
}

/* In a user namespace, an id that is not mapped is invalid. */
const char *withheld_call(const struct tracee *tracee, const struct traced_call *call, int error)
{
    enum rule rule = row_of_call(call->number)->rule;
    if (rule == RULE_SYSTEM_V)
        return misses_object_of_host(call, error) ? "a System V object of another process" : NULL;
    if (rule == RULE_IOCTL)
        return error == EPERM && types_into_terminal(call) ? "typing into the terminal" : NULL;
    if (error != EPERM && error != EACCES && error != EINVAL)
        return NULL;
    const char *power = makes_device(call) ? "making a device" : power_of_root(call->number);
    return power && runs_as_root(tracee) ? power : NULL;
}
