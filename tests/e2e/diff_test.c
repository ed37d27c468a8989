#include "tests/support/support.h"

#include <string.h>

#define START_OF_POLICY "[exec]\nprogram = echo\n"

static struct ran diff(const char *old, const char *new)
{
    put_file("old.policy", textf(START_OF_POLICY "%s\n", old));
    put_file("new.policy", textf(START_OF_POLICY "%s\n", new));
    return POSTERN("diff", "old.policy", "new.policy");
}

static void expect(const char *old, const char *new, int status, const char *part)
{
    struct ran ran = diff(old, new);
    if (ran.status != status || !strstr(ran.out, part))
        fail_test("from\n%s\nto\n%s\nwanted %d and \"%s\", got %d and\n%s%s", old, new, status,
                  part, ran.status, ran.out, ran.err);
}

static void same(const char *one, const char *other)
{
    expect(one, other, 0, "no change");
    expect(other, one, 0, "no change");
}

/* `loose` allows more than `tight`, and nothing less. */
static void wider(const char *tight, const char *loose, const char *part)
{
    expect(tight, loose, 2, part);
    expect(loose, tight, 0, "0 widened");
}

static void apart(const char *one, const char *other, const char *part)
{
    expect(one, other, 2, part);
    expect(other, one, 2, "widened");
}

static void prints_each_change_with_the_widenings_first(void)
{
    struct ran ran = diff("timeout_ms = 900\n[args]\noption = -n [0-9]{1,3}\nallow = -v",
                          "timeout_ms = 500\nrefusal_code = 125\n[args]\noption = -n [0-9]+");
    assert_exit(ran, 2);
    assert_string_equal(ran.out, "widened   args.option: now admits: -n 0000\n"
                                 "narrowed  exec.timeout_ms: 900 -> 500\n"
                                 "narrowed  args.allow: no longer admits: -v\n"
                                 "changed   exec.refusal_code: (unset) -> 125\n"
                                 "1 widened, 2 narrowed, 1 changed\n");
}

static void layout_and_defaults_are_no_change(void)
{
    same("[args]\nallow = a\nallow = b", "# why\n[ARGS]\nallow += b\n  allow=a\nallow_extra = no");
    same("", "timeout_ms = 0\ngrace_ms = 5000\n[net]\nmode = none");
    same("[limits]\nmemory = 1M", "[limits]\nmemory = 1024K");
    put_file("part.policy", "[args]\nallow = a\n");
    put_file("whole.policy", "include = part.policy\n" START_OF_POLICY);
    put_file("flat.policy", START_OF_POLICY "[args]\nallow = a\n");
    assert_exit(POSTERN("diff", "flat.policy", "whole.policy"), 0);
}

static void patterns_are_compared_by_what_they_match(void)
{
    same("[args]\nmatch = (ab)*a", "[args]\nmatch = a(ba)*");
    same("[args]\nallow = -a\nallow = -b", "[args]\nmatch = -[ab]");
    same("[args]\nallow_extra = true", "[args]\nmatch = .*\nallow = x\noption = a b");
    same("[args]\nallow = a", "[args]\nmatch = a|b\ndeny = b");
    wider("[args]\nmatch = [a-z]+", "[args]\nmatch = [a-z]+|-rf", "admits: -rf\n");
    wider("[args]\nmatch = a+", "[args]\nmatch = a*", "admits: ''\n");
    wider("[args]\nallow = a*", "[args]\nmatch = a\\*?", "admits: a\n");
    wider("", "[args]\nallow_extra = true", "args.allow_extra: now admits: a\n");
    wider("[args]\nmatch = .+\ndeny = -.*", "[args]\nmatch = .+\ndeny = --.*",
          "args.deny: now admits: -\n");
    wider("", "[args]\nmatch = \\x1b\\x20'", "admits: '\\x1b '\\'''\n");
}

static void forms_and_options_are_compared_as_whole_calls(void)
{
    same("[args]\nform = (a|b) c", "[args]\nform = b c\nform = a c");
    same("[args]\nallow = a", "[args]\nallow = a\nform = ...");
    same("[args]\nform = a", "[args]\nform = a\nallow = unused");
    same("[args]\nallow = a\nallow = b", "[args]\nallow = a\nallow = b\noption = a b");
    same("[args]\nallow = a\nmax = 2", "[args]\nform =\nform = a\nform = a a");
    wider("[args]\noption = -n 1", "[args]\nallow = -n\nallow = 1", "admits: -n\n");
    wider("[args]\nform = a x\nform = b y", "[args]\nform = a|b x|y", "admits: a y\n");
    wider("[args]\nform = a", "[args]\nform = a\nform =", "with no arguments");
    wider("[args]\nform = a\nallow = b", "[args]\nform = a ...\nallow = b", "admits: a b\n");
    wider("[args]\nallow = a\nmax = 2", "[args]\nallow = a\nmax = 3", "more than 2 arguments");
    apart("[args]\nform = a\nallow = b", "[args]\nallow = b", "admits: b\n");
    apart("[args]\nfixed = a\nfixed = b", "[args]\nfixed = b\nfixed = a", "a b -> b a");
}

static void path_arguments_are_compared_by_directory_and_grant(void)
{
    same("[args]\nunder = /srv", "[args]\nunder = /srv/\nunder = /srv/a");
    same("[args]\nunder = /srv\nform = {path}", "[args]\nform = {path:/srv}");
    wider("[args]\nunder = /srv/a", "[args]\nunder = /srv", "admits: {path:/srv}\n");
    wider("[args]\nform = -f{read:/a}", "[args]\nform = -f{write:/a}", "admits: -f{write:/a}\n");
    wider("[fs]\n[args]\nform = {path:/a}", "[args]\nform = {read:/a}", "admits: {read:/a}\n");
    wider("[args]\nunder = /a\ndeny = .*\\.key", "[args]\nunder = /a", "admits: .key\n");
    wider("[args]\nunder = /a", "[args]\nallow_extra = true", "now admits: -\n");
    apart("[args]\nunder = /a", "[args]\nmatch = /a/.*", "perhaps admits: /a/\n");
    apart("[args]\nform = {path:/a}", "[args]\nform = -f{path:/a}", "admits: -f{path:/a}\n");
}

static void grants_are_compared_by_what_they_cover(void)
{
    same("[fs]\nread_only = /srv", "[fs]\nread_only = /srv//a/./b\nread_only = -/srv/");
    same("[fs]\nread_write = .", "[fs]\nread_write = ./\nread_write = out");
    same("[fs]", "[fs]\nread_only = /usr/bin/env");
    same("workdir = /w\n[fs]\nread_write = a", "workdir = /w\n[fs]\nread_write = /w/a");
    wider("[fs]\nread_only = /srv", "[fs]\nread_only = /srv\nread_only = /srv2", "reads /srv2\n");
    wider("[fs]\nread_only = /srv", "[fs]\nread_write = /srv", "now writes /srv\n");
    wider("[fs]\nread_only = /srv/a", "[fs]\nread_only = /srv", "now reads /srv\n");
    wider("[fs]\nread_only = ~/a", "[fs]\nread_only = /", "now reads /\n");
    wider("[fs]\nread_only = .", "[fs]\nread_only = .\nread_only = ..", "now reads ./..\n");
    wider("[fs]", "[fs]\ntmpfs = /tmp", "private /tmp");
    wider("[fs]", "[fs]\nsocket = /run/a", "connects to /run/a");
    wider("[fs]\nbase = false", "[fs]", "now reads /usr");
    wider("[fs]\nread_write = .", "", "unconfined");
}

static void a_dropped_exception_is_a_widening(void)
{
    wider("[fs]\nread_write = .\nread_only = .git", "[fs]\nread_write = .", "writes ./.git\n");
    wider("[fs]\nread_write = .\nhide = .env", "[fs]\nread_write = .", "fs.hide: now writes");
    wider("[fs]\nread_write = .\nread_only = a", "[fs]\nread_write = .\nread_only = a/b", "./a\n");
    wider("[fs]\nread_only = /home\nhide = ~/.ssh", "[fs]\nread_only = /home", "perhaps reads");
    apart("[fs]\nread_write = ~\nread_only = .git", "[fs]\nread_write = ~", "perhaps writes");
    expect("[fs]\nread_only = /srv\ntmpfs = /srv/a", "[fs]\nread_only = /srv", 2, "reads /srv/a");
}

static void variables_are_compared_by_which_get_through(void)
{
    same("[env]\npass = LC_*", "[env]\npass = LC_*\npass = LC_ALL\nremove = OTHER");
    same("[env]\nmode = inherit", "[env]\npass = *");
    wider("[env]\npass = LC_ALL", "[env]\npass = LC_*", "passes LC_*, such as LC_\n");
    wider("[env]\npass = A", "[env]\nmode = inherit", "env.mode: now passes");
    wider("[env]\nmode = inherit\nremove = *_KEY", "[env]\nmode = inherit\nremove = A_KEY",
          "env.remove: now passes *_KEY");
    apart("[env]\nset = A=hunter1", "[env]\nset = A=hunter2", "now sets A to another value");
    assert_lacks(diff("[env]\nset = A=hunter1", "[env]\nset = B=hunter2").out, "hunter");
    apart("", "[env]\nset = A=1", "now sets A");
}

static void each_other_key_has_its_direction(void)
{
    const char *one = textf("sha256 = %s\n", repeated("1", 64));
    const char *const cases[][3] = {
        {"timeout_ms = 5", "timeout_ms = 6", "exec.timeout_ms: 5 -> 6"},
        {"timeout_ms = 5", "", "exec.timeout_ms"},
        {"grace_ms = 0", "", "exec.grace_ms"},
        {"", "leftovers = keep", "exec.leftovers"},
        {"", "keep_fd = 3", "descriptor 3"},
        {"scratch = true", "", "exec.scratch"},
        {"scratch = false\n[fs]", "[fs]", "exec.scratch"},
        {one, textf("%ssha256 = %s", one, repeated("2", 64)), "exec.sha256"},
        {one, "", "exec.sha256"},
        {"umask = 077", "umask = 027", "exec.umask"},
        {"umask = 077", "", "exec.umask"},
        {"[path]\nroot = /usr/bin", "[path]\nroot = /usr", "beneath /usr\n"},
        {"[path]\nroot = /usr", "", "beneath /\n"},
        {"[path]\ndeny = /tmp", "[path]\ndeny = /tmp/a", "beneath /tmp\n"},
        {"[path]\nsearch = /a", "[path]\nsearch = /a\nsearch = /b", "path.search"},
        {"", "[net]\nmode = loopback", "none -> loopback"},
        {"[net]\nmode = ports\nconnect = 1", "[net]\nmode = allow", "ports -> allow"},
        {"[net]\nmode = ports\nconnect = 1", "[net]\nmode = ports\nconnect = 1\nbind = 1",
         "listens on port 1"},
        {"[limits]\nmemory = 1G", "[limits]\nmemory = 2G", "limits.memory"},
        {"[limits]\ncpu_seconds = 1", "", "limits.cpu_seconds"},
        {"", "[sandbox]\nwithout = network", "without network"},
        {"[sandbox]\nhide_processes = true", "", "hide_processes"},
        {"[sandbox]\nnew_session = true", "", "new_session"},
        {"", "[sandbox]\nnamespaces = never", "namespaces"},
        {"[sandbox]\nnamespaces = always", "", "always -> auto"},
        {"[receipt]\nto = stderr", "[receipt]\nto = none", "receipt.to"},
        {"[receipt]\nto = stderr", "", "stderr -> (unset)"},
        {"[receipt]\nlog = /a", "[receipt]\nlog = /a\nsync = false", "receipt.sync"},
        {"", "[receipt]\nrequired = false", "receipt.required"},
        {"[receipt]\nredact = -p.*", "[receipt]\nredact = -p.+", "in full: -p\n"},
        {"", "[receipt]\nrecord = TOKEN", "value of TOKEN"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        wider(cases[i][0], cases[i][1], cases[i][2]);
    apart("", "program = cat", "echo -> cat");
    apart("[path]\nsearch = /a", "", "path.search");
    apart("", "[receipt]\nto = none", "receipt.to");
    apart("scratch = true\n[args]\nfixed = {scratch}/a", "[args]\nfixed = {scratch}/a", "scratch");
    apart("user = daemon", "", "exec.user");
    apart("workdir = /a", "workdir = /b", "exec.workdir");
    apart("", "[args]\nfrom = ssh", "args.from");
    apart("[net]\nmode = loopback", "[net]\nmode = ports\nconnect = 1", "connects to port 1");
}

/* Under sudo the launcher does these as root, whatever the program may do. */
static void a_file_that_the_launcher_itself_uses_cannot_change_unnoticed(void)
{
    apart("", "[receipt]\nto = /dev/null", "receipt.to: (unset) -> /dev/null");
    apart("[receipt]\nto = none", "[receipt]\nto = /etc/passwd", "receipt.to");
    apart("[receipt]\nlog = /a", "[receipt]\nlog = /a\nto = /b", "receipt.to");
    apart("", "[receipt]\nlog = /a", "receipt.log");
    apart("", "lock = /etc/nologin", "exec.lock");
    apart("", "[receipt]\ninputs = /root", "now records the names and hashes of /root");
    apart("[receipt]\noutputs = a", "", "no longer records the names and hashes of a");
    expect("[receipt]\nlog = /a\nto = stderr", "[receipt]\nlog = /a\nto = none", 0, "1 changed");
}

static void what_is_too_large_to_compare_is_a_widening(void)
{
    expect("[args]\nform = (a{4001})*\nform = (a{4003})*\nform = a*", "[args]\nform = a+", 2,
           "too large to compare");
}

static void reads_launchers_json_and_pipes(void)
{
    make_launcher("L", START_OF_POLICY "[args]\nallow = a\n[fs]\nread_only = /srv\n");
    assert_prints(POSTERN("diff", "L", "L.policy"), "no change in what is allowed\n");
    struct ran ran = sh("sed s/srv/opt/ L.policy | postern diff L /dev/stdin");
    assert_exit(ran, 2);
    assert_contains(ran.out, "now reads /opt");
    put_file("a.json", "{}");
    put_file("b.json", "{\"allow_network\": true}");
    assert_contains(POSTERN("diff", "a.json", "b.json").out, "widened   net.mode");
}

static void a_lost_pin_is_a_widening(void)
{
    make_launcher("free", START_OF_POLICY);
    sh_ok("cp free.policy pinned.policy && postern lock --pin pinned.policy &&"
          "postern build pinned.policy");
    assert_exit(POSTERN("diff", "pinned", "free"), 2);
    assert_exit(POSTERN("diff", "pinned.policy", "free.policy"), 2);
    assert_exit(POSTERN("diff", "free", "pinned"), 0);
    assert_contains(POSTERN("diff", "pinned", "pinned.policy").out, "no change");
}

static void bad_input_is_never_taken_for_no_change(void)
{
    struct ran ran = diff("", "tiemout_ms = 1");
    assert_exit(ran, 2);
    assert_contains(ran.err, "P105");
    assert_string_equal(ran.out, "");
    assert_exit(POSTERN("diff", "missing.policy", "new.policy"), 3);
    assert_refused(POSTERN("diff", "old.policy", "/bin/sh"), 2, "not a Postern launcher");
    assert_exit(POSTERN("diff", "old.policy"), 1);
}

TESTS(TEST(prints_each_change_with_the_widenings_first), TEST(layout_and_defaults_are_no_change),
      TEST(patterns_are_compared_by_what_they_match),
      TEST(forms_and_options_are_compared_as_whole_calls),
      TEST(path_arguments_are_compared_by_directory_and_grant),
      TEST(grants_are_compared_by_what_they_cover), TEST(a_dropped_exception_is_a_widening),
      TEST(variables_are_compared_by_which_get_through), TEST(each_other_key_has_its_direction),
      TEST(a_file_that_the_launcher_itself_uses_cannot_change_unnoticed),
      TEST(what_is_too_large_to_compare_is_a_widening), TEST(reads_launchers_json_and_pipes),
      TEST(a_lost_pin_is_a_widening), TEST(bad_input_is_never_taken_for_no_change))
