#include "compiler/tools/tracer/host_layout.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/fits.h"
#include "compiler/tools/tracer/lookup.h"
#include "runtime/base/os.h"

#include <errno.h>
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

/* Shells, editors and the system obey these, with no launcher round them. */
static const char start_up_files[] =
    "/etc/profile /etc/profile.d /etc/bash.bashrc /etc/environment /etc/ld.so.preload /etc/passwd "
    "/etc/group /etc/pam.d /etc/sudoers /etc/sudoers.d /etc/systemd /etc/crontab /etc/cron.d "
    "/etc/cron.hourly /etc/cron.daily /etc/cron.weekly /etc/cron.monthly /var/spool/cron "
    ".profile .bash_profile .bash_login .bash_logout .bashrc .bash_aliases .zshenv .zprofile .zshrc "
    ".zlogin .xprofile .xsession .gitconfig .vimrc .vim .config/nvim .config/git .config/fish "
    ".config/autostart .config/environment.d .config/systemd bin .local/bin";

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
        const char *real = must_exist ? resolve_path(arena, path) : path;
        /* A directory that is closed now may be open at the next run. */
        if (real || (errno != ENOENT && errno != ENOTDIR))
            ARRAY_PUSH(arena, &found, str_from(real ? real : path));
    }
    return found;
}

static void mark_with_ancestors(struct host_layout *layout, const char *path)
{
    while (path && set_add(layout->arena, &layout->wide, str_from(path)))
        path = file_directory(layout->arena, path);
}

static const char *directory_in_variable(struct arena *arena, const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? resolve_path(arena, value) : NULL;
}

struct host_layout survey_host(struct arena *arena, const char *start, char *const *arguments)
{
    struct host_layout layout = {.arena = arena, .start = start, .arguments = arguments};
    layout.home = directory_in_variable(arena, "HOME");
    const char *listed = os_home_of(-1);
    layout.account_home = listed ? resolve_path(arena, listed) : NULL;
    layout.caches = directory_in_variable(arena, "XDG_CACHE_HOME");
    if (!layout.caches && layout.home)
        layout.caches = resolve_output(arena, file_join(arena, layout.home, ".cache"));
    layout.credentials = listed_paths(arena, layout.home, credential_stores, true);
    layout.start_up = listed_paths(arena, layout.home, start_up_files, false);
    for (size_t i = 0; i < layout.start_up.count; i++) {
        const char *real = resolve_path(arena, layout.start_up.items[i].ptr);
        if (real)
            layout.start_up.items[i] = str_from(real);
    }
    struct strs shared = listed_paths(arena, layout.home, shared_directories, false);
    for (size_t i = 0; i < layout.credentials.count; i++)
        mark_with_ancestors(&layout, layout.credentials.items[i].ptr);
    for (size_t i = 0; i < shared.count; i++)
        mark_with_ancestors(&layout, shared.items[i].ptr);
    mark_with_ancestors(&layout, layout.home);
    mark_with_ancestors(&layout, layout.account_home);
    mark_with_ancestors(&layout, layout.caches);
    mark_with_ancestors(&layout, directory_in_variable(arena, "TMPDIR"));
    mark_with_ancestors(&layout, directory_in_variable(arena, "XDG_RUNTIME_DIR"));
    return layout;
}

bool is_wide(const struct host_layout *layout, const char *path)
{
    return set_find(&layout->wide, str_from(path)) != SET_ABSENT ||
           fnmatch("/home/*", path, FNM_PATHNAME) == 0;
}

bool is_shared_temporary(const char *path)
{
    return strcmp(path, "/tmp") == 0 || strcmp(path, "/var/tmp") == 0 ||
           strcmp(path, "/dev/shm") == 0;
}

struct strs credentials_beneath(const struct host_layout *layout, const char *path)
{
    struct set found = {0};
    struct strs own = listed_paths(layout->arena, path, project_credentials, true);
    for (size_t i = 0; i < layout->credentials.count; i++)
        if (path_within(layout->credentials.items[i].ptr, path) &&
            !str_is(layout->credentials.items[i], path))
            set_add(layout->arena, &found, layout->credentials.items[i]);
    for (size_t i = 0; i < own.count; i++) /* a directory named .env is a virtualenv */
        if (path_within(own.items[i].ptr, path) && !str_is(own.items[i], path) &&
            (!str_ends_with(own.items[i], "/.env") || !is_directory_path(own.items[i].ptr)))
            set_add(layout->arena, &found, own.items[i]);
    return found.members;
}

bool lies_in_any(struct strs places, const char *path)
{
    for (size_t i = 0; i < places.count; i++)
        if (path_within(path, places.items[i].ptr))
            return true;
    return false;
}

static const char *first_within(struct strs places, const char *path)
{
    for (size_t i = 0; i < places.count; i++)
        if (path_within(places.items[i].ptr, path))
            return places.items[i].ptr;
    return NULL;
}

static struct strs searched_directories(struct arena *arena)
{
    struct strs found = {0};
    for (struct str rest = str_from(getenv("PATH")), entry; rest.len;) {
        str_cut(rest, ':', &entry, &rest);
        const char *real =
            str_starts_with(entry, "/") ? resolve_path(arena, str_copy(arena, entry)) : NULL;
        if (real)
            ARRAY_PUSH(arena, &found, str_from(real));
    }
    return found;
}

static const char *caution_for_writing(const struct host_layout *layout, const char *path)
{
    struct strs searched = searched_directories(layout->arena);
    const char *changed = first_within(searched, path);
    if (changed)
        return arena_printf(layout->arena,
                            "this lets the program change %s, which is on your PATH; a `read_only` "
                            "line for it would prevent that",
                            spell_path(layout, changed));
    changed = lies_in_any(layout->start_up, path) || lies_in_any(searched, path)
                  ? path
                  : first_within(layout->start_up, path);
    return changed
               ? arena_printf(layout->arena,
                              "what the program leaves in %s is used later, outside the launcher",
                              spell_path(layout, changed))
               : NULL;
}

static bool covers_home(const struct host_layout *layout, const char *path)
{
    return (layout->home && path_within(layout->home, path)) ||
           (layout->account_home && path_within(layout->account_home, path));
}

static bool is_public_part(const char *path)
{
    return fits("*ssh/@(config|ssh_config*|*known_hosts|*.pub)", path);
}

const char *caution_for(const struct host_layout *layout, const char *path, bool writes)
{
    const char *spelled = spell_path(layout, path);
    if (strcmp(path, "/") == 0)
        return "this grants /, which is every file";
    if (covers_home(layout, path) && !is_shared_temporary(path))
        return arena_printf(layout->arena, "this grants %s, and so your whole home directory",
                            spelled);
    if ((writes || !is_public_part(path)) &&
        (lies_in_any(layout->credentials, path) || first_within(layout->credentials, path)))
        return arena_printf(layout->arena, "this grants %s, where credentials are kept", spelled);
    if (is_wide(layout, path))
        return arena_printf(layout->arena, "this grants all of %s, which other programs use too",
                            spelled);
    return writes ? caution_for_writing(layout, path) : NULL;
}

static const char *beneath(const char *path, const char *directory)
{
    path += strlen(directory);
    return path + (*path == '/');
}

bool is_in_arguments(const struct host_layout *layout, const char *path)
{
    for (char *const *argument = layout->arguments; *argument; argument++)
        if (strstr(*argument, path))
            return true;
    return false;
}

bool belongs_to_host(const struct host_layout *layout, const char *path)
{
    static const char *const system[] = {"/etc", "/sys", "/usr"};
    for (size_t i = 0; i < COUNT_OF(system); i++)
        if (path_within(path, system[i]) && !path_within(layout->start, system[i]) &&
            !is_in_arguments(layout, path))
            return true;
    return false;
}

/* A neighbour of the starting directory most likely moves along with it. */
static const char *spell_upwards(const struct host_layout *layout, const char *path)
{
    const char *above = layout->start, *dots = "..";
    for (int level = 0; level < MOST_LEVELS_UP; level++, dots = "../..") {
        above = file_directory(layout->arena, above);
        if (is_wide(layout, above))
            break;
        if (path_within(path, above))
            return *beneath(path, above) ? file_join(layout->arena, dots, beneath(path, above))
                                         : dots;
    }
    return NULL;
}

/* A launch refuses a relative grant that covers the home directory. */
static const char *spell_relative(const struct host_layout *layout, const char *path)
{
    if (strcmp(layout->start, "/") == 0 || is_in_arguments(layout, path) ||
        covers_home(layout, path))
        return NULL;
    if (!path_within(path, layout->start))
        return spell_upwards(layout, path);
    const char *rest = beneath(path, layout->start);
    if (layout->home && path_within(layout->home, layout->start) &&
        path_within(path, layout->home) && *beneath(path, layout->home) == '.')
        return NULL;
    if (!*rest)
        return ".";
    return strchr("-~{", *rest) ? arena_printf(layout->arena, "./%s", rest) : rest;
}

const char *spell_path(const struct host_layout *layout, const char *path)
{
    const char *relative = spell_relative(layout, path), *home = layout->home;
    bool is_at_home = home && home[1] && path_within(path, home);
    bool leaves_for_home = relative && is_at_home && !path_within(layout->start, home) &&
                           !path_within(path, layout->start);
    if (relative && !leaves_for_home)
        return relative;
    return is_at_home ? arena_printf(layout->arena, "~%s", path + strlen(home)) : path;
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
        "*/.wget-hsts */.config/go/telemetry /var/cache/man /var/cache/fontconfig */.cache/fontconfig",
        path);
}

bool is_optional_read(const char *path)
{
    return matches_any(
        "/run/nscd /run/systemd/resolve/io.systemd.Resolve /run/systemd/userdb /run/systemd/journal /var/lib/sss/pipes "
        "/tmp/hsperfdata_* /dev/log /sys/kernel/mm /sys/fs/cgroup /sys/fs/selinux /etc/selinux "
        "/sys/devices/system/node /etc/locale.alias /etc/inputrc /etc/terminfo "
        "/etc/gnutls /etc/gcrypt /etc/gss /etc/python3*/sitecustomize.py",
        path);
}
