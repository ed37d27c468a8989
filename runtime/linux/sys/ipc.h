/* As kernel.h, for shared memory, terminals and System V objects. */
#ifndef POSTERN_KERNEL_IPC_H
#define POSTERN_KERNEL_IPC_H

#include <stdint.h>

#endif
