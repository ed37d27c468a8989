/* args.template: the program's arguments, with the caller's put in for {1}, {2}... */
#include "runtime/launch.h"

/* Reads a {N} at the cursor, and returns that argument of the caller's; else null. */
static const char *read_placeholder(const struct launch *launch, const char **cursor)
{
    const char *end = *cursor + 1;
    int64_t number = **cursor == '{' ? read_decimal(&end) : -1;
    if (number < 1 || *end != '}')
        return NULL;
    if ((size_t)number > launch->given.count)
        fail(FAIL_ARGUMENT, "argument %d is missing; %s", (int)number, launch->order->admitted);
    *cursor = end + 1;
    return launch->given.items[number - 1];
}

static void fill_word(struct launch *launch, const char *word)
{
    struct text filled = {0}, recorded = {0};
    do {
        const char *literal = word, *argument = NULL;
        size_t length = 0;
        for (; *word && !(argument = read_placeholder(launch, &word)); word++)
            length++;
        literal = expand_scratch(launch, substring(literal, length));
        argument = argument ? argument : "";
        text_format(&filled, QUOTE_NOTHING, "%s%s", literal, argument);
        text_format(&recorded, QUOTE_NOTHING, "%s%s", literal,
                    *argument ? redacted(launch, argument) : "");
    } while (*word);
    const char *whole = redacted(launch, filled.bytes);
    add_argument(launch, filled.bytes, whole == filled.bytes ? recorded.bytes : whole);
}

void fill_template(struct launch *launch)
{
    FOR_EACH (word, launch->order->template)
        fill_word(launch, word);
}
