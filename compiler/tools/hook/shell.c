/* Rewriting a command so that it runs under the policy. Every command is rewritten, also one that
 * looks as if it had been. */
#include "compiler/base/platform.h"
#include "compiler/lower/shell_call.h"
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/quoting.h"
#include "runtime/record/json.h"

#include <string.h>

/* Linux's limit for one argument, with its NUL. */
enum { LONGEST_COMMAND = 128 * 1024 - 1 };

static bool is_admitted(struct hearing *hearing, const char *command)
{
    const struct plan *plan = &hearing->judge->plan;
    struct call call = *plan->call;
    struct admission admission;
    if (!call_shell(hearing->order, command, &call))
        return deny_tool(hearing,
                         "the policy's program is no shell, so no command can run under it; "
                         "the user must set exec.program to one, such as bash");
    return !admit(hearing->order, &call, &plan->anchors, &plan->grants.map, &admission) ||
           deny_tool(hearing, "the policy does not admit this command; %s",
                     hearing->order->admitted);
}

static bool is_blank_or_operator(char byte)
{
    return strchr(" \t\n;&|(){}", byte) != NULL;
}

/* Counts the words that would change directory if they were commands. */
static size_t count_moves(const char *command)
{
    static const char *const moves[] = {"cd", "pushd", "popd", NULL};
    size_t count = 0;
    for (const char *word = command; *word; word += !!*word) {
        const char *start = word;
        while (!is_blank_or_operator(*word))
            word++;
        count += str_is_listed(str_between(start, word), moves);
    }
    return count;
}

/* Returns the DIR of a command that is `cd DIR`, or starts with that and `&&` or `;`; or null. */
static const char *first_move(struct arena *arena, const char *command)
{
    const char *word = after_prefix(command + strspn(command, " \t\n"), "cd ");
    if (!word)
        return NULL;
    word += strspn(word, " ");
    bool is_quoted = *word == '"' || *word == '\'';
    struct str name = {word + is_quoted,
                       strcspn(word + is_quoted, is_quoted ? "\"'$`\\" : " ;&\n")};
    const char *end = name.ptr + name.len;
    if ((is_quoted ? *end++ != *word : !is_plain_word(name)) || *name.ptr == '-')
        return NULL;
    end += strspn(end, " ");
    return strchr(";\n", *end) || after_prefix(end, "&&") ? str_copy(arena, name) : NULL;
}

/* Claude Code starts each command where the last one ended, which a confined shell cannot tell it.
 * So the outer shell repeats a plain `cd` within the root, and the model is told of any other. */
static void keep_directory(struct hearing *hearing, const char *command, struct buffer *line)
{
    size_t moves = count_moves(command);
    const char *name =
        moves == 1 && hearing->root_is_fixed ? first_move(hearing->arena, command) : NULL;
    const char *cwd = hearing->event->cwd;
    const char *real = name ? real_path(path_normal(path_join(cwd, name), STEPS_TAKEN)) : NULL;
    struct file_facts facts;
    if (real && path_within(real, hearing->root) && file_facts(real, &facts) == 0 &&
        facts.kind == FILE_DIRECTORY && judge_read(hearing->judge, real).could && is_utf8(real)) {
        buffer_puts(line, " && builtin cd ");
        append_quoted(line, str_from(real));
    } else if (moves) {
        hearing->ruling.note = arena_printf(
            hearing->arena, "this command's `cd` does not last; the next starts in %s again", cwd);
    }
}

static void append_run(struct buffer *line, const struct hearing *hearing)
{
    struct strs words = {0};
    for (size_t i = 0; i < hearing->exposed.count; i++) {
        ARRAY_PUSH(hearing->arena, &words, STR("--protect"));
        ARRAY_PUSH(hearing->arena, &words, hearing->exposed.items[i]);
    }
    /* A `-c` here would make Gemini ask about every command, once any output has held that word. */
    ARRAY_PUSH(hearing->arena, &words, STR("--shell"));
    ARRAY_PUSH(hearing->arena, &words, STR("--"));
    if (hearing->program)
        ARRAY_PUSH(hearing->arena, &words, str_from(hearing->program));
    append_words(line, &hearing->run_words);
    buffer_byte(line, ' ');
    append_words(line, &words);
}

static bool deny_long_command(struct hearing *hearing)
{
    return deny_tool(
        hearing,
        "the command, once it is quoted, is longer than 128 KiB; put it in a file, and run that");
}

bool hear_shell(struct hearing *hearing)
{
    const struct event *event = hearing->event;
    const char *command =
        c_string_of(hearing->arena, json_member(event->input, event->tool->member));
    if (!command)
        return deny_tool(hearing, "`%s` must be a string with no NUL", event->tool->member);
    ARRAY_PUSH(hearing->arena, &hearing->ruling.subjects, str_from(command));
    if (strlen(command) >= LONGEST_COMMAND)
        return deny_long_command(hearing);
    /* Codex would have carried this out itself, and the shell has no such program. */
    if (event->harness->kind == CODEX &&
        str_starts_with(str_trim(str_from(command)), "apply_patch"))
        return deny_tool(hearing, "use the apply_patch tool, and not the shell");
    if (!is_admitted(hearing, command) || !passes_own_rules(hearing, str_from(command)))
        return false;
    struct buffer line = {.arena = hearing->arena};
    append_run(&line, hearing);
    buffer_byte(&line, ' ');
    append_quoted(&line, str_from(command));
    if (event->harness->kind == CLAUDE && event->tool->kind == TOOL_SHELL)
        keep_directory(hearing, command, &line);
    if (line.length >= LONGEST_COMMAND) /* the harness hands it to a shell as one argument */
        return deny_long_command(hearing);
    if (!is_utf8(buffer_text(&line).ptr))
        return deny_tool(hearing, "JSON cannot hold the path of the settings, which is not UTF-8");
    set_string(hearing, event->tool->member, buffer_text(&line));
    return true;
}
