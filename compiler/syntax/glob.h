/* Paths with wildcards, as fs.hide and fs.read_only take them. */
#ifndef POSTERN_SYNTAX_GLOB_H
#define POSTERN_SYNTAX_GLOB_H

#include "compiler/syntax/pattern.h"

#define GLOB_MAX_LENGTH 1024

enum piece_kind {
    PIECE_BYTE,
    PIECE_STAR,
    PIECE_AMONG, /* one of `members` */
    PIECE_OTHER  /* any character but those; for `?` there are none */
};

struct piece {
    enum piece_kind kind;
    uint8_t byte;
    struct byte_set members; /* ASCII, and never the slash */
    /* Brackets also match their own text, so that `app/[id]` covers the directory of that name. */
    struct str brackets;
};

struct pieces {
    ARRAY_OF(struct piece);
};

/* What one component must be. A name matches if it fits `pieces` and none of `exceptions`, so
 * `a!(b|c)` is `a*` with the exceptions `ab` and `ac`. */
struct glob_name {
    struct pieces pieces;
    struct {
        ARRAY_OF(struct pieces);
    } exceptions;
    bool is_deep; /* a `**`: any number of names, and at the end of a path at least one */
};

struct glob {
    struct str directory; /* all before the first name with a wildcard, unescaped; has a NUL */
    struct {
        ARRAY_OF(struct glob_name);
    } names; /* none if the path has only escapes */
};

/* Whether a path has a wildcard or an escape, and so does not stand for itself. */
bool is_glob(struct str path);

/* Returns the length of the brackets that open the text, or 0 if its first name does not close
 * them. */
size_t brackets_length(struct str text);

/* Reads a path for which is_glob holds, or returns false with `error` filled. */
bool parse_glob(struct arena *arena, struct str path, struct glob *glob,
                struct pattern_error *error);

#endif
