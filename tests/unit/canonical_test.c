#include "compiler/base/set.h"
#include "compiler/lint/explain.h"
#include "tests/unit/loading.h"

static uint64_t seed = 1;

static size_t pick(size_t count)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % count;
}

static const char *awkward_text(void)
{
    static const char *const pieces[] = {"a",
                                         " ",
                                         "\t",
                                         "\n",
                                         "\r",
                                         "#",
                                         "%",
                                         "%41",
                                         "=",
                                         "+=",
                                         "[",
                                         "\"",
                                         "\\",
                                         "\33",
                                         "\x7f",
                                         "\xff",
                                         "\xc3",
                                         "\xc3\xa9",
                                         "{",
                                         "-",
                                         "~",
                                         "\x85",
                                         "\xc2\xa0",
                                         "\xc2\x85",
                                         "\xe2\x80\xa8",
                                         "\xef\xbb\xbf",
                                         ";",
                                         ",",
                                         "*",
                                         "$",
                                         "//"};
    const char *text = "";
    for (size_t count = pick(6); count > 0; count--)
        text = textf("%s%s", text, pieces[pick(COUNT_OF(pieces))]);
    return text;
}

static const char *encoded(const char *text)
{
    struct buffer out = {.arena = &arena};
    for (; *text; text++)
        buffer_printf(&out, "%%%02x", (unsigned char)*text);
    return buffer_text(&out).ptr;
}

static void assert_same_values(const struct policy *left, const struct policy *right)
{
    assert_int_equal(left->confined, right->confined);
    FOR_EACH_KEY (key) {
        assert_string_equal(joined(key_values(key, left)), joined(key_values(key, right)));
        if (!key_is_list(key))
            assert_int_equal(key_scalar(key, left)->number, key_scalar(key, right)->number);
    }
}

/* Both as a user's file and as the text inside a launcher. */
static void assert_fixed_point(const struct loaded_policy *loaded)
{
    const char *text = canonical(loaded);
    for (int is_canonical = 0; is_canonical < 2; is_canonical++) {
        struct str given =
            is_canonical ? str_from(text) : policy_canonical_file(&arena, &loaded->policy);
        const struct loaded_policy *again = load_policy(
            &arena, &(struct policy_request){.text = given, .is_canonical = is_canonical});
        assert_string_equal(canonical(again), text);
        assert_same_values(&loaded->policy, &again->policy);
    }
    for (struct str rest = str_from(text), line; str_cut(rest, '\n', &line, &rest);)
        assert_true(str_is(line, terminal_safe(&arena, line)));
    assert_lacks(text, "#");
}

static void any_bytes_survive(void)
{
    for (int round = 0; round < 2000; round++, arena_reset(&arena)) {
        const char *argument = awkward_text(), *value = awkward_text(), *path = awkward_text();
        const struct loaded_policy *loaded =
            load(textf(WHOLE "[args]\nfixed %%= %s\n[env]\nset %%= V=%s\n[fs]\nbase = no\n"
                             "hide %%= x%s\n",
                       encoded(argument), encoded(value), encoded(path)));
        assert_string_equal(valid(loaded)->args.fixed.items->text.ptr, argument);
        assert_string_equal(loaded->policy.env.set.items->text.ptr, textf("V=%s", value));
        assert_fixed_point(loaded);
    }
}

static void any_mixture_of_keys_is_a_fixed_point(void)
{
    int valid_count = 0;
    put_file("common.policy", "{\"read_only_paths\": [\"/r\"], \"allow_network\": true}");
    for (int round = 0; round < 500; round++, arena_reset(&arena)) {
        const char *text = "";
        for (const struct key *key = policy_keys; key < policy_keys + policy_key_count; key++)
            if (pick(8) == 0)
                text = textf("%s%s\n", text, key_example(&arena, key, key->right));
        const struct loaded_policy *loaded = load(complete_example(&arena, text).ptr);
        if (loaded->status == LOAD_OK) {
            assert_fixed_point(loaded);
            valid_count++;
        }
    }
    assert_true(valid_count > 300);
}

static void the_digest_ignores_layout_defaults_and_file_names(void)
{
    put_file("part.policy", "[limits]\nmemory = 1024M");
    const char *plain = canonical(load(WHOLE "[limits]\nmemory = 1G"));
    assert_string_equal(canonical(load("include = part.policy # c\n" WHOLE "grace_ms = 5000")),
                        plain);
    assert_string_equal(policy_digest(&arena, STR("abc")),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void what_changes_a_launch_changes_the_form(void)
{
    static const char *const lines[] = {"",
                                        "[fs]\nbase = no",
                                        "scratch = yes",
                                        "scratch = no\n[fs]\nbase = no",
                                        "[receipt]\nto = stderr",
                                        "[args]\nmax = 0",
                                        "[args]\nform =",
                                        "[args]\nfixed =",
                                        "[fs]\nbase = no\nread_only = /a",
                                        "[fs]\nbase = no\nreadable = /a"};
    struct set forms = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_true(
            set_add(&arena, &forms, str_from(canonical(load(textf(WHOLE "%s", lines[i]))))));
}

static void the_masked_form_has_names_and_no_values(void)
{
    const char *masked = policy_canonical_masked(
                             &arena, valid(load(WHOLE "[env]\nset = A=one=two\nset %= B=%0athree")))
                             .ptr;
    assert_contains(masked, "set = A=[hidden]\nset = B=[hidden]\n");
}

static void a_launchers_text_reads_no_file_and_gains_no_grant(void)
{
    put_file("a.policy", "");
    struct policy_request request = {.text = STR(WHOLE "[fs]\n"), .is_canonical = true};
    assert_int_equal(valid(load_policy(&arena, &request))->fs.readable.count, 0);
    request.text = STR("include = a.policy\n" WHOLE);
    assert_string_equal(codes_of(load_policy(&arena, &request), false), "P011");
}

TESTS(TEST(any_bytes_survive), TEST(any_mixture_of_keys_is_a_fixed_point),
      TEST(the_digest_ignores_layout_defaults_and_file_names),
      TEST(what_changes_a_launch_changes_the_form), TEST(the_masked_form_has_names_and_no_values),
      TEST(a_launchers_text_reads_no_file_and_gains_no_grant))
