/* Keeping the caller's open files in step with the descriptors that the program has in their stead.
 */
#include "runtime/linux/mount/mount.h"

static const char substituting[] = "stand in for an inherited file";

static struct follower {
    int64_t original, substitute;
    struct follower *next;
} * followers;

static struct pump {
    int64_t file, pipe;
    uint64_t room; /* that limits.file_size leaves */
    int64_t error;
    uint32_t is_running;
} pumps[2];

static int64_t set_aside(int descriptor)
{
    return must(SYS(fcntl, descriptor, F_DUPFD_CLOEXEC, 3), substituting);
}

void follow_offset(int descriptor, int64_t substitute)
{
    int64_t offset = must(SYS(lseek, descriptor, 0, SEEK_CUR), substituting);
    must(SYS(lseek, substitute, offset, SEEK_SET), substituting);
    struct follower *follower = allocate(sizeof *follower);
    *follower = (struct follower){set_aside(descriptor), substitute, followers};
    followers = follower;
}

/* Closing the pipe is how the program learns of an error. */
static void run_pump(struct pump *pump)
{
    char bytes[16 << 10];
    for (int64_t length; !pump->error && (length = SYS(read, pump->pipe, bytes, sizeof bytes));) {
        size_t fitting = (uint64_t)length < pump->room ? (size_t)length : pump->room;
        pump->error = length < 0 ? length : os_write(pump->file, bytes, fitting);
        if (!pump->error && fitting < (size_t)length)
            pump->error = -EFBIG;
        pump->room -= fitting;
    }
    os_close(pump->pipe);
    __atomic_store_n(&pump->is_running, false, __ATOMIC_SEQ_CST);
    wake_waiters(&pump->is_running);
}

static void pump_output(void)
{
    run_pump(&pumps[0]);
}

static void pump_errors(void)
{
    run_pump(&pumps[1]);
}

void pipe_output(const struct run *run, int descriptor)
{
    const struct setting *limit = &run->plan->order->file_size;
    struct os_status status = {0}, output = {0};
    must(os_status_of(descriptor, &status), substituting);
    /* Two pipes to one file would mix up the order of its lines. */
    if (descriptor == 2 && pumps[0].file && os_status_of(pumps[0].file, &output) >= 0 &&
        is_same_file(&status, &output)) {
        must(SYS(dup3, 1, 2, 0), substituting);
        return;
    }
    int ends[2] = {0};
    must(SYS(pipe2, ends, O_CLOEXEC), substituting);
    uint64_t size = (uint64_t)status.size;
    uint64_t room = !limit->set ? UINT64_MAX : limit->value > size ? limit->value - size : 0;
    pumps[descriptor - 1] = (struct pump){set_aside(descriptor), ends[0], room, 0, true};
    must(SYS(dup3, ends[1], descriptor, 0), substituting);
    os_close(ends[1]);
    must(start_supervisor_thread(descriptor == 1 ? pump_output : pump_errors), substituting);
}

void forget_substitutes(void)
{
    followers = NULL;
    memset(pumps, 0, sizeof pumps);
}

void settle_substitutes(void)
{
    enum { PATIENCE_US = 10000000 };
    for (const struct follower *one = followers; one; one = one->next)
        SYS(lseek, one->original, SYS(lseek, one->substitute, 0, SEEK_CUR), SEEK_SET);
    if (!pumps[0].file && !pumps[1].file)
        return;
    os_close(1);
    os_close(2);
    int64_t deadline = os_monotonic_us() + PATIENCE_US;
    for (struct pump *pump = pumps; pump < pumps + 2; pump++)
        must(await_change(&pump->is_running, true, deadline) ? pump->error : -ETIMEDOUT,
             "write the program's output");
}
