/* A look at the counters of each process. Anyone may read them, even if it is undumpable. */
#include "runtime/linux/limits/memory.h"

static struct process_list look_list;

/* Both lists have much the same order, so a search goes on from the last. */
struct process_memory *find_process(struct tree_memory *tree, int id)
{
    struct process_memory *processes = (void *)tree->processes.bytes;
    size_t count = tree->processes.length / sizeof *processes;
    for (size_t tried = 0; tried < count; tried++, tree->cursor++)
        if (processes[tree->cursor % count].id == id)
            return &processes[tree->cursor % count];
    return NULL;
}

int64_t cpu_ns_of(int process)
{
    struct timespec time = {0};
    SYS(clock_gettime, PROCESS_CPU_CLOCK(process), &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void read_status_line(void *context, const char *line)
{
    struct process_memory *process = context;
    add_labelled(&process->address_space, line, "VmSize:");
    add_labelled(&process->anonymous, line, "RssAnon:");
    add_labelled(&process->anonymous, line, "VmSwap:");
    add_labelled(&process->file_pages, line, "RssFile:");
    add_labelled(&process->mapped, line, "RssShmem:");
    add_labelled(&process->tables, line, "VmPTE:");
    add_labelled(&process->huge_pages, line, "HugetlbPages:");
}

static void read_status(struct process_memory *process, int thread)
{
    process->thread = thread;
    visit_lines(proc_file(&look_list.path, thread, "status"), read_status_line, process);
}

static void try_thread(void *context, const char *name)
{
    struct process_memory *process = context;
    if (!process->address_space)
        read_status(process, (int)read_decimal(&name));
}

/* The flag is read first, so the sizes of one that has executed are those of its new memory. */
static bool read_process(struct process_memory *process)
{
    char line[512];
    read_small_file(proc_file(&look_list.path, process->id, "stat"), line, sizeof line);
    char state = stat_state(line);
    process->is_stopped = state == 'T' || state == 't';
    process->has_run = state == 'R';
    process->parent = (int)stat_number(line, STAT_PARENT);
    process->is_forked = stat_number(line, STAT_FLAGS) & PF_FORKNOEXEC;
    process->faults = stat_number(line, STAT_MINOR_FAULTS);
    process->start_time = stat_number(line, STAT_START_TIME);
    process->cpu_ns = cpu_ns_of(process->id);
    read_status(process, process->id);
    if (!process->address_space)
        list_threads(&look_list.path, process->id, try_thread, process);
    return state && process->address_space;
}

static bool lies_between(int64_t value, int64_t one, int64_t other)
{
    return value >= smaller(one, other) && value <= larger(one, other);
}

/* Docker forbids kcmp. But fork leaves out the pages of files, so only a child that has the very
 * same memory shows the same counters, which the parent's other threads may be moving. */
static bool borrows_memory(const struct process_memory *child, const struct process_memory *parent)
{
    int64_t order = SYS(kcmp, child->thread, parent->thread, KCMP_VM, 0, 0);
    if (order >= 0)
        return order == 0;
    struct process_memory later = {0};
    read_status(&later, parent->thread);
    return lies_between(child->file_pages, parent->file_pages, later.file_pages) &&
           lies_between(child->anonymous, parent->anonymous, later.anonymous) &&
           lies_between(child->address_space, parent->address_space, later.address_space);
}

/* What a process had at its first look may all be its parent's. What it gains later is its own, and
 * so is all that it has after executing. */
static void follow_process(struct process_memory *now, const struct process_memory *before,
                           const struct process_memory *parent)
{
    now->is_borrowing = parent && borrows_memory(now, parent);
    now->discount = !now->is_forked                ? 0
                    : before && !now->is_borrowing ? before->discount
                                                   : now->anonymous;
    if (before && !before->is_forked) /* a survey may have found it to share with its children */
        now->discount = before->discount;
    now->discount = smaller(now->discount, now->anonymous);
    now->has_run |= !before || now->cpu_ns != before->cpu_ns || now->faults != before->faults;
    now->is_paused = before && before->is_paused;
}

/* A write to a page that is shared since a fork changes no size, but it is a fault. */
static int64_t growth_of(const struct process_memory *now, const struct process_memory *before,
                         const struct process_memory *parent, int64_t page_size)
{
    const struct process_memory *origin = before ? before : parent;
    int64_t faults = now->faults - (before ? before->faults : 0);
    return larger(now->anonymous - (origin ? origin->anonymous : 0), faults * page_size);
}

int64_t look_at_tree(struct tree_memory *tree, int program, int64_t page_size)
{
    static struct tree_memory spare;
    int64_t growth = 0;
    struct tree_memory past = *tree;
    *tree = spare;
    tree->processes.length = 0;
    struct numbers ids = list_descendants(&look_list);
    for (uint32_t i = 0; i < ids.count; i++) {
        struct process_memory now = {.id = (int)ids.items[i]};
        /* A process that is handed to a new parent meanwhile can be listed twice. */
        if (find_process(tree, now.id) || !read_process(&now))
            continue;
        if (now.id == program && now.is_forked) /* its memory is still the launcher's */
            continue;
        const struct process_memory *before = find_process(&past, now.id),
                                    *parent = now.is_forked ? find_process(tree, now.parent) : NULL;
        if (before && before->start_time != now.start_time)
            before = NULL;
        follow_process(&now, before, parent);
        if (!now.is_borrowing)
            growth += growth_of(&now, before, parent, page_size);
        text_append(&tree->processes, (const char *)&now, sizeof now);
    }
    spare = past;
    return growth;
}
