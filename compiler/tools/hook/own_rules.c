/* The user's own rules that deny a command, or ask about it. A harness tries them on the rewritten
 * command alone, which none of them fits, so they are tried here on the model's. No shell is
 * parsed: a rule that fits at the start of any word leads to a question. */
#include "compiler/tools/hook/command_rules.h"
#include "compiler/tools/hook/hearing.h"

#include <string.h>

enum fit { FITS_NOWHERE, FITS_AT_A_WORD, FITS_AT_A_COMMAND };

#define OPERATORS ";&|\n(){}`"
#define SEPARATORS OPERATORS " \t<>"
#define COMMAND_MARK '\n'

/* Returns the command with no quotes, one space after each word, and a mark before each command. */
static const char *flattened(struct arena *arena, struct str command)
{
    struct buffer flat = {.arena = arena};
    buffer_byte(&flat, COMMAND_MARK);
    for (size_t i = 0; i <= command.len; i++) {
        char byte = (char)(i < command.len ? command.ptr[i] : ' ');
        char last = flat.bytes[flat.length - 1];
        bool is_joint = byte == '\n' && i && command.ptr[i - 1] == '\\';
        if (!strchr(SEPARATORS "\"'\\", byte))
            buffer_byte(&flat, byte);
        else if (strchr(SEPARATORS, byte) && last != ' ' && last != COMMAND_MARK && !is_joint)
            buffer_byte(&flat, ' ');
        if (strchr(OPERATORS, byte) && !is_joint && last != COMMAND_MARK)
            buffer_byte(&flat, COMMAND_MARK);
    }
    return buffer_text(&flat).ptr;
}

/* Finds the first place for a pattern's first piece, after a mark or after any of `before`. The
 * other pieces follow in order, and no later place could leave them more room. */
static bool fits_after(const char *flat, const char *before, const struct strs *pieces)
{
    const char *at = strstr(flat + 1, pieces->items[0].ptr);
    while (at && pieces->items[0].len && !strchr(before, at[-1]))
        at = strstr(at + 1, pieces->items[0].ptr);
    for (size_t i = 1; at && i < pieces->count; i++) {
        size_t taken = pieces->items[i - 1].len;
        at = strstr(at + taken - (taken && at[taken - 1] == ' '), pieces->items[i].ptr);
    }
    return at != NULL;
}

static bool fits_a_command(struct arena *arena, const char *flat, const struct strs *pieces,
                           bool is_open)
{
    struct str last = pieces->items[pieces->count - 1];
    for (struct str rest = str_from(flat + 1), one; rest.len;) {
        str_cut(rest, COMMAND_MARK, &one, &rest);
        if (str_starts_with(one, pieces->items[0].ptr) &&
            (is_open ||
             (pieces->count == 1 ? str_equal(one, last) : str_ends_with(one, last.ptr))) &&
            fits_after(arena_printf(arena, "\n%.*s", STR_ARG(one)), "\n", pieces))
            return true;
    }
    return false;
}

/* A `*` stands for any text. */
static enum fit fit_of(struct arena *arena, const char *flat, struct str pattern)
{
    struct strs pieces = {0};
    bool is_open = str_ends_with(pattern, "*");
    struct str rest = str_from(flattened(arena, pattern) + 1), piece;
    for (bool has_more = true; has_more;) {
        has_more = str_cut(rest, '*', &piece, &rest);
        if (has_more || !is_open || !pieces.count)
            ARRAY_PUSH(arena, &pieces, str_from(str_copy(arena, piece)));
    }
    if (!fits_after(flat, "\n /", &pieces))
        return FITS_NOWHERE;
    if (fits_a_command(arena, flat, &pieces, is_open))
        return FITS_AT_A_COMMAND;
    return FITS_AT_A_WORD;
}

/* With no terminal Gemini would wait for the answer for ever. The hook's streams are pipes. */
static bool can_ask(const struct harness *harness)
{
    return harness->kind == CLAUDE || (harness->kind == GEMINI && os_has_unused_terminal());
}

static bool apply_rule(struct hearing *hearing, const char *flat, const struct command_rule *rule)
{
    enum fit fit = fit_of(hearing->arena, flat, rule->pattern);
    if (fit == FITS_NOWHERE)
        return true;
    const char *named = terminal_safe(
        hearing->arena, str_from(arena_printf(hearing->arena, "the user's rule for `%.*s` in %s",
                                              STR_ARG(rule->written), rule->file)));
    if (rule->denies && fit == FITS_AT_A_COMMAND)
        return deny_tool(hearing, "%s denies this command", named);
    if (!can_ask(hearing->event->harness))
        return deny_tool(hearing, "%s may apply, and the hook cannot ask; the user must run this",
                         named);
    hearing->ruling.question = arena_printf(hearing->arena, "%s may apply to this command", named);
    return true;
}

static bool has_force_option(struct str arguments)
{
    for (struct str word; str_next_word(&arguments, &word) && !str_is(word, "--");)
        if (str_starts_with(word, "--") ? str_is(word, "--force")
                                        : word.ptr[0] == '-' && str_find(word, "f"))
            return true;
    return false;
}

/* Codex looks for `rm` behind these, and behind assignments and options. */
static bool removes_by_force(struct arena *arena, struct str command)
{
    static const char *const wrappers[] = {"!",     "bash",  "do",   "elif", "else", "env",
                                           "if",    "sh",    "sudo", "then", "time", "trap",
                                           "until", "while", "zsh",  NULL};
    bool may_be_value = false;
    for (struct str word; str_next_word(&command, &word);) {
        struct str name = str_from(path_name(str_copy(arena, word)));
        if (str_is(name, "rm"))
            return has_force_option(command);
        bool is_option = word.ptr[0] == '-';
        if (!is_option && !may_be_value && !str_is_listed(name, wrappers) && !str_find(word, "="))
            return false;
        may_be_value = is_option;
    }
    return false;
}

/* Codex asks about these with no rule at all, unless it never asks. */
static bool is_forced_removal(const struct hearing *hearing, struct str command)
{
    struct str mode = json_string(json_member(hearing->event->whole, "permission_mode"));
    if (hearing->event->harness->kind != CODEX || !mode.ptr || str_is(mode, "bypassPermissions"))
        return false;
    for (struct str rest = str_from(flattened(hearing->arena, command)), one; rest.len;) {
        str_cut(rest, COMMAND_MARK, &one, &rest);
        if (removes_by_force(hearing->arena, one))
            return true;
    }
    return false;
}

bool passes_own_rules(struct hearing *hearing, struct str command)
{
    struct command_rules rules = {0};
    const char *fault =
        read_command_rules(hearing->arena, hearing->event->harness, &hearing->projects, &rules);
    if (fault)
        return deny_tool(hearing, "the user's rules for commands cannot be read: %s", fault);
    if (is_forced_removal(hearing, command))
        return deny_tool(hearing,
                         "Codex would ask before `rm -f`, and a hook cannot ask; leave the -f out");
    const char *flat = rules.count ? flattened(hearing->arena, command) : NULL;
    for (size_t i = 0; i < rules.count; i++)
        if (!apply_rule(hearing, flat, &rules.items[i]))
            return false;
    return true;
}
