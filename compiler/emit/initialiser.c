#include "compiler/emit/initialiser.h"

#include "compiler/emit/literal.h"
#include "runtime/order/match.h"

#include <string.h>

enum { INDENT = 4, NUMBERS_ON_A_LINE = 16 };

static void start_line(struct writer *writer)
{
    buffer_repeat(&writer->out, ' ', writer->depth * INDENT);
}

static void start_member(struct writer *writer, const char *name)
{
    start_line(writer);
    buffer_printf(&writer->out, ".%s =", name);
}

/* With a null name the braces are an element of an array. `cast` may be empty. */
static void open_braces(struct writer *writer, const char *name, const char *cast)
{
    if (name)
        start_member(writer, name);
    else
        start_line(writer);
    buffer_printf(&writer->out, "%s%s{\n", name ? " " : "", cast);
    writer->depth++;
}

static void close_braces(struct writer *writer)
{
    writer->depth--;
    start_line(writer);
    buffer_puts(&writer->out, "},\n");
}

void put_code(struct writer *writer, const char *name, const char *code)
{
    if (!code)
        return;
    start_member(writer, name);
    buffer_printf(&writer->out, " %s,\n", code);
}

void put_boolean(struct writer *writer, const char *name, bool value)
{
    put_code(writer, name, value ? "true" : NULL);
}

static const char *number_code(struct writer *writer, uint64_t value)
{
    return arena_printf(writer->out.arena, "%llu%s", (unsigned long long)value,
                        value > INT64_MAX ? "U" : "");
}

void put_number(struct writer *writer, const char *name, uint64_t value)
{
    put_code(writer, name, value ? number_code(writer, value) : NULL);
}

void put_string(struct writer *writer, const char *name, const char *value)
{
    if (!value)
        return;
    start_member(writer, name);
    if (strchr(value, '\n')) {
        append_literal_lines(&writer->out, str_from(value));
    } else {
        buffer_byte(&writer->out, ' ');
        append_literal(&writer->out, str_from(value));
    }
    buffer_puts(&writer->out, ",\n");
}

void put_setting(struct writer *writer, const char *name, struct setting value)
{
    if (value.set)
        put_code(writer, name,
                 arena_printf(writer->out.arena, "{.set = true, .value = %s}",
                              number_code(writer, value.value)));
}

static void put_items(struct writer *writer, struct list list)
{
    start_member(writer, "text");
    FOR_EACH (item, list) {
        buffer_byte(&writer->out, '\n');
        start_line(writer);
        buffer_repeat(&writer->out, ' ', INDENT);
        append_literal(&writer->out, (struct str){item, strlen(item) + 1});
    }
    buffer_puts(&writer->out, ",\n");
    PUT_MEMBER(writer, list, count);
}

void put_list(struct writer *writer, const char *name, struct list value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    put_items(writer, value);
    close_braces(writer);
}

static uint32_t element(const void *array, size_t size, size_t index)
{
    if (size == sizeof(uint8_t))
        return ((const uint8_t *)array)[index];
    return size == sizeof(uint16_t) ? ((const uint16_t *)array)[index]
                                    : ((const uint32_t *)array)[index];
}

static bool are_zero(const void *array, size_t size, size_t first, size_t end)
{
    while (first < end && element(array, size, first) == 0)
        first++;
    return first == end;
}

/* Lines of zeros are left out. They are most of an automaton, and of the C compiler's time. */
static void put_array(struct writer *writer, const char *name, const void *array, size_t size,
                      size_t count)
{
    open_braces(writer, name,
                arena_printf(writer->out.arena, "(const uint%zu_t[%zu])", size * 8, count));
    for (size_t first = 0, written = 0; first < count; first += NUMBERS_ON_A_LINE) {
        size_t end = count - first < NUMBERS_ON_A_LINE ? count : first + NUMBERS_ON_A_LINE;
        if (first > 0 && are_zero(array, size, first, end))
            continue;
        start_line(writer);
        if (written < first)
            buffer_printf(&writer->out, "[%zu] = ", first);
        for (written = first; written < end; written++) {
            buffer_number(&writer->out, element(array, size, written));
            buffer_puts(&writer->out, written + 1 == end ? ",\n" : ", ");
        }
    }
    close_braces(writer);
}

#define PUT_ARRAY(writer, structure, name, count) \
    put_array(writer, #name, (structure).name, sizeof *(structure).name, count)

void put_table(struct writer *writer, const char *name, struct table value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    put_items(writer, (struct list){value.text, value.count});
    PUT_ARRAY(writer, value, slots, 2 * (size_t)value.count);
    close_braces(writer);
}

void put_numbers(struct writer *writer, const char *name, struct numbers value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    PUT_ARRAY(writer, value, items, value.count);
    PUT_MEMBER(writer, value, count);
    close_braces(writer);
}

void put_automaton(struct writer *writer, const char *name, struct automaton value)
{
    if (!value.next)
        return;
    open_braces(writer, name, "");
    PUT_MEMBER(writer, value, class_count);
    PUT_MEMBER(writer, value, state_count);
    PUT_ARRAY(writer, value, classes, UINT8_MAX + 1);
    PUT_ARRAY(writer, value, next, (size_t)value.state_count * value.class_count);
    PUT_ARRAY(writer, value, accepting, value.state_count);
    close_braces(writer);
}

static void put_word(struct writer *writer, struct word word)
{
    static const char *const kinds[] = {"WORD_PATTERN", "WORD_PATH", "WORD_READ", "WORD_WRITE",
                                        "WORD_REST"};
    open_braces(writer, NULL, "");
    put_code(writer, "kind", kinds[word.kind]);
    PUT_MEMBER(writer, word, repeats);
    PUT_MEMBER(writer, word, pattern);
    PUT_MEMBER(writer, word, prefix);
    PUT_MEMBER(writer, word, directory);
    PUT_MEMBER(writer, word, glob);
    close_braces(writer);
}

static void put_form(struct writer *writer, struct form form)
{
    open_braces(writer, NULL, "");
    put_code(writer, "count", number_code(writer, form.count));
    if (form.count) {
        open_braces(writer, "words", "(const struct word[])");
        for (uint32_t index = 0; index < form.count; index++)
            put_word(writer, form.words[index]);
        close_braces(writer);
    }
    close_braces(writer);
}

void put_forms(struct writer *writer, const char *name, struct forms value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    PUT_MEMBER(writer, value, count);
    open_braces(writer, "items", "(const struct form[])");
    for (uint32_t index = 0; index < value.count; index++)
        put_form(writer, value.items[index]);
    close_braces(writer);
    close_braces(writer);
}

void put_path_patterns(struct writer *writer, const char *name, struct path_patterns value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    PUT_MEMBER(writer, value, count);
    open_braces(writer, "items", "(const struct path_pattern[])");
    for (uint32_t index = 0; index < value.count; index++) {
        open_braces(writer, NULL, "");
        PUT_MEMBER(writer, value.items[index], written);
        PUT_MEMBER(writer, value.items[index], directory);
        PUT_MEMBER(writer, value.items[index], hides);
        PUT_MEMBER(writer, value.items[index], rest);
        PUT_MEMBER(writer, value.items[index], regexes);
        PUT_MEMBER(writer, value.items[index], floats);
        close_braces(writer);
    }
    close_braces(writer);
    close_braces(writer);
}

void put_names(struct writer *writer, const char *name, struct names value)
{
    if (!value.exact.count && !value.wildcards.next)
        return;
    open_braces(writer, name, "");
    PUT_MEMBER(writer, value, exact);
    PUT_MEMBER(writer, value, wildcards);
    close_braces(writer);
}

void put_filter(struct writer *writer, const char *name, struct filter value)
{
    if (!value.count)
        return;
    open_braces(writer, name, "");
    PUT_MEMBER(writer, value, count);
    open_braces(writer, "instructions", "(const struct instruction[])");
    for (uint32_t index = 0; index < value.count; index++) {
        struct instruction step = value.instructions[index];
        start_line(writer);
        buffer_printf(&writer->out, "{0x%02x, %u, %u, 0x%lx},\n", (unsigned)step.code,
                      (unsigned)step.if_true, (unsigned)step.if_false, (unsigned long)step.operand);
    }
    close_braces(writer);
    close_braces(writer);
}
