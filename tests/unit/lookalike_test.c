/* Values that look like comments, lists, quotations, a shell's words or keywords. */
#include "tests/unit/loading.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const *const path_keys =
    WORDS("fs.hide", "fs.read_only", "fs.tmpfs", "path.deny", "exec.lock", "receipt.log",
          "receipt.to", "receipt.inputs", "receipt.outputs");
static const char *const *const pattern_keys = WORDS("args.deny", "receipt.redact");

static const struct loaded_policy *load_line(const char *dotted, const char *sign,
                                             const char *value)
{
    const struct key *key = key_find_dotted(str_from(dotted));
    return load(textf("name = n\n" WHOLE
                      "[env]\nmode = inherit # postern: allow P102\n[%s]\n%s %s %s",
                      key->section, key->name, sign, value));
}

static const char *with_percents_encoded(const char *value)
{
    struct buffer out = {.arena = &arena};
    for (; *value; value++)
        buffer_puts(&out, *value == '%' ? "%25" : textf("%c", *value));
    return buffer_text(&out).ptr;
}

/* With `%=` the value is clean, and survives in both spellings of the canonical form. */
static void assert_can_be_meant(const char *key, const char *value)
{
    const struct loaded_policy *exact = load_line(key, "%=", with_percents_encoded(value));
    assert_string_equal(codes_of(exact, false), "");
    const char *held = canonical(exact);
    assert_contains(held, textf(" = %s\n", value));
    assert_string_equal(canonical(load(policy_canonical_file(&arena, &exact->policy).ptr)), held);
    struct policy_request launcher = {.text = str_from(held), .is_canonical = true};
    assert_string_equal(canonical(load_policy(&arena, &launcher)), held);
}

static void assert_refused_as(const char *const *keys, const char *cause, const char *const *values)
{
    for (; *keys; keys++)
        for (const char *const *value = values; *value; value++) {
            const struct loaded_policy *loaded = load_line(*keys, "=", *value);
            const struct diagnostic *error = loaded->diagnostics.items;
            if (loaded->status != LOAD_INVALID || !strstr(error->message, cause))
                fail_test("%s = %s: %s", *keys, *value, error ? error->message : "clean");
            assert_contains(error->help, error->code == CODE_NOT_A_FILE ? "`./" : "`%=`");
            assert_int_equal(
                load_with(WHOLE, FLAGS({OVERLAY_SET, textf("%s=%s", *keys, *value)}))->status,
                LOAD_INVALID);
            assert_can_be_meant(*keys, *value);
        }
}

static void assert_clean(const char *const *keys, const char *const *values)
{
    for (; *keys; keys++)
        for (const char *const *value = values; *value; value++) {
            const struct loaded_policy *loaded = load_line(*keys, "=", *value);
            if (loaded->diagnostics.count)
                fail_test("%s = %s: %s", *keys, *value, loaded->diagnostics.items->message);
            assert_string_equal(policy_canonical_file(&arena, &loaded->policy).ptr,
                                canonical(loaded));
        }
}

static void a_protected_path_may_not_look_like_anything_else(void)
{
    assert_refused_as(path_keys, "comment",
                      WORDS(".env ; secrets", ".env; secrets", ".env // secrets", ".env //secrets",
                            ".env /* secrets */"));
    assert_refused_as(path_keys, "list",
                      WORDS("a, b", "a,b", "/a,/b", "/a,", ".env .key", "/a /b", "a -b", "/a:/b",
                            "a;b", "a|b", "key.pem cert.pem", "a/ b/", "[\"a\", \"b\"]"));
    assert_refused_as(path_keys, "quoting",
                      WORDS("\".env\"", "'a b'", "\xe2\x80\x9c.env\xe2\x80\x9d", "~/\"My Files\"",
                            "\"a\"/b", "My\\ Files", "`pwd`/a"));
    assert_refused_as(WORDS("fs.tmpfs", "path.deny", "exec.lock", "receipt.to", "receipt.log",
                            "receipt.inputs", "receipt.outputs"),
                      "wildcard", WORDS("*.env", "a/**", "id_?sa", "a[12]"));
    assert_refused_as(WORDS("fs.hide", "fs.read_only"), "list",
                      WORDS("*.a, *.b", "a* b*", "*.a|*.b", "[.env]", "a[*], b"));
    assert_refused_as(path_keys, "braces", WORDS("a.{b,c}", "a/{git}"));
    assert_refused_as(path_keys, "variable", WORDS("$HOME/a", "/a-${USER}", "$(pwd)", "%TEMP%\\a"));
    assert_refused_as(path_keys, "`~`", WORDS("~root/.ssh"));
    assert_refused_as(WORDS("fs.hide"), "looks like",
                      WORDS("-.env ; secrets", "-.env, -.key", "-\".env\"", "\"-.env\"", "- .env"));
    assert_refused_as(WORDS("path.deny", "receipt.outputs", "exec.lock"), "`-`", WORDS("-/tmp"));
}

static void ordinary_paths_are_clean(void)
{
    assert_clean(path_keys,
                 WORDS(".env", "My Files/a b", "/Music - 2020", "Bob's", "/Program Files (x86)",
                       "C:/data", "C:\\data", "\\\\?\\C:\\a", "/sys/fs/cgroup/cpu,cpuacct", "~/a",
                       "~", "a$", "100%", "a%20b%20c", "/a//b", "../a", "10:30", "./off",
                       "St. Ives", "/Applications/Visual Studio Code.app", "log", "receipt", "out",
                       "r"));
    assert_clean(WORDS("fs.hide", "fs.tmpfs"), WORDS("-.env", "-{scratch}/a", "-~/.ssh"));
}

static void a_protecting_pattern_may_not_look_like_anything_else(void)
{
    assert_refused_as(pattern_keys, "comment", WORDS("--delete ; unsafe", "--pw=.* // secret"));
    assert_refused_as(pattern_keys, "list",
                      WORDS("-a -b", "-a, -b", "-a,-b", "--a.*,--b.*", "push fetch", "push,fetch",
                            "--password .*", "a.* | b.*", ".*\\.key .*\\.pem", "--a=.* --b=.*",
                            "--delete,", "[\"push\", \"fetch\"]", "[push, fetch]"));
    assert_refused_as(pattern_keys, "quoting",
                      WORDS("\"--delete\"", "'-.*'", "\"a\"|\"b\"", "--token=\".*\""));
    assert_refused_as(pattern_keys, "wildcard",
                      WORDS("--delete*", "--token=*", "-*", "/home/*/a", "id*.pem", "a*|b"));
    assert_refused_as(pattern_keys, "variable", WORDS("$HOME/.*"));
}

static void ordinary_patterns_are_clean(void)
{
    assert_clean(pattern_keys,
                 WORDS("a{1,2}", "--delete.*", "-.*", ".* .*", ".*[ ;,].*", ".*;.*", ".*; .*", ";",
                       "Bearer .*", ".*Authorization: .*", "--title=two words", "--keys=a,b",
                       "-Wl,-rpath.*", "https?://.*", "[a-z]*", "(ab)*", "--*exec", "a\\*", "^a$",
                       "[\"']", "[, ]", ".*\".*", ".*( |;).*", "drop\\x20table", ".*rm -rf.*"));
}

static void an_assignment_may_not_look_like_anything_else(void)
{
    const char *const *set = WORDS("env.set");
    assert_refused_as(set, "comment", WORDS("A=1 ; why", "A=1; why", "A=1 // why"));
    assert_refused_as(set, "list",
                      WORDS("A=1, B=2", "A=1 B=2", "A=1,B=2", "A=1; B=2", "A=-x, B=2", "a=1 b=2",
                            "A=1, b = 2", "A=1,", "A,B=1"));
    assert_refused_as(set, "quoting", WORDS("A=\"1\"", "A=''"));
    assert_refused_as(set, "variable", WORDS("PATH=$PATH:/a", "A=${B}", "A=$(id)", "A=%PATH%;b"));
    assert_refused_as(set, "`~`", WORDS("A=~/b"));
}

static void ordinary_assignments_are_clean(void)
{
    assert_clean(WORDS("env.set"),
                 WORDS("LIST=a,b", "LIST=a, b", "OPTS=-Da=1 -Db=2", "MAKEFLAGS=-j4 V=1",
                       "A=", "IFS=,", "GODEBUG=a=1,b=2", "RUST_LOG=info,net=debug", "NO_PROXY=*",
                       "A=two words", "PATH=C:\\a;C:\\b", "URL=https://a/b?c=d&e=f", "PS1=$USER $ ",
                       "A=5$", "LD_LIBRARY_PATH=$ORIGIN/lib", "A={\"b\": 1}", "A=say \"b\"",
                       "F=%Y%m%d", "A=build //b:c", "LUA_PATH=?.lua;;"));
}

static void a_variables_name_may_not_look_like_anything_else(void)
{
    const char *const *keys = WORDS("env.remove", "receipt.record");
    assert_refused_as(keys, "wildcard", WORDS("KEY?", "KEY[12]"));
    assert_refused_as(WORDS("env.remove"), "wildcard", WORDS("AWS_.*"));
    assert_refused_as(keys, "list", WORDS("A|B", "A:B"));
    assert_refused_as(keys, "variable", WORDS("%TOKEN%"));
    assert_refused_as(keys, "quoting", WORDS("\xe2\x80\x9cKEY\xe2\x80\x9d"));
    assert_clean(keys, WORDS("A_1", "java.home", "ProgramFiles(x86)", "BASH_FUNC_f%%"));
}

static void a_keyword_is_not_taken_for_a_file(void)
{
    assert_refused_as(path_keys, "file's name", WORDS("true", "False", "off", "null"));
    assert_refused_as(WORDS("receipt.to", "receipt.log", "exec.lock"), "file's name",
                      WORDS("stdout", "journal", "-", "1", ">&2", "https://example.org/a"));
    assert_refused_as(WORDS("receipt.log", "exec.lock"), "file's name",
                      WORDS("none", "stderr", "syslog"));
    assert_refused_as(WORDS("receipt.to"), "file's name", WORDS("failures", "stder"));
    assert_clean(WORDS("receipt.to"), WORDS("none", "Stderr", "failure", "Syslog", "./stdout"));
}

static void a_comment_may_not_cut_a_protection_short(void)
{
    EXPECT_CODES(WHOLE, {"[fs]\nhide = notes#1", "P016:5:13"}, {"[args]\ndeny = a#b", "P016"},
                 {"[env]\nset = COLOR=#fff", "P016"}, {"[fs]\nhide = a #b\nhide %= a%23b", ""});
    assert_string_equal(
        codes_of(load_with(WHOLE, FLAGS({OVERLAY_SET, "fs.hide=-.env # why"})), false), "P016");
}

static void where_a_slip_only_admits_less_it_is_a_warning(void)
{
    EXPECT_CODES(WHOLE "[fs]\n", {"read_write = -a ; b\nreadable = -a, -b", "P108 P108"},
                 {"socket = -\"a\"\nreadable = a?", "P107 P116"},
                 {"read_write %= a, *\nreadable = off", ""});
}

static void the_values_of_json_are_exact(void)
{
    const struct loaded_policy *loaded = load_with(
        "{\"env\": {\"A\": \"\\\"1\\\"\", \"B\": \"1, C=2 ; d\"}, \"tmpfs_paths\": [\"a, b\"]}",
        FLAGS({OVERLAY_SET, "exec.program=p"}));
    assert_string_equal(codes_of(loaded, false), "");
    assert_string_equal(canonical(load(policy_canonical_file(&arena, valid(loaded)).ptr)),
                        canonical(loaded));
}

static void a_written_line_is_exact_where_it_must_be(void)
{
    struct buffer out = {.arena = &arena};
    append_setting(&out, "read_only", STR("/app/[id]%"));
    buffer_byte(&out, '\n');
    append_setting(&out, "read_only", STR("/app"));
    assert_string_equal(buffer_text(&out).ptr, "read_only %= /app/[id]%25\nread_only = /app");
}

TESTS(TEST(a_protected_path_may_not_look_like_anything_else), TEST(ordinary_paths_are_clean),
      TEST(a_protecting_pattern_may_not_look_like_anything_else), TEST(ordinary_patterns_are_clean),
      TEST(an_assignment_may_not_look_like_anything_else), TEST(ordinary_assignments_are_clean),
      TEST(a_variables_name_may_not_look_like_anything_else),
      TEST(a_keyword_is_not_taken_for_a_file), TEST(a_comment_may_not_cut_a_protection_short),
      TEST(where_a_slip_only_admits_less_it_is_a_warning), TEST(the_values_of_json_are_exact),
      TEST(a_written_line_is_exact_where_it_must_be))
