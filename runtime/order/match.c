#include "runtime/order/match.h"

#include "runtime/base/bytes.h"

const char *list_first(const struct list *list)
{
    return list->text;
}

const char *list_next(const char *item)
{
    return item + strlen(item) + 1;
}

const char *list_end(const struct list *list)
{
    const char *item = list->text;
    for (uint32_t i = 0; i < list->count; i++)
        item = list_next(item);
    return item;
}

bool automaton_accepts(const struct automaton *automaton, const char *bytes, size_t length)
{
    return automaton->next && automaton->accepting[automaton_run(automaton, 1, bytes, length)];
}

size_t table_slot(const struct table *table, const char *bytes, size_t length)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < length; i++)
        hash = hash_byte(hash, bytes[i]);
    for (size_t next = hash ^ hash >> 32;; next++) {
        size_t slot = next % (2 * (size_t)table->count);
        if (!table->slots[slot])
            return slot;
        const char *entry = table->text + table->slots[slot] - 1;
        if (strncmp(entry, bytes, length) == 0 && entry[length] == '\0')
            return slot;
    }
}

bool table_holds(const struct table *table, const char *bytes, size_t length)
{
    return table->count && table->slots[table_slot(table, bytes, length)];
}

bool has_word(const struct forms *forms, bool (*is_wanted)(const struct word *))
{
    for (size_t i = 0; i < forms->count; i++)
        for (size_t j = 0; j < forms->items[i].count; j++)
            if (is_wanted(&forms->items[i].words[j]))
                return true;
    return false;
}

static bool is_write_word(const struct word *word)
{
    return word->kind == WORD_WRITE;
}

bool has_write_word(const struct forms *forms, const struct forms *options)
{
    return has_word(forms, is_write_word) || has_word(options, is_write_word);
}

bool numbers_hold(const struct numbers *numbers, uint32_t number)
{
    for (uint32_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return true;
    return false;
}
