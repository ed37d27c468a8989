/* Takes memory as fast as it can, in one of many ways, and then prints "full" and holds it:
 *
 *     hog WAY MIB [WORKERS [HOLD_MS [PATH]]]
 *
 * The workers share the MIB between them, which is at most 1 GiB. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, MOST_MIB = 1024, MOST_WORKERS = 64, PAGE = 4096, LIFETIME = 120 };

static size_t size; /* of each worker's part */
static int workers = 1, hold_ms = 60000;
static const char *path = "file";
static char *inherited;
static void (*take)(void);

static void check(bool has_worked)
{
    if (!has_worked) {
        perror("hog");
        exit(1);
    }
}

static char *map(int flags, int file)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, 0);
    check(memory != MAP_FAILED);
    return memory;
}

static void touch(volatile char *memory)
{
    for (size_t at = 0; at < size; at += PAGE)
        memory[at] = 1;
}

static int sized(int file)
{
    check(file >= 0 && ftruncate(file, (off_t)size) == 0);
    return file;
}

static int filled(int file)
{
    static char block[1 << 16];
    for (size_t done = 0; done < size; done += sizeof block)
        check(write(file, block, sizeof block) > 0);
    return file;
}

static int open_path(void)
{
    return open(path, O_RDWR | O_CREAT, 0600);
}

static void take_private(void)
{
    touch(inherited = map(MAP_PRIVATE | MAP_ANONYMOUS, -1));
}

static void take_huge(void)
{
    char *memory = map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    madvise(memory, size, MADV_HUGEPAGE);
    touch(memory);
}

static void take_populated(void)
{
    map(MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
}

static void take_shared(void)
{
    inherited = map(MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1);
}

static void take_unmapped_shared(void)
{
    char *memory = map(MAP_SHARED | MAP_ANONYMOUS, -1);
    for (size_t at = 0; at < size; at += MIB) {
        memset(memory + at, 1, MIB);
        check(madvise(memory + at, MIB, MADV_DONTNEED) == 0);
    }
}

/* Reading maps the one page of zeros, at the cost of a page of tables. */
static void take_tables(void)
{
    size_t stride = (size_t)PAGE / sizeof(void *) * PAGE, length = size / PAGE * stride;
    volatile char *memory =
        mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    check(memory != MAP_FAILED);
    madvise((void *)(size_t)memory, length, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < length; at += stride)
        (void)memory[at];
}

static void take_memfd(void)
{
    filled(memfd_create("hog", 0));
}

/* On an older kernel any signal undoes the call, even a stop. A program that insists asks again. */
static void take_allocated(void)
{
    for (int file = memfd_create("hog", 0); fallocate(file, 0, 0, (off_t)size) != 0;)
        check(errno == EINTR);
}

static void take_mapped_memfd(void)
{
    int file = sized(memfd_create("hog", 0));
    touch(map(MAP_SHARED, file));
    touch(map(MAP_SHARED, file));
}

static void take_file(void)
{
    close(filled(open_path()));
}

static void take_mapped_file(void)
{
    int file = sized(open_path());
    touch(map(MAP_SHARED, file));
    close(file);
}

static void read_mapped_file(void)
{
    check(mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, open(path, O_RDONLY), 0) !=
          MAP_FAILED);
}

static char *attach_segment(int *id)
{
    *id = shmget(IPC_PRIVATE, size, 0600);
    char *memory = shmat(*id, NULL, 0);
    check(memory != MAP_FAILED);
    return memory;
}

static void take_segment(void)
{
    int id;
    char *memory = attach_segment(&id);
    shmctl(id, IPC_RMID, NULL);
    touch(memory);
}

/* The second attachment keeps the segment, and has no page of it. */
static void take_detached_segments(void)
{
    size_t count = size / MIB;
    size = MIB;
    for (int id; count > 0; count--) {
        char *memory = attach_segment(&id);
        check(shmat(id, NULL, 0) != MAP_FAILED && shmctl(id, IPC_RMID, NULL) == 0);
        touch(memory);
        shmdt(memory);
    }
}

static void take_undumpable(void)
{
    check(prctl(PR_SET_DUMPABLE, 0) == 0);
    take_private();
}

static void write_inherited(void)
{
    touch(inherited);
}

/* Each fault could be a copy of an inherited page, as far as the counters tell. */
static void take_and_give_back(void)
{
    size = MIB;
    for (int round = 0; round < 32; round++) {
        take_private();
        munmap(inherited, size);
    }
}

static void take_untouched(void)
{
    map(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static void take_stack(void)
{
    char room[size];
    touch(room);
}

static void take_nothing(void)
{
}

static void hold(void)
{
    dprintf(1, "full\n");
    usleep((useconds_t)hold_ms * 1000);
}

static void *be_thread(void *unused)
{
    take();
    hold();
    return unused;
}

static void in_processes(void)
{
    for (int i = 0; i < workers; i++) {
        pid_t child = fork();
        check(child >= 0);
        if (child == 0) {
            alarm(LIFETIME);
            be_thread(NULL);
            _exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        check(status == 0);
}

/* The first thread ends at once. */
static void in_threads(void)
{
    pthread_t thread;
    for (int i = 0; i < workers; i++)
        check(pthread_create(&thread, NULL, be_thread, NULL) == 0);
    pthread_exit(NULL);
}

static void in_children_of_private(void)
{
    take_private();
    in_processes();
}

static void in_children_of_shared(void)
{
    take_shared();
    in_processes();
}

static int be_borrower(void *unused)
{
    return be_thread(unused) != NULL;
}

static void in_vfork_child(void)
{
    static _Alignas(16) char stack[1 << 16];
    take_private();
    check(clone(be_borrower, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL) > 0);
    wait(NULL);
}

static const struct way {
    const char *name;
    void (*run)(void), (*take)(void);
} ways[] = {{"private", in_processes, take_private},
            {"threads", in_threads, take_private},
            {"huge", in_threads, take_huge},
            {"populate", in_threads, take_populated},
            {"undumpable", in_processes, take_undumpable},
            {"untouched", in_processes, take_untouched},
            {"stack", in_processes, take_stack},
            {"tables", in_processes, take_tables},
            {"shared", in_threads, take_shared},
            {"unmapped-shared", in_processes, take_unmapped_shared},
            {"memfd", in_processes, take_memfd},
            {"fallocate", in_processes, take_allocated},
            {"mapped-memfd", in_processes, take_mapped_memfd},
            {"file", in_processes, take_file},
            {"mapped-file", in_processes, take_mapped_file},
            {"read-file", in_processes, read_mapped_file},
            {"segment", in_processes, take_segment},
            {"detached-segments", in_processes, take_detached_segments},
            /* In these the parent takes one worker's part first. */
            {"copy-on-write", in_children_of_private, write_inherited},
            {"fork", in_children_of_private, take_nothing},
            {"churn", in_children_of_private, take_and_give_back},
            {"fork-shared", in_children_of_shared, write_inherited},
            {"vfork", in_vfork_child, take_nothing}};

static int argument(const char *word, int most)
{
    long value = strtol(word, NULL, 10);
    check(value >= 0 && value <= most);
    return (int)value;
}

int main(int argc, char **argv)
{
    alarm(LIFETIME);
    check(argc > 2);
    workers = argc > 3 ? argument(argv[3], MOST_WORKERS) : workers;
    hold_ms = argc > 4 ? argument(argv[4], LIFETIME * 1000) : hold_ms;
    path = argc > 5 ? argv[5] : path;
    check(workers > 0);
    size = (size_t)(argument(argv[2], MOST_MIB) / workers) * MIB;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            take = ways[i].take;
            ways[i].run();
            return 0;
        }
    }
    return 2;
}
