/* The runtime's memory. A launch frees nothing: it is short, and what it allocates is proportional
 * to its input. */
#ifndef POSTERN_MEMORY_H
#define POSTERN_MEMORY_H

#include <stddef.h>

/* Returns zeroed memory, or ends the process with a message. It takes no lock, so the processes and
 * threads of a launch may call it at once, and any of them may be killed while it does. */
void *allocate(size_t size);

/* For work that is repeated any number of times: release_memory takes back all that was allocated
 * since the mark was made. No other process or thread may allocate in between. */
struct memory_mark {
    struct memory_block *block;
    size_t used;
};
struct memory_mark mark_memory(void);
void release_memory(struct memory_mark mark);

/* Tells ASan that the stack below the caller is free, although a helper left frames there. */
void forget_abandoned_frames(void);

/* With which the process ends when there is no more memory. */
extern int out_of_memory_status;

#endif
