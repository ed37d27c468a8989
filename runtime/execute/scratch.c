/* The scratch directory. */
#include "runtime/execute/run.h"

void make_scratch(struct run *run)
{
    struct plan *plan = run->plan;
    const char *path = plan->scratch;
    if (!path || plan->scratch_in_tmpfs || run->has_scratch)
        return;
    const char *parent = path_parent(path);
    run->has_scratch = !run->is_rehearsal; /* already, in case this process is killed */
    int64_t made = run->is_rehearsal ? os_may_write(parent) : os_make_directory(path, &plan->user);
    run->has_scratch &= made >= 0;
    must_on(made, "make a scratch directory in", parent);
    if (run->is_rehearsal)
        return;
    run->scratch = os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    must_on(run->scratch, "open", path);
    if (plan->order->confined)
        plan->order->parts.grants->add(
            &plan->grants, &(struct grant){.kind = PATH_WRITABLE, .label = path, .path = path});
}

/* The program may have left links, locked directories or any depth. So nothing is followed or
 * descended into: a directory two levels down is moved to the top, for the next pass. */
struct clearing {
    os_handle top, directory;
    const char *prefix; /* of the names of moved directories */
    struct text name;
    uint64_t moved;
    bool progressed;
};

static void move_to_top(struct clearing *clearing, const char *name)
{
    clearing->name.length = 0;
    text_format(&clearing->name, QUOTE_NOTHING, "%s-", clearing->prefix);
    text_number(&clearing->name, clearing->moved++, 1);
    int64_t result = os_rename(clearing->directory, name, clearing->top, clearing->name.bytes);
    if (result < 0 && os_reclaim_directory(clearing->directory, name) >= 0)
        result = os_rename(clearing->directory, name, clearing->top, clearing->name.bytes);
    clearing->progressed |= result >= 0;
}

static void clear_entry(void *context, const char *name);

static void clear_subdirectory(struct clearing *clearing, const char *name)
{
    os_reclaim_directory(clearing->top, name);
    clearing->directory = os_open(clearing->top, name, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (clearing->directory >= 0) {
        os_list(clearing->directory, clear_entry, clearing);
        os_close(clearing->directory);
    }
    clearing->directory = clearing->top;
    clearing->progressed |= os_remove_directory(clearing->top, name) >= 0;
}

/* A mount point is busy rather than "not empty", so it is never entered. */
static void clear_entry(void *context, const char *name)
{
    struct clearing *clearing = context;
    int64_t result = os_remove(clearing->directory, name);
    if (result < 0)
        result = os_remove_directory(clearing->directory, name);
    if (result >= 0)
        clearing->progressed = true;
    else if (os_fault(result) == FAULT_NOT_EMPTY && clearing->directory == clearing->top)
        clear_subdirectory(clearing, name);
    else if (os_fault(result) == FAULT_NOT_EMPTY)
        move_to_top(clearing, name);
}

static int64_t remove_with_contents(const char *path, os_handle top)
{
    struct clearing clearing = {.top = top, .directory = top, .prefix = unique_name("")};
    os_reclaim_directory(top, NULL);
    do {
        clearing.progressed = false;
        os_list(top, clear_entry, &clearing);
    } while (clearing.progressed);
    return os_remove_directory(OS_HERE, path);
}

int64_t remove_tree(const char *path)
{
    int64_t as_file = os_remove(OS_HERE, path);
    if (as_file >= 0 || os_remove_directory(OS_HERE, path) >= 0)
        return 0;
    os_reclaim_directory(OS_HERE, path);
    os_handle directory = os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (directory < 0)
        return is_missing(directory) ? as_file : directory;
    int64_t result = remove_with_contents(path, directory);
    os_close(directory);
    return result;
}

/* A directory that the program has moved away is the program's, and so is any other in its place.
 */
static int64_t remove_unless_moved(const char *path, os_handle directory)
{
    struct os_status made = {0}, found = {0};
    int64_t result = os_status(OS_HERE, path, false, &found);
    if (result >= 0)
        result = os_status_of(directory, &made);
    return result < 0 || !is_same_file(&made, &found) ? result
                                                      : remove_with_contents(path, directory);
}

void remove_scratch(struct run *run)
{
    const char *path = run->plan->scratch;
    if (!run->has_scratch)
        return;
    int64_t result = os_remove_directory(OS_HERE, path);
    if (result < 0)
        result = remove_unless_moved(path, run->scratch);
    run->has_scratch = false;
    if (result < 0 && !is_missing(result))
        say("cannot remove '%s': %s", path, os_error_text(result));
}
