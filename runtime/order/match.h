/* Walking the tables that the compiler builds. Shared with the compiler. */
#ifndef POSTERN_MATCH_H
#define POSTERN_MATCH_H

#include "runtime/base/hash.h"
#include "runtime/order/order.h"

#include <stddef.h>

/* Loops `item` over the strings of a `struct list`. */
#define FOR_EACH(item, list)                                                      \
    for (const char *item = list_first(&(list)), *item##_end = list_end(&(list)); \
         item != item##_end; item = list_next(item))

const char *list_first(const struct list *list);
const char *list_next(const char *item);
const char *list_end(const struct list *list);

/* Whether the automaton accepts all of these bytes. */
bool automaton_accepts(const struct automaton *automaton, const char *bytes, size_t length);

/* Returns the slot that has these bytes, or the empty one where they belong. `count` is not 0. */
size_t table_slot(const struct table *table, const char *bytes, size_t length);

/* Whether the table holds exactly these bytes, none of which is a NUL. */
bool table_holds(const struct table *table, const char *bytes, size_t length);

/* Whether any word of any of the forms is of the wanted sort. */
bool has_word(const struct forms *forms, bool (*is_wanted)(const struct word *));

/* Whether one of these forms or options has a {write}. */
bool has_write_word(const struct forms *forms, const struct forms *options);

bool numbers_hold(const struct numbers *numbers, uint32_t number);

#endif
