/* The wildcards and odd names that clients leave to the server's shell. */
#include "tests/support/support.h"

#define SHOW "[exec]\nprogram = printf\nworkdir = %s\n[args]\nfrom = ssh\nfixed = [%%s]\n"

static struct ran over_ssh(const char *arguments)
{
    return sh("SSH_ORIGINAL_COMMAND=%s ./L", shell_word(textf("printf %s", arguments)));
}

static void wildcards_match_as_in_a_shell(void)
{
    sh_ok("mkdir -p d/x d/y && cd d && touch a.txt 'a b.txt' 'a*' '[b]' b ab ']' .h x/f y/g é.md");
    make_launcher("L", SHOW "form = {path:.}...\n", "d");
    const char *const *words = WORDS("*.txt", "a\\ *", "a\\*", "'a*'", "a'*'*", "\\[b]", "[b]",
                                     "[!a-x]", "[]]", "[a'-'c]*", "?b", "*/f", "*/", "x/../*b",
                                     ".h*", "*h", "none*", "[", "b * b", "\"x/\"*", "**b*");
    for (; *words; words++)
        assert_prints(over_ssh(*words), sh_ok("cd d && LC_ALL=C sh -c %s",
                                              shell_word(textf("printf '[%%s]' %s", *words))));
    assert_prints(over_ssh("?.md [à-ü].md"), "[é.md][é.md]");
    assert_prints(over_ssh(textf("%s/?b", in_test("d"))), textf("[%s]", in_test("d/ab")));
}

static void a_name_cannot_pass_for_an_option_or_a_host(void)
{
    sh_ok("mkdir d && cd d && touch -- -e '~' @a c:d");
    make_launcher("L", SHOW "form = ... {path:.}...\noption = -o [a-z:]+\n", "d");
    assert_prints(over_ssh("*"), "[./-e][./@a][./c:d][./~]");
    assert_prints(over_ssh("-o a:b c:d\\ e @a"), "[-o][a:b][./c:d e][./@a]");
    assert_refused(over_ssh("-*"), 4, "'-*'");
    assert_refused(over_ssh("~/a"), 4, "may not start with");
    assert_refused(over_ssh("a:/../../b"), 4, "does not resolve");
}

static void only_names_that_are_admitted_come_out(void)
{
    sh_ok("mkdir d private && touch d/a.log d/key private/b.log && ln -s ../private d/out &&"
          "ln -s ../d/a.log private/named && ln -s key d/key.log");
    make_launcher("L", SHOW "form = {path:*.log}...\n", "d");
    assert_prints(over_ssh("*"), "[a.log]");
    for (const char *const *word = WORDS("out/*", "../private/*", "*/*", "../*/a.log", "k*"); *word;
         word++) {
        struct ran ran = over_ssh(*word);
        assert_refused(ran, 4, textf("'%s'", *word));
        assert_field(receipt_in(ran.err), "args", textf("[\"[%%s]\",\"%s\"]", *word));
    }
}

static void a_wildcard_lists_nothing_that_is_hidden(void)
{
    need_confinement();
    sh_ok("mkdir -p d/private && touch d/a d/b.key d/private/name && ln -s private d/link");
    make_launcher(
        "L", SHOW "form = {path:.}...\n[fs]\nread_only = .\nhide = private\nhide = *.key\n", "d");
    assert_prints(over_ssh("* private/* link/* */*"), "[a][private/*][link/*][*/*]");
    assert_refused(over_ssh("private/name/../../a"), 4, "detour");
    make_launcher("L", SHOW "form = {path:.}...\n[fs]\nhide = missing\nhide = private\n", "d");
    struct ran ran = over_ssh("private/*");
    assert_refused(ran, 5, "missing");
    assert_lacks(ran.err, "private/name");
}

static void the_matches_are_judged_like_typed_arguments(void)
{
    sh_ok("mkdir d && touch d/a1 d/a2 d/a3 d/b");
    make_launcher("L", SHOW "form = {path:.}...\ndeny = b\nmax = 2\n", "d");
    assert_prints(over_ssh("a[12]"), "[a1][a2]");
    assert_refused(over_ssh("a*"), 4, "args.max");
    assert_prints(over_ssh("? *[3b]"), "[?][a3]");
    assert_refused(over_ssh("b"), 4, "args.deny");
}

static void a_link_to_the_program_cannot_test_for_a_name(void)
{
    sh_ok("mkdir -p bin private/x fair probe && cp /bin/true bin && ln -s ../bin/true fair &&"
          "ln -s ../private/x/../../bin/true probe");
    make_launcher("L", "[exec]\nprogram = bin/true\n[args]\nfrom = ssh\n");
    assert_exit(sh("SSH_ORIGINAL_COMMAND=\"'$PWD/fair/true'\" ./L"), 0);
    assert_refused(sh("SSH_ORIGINAL_COMMAND=\"'$PWD/probe/true'\" ./L"), 4, "must start with");
}

static void nothing_is_expanded_without_a_repeated_path(void)
{
    sh_ok("mkdir d && touch d/a");
    make_launcher("L", SHOW "form = {path:.}\n", "d");
    assert_prints(over_ssh("*"), "[*]");
    assert_refused(over_ssh("a:b"), 4, "':'");
}

static void an_endless_tree_is_refused(void)
{
    sh_ok("mkdir d && cd d && for n in 1 2 3 4 5 6 7 8 9; do ln -s . $n; done");
    make_launcher("L", SHOW "form = {path:.}...\n", "d");
    assert_refused(over_ssh(repeated("*/", 30)), 4, "matches too many names");
}

static void an_inner_launcher_expands_if_it_is_passed_the_command(void)
{
    sh_ok("mkdir d gates && touch d/a d/b");
    put_file("inner.policy", textf(SHOW "form = {path:.}...\n", "d"));
    sh_ok("postern build inner.policy -o gates/printf");
    make_launcher("L", "[exec]\nprogram = gates/{choice}\nchoice = printf\n[args]\nfrom = ssh\n"
                       "allow_extra = true\n[env]\npass = SSH_ORIGINAL_COMMAND\npass = PATH\n");
    assert_prints(over_ssh("* '*'"), "[a][b][*]");
}

/* The stand-in for ssh does what sshd does for a forced command. */
static void rsync_fetches_by_wildcard_and_stays_in_its_directory(void)
{
    need_command("rsync");
    need_confinement();
    sh_ok("mkdir d got && touch 'd/a b.txt' d/c:d.txt 'd/e:f g' secret && ln -s ../secret d/out");
    put_file("remote", "#!/bin/sh\nshift\nSSH_ORIGINAL_COMMAND=\"$*\" exec ./L\n");
    make_launcher(
        "L", "[exec]\nprogram = rsync\nworkdir = d\n[args]\nfrom = ssh\n"
             "form = --server --sender ... \\. {path:.}...\nmatch = -[logDtprL]*e[.a-zA-Z0-9]*\n"
             "[fs]\nread_only = .\n");
    sh_ok(
        "chmod +x remote && rsync -ae ./remote --rsync-path=$(command -v rsync) 'h:*.txt' ':e:f g' got");
    assert_string_equal(sh_ok("ls got"), "a b.txt\nc:d.txt\ne:f g\n");
    for (const char *const *words = WORDS("h:../secret", "-s h:../secret", "-L h:out", "-L h:./");
         *words; words++)
        assert_int_not_equal(sh("rsync -ae ./remote %s got", *words).status, 0);
    assert_false(is_present("got/secret") || is_present("got/out"));
}

TESTS(LAUNCH_TEST(wildcards_match_as_in_a_shell), TEST(a_name_cannot_pass_for_an_option_or_a_host),
      TEST(only_names_that_are_admitted_come_out), TEST(a_wildcard_lists_nothing_that_is_hidden),
      TEST(the_matches_are_judged_like_typed_arguments),
      TEST(a_link_to_the_program_cannot_test_for_a_name),
      TEST(nothing_is_expanded_without_a_repeated_path), TEST(an_endless_tree_is_refused),
      TEST(an_inner_launcher_expands_if_it_is_passed_the_command),
      TEST_ON_EVERY_HOST(rsync_fetches_by_wildcard_and_stays_in_its_directory))
