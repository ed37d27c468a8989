#ifndef POSTERN_BASE_COMPLAIN_H
#define POSTERN_BASE_COMPLAIN_H

#include "compiler/base/buffer.h"

/* Prints "postern: " and one line, made safe for a terminal, on standard error; returns
 * `status`. */
PRINTF_LIKE(2) int complain(int status, const char *format, ...);

#endif
