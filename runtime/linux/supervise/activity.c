/* What the processes of the tree have done, as /proc tells. What it does not tell counts as idle.
 */
#include "runtime/linux/supervise/supervise.h"

/* The name in a stat file may hold anything, but no later field has a bracket. */
static const char *after_process_name(const char *line)
{
    const char *rest = line + strlen(line);
    for (; *line; line++)
        if (*line == ')' && line[1])
            rest = line + 2;
    return rest;
}

char stat_state(const char *line)
{
    return *after_process_name(line);
}

int64_t stat_number(const char *line, enum stat_field field)
{
    enum { STATE = 3 };
    const char *cursor = after_process_name(line);
    for (unsigned passed = STATE; passed < field && *cursor; cursor++)
        passed += *cursor == ' ';
    return read_decimal(&cursor);
}

char state_of_thread(struct text *path, int thread)
{
    char line[128];
    read_small_file(proc_file(path, thread, "stat"), line, sizeof line);
    return stat_state(line);
}

static void add_times(struct activity *activity, const char *line)
{
    enum { MS_PER_TICK = 10 };
    char state = stat_state(line);
    activity->is_busy |= state == 'R' || state == 'D';
    activity->is_stopped |= state == 'T' || state == 't';
    for (enum stat_field field = STAT_FIRST_TIME; state && field <= STAT_LAST_TIME; field++)
        activity->cpu_ms += stat_number(line, field) * MS_PER_TICK;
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
        add_times(&activity, content);
        if (stat_number(content, STAT_THREADS) > 1 && shared.execution_blocks_proc) {
            activity.is_busy = true; /* better to wait for it than to cut its work off */
            continue;
        }
        read_small_file(proc_file(&list.path, process, "io"), content, sizeof content);
        add_writes(&activity, content);
        list_threads(&list.path, process, look_for_writer, &activity);
    }
    return activity;
}
