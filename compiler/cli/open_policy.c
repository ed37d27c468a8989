#include "compiler/cli/open_policy.h"

#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"

#include <errno.h>
#include <string.h>

static int read_either(struct arena *arena, const struct file_view *view, const char *path,
                       struct str *content)
{
    const char *file = strcmp(path, "-") == 0 ? NULL : path;
    int error = view->read(view, arena, file, POLICY_FILE_LIMIT, content);
    if (error == EFBIG && file && is_executable_image(*content))
        error = view->read(view, arena, file, LAUNCHER_FILE_LIMIT, content);
    if (error == EFBIG)
        return complain(STATUS_INVALID, "%s is larger than a policy's limit of 16 MiB", path);
    return report_read(path, error);
}

int open_policy(struct arena *arena, struct policy_request request, struct opened_policy *opened)
{
    *opened = (struct opened_policy){0};
    int status = request.path ? read_either(arena, view_of(&request), request.path, &request.text)
                              : STATUS_OK;
    if (status != STATUS_OK)
        return status;
    opened->is_launcher = request.path && is_executable_image(request.text);
    if (opened->is_launcher) {
        const char *fault = read_stamp(request.text, &opened->stamp);
        if (fault)
            return complain(STATUS_INVALID, "%s %s", request.path, fault);
        if (request.overlays.count)
            return complain(STATUS_USAGE, "%s is a launcher, so no flag can change its policy",
                            request.path);
        request.text = opened->stamp.policy;
        request.is_canonical = request.errors_only = true;
    }
    opened->loaded = load_policy(arena, &request);
    return STATUS_OK;
}
