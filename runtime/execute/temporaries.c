/* What a launch makes for the program, and takes away again. */
#include "runtime/execute/run.h"

/* The file of a {write} word. */
struct made_file {
    os_handle directory;
    const char *name;
    struct os_status status;
    struct made_file *next;
};

static void make_file(struct run *run, struct grant *grant)
{
    const struct setting *mask = &run->plan->order->umask;
    struct made_file *made = allocate(sizeof *made);
    made->name = path_name(grant->path);
    made->directory =
        must_on(os_open_exactly(path_parent(grant->path)), "open the directory of", grant->label);
    os_handle file = os_create_for(&run->plan->user, made->directory, made->name,
                                   mask->set ? (int)mask->value : -1);
    grant->is_to_be_made = false;
    if (file < 0 && os_fault(file) == FAULT_EXISTS) { /* two words name it, or two launches do */
        os_close(made->directory);
        return;
    }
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
    if (os_status(made->directory, made->name, false, &now) >= 0 &&
        is_same_file(&now, &made->status) && now.size == 0)
        os_remove(made->directory, made->name);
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
