#include "tests/support/network.h"
#include "tests/support/server.h"

#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static enum host imitated;
static bool keeps_landlock;
static uid_t chosen_user;
static gid_t extra_group;

void imitate_host(enum host host)
{
    imitated = host;
}

void keep_real_landlock(void)
{
    keeps_landlock = true;
}

void imitate_landlock_again(void)
{
    keeps_landlock = false;
}

void reset_host(void)
{
    imitated = HOST_THIS;
    keeps_landlock = false;
    chosen_user = 0;
    reset_network();
    leave_private_server();
}

void become_user(uid_t user, gid_t group)
{
    if (geteuid() != 0 || chosen_user != 0)
        return;
    if (sh("chown -hR %u:%u %s", user, user, fixture_root()).status != 0)
        skip_because("root cannot give files to another user here");
    chosen_user = user;
    extra_group = group;
}

void become_unprivileged(void)
{
    if (geteuid() != 0 || chosen_user != 0)
        return;
    become_user(NOBODY, 0);
    use_cache_of(NOBODY);
    if (sh("test -x %s", in_build("postern")).status != 0)
        skip_because("the build directory is closed to other users");
}

static bool enter_user(void)
{
    return chosen_user == 0 || (setgroups(extra_group != 0, &extra_group) == 0 &&
                                setgid(chosen_user) == 0 && setuid(chosen_user) == 0);
}

bool is_plain_host(void)
{
    return imitated == HOST_THIS && chosen_user == 0 && !is_in_network();
}

bool enter_host(void)
{
    return enter_network() && (keeps_landlock || imitate_landlock_of(imitated)) &&
           imitate_calls_of(imitated) && enter_user();
}

bool host_has_landlock(int version)
{
    return landlock_version_on(imitated) >= version;
}

bool host_has_listener(void)
{
    return has_listener_on(imitated);
}

void need_landlock(int version)
{
    if (landlock_version() < version)
        skip_because(textf("this kernel has no Landlock %d", version));
}

static void try_namespaces(void)
{
    int flags = CLONE_NEWNS | (geteuid() == 0 ? 0 : CLONE_NEWUSER);
    _exit((unshare(flags) != 0 && unshare(flags | CLONE_NEWUSER) != 0) ||
          mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0);
}

bool has_namespaces(void)
{
    struct job *trial = start_job(WORDS("true"), (struct job_options){.prepare = try_namespaces});
    return finish_job(trial).status == 0;
}

void need_namespaces(void)
{
    if (!has_namespaces())
        skip_because("this host has no usable namespaces");
}

void need_confinement(void)
{
    if (!host_has_landlock(1) && !has_namespaces())
        skip_because("this host has neither Landlock nor usable namespaces");
}
