/* The run's own System V objects, where it has no IPC namespace. The broker makes each under a
 * random key, for which the program's key stands. An id is the run's only while that key still
 * leads to it, so one that the kernel has given out again never is. */
#include "runtime/linux/broker/broker.h"

enum object_kind { NO_OBJECT, MEMORY_SEGMENT, SEMAPHORE_SET, MESSAGE_QUEUE };

struct object {
    enum object_kind kind;
    int key, real_key; /* both IPC_PRIVATE once a segment is removed but still attached */
    int id;
};

/* The host's supply is shared, and by default it has 4096 segments. */
enum { MOST_OBJECTS = 2048 };

static struct {
    struct object objects[MOST_OBJECTS];
    size_t count; /* of those that have ever been in use */
    int64_t owner;
    bool has_ended;
} system_v;

#define FOR_EACH_OBJECT(object)                                                                \
    for (struct object *object = system_v.objects; object < system_v.objects + system_v.count; \
         object++)

/* The three kinds have the same calls, but for an argument more or less. */
static int64_t get_object(enum object_kind kind, int key, uint64_t size, uint64_t flags)
{
    return kind == MEMORY_SEGMENT  ? SYS(shmget, key, size, flags)
           : kind == SEMAPHORE_SET ? SYS(semget, key, size, flags)
                                   : SYS(msgget, key, flags);
}

static int64_t control_object(enum object_kind kind, int64_t id, int command, void *buffer)
{
    return kind == MEMORY_SEGMENT  ? SYS(shmctl, id, command, buffer)
           : kind == SEMAPHORE_SET ? SYS(semctl, id, 0, command, buffer)
                                   : SYS(msgctl, id, command, buffer);
}

/* An object that passed for gone would be left on the host. */
static int64_t id_by_key(const struct object *object)
{
    int64_t id = -1;
    RETRY_WHILE (id < 0 && id != -ENOENT)
        id = get_object(object->kind, object->real_key, 0, 0);
    return id;
}

/* A removed segment has no key, and is known by its maker. */
static bool still_exists(struct object *object)
{
    struct shmid_ds status = {0};
    bool exists = object->real_key ? id_by_key(object) == object->id
                                   : SYS(shmctl, object->id, IPC_STAT, &status) == 0 &&
                                         status.shm_cpid == SYS0(getpid);
    if (!exists)
        object->kind = NO_OBJECT;
    return exists;
}

static struct object *find_free_object(void)
{
    FOR_EACH_OBJECT (object)
        if (!object->kind || (!object->real_key && !still_exists(object)))
            return object;
    return system_v.count < MOST_OBJECTS ? &system_v.objects[system_v.count++] : NULL;
}

/* The key is noted first, so that the object is found even if this process is killed at once. */
static int64_t make_object(enum object_kind kind, int key, uint64_t size, uint64_t flags)
{
    struct object *object = find_free_object();
    if (!object)
        return -ENOSPC;
    system_v.owner = SYS0(geteuid);
    int64_t id = -EEXIST;
    RETRY_WHILE (id == -EEXIST) {
        int random = 0;
        os_random(&random, sizeof random);
        *object = (struct object){kind, key, random | 1, -1};
        id = get_object(kind, object->real_key, size, (flags & ~077U) | IPC_CREAT | IPC_EXCL);
    }
    object->id = (int)id;
    if (id < 0)
        object->kind = NO_OBJECT;
    else if (__atomic_load_n(&system_v.has_ended, __ATOMIC_SEQ_CST))
        control_object(kind, id, IPC_RMID, NULL);
    return id;
}

static int64_t answer_get(const struct request *request, enum object_kind kind)
{
    int key = (int)request->arguments[0];
    uint64_t size = request->arguments[1];
    uint64_t flags = request->arguments[kind == MESSAGE_QUEUE ? 1 : 2];
    FOR_EACH_OBJECT (object)
        if (key != IPC_PRIVATE && object->kind == kind && object->key == key &&
            still_exists(object))
            return flags & IPC_CREAT && flags & IPC_EXCL
                       ? -EEXIST
                       : get_object(kind, object->real_key, size, flags & ~(uint64_t)IPC_CREAT);
    if (key != IPC_PRIVATE && !(flags & IPC_CREAT))
        return -ENOENT;
    return is_still_waiting(request) ? make_object(kind, key, size, flags) : -EINTR;
}

static struct object *find_own_object(const struct request *request, enum object_kind kind)
{
    FOR_EACH_OBJECT (object)
        if (object->kind == kind && object->id == (int)request->arguments[0] &&
            still_exists(object))
            return object;
    return NULL;
}

/* A segment can still be attached by its id until the last process has detached it. */
static int64_t remove_object(struct object *object)
{
    int64_t result = control_object(object->kind, object->id, IPC_RMID, NULL);
    if (result == 0 && object->kind == MEMORY_SEGMENT)
        object->key = object->real_key = IPC_PRIVATE;
    else if (result == 0)
        object->kind = NO_OBJECT;
    return result;
}

/* The object is neither given away nor opened to other users. */
static int64_t set_object(const struct request *request, const struct object *object,
                          uint64_t address)
{
    struct {
        struct ipc_perm permissions;
        uint64_t rest_of_queue[9]; /* only a queue has more to set */
    } status = {0};
    int64_t result =
        read_memory(request, address, &status,
                    object->kind == MESSAGE_QUEUE ? sizeof status : sizeof status.permissions);
    if (result < 0)
        return result;
    if (status.permissions.uid != system_v.owner || !is_still_waiting(request))
        return -EPERM;
    status.permissions.mode &= 0700;
    return control_object(object->kind, object->id, IPC_SET, &status);
}

/* The call's own result would be the highest index that anybody uses. */
static int64_t tell_limits(const struct request *request, enum object_kind kind, uint64_t address)
{
    static const uint8_t sizes[] = {
        [MEMORY_SEGMENT] = 72, [SEMAPHORE_SET] = 40, [MESSAGE_QUEUE] = 32};
    uint64_t limits[9] = {0};
    int64_t result = control_object(kind, 0, IPC_INFO, limits);
    if (result >= 0)
        result = write_memory(request, address, limits, sizes[kind]);
    return result < 0 ? result : 0;
}

/* The commands that are left out count all of the host's objects, or take an index for an id. */
static bool concerns_one_object(enum object_kind kind, int command)
{
    return command == IPC_STAT ||
           (kind == MEMORY_SEGMENT && (command == SHM_LOCK || command == SHM_UNLOCK)) ||
           (kind == SEMAPHORE_SET && command >= GETPID && command <= SETALL);
}

static int64_t answer_control(const struct request *request, enum object_kind kind)
{
    const uint64_t *values = request->arguments + (kind == SEMAPHORE_SET ? 2 : 1);
    int command = (int)values[0];
    if (command == IPC_INFO)
        return tell_limits(request, kind, values[1]);
    struct object *object = find_own_object(request, kind);
    if (!object)
        return -EINVAL;
    if (command == IPC_RMID)
        return is_still_waiting(request) ? remove_object(object) : -EINTR;
    if (command == IPC_SET)
        return set_object(request, object, values[1]);
    return concerns_one_object(kind, command) ? ANSWER_CONTINUE : -EINVAL;
}

static enum object_kind kind_of_call(int call)
{
    if (call == CALL_shmget || call == CALL_shmctl || call == CALL_shmat)
        return MEMORY_SEGMENT;
    if (call == CALL_msgget || call == CALL_msgctl || call == CALL_msgsnd || call == CALL_msgrcv)
        return MESSAGE_QUEUE;
    return SEMAPHORE_SET;
}

int64_t answer_system_v_call(const struct request *request)
{
    int call = request->number;
    enum object_kind kind = kind_of_call(call);
    if (call == CALL_shmget || call == CALL_semget || call == CALL_msgget)
        return answer_get(request, kind);
    if (call == CALL_shmctl || call == CALL_semctl || call == CALL_msgctl)
        return answer_control(request, kind);
    return find_own_object(request, kind) ? ANSWER_CONTINUE : -EINVAL;
}

/* In a container even root may remove only its own objects, so it takes the id of exec.user. */
void remove_system_v_objects(void)
{
    __atomic_store_n(&system_v.has_ended, true, __ATOMIC_SEQ_CST);
    if (system_v.count == 0)
        return;
    int64_t own_id = SYS0(geteuid);
    SYS(setresuid, -1, system_v.owner, -1);
    protect_launcher(); /* changing ids undoes it */
    FOR_EACH_OBJECT (object) {
        struct object last = *object; /* the broker may still be running */
        int64_t id = last.kind && last.real_key ? id_by_key(&last) : -1;
        bool is_own = id >= 0 && (id == last.id || last.id < 0);
        int64_t result = is_own ? control_object(last.kind, id, IPC_RMID, NULL) : 0;
        if (result < 0)
            say("cannot remove a System V object of the run: %s", os_error_text(result));
    }
    SYS(setresuid, -1, own_id, -1);
    protect_launcher();
}
