/* The rules whose calls may be for something that the run has of its own. */
#include "compiler/lower/lowering.h"

#define NEW_NAMESPACES                                                                            \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | \
     CLONE_NEWNET | CLONE_NEWTIME)

/* Access mode 3 asks for neither reading nor writing, so Landlock would let it open anything. */
label open_rule(struct lowering *filter, const struct call_rule *row)
{
    unsigned flags = index_in(row, 'o');
    label denied = deny(filter, EACCES), truncating = by_host(filter, VERDICT_TRUNCATING_READ);
    label reading =
        if_any(filter, O_RDWR, filter->allow, if_any(filter, O_TRUNC, truncating, filter->allow));
    label writing = if_any(filter, O_RDWR, denied, filter->allow);
    label access = argument(filter, flags, if_any(filter, O_WRONLY, writing, reading));
    label mode =
        argument(filter, flags + 1, if_any(filter, S_ISUID | S_ISGID, deny(filter, EPERM), access));
    return argument(filter, flags, if_any(filter, O_CREAT | TMPFILE_BIT, mode, access));
}

/* On a terminal, O_ASYNC alone makes the foreground group the owner. */
label fcntl_rule(struct lowering *filter)
{
    label owner = by_host(filter, VERDICT_OWNER_SIGNAL);
    label next = argument(filter, 2, if_any(filter, O_ASYNC, owner, filter->allow));
    next = if_equal(filter, F_SETOWN_EX, owner, if_equal(filter, F_SETFL, next, filter->allow));
    return argument(filter, 1, if_equal(filter, F_SETOWN, owner, next));
}

label private_name_rule(struct lowering *filter, const struct call_rule *row)
{
    (void)row;
    return filter->allow;
}

label new_process_rule(struct lowering *filter, const struct call_rule *row)
{
    (void)row;
    return deny_bits(filter, 0, NEW_NAMESPACES, EPERM);
}

label dumpable_rule(struct lowering *filter)
{
    return filter->allow;
}
