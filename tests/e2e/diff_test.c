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

#define IN_PROJECT "[fs]\nread_write = .\n"

static void path_patterns_are_compared_by_what_they_match(void)
{
    same(IN_PROJECT "hide = a/?*", IN_PROJECT "hide = ./a/**");
    same(IN_PROJECT "hide = **/*.pem",
         IN_PROJECT "hide = *.pem\nhide = */**/*.pem\nhide = a/*.pem");
    wider(IN_PROJECT "hide = **/.env", IN_PROJECT,
          "fs.hide: now writes ./.env, which matches **/.env");
    wider(IN_PROJECT "hide = **/.env", IN_PROJECT "hide = -.env", "now writes ./a/.env,");
    wider(IN_PROJECT "hide = **/.env", IN_PROJECT "hide = -.env\nhide = **/.env/*",
          "now writes ./a/.env,");
    wider(IN_PROJECT "hide = .env*", IN_PROJECT "hide = .env!(.example)",
          "now writes ./.env.example,");
    wider(IN_PROJECT "hide = a*", IN_PROJECT "read_only = a*", "now reads ./a,");
    wider(IN_PROJECT "hide = a*", IN_PROJECT "hide %= -a*", "now writes ./a,");
    wider(IN_PROJECT "read_only = *.c", IN_PROJECT "read_only = ?.c",
          "fs.read_only: now writes ./.c,");
    wider(IN_PROJECT "hide = a", IN_PROJECT "hide = a/*", "now writes ./a\n");
    wider("[fs]\nhide = {env:A}/*", "[fs]\nhide = -{env:A}/*", "perhaps reads what matches");
    apart("[fs]\nhide = {git}/*", "[fs]\nhide = {repository}/.git/*", "such as {git}/a");
    wider(IN_PROJECT "read_only = **/a", IN_PROJECT "read_only = **/a\nread_write = b/a",
          "now writes ./b/a");
    wider("[fs]\nread_write = /srv\nread_only = **/a",
          "[fs]\nread_write = /srv\nread_only = **/a\nread_write = /srv/a",
          "perhaps writes /srv/a");
}

static void what_a_dropped_exception_uncovers_is_named(void)
{
    expect("[fs]\nread_write = /srv\ntmpfs = /srv", "[fs]\nread_write = /srv", 2,
           "fs.tmpfs: now writes /srv\n");
    wider("[fs]\nread_write = /a/b\nhide = /a", "[fs]\nread_write = /a/b",
          "fs.hide: now writes /a/b\n");
    wider("[fs]\nsocket = /a/b\nhide = /a", "[fs]\nsocket = /a/b", "now connects to /a/b\n");
    wider("[fs]\nread_write = a\nread_only = a", "[fs]\nread_write = a", "now writes ./a\n");
    same("[fs]\nhide = /a", "[fs]\nhide = /a\nread_write = /a/b");
}

static void one_place_may_be_spelled_in_two_ways(void)
{
    expect("[fs]\nread_write = .\ntmpfs = /w/a", "[fs]\nread_write = .", 2, "perhaps writes /w/a");
    expect("[fs]\nreadable = /home\ntmpfs = ~/a", "[fs]\nreadable = /home", 2, "perhaps reads ~/a");
    apart("[fs]\nread_write = .\nread_only = /w/a", "[fs]\nread_write = .", "perhaps writes /w/a");
    apart("[fs]\nread_write = a\nread_only = /w/a/b", "[fs]\nread_write = a", "perhaps writes");
    apart("[fs]\nread_write = /w\nread_only = /W/a", "[fs]\nread_write = /w", "perhaps writes");
    wider("[fs]\nread_write = out", "[fs]\nread_write = out\nread_only = /opt/tool", "reads /opt");

    const char *carved = "[fs]\nread_write = /w\nread_only = ~/w/.git\n";
    wider(carved, textf("%sread_write = /w/.git/hooks", carved), "perhaps writes /w/.git/hooks");
    expect(carved, textf("%stmpfs = /w/.git/hooks", carved), 2, "perhaps writes a private");
    same(carved, textf("%sread_write = /w/out", carved));
    const char *covered = "[fs]\nreadable = /home\ntmpfs = ~\n";
    wider(covered, textf("%sreadable = /home/ada/.ssh", covered), "perhaps reads /home/ada/.ssh");
}

static void an_exception_that_may_be_missing_protects_less(void)
{
    wider("[fs]\nread_write = .\nhide = a", "[fs]\nread_write = .\nhide = -a", "is missing");
    wider("[fs]\ntmpfs = /a", "[fs]\ntmpfs = -/a", "is missing");
    wider("[fs]\nread_write = .\nread_only = a/b", "[fs]\nread_write = .\nread_only = -a/b",
          "fs.read_only: now starts when ./a/b is missing");
    same("[fs]\nhide = a", "[fs]\nhide = -a\nhide = a");
    same("[fs]\nread_only = /a\nread_write = /b", "[fs]\nread_only = -/a\nread_write = -/b");
}

static void an_exception_that_is_excused_may_not_hold(void)
{
    const char *excused = "[sandbox]\nwithout = carve_outs\nwithout = tmpfs\n[fs]\ntmpfs = /b\n";
    expect(excused, textf("%sread_write = /a\nhide = /a", excused), 2,
           "perhaps writes /a, on a host");
    wider(excused, textf("%sreadable = /b", excused), "perhaps reads /b, on a host");
}

#define WRITING(directory) "[args]\nform = {write:" directory "}\n[fs]\n"

static void a_write_word_must_not_get_past_a_read_only_line(void)
{
    expect(WRITING("/a") "read_only = /a/b", WRITING("/a"), 2, "perhaps writes /a/b");
    expect(WRITING("/a") "read_only = /a/b", WRITING("/a") "readable = /a/b", 2, "{write:/a}");
    expect(WRITING("/a") "read_only = /a/b", WRITING("/a/b") "read_only = /a/b", 2, "perhaps");
    expect(WRITING("/a/b") "read_only = /a/b\nread_write = /a", WRITING("/a/b") "read_only = /a/b",
           2, "perhaps writes /a/b");
    expect(WRITING("/a") "hide = /a/b", WRITING("/a"), 2, "perhaps writes /a/b");
    wider(WRITING("/a/b"), WRITING("/a/b") "read_only = /a", "now reads /a\n");
    wider(WRITING("/a") "read_only = /a/b", WRITING("/a") "read_only = /a/b\nread_only = /c", "/c");
}

static void the_form_that_fits_first_decides_what_is_granted(void)
{
    const char *granting = "[args]\nform = {write:/a}\n";
    expect("[args]\nform = .*\nform = {write:/a}", granting, 2, "perhaps grants");
    wider("[args]\nform = {read:/a}\nform = {write:/a}", textf("%sform = {read:/a}", granting),
          "args.form: perhaps grants");
    wider(granting, textf("%sform = .*", granting), "admits");
    wider(granting, "[args]\nform = {read:/b}\nform = {write:/a}", "admits: {read:/b}");
    expect("[args]\noption = -w {write:/a}\noption = -w .*", "[args]\noption = -w {write:/a}", 2,
           "args.option: perhaps grants");
    wider("[args]\noption = -w {write:/a}", "[args]\noption = -w {write:/a}\noption = -n [0-9]",
          "admits: -n 0");
}

#define HOST(line) "[net]\nhost = " line "\n"

static void hosts_are_compared_by_what_they_admit(void)
{
    same(HOST("https://A.org/"), HOST("a.org:443") "mode = hosts");
    same(HOST("*.a.org"), HOST("*.a.org") HOST("*.b.a.org"));
    same(HOST("10.0.0.0/8"), HOST("10.128.0.0/9") HOST("10.0.0.0/9") HOST("10.0.0.1"));
    same(HOST("localhost:1"), HOST("127.0.0.1:1") HOST("[::1]:1"));
    wider(HOST("c.b.a.org"), HOST("*.a.org"), "net.host: now connects to *.a.org:443\n");
    wider(HOST("10.0.0.0/9") HOST("10.129.0.0/16"), HOST("10.0.0.0/8"), "to 10.0.0.0/8:443\n");
    wider(HOST("127.0.0.1:1"), HOST("localhost:1"), "to localhost:1\n");
    apart(HOST("*.a.org"), HOST("a.org"), "to a.org:443\n");
    apart(HOST("*.a.org"), HOST("b.a.org:22"), "to b.a.org:22\n");
    apart(HOST("[::]/0"), HOST("192.0.2.1"), "to 192.0.2.1:443\n");
    apart(HOST("0.0.0.0/0:1"), HOST("0.0.0.0/1:2"), "to 0.0.0.0/1:2\n");
    expect(HOST("*.a.org"), HOST("*.a.org") HOST("b.a.org"), 0, "its address may be private");
}

static void hosts_are_compared_with_the_other_modes(void)
{
    wider("", HOST("a.org"), "none -> hosts");
    wider("[net]\nmode = loopback", HOST("a.org"), "now connects to a.org:443\n");
    assert_string_equal(diff("[net]\nmode = allow", HOST("a.org")).out,
                        "narrowed  net.mode: allow -> hosts\n0 widened, 1 narrowed, 0 changed\n");
    assert_string_equal(
        diff("[net]\nmode = ports\nconnect = 443", HOST("a.org") HOST("b.org:22")).out,
        "widened   net.mode: ports -> hosts\n"
        "widened   net.host: now connects to b.org:22\n"
        "narrowed  net.connect: no longer connects to port 443\n"
        "2 widened, 1 narrowed, 0 changed\n");
    expect(HOST("a.org") "[env]\nmode = inherit", "[env]\nmode = inherit", 2,
           "now passes HTTPS_PROXY");
}

static void a_change_of_network_is_one_line(void)
{
    assert_string_equal(diff("[fs]", "[fs]\n[net]\nmode = allow").out,
                        "widened   net.mode: none -> allow\n1 widened, 0 narrowed, 0 changed\n");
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
    wider("[env]\npass = a\nremove = A", "[env]\npass = a", "passes A, on Windows");
    apart("[env]\npass = TMPDIR\n[fs]", "scratch = false\n[env]\npass = TMPDIR\n[fs]",
          "now passes TMPDIR");
    apart("[env]\nmode = inherit\n[net]\nmode = ports\nconnect = 53", "[env]\nmode = inherit",
          "now passes RES_OPTIONS");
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
        {"[receipt]\nto = syslog", "[receipt]\nto = stderr", "syslog -> stderr"},
        {"[receipt]\nlog = /a\nto = syslog", "[receipt]\nlog = /a\nto = none", "receipt.to"},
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

static void a_large_policy_is_no_change_from_itself(void)
{
    const char *large = sh_ok("echo [fs]; seq -f 'read_only = /opt/%%g' 3000;"
                              "echo [args]; seq -f 'form = %%g {write:out}' 4500");
    expect(large, large, 0, "no change");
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

static void an_include_is_never_compared_with_itself_unawares(void)
{
    put_file("part.policy", "[args]\nallow_extra = true\n");
    put_file("p.policy", "include = part.policy\n" START_OF_POLICY);
    put_file("far.policy", textf("include = %s\n" START_OF_POLICY, in_test("part.policy")));
    const char *const piped[] = {"cat p.policy | postern diff - p.policy",
                                 "postern diff p.policy - <p.policy",
                                 "cat far.policy | postern diff /dev/stdin far.policy",
                                 "cat far.policy | postern diff /dev/fd/3 far.policy 3<&0"};
    for (size_t i = 0; i < sizeof piped / sizeof *piped; i++) {
        struct ran ran = sh("%s", piped[i]);
        assert_exit(ran, 2);
        assert_contains(ran.out, "widened   include: perhaps");
    }
    assert_exit(sh("cat p.policy | postern diff /dev/fd/3 p.policy 3<&0"), 2);

    sh_ok("mkdir old && cp far.policy old/copy.policy && cp p.policy part.policy old");
    struct ran ran = POSTERN("diff", "old/copy.policy", "p.policy");
    assert_exit(ran, 0);
    assert_contains(ran.out, "shared    include: both sides read ");
    assert_lacks(ran.out, "no change");
    const char *none = "no change in what is allowed\n";
    assert_prints(POSTERN("diff", "old/p.policy", "p.policy"), none);
    assert_prints(sh("postern inspect old/p.policy | postern diff - p.policy"), none);
}

static void a_policy_from_a_pipe_has_no_lock_to_compare(void)
{
    put_file("p.policy", START_OF_POLICY);
    struct ran ran = sh("postern lock --pin p.policy >&2 && postern diff - p.policy <p.policy");
    assert_exit(ran, 2);
    assert_contains(ran.out, "widened   pin: perhaps");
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
      TEST(path_patterns_are_compared_by_what_they_match),
      TEST(what_a_dropped_exception_uncovers_is_named), TEST(one_place_may_be_spelled_in_two_ways),
      TEST(an_exception_that_may_be_missing_protects_less),
      TEST(an_exception_that_is_excused_may_not_hold),
      TEST(a_write_word_must_not_get_past_a_read_only_line),
      TEST(the_form_that_fits_first_decides_what_is_granted), TEST(a_change_of_network_is_one_line),
      TEST(hosts_are_compared_by_what_they_admit), TEST(hosts_are_compared_with_the_other_modes),
      TEST(an_include_is_never_compared_with_itself_unawares),
      TEST(a_policy_from_a_pipe_has_no_lock_to_compare),
      TEST(variables_are_compared_by_which_get_through), TEST(each_other_key_has_its_direction),
      TEST(a_file_that_the_launcher_itself_uses_cannot_change_unnoticed),
      TEST(what_is_too_large_to_compare_is_a_widening),
      TEST(a_large_policy_is_no_change_from_itself), TEST(reads_launchers_json_and_pipes),
      TEST(a_lost_pin_is_a_widening), TEST(bad_input_is_never_taken_for_no_change))
