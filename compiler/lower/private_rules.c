/* The rules whose calls may be for something that the run has of its own. A call that goes to the
 * broker costs microseconds, so each is recognised as closely as its registers allow. */
#include "compiler/lower/lowering.h"

#define NEW_NAMESPACES                                                                            \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | \
     CLONE_NEWNET | CLONE_NEWTIME)

/* The flags of open that differ between the architectures. Only musl passes O_LARGEFILE. */
static const struct open_flags {
    uint32_t directory, no_follow, large_file;
} open_flags[] = {[ARCHITECTURE_X86_64] = {0200000, 0400000, 0100000},
                  [ARCHITECTURE_AARCH64] = {040000, 0100000, 0400000}};

static label if_argument_is(struct lowering *filter, unsigned index, uint32_t value, label then)
{
    return argument(filter, index, if_equal(filter, value, then, filter->allow));
}

/* The C libraries give private places by absolute paths, and with no directory. */
static label if_no_directory(struct lowering *filter, const struct call_rule *row, label then)
{
    int directory = file_naming_from(row->arguments, 0).descriptor;
    return directory < 0 ? then
                         : if_argument_is(filter, (unsigned)directory, (uint32_t)AT_FDCWD, then);
}

/* Where an open goes that may be for one of these. */
struct places {
    label private_file, unnamed_file, thread_name;
};

/* The C libraries pass exactly these flags in pthread_setname_np, and musl in tmpfile. */
static label two_way_rule(struct lowering *filter, struct places places)
{
    uint32_t musl_tmpfile = O_RDWR | O_CREAT | O_EXCL | open_flags[filter->architecture].large_file;
    label next = if_equal(filter, musl_tmpfile, places.unnamed_file, places.private_file);
    next = if_equal(filter, O_RDWR, places.thread_name, next);
    next = if_equal(filter, O_RDWR | O_CLOEXEC, places.thread_name, next);
    return if_any(filter, TMPFILE_BIT, places.unnamed_file, next);
}

/* These are musl naming a thread, and an shm_open that is not for both reading and writing. tar
 * opens all that it packs with the flags of that, and O_NOCTTY. */
static label one_way_rule(struct lowering *filter, struct places places)
{
    struct open_flags bits = open_flags[filter->architecture];
    uint32_t shared_memory = bits.no_follow | O_CLOEXEC;
    label other = filter_mask(&filter->builder, shared_memory | bits.directory | O_PATH | O_NOCTTY,
                              if_equal(filter, shared_memory, places.private_file, filter->allow));
    return if_equal(filter, O_WRONLY | O_CLOEXEC | bits.large_file, places.thread_name, other);
}

/* Compilers, tar and the programs that walk a tree pass one of the unusual flags. */
static label unless_read_is_trapped(struct lowering *filter, label next)
{
    uint32_t unusual = O_PATH | O_NOCTTY | O_NONBLOCK | open_flags[filter->architecture].directory;
    label broker = by_host(filter, VERDICT_BROKER);
    label plain =
        if_trapping(filter, TRAP_PLAIN_READS, if_any(filter, unusual, next, broker), next);
    uint32_t of_no_file = O_PATH | open_flags[filter->architecture].directory;
    label files =
        if_trapping(filter, TRAP_FILE_READS, if_any(filter, of_no_file, next, broker), plain);
    return if_trapping(filter, TRAP_READS, if_any(filter, O_PATH, next, broker), files);
}

/* Access mode 3 asks for neither reading nor writing, so Landlock would let it open anything. */
static label access_rule(struct lowering *filter, const struct call_rule *row)
{
    struct places places;
    places.private_file = if_no_directory(filter, row, by_host(filter, VERDICT_PRIVATE_FILE));
    places.unnamed_file = if_no_directory(filter, row, by_host(filter, VERDICT_UNNAMED_FILE));
    places.thread_name = if_no_directory(filter, row, by_host(filter, VERDICT_THREAD_NAME));
    label one_way = one_way_rule(filter, places), two_way = two_way_rule(filter, places);
    label reading = if_any(filter, O_TRUNC, by_host(filter, VERDICT_TRUNCATING_READ),
                           unless_read_is_trapped(filter, one_way));
    label write_only = if_any(filter, TMPFILE_BIT, places.unnamed_file, one_way);
    label next = if_any(filter, O_WRONLY, write_only, if_any(filter, O_RDWR, two_way, reading));
    next = if_any(filter, O_ACCMODE | O_CREAT | O_TRUNC, unless_trapped(filter, TRAP_CHANGES, next),
                  next);
    return if_any(filter, O_WRONLY, if_any(filter, O_RDWR, deny(filter, EACCES), next), next);
}

label open_rule(struct lowering *filter, const struct call_rule *row)
{
    unsigned flags = index_in(row, 'o');
    uint32_t creating = O_CREAT | TMPFILE_BIT;
    uint32_t notable = creating | O_ACCMODE | O_TRUNC | open_flags[filter->architecture].no_follow;
    label access = argument(filter, flags, access_rule(filter, row));
    label mode =
        argument(filter, flags + 1, if_any(filter, S_ISUID | S_ISGID, deny(filter, EPERM), access));
    label examined = if_any(filter, creating, mode, access);
    return argument(
        filter, flags,
        if_any(filter, notable, examined, unless_read_is_trapped(filter, filter->allow)));
}

/* A call that takes no path always goes to the broker. */
label private_name_rule(struct lowering *filter, const struct call_rule *row)
{
    int after_first = file_naming_from(row->arguments, 0).next;
    label next = by_host(filter, VERDICT_PRIVATE_FILE);
    if (row->arguments[0] == 'd') /* with a flag it removes a directory */
        next = if_argument_is(filter, (unsigned)after_first, 0, next);
    return if_no_directory(filter, row, next);
}

/* The owner of F_SETOWN_EX lies in memory, where it could change after the broker had read it. */
label fcntl_rule(struct lowering *filter)
{
    label async = by_host(filter, VERDICT_ASYNC), owner = by_host(filter, VERDICT_SET_OWNER);
    label set_flags = argument(filter, 2, if_any(filter, O_ASYNC, async, filter->allow));
    label set_owner = argument(filter, 2, if_equal(filter, 0, filter->allow, owner));
    label next = if_equal(filter, F_SETFL, set_flags, filter->allow);
    next = if_equal(filter, F_SETOWN_EX, by_host(filter, VERDICT_OWNER_SIGNAL), next);
    return argument(filter, 1, if_equal(filter, F_SETOWN, set_owner, next));
}

label new_process_rule(struct lowering *filter, const struct call_rule *row)
{
    label next = filter->allow;
    if (row->use == USE_CLONE) {
        label shared = if_any(filter, CLONE_FILES, by_host(filter, VERDICT_SHARED_TABLE), next);
        next = if_any(filter, CLONE_THREAD, filter->allow, shared);
    }
    return argument(filter, 0, if_any(filter, NEW_NAMESPACES, deny(filter, EPERM), next));
}

label dumpable_rule(struct lowering *filter)
{
    label ignored = by_host(filter, VERDICT_UNDUMPABLE);
    label unmarked = argument(filter, 2, if_equal(filter, LAUNCHER_MARK, filter->allow, ignored));
    return if_argument_is(filter, 0, PR_SET_DUMPABLE, if_argument_is(filter, 1, 0, unmarked));
}
