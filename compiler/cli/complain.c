#include "compiler/cli/complain.h"

#include "compiler/cli/command.h"

#include <string.h>

int report_read(const char *path, int error)
{
    return error ? complain(STATUS_UNREADABLE, "cannot read '%s': %s", path, strerror(error))
                 : STATUS_OK;
}

int report_write(const char *path, int error)
{
    return error ? complain(STATUS_OUTPUT, "cannot write '%s': %s", path, strerror(error))
                 : STATUS_OK;
}
