#include "compiler/lower/standard_files.h"

#include "compiler/base/array.h"
#include "compiler/lower/tables.h"

#include <string.h>

/* If one is a directory after all, it is granted less and never more. */
static const char *const standard_files[] = {
    "/dev/full",           "/dev/null",      "/dev/random",      "/dev/tty",
    "/dev/urandom",        "/dev/zero",      "/etc/gai.conf",    "/etc/gitconfig",
    "/etc/group",          "/etc/host.conf", "/etc/hosts",       "/etc/ld.so.cache",
    "/etc/locale.alias",   "/etc/localtime", "/etc/mime.types",  "/etc/nsswitch.conf",
    "/etc/passwd",         "/etc/protocols", "/etc/resolv.conf", "/etc/services",
    "/etc/ssl/openssl.cnf"};

static bool names_optionally(const struct values *grants, const char *path)
{
    for (size_t i = 0; i < grants->count; i++)
        if (*grants->items[i].text.ptr == '-' && strcmp(grants->items[i].text.ptr + 1, path) == 0)
            return true;
    return false;
}

struct table lower_standard_files(struct arena *arena, const struct policy *policy)
{
    struct values named = {0};
    for (size_t i = 0; i < COUNT_OF(standard_files); i++)
        if (names_optionally(&policy->fs.readable, standard_files[i]) ||
            names_optionally(&policy->fs.read_write, standard_files[i]))
            ARRAY_PUSH(arena, &named, (struct value){.text = str_from(standard_files[i])});
    return lower_table(arena, &named);
}
