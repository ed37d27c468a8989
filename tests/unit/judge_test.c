/* The judge as a hook uses it: with no rehearsal, and for a process that is not the run. */
#include "compiler/lower/lower.h"
#include "compiler/tools/judge/judge.h"
#include "tests/unit/loading.h"

#include <stdlib.h>
#include <unistd.h>

#define PROJECT "[fs]\nread_write = .\n"

static struct judge judge;

static void judge_by(const char *lines)
{
    static struct order order;
    static struct call call;
    need_confinement();
    const struct policy *policy = valid(load(textf("[exec]\nprogram = true\n%s", lines)));
    assert_null(lower_policy(&arena, policy, judging_target(), &order));
    call = (struct call){.environment = environ};
    begin_judging(&judge, &arena, policy, &order, &call);
    assert_null(judge.refusal);
}

/* Returns what is withheld, sorted, with a slash after each directory. */
static const char *withheld(const char *path, unsigned flags)
{
    struct search search = judge_search(&judge, path, flags);
    struct strs names = {0};
    const char *all = "";
    assert_true(search.is_complete);
    assert_int_equal(search.verdict.could, search.withheld.count == 0);
    for (size_t i = 0; i < search.withheld.count; i++) {
        const struct withheld *each = &search.withheld.items[i];
        ARRAY_PUSH(&arena, &names,
                   str_from(textf("%s%s", each->path, each->is_directory ? "/" : "")));
    }
    strs_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        all = textf("%s%s%s", all, i ? " " : "", names.items[i].ptr);
    return all;
}

static void a_search_finds_what_is_hidden(void)
{
    sh_ok("mkdir -p a/b secret/deep clean own; touch .env a/b/.env a/b/f secret/deep/f clean/f");
    judge_by(PROJECT "hide = **/.env\nhide = secret\nhide = -absent\ntmpfs = own\n");
    assert_string_equal(withheld(".", 0), ".env a/b/.env own/ secret/");
    assert_string_equal(withheld("a", 0), "b/.env");
    assert_string_equal(withheld("clean", 0), "");
    assert_string_equal(withheld("a/b/f", 0), "");
    assert_string_equal(withheld(".", SEARCH_ONE_LEVEL), ".env");
    assert_string_equal(withheld(".", SEARCH_NAMES_ONLY), "own/ secret/");
    assert_string_equal(withheld(".", SEARCH_ONE_LEVEL | SEARCH_NAMES_ONLY), "");
    assert_contains(judge_search(&judge, "a", 0).verdict.reason, "'b/.env' lies beneath it");
    for (const char *const *path = WORDS("secret", "secret/deep", "..", ".env"); *path; path++) {
        struct search search = judge_search(&judge, *path, 0);
        assert_false(search.verdict.could || search.is_complete);
    }
}

static void a_search_that_follows_links_is_judged_where_they_lead(void)
{
    sh_ok(
        "mkdir -p a b; touch b/.env b/f; ln -s ../b a/one; ln -s ../b a/two; ln -s ../b/.env a/e; "
        "ln -s . a/self; ln -s nowhere a/dangling; ln -s loop a/loop; ln -s \"$HOME\" a/home");
    judge_by(PROJECT "hide = **/.env\n");
    assert_string_equal(withheld("a", 0), "");
    assert_string_equal(withheld("a", SEARCH_FOLLOWS_LINKS), "e home/ one/.env two/.env");
    assert_string_equal(withheld("a/one", 0), ".env");
}

static void a_search_goes_only_where_a_rule_can_match_and_fails_closed(void)
{
    sh_ok("mkdir -p %s many; cd many; seq -f %%g.key 1001 | xargs touch", repeated("d/", 300));
    judge_by(PROJECT "hide = many/1.key\nhide = */x\nread_only = **/y\n");
    assert_string_equal(withheld(".", 0), "many/1.key");
    judge_by(PROJECT "hide = **/*.key\n");
    for (const char *const *path = WORDS("d", "many"); *path; path++) {
        struct search search = judge_search(&judge, *path, 0);
        assert_false(search.verdict.could || search.is_complete);
        assert_contains(search.verdict.reason, "too ");
    }
}

static void a_search_heeds_the_modes_of_the_program_s_user(void)
{
    need_root();
    sh_ok("mkdir -m 700 closed; touch open own; chmod 600 own");
    judge_by("user = 65534:65534\n" PROJECT);
    assert_string_equal(withheld(".", 0), "closed/ own");
    assert_int_equal(getuid(), 0);
}

static void what_depends_on_the_asking_process_is_denied(void)
{
    put_file("f", "");
    sh_ok("ln -s /proc/self/environ link");
    judge_by(PROJECT "[sandbox]\nhide_processes = false\n");
    for (const char *const *path = WORDS("/proc/self/environ", "/proc/thread-self/environ", "link",
                                         "/proc/self/cwd/f", "/dev/stdin", "/dev/fd/1",
                                         "/proc/self/exe", textf("/proc/%d/environ", getppid()),
                                         textf("/proc/%d/root/etc/passwd", getppid()));
         *path; path++)
        assert_false(judge_read(&judge, *path).could || judge_write(&judge, *path).could);
    assert_true(judge_read(&judge, "/proc/self/root/etc/passwd").could);
    assert_true(judge_read(&judge, "/proc/version").could);
}

static void scratch_is_only_a_name_in_a_question(void)
{
    sh_ok("mkdir {scratch}; touch {scratch}/f");
    judge_by(PROJECT "hide = **/f\n");
    assert_string_equal(judge_read(&judge, "{scratch}/f").subject, in_test("{scratch}/f"));
    assert_false(judge_read(&judge, "").could);
}

static void hosts_are_read_as_clients_read_them(void)
{
    judge_by("[net]\nhost = *.example.org\nhost = 8.0.0.1\nhost = localhost:80\n");
    for (const char *const *host = WORDS("A.Example.ORG.", "010.0.0.1", "8.1", "0x8000001",
                                         "134217729", "[::ffff:8.0.0.1]", "8.0.0.1.");
         *host; host++)
        assert_true(judge_connect(&judge, *host, 443).could);
    for (const char *const *host =
             WORDS("", ".", "example.org", ".example.org", "a.example.org..", "[a.example.org]",
                   "a b.example.org", "\xc3\xa4.example.org", "a.example.org.evil.test", "10.0.0.1",
                   "08.0.0.1", "8.0.0.1.1", "8.0.0.257", "4429185025", "localhost");
         *host; host++)
        assert_false(judge_connect(&judge, *host, 443).could);
    assert_true(judge_connect(&judge, "app.localhost", 80).could);
    assert_false(judge_connect(&judge, "a.example.org", 0).could);
}

TESTS(TEST(a_search_finds_what_is_hidden),
      TEST(a_search_that_follows_links_is_judged_where_they_lead),
      TEST(a_search_goes_only_where_a_rule_can_match_and_fails_closed),
      TEST(a_search_heeds_the_modes_of_the_program_s_user),
      TEST(what_depends_on_the_asking_process_is_denied),
      TEST(scratch_is_only_a_name_in_a_question), TEST(hosts_are_read_as_clients_read_them))
