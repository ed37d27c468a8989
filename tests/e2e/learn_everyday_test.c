/* For each everyday program, the learned policy lints clean, is narrow, is the same on every host,
 * and runs the program in another directory, with another home, on another host.
 *
 * Each quick program is tried on one host, as the ordinary user. With POSTERN_TEST_ALL, every
 * program is tried on every host, and as root too. */
#include "tests/support/chores.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_GRANTS = 8 };

static bool tries_all(void)
{
    return getenv("POSTERN_TEST_ALL");
}

static struct ran run_in(const char *directory, const char *command)
{
    return sh("cd %s && export HOME=~/%s && exec %s", directory, directory, command);
}

/* Learns into DIRECTORY.policy; returns its settings, less the one that depends on the load. */
static const char *learn_in(const struct chore *chore, const char *directory)
{
    struct ran ran = run_in(directory, textf("postern learn -o ../%s.policy -- sh -c %s", directory,
                                             chore_word(chore)));
    assert_chore_done(chore, directory, ran);
    if (getenv("POSTERN_TEST_SHOWN"))
        print_message("%s", sh_ok("grep -v '^$' %s.policy | tail -n +4", directory));
    assert_lacks(ran.err, "postern: note:");
    assert_prints(POSTERN("lint", textf("%s.policy", directory)),
                  textf("%s.policy: ok (no diagnostics)\n", directory));
    return sh_ok("grep '^[a-z]' %s.policy | grep -v ^timeout_ms", directory);
}

static void assert_narrow(const struct chore *chore, const char *settings)
{
    static const char *const too_wide[] = {
        "^(without|socket|namespaces|hide_processes) ",
        "^read_write %?= -?([/~{]|[.][.])",
        "^read(_only|able) %?= -?(/|/etc|/usr|/var|/sys|/dev.*|/proc.*|/tmp.*|~.*|[.][.])$",
    };
    const char *asked = chore->policy ? chore->policy : "";
    put_file("settings", settings);
    for (size_t i = 0; i < sizeof too_wide / sizeof *too_wide; i++)
        assert_prints(sh("! grep -E '%s' settings", too_wide[i]), "");
    assert_lacks(settings, fixture_root());
    assert_in_range(count_in(settings, "\nread"), 0, MOST_GRANTS);
    assert_contains(settings,
                    strstr(asked, "loopback") ? "\nmode = loopback\n" : "\nmode = none\n");
    assert_int_equal(count_in(settings, "\ntmpfs = "), count_in(asked, "\ntmpfs = "));
    const char *preset = chore->top ? strstr(chore->top, "\npreset = ") : NULL;
    if (preset && !strstr(preset, "= system"))
        assert_contains(settings, textf("%.*s\n", 1 + (int)strcspn(preset + 1, "\n"), preset));
}

static void prepare_directories(const struct chore *chore, const char *who)
{
    for (const char *const *step = WORDS("here", "run", "there"); *step; step++) {
        prepare_chore(chore, textf("%s-%s", who, *step));
        sh_ok("mkdir ~/%s-%s", who, *step);
    }
}

static void check_as(const struct chore *chore, const char *who)
{
    enum host host = current_test()->host;
    const char *run = textf("%s-run", who);
    imitate_host(HOST_THIS);
    const char *settings = learn_in(chore, textf("%s-here", who));
    assert_narrow(chore, settings);
    imitate_host(host);
    assert_chore_done(chore, run, run_in(run, textf("postern run -p ../%s-here.policy", who)));
    if (host == HOST_THIS || !tries_all())
        return;
    keep_real_landlock();
    assert_string_equal(learn_in(chore, textf("%s-there", who)), settings);
    imitate_landlock_again();
}

static void the_learned_policy_runs_it(void)
{
    need_confinement();
    unsetenv("CC");
    unsetenv("XDG_CACHE_HOME");
    struct chore chore = take_chore();
    if (tries_all() && geteuid() == 0 && !chore.refuses_root) {
        prepare_directories(&chore, "root");
        check_as(&chore, "root");
    }
    prepare_directories(&chore, "user");
    become_user(DAEMON, SUPPLEMENTARY_GROUP);
    check_as(&chore, "user");
}

/* The hosts take turns. The later passes, which are there for `learn` itself, have only this one.
 */
static bool is_wanted(const struct chore *chore, enum host host)
{
    static unsigned turn;
    turn += host == HOST_THIS;
    if (tries_all())
        return true;
    return !chore->is_slow && host == turn % HOST_COUNT &&
           (host == HOST_THIS || !is_pass(LATER_PASSES));
}

int main(int argc, char **argv)
{
    return run_chores(the_learned_policy_runs_it, is_wanted, NULL, 0, argc, argv);
}
