/* args.from = ssh */
#include "runtime/admit/ssh.h"

#include "runtime/launch.h"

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

void read_ssh_command(struct launch *launch)
{
    const char *name = path_name(launch->order->program);
    const char *command = caller_variable(launch, "SSH_ORIGINAL_COMMAND");
    if (launch->given.count > 0)
        refuse_argument(launch, 0, "must come from SSH_ORIGINAL_COMMAND");
    if (!command)
        command = "";
    char *words = allocate(strlen(command) + 1);
    ptrdiff_t count = split_command(command, words);
    if (count < 0)
        fail(FAIL_ARGUMENT, "the SSH command ends inside a quote or after a backslash");
    const char *word = words;
    for (ptrdiff_t i = 1; i < count; i++) {
        word = list_next(word);
        strings_add(&launch->given, word);
    }
    if (strcmp(words, name) != 0)
        fail(FAIL_ARGUMENT, "the SSH command must start with '%s', not '%s'; %s", name,
             redacted(launch, words), launch->order->admitted);
}
