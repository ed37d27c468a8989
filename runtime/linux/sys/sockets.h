/* As kernel.h, for sockets. */
#ifndef POSTERN_KERNEL_SOCKETS_H
#define POSTERN_KERNEL_SOCKETS_H

#include <stdint.h>

#endif
