#ifndef POSTERN_CLI_COMPLAIN_H
#define POSTERN_CLI_COMPLAIN_H

#include "compiler/base/complain.h"

/* Says that a file cannot be read, unless `error` is 0; returns the exit status. */
int report_read(const char *path, int error);

/* Says that a file cannot be written, unless `error` is 0; returns the exit status. */
int report_write(const char *path, int error);

#endif
