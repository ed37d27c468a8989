/* The child runs in the host's memory until it executes. So it makes its calls as a launcher does,
 * past libc, errno and whatever the host has put in their place. */
#include "compiler/library/host/spawn.h"

#include "runtime/linux/sys/parcel.h"

#define IN_CHILD __attribute__((no_sanitize("address", "thread")))

enum { STACK_SIZE = 4096 };

/* The child finds this from where its own stack is. */
struct nursery {
    _Alignas(STACK_SIZE) const struct spawning *spawning;
    struct parcel *parcel;
    volatile int64_t result;
    _Alignas(16) char stack[STACK_SIZE - 32];
};

IN_CHILD bool is_image_file(const struct image_file *file)
{
    struct stat status; /* zeroing it all could be a call of memset */
    status.st_nlink = 1;
    status.st_ino = 0;
    status.st_size = 0;
    return SYS(fstat, file->descriptor, &status) == 0 && status.st_nlink == 0 &&
           (uint32_t)status.st_ino == file->inode && status.st_size == file->size;
}

/* Another thread of the host may have forked while the helper's end of the socket was in the host's
 * table. That copy would hide the helper's death. A socket that is made here has no such copy. */
IN_CHILD static void replace_socket(int *socket, struct parcel *parcel)
{
    int ends[2];
    ends[0] = ends[1] = -1;
    if (SYS(socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    parcel->descriptor = ends[0];
    if (SYS(sendmsg, *socket, &parcel->message, MSG_NOSIGNAL) == 1)
        *socket = ends[1];
}

int receive_successor(int socket)
{
    char byte = 0;
    struct parcel parcel;
    address_parcel(&parcel, &byte, 1);
    int64_t length = SYS(recvmsg, socket, &parcel.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (length <= 0)
        return length ? (int)length : -EAGAIN;
    return parcel.descriptor < 0 ? -EMFILE : parcel.descriptor;
}

/* Returns a number for this file that is not about to be overwritten. */
IN_CHILD static int64_t out_of_the_way(int descriptor, int count)
{
    return descriptor < count ? SYS(fcntl, descriptor, F_DUPFD_CLOEXEC, count) : descriptor;
}

IN_CHILD static int64_t arrange_descriptors(int *descriptors, int count)
{
    int64_t result = 0;
    for (int i = 0; i < count && result >= 0; i++)
        if (descriptors[i] >= 0)
            descriptors[i] = (int)(result = out_of_the_way(descriptors[i], count));
    for (int i = 0; i < count && result >= 0; i++) {
        if (descriptors[i] >= 0)
            result = SYS(dup3, descriptors[i], i, 0);
        else
            SYS(close, i);
    }
    return result;
}

/* Valgrind can execute a file that has no name only in this way. */
IN_CHILD static void execute_through_proc(int64_t image, const struct spawning *spawning)
{
    static const char start[] = "/proc/self/fd/";
    char path[sizeof start + 10], *cursor = path + sizeof path;
    *--cursor = '\0';
    for (; image > 0; image /= 10)
        *--cursor = (char)('0' + image % 10);
    for (size_t left = sizeof start - 1; left > 0;)
        *(volatile char *)--cursor = start[--left]; /* and so no call of memcpy */
    SYS(execve, cursor, spawning->words, spawning->environment);
}

/* Only here, in a table of its own, can no other thread replace the image once it is checked. */
IN_CHILD static int64_t execute(const struct spawning *spawning, struct parcel *parcel)
{
    if (!is_image_file(&spawning->image))
        return -EBADF;
    replace_socket(&spawning->descriptors[spawning->count - 1], parcel);
    int64_t image = out_of_the_way(spawning->image.descriptor, spawning->count);
    int64_t result =
        image < 0 ? image : arrange_descriptors(spawning->descriptors, spawning->count);
    if (result >= 0 && spawning->directory)
        result = SYS(chdir, spawning->directory);
    if (result < 0)
        return result;
    result = SYS(execveat, image, "", spawning->words, spawning->environment, AT_EMPTY_PATH);
    if (result == -ENOENT)
        execute_through_proc(image, spawning);
    return result;
}

IN_CHILD static void become_helper(void)
{
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    struct nursery *nursery = (struct nursery *)(frame - frame % STACK_SIZE);
    nursery->result = execute(nursery->spawning, nursery->parcel);
}

/* No handler of the host may run in the child, or libc's own, which pthread_sigmask leaves out. */
IN_CHILD int spawn_helper(const struct spawning *spawning, int *child)
{
    struct nursery nursery;
    uint64_t all = UINT64_MAX, mask = 0;
    char byte = 0;
    struct parcel parcel;
    address_parcel(&parcel, &byte, 1);
    nursery.spawning = spawning;
    nursery.parcel = &parcel;
    nursery.result = 0;
    SYS(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    int64_t id = clone_on_stack(CALL_clone, CALL_exit, CLONE_VM | CLONE_VFORK | SIGCHLD,
                                nursery.stack + sizeof nursery.stack, NULL, become_helper);
    SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    *child = id < 0 ? 0 : (int)id;
    return (int)-(id < 0 ? id : nursery.result);
}
