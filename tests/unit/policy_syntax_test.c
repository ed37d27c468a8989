#include "tests/unit/loading.h"

static void layout_and_case_do_not_matter(void)
{
    static const char *const variants[] = {
        "\xef\xbb\xbf[exec]\r\nprogram = a b\r\n[env]\r\nmode = inherit\r\nset = K=v\r\n",
        "[ EXEC ] # c\n\tProgram=a b\t\n\n[Env]\nMODE = Inherit #c\nset+=K = v",
        "[env]\nset = K=old\nmode = clean\n[exec]\nprogram = x\nprogram = a b\n[env]\n"
        "mode = inherit\nset = K=v\n",
        "[exec]\n\xc2\xa0program\xc2\xa0=\xe3\x80\x80"
        "a b\xe2\x80\x8b\n\xef\xbb\xbf[env]\nmode = inherit\nset %= K%3dv\n",
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_string_equal(
            canonical(load(variants[i])),
            "[exec]\nprogram = a b\n\n[env]\nmode = inherit\nset = K=v\n\n[net]\nmode = none\n");
}

static void a_line_splits_at_its_first_sign_and_has_no_quoting(void)
{
    const struct policy *policy =
        valid(load(WHOLE "[args]\nfixed = a+=b=c\nfixed =\nfixed += \\n\"\nfixed = a+=b=c # x\n"));
    assert_string_equal(joined(policy->args.fixed), "a+=b=c||\\n\"|a+=b=c|");
}

static void values_are_normalised(void)
{
    const struct policy *policy =
        valid(load(WHOLE "umask = 27\nscratch = ON\ngrace_ms = 007\n[limits]\nmemory = 2048 mb\n"
                         "file_size = 1025KiB\n[receipt]\nto = NONE\nrequired = 0\n"));
    assert_true(policy->exec.umask.number == 027 && str_is(policy->exec.umask.text, "027"));
    assert_true(policy->exec.scratch.number && !policy->receipt.required.number);
    assert_string_equal(policy->exec.grace_ms.text.ptr, "7");
    assert_true(policy->limits.memory.number == 2U << 30 &&
                str_is(policy->limits.memory.text, "2G"));
    assert_string_equal(policy->limits.file_size.text.ptr, "1025K");
    assert_int_equal(policy->receipt.to.number, RECEIPT_NONE);
}

static void defaults_follow_the_rest_of_the_policy(void)
{
    const struct policy *gate = valid(load(WHOLE));
    assert_string_equal(gate->name.text.ptr, "unnamed");
    assert_true(gate->exec.grace_ms.number == 5000 && gate->receipt.sync.number);
    assert_true(!gate->confined && !gate->exec.scratch.number && !gate->fs.readable.count);
    assert_int_equal(gate->receipt.to.number, RECEIPT_STDERR);
    const struct policy *confined = valid(load(WHOLE "[fs]\n[receipt]\nlog = l\n"));
    assert_true(confined->confined && confined->exec.scratch.number);
    assert_int_equal(confined->receipt.to.number, RECEIPT_NONE);
    assert_int_equal(valid(load(WHOLE "[receipt]\nto = ./none\n"))->receipt.to.number,
                     RECEIPT_FILE);
}

static void each_bad_line_is_reported_at_its_place(void)
{
    EXPECT_CODES(WHOLE, {"workdir\n= x\n; c\n", "P000:4:1 P000:5:1 P000:6:1"},
                 {"work dir = x\nworkdir: x\nwork/dir = x", "P000:4:6 P000:5:8 P000:6:5"},
                 {"[env\npass = A\n[]\n[a b]\n[net] x", "P000:4:1 P000:6:1 P000:7:4 P000:8:7"},
                 {"workdir %= \xc3\xa9\xc3\xa9%2", "P000:4:14"}, {"workdir %= %zz", "P000:4:12"},
                 {"[nett]\nanything = x\n[net]\nmod = x", "P104:4:2 P105:7:1"},
                 {"exec.workdir = x", "P105:4:1"}, {"workdir += x", "P007:4:9"});
}

static void bad_values_get_their_keys_code(void)
{
    EXPECT_CODES(
        WHOLE, {"program =", "P001"}, {"timeout_ms = -1", "P002"},
        {"timeout_ms = 1000000000000", ""}, {"timeout_ms = 1000000000001", "P002"},
        {"timeout_ms = 18446744073709551617", "P002"}, {"[env]\nmode = x", "P003"},
        {"[env]\nset = =x\nset = A\nset = export A=b\nset = A=", "P004 P004 P004"},
        {"[net]\nmode = x", "P005"}, {"[args]\nallow_extra = 2", "P006"},
        {"umask = 1000\numask = 8\nkeep_fd = 2\nrefusal_code = 256", "P008 P008 P008 P008"},
        {"user = 1:\nuser = 4294967295:0\nuser = www-data", "P008 P008"},
        {"sha256 = abc\nworkdir =\nworkdir %= a%00", "P008 P008 P008"},
        {"[limits]\nmemory = 0\nmemory = 8388608T\nmemory = 1X\nmemory = 1i",
         "P008 P008 P008 P008"},
        {"[net]\nmode = ports\nconnect = 65536\nconnect = 65535", "P008"},
        {"[fs]\nread_only = -", "P008"}, {"[env]\nremove = A B\nremove = $A", "P008 P008"},
        {"[env]\nset = POSTERN_RECEIPT=x", "P008"},
        {"[args]\nmatch = (\nmatch = a\ndeny = [\nmatch = a{2,1}", "P009 P009 P009"});
}

static void a_wrong_encoding_is_named(void)
{
    const struct {
        struct str text;
        const char *cause;
    } cases[] = {
        {STR("\xff\xfe[\0e\0"), "UTF-16"},
        {STR("\0[\0e\0x"), "UTF-16"},
        {STR("\xff\xfe\0\0[\0\0\0"), "UTF-32"},
        {STR("# long enough\0\n[net]\n"), "NUL"},
        {STR("name = caf\xe9\n"), "invalid UTF-8"},
        {STR("# \xed\xa0\x80\n"), "invalid UTF-8"},
        {STR("{\"env\": {\"A\": \"\xff\"}}"), "invalid UTF-8"},
        {STR("# comment\rname = hidden\n"), "carriage return"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct loaded_policy *loaded =
            load_policy(&arena, &(struct policy_request){.text = cases[i].text});
        assert_string_equal(codes_of(loaded, false), "P000");
        assert_contains(loaded->diagnostics.items->message, cases[i].cause);
    }
}

static void help_names_what_was_meant(void)
{
    static const struct example examples[] = {
        {"progam = x", "`program`"},
        {"timeout = 1", "`timeout_ms`"},
        {"args = a", "`[args] fixed`"},
        {"read-only = a", "`[fs] read_only`"},
        {"preset = git", "top of the file"},
        {"zzz = 1", "program, choice, timeout_ms"},
        {"[environment]", "`[env]`"},
        {"[env]\nremvoe = A", "`remove`"},
        {"timeout_ms = 2 min", "120000"},
        {"scratch = \"true\"", "quotes"},
        {"[net]\nmode = loopbak", "`loopback`"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_contains(load(textf(WHOLE "%s", examples[i].text))->diagnostics.items->help,
                        examples[i].expected);
}

static void cordon_json_becomes_the_same_policy(void)
{
    const char *json =
        "\n {\"read_only_paths\": [\"/r\", \"-x\"], \"read_write_paths\": [\"/w\"],"
        "\"tmpfs_paths\": [\"/tmp\"], \"allow_network\": true, \"working_dir\": \"/w\","
        "\"env\": {\"A\": \" a#\", \"B\": \"b\"}, \"unset_env\": [\"B\"]}";
    const char *lines =
        "[exec]\nprogram = p\nworkdir = /w\n[env]\npass = PATH\npass = TERM\n"
        "pass = LANG\npass = LC_ALL\npass = LANGUAGE\npass = TZ\nremove = B\n"
        "set %= A= a%23\n[net]\nmode = allow\n[fs]\nreadable = /r\nreadable = ./-x\n"
        "read_write = /w\ntmpfs = /tmp\n[sandbox]\nnew_session = true\n";
    assert_string_equal(canonical(load_with(json, FLAGS({OVERLAY_SET, "exec.program=p"}))),
                        canonical(load(lines)));
    assert_true(valid(load("{}"))->confined);
    assert_false(
        valid(load("{\"new_session\": false, \"working_dir\": null}"))->sandbox.new_session.number);
}

static void cordon_json_errors_have_places(void)
{
    EXPECT_CODES("", {"{}", ""}, {"{\n \"env\": {},\n}", "P000:2:11"},
                 {"{\"read_only\": [],\n\"allow_network\": \"no\"}", "P105:1:2 P008:2:18"},
                 {"{\"tmpfs_paths\": [1, \"\"]}", "P008:1:18 P008:1:22"},
                 {"{\"env\": {\"A=B\": \"\", \"C\": \"\\u0000\"}}", "P004:1:11 P008:1:22"},
                 {"{\"allow_network\": false, \"allow_network\": false}", "P013:1:26"});
    put_file("fenced.json", "```json\n{\n}\n```\n");
    assert_string_equal(
        codes_of(load_policy(&arena, &(struct policy_request){.path = "fenced.json"}), true),
        "P000:1:1");
}

TESTS(TEST(layout_and_case_do_not_matter), TEST(a_line_splits_at_its_first_sign_and_has_no_quoting),
      TEST(values_are_normalised), TEST(defaults_follow_the_rest_of_the_policy),
      TEST(each_bad_line_is_reported_at_its_place), TEST(bad_values_get_their_keys_code),
      TEST(a_wrong_encoding_is_named), TEST(help_names_what_was_meant),
      TEST(cordon_json_becomes_the_same_policy), TEST(cordon_json_errors_have_places))
