/* The types of runtime/order/order.h as members of a C initialiser. Each function appends
 * `.name = VALUE,` on a line of its own, or nothing if the value is zero. */
#ifndef POSTERN_EMIT_INITIALISER_H
#define POSTERN_EMIT_INITIALISER_H

#include "compiler/base/buffer.h"
#include "runtime/order/order.h"

struct writer {
    struct buffer out;
    size_t depth; /* of indentation */
};

/* The value is C code, and so never a policy's text. */
void put_code(struct writer *writer, const char *name, const char *code);

void put_boolean(struct writer *writer, const char *name, bool value);
void put_number(struct writer *writer, const char *name, uint64_t value);
void put_string(struct writer *writer, const char *name, const char *value);
void put_setting(struct writer *writer, const char *name, struct setting value);
void put_list(struct writer *writer, const char *name, struct list value);
void put_table(struct writer *writer, const char *name, struct table value);
void put_numbers(struct writer *writer, const char *name, struct numbers value);
void put_automaton(struct writer *writer, const char *name, struct automaton value);
void put_forms(struct writer *writer, const char *name, struct forms value);
void put_path_patterns(struct writer *writer, const char *name, struct path_patterns value);
void put_names(struct writer *writer, const char *name, struct names value);
void put_filter(struct writer *writer, const char *name, struct filter value);

/* Appends the member `name` of a structure, whatever its type. */
#define PUT_MEMBER(writer, structure, name) \
    _Generic((structure).name,              \
        bool: put_boolean,                  \
        uint32_t: put_number,               \
        uint64_t: put_number,               \
        const char *: put_string,           \
        struct setting: put_setting,        \
        struct list: put_list,              \
        struct table: put_table,            \
        struct numbers: put_numbers,        \
        struct automaton: put_automaton,    \
        struct forms: put_forms,            \
        struct path_patterns: put_path_patterns,            \
        struct names: put_names,            \
        struct filter: put_filter)(writer, #name, (structure).name)

#endif
