#include "compiler/cli/linux/policy_output.h"

#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/tools/tracer/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int prepare_output(struct arena *arena, const char *path, struct output *output)
{
    *output = (struct output){.path = path};
    if (strcmp(path, "-") == 0) {
        *output = (struct output){.stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w")};
        bool is_moved = output->stream && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
        return report_write("standard output", is_moved ? 0 : errno);
    }
    if (path_exists(path))
        return complain(STATUS_OUTPUT,
                        "'%s' exists, so nothing was run; remove it, or name another file with -o",
                        path);
    struct file_facts facts;
    if (!is_missing_file(path))
        return report_write(path, file_facts(path, &facts));
    return report_write(path, access(file_directory(arena, path), W_OK | X_OK) == 0 ? 0 : errno);
}

int deliver_output(const struct output *output, struct str text)
{
    FILE *stream = output->path ? fopen(output->path, "wxe") : output->stream;
    int error = stream && fwrite(text.ptr, 1, text.len, stream) == text.len ? 0 : errno;
    if (stream && fclose(stream) != 0 && !error)
        error = errno;
    if (error && stream && output->path)
        unlink(output->path);
    if (error)
        fwrite(text.ptr, 1, text.len, stderr);
    return report_write(output->path ? output->path : "standard output", error);
}
