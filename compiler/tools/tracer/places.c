#include "compiler/tools/tracer/places.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/lookup.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEVELS_UP = 2 };

/* In these lists a relative path starts at the home directory. */
static const char shared_directories[] =
    "/ /boot /dev /dev/shm /etc /home /media /mnt /opt /proc /root /run /run/user /srv /sys /tmp "
    "/usr /usr/local /usr/src /var /var/cache /var/lib /var/log /var/spool /var/tmp "
    ".cache .config .local .local/share .local/state Desktop Documents Downloads";

static const char credential_stores[] =
    "/etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /run/secrets "
    ".ssh .gnupg .aws .azure .kube .docker .netrc .pgpass .git-credentials .npmrc .pypirc "
    ".password-store .vault-token .mozilla .cargo/credentials.toml .gem/credentials "
    ".config/gcloud .config/gh .config/git/credentials .local/share/keyrings";

/* These may lie in any project. */
static const char project_credentials[] = ".env .env.local .netrc .ssh .aws";

/* With no `directory`, relative names are passed over. */
static struct strs listed_paths(struct arena *arena, const char *directory, const char *names,
                                bool must_exist)
{
    struct strs found = {0};
    for (struct str rest = str_from(names), name; str_next_word(&rest, &name);) {
        if (!directory && name.ptr[0] != '/')
            continue;
        const char *path = file_join(arena, directory ? directory : "/", str_copy(arena, name));
        if (must_exist)
            path = resolve_path(arena, path);
        if (path)
            ARRAY_PUSH(arena, &found, str_from(path));
    }
    return found;
}

static void mark_with_ancestors(struct places *places, const char *path)
{
    while (path && set_add(places->arena, &places->wide, str_from(path)))
        path = file_directory(places->arena, path);
}

static const char *directory_in_variable(struct arena *arena, const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? resolve_path(arena, value) : NULL;
}

struct places survey_places(struct arena *arena, const char *start, char *const *arguments)
{
    struct places places = {.arena = arena, .start = start, .arguments = arguments};
    places.home = directory_in_variable(arena, "HOME");
    places.credentials = listed_paths(arena, places.home, credential_stores, true);
    struct strs shared = listed_paths(arena, places.home, shared_directories, false);
    for (size_t i = 0; i < places.credentials.count; i++)
        mark_with_ancestors(&places, places.credentials.items[i].ptr);
    for (size_t i = 0; i < shared.count; i++)
        mark_with_ancestors(&places, shared.items[i].ptr);
    mark_with_ancestors(&places, places.home);
    mark_with_ancestors(&places, directory_in_variable(arena, "TMPDIR"));
    mark_with_ancestors(&places, directory_in_variable(arena, "XDG_RUNTIME_DIR"));
    return places;
}

bool is_wide(const struct places *places, const char *path)
{
    return set_find(&places->wide, str_from(path)) != SET_ABSENT ||
           fnmatch("/home/*", path, FNM_PATHNAME) == 0;
}

bool is_shared_temporary(const char *path)
{
    return strcmp(path, "/tmp") == 0 || strcmp(path, "/var/tmp") == 0 ||
           strcmp(path, "/dev/shm") == 0;
}

struct strs credentials_beneath(const struct places *places, const char *path)
{
    struct set found = {0};
    struct strs own = listed_paths(places->arena, path, project_credentials, true);
    for (size_t i = 0; i < places->credentials.count; i++)
        if (path_within(places->credentials.items[i].ptr, path) &&
            !str_is(places->credentials.items[i], path))
            set_add(places->arena, &found, places->credentials.items[i]);
    for (size_t i = 0; i < own.count; i++) /* a directory named .env is a virtualenv */
        if (path_within(own.items[i].ptr, path) && !str_is(own.items[i], path) &&
            (!str_ends_with(own.items[i], "/.env") || !is_directory_path(own.items[i].ptr)))
            set_add(places->arena, &found, own.items[i]);
    return found.members;
}

static const char *searched_directory_within(const struct places *places, const char *path)
{
    for (struct str rest = str_from(getenv("PATH")), entry; rest.len;) {
        str_cut(rest, ':', &entry, &rest);
        const char *real = str_starts_with(entry, "/")
                               ? resolve_path(places->arena, str_copy(places->arena, entry))
                               : NULL;
        if (real && path_within(real, path))
            return real;
    }
    return NULL;
}

const char *caution_for(const struct places *places, const char *path, bool writes)
{
    const char *spelled = spell_path(places, path);
    if (strcmp(path, "/") == 0)
        return "this grants /, which is every file";
    if (places->home && path_within(places->home, path) && !is_shared_temporary(path))
        return arena_printf(places->arena, "this grants %s, and so your whole home directory",
                            spelled);
    for (size_t i = 0; i < places->credentials.count; i++)
        if (path_within(path, places->credentials.items[i].ptr) ||
            path_within(places->credentials.items[i].ptr, path))
            return arena_printf(places->arena, "this grants %s, where credentials are kept",
                                spelled);
    if (is_wide(places, path))
        return arena_printf(places->arena, "this grants all of %s, which other programs use too",
                            spelled);
    const char *searched = writes ? searched_directory_within(places, path) : NULL;
    return searched
               ? arena_printf(
                     places->arena,
                     "this lets the program change %s, which is on your PATH; a `read_only` line for it would prevent that",
                     spell_path(places, searched))
               : NULL;
}

static const char *beneath(const char *path, const char *directory)
{
    path += strlen(directory);
    return path + (*path == '/');
}

bool is_in_arguments(const struct places *places, const char *path)
{
    for (char *const *argument = places->arguments; *argument; argument++)
        if (strstr(*argument, path))
            return true;
    return false;
}

/* A neighbour of the starting directory most likely moves along with it. */
static const char *spell_upwards(const struct places *places, const char *path)
{
    const char *above = places->start, *dots = "..";
    for (int level = 0; level < MOST_LEVELS_UP; level++, dots = "../..") {
        above = file_directory(places->arena, above);
        if (is_wide(places, above))
            break;
        if (path_within(path, above))
            return *beneath(path, above) ? file_join(places->arena, dots, beneath(path, above))
                                         : dots;
    }
    return NULL;
}

static const char *spell_relative(const struct places *places, const char *path)
{
    if (strcmp(places->start, "/") == 0 || is_in_arguments(places, path))
        return NULL;
    if (!path_within(path, places->start))
        return spell_upwards(places, path);
    const char *rest = beneath(path, places->start);
    if (places->home && path_within(places->home, places->start) &&
        path_within(path, places->home) && *beneath(path, places->home) == '.')
        return NULL;
    if (!*rest)
        return ".";
    return strchr("-~{", *rest) ? arena_printf(places->arena, "./%s", rest) : rest;
}

const char *spell_path(const struct places *places, const char *path)
{
    const char *relative = spell_relative(places, path), *home = places->home;
    bool is_at_home = home && home[1] && path_within(path, home);
    bool leaves_for_home = relative && is_at_home && !path_within(places->start, home) &&
                           !path_within(path, places->start);
    if (relative && !leaves_for_home)
        return relative;
    return is_at_home ? arena_printf(places->arena, "~%s", path + strlen(home)) : path;
}

static bool matches_any(const char *patterns, const char *path)
{
    char pattern[64];
    for (struct str rest = str_from(patterns), word; str_next_word(&rest, &word);) {
        snprintf(pattern, sizeof pattern, "%.*s", STR_ARG(word));
        if (fnmatch(pattern, path, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

bool is_optional_write(const char *path)
{
    return matches_any(
        "*/__pycache__ */.pytest_cache /proc/self/task/*/comm /proc/self/comm "
        "/proc/self/coredump_filter /tmp/hsperfdata_* */.bash_history */.python_history "
        "*/.node_repl_history */.sqlite_history */.lesshst "
        "*/.wget-hsts",
        path);
}

bool is_optional_read(const char *path)
{
    return matches_any(
        "/run/nscd /run/systemd/userdb /run/systemd/journal /var/lib/sss/pipes "
        "/tmp/hsperfdata_* /dev/log /sys/kernel/mm /sys/fs/cgroup /sys/fs/selinux /etc/selinux "
        "/sys/devices/system/node /etc/locale.alias /etc/inputrc /etc/terminfo "
        "/etc/gnutls /etc/gcrypt /etc/gss /etc/python3*/sitecustomize.py",
        path);
}
