/* Uses the places that a run has of its own, as a program would. With no launcher it touches only
 * the names and keys that its arguments give.
 *
 *     private_places STEP NAME KEY     takes a step, and prints "ok" or the line that failed
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __aarch64__
enum { MUSL_FLAG = 0400000 }; /* O_LARGEFILE */
#else
enum { MUSL_FLAG = 0100000 };
#endif

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define FAILS(call, error) EXPECT((long)(call) == -1 && errno == (error))

static const char *name;
static key_t key;
static char **more;

static void expect(bool holds, int line, const char *text)
{
    if (holds)
        return;
    dprintf(1, "line %d: %s (%s)\n", line, text, strerrorname_np(errno));
    _exit(1);
}

static void finish(pid_t child)
{
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void in_child(void (*step)(void))
{
    pid_t child = fork();
    if (child == 0) {
        step();
        _exit(0);
    }
    finish(child);
}

/* Returns false if the input has ended. */
static bool await_input(void)
{
    char byte;
    return read(0, &byte, 1) > 0;
}

static mode_t mode_of(int file)
{
    struct stat status;
    EXPECT(fstat(file, &status) == 0);
    return status.st_mode & 07777;
}

static bool holds(int file, const char *text)
{
    char found[64] = "";
    return pread(file, found, sizeof found - 1, 0) >= 0 && strcmp(found, text) == 0;
}

static int number_after(int index)
{
    return (int)strtol(more[index], NULL, 10);
}

static void read_memory_by_name(void)
{
    int file = shm_open(name, O_RDONLY, 0);
    EXPECT(holds(file, "one") && fcntl(file, F_GETFD) == FD_CLOEXEC);
    FAILS(write(file, "x", 1), EBADF);
    FAILS(flock(file, LOCK_EX | LOCK_NB), EWOULDBLOCK);
    EXPECT(write(shm_open(name, O_WRONLY, 0), "two", 3) == 3);
}

static void use_memory(void)
{
    umask(027);
    FAILS(shm_open(name, O_RDWR, 0), ENOENT);
    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0666);
    EXPECT(write(file, "one", 3) == 3 && mode_of(file) == 0640 && flock(file, LOCK_EX) == 0);
    FAILS(shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600), EEXIST);
    const char *mapped = mmap(NULL, 3, PROT_READ, MAP_SHARED, file, 0);
    in_child(read_memory_by_name);
    EXPECT(mapped != MAP_FAILED && strcmp(mapped, "two") == 0);
    EXPECT(holds(shm_open(name, O_RDWR | O_CREAT | O_TRUNC, 0600), "") && holds(file, ""));
    EXPECT(fchmod(file, 0400) == 0 && ftruncate(file, 4096) == 0);
    if (geteuid() != 0)
        FAILS(shm_open(name, O_RDWR, 0), EACCES);
    EXPECT(shm_unlink(name) == 0);
    FAILS(shm_unlink(name), ENOENT);
    EXPECT(write(shm_open(name, O_RDWR | O_CREAT, 0), "x", 1) == 1 && shm_unlink(name) == 0);
}

static void use_longest_name(void)
{
    char longest[256] = "";
    memset(longest, 'n', sizeof longest - 1);
    memcpy(longest, name, strlen(name));
    EXPECT(shm_open(longest, O_RDWR | O_CREAT, 0600) >= 0 && shm_unlink(longest) == 0);
}

static void post_by_name(void)
{
    sem_t *semaphore = sem_open(name, 0);
    EXPECT(semaphore != SEM_FAILED && sem_post(semaphore) == 0);
}

static void use_semaphore(void)
{
    int value = 0;
    sem_t *semaphore = sem_open(name, O_CREAT | O_EXCL, 0600, 1);
    EXPECT(semaphore != SEM_FAILED && sem_close(semaphore) == 0);
    EXPECT(sem_open(name, O_CREAT | O_EXCL, 0600, 0) == SEM_FAILED && errno == EEXIST);
    in_child(post_by_name);
    EXPECT(sem_getvalue(sem_open(name, O_CREAT, 0600, 0), &value) == 0 && value == 2);
    EXPECT(sem_unlink(name) == 0 && sem_open(name, 0) == SEM_FAILED && errno == ENOENT);
}

static void use_tmpfile(void)
{
    FILE *stream = tmpfile();
    EXPECT(stream != NULL);
    int file = fileno(stream);
    EXPECT(write(file, "text", 4) == 4 && ftruncate(file, 2) == 0 && holds(file, "te"));
    EXPECT(mode_of(file) == 0600 && fchmod(file, 0640) == 0 && mode_of(file) == 0640);
}

static void keep_files_unnamed(void)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/tmp/%s", name);
    EXPECT(open(path, O_RDWR | O_CREAT | O_EXCL, 0600) < 0);
    EXPECT(open(path, O_RDWR | O_CREAT | O_EXCL | MUSL_FLAG, 0600) < 0);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", open("/tmp", O_TMPFILE | O_WRONLY, 0600));
    EXPECT(access(path, W_OK) == 0 &&
           linkat(AT_FDCWD, path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) < 0);
    int file = open("/tmp/tmpfile_AbCdEf", O_RDWR | O_CREAT | O_EXCL | MUSL_FLAG, 0600);
    EXPECT(write(file, "musl", 4) == 4 && access("/tmp/tmpfile_AbCdEf", F_OK) < 0);
}

static void use_terminal(void)
{
    char answer[16] = "";
    int master, slave;
    pid_t child = forkpty(&master, NULL, NULL, NULL);
    if (child == 0) {
        int terminal = open("/dev/tty", O_RDWR);
        _exit(tcgetsid(0) != getpid() || write(terminal, "hello", 5) != 5);
    }
    EXPECT(child > 0 && read(master, answer, sizeof answer) == 5 && strcmp(answer, "hello") == 0);
    finish(child);
    EXPECT(openpty(&master, &slave, NULL, NULL, NULL) == 0 && close(slave) == 0);
    EXPECT(read(master, answer, 1) < 0); /* nobody else holds the slave open */
    EXPECT(isatty(open(ptsname(master), O_RDWR | O_NOCTTY)));
}

static void use_only_own_terminal(void)
{
    use_terminal();
    EXPECT(open("/dev/tty", O_RDWR) < 0);
}

static void *wait_forever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static void name_threads(void)
{
    char path[64];
    EXPECT(pthread_setname_np(start_thread(wait_forever), "worker") == 0);
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", getpid());
    EXPECT(write(open(path, O_WRONLY | O_CLOEXEC | MUSL_FLAG), "musl", 4) == 4);
    EXPECT(prctl(PR_GET_NAME, path) == 0 && strcmp(path, "musl") == 0);
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", getppid());
    EXPECT(write(open(path, O_RDWR), "x", 1) < 0);
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/../../../%d/comm", getpid(), getppid());
    EXPECT(write(open(path, O_RDWR), "x", 1) < 0);
}

struct message {
    long type;
    char text[8];
};

static void use_objects_by_key(void)
{
    char *memory = shmat(shmget(key, 0, 0), NULL, 0);
    EXPECT((long)memory != -1);
    memory[0] = 'x';
    EXPECT(semop(semget(key, 0, 0), &(struct sembuf){1, 3, 0}, 1) == 0);
    EXPECT(msgsnd(msgget(key, 0), &(struct message){1, "hello"}, 8, 0) == 0);
}

static void use_system_v(void)
{
    struct message message;
    FAILS(shmget(key, 4096, 0600), ENOENT);
    int segment = shmget(key, 4096, IPC_CREAT | IPC_EXCL | 0600);
    int set = semget(key, 2, IPC_CREAT | 0600), queue = msgget(key, IPC_CREAT | 0600);
    FAILS(shmget(key, 4096, IPC_CREAT | IPC_EXCL | 0600), EEXIST);
    FAILS(shmget(key, 8192, 0600), EINVAL);
    EXPECT(semget(key, 2, IPC_CREAT | 0600) == set && semget(IPC_PRIVATE, 1, 0600) != set);
    in_child(use_objects_by_key);
    const char *memory = shmat(segment, NULL, 0);
    EXPECT((long)memory != -1 && memory[0] == 'x' && semctl(set, 1, GETVAL) == 3);
    EXPECT(msgrcv(queue, &message, 8, 0, 0) == 8 && strcmp(message.text, "hello") == 0);
    EXPECT(shmctl(segment, IPC_RMID, NULL) == 0 && semctl(set, 0, IPC_RMID) == 0);
    FAILS(shmget(key, 0, 0), ENOENT);
    FAILS(semctl(set, 0, GETVAL), EINVAL);
    EXPECT(shmdt(shmat(segment, NULL, 0)) == 0 && shmdt(memory) == 0);
    FAILS(shmat(segment, NULL, 0), EINVAL);
    struct seminfo limits = {0};
    EXPECT(semctl(0, 0, IPC_INFO, &limits) >= 0 && limits.semvmx == 32767);
}

/* The kernel raises the ids each time that it has gone through 64 places, so most are kept filled.
 * This is for an IPC namespace that the test has made. */
static void use_up_small_ids(void)
{
    for (int filled = 0; filled < 42; filled++)
        EXPECT(msgget(IPC_PRIVATE, 0600) >= 0);
    for (int id = 0; id < 1 << 30;)
        EXPECT(msgctl(id = msgget(IPC_PRIVATE, 0600), IPC_RMID, NULL) == 0);
}

static void use_large_id(void)
{
    int queue = msgget(key, IPC_CREAT | IPC_EXCL | 0600);
    EXPECT(queue >= 1 << 30 && msgctl(queue, IPC_RMID, NULL) == 0);
}

static void use_up_objects(void)
{
    for (int i = 0; i < number_after(0); i++)
        EXPECT(semget(IPC_PRIVATE, 1, 0600) >= 0);
    EXPECT(semget(IPC_PRIVATE, 1, 0600) < 0 && errno == ENOSPC);
}

/* On the broker's route the objects are among the host's. */
static void keep_objects_closed(void)
{
    struct msqid_ds status;
    int queue = msgget(key, IPC_CREAT | 0666);
    EXPECT(msgctl(queue, IPC_STAT, &status) == 0 && status.msg_perm.mode == 0600);
    status.msg_perm.mode = 0466;
    status.msg_qbytes = 100;
    EXPECT(msgctl(queue, IPC_SET, &status) == 0 && msgctl(queue, IPC_STAT, &status) == 0);
    EXPECT(status.msg_perm.mode == 0400 && status.msg_qbytes == 100);
    status.msg_perm.uid++;
    FAILS(msgctl(queue, IPC_SET, &status), EPERM);
}

static void await_sigio(bool by_ioctl, pid_t owner)
{
    int pair[2], on = 1, off = 0;
    sigset_t sigio;
    EXPECT(sigemptyset(&sigio) == 0 && sigaddset(&sigio, SIGIO) == 0);
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    EXPECT((by_ioctl ? ioctl(pair[0], FIOASYNC, &on) : fcntl(pair[0], F_SETFL, O_ASYNC)) == 0);
    EXPECT(fcntl(pair[0], F_SETOWN, owner) == 0 && write(pair[1], "x", 1) == 1);
    EXPECT(sigtimedwait(&sigio, NULL, &(struct timespec){10, 0}) == SIGIO);
    EXPECT(ioctl(pair[0], FIOASYNC, &off) == 0 && !(fcntl(pair[0], F_GETFL) & O_ASYNC));
    EXPECT(fcntl(pair[0], F_SETOWN, 0) == 0);
}

static void block_sigio(void)
{
    sigset_t sigio;
    EXPECT(sigemptyset(&sigio) == 0 && sigaddset(&sigio, SIGIO) == 0);
    EXPECT(pthread_sigmask(SIG_BLOCK, &sigio, NULL) == 0);
}

static void use_sigio(void)
{
    block_sigio();
    await_sigio(true, getpid());
    EXPECT(setpgid(0, 0) == 0);
    await_sigio(false, -getpid());
}

static void use_sigio_with_threads(void)
{
    block_sigio();
    start_thread(wait_forever);
    await_sigio(true, getpid());
    await_sigio(false, getpid());
}

/* Below Landlock 6, on a terminal, and with no way to copy a descriptor. */
static void be_refused_sigio(void)
{
    int ends[2], on = 1, off = 0;
    EXPECT(pipe(ends) == 0);
    FAILS(fcntl(0, F_SETFL, O_ASYNC), EPERM);
    FAILS(ioctl(0, FIOASYNC, &on), EPERM);
    EXPECT(ioctl(0, FIOASYNC, &off) == 0 && !(fcntl(0, F_GETFL) & O_ASYNC));
    FAILS(fcntl(ends[0], F_SETOWN, getppid()), EPERM);
    FAILS(fcntl(ends[0], F_SETOWN, -getpgrp()), EPERM);
    EXPECT(ioctl(ends[0], FIOASYNC, &on) == 0);
    if (*more)
        start_thread(wait_forever);
    else if (syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0) == 0)
        _exit(0);
    FAILS(ioctl(ends[1], FIOASYNC, &on), EPERM);
}

static void use_all(void)
{
    void (*const steps[])(void) = {use_memory,   use_longest_name, use_semaphore,
                                   use_terminal, use_system_v,     use_sigio};
    in_child(name_threads);
    EXPECT(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0); /* as agents that hold keys do */
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        in_child(steps[i]);
}

/* Prints the ids and the terminal, and keeps them until its input ends. */
static void hold(void)
{
    int master, slave, file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0666);
    int flags = IPC_CREAT | IPC_EXCL | 0666;
    int ids[] = {shmget(key, (size_t)key % 100000 + 1, flags), semget(key, 1, flags),
                 msgget(key, flags)};
    EXPECT(write(file, "held", 4) == 4 && sem_open(name, O_CREAT | O_EXCL, 0666, 7) != SEM_FAILED);
    EXPECT(ids[0] >= 0 && ids[1] >= 0 && ids[2] >= 0);
    EXPECT(openpty(&master, &slave, NULL, NULL, NULL) == 0);
    dprintf(1, "%d %d %d %s\n", ids[0], ids[1], ids[2], ptsname(master));
    await_input();
    int value = 0;
    EXPECT(holds(shm_open(name, O_RDONLY, 0), "held"));
    EXPECT(sem_getvalue(sem_open(name, 0), &value) == 0 && value == 7);
    EXPECT(shmget(key, 0, 0) == ids[0] && semget(key, 0, 0) == ids[1] && msgget(key, 0) == ids[2]);
}

/* Takes what `hold` has printed. */
static void miss_held_objects(void)
{
    int segment = number_after(0), set = number_after(1), queue = number_after(2);
    struct shmid_ds status = {0};
    struct shm_info totals = {0};
    FAILS(shmget(key, 0, 0), ENOENT);
    FAILS(semget(key, 0, 0), ENOENT);
    FAILS(msgget(key, 0), ENOENT);
    FAILS(shmat(segment, NULL, 0), EINVAL);
    FAILS(shmctl(segment, IPC_STAT, &status), EINVAL);
    FAILS(shmctl(segment, IPC_SET, &status), EINVAL);
    FAILS(shmctl(segment, SHM_STAT, &status), EINVAL);
    FAILS(shmctl(segment, SHM_STAT_ANY, &status), EINVAL);
    EXPECT(shmctl(0, SHM_INFO, (void *)&totals) <= 0 && totals.used_ids == 0);
    FAILS(shmctl(segment, IPC_RMID, NULL), EINVAL);
    FAILS(semop(set, &(struct sembuf){0, 1, 0}, 1), EINVAL);
    FAILS(semctl(set, 0, IPC_RMID), EINVAL);
    FAILS(msgsnd(queue, &(struct message){1, ""}, 8, IPC_NOWAIT), EINVAL);
    FAILS(msgrcv(queue, &(struct message){0}, 8, 0, IPC_NOWAIT), EINVAL);
    FAILS(msgctl(queue, IPC_RMID, NULL), EINVAL);
}

static void miss_held(void)
{
    FAILS(shm_open(name, O_RDONLY, 0), ENOENT);
    FAILS(shm_unlink(name), ENOENT);
    EXPECT(sem_open(name, 0) == SEM_FAILED && errno == ENOENT);
    EXPECT(open(more[3], O_RDWR | O_NOCTTY) < 0);
    miss_held_objects();
    use_memory();
    use_semaphore();
    use_system_v();
}

static char racing_path[64], rival_paths[2][64];

static void *rewrite_path(void *unused)
{
    for (unsigned turn = 0;; turn++)
        for (size_t i = 0; i < sizeof racing_path; i++)
            ((volatile char *)racing_path)[i] = rival_paths[turn % 2][i];
    return unused;
}

/* Whatever the path is when it is read, it leads to the run's own empty file or to nothing. */
static void race_for(const char *directory, const char *last)
{
    (void)snprintf(rival_paths[0], sizeof *rival_paths, "%s%s", directory, last);
    (void)snprintf(rival_paths[1], sizeof *rival_paths, "elsewhere");
    start_thread(rewrite_path);
    for (int i = 0; i < 1500; i++) {
        EXPECT(open(racing_path, O_RDWR | O_NOCTTY) < 0);
        EXPECT(unlink(racing_path) < 0);
    }
}

static void race_for_memory(void)
{
    race_for("/dev/shm/", name);
}

static void race_for_terminal(void)
{
    race_for("", more[3]);
}

static void race_for_held(void)
{
    in_child(race_for_memory);
    in_child(race_for_terminal);
}

/* Prints a terminal's path once it is closed, and tries it when another process has that number. */
static void return_to_terminal(void)
{
    char path[64];
    int master, slave;
    EXPECT(openpty(&master, &slave, path, NULL, NULL) == 0);
    EXPECT(close(master) == 0 && close(slave) == 0);
    dprintf(1, "%s\n", path);
    if (await_input())
        EXPECT(open(path, O_RDWR | O_NOCTTY) < 0);
}

static void churn(void)
{
    char path[64];
    for (int i = 0; i < number_after(0); i++) {
        int master = -1, slave = -1;
        (void)snprintf(path, sizeof path, "%s-%d", name, i);
        EXPECT(close(shm_open(path, O_RDWR | O_CREAT, 0600)) == 0 && shm_unlink(path) == 0);
        EXPECT(shmctl(shmget(key + i, 1, IPC_CREAT | 0600), IPC_RMID, NULL) == 0);
        EXPECT(i % 8 || (openpty(&master, &slave, NULL, NULL, NULL) == 0 && close(slave) == 0 &&
                         close(master) == 0));
    }
}

/* Makes names until there is no room, and leaves a process behind. */
static void fill_memory_names(void)
{
    char path[64];
    int count = 0;
    do
        (void)snprintf(path, sizeof path, "%s-%d", name, count++);
    while (count < 1000 && close(shm_open(path, O_RDWR | O_CREAT, 0600)) == 0);
    FAILS(shm_open(path, O_RDWR | O_CREAT, 0600), ENOSPC);
    EXPECT(count > 100 && chmod(".", 0700) == 0);
    if (fork() == 0)
        wait_forever(NULL);
}

static void publish(void)
{
    EXPECT(write(shm_open(name, O_RDWR | O_CREAT, 0600), "one", 3) == 3);
}

static void read_published(void)
{
    EXPECT(holds(shm_open(name, O_RDONLY, 0), "one"));
}

int main(int argc, char **argv)
{
#define STEP(function)      \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {STEP(use_all),
                 STEP(use_memory),
                 STEP(use_terminal),
                 STEP(use_tmpfile),
                 STEP(keep_files_unnamed),
                 STEP(keep_objects_closed),
                 STEP(use_up_small_ids),
                 STEP(use_large_id),
                 STEP(use_sigio),
                 STEP(use_sigio_with_threads),
                 STEP(be_refused_sigio),
                 STEP(hold),
                 STEP(miss_held),
                 STEP(race_for_held),
                 STEP(return_to_terminal),
                 STEP(churn),
                 STEP(use_up_objects),
                 STEP(fill_memory_names),
                 STEP(publish),
                 STEP(read_published),
                 STEP(use_only_own_terminal)};
    for (size_t i = 0; argc >= 4 && i < sizeof steps / sizeof *steps; i++) {
        if (strcmp(argv[1], steps[i].name) != 0)
            continue;
        name = argv[2];
        key = (key_t)strtol(argv[3], NULL, 10);
        more = argv + 4;
        steps[i].take();
        return puts("ok") < 0;
    }
    return 2;
}
