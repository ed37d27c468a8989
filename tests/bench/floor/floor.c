/* A floor: the kernel calls that a launch of its kind cannot do without, and nothing else. It
 * checks and reports nothing. It is linked with a policy's order, for its filter and grants. */
#include "runtime/base/bytes.h"
#include "runtime/base/memory.h"
#include "runtime/base/sha256.h"
#include "runtime/linux/confine/simplify.h"
#include "runtime/linux/sys/sys.h"
#include "runtime/linux/sys/verdict.h"
#include "runtime/order/match.h"

#ifndef FLOOR_KIND
#define FLOOR_KIND GATE_FLOOR
#endif

enum floor_kind {
    GATE_FLOOR,
    SURVIVING_FLOOR,
    AUDITED_FLOOR,
    CONFINED_FLOOR,
    NAMESPACE_FLOOR,
    HIDDEN_FLOOR
};
enum {
    SURVIVING = FLOOR_KIND == SURVIVING_FLOOR, /* a gate whose tree ends even on SIGKILL */
    AUDITED = FLOOR_KIND == AUDITED_FLOOR,     /* a pin and a log */
    HIDDEN = FLOOR_KIND == HIDDEN_FLOOR,       /* tmpfs and hide_processes, and no more */
    ISOLATED = FLOOR_KIND == NAMESPACE_FLOOR,  /* all that the route has from namespaces */
    CONFINED = FLOOR_KIND == CONFINED_FLOOR || ISOLATED || HIDDEN
};

enum { RECORD_SIZE = 600, LANDLOCK_SCOPES_VERSION = 6, STACK_SIZE = 2048 };
enum { WAIT_FOR_EXEC = 0x4000 }; /* CLONE_VFORK */

static const uint64_t all_signals = UINT64_MAX, no_signals;
static char buffer[16384];
static int64_t ruleset, launcher_group, user, group;

static int64_t need(int64_t result)
{
    if (result < 0)
        SYS(exit_group, 99);
    return result;
}

static int64_t open_path(const char *path, int flags)
{
    return SYS(openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static void write_whole(const char *path, const char *text)
{
    int64_t file = need(open_path(path, O_WRONLY));
    need(SYS(write, file, text, strlen(text)));
    SYS(close, file);
}

static void map_id(const char *path, int64_t id)
{
    char line[] = "0 0000000000 1";
    for (char *digit = line + 11; id > 0; id /= 10)
        *digit-- = (char)('0' + id % 10);
    write_whole(path, line);
}

static void hash_program(void)
{
    struct sha256 hash;
    int64_t file = need(open_path(postern_order.program, O_RDONLY));
    sha256_start(&hash);
    for (int64_t count; (count = need(SYS(read, file, buffer, sizeof buffer))) > 0;)
        sha256_add(&hash, buffer, (size_t)count);
    sha256_finish(&hash, buffer);
    SYS(close, file);
}

static void append_to_log(void)
{
    struct stat status = {0};
    int64_t file = need(open_path("floor.log", O_RDWR | O_CREAT | O_APPEND));
    need(SYS(flock, file, LOCK_EX));
    need(SYS(fstat, file, &status));
    SYS(pread, file, buffer, RECORD_SIZE, status.st_size - RECORD_SIZE);
    sha256_of(buffer, RECORD_SIZE, buffer);
    need(SYS(write, file, buffer, RECORD_SIZE));
    SYS(close, file);
}

static void grant(const char *path, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights, (int32_t)open_path(path, O_PATH)};
    if (rule.parent_fd < 0)
        return;
    need(SYS(landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
    SYS(close, rule.parent_fd);
}

static void grant_each(const struct list *paths, uint64_t rights)
{
    FOR_EACH (path, *paths)
        grant(path + (*path == '-'), rights);
}

static void build_ruleset(void)
{
    const uint64_t read = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE;
    struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_REFER - 1};
    if (SYS(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) >=
        LANDLOCK_SCOPES_VERSION)
        handled.scoped = LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | LANDLOCK_SCOPE_SIGNAL;
    ruleset = need(SYS(landlock_create_ruleset, &handled, sizeof handled, 0));
    grant(postern_order.program, read);
    grant_each(&postern_order.readable, read);
    grant_each(&postern_order.read_only, read);
    grant_each(&postern_order.read_write, read | LANDLOCK_ACCESS_FS_WRITE_FILE);
    grant_each(&postern_order.tmpfs, read | LANDLOCK_ACCESS_FS_WRITE_FILE);
    if (ISOLATED)
        grant_each(&(struct list){"/dev/shm\0/dev/pts\0/dev/ptmx", 3},
                   read | LANDLOCK_ACCESS_FS_WRITE_FILE);
}

/* No launch can beat a filter that was made as short as can be beforehand. So a floor is built
 * twice: the first prints its filter, and the second has that in FLOOR_FILTER. */
#ifdef FLOOR_FILTER
__asm__(".section .rodata\n.balign 8\nfloor_filter: .incbin \"" FLOOR_FILTER
        "\"\nfloor_filter_end:");
static const bool has_filter = true;
#else
__asm__(".section .rodata\nfloor_filter: floor_filter_end:");
static const bool has_filter = false;
#endif
extern const struct instruction floor_filter[], floor_filter_end[];

/* Each answer that a launch would choose for its host allows the call, which leaves the least. */
static void print_filter(void)
{
    struct filter filter = postern_order.filter;
    struct instruction *program = allocate(filter.count * sizeof *program);
    for (uint32_t i = 0; i < filter.count; i++) {
        program[i] = filter.instructions[i];
        if (CONFINED && program[i].code == (BPF_JMP | BPF_JSET) && program[i].operand >= TRAP_MARK)
            program[i] = (struct instruction){BPF_JMP | BPF_JA, 0, 0, program[i].if_false};
        if (CONFINED && program[i].code == BPF_RET && program[i].operand & VERDICT_MARK)
            program[i].operand = SECCOMP_RET_ALLOW;
    }
    filter = simplify_filter((struct filter){program, filter.count});
    need(SYS(write, 1, filter.instructions, filter.count * sizeof *program));
    SYS(exit_group, 0);
}

static void filter_calls(void)
{
    size_t size = (uintptr_t)floor_filter_end - (uintptr_t)floor_filter;
    struct sock_fprog filter = {(uint16_t)(size / sizeof *floor_filter), floor_filter};
    need(SYS(seccomp, SECCOMP_SET_MODE_FILTER, CONFINED ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0,
             &filter));
}

static void become_program(void)
{
    const char *arguments[] = {postern_order.program, NULL};
    if (SURVIVING)
        need(SYS(setpgid, 0, launcher_group));
    need(SYS(prctl, PR_SET_PDEATHSIG, SIGKILL));
    need(SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    if (CONFINED)
        need(SYS(landlock_restrict_self, ruleset, 0));
    filter_calls();
    SYS(rt_sigprocmask, SIG_SETMASK, &no_signals, NULL, sizeof no_signals);
    need(SYS(execve, arguments[0], arguments, arguments + 1));
}

/* The new process shares this one's memory, so each has a stack of its own. */
static void start_process(int64_t flags, size_t stack, void (*entry)(void))
{
    static _Alignas(16) char stacks[2][STACK_SIZE];
    need(clone_on_stack(CALL_clone, CALL_exit_group, CLONE_VM | CLONE_FILES | SIGCHLD | flags,
                        stacks[stack] + STACK_SIZE, NULL, entry));
}

/* Returns the exit code of the one child, or 1 if another signal comes first. */
static int64_t await_child(void)
{
    struct timespec limit = {10, 0};
    int status = 0;
    if (need(SYS(rt_sigtimedwait, &all_signals, NULL, &limit, sizeof all_signals)) != SIGCHLD)
        return 1;
    need(SYS(wait4, -1, &status, 0, NULL));
    return status != 0;
}

static int64_t run_program(void)
{
    if (CONFINED)
        build_ruleset();
    need(SYS(prctl, PR_SET_CHILD_SUBREAPER, 1));
    start_process(WAIT_FOR_EXEC, 0, become_program);
    return await_child();
}

/* The subreaper is a second process, which hears of the launcher's death. It leaves the launcher's
 * group, so that one signal cannot kill both. */
static void become_subreaper(void)
{
    need(SYS(setpgid, 0, 0));
    need(SYS(prctl, PR_SET_PDEATHSIG, SIGTERM));
    SYS(exit_group, run_program());
}

static int64_t run_beneath_subreaper(void)
{
    launcher_group = SYS(getpgid, 0);
    start_process(0, 1, become_subreaper);
    return await_child();
}

/* Only the one write grant stays writable. */
static void protect_host(void)
{
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
    int64_t kept = need(SYS(open_tree, AT_FDCWD, "output", OPEN_TREE_CLONE | O_CLOEXEC));
    need(SYS(mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, &read_only, sizeof read_only));
    need(SYS(move_mount, kept, "", AT_FDCWD, "output", MOVE_MOUNT_F_EMPTY_PATH));
    need(SYS(mount, "tmpfs", "/dev/shm", "tmpfs", 0, NULL));
    need(SYS(mount, "devpts", "/dev/pts", "devpts", 0, NULL));
}

static void become_first_process(void)
{
    need(SYS(prctl, PR_SET_DUMPABLE, 1));
    write_whole("/proc/self/setgroups", "deny");
    map_id("/proc/self/uid_map", user);
    map_id("/proc/self/gid_map", group);
    need(SYS(mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    if (ISOLATED)
        protect_host();
    else
        need(SYS(mount, "tmpfs", "/tmp", "tmpfs", 0, NULL));
    need(SYS(mount, "proc", "/proc", "proc", 0, NULL));
    SYS(exit_group, run_program());
}

static int64_t run_in_namespaces(void)
{
    user = SYS0(getuid);
    group = SYS0(getgid);
    start_process(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | (ISOLATED ? CLONE_NEWIPC : 0), 1,
                  become_first_process);
    return await_child();
}

__asm__(".text\n.globl _start\n_start:\n" ENTRY_POINT);

__attribute__((used)) void start_launcher(void);
void start_launcher(void)
{
    if (!has_filter)
        print_filter();
    SYS(rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    need(SYS(prctl, PR_SET_DUMPABLE, 0));
    SYS(close_range, 3, UINT32_MAX, CLOSE_RANGE_CLOEXEC);
    SYS(close, open_path("/proc/self/loginuid", O_RDONLY));
    if (AUDITED) {
        hash_program();
        append_to_log();
    }
    int64_t code = HIDDEN || ISOLATED ? run_in_namespaces()
                   : SURVIVING        ? run_beneath_subreaper()
                                      : run_program();
    if (AUDITED)
        append_to_log();
    else
        SYS(write, 2, postern_order.policy_sha256, SHA256_DIGITS);
    SYS(exit_group, code);
}
