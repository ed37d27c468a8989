/* What the processes of the tree have done, as /proc tells. What it does not tell counts as idle.
 */
#include "runtime/linux/supervise/supervise.h"

/* The name in a stat file may hold anything, but no later field has a bracket. */
const char *after_process_name(const char *line)
{
    const char *rest = line + strlen(line);
    for (; *line; line++)
        if (*line == ')' && line[1])
            rest = line + 2;
    return rest;
}

char state_of_thread(struct text *path, int thread)
{
    char line[128];
    read_small_file(proc_file(path, thread, "stat"), line, sizeof line);
    return *after_process_name(line);
}

/* Returns the number of the process's threads. */
static int64_t add_times(struct activity *activity, const char *line)
{
    /* As proc(5) numbers the fields. The four are its own times and its reaped children's. */
    enum { STATE = 3, FIRST_TIME = 14, LAST_TIME = 17, THREADS = 20, MS_PER_TICK = 10 };
    const char *cursor = after_process_name(line);
    activity->is_busy |= *cursor == 'R' || *cursor == 'D';
    activity->is_stopped |= *cursor == 'T' || *cursor == 't';
    int64_t number = 0;
    for (int field = STATE + 1; field <= THREADS && (cursor = strchr(cursor, ' ')); field++) {
        cursor++;
        number = read_decimal(&cursor);
        if (field >= FIRST_TIME && field <= LAST_TIME)
            activity->cpu_ms += number * MS_PER_TICK;
    }
    return number;
}

static void add_writes(struct activity *activity, const char *counts)
{
    const char *line = strchr(counts, '\n'),
               *digits = line ? after_prefix(line, "\nwchar: ") : NULL;
    if (digits)
        activity->bytes_written += read_decimal(&digits);
}

int64_t call_of_thread(struct text *path, int thread)
{
    char content[16];
    const char *digits = content;
    read_small_file(proc_file(path, thread, "syscall"), content, sizeof content);
    return after_prefix(content, "running") ? IS_RUNNING : read_decimal(&digits);
}

static void look_for_writer(void *context, const char *thread)
{
    static struct text path;
    struct activity *activity = context;
    int64_t call = call_of_thread(&path, (int)read_decimal(&thread));
    activity->is_busy |=
        call == CALL_write || call == CALL_writev || call == CALL_sendto || call == CALL_sendmsg;
}

void list_threads(struct text *path, int process, os_visitor *visit, void *context)
{
    os_handle threads =
        os_open(OS_HERE, proc_file(path, process, "task"), OPEN_READ | OPEN_DIRECTORY);
    if (threads >= 0) {
        os_list(threads, visit, context);
        os_close(threads);
    }
}

struct activity measure_tree(int program)
{
    static struct process_list list;
    struct activity activity = {0};
    struct numbers processes = list_descendants(&list);
    (void)program;
    for (uint32_t i = 0; i < processes.count; i++) {
        char content[512];
        int process = (int)processes.items[i];
        read_small_file(proc_file(&list.path, process, "stat"), content, sizeof content);
        if (add_times(&activity, content) > 1 && shared.execution_blocks_proc) {
            activity.is_busy = true; /* better to wait for it than to cut its work off */
            continue;
        }
        read_small_file(proc_file(&list.path, process, "io"), content, sizeof content);
        add_writes(&activity, content);
        list_threads(&list.path, process, look_for_writer, &activity);
    }
    return activity;
}
