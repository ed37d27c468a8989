/* From a policy to an order, and from an order to C. */
#include "compiler/emit/sources.h"
#include "compiler/emit/stamp.h"
#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/seccomp.h"
#include "runtime/order/match.h"
#include "tests/support/support.h"

#include <string.h>

#define GATE "[exec]\nprogram = true\n"

static struct arena arena;

static const struct policy *policy_of(const char *text)
{
    struct policy_request request = {.path = "test.policy", .text = str_from(text)};
    struct loaded_policy *loaded = load_policy(&arena, &request);
    if (loaded->status != LOAD_OK)
        print_problems(&arena, loaded, stderr);
    assert_int_equal(loaded->status, LOAD_OK);
    return &loaded->policy;
}

static struct order order_of(const char *text)
{
    struct order order;
    assert_null(lower_policy(&arena, policy_of(text), &x86_64_linux_target, &order));
    return order;
}

static void a_plain_gate_has_no_optional_stage(void)
{
    struct order order = order_of(GATE);
    assert_memory_equal(&order.parts, &(struct parts){0}, sizeof order.parts);
    assert_int_equal(order.needed, GUARANTEE_TREE | GUARANTEE_NETWORK);
    assert_true(order.filter.count > 0);
    assert_false(order.receipt_is_fixed || order.max.set || order.umask.set);
    assert_int_equal(order_of(GATE "[net]\nmode = allow\n").needed, GUARANTEE_TREE);
}

/* The builder stops the compiler if a program outgrows it, so the longest ones are built here. */
static void every_filter_fits(void)
{
    struct instruction storage[FILTER_CAPACITY];
    for (const char *const *files = WORDS("", "[fs]\n", "[fs]\nread_write = /dev/kvm\n"); *files;
         files++)
        for (const char *const *mode = WORDS("none", "loopback", "ports\nconnect = 1"); *mode;
             mode++) {
            struct order order = order_of(textf(GATE "%s[net]\nmode = %s\n", *files, *mode));
            assert_in_range(order.filter.count, 1, FILTER_CAPACITY);
            assert_in_range(lower_filter(&order, ARCHITECTURE_AARCH64, storage).count, 1,
                            FILTER_CAPACITY);
        }
}

static void a_limit_of_zero_is_a_limit(void)
{
    struct order order = order_of(GATE "umask = 0\n[args]\nmax = 0\n");
    assert_true(order.umask.set && order.max.set && order.parts.patterns);
}

static void a_table_holds_its_entries_and_nothing_else(void)
{
    struct order order = order_of(GATE "[args]\nallow = é\nallow = b\nallow = ab\nallow = a\n");
    assert_memory_equal(order.allow.text, "a\0ab\0b\0é", sizeof "a\0ab\0b\0é");
    assert_true(table_holds(&order.allow, "é", 2));
    assert_true(table_holds(&order.allow, "abc", 1) && table_holds(&order.allow, "abc", 2));
    assert_false(table_holds(&order.allow, "abc", 3) || table_holds(&order.allow, "", 0));
    assert_false(table_holds(&(struct table){0}, "a", 1));
}

static void port_53_makes_the_resolver_use_tcp(void)
{
    const char *ports = GATE "[net]\nmode = ports\nconnect = 443\n";
    assert_int_equal(order_of(ports).set.count, 0);
    assert_string_equal(order_of(textf("%sconnect = 53\n", ports)).set.text, "RES_OPTIONS=use-vc");
    struct list set =
        order_of(textf("%sconnect = 53\n[env]\nset = RES_OPTIONS=ndots:2", ports)).set;
    assert_int_equal(set.count, 1);
    assert_string_equal(set.text, "RES_OPTIONS=ndots:2 use-vc");
}

static void a_target_refuses_what_it_cannot_enforce_unless_excused(void)
{
    struct target weak = {.name = "weak", .guarantees = GUARANTEE_TREE};
    struct order order;
    const char *refusal = lower_policy(&arena, policy_of(GATE), &weak, &order);
    assert_contains(refusal, "weak cannot enforce network; set net.mode = allow");
    assert_contains(refusal, "--without network, but then the program has the whole network");
    assert_null(
        lower_policy(&arena, policy_of(GATE "[sandbox]\nwithout = network\n"), &weak, &order));
}

static void a_target_can_fold_the_names_of_variables(void)
{
    struct target folding = {.name = "folding", .guarantees = ALL_GUARANTEES, .folds_case = true};
    struct order order;
    lower_policy(&arena, policy_of(GATE "[env]\npass = Path\npass = PATH\npass = lc_*\n"), &folding,
                 &order);
    assert_int_equal(order.pass.exact.count, 1);
    assert_true(automaton_accepts(&order.pass.wildcards, "LC_ALL", 6));
}

#define STAMP(format)                                                                            \
    "\377\376postern launcher\377\nformat " format "\nversion 1.2\ntarget t\npin \ntoolchain cc" \
    " 3\n# policy_sha256 = 0\nname = x\n"

static void reads_a_stamp_only_if_it_is_whole_and_alone(void)
{
    struct stamp stamp;
    struct str launcher = STR("\177ELF\0" STAMP("1") "\0");
    assert_null(read_stamp(launcher, &stamp));
    assert_true(str_is(stamp.policy, "name = x\n") && str_is(stamp.toolchain, "cc 3"));
    while (launcher.len-- > 0)
        assert_non_null(read_stamp(launcher, &stamp));
    assert_contains(read_stamp(STR("\177ELF" STAMP("2") "\0"), &stamp), "later Postern");
    assert_contains(read_stamp(STR("MZ" STAMP("1") "\0" STAMP("1") "\0"), &stamp), "more than one");
}

static void the_joined_runtime_includes_no_file_of_ours(void)
{
    for (const struct target *const *target = targets; *target; target++) {
        const char *source = runtime_source(&arena, *target).ptr;
        assert_lacks(source, "#include \"");
        assert_int_equal(count_in(source, "\nstruct order {"), 1);
    }
}

TESTS(TEST(every_filter_fits), TEST(a_plain_gate_has_no_optional_stage),
      TEST(a_limit_of_zero_is_a_limit), TEST(a_table_holds_its_entries_and_nothing_else),
      TEST(port_53_makes_the_resolver_use_tcp),
      TEST(a_target_refuses_what_it_cannot_enforce_unless_excused),
      TEST(a_target_can_fold_the_names_of_variables),
      TEST(reads_a_stamp_only_if_it_is_whole_and_alone),
      TEST(the_joined_runtime_includes_no_file_of_ours))
