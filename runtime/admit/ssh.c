/* args.from = ssh */
#include "runtime/admit/ssh.h"

#include "runtime/admit/admitting.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n';
}

static void put_word_byte(char **out, char byte, bool is_escaped)
{
    if (is_escaped && byte != '/')
        *(*out)++ = '\\';
    *(*out)++ = byte;
}

/* Copies one word less its quoting; returns what follows it, or null if it is unfinished. */
static const char *unquote_word(const char *in, bool escapes, char **out)
{
    char quote = '\0';
    for (; *in && (quote || !is_blank(*in)); in++) {
        if (*in == quote) {
            quote = '\0';
        } else if (!quote && (*in == '\'' || *in == '"')) {
            quote = *in;
        } else if (*in == '\\' && (!quote || (quote == '"' && strchr("$`\"\\\n", in[1])))) {
            if (!*++in)
                return NULL;
            if (*in != '\n')
                put_word_byte(out, *in, escapes);
        } else {
            put_word_byte(out, *in, escapes && quote);
        }
    }
    *(*out)++ = '\0';
    return quote ? NULL : in;
}

ptrdiff_t split_command(const char *command, enum quoted_bytes quoted, char *out)
{
    for (ptrdiff_t count = 0;; count++) {
        while (is_blank(*command) || after_prefix(command, "\\\n"))
            command++;
        if (!*command)
            return count;
        command = unquote_word(command, quoted == QUOTED_ESCAPED, &out);
        if (!command)
            return -1;
    }
}

static const struct error *split_into_given(struct admitting *work, const char *command)
{
    char *words = allocate(strlen(command) + 1);
    ptrdiff_t count = split_command(command, QUOTED_PLAIN, words);
    if (count < 0)
        return refusal(FAIL_ARGUMENT, "the SSH command ends inside a quote or after a backslash");
    for (const char *word = words; count-- > 0; word = list_next(word))
        strings_add(&work->given, word);
    return NULL;
}

static bool may_name_program(const struct order *order, const char *word)
{
    return order->choices.count ? find_choice(order, word) != NULL
                                : strcmp(path_name(word), path_name(order->program)) == 0;
}

/* As for git-shell, `git upload-pack` is git-upload-pack. */
static void join_git_command(struct admitting *work)
{
    const char **words = work->given.items;
    if (work->given.count < 2 || strcmp(words[0], "git") != 0 ||
        may_name_program(work->order, words[0]))
        return;
    const char *joined = formatted("git-%s", words[1]);
    if (path_name(joined) == joined && may_name_program(work->order, joined)) {
        words[1] = joined;
        drop_first_word(work);
    }
}

static const struct error *refuse_first_word(const struct order *order, const char *word)
{
    return refusal(FAIL_ARGUMENT, "the SSH command must start with '%s' or its path, not '%s'; %s",
                   path_name(order->program), shortened(redacted(order, word)), order->admitted);
}

static const struct error *take_program_word(struct admitting *work)
{
    const struct order *order = work->order;
    if (work->given.count == 0)
        return refuse_first_word(order, "");
    const char *word = work->given.items[0];
    drop_first_word(work);
    if (!may_name_program(order, word))
        return refuse_first_word(order, word);
    if (path_name(word) != word && strcmp(word, order->program) != 0)
        work->admission->claimed_path = word;
    return NULL;
}

/* A `..` would let the caller find out which directories exist, unless it only climbs from a link,
 * and Windows logs on to a share as soon as it is looked at. */
const struct error *confirm_ssh_path(const struct order *order, const char *claimed,
                                     const char *real)
{
    const char *target;
    struct strings links = {0}, left = {0};
    bool leads_there =
        path_is_absolute(claimed) && !path_is_remote(claimed) && !find_step_up(claimed) &&
        os_trace_path(claimed, &target, &links, &left) >= 0 && strcmp(target, real) == 0;
    for (size_t i = 0; i < left.count; i++)
        leads_there &= is_over_any(left.items[i], &links);
    return leads_there ? NULL : refuse_first_word(order, claimed);
}

/* Another launcher has split the command, and hands on all but its first word as arguments. */
static void resume_command(struct admitting *work, const char *first_word)
{
    struct strings words = {0};
    if (work->order->choices.count)
        strings_add(&words, first_word);
    strings_add_all(&words, &work->given);
    work->given = words;
}

const struct error *read_ssh_command(struct admitting *work)
{
    const char *chosen = caller_variable(work->call, SSH_CHOICE_VARIABLE);
    const char *command = caller_variable(work->call, SSH_COMMAND_VARIABLE);
    if (chosen) {
        resume_command(work, chosen);
        return NULL;
    }
    if (work->given.count > 0)
        return refuse_argument(work, 0, "must come from SSH_ORIGINAL_COMMAND");
    TRY(split_into_given(work, command ? command : ""));
    join_git_command(work);
    return work->order->choices.count ? NULL : take_program_word(work);
}
