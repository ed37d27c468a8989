#include "compiler/cli/manual/manual.h"

#include "compiler/cli/command.h"
#include "compiler/policy/keys.h"
#include "compiler/policy/presets.h"

#include <string.h>

#define FOR_EACH_COMMAND(command) \
    for (const struct command *const *row = commands, *command; (command = *row); row++)

static void add_word(struct buffer *out, const char *word, const char *suffix)
{
    buffer_printf(out, "%s%s%s", out->length ? " " : "", word, suffix);
}

void command_names(struct buffer *out)
{
    FOR_EACH_COMMAND (command)
        add_word(out, command->name, "");
}

static void add_presets(struct buffer *out)
{
    struct preset preset;
    for (size_t index = 0; preset_at(out->arena, index, &preset); index++)
        add_word(out, preset.name, "");
}

static void add_keys(struct buffer *out, const char *suffix)
{
    FOR_EACH_KEY (key)
        add_word(out, key_dotted(out->arena, key), suffix);
}

/* These two return the words to offer, or nothing where it is a file's name. */
static const char *value_words(struct arena *arena, int flag)
{
    static const char *const guarantees[] = {GUARANTEE_NAMES};
    struct buffer words = {.arena = arena};
    if (flag == FLAG_ADD)
        add_presets(&words);
    if (flag == FLAG_SET)
        add_keys(&words, "=");
    for (size_t index = 0; flag == FLAG_WITHOUT && index < GUARANTEE_COUNT; index++)
        add_word(&words, guarantees[index], "");
    return flag_choices(flag) ? flag_choices(flag) : buffer_text(&words).ptr;
}

static const char *first_operand_words(struct arena *arena, const struct command *command)
{
    struct buffer words = {.arena = arena};
    if (command == &help_command)
        command_names(&words);
    if (strcmp(command->name, "explain") == 0) {
        add_keys(&words, "");
        add_presets(&words);
    }
    return command->subcommands ? command->subcommands : buffer_text(&words).ptr;
}

/* Returns a sentence for use between single quotes, in a zsh specification too. */
static const char *description(struct arena *arena, const char *sentence)
{
    struct buffer out = {.arena = arena};
    for (; *sentence; sentence++)
        if (*sentence == '\'')
            buffer_puts(&out, "'\\''");
        else if (!strchr("[]`", *sentence) && (*sentence != '.' || sentence[1]))
            buffer_byte(&out, *sentence);
    return buffer_text(&out).ptr;
}

void bash_cases(struct buffer *out)
{
    buffer_puts(out, "    case $command in\n");
    FOR_EACH_COMMAND (command) {
        struct buffer flags = {.arena = out->arena};
        for (int flag = 0; flag < FLAG_COUNT; flag++)
            if (takes_flag(command, flag))
                add_word(&flags, "--", flag_rows[flag].name);
        buffer_printf(out, "    %s) flags='%s' first='%s' ;;\n", command->name,
                      buffer_text(&flags).ptr, first_operand_words(out->arena, command));
    }
    buffer_puts(out, "    esac\n    case $previous in\n");
    for (int flag = 0; flag < FLAG_COUNT; flag++)
        if (*value_words(out->arena, flag))
            buffer_printf(out, "    --%s) words='%s' ;;\n", flag_rows[flag].name,
                          value_words(out->arena, flag));
    buffer_puts(out, "    esac");
}

void zsh_commands(struct buffer *out)
{
    FOR_EACH_COMMAND (command)
        buffer_printf(out, "    '%s:%s'\n", command->name,
                      description(out->arena, command->summary));
}

static const char *zsh_action(struct arena *arena, const char *words)
{
    return *words ? arena_printf(arena, "(%s)", words) : "_files";
}

static void append_zsh_flag(struct buffer *out, int flag)
{
    struct arena *arena = out->arena;
    const struct flag_row *row = &flag_rows[flag];
    const char *rest = arena_printf(arena, "[%s]", description(arena, row->help));
    if (row->value)
        rest = arena_printf(arena, "%s:%s:%s", rest, row->value,
                            zsh_action(arena, value_words(arena, flag)));
    buffer_printf(out, " \\\n        '*--%s%s%s'", row->name, row->value ? "=" : "", rest);
    if (row->letter)
        buffer_printf(out, " \\\n        '-%c%s%s'", row->letter, row->value ? "+" : "", rest);
}

void zsh_cases(struct buffer *out)
{
    FOR_EACH_COMMAND (command) {
        buffer_printf(out, "%s)\n    _arguments -S", command->name);
        for (int flag = 0; flag < FLAG_COUNT; flag++)
            if (takes_flag(command, flag))
                append_zsh_flag(out, flag);
        buffer_printf(out, " \\\n        '1: :%s' '*: :_files' ;;\n",
                      zsh_action(out->arena, first_operand_words(out->arena, command)));
    }
}

static void append_fish_flag(struct buffer *out, const struct command *command, int flag)
{
    const struct flag_row *row = &flag_rows[flag];
    const char *words = value_words(out->arena, flag);
    buffer_printf(out, "complete -c postern -n '__postern_in %s' -l %s", command->name, row->name);
    if (row->letter)
        buffer_printf(out, " -s %c", row->letter);
    if (*words)
        buffer_printf(out, " -x -a '%s'", words);
    else if (row->value)
        buffer_puts(out, " -r -F");
    buffer_printf(out, " -d '%s'\n", description(out->arena, row->help));
}

void fish_rules(struct buffer *out)
{
    FOR_EACH_COMMAND (command) {
        const char *words = first_operand_words(out->arena, command);
        buffer_printf(out, "\ncomplete -c postern -n __fish_use_subcommand -f -a %s -d '%s'\n",
                      command->name, description(out->arena, command->summary));
        if (*words)
            buffer_printf(out,
                          "complete -c postern -n '__postern_in %s; and __fish_is_nth_token 2' "
                          "-f -a '%s'\n",
                          command->name, words);
        for (int flag = 0; flag < FLAG_COUNT; flag++)
            if (takes_flag(command, flag))
                append_fish_flag(out, command, flag);
    }
}
