/* The run's processes. The supervisor is a subreaper, so they all stay its descendants. */
#include "runtime/linux/supervise/supervise.h"

enum { ANY_GROUP = INT32_MAX };

static struct process_list tree_list;

static void signal_process(struct census *census, int process, int signal)
{
    int64_t result = process > 0 ? SYS(kill, process, signal) : -ESRCH;
    census->signalled += result == 0;
    census->denied += result == -EPERM;
}

static void add_descendant(struct process_list *list, uint32_t process)
{
    if (list->stops_each)
        signal_process(&(struct census){0}, (int)process, SIGSTOP);
    text_append(&list->ids, (const char *)&process, sizeof process);
}

struct thread_listing {
    struct process_list *list;
    os_handle tasks;
};

static void add_children_of_thread(void *context, const char *thread)
{
    const struct thread_listing *listing = context;
    struct process_list *list = listing->list;
    list->path.length = 0;
    text_format(&list->path, QUOTE_NOTHING, "%s/children", thread);
    os_handle file = os_open(listing->tasks, list->path.bytes, OPEN_READ);
    if (file < 0)
        return;
    char digits[1024] = "";
    uint32_t child = 0;
    for (int64_t length; (length = SYS(read, file, digits, sizeof digits)) > 0;) {
        for (int64_t i = 0; i < length; i++) {
            if (digits[i] == ' ')
                add_descendant(list, child);
            child = digits[i] == ' ' ? 0 : child * 10 + (uint32_t)(digits[i] - '0');
        }
    }
    os_close(file);
}

static void add_children_of(struct process_list *list, int process)
{
    struct thread_listing listing = {list, os_open(OS_HERE, proc_file(&list->path, process, "task"),
                                                   OPEN_READ | OPEN_DIRECTORY)};
    if (listing.tasks >= 0) {
        os_list(listing.tasks, add_children_of_thread, &listing);
        os_close(listing.tasks);
    }
}

static struct numbers listed(const struct process_list *list)
{
    return (struct numbers){(const void *)list->ids.bytes,
                            (uint32_t)(list->ids.length / sizeof(uint32_t))};
}

struct numbers list_descendants(struct process_list *list)
{
    list->ids.length = 0;
    if (proc_is_usable())
        add_children_of(list, (int)SYS0(getpid));
    for (uint32_t i = 0; i < listed(list).count; i++)
        add_children_of(list, (int)listed(list).items[i]);
    return listed(list);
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
    struct numbers processes = list_descendants(&tree_list);
    for (uint32_t i = 0; i < processes.count; i++)
        if (group == ANY_GROUP || SYS(getpgid, processes.items[i]) == group)
            signal_process(&census, (int)processes.items[i], signal);
    return census;
}

struct census signal_tree(int program, int signal)
{
    /* Or a chain of processes that each fork and exit would stay ahead of the list. */
    tree_list.stops_each = signal == SIGKILL;
    struct census census = signal_group(ANY_GROUP, signal);
    tree_list.stops_each = false;
    if (tree_list.ids.length == 0 && has_child(P_ALL, 0))
        signal_children_by_trial(&census, program, signal);
    return census;
}

bool tree_remains(int program, bool has_children)
{
    (void)program;
    return has_children;
}
