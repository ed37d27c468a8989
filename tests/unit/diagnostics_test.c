#include "compiler/lint/codes.h"
#include "compiler/lint/explain.h"
#include "tests/unit/loading.h"

static const char *codes_of_example(const struct code_row *row, const char *example)
{
    if (row->example == EXAMPLE_COMMAND) {
        struct ran ran = sh("%s", example);
        return ran.status ? textf("%.4s", strstr(ran.err, "error ") + strlen("error ")) : ran.err;
    }
    return codes_of(
        load(row->example == EXAMPLE_POLICY ? example : complete_example(&arena, example).ptr),
        false);
}

static void each_codes_wrong_example_gives_it_and_the_right_one_nothing(void)
{
    put_file("common.policy", "");
    for (const struct code_row *row = code_rows; row < code_rows + code_row_count; row++) {
        assert_string_equal(codes_of_example(row, row->wrong), textf("P%03d", row->code));
        assert_string_equal(textf("P%03d:%s", row->code, codes_of_example(row, row->right)),
                            textf("P%03d:", row->code));
        assert_true(row == code_rows || row[-1].code < row->code);
    }
}

static const struct loaded_policy *load_example(const struct key *key, const char *lines)
{
    return load(
        complete_example(&arena, textf("name = example\n%s", key_example(&arena, key, lines))).ptr);
}

static void each_keys_wrong_example_is_reported_and_the_right_one_is_clean(void)
{
    put_file("common.policy", "");
    FOR_EACH_KEY (key) {
        const struct loaded_policy *wrong = load_example(key, key->wrong);
        if (!wrong->diagnostics.count || !wrong->diagnostics.items->help)
            fail_test("nothing is wrong with %s", key->wrong);
        if (load_example(key, key->right)->diagnostics.count)
            fail_test("%s\ngives %s", key->right, codes_of(load_example(key, key->right), true));
    }
}

static void contradictions_and_empty_placeholders_are_errors(void)
{
    EXPECT_CODES(WHOLE, {"leftovers = keep\n[fs]", "P013"}, {"leftovers = keep\nlock = l", "P013"},
                 {"leftovers = keep\n[sandbox]\nhide_processes = on", "P013"},
                 {"[args]\ntemplate = a", "P013"}, {"[receipt]\noutputs = {scratch}/a", "P014"},
                 {"workdir = {scratch}\nworkdir = .", ""}, {"workdir = {scratch}\n[fs]", ""},
                 {"[fs]\nread_write = {prefix}\nread_only = /a/{prefix}", "P014 P014"},
                 {"[fs]\nread_only = -{prefix}/lib", ""}, {"[args]\nform = {read}", "P014"},
                 {"[args]\nform = a b\nform = a\ntemplate = x{1}{2}", "P014:7:16"},
                 {"[args]\nform = a\ntemplate = {0}\ntemplate = {x}{1}{", "P014"});
}

static void slips_are_told_from_intent(void)
{
    EXPECT_CODES(WHOLE "[args]\n", {"fixed = a#b\nfixed = #b\nfixed = C#", "P106 P106 P106"},
                 {"fixed = a #b\nfixed = # empty", ""}, {"max = 1#0", "P106"},
                 {"fixed = 'a'\nfixed = \xe2\x80\x9c"
                  "a\xe2\x80\x9d\n[env]\nset = A=\"b\"",
                  "P107 P107 P016"},
                 {"fixed = \"a\" or \"b\"\nfixed = \"", ""},
                 {"fixed = status --short\nfixed = -n 5\nallow = --a=b --c", "P108 P108 P108"},
                 {"fixed = two words\nfixed = --title=two words\nfixed = a - b", ""},
                 {"fixed = -c\nfixed = ls -l /tmp", ""},
                 {"under = /a /b\nunder = /My Files", "P108"}, {"under = C:/data", ""},
                 {"[exec]\nprogram = $EDITOR", "P116"}, {"[exec]\nprogram = git status", "P108"},
                 {"under = $HOME\nunder = ~root\nunder = /a/*\nunder = /a$", "P116 P116 P116"},
                 {"fixed = {scratch}\n[env]\nset = PATH=$PATH:/a\nset = PS1=$ ", "P116 P016"},
                 {"fixed = {scratch}\n[exec]\nscratch = on", ""});
}

static void lines_without_effect_are_reported(void)
{
    EXPECT_CODES(WHOLE, {"[args]\nform = a\nallow = b\nmatch = c\nunder = d", "P109 P109 P109"},
                 {"[args]\nform = a ...\nallow = b", ""}, {"[args]\nform = {path}\nunder = d", ""},
                 {"[args]\nallow_extra = on\nallow = b", "P103 P109"},
                 {"[args]\nform = a\nallow_extra = on", "P109"},
                 {"[args]\nallow_extra = on\noption = -w {write}\nunder = d", "P103"},
                 {"[args]\nform = a\noption = -w {write}\nunder = d", "P109 P109"},
                 {"[args]\nform = a\ntemplate = b\nfixed = c", "P109"},
                 {"[args]\nallow = -f\ndeny = -.*", "P109"},
                 {"[env]\nmode = inherit\npass = A\nremove = B", "P102 P109"},
                 {"[env]\npass = A*\nremove = AB\nremove = B", "P109:7:10"},
                 {"[env]\npass = POSTERN_RECEIPT", "P109"}, {"[net]\nmode = ports", "P109"},
                 {"[fs]\nread_only = a\nread_write = -./a/\nread_write = a/b", "P109:6:14"},
                 {"[fs]\nread_write = .\nhide = ./", "P109"},
                 {"[net]\nmode = allow\nconnect = 443", "P200 P109"},
                 {"[receipt]\nto = none\nrecord = A", "P109"});
    assert_string_equal(codes_of(load_with("preset = git\n" WHOLE "[net]\nmode = ports\nbind = 1",
                                           FLAGS({OVERLAY_NO_NETWORK, NULL})),
                                 false),
                        "");
}

static void risks_are_reported_and_their_cures_work(void)
{
    EXPECT_CODES(
        WHOLE, {"[env]\nset = DB_password=hunter2\nset = U=pg://me:pw@host/db", "P110 P110"},
        {"[env]\nset = TOKEN_FILE=a.txt\nset = TOKEN=\nset = U=http://host:80/a@b", ""},
        {"[env]\npass = *", "P111"}, {"[env]\npass = LC_*\npass = BASH_ENV", "P111:6:8"},
        {"[env]\npass = BASH_*\nremove = BASH_ENV", ""}, {"[args]\nmatch = .*", "P112"},
        {"[args]\nmatch = .*\ndeny = -.*", ""}, {"[args]\nmatch = .*\nfixed = --", ""},
        {"[args]\nmatch = --[a-z]+\noption = -e .*\nform = -- .* ...", ""},
        {"[args]\nform = show [a-z-]+", "P112:5:13"},
        {"[args]\nform = [a-z-]+\ntemplate = --unit={1}", ""},
        {"program = python3.12\n[args]\nallow_extra = 1", "P113 P103"},
        {"program = sh\n[args]\nfixed = -c\nallow_extra = 1", "P113 P103"},
        {"program = sh\n[args]\nfixed = job.sh\nallow_extra = 1", "P103"},
        {"[fs]\nread_write = /\nread_write = -~/.\nread_write = ~/..\nread_write = /home/",
         "P114 P114 P114 P114"},
        {"[fs]\nread_write = ~/a\nread_write = .\nread_only = /", ""},
        {"lock = /a/bc\n[fs]\nread_write = /a/b", ""},
        {"lock = ~/a/l\n[fs]\nread_write = ~/a/", "P117"},
        {"[fs]\nhide = a\ntmpfs = /tmp\n[sandbox]\nnamespaces = never\nhide_processes = true", ""},
        {"[sandbox]\nnamespaces = never\nhide_processes = true", "P118"},
        {"[fs]\ntmpfs = a\n[sandbox]\nnamespaces = never\nwithout = tmpfs", "P120"});
}

static void allow_comments_cover_their_line_or_their_file(void)
{
    EXPECT_CODES(WHOLE "[args]\n", {"fixed = 'a' # postern: allow P107\nfixed = 'b'", "P107:6:9"},
                 {"fixed = 'a'\n  #POSTERN:allow p107\r\nfixed = 'b'", ""},
                 {"fixed = -a '-b' # postern: allow P107, P108: they are meant", ""},
                 {"fixed = 'a' # postern: allow P108", "P107"}, {"# postern: allow P999", "P109"},
                 {"# postern: allow P1071", "P109"}, {"max = x # postern: allow P008", "P008 P109"},
                 {"# postern is allowed here", ""});
    EXPECT_CODES("", {"[exec]\nprogram = a # postern: allow P100", ""});
    put_file("a.policy", "# postern: allow P107\n[env]\nmode = inherit");
    EXPECT_CODES("include = a.policy", {"\nname = 'a'\n" WHOLE, "P107 P102"},
                 {" # postern: allow P102\n" WHOLE, ""});
}

static void a_fragment_needs_no_program_and_may_lean_on_its_includer(void)
{
    struct policy_request request = {
        .text = STR("[args]\nform = {path}\n[net]\nconnect = 443\n[env]\nmode = inherit")};
    assert_string_equal(codes_of(load_policy(&arena, &request), false), "P001 P100 P014 P109 P102");
    request.is_fragment = true;
    assert_string_equal(codes_of(load_policy(&arena, &request), false), "P102");
}

static void a_dot_that_looks_literal_is_reported(void)
{
    EXPECT_CODES(WHOLE "[args]\nfixed = --\n", {"form = restart nginx.service", "P119:6:21"},
                 {"match = (a|b).service\noption = --host=a.example", "P119 P119"},
                 {"form = add .\nform = cd ..\nform = ./run", "P119 P119 P119"},
                 {"match = [a-z]+.txt\nmatch = .*.log", "P119 P119"},
                 {"form = a\\.b a[.]b a.{1}b a.*b [a-z]. (.|x)+ --a.b={path:c.d} ...", ""},
                 {"allow = a.b\ndeny = c.d\n[receipt]\nredact = e.f", ""});
}

static void each_excused_guarantee_is_reported_with_its_loss(void)
{
    static const char *const names[] = {GUARANTEE_NAMES}, *const losses[] = {
                                                              GUARANTEE_LOSSES(AS_ELEMENT)};
    for (size_t i = 0; i < GUARANTEE_COUNT; i++) {
        const struct loaded_policy *loaded = load(textf(WHOLE "[sandbox]\nwithout = %s", names[i]));
        assert_string_equal(codes_of(loaded, true), "P120:5:11");
        assert_contains(loaded->diagnostics.items->message, losses[i]);
    }
    assert_contains(
        load_with(WHOLE, FLAGS({OVERLAY_WITHOUT, "network"}))->diagnostics.items->message,
        "then the program has the whole network");
}

static void paths_mean_what_they_mean_at_launch(void)
{
    EXPECT_CODES(WHOLE "[sandbox]\nnamespaces = never\n[fs]\n", {"tmpfs = /x/tmp", "P118"},
                 {"tmpfs = ~/tmp\ntmpfs = tmp", "P118 P118"},
                 {"tmpfs = -/tmp/\ntmpfs = //tmp/.", ""},
                 {"read_write = .\nread_only = .git/hooks", ""},
                 {"read_only = .\nread_write = out\nreadable = out/a", ""});
    EXPECT_CODES(WHOLE, {"[fs]\nhide = a\nread_write = a//b", "P109"},
                 {"[fs]\ntmpfs = /a\nread_write = /a/b\nread_write = /a/.", "P109:7:14"},
                 {"workdir = /a\n[fs]\nread_only = /a/b\nread_write = b", "P109"},
                 {"workdir = ~\n[fs]\nread_write = .", "P114"},
                 {"lock = a/lock\n[fs]\nread_write = .", "P117"},
                 {"lock = lock\nworkdir = /a\n[fs]\nread_write = .", ""},
                 {"lock = /a/b/lock\n[fs]\nread_write = /a\nhide = /a/b", ""});
}

TESTS(TEST(each_codes_wrong_example_gives_it_and_the_right_one_nothing),
      TEST(each_keys_wrong_example_is_reported_and_the_right_one_is_clean),
      TEST(contradictions_and_empty_placeholders_are_errors), TEST(slips_are_told_from_intent),
      TEST(lines_without_effect_are_reported), TEST(risks_are_reported_and_their_cures_work),
      TEST(allow_comments_cover_their_line_or_their_file),
      TEST(a_fragment_needs_no_program_and_may_lean_on_its_includer),
      TEST(a_dot_that_looks_literal_is_reported),
      TEST(each_excused_guarantee_is_reported_with_its_loss),
      TEST(paths_mean_what_they_mean_at_launch))
