/* The README and the pages of docs/, followed as a reader would. */
#include "tests/support/support.h"

/* Runs the page's `sh` blocks, in order and in one shell. */
static void the_walk_through_works(void)
{
    skip_in(SANITIZED_PASS);
    set_deadline(600);
    need_command("ssh-keygen");
    need_command("git");
    const char *printed =
        sh_ok("sed -n '/^```sh$/,/^```$/p' %s | grep -v '^```' >../steps && sh -ex ../steps",
              shell_word(in_source("docs/shipping.md")));
    assert_contains(printed,
                    "2 widened, 0 narrowed, 0 changed\nThis change needs a second review.");
    assert_int_equal(count_in(printed, "Good \"file\" signature"), 2);
    assert_contains(printed, "refused with status 4");
    assert_contains(printed, "launchers/disk-report: ok");
    assert_contains(get_file("statement.json"), sh_ok("sha256sum policies.tar | head -c 64"));
    assert_contains(get_file("launchers/pack.d"), "defaults.policy");
}

static const char *first_block_of_the_readme(const char *language)
{
    return sh_ok("sed -n '/^```%s$/,/^```$/p' %s | sed '1d; /^```$/,$d'", language,
                 shell_word(in_source("README.md")));
}

static void the_readme_starts_with_a_true_session(void)
{
    need_command("git");
    set_deadline(600); /* the first build compiles the runtime */
    put_file("git-status.policy", first_block_of_the_readme("ini"));
    put_file("../session", first_block_of_the_readme("console"));
    sh_ok("git init -q -b main && echo 'git-status*' >.git/info/exclude && "
          "git -c user.name=test -c user.email=test@localhost commit -qm Start --allow-empty");
    sh("sed -n 's/^[$] //p' ../session | sh >../printed 2>&1");
    /* The page cuts the receipt short, and Git may lie elsewhere. */
    const char *pieces = "sed '/^[$] /d; s/ *[.][.][.] */\\n/g; s|/usr/bin/git|\\n|' ../session";
    assert_prints(sh("%s | while read -r piece; do grep -qF -e \"$piece\" ../printed || "
                     "echo \"$piece\"; done",
                     pieces),
                  "");
    assert_contains(sh_ok("%s", pieces), "\"outcome\":\"exited\"");
}

/* Prints each link whose file or heading is missing. A heading's anchor is made as on GitHub. */
#define DEAD_LINKS                                                                   \
    "for page in README.md docs/*.md; do "                                           \
    "  grep -o '](\\([^:)]*\\))' $page | sed 's/^..//; s/.$//' | sort -u | "         \
    "  while IFS='#' read -r file anchor; do "                                       \
    "    target=$page; [ -z \"$file\" ] || target=$(dirname $page)/$file; "          \
    "    [ -e $target ] && { [ -z \"$anchor\" ] || sed -n 's/^##* //p' $target | "   \
    "      tr -cd 'A-Za-z0-9_ \\n-' | tr 'A-Z ' 'a-z-' | grep -qx -e $anchor; } || " \
    "      echo \"$page: $file#$anchor\"; "                                          \
    "  done; "                                                                       \
    "done"

static void every_link_leads_somewhere(void)
{
    skip_in(LATER_PASSES);
    set_deadline(600);
    assert_prints(sh("cd %s && %s", shell_word(in_source(".")), DEAD_LINKS), "");
}

static void the_readme_lists_every_page(void)
{
    assert_prints(sh("cd %s && for page in docs/*.md; do grep -qF \"($page)\" README.md || "
                     "echo $page; done",
                     shell_word(in_source("."))),
                  "");
}

TESTS(TEST(the_walk_through_works), TEST(the_readme_starts_with_a_true_session),
      TEST(every_link_leads_somewhere), TEST(the_readme_lists_every_page))
