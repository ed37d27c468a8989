/* Confining and exec.user. The compiler makes no Windows order that needs them; the portable code
 * still refers to them, and an order edited by hand fails here. */
#include "runtime/windows/win32.h"

const char *os_find_user(const char *name, struct identity *user)
{
    (void)name, (void)user;
    return "cannot be logged on by a Windows launcher";
}

const char *os_home_of(int64_t uid)
{
    (void)uid;
    return NULL;
}

/* No means here depends on it. */
bool os_is_privileged(const struct identity *user)
{
    (void)user;
    return true;
}

bool os_has_unused_terminal(void)
{
    return true;
}

os_handle os_find_exactly(const char *path)
{
    (void)path;
    return -ERROR_NOT_SUPPORTED;
}

int64_t os_follow_link(const char **path, struct strings *links)
{
    (void)path, (void)links;
    return -ERROR_NOT_SUPPORTED;
}

os_handle os_open_exactly(const char *path)
{
    (void)path;
    return -ERROR_NOT_SUPPORTED;
}

os_handle os_create_for(const struct identity *owner, os_handle directory, const char *name,
                        int mask)
{
    (void)owner, (void)directory, (void)name, (void)mask;
    return -ERROR_NOT_SUPPORTED;
}

const char *os_loader(os_handle executable)
{
    (void)executable;
    return NULL;
}
