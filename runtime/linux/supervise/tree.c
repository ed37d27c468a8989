/* The run's processes. The supervisor is a subreaper, so they all stay its descendants. */
#include "runtime/linux/linux.h"

enum { ANY_GROUP = INT32_MAX };

static struct text descendants; /* of uint32_t */
static struct text task_path;
static bool stop_on_sight;

static void signal_process(struct census *census, int process, int signal)
{
    int64_t result = process > 0 ? SYS(kill, process, signal) : -ESRCH;
    census->signalled += result == 0;
    census->denied += result == -EPERM;
}

static void add_descendant(uint32_t process)
{
    if (stop_on_sight)
        signal_process(&(struct census){0}, (int)process, SIGSTOP);
    text_append(&descendants, (const char *)&process, sizeof process);
}

bool has_child(int kind, int id)
{
    int64_t result = SYS(waitid, kind, id, NULL, WEXITED | WNOHANG | WNOWAIT | WAIT_ANY_KIND, NULL);
    return kind == P_ALL ? result != -ECHILD : result == 0;
}

bool proc_is_usable(void)
{
    char digits[16] = "";
    const char *cursor = digits;
    SYS(readlinkat, AT_FDCWD, "/proc/self", digits, sizeof digits - 1);
    return read_decimal(&cursor) == SYS0(getpid);
}

static void add_children_of_thread(void *tasks, const char *thread)
{
    task_path.length = 0;
    text_format(&task_path, QUOTE_NOTHING, "%s/children", thread);
    os_handle file = os_open(*(os_handle *)tasks, task_path.bytes, OPEN_READ);
    if (file < 0)
        return;
    char digits[1024] = "";
    uint32_t child = 0;
    for (int64_t length; (length = SYS(read, file, digits, sizeof digits)) > 0;) {
        for (int64_t i = 0; i < length; i++) {
            if (digits[i] == ' ')
                add_descendant(child);
            child = digits[i] == ' ' ? 0 : child * 10 + (uint32_t)(digits[i] - '0');
        }
    }
    os_close(file);
}

static void add_children_of(int64_t process)
{
    task_path.length = 0;
    text_format(&task_path, QUOTE_NOTHING, "/proc/%d/task", (int)process);
    os_handle tasks = os_open(OS_HERE, task_path.bytes, OPEN_READ | OPEN_DIRECTORY);
    if (tasks >= 0) {
        os_list(tasks, add_children_of_thread, &tasks);
        os_close(tasks);
    }
}

static struct numbers listed_descendants(void)
{
    return (struct numbers){(const void *)descendants.bytes,
                            (uint32_t)(descendants.length / sizeof(uint32_t))};
}

struct numbers list_descendants(void)
{
    descendants.length = 0;
    if (proc_is_usable())
        add_children_of(SYS0(getpid));
    for (uint32_t i = 0; i < listed_descendants().count; i++)
        add_children_of(listed_descendants().items[i]);

    return listed_descendants();
}

/* With no /proc to ask, ids are tried from the program's on, until well past the last child that
 * took the signal. The next generation become children as these end. */
static void signal_children_by_trial(struct census *census, int program, int signal)
{
    enum { PID_LIMIT = 1 << 22, NEIGHBOURHOOD = 1 << 15 };
    for (int tried = 0, end = PID_LIMIT; tried < end && tried < PID_LIMIT; tried++) {
        int process = (program + tried) % PID_LIMIT;
        if (!has_child(P_PID, process))
            continue;
        signal_process(census, process, signal);
        if (census->signalled > 0)
            end = tried + NEIGHBOURHOOD;
    }
}

/* The list is complete before the first signal: a process that ends hands its children over. */
struct census signal_group(int group, int signal)
{
    struct census census = {0};
    struct numbers processes = list_descendants();
    for (uint32_t i = 0; i < processes.count; i++)
        if (group == ANY_GROUP || SYS(getpgid, processes.items[i]) == group)
            signal_process(&census, (int)processes.items[i], signal);
    return census;
}

struct census signal_tree(int program, int signal)
{
    /* Or a chain of processes that each fork and exit would stay ahead of the list. */
    stop_on_sight = signal == SIGKILL;
    struct census census = signal_group(ANY_GROUP, signal);
    stop_on_sight = false;
    if (descendants.length == 0 && has_child(P_ALL, 0))
        signal_children_by_trial(&census, program, signal);
    return census;
}

bool tree_remains(int program, bool has_children)
{
    (void)program;
    return has_children;
}
