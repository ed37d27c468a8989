#include "compiler/lint/explain.h"
#include "compiler/lint/formats.h"
#include "compiler/policy/presets.h"
#include "tests/unit/loading.h"

#define BOTH "include = a.policy\ninclude = b.policy\n"

static const struct policy *merged(const char *first, const char *second, const char *own)
{
    put_file("a.policy", first);
    put_file("b.policy", second);
    return valid(load(textf(BOTH WHOLE "%s", own)));
}

static const char *shown(const struct loaded_policy *loaded)
{
    struct buffer out = {.arena = &arena};
    append_diagnostics_text(&out, loaded, false);
    append_diagnostics_json(&out, loaded, 0);
    return buffer_text(&out).ptr;
}

static void lists_unite_and_fixed_arguments_repeat(void)
{
    const struct policy *policy =
        merged("[args]\nallow = x\nfixed = -v\n[env]\nset = A=1\nset = B=1",
               "[args]\nallow = y\nallow = x\nfixed = -v\n[env]\nset = A=2", "[args]\nallow = z");
    assert_string_equal(joined(policy->args.allow), "x|y|z|");
    assert_string_equal(joined(policy->args.fixed), "-v|-v|");
    assert_string_equal(joined(policy->env.set), "A=2|B=1|");
}

static void long_lists_lose_their_repeats_too(void)
{
    struct buffer lines = {.arena = &arena};
    for (int i = 0; i < 300; i++)
        buffer_printf(&lines, "[args]\nallow = %d\n[env]\nset = V%d=%d\n", i % 100, i % 100, i);
    const struct policy *policy = valid(load(textf(WHOLE "%s", buffer_text(&lines).ptr)));
    assert_true(policy->args.allow.count == 100 && policy->env.set.count == 100);
    assert_string_equal(policy->env.set.items[99].text.ptr, "V99=299");
}

static void lists_that_would_loosen_are_replaced(void)
{
    const struct policy *policy = merged(
        textf("[path]\nroot = /a\nsearch = /a\n[args]\nform = a\ntemplate = a\n[exec]\nsha256 = %s",
              repeated("a", 64)),
        "[path]\nroot = /b\nroot = /c\n[args]\ntemplate = b\ntemplate = b",
        textf("sha256 = %s\n[args]\nform = own", repeated("B", 64)));
    assert_string_equal(joined(policy->path.root), "/b|/c|");
    assert_string_equal(joined(policy->path.search), "/a|");
    assert_string_equal(joined(policy->args.form), "own|");
    assert_string_equal(joined(policy->args.template), "b|b|");
    assert_string_equal(joined(policy->exec.sha256), textf("%s|", repeated("b", 64)));
}

static void between_includes_the_network_and_a_new_session_win(void)
{
    const char *on = "name = a\n[net]\nmode = allow\n[sandbox]\nnew_session = true";
    const char *off = "[net]\nmode = none\n[sandbox]\nnew_session = false";
    const struct policy *policy = merged(on, textf("name = b\n%s", off), "");
    assert_true(policy->net.mode.number == NET_ALLOW && policy->sandbox.new_session.number);
    assert_string_equal(policy->name.text.ptr, "b");
    policy = merged(on, on, off);
    assert_true(policy->net.mode.number == NET_NONE && !policy->sandbox.new_session.number);
    put_file("c.policy", on);
    assert_int_equal(merged(textf("include = c.policy\n%s", off), "", "")->net.mode.number,
                     NET_NONE);
    assert_int_equal(merged("[net]\nmode = loopback", off, "")->net.mode.number, NET_NONE);
}

static void each_file_is_merged_once_and_found_from_its_includer(void)
{
    put_file("shared/common.policy", "include = leaf.policy\n[args]\nfixed = common");
    put_file("shared/leaf.policy", "[args]\nfixed = leaf");
    sh_ok("ln -s shared/common.policy link.policy");
    const struct policy *policy = merged("include = link.policy\n[args]\nfixed = a",
                                         "include = ./shared/common.policy", "[args]\nfixed = own");
    assert_string_equal(joined(policy->args.fixed), "leaf|common|a|own|");
}

static void confinement_comes_from_any_layer(void)
{
    assert_false(merged("", "[args]\nform = {path:/a}", "")->confined);
    assert_true(merged("[fs]", "", "")->confined);
    assert_true(merged("{}", "", "")->confined);
    assert_true(merged("preset = git", "", "")->confined);
    assert_true(merged("[args]\nform = -o{write:/a}", "", "[args]\nform = x")->confined);
    assert_true(valid(load_with(WHOLE, FLAGS({OVERLAY_SET, "fs.read_write=."})))->confined);
    assert_false(valid(load_with(WHOLE, FLAGS({OVERLAY_ALLOW_NETWORK, NULL})))->confined);
}

static void the_grants_of_presets_and_json_never_carve_out(void)
{
    put_file("a.json", "{\"read_only_paths\": [\"/json\"]}");
    const struct policy *policy = valid(load_with("include = a.json\npreset = git\n" WHOLE
                                                  "[fs]\nbase = no\nread_only = /own",
                                                  FLAGS({OVERLAY_SET, "fs.read_only=/flag"})));
    assert_string_equal(joined(policy->fs.read_only), "/own|/flag|");
    assert_contains(joined(policy->fs.readable), "/json|");
    assert_lacks(joined(policy->fs.readable), "/flag|");
    assert_contains(joined(policy->fs.readable), "~/.gitconfig|");
}

static void base_follows_confinement_and_the_network(void)
{
    const char *offline = joined(valid(load(WHOLE "[fs]"))->fs.readable);
    assert_contains(offline, "/usr/lib|");
    assert_lacks(offline, "resolv.conf");
    assert_contains(
        joined(valid(load_with(WHOLE "[fs]", FLAGS({OVERLAY_ALLOW_NETWORK, NULL})))->fs.readable),
        "resolv.conf");
    assert_string_equal(joined(valid(load(WHOLE "[fs]\nbase = false"))->fs.readable), "");
    const struct loaded_policy *twice = load("preset = git\npreset = BASE\npreset = git\n" WHOLE);
    assert_int_equal(twice->sources.count, 3);
    assert_string_equal(canonical(twice), canonical(load("preset = git\n" WHOLE)));
}

static bool suits_a_preset(const char *preset, const char *key, const char *value)
{
    if (strcmp(key, "read_only") == 0 || strcmp(key, "readable") == 0)
        return *value == '-';
    if (strcmp(key, "set") == 0)
        return strstr(value, "={scratch}") != NULL;
    if (strcmp(key, "tmpfs") == 0)
        return strcmp(value, "/tmp") == 0;
    if (strcmp(key, "read_write") == 0)
        return strcmp(preset, "base") == 0 &&
               strstr("-/dev/null -/dev/zero -/dev/full -/dev/tty", value);
    return strcmp(key, "pass") == 0 || strcmp(key, "hide") == 0;
}

static void presets_add_no_write_access_and_no_network(void)
{
    struct preset preset;
    size_t count = 0;
    for (; preset_at(&arena, count, &preset); count++) {
        const struct loaded_policy *loaded =
            load_policy(&arena, &(struct policy_request){.text = preset.text, .is_fragment = true});
        assert_string_equal(codes_of(loaded, true), "");
        FOR_EACH_KEY (key) {
            struct values values = key_values(key, &loaded->policy);
            for (const struct value *value = values.items; values.count--; value++)
                if (value->place.source == loaded->sources.items[0] &&
                    !suits_a_preset(preset.name, key->name, value->text.ptr))
                    fail_test("%s has %s = %s", preset.name, key->name, value->text.ptr);
        }
    }
    assert_true(count >= 16);
}

/* The preset comes by a flag, and so lies above the policy's own lines. */
static const struct policy *beneath_preset(const char *preset, const char *own)
{
    return valid(load_with(textf(WHOLE "%s", own), FLAGS({OVERLAY_ADD, preset})));
}

static void a_presets_variable_gives_way_to_the_policy(void)
{
    static const char *const cases[][2] = {
        {"", "GOCACHE={scratch}/go-build|"},
        {"[env]\nset = GOCACHE=/own", "GOCACHE=/own|"},
        {"[env]\nset = OTHER=1", "OTHER=1|GOCACHE={scratch}/go-build|"},
        {"[env]\npass = GOCACHE", ""},
        {"[exec]\nscratch = false", ""},
        {"[net]\nmode = loopback", "GOCACHE={scratch}/go-build|"},
        {"[net]\nmode = allow", "GOMODCACHE={scratch}/go-mod|GOCACHE={scratch}/go-build|"},
        {"[net]\nmode = allow\n[env]\npass = GOMODCACHE", "GOCACHE={scratch}/go-build|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(joined(beneath_preset("go", cases[i][0])->env.set), cases[i][1]);
}

static void a_presets_cover_gives_way_to_a_write_grant_on_that_path(void)
{
    assert_string_equal(joined(beneath_preset("java", "[fs]\nread_write = .")->fs.tmpfs), "/tmp|");
    assert_string_equal(joined(beneath_preset("java", "[fs]\nread_write = /tmp")->fs.tmpfs), "");
    const char *carved =
        joined(beneath_preset("workspace", "[fs]\nread_write = .vscode")->fs.read_only);
    assert_contains(carved, "|-.idea|");
    assert_lacks(carved, ".vscode");
}

static void flags_go_on_top_in_order(void)
{
    const struct policy *policy = valid(load_with(
        WHOLE "[net]\nmode = allow\n[path]\nroot = /a\n[args]\nfixed = a",
        FLAGS({OVERLAY_ALLOW_NETWORK, NULL}, {OVERLAY_NO_NETWORK, NULL}, {OVERLAY_WITHOUT, "Files"},
              {OVERLAY_SET, "path.root=/b"}, {OVERLAY_SET, "path.root += /c"},
              {OVERLAY_SET, "ARGS.fixed=#b\n[fs]"}, {OVERLAY_SET, "name=n"})));
    assert_true(policy->net.mode.number == NET_NONE && !policy->confined);
    assert_string_equal(joined(policy->path.root), "/b|/c|");
    assert_string_equal(joined(policy->args.fixed), "a|#b\n[fs]|");
    assert_int_equal(1U << policy->sandbox.without.items->number, GUARANTEE_FILES);
    assert_string_equal(
        codes_of(load_with(WHOLE, FLAGS({OVERLAY_SET, ""}, {OVERLAY_SET, "a.b=c"},
                                        {OVERLAY_ADD, "x"}, {OVERLAY_WITHOUT, "x"})),
                 false),
        "P000 P105 P012 P008");
}

static void the_command_is_the_program_only_where_a_policy_cannot_name_one(void)
{
    struct policy_request request = {.command = " a#", .needs_program = true};
    const struct loaded_policy *loaded = load_policy(&arena, &request);
    assert_true(loaded->took_command && valid(loaded)->confined);
    assert_true(loaded->policy.args.allow_extra.number && !loaded->policy.net.mode.number);
    assert_string_equal(loaded->policy.exec.program.text.ptr, " a#");
    request.text = STR("{}");
    assert_true(load_policy(&arena, &request)->took_command);
    request.overlays = FLAGS({OVERLAY_SET, "exec.program=b"});
    assert_false(load_policy(&arena, &request)->took_command);
    request = (struct policy_request){.text = STR("[fs]"), .command = "a", .errors_only = true};
    assert_string_equal(codes_of(load_policy(&arena, &request), false), "P001");
    request = (struct policy_request){.text = STR("{}"), .needs_program = true};
    assert_string_equal(codes_of(load_policy(&arena, &request), false), "P001");
}

static void an_error_in_an_include_shows_the_chain(void)
{
    put_file("test.policy", "# top\ninclude = d/a.policy\n" WHOLE);
    put_file("d/a.policy", "\n\ninclude = b.policy");
    const char *const faults[][2] = {{"include = ../test.policy", "cycle"},
                                     {"include = b.policy", "cycle"},
                                     {"include = gone.policy", "No such file"},
                                     {"nmae = x", "P105"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        put_file("d/b.policy", faults[i][0]);
        const char *text = shown(load(get_file("test.policy")));
        assert_contains(text, "d/b.policy:1:");
        assert_contains(text, faults[i][1]);
        assert_contains(text, "included from d/a.policy:3\n  note: included from test.policy:2\n");
    }
}

static void only_regular_policy_files_are_included(void)
{
    put_file("secret", "name = SECRET");
    sh_ok("ln -s secret link.policy; mkfifo pipe.policy; mkdir directory.json");
    EXPECT_CODES("include = ", {"secret", "P011"}, {"link.policy", "P011"}, {"pipe.policy", "P011"},
                 {"directory.json", "P011"});
}

static void an_include_that_does_not_parse_is_never_shown(void)
{
    static const char *const texts[] = {
        "SECRET",
        "SECRET = SECRET\n[exec]\ntimeout_ms = SECRET\n# postern: allow SECRET\nSECRET SECRET",
        "{\"SECRET\": \"SECRET\"}",
        "{\"env\": {\"A\": \"SECRET\"} SECRET",
        "{\"unset_env\": [\"SECRET SECRET\"]}",
        "name = SECRET\xff",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        put_file("a.policy", texts[i]);
        const struct loaded_policy *loaded = load("include = a.policy\n" WHOLE);
        assert_int_equal(loaded->status, LOAD_INVALID);
        assert_contains(shown(loaded), "a.policy:");
        assert_lacks(shown(loaded), "SECRET");
        assert_lacks(policy_canonical(&arena, &loaded->policy).ptr, "SECRET");
    }
}

static void unset_env_beats_env_across_json_files_but_not_a_set_line(void)
{
    const struct policy *policy =
        merged("{\"unset_env\": [\"A\", \"B\"]}", "{\"env\": {\"A\": \"1\", \"C\": \"1\"}}",
               "[env]\nset = B=2");
    assert_string_equal(joined(policy->env.set), "C=1|B=2|");
}

/* Returns a --set for each setting of a policy's text. */
static struct overlays as_flags(const char *text)
{
    struct overlays flags = {0};
    const char *section = "";
    for (struct str rest = str_from(text), line; rest.len;) {
        struct str comment;
        str_cut(rest, '\n', &line, &rest);
        str_cut(line, '#', &line, &comment);
        if (str_take_prefix(&line, "["))
            section = textf("%.*s.", (int)line.len - 1, line.ptr);
        else if (line.len)
            ARRAY_PUSH(&arena, &flags,
                       (struct overlay){OVERLAY_SET, textf("%s%.*s", section, STR_ARG(line))});
    }
    return flags;
}

static void each_key_means_the_same_in_a_flag_and_in_a_file(void)
{
    put_file("common.policy", "[args]\nfixed = common");
    FOR_EACH_KEY (key) {
        const char *text = complete_example(&arena, key_example(&arena, key, key->right)).ptr;
        assert_string_equal(canonical(load_with("", as_flags(text))), canonical(load(text)));
    }
}

static void a_flag_that_says_which_arguments_are_meant_ends_free_arguments(void)
{
    static const char *const settings[] = {"args.allow=a", "args.match=a", "args.option=-a",
                                           "args.under=.", "args.form=a ..."};
    struct policy_request request = {.command = "a",
                                     .overlays = FLAGS({OVERLAY_SET, "args.max=1"})};
    assert_true(valid(load_policy(&arena, &request))->args.allow_extra.number);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        request.overlays.items->value = settings[i];
        assert_false(valid(load_policy(&arena, &request))->args.allow_extra.number);
    }
}

static void a_flag_does_not_merge_the_policy_twice(void)
{
    put_file("test.policy", WHOLE "[args]\nfixed = once");
    put_file("outer.policy", "include = test.policy");
    const struct policy *policy =
        valid(load_with(get_file("test.policy"), FLAGS({OVERLAY_SET, "include=outer.policy"})));
    assert_string_equal(joined(policy->args.fixed), "once|");
}

static void an_option_that_grants_a_file_confines(void)
{
    assert_true(merged("[args]\noption = -w {write:out}", "", "")->confined);
    assert_true(merged("", "", "[args]\nunder = in\noption = --from={read}")->confined);
    assert_false(merged("", "", "[args]\noption = -C {path:.}")->confined);
    assert_true(
        valid(load_with(WHOLE, FLAGS({OVERLAY_SET, "args.option=-w {write:.}"})))->confined);
}

/* Version 0.1.0 built such a policy into a gate, and must be shown as one. */
static void a_launcher_is_confined_only_if_its_text_says_so(void)
{
    struct policy_request request = {.text = STR(WHOLE "[args]\noption = -w {write:out}\n"),
                                     .is_canonical = true};
    assert_false(valid(load_policy(&arena, &request))->confined);
}

TESTS(TEST(lists_unite_and_fixed_arguments_repeat), TEST(long_lists_lose_their_repeats_too),
      TEST(lists_that_would_loosen_are_replaced),
      TEST(between_includes_the_network_and_a_new_session_win),
      TEST(each_file_is_merged_once_and_found_from_its_includer),
      TEST(confinement_comes_from_any_layer), TEST(the_grants_of_presets_and_json_never_carve_out),
      TEST(base_follows_confinement_and_the_network),
      TEST(presets_add_no_write_access_and_no_network),
      TEST(a_presets_variable_gives_way_to_the_policy),
      TEST(a_presets_cover_gives_way_to_a_write_grant_on_that_path), TEST(flags_go_on_top_in_order),
      TEST(the_command_is_the_program_only_where_a_policy_cannot_name_one),
      TEST(an_error_in_an_include_shows_the_chain), TEST(only_regular_policy_files_are_included),
      TEST(an_include_that_does_not_parse_is_never_shown),
      TEST(unset_env_beats_env_across_json_files_but_not_a_set_line),
      TEST(each_key_means_the_same_in_a_flag_and_in_a_file),
      TEST(a_flag_that_says_which_arguments_are_meant_ends_free_arguments),
      TEST(a_flag_does_not_merge_the_policy_twice), TEST(an_option_that_grants_a_file_confines),
      TEST(a_launcher_is_confined_only_if_its_text_says_so))
