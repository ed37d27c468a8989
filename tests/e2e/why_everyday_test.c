/* For each everyday program, from an empty [fs]: a round of `why` is enough or says that another is
 * needed, and a few lead to a narrow policy that lints clean and runs the program.
 *
 * Each quick program is tried on one host, as the ordinary user. With POSTERN_TEST_ALL, every
 * program is tried on every host, and as root too. */
#include "tests/support/chores.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CHANGES = 4, MOST_LINES = 4 };

/* With the caller's HOME, tools go for their caches there. */
#define EMPTY_POLICY                                                                \
    "name = asked\n[exec]\nprogram = sh\ntimeout_ms = 300000\n[args]\nfixed = -c\n" \
    "allow_extra = true # postern: allow P103\n[env]\npass = PATH\npass = HOME\n[fs]\n"

static bool tries_all(void)
{
    return getenv("POSTERN_TEST_ALL");
}

/* Each round starts from the same files, which WHO.start keeps. */
static struct ran run_afresh(const struct chore *chore, const char *who, const char *command)
{
    sh_ok("rm -rf %s && cp -R %s.start %s", who, who, who);
    return sh("cd %s && exec postern %s -p ../%s.policy -- %s", who, command, who,
              chore_word(chore));
}

static void ask_until_nothing_is_offered(const struct chore *chore, const char *who)
{
    const char *policy = textf("%s.policy", who);
    put_file(policy, EMPTY_POLICY);
    for (int changes = 0;; changes++) {
        struct ran ran = run_afresh(chore, who, "why -o ../next.policy");
        bool is_unchanged = strcmp(get_file(policy), get_file("next.policy")) == 0;
        sh_ok("mv -f next.policy %s", policy);
        if (ran.status)
            assert_lacks(ran.err, "harmless");
        if (is_unchanged) {
            assert_chore_done(chore, who, ran);
            return;
        }
        assert_contains(ran.err, "ask again after the change");
        if (changes == MOST_CHANGES)
            fail_test("%s\n%s", get_file(policy), ran.err);
    }
}

static void assert_narrow(const struct chore *chore, const char *who)
{
    const char *asked = chore->policy ? chore->policy : "";
    put_file("empty", EMPTY_POLICY);
    const char *added = sh("grep '^[a-z]' %s.policy | grep -vxFf empty | tee added", who).out;
    if (getenv("POSTERN_TEST_SHOWN"))
        print_message("%s", added);
    assert_prints(sh("! grep -vE '^(preset = |mode = loopback$|tmpfs = /tmp$|read_write = [.ab]$|"
                     "readable = ([.]|[a-z][^ ]*|[.][.]/tsx.*|-/etc/[a-z].*)$)' added"),
                  "");
    assert_in_range(count_in(added, "\n"), 0, MOST_LINES);
    assert_int_equal(count_in(added, "loopback"), count_in(asked, "loopback"));
    assert_in_range(count_in(added, "tmpfs"), 0, count_in(asked, "tmpfs")); /* RHEL 8 needs none */
}

static void check_as(const struct chore *chore, const char *who)
{
    keep_real_landlock();
    ask_until_nothing_is_offered(chore, who);
    assert_narrow(chore, who);
    imitate_landlock_again();
    assert_prints(POSTERN("lint", textf("%s.policy", who)),
                  textf("%s.policy: ok (no diagnostics)\n", who));
    assert_chore_done(chore, who, run_afresh(chore, who, "run"));
}

static void asking_leads_to_a_policy_that_runs_it(void)
{
    need_confinement();
    struct chore chore = take_chore();
    if (tries_all() && geteuid() == 0 && !chore.refuses_root) {
        prepare_chore(&chore, "root.start");
        check_as(&chore, "root");
    }
    prepare_chore(&chore, "user.start");
    become_user(DAEMON, SUPPLEMENTARY_GROUP);
    check_as(&chore, "user");
}

/* These run to their end in most rounds, and stop at each of very many calls. */
static bool is_slow_to_trace(const struct chore *chore)
{
    return chore->is_slow || strstr(chore->name, "postgres") || strstr(chore->name, "httptest");
}

/* The hosts take turns. The later passes, which are there for `why` itself, have only this one. */
static bool is_wanted(const struct chore *chore, enum host host)
{
    static unsigned turn;
    turn += host == HOST_THIS;
    if (tries_all())
        return true;
    return !is_slow_to_trace(chore) && host == turn % HOST_COUNT &&
           (host == HOST_THIS || !is_pass(LATER_PASSES));
}

int main(int argc, char **argv)
{
    return run_chores(asking_leads_to_a_policy_that_runs_it, is_wanted, NULL, 0, argc, argv);
}
