/* What every fuzzer has. Each checks properties of the result, besides not crashing. */
#ifndef POSTERN_TESTS_FUZZ_H
#define POSTERN_TESTS_FUZZ_H

#include "compiler/base/buffer.h"

#include <stdlib.h>
#include <string.h>

/* The stack trace names the line. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Each fuzzer defines this. No NUL follows the input. */
static void try_input(struct arena *arena, struct str input);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    try_input(&arena, (struct str){(const char *)bytes, length});
    arena_free(&arena);
    return 0;
}

static inline bool lies_within(struct str part, struct str whole)
{
    return part.ptr >= whole.ptr && part.ptr + part.len <= whole.ptr + whole.len;
}

/* Returns what a reader of C strings would see of a text. */
static inline struct str before_nul(struct str text)
{
    return (struct str){text.ptr, strnlen(text.ptr, text.len)};
}

static inline bool is_terminal_safe(struct arena *arena, const char *line)
{
    return strcmp(terminal_safe(arena, str_from(line)), line) == 0;
}

#endif
