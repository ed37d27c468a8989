/* The processes that count against limits.processes. The tracer sees one end, but not its parent
 * reap it, so it looks for those that are gone whenever it needs room. */
#include "runtime/linux/limits/processes.h"

struct counted_process {
    int id;
    bool has_ended;
};

static struct text headcount;
static int64_t heads_when_swept;

static struct counted_process *heads(void)
{
    return (void *)headcount.bytes;
}

static int64_t head_total(void)
{
    return (int64_t)(headcount.length / sizeof *heads());
}

static void drop_head(int64_t index)
{
    heads()[index] = heads()[head_total() - 1];
    headcount.length -= sizeof *heads();
}

bool is_thread_of(int process, int thread)
{
    return SYS(tgkill, process, thread, 0) != -ESRCH;
}

bool may_be_zombie(int thread)
{
    static struct text path;
    if (!proc_is_usable())
        return true;
    char state = state_of_thread(&path, thread);
    return !state || state == 'Z';
}

/* Once a process is reaped, its number may go to any other on the host. That is costly to tell. */
static void sweep_heads(bool is_thorough)
{
    for (int64_t i = head_total(); i-- > 0;)
        if (SYS(getsid, heads()[i].id) == -ESRCH ||
            (is_thorough && heads()[i].has_ended && !may_be_zombie(heads()[i].id)))
            drop_head(i);
    heads_when_swept = head_total();
}

bool count_process(int id, bool has_ended)
{
    int64_t index = head_total();
    while (index-- > 0 && heads()[index].id != id)
        continue;
    if (index >= 0)
        drop_head(index);
    if (!is_thread_of(id, id))
        return false;
    struct counted_process process = {id, has_ended};
    text_append(&headcount, (const char *)&process, sizeof process);
    return index < 0;
}

int64_t room_under(uint64_t limit, int64_t wanted)
{
    enum { FEW = 16 };
    int64_t most = (int64_t)limit - wanted;
    if (head_total() > most || head_total() > 2 * heads_when_swept + FEW)
        sweep_heads(false);
    if (head_total() > most)
        sweep_heads(true);
    return (int64_t)limit - head_total();
}
