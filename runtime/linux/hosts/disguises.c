/* The sockets that are not what the program takes them for. The broker has no copy of these. */
#include "runtime/linux/hosts/hosts.h"

enum { DISGUISE_CHAINS = 512, FEWEST_DISGUISES_TO_SWEEP = 1024 };

static struct {
    struct disguise **chains, *free;
    uint32_t added, count_after_sweep;
} disguises;

static struct disguise *disguise_of(uint64_t inode)
{
    struct disguise *disguise = disguises.chains[inode % DISGUISE_CHAINS];
    while (disguise && disguise->inode != inode)
        disguise = disguise->next;
    return disguise;
}

static void mark_disguise(uint64_t inode)
{
    struct disguise *disguise = disguise_of(inode);
    if (disguise)
        disguise->is_in_run = true;
}

/* A socket may be missed once, while it moves from one descriptor to another. */
static void sweep_chain(struct disguise **link)
{
    for (struct disguise *disguise; (disguise = *link);) {
        disguise->misses = disguise->is_in_run ? 0 : disguise->misses + 1;
        disguises.count_after_sweep += disguise->is_in_run;
        disguise->is_in_run = false;
        if (disguise->misses < 2) {
            link = &disguise->next;
            continue;
        }
        *link = disguise->next;
        disguise->next = disguises.free;
        disguises.free = disguise;
    }
}

static void sweep_disguises(void)
{
    for_each_socket_of_run(mark_disguise);
    disguises.added = disguises.count_after_sweep = 0;
    for (size_t i = 0; i < DISGUISE_CHAINS; i++)
        sweep_chain(&disguises.chains[i]);
}

struct disguise *add_disguise(uint64_t inode, int family)
{
    if (!disguises.chains)
        disguises.chains = allocate(DISGUISE_CHAINS * sizeof(void *));
    if (++disguises.added > FEWEST_DISGUISES_TO_SWEEP + disguises.count_after_sweep)
        sweep_disguises();
    struct disguise *disguise = disguises.free ? disguises.free : allocate(sizeof *disguise);
    struct disguise **chain = &disguises.chains[inode % DISGUISE_CHAINS];
    disguises.free = disguise->next;
    *disguise = (struct disguise){.next = *chain, .inode = inode, .family = family};
    return *chain = disguise;
}

struct disguise *find_disguise(const struct request *request)
{
    int64_t inode =
        disguises.chains ? socket_of_thread(request->thread, (int)request->arguments[0]) : 0;
    return inode > 0 ? disguise_of((uint64_t)inode) : NULL;
}
