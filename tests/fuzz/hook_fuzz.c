#include "compiler/base/platform.h"
#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"
#include "compiler/tools/hook/hearing.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#define POLICY                                                                               \
    "[exec]\nprogram = /bin/sh\n[args]\nallow_extra = true\n[net]\nhost = a.example\n[fs]\n" \
    "base = false\nread_write = .\nhide = **/.env\nhide = vault\n"

static struct {
    struct arena arena;
    const struct loaded_policy *loaded;
    struct order order;
    const char *root;
} project;

/* It lies beside the fuzzer. The current directory is left alone: the corpus is named from it. */
static void make_project(void)
{
    struct arena *arena = &project.arena;
    project.root = formatted("%s/hook-project", path_parent(resolve_path(arena, "/proc/self/exe")));
    static const char *const folders[] = {"vault", "src", ".claude", ".codex/rules", ".gemini"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        REQUIRE(!make_directories(arena, path_join(project.root, folders[i]), 0700));
    REQUIRE(!write_file(arena, path_join(project.root, ".env"), STR("secret"), 0600));
    const char *text = formatted("[exec]\nworkdir = %s\n%s", project.root, POLICY);
    project.loaded =
        load_policy(arena, &(struct policy_request){.path = "p", .text = str_from(text)});
    REQUIRE(project.loaded->status == LOAD_OK);
    REQUIRE(!lower_policy(arena, &project.loaded->policy, judging_target(), &project.order));
    unsetenv("HOME");
}

/* Reads one word as the shells do, and insists on the spellings in which they all agree. */
static struct str unquoted(struct arena *arena, struct str word)
{
    struct buffer text = {.arena = arena};
    for (struct str inside; word.len;) {
        if (word.ptr[0] == '\\') {
            REQUIRE(word.len > 1 && strchr("'\\", word.ptr[1]));
            buffer_byte(&text, word.ptr[1]);
            word = str_skip(word, 2);
        } else {
            REQUIRE(str_take_prefix(&word, "'") && str_cut(word, '\'', &inside, &word));
            REQUIRE(!str_find(inside, "\\") && !str_starts_with(word, "'"));
            buffer_append(&text, inside);
        }
    }
    return buffer_text(&text);
}

static void check_command(struct arena *arena, const struct event *event, const struct json *input)
{
    struct str line = json_string(json_member(input, "command"));
    struct str given = json_string(json_member(event->input, "command"));
    const char *end_of_flags = line.ptr ? str_find(line, " --shell -- ") : NULL;
    REQUIRE(end_of_flags && str_starts_with(line, "run "));
    struct str command = unquoted(arena, str_between(end_of_flags + 12, line.ptr + line.len));
    REQUIRE(str_equal(command, given));
}

static void check_answer(struct arena *arena, const struct hearing *hearing)
{
    struct syntax_error error;
    struct buffer out = {.arena = arena};
    append_answer(&out, hearing);
    const struct json *answer = json_parse(arena, buffer_text(&out), &error);
    const struct json *specifics = json_member(answer, "hookSpecificOutput");
    const struct event *event = hearing->event;
    REQUIRE(answer && !json_member(answer, "continue"));
    REQUIRE(event->harness->kind == CODEX ||
            !str_is(json_string(json_member(specifics, "permissionDecision")), "allow"));
    if (hearing->ruling.denial) {
        REQUIRE(is_terminal_safe(arena, hearing->ruling.denial));
        return;
    }
    enum tool_kind kind = event->tool->kind;
    REQUIRE(kind != TOOL_UNKNOWN && kind != TOOL_WEB_SEARCH);
    if (kind == TOOL_SHELL)
        check_command(
            arena, event,
            json_member(specifics, event->harness->kind == GEMINI ? "tool_input" : "updatedInput"));
    for (size_t i = 0;
         kind != TOOL_SHELL && kind != TOOL_MONITOR && i < hearing->ruling.subjects.count; i++) {
        const char *subject = hearing->ruling.subjects.items[i].ptr;
        REQUIRE(subject[0] == '/' || strcmp(subject, "a.example:443") == 0);
        REQUIRE(strcmp(subject, path_join(project.root, ".env")) != 0);
        REQUIRE(!path_within(subject, path_join(project.root, "vault")));
    }
}

/* An input is an event, and after a NUL the user's rules. */
static void try_input(struct arena *arena, struct str input)
{
    static const char *const rule_files[] = {".claude/settings.json", ".codex/rules/a.rules",
                                             ".gemini/settings.json"};
    static char *nothing[] = {NULL};
    static const struct call call = {.arguments = nothing, .environment = nothing};
    struct event event;
    struct str rules;
    if (!project.root)
        make_project();
    str_cut(input, '\0', &input, &rules);
    if (read_event(arena, input, NULL, &event))
        return;
    struct memory_mark mark = mark_memory();
    if (event.tool->kind == TOOL_SHELL)
        REQUIRE(!write_file(arena, path_join(project.root, rule_files[event.harness->kind]), rules,
                            0600));
    event.cwd = project.root;
    struct hearing hearing = {
        .arena = arena, .event = &event, .root = project.root, .project = project.root};
    ARRAY_PUSH(arena, &hearing.run_words, STR("run"));
    REQUIRE(!hear(&hearing, &project.loaded->policy, &project.order, &call));
    check_answer(arena, &hearing);
    release_memory(mark);
}
