#include "compiler/tools/tracer/trap.h"

#include "compiler/lower/filter_builder.h"
#include "compiler/tools/tracer/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static label load_argument(struct filter_builder *builder, size_t index, label next)
{
    return filter_load(builder, offsetof(struct seccomp_data, args) + 8 * index, next);
}

/* Not readlink, which realpath makes of every name in a path; nor what only stands for fstat. */
static label trap_look(struct filter_builder *builder, const struct call_rule *row, label trace,
                       label allow)
{
    int flags = argument_index(row->arguments, 'f');
    if (!row->call)
        return allow;
    return flags < 0 ? trace
                     : load_argument(builder, (size_t)flags,
                                     filter_branch(builder, BPF_JSET, AT_EMPTY_PATH, allow, trace));
}

/* As under a launcher, a request to be undumpable does nothing. It would blind the tracer. */
static label trap_prctl(struct filter_builder *builder, label allow)
{
    label ignore = filter_answer(builder, SECCOMP_RET_ERRNO);
    label by_value = load_argument(builder, 1, filter_branch(builder, BPF_JEQ, 0, ignore, allow));
    return load_argument(builder, 0,
                         filter_branch(builder, BPF_JEQ, PR_SET_DUMPABLE, by_value, allow));
}

static struct filter write_trap(struct filter_builder *builder)
{
    label allow = filter_answer(builder, SECCOMP_RET_ALLOW);
    label trace = filter_answer(builder, SECCOMP_RET_TRACE);
    label by_number[CALL_NUMBERS];
    for (unsigned number = 0; number < CALL_NUMBERS; number++)
        by_number[number] = row_of_call(number)->use == USE_LOOK
                                ? trap_look(builder, row_of_call(number), trace, allow)
                            : needs_permission(number) ? trace
                                                       : allow;
    by_number[SYS_prctl] = trap_prctl(builder, allow);
    /* A ring would open files unseen. Launchers give the same answer. */
    by_number[SYS_io_uring_setup] = filter_answer(builder, SECCOMP_RET_ERRNO | ENOSYS);
    by_number[SYS_sendto] =
        load_argument(builder, 5, filter_branch(builder, BPF_JEQ, 0, allow, trace));
    by_number[SYS_clone] =
        load_argument(builder, 0, filter_branch(builder, BPF_JSET, NAMESPACE_FLAGS, trace, allow));
    label native = filter_dispatch(builder, by_number, CALL_NUMBERS, allow);
    filter_load(builder, offsetof(struct seccomp_data, arch),
                filter_branch(builder, BPF_JEQ, NATIVE_ARCHITECTURE, native, trace));
    return filter_finish(builder);
}

bool install_trap(void)
{
    struct instruction storage[FILTER_CAPACITY];
    struct filter trap = write_trap(&(struct filter_builder){.storage = storage});
    struct sock_fprog program = {(unsigned short)trap.count, (void *)trap.instructions};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) == 0;
}
