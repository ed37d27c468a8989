/* Each function gets the offset at which a value has been copied, and the value itself. It copies
 * what the value points to. */
#include "compiler/emit/packed_order.h"

#include "compiler/base/buffer.h"
#include "runtime/order/match.h"

#include <string.h>

struct packer {
    struct buffer bytes, pointers;
};

// clang-format off
#define PACK_MEMBER(packer, at, structure, name)                                  \
    _Generic((structure)->name,                                                   \
        bool: pack_nothing,                                                       \
        uint32_t: pack_nothing,                                                   \
        uint64_t: pack_nothing,                                                   \
        struct setting: pack_nothing,                                             \
        const char *: pack_string,                                                \
        struct list: pack_list,                                                   \
        struct table: pack_table,                                                 \
        struct numbers: pack_numbers,                                             \
        struct automaton: pack_automaton,                                         \
        struct forms: pack_forms,                                                 \
        struct path_patterns: pack_path_patterns,                                 \
        struct names: pack_names,                                                 \
        struct filter: pack_filter)(packer, PLACE_OF(at, structure, name), &(structure)->name)
// clang-format on

#define PLACE_OF(at, structure, name) \
    ((at) + (size_t)((const char *)&(structure)->name - (const char *)(structure)))

#define PACK_ARRAY(packer, at, structure, name, count)                   \
    pack_bytes(packer, PLACE_OF(at, structure, name), (structure)->name, \
               (size_t)(count) * sizeof *(structure)->name)

/* Appends what the pointer at `at` leads to, and returns its offset. */
static size_t pack_bytes(struct packer *packer, size_t at, const void *bytes, size_t length)
{
    if (!bytes)
        return 0;
    buffer_repeat(&packer->bytes, '\0', -packer->bytes.length % sizeof(void *));
    uintptr_t offset = packer->bytes.length;
    buffer_append(&packer->bytes, (struct str){bytes, length});
    memcpy(packer->bytes.bytes + at, &offset, sizeof offset);
    buffer_append(&packer->pointers, (struct str){(const char *)&at, sizeof at});
    return offset;
}

static void pack_nothing(struct packer *packer, size_t at, const void *value)
{
    (void)packer;
    (void)at;
    (void)value;
}

static void pack_string(struct packer *packer, size_t at, const char *const *string)
{
    pack_bytes(packer, at, *string, *string ? strlen(*string) + 1 : 0);
}

static size_t length_of_list(struct list list)
{
    size_t length = 0;
    FOR_EACH (item, list)
        length += strlen(item) + 1;
    return length;
}

static void pack_list(struct packer *packer, size_t at, const struct list *list)
{
    PACK_ARRAY(packer, at, list, text, length_of_list(*list));
}

static void pack_table(struct packer *packer, size_t at, const struct table *table)
{
    PACK_ARRAY(packer, at, table, text, length_of_list((struct list){table->text, table->count}));
    PACK_ARRAY(packer, at, table, slots, 2 * (size_t)table->count);
}

static void pack_numbers(struct packer *packer, size_t at, const struct numbers *numbers)
{
    PACK_ARRAY(packer, at, numbers, items, numbers->count);
}

static void pack_filter(struct packer *packer, size_t at, const struct filter *filter)
{
    PACK_ARRAY(packer, at, filter, instructions, filter->count);
}

static void pack_automaton(struct packer *packer, size_t at, const struct automaton *automaton)
{
    size_t states = automaton->state_count;
    PACK_ARRAY(packer, at, automaton, classes, UINT8_MAX + 1);
    PACK_ARRAY(packer, at, automaton, next, states * automaton->class_count);
    PACK_ARRAY(packer, at, automaton, accepting, states);
}

static void pack_forms(struct packer *packer, size_t at, const struct forms *forms);
static void pack_path_patterns(struct packer *packer, size_t at,
                               const struct path_patterns *patterns);

static void pack_names(struct packer *packer, size_t at, const struct names *names)
{
    PACK_MEMBER(packer, at, names, exact);
    PACK_MEMBER(packer, at, names, wildcards);
}

static void pack_form(struct packer *packer, size_t at, const struct form *form)
{
    at = PACK_ARRAY(packer, at, form, words, form->count);
    for (uint32_t i = 0; i < form->count; i++, at += sizeof *form->words) {
        PACK_MEMBER(packer, at, &form->words[i], pattern);
        PACK_MEMBER(packer, at, &form->words[i], prefix);
        PACK_MEMBER(packer, at, &form->words[i], directory);
        PACK_MEMBER(packer, at, &form->words[i], glob);
    }
}

static void pack_forms(struct packer *packer, size_t at, const struct forms *forms)
{
    at = PACK_ARRAY(packer, at, forms, items, forms->count);
    for (uint32_t i = 0; i < forms->count; i++, at += sizeof *forms->items)
        pack_form(packer, at, &forms->items[i]);
}

static void pack_path_patterns(struct packer *packer, size_t at,
                               const struct path_patterns *patterns)
{
    at = PACK_ARRAY(packer, at, patterns, items, patterns->count);
    for (uint32_t i = 0; i < patterns->count; i++, at += sizeof *patterns->items) {
        PACK_MEMBER(packer, at, &patterns->items[i], written);
        PACK_MEMBER(packer, at, &patterns->items[i], directory);
        PACK_MEMBER(packer, at, &patterns->items[i], rest);
        PACK_MEMBER(packer, at, &patterns->items[i], regexes);
    }
}

struct packed_order pack_order(struct arena *arena, const struct order *order)
{
    struct packer packer = {{.arena = arena}, {.arena = arena}};
    buffer_append(&packer.bytes, (struct str){(const char *)order, sizeof *order});
#define PACK_FIELD(type, name) PACK_MEMBER(&packer, 0, order, name);
    ORDER_FIELDS(PACK_FIELD)
    return (struct packed_order){buffer_text(&packer.bytes), buffer_text(&packer.pointers)};
}
