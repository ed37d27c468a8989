#include "compiler/lower/tables.h"

#include "compiler/automata/compile.h"
#include "compiler/base/buffer.h"
#include "runtime/order/match.h"

#include <ctype.h>
#include <string.h>

static void append_item(struct buffer *text, struct str item)
{
    buffer_append(text, item);
    buffer_byte(text, '\0');
}

struct list lower_list(struct arena *arena, const struct values *values)
{
    struct buffer text = {.arena = arena};
    uint32_t count = 0;
    for (size_t index = 0; index < values->count; index++) {
        if (values->items[index].pattern)
            continue;
        append_item(&text, values->items[index].text);
        count++;
    }
    return (struct list){text.bytes, count};
}

/* Sorted, so that the order of a policy's lines does not change the launcher. */
static struct table sorted_table(struct arena *arena, struct strs *items)
{
    if (!items->count)
        return (struct table){0};
    strs_sort(items);
    struct buffer text = {.arena = arena};
    uint32_t count = 0;
    for (size_t index = 0; index < items->count; index++) {
        if (index > 0 && str_equal(items->items[index - 1], items->items[index]))
            continue;
        count++;
        append_item(&text, items->items[index]);
    }
    uint32_t *slots = ARENA_NEW(arena, uint32_t, 2 * (size_t)count);
    struct table table = {text.bytes, slots, count};
    for (const char *item = text.bytes; item < text.bytes + text.length; item = list_next(item))
        slots[table_slot(&table, item, strlen(item))] = (uint32_t)(item - text.bytes) + 1;
    return table;
}

struct table lower_table(struct arena *arena, const struct values *values)
{
    struct strs items = {0};
    for (size_t index = 0; index < values->count; index++)
        ARRAY_PUSH(arena, &items, values->items[index].text);
    return sorted_table(arena, &items);
}

struct numbers lower_numbers(struct arena *arena, const struct values *values)
{
    if (!values->count)
        return (struct numbers){0};
    uint32_t *items = ARENA_NEW(arena, uint32_t, values->count);
    for (size_t index = 0; index < values->count; index++)
        items[index] = (uint32_t)values->items[index].number;
    return (struct numbers){items, (uint32_t)values->count};
}

struct str in_upper_case(struct arena *arena, struct str name)
{
    char *copy = str_copy(arena, name);
    for (size_t index = 0; index < name.len; index++)
        copy[index] = (char)toupper((unsigned char)copy[index]);
    return (struct str){copy, name.len};
}

bool lower_names(struct arena *arena, const struct values *values, struct automaton compiled,
                 bool folds_case, struct names *names)
{
    struct strs exact = {0}, wildcards = {0};
    for (size_t index = 0; index < values->count; index++) {
        struct str name = values->items[index].text;
        struct strs *kind = name_has_wildcard(name) ? &wildcards : &exact;
        ARRAY_PUSH(arena, kind, folds_case ? in_upper_case(arena, name) : name);
    }
    names->exact = sorted_table(arena, &exact);
    names->wildcards = compiled;
    struct pattern_error error;
    return !folds_case || compile_patterns(arena, DIALECT_NAME, wildcards.items, wildcards.count,
                                           &names->wildcards, &error);
}
