/* stalled_fs DIRECTORY COMMAND... runs a command in a mount namespace of its own, where DIRECTORY
 * is an empty file system that takes each chmod and never answers it. Exits as the command does, or
 * with 126 if there can be no such mount. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void answer(int device, uint64_t unique, int error, void *body, size_t size)
{
    struct fuse_out_header header = {(uint32_t)(sizeof header + size), -error, unique};
    struct iovec parts[] = {{&header, sizeof header}, {body, size}};
    if (writev(device, parts, 2) < 0)
        perror("stalled_fs");
}

static void serve(int device)
{
    static union {
        struct fuse_in_header header;
        char bytes[1 << 18];
    } request;
    struct fuse_init_out greeting = {.major = FUSE_KERNEL_VERSION, .minor = 26, .max_write = 4096};
    struct fuse_attr_out root = {.attr = {.ino = FUSE_ROOT_ID, .mode = S_IFDIR | 0755, .nlink = 2}};
    while (read(device, &request, sizeof request) > 0) {
        uint32_t operation = request.header.opcode;
        if (operation == FUSE_INIT)
            answer(device, request.header.unique, 0, &greeting, sizeof greeting);
        else if (operation == FUSE_GETATTR)
            answer(device, request.header.unique, 0, &root, sizeof root);
        else if (operation == FUSE_SETATTR)
            dprintf(1, "stalled\n");
        else if (operation != FUSE_INTERRUPT)
            answer(device, request.header.unique, ENOSYS, NULL, 0);
    }
}

int main(int argc, char **argv)
{
    char options[64];
    int device = open("/dev/fuse", O_RDWR | O_CLOEXEC), status = 0;
    snprintf(options, sizeof options, "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
    if (argc < 3 || device < 0 || unshare(CLONE_NEWNS) != 0 ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("stalled", argv[1], "fuse", 0, options) != 0)
        return 126;
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(device);
        return 0;
    }
    close(device);
    pid_t command = fork();
    if (command == 0)
        _exit(execvp(argv[2], argv + 2) ? 127 : 0);
    waitpid(command, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
