/* args.from = ssh */
#include "runtime/admit/ssh.h"

#include "runtime/admit/admitting.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n';
}

/* Copies one word less its quoting; returns what follows it, or null if it is unfinished. */
static const char *unquote_word(const char *in, char **out)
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
                *(*out)++ = *in;
        } else {
            *(*out)++ = *in;
        }
    }
    *(*out)++ = '\0';
    return quote ? NULL : in;
}

ptrdiff_t split_command(const char *command, char *out)
{
    for (ptrdiff_t count = 0;; count++) {
        while (is_blank(*command) || after_prefix(command, "\\\n"))
            command++;
        if (!*command)
            return count;
        command = unquote_word(command, &out);
        if (!command)
            return -1;
    }
}

const struct error *read_ssh_command(struct admitting *work)
{
    const char *name = path_name(work->order->program);
    const char *command = caller_variable(work->call, "SSH_ORIGINAL_COMMAND");
    if (work->given.count > 0)
        return refuse_argument(work, 0, "must come from SSH_ORIGINAL_COMMAND");
    if (!command)
        command = "";
    char *words = allocate(strlen(command) + 1);
    ptrdiff_t count = split_command(command, words);
    if (count < 0)
        return refusal(FAIL_ARGUMENT, "the SSH command ends inside a quote or after a backslash");
    const char *word = words;
    for (ptrdiff_t i = 1; i < count; i++) {
        word = list_next(word);
        strings_add(&work->given, word);
    }
    if (strcmp(words, name) != 0)
        return refusal(FAIL_ARGUMENT, "the SSH command must start with '%s', not '%s'; %s", name,
                       redacted(work->order, words), work->order->admitted);
    return NULL;
}
