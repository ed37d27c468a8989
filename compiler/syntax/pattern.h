/* Patterns as trees: POSIX extended regular expressions on bytes, and names with wildcards. */
#ifndef POSTERN_SYNTAX_PATTERN_H
#define POSTERN_SYNTAX_PATTERN_H

#include "compiler/base/str.h"

#define PATTERN_MAX_DEPTH 100   /* of parentheses */
#define PATTERN_MAX_COUNT 32767 /* in {n,m} */
#define PATTERN_MAX_SIZE 2000000
#define PATTERN_UNBOUNDED UINT32_MAX

enum pattern_dialect {
    DIALECT_REGEX,
    DIALECT_LITERAL,
    DIALECT_NAME,      /* literal, but for `*`, which is any run of bytes */
    DIALECT_UPPER_NAME /* the same, read as if it were in upper case */
};

struct byte_set {
    uint64_t bits[4];
};

enum pattern_kind {
    PATTERN_BYTE,
    PATTERN_SET,
    PATTERN_START,
    PATTERN_END,
    PATTERN_SEQUENCE,
    PATTERN_CHOICE,
    PATTERN_REPEAT
};

struct pattern {
    enum pattern_kind kind;
    uint32_t size; /* nodes, with repeats written out; stops growing past PATTERN_MAX_SIZE */
    union {
        uint8_t byte;
        const struct byte_set *set;
        struct {
            uint32_t least, most;
        };
    };
    /* The parts of a sequence, choice or repeat run backwards, as an automaton is built. */
    const struct pattern *last_part, *previous;
};

/* `cause` and `help` are constant text that quotes nothing of the pattern. */
struct pattern_error {
    size_t index;          /* of the pattern at fault, where several were given */
    size_t offset, length; /* of the fault, in that pattern's text */
    const char *cause, *help;
    bool too_large; /* well formed, but past a limit */
};

/* Returns the error for a fault that is a part of the text at `start`. */
static inline struct pattern_error fault_in_pattern(const char *start, struct str fault,
                                                    const char *cause, const char *help)
{
    return (struct pattern_error){
        .offset = (size_t)(fault.ptr - start), .length = fault.len, .cause = cause, .help = help};
}

/* Returns the tree of `text`, or null with `error` filled. */
const struct pattern *parse_pattern(struct arena *arena, enum pattern_dialect dialect,
                                    struct str text, struct pattern_error *error);

/* Whether a name has a `*`, and so needs an automaton. */
bool name_has_wildcard(struct str name);

static inline bool byte_set_has(const struct byte_set *set, uint8_t byte)
{
    return set->bits[byte / 64] >> (byte % 64) & 1;
}

static inline void byte_set_add(struct byte_set *set, uint8_t byte)
{
    set->bits[byte / 64] |= UINT64_C(1) << (byte % 64);
}

#endif
