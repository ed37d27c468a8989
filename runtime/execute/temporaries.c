/* What a launch makes for the program, and takes away again. */
#include "runtime/execute/run.h"

/* The file of a {write} word. It holds no descriptor, since a call may name thousands. */
struct made_file {
    const char *path;
    struct os_status status;
    struct made_file *next;
};

static void make_file(struct run *run, struct grant *grant)
{
    const struct setting *mask = &run->plan->order->umask;
    struct made_file *made = allocate(sizeof *made);
    made->path = grant->path;
    os_handle directory =
        must_on(os_open_exactly(path_parent(grant->path)), "open the directory of", grant->label);
    os_handle file = os_create_for(&run->plan->user, directory, path_name(grant->path),
                                   mask->set ? (int)mask->value : -1);
    os_close(directory);
    grant->is_to_be_made = false;
    if (file < 0 && os_fault(file) == FAULT_EXISTS) /* two words name it, or two launches do */
        return;
    os_status_of(must_on(file, "create", grant->label), &made->status);
    os_close(file);
    made->next = run->made_files;
    run->made_files = made;
}

static void make_temporaries(struct run *run)
{
    make_scratch(run);
    for (struct grant *grant = run->plan->grants.first; grant; grant = grant->next)
        if (grant->is_to_be_made && !run->is_rehearsal)
            make_file(run, grant);
}

/* After a failure an empty file would pass for the output. One with content is the program's. */
static void remove_if_unused(const struct made_file *made)
{
    struct os_status now;
    const char *name = path_name(made->path);
    os_handle directory = os_open_exactly(path_parent(made->path));
    if (directory < 0)
        return;
    if (os_status(directory, name, false, &now) >= 0 && is_same_file(&now, &made->status) &&
        now.size == 0)
        os_remove(directory, name);
    os_close(directory);
}

static void remove_temporaries(struct run *run)
{
    remove_scratch(run);
    for (; run->made_files && !program_succeeded(run->result);
         run->made_files = run->made_files->next)
        remove_if_unused(run->made_files);
}

SEPARATELY_LINKED(temporary_part)
const struct temporary_part temporary_part = {make_temporaries, remove_temporaries};
