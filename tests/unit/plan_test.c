/* Making a plan: it changes nothing, and it returns its refusals. */
#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"
#include "runtime/plan/plan.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static struct arena arena;
static struct plan plan;

static const struct error *plan_of(const char *policy, const char *argument)
{
    static struct order order;
    static struct call call;
    static char *arguments[1];
    struct policy_request request = {.path = "p", .text = str_from(policy), .errors_only = true};
    const struct loaded_policy *loaded = load_policy(&arena, &request);
    assert_int_equal(loaded->status, LOAD_OK);
    assert_null(lower_policy(&arena, &loaded->policy, host_target(), &order));
    arguments[0] = (char *)argument;
    call = (struct call){
        .arguments = arguments, .argument_count = argument != NULL, .environment = environ};
    const struct error *error = make_plan(&order, &call, &plan);
    release_plan(&plan);
    return error;
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static void making_a_plan_changes_nothing(void)
{
    need_confinement();
    put_file("receipt", "old\n");
    sh_ok("mkdir out");
    const char *before = describe_tree(fixture_root());
    int descriptors = count_descriptors();
    assert_null(plan_of("[exec]\nprogram = true\nlock = lock\n[args]\nform = {write:out}\n"
                        "[receipt]\nto = receipt\nlog = log\n",
                        "out/new"));
    assert_string_equal(describe_tree(fixture_root()), before);
    assert_int_equal(count_descriptors(), descriptors);
    assert_string_equal(plan.records.log, in_test("log"));
    assert_true(may_change(&plan.grants, in_test("out/new")));
    assert_false(may_change(&plan.grants, in_test("out/other")));
    assert_true(plan.grants.last->is_to_be_made);
}

static void each_refusal_comes_back_as_a_value(void)
{
    assert_int_equal(plan_of("[exec]\nprogram = no-such\n", NULL)->code, FAIL_PROGRAM);
    assert_int_equal(plan_of("[exec]\nprogram = true\n", "-x")->code, FAIL_ARGUMENT);
    assert_int_equal(plan_of("[exec]\nprogram = true\n[fs]\nhide = x\n", NULL)->code, FAIL_START);
    assert_null(plan_of("[exec]\nprogram = true\n[net]\nmode = loopback\n", NULL));
    const struct error *error = do_without(&plan, UINT16_MAX & ~1U, "cause", "cure");
    assert_int_equal(error->code, FAIL_GUARANTEE);
    assert_contains(error->reason, "network: cause; cure");
}

static void the_first_means_that_the_host_has_is_chosen(void)
{
    static const struct means table[] = {
        {GUARANTEE_TREE, TRAIT_PORTS, 0}, {GUARANTEE_TREE, 0, 1 | 2}, {GUARANTEE_TREE, 0, 4}, {0}};
    struct host_survey host = {
        .table = table, .names = "unsuited\0best\0second", .facilities = 1 | 2 | 4};
    struct choice choice = {.needed = GUARANTEE_TREE};
    assert_null(choose_means(&host, 0, 0, &choice));
    assert_string_equal(name_means(&host, means_of(&choice, GUARANTEE_TREE)), "best");
    note_absence(&host, 2, "no two", "get two");
    assert_null(choose_means(&host, 0, 0, &choice));
    assert_string_equal(name_means(&host, means_of(&choice, GUARANTEE_TREE)), "second");
    assert_int_equal(choice.facilities, 4);
    note_absence(&host, 4, "no four", "get four");
    assert_contains(choose_means(&host, 0, 0, &choice)->reason, "tree: no four; get four");
    assert_null(choose_means(&host, 0, GUARANTEE_TREE, &choice));
    assert_int_equal(choice.lacking, GUARANTEE_TREE);
    assert_null(means_of(&choice, GUARANTEE_TREE));
}

static void inspect_shows_the_plan(void)
{
    sh_ok("mkdir -p real/kept; ln -s real link");
    put_file("p.policy",
             "[exec]\nprogram = true\n[fs]\nread_write = link\nread_only = real/kept\n");
    const char *rules = sh_ok("postern inspect --platform linux p.policy");
    assert_contains(rules, textf("writable:    %s\n", in_test("real")));
    assert_contains(rules, textf("carved out:  %s\n", in_test("real/kept")));
    assert_contains(rules, "guarantee:   carve_outs (");
}

static struct ran compile_format(const char *arguments)
{
    put_file("format.c", textf("#include \"runtime/base/text.h\"\n"
                               "char *f(void);\nchar *f(void) { return formatted(%s); }\n",
                               arguments));
    return sh("cc -std=c11 -Werror=format -fsyntax-only -I %s format.c", shell_word(in_source("")));
}

static void a_format_with_another_conversion_does_not_compile(void)
{
    need_command("cc");
    assert_exit(compile_format("\"%s\", \"a\""), 0);
    for (const char *const *call = WORDS("\"%d\", 1", "\"%x\", \"a\"", "\"%s %s\", \"a\""); *call;
         call++)
        assert_exit(compile_format(*call), 1);
    assert_string_equal(filled(QUOTE_NOTHING, WORDS("%n %5s %s%", "a")), "%n %5s a%");
}

TESTS(TEST(making_a_plan_changes_nothing), TEST(each_refusal_comes_back_as_a_value),
      TEST(the_first_means_that_the_host_has_is_chosen), TEST(inspect_shows_the_plan),
      TEST(a_format_with_another_conversion_does_not_compile))
