/* Diagnostics as data. compiler/lint/codes.c describes each code. */
#ifndef POSTERN_POLICY_DIAGNOSTIC_H
#define POSTERN_POLICY_DIAGNOSTIC_H

#include "compiler/base/buffer.h"
#include "compiler/syntax/source.h"

/* So many of each severity are kept for a policy. Reading stops at so many errors. */
#define DIAGNOSTIC_LIMIT 1000

enum code {
    CODE_SYNTAX,
    CODE_NO_PROGRAM,
    CODE_BAD_TIMEOUT,
    CODE_BAD_ENV_MODE,
    CODE_BAD_ASSIGNMENT,
    CODE_BAD_NET_MODE,
    CODE_BAD_ALLOW_EXTRA,
    CODE_APPEND_TO_SCALAR,
    CODE_BAD_VALUE,
    CODE_BAD_PATTERN,
    CODE_PAST_LIMIT,
    CODE_BAD_INCLUDE,
    CODE_UNKNOWN_PRESET,
    CODE_CONFLICT,
    CODE_BAD_PLACEHOLDER,
    CODE_BAD_INTERPRETER,
    CODE_LOOKALIKE,
    CODE_NOT_A_FILE,

    CODE_NO_TIMEOUT = 100,
    CODE_ZERO_TIMEOUT,
    CODE_INHERITS,
    CODE_ANY_ARGUMENT,
    CODE_UNKNOWN_SECTION,
    CODE_UNKNOWN_KEY,
    CODE_CUT_VALUE,
    CODE_QUOTED_VALUE,
    CODE_JOINED_ARGUMENTS,
    CODE_NO_EFFECT,
    CODE_BAKED_SECRET,
    CODE_INJECTING_VARIABLE,
    CODE_ADMITS_OPTIONS,
    CODE_OPEN_INTERPRETER,
    CODE_WIDE_WRITE,
    CODE_UNNAMED_LOG,
    CODE_NOT_EXPANDED,
    CODE_WRITABLE_RECORD,
    CODE_NO_NAMESPACES,
    CODE_BARE_DOT,
    CODE_EXCUSED_GUARANTEE,
    CODE_WIDE_HOST,
    CODE_WAY_TO_SHELL,

    CODE_OPEN_NETWORK = 200,
    CODE_UNROOTED_PROGRAM
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO, SEVERITY_COUNT };

struct diagnostic {
    enum code code; /* 102 is P102 */
    enum severity severity;
    struct place place;  /* of length 0 at offset 0 if it concerns the whole file */
    size_t line, column; /* from 1, in characters; 0 if it has none */
    const char *message; /* safe on a terminal */
    const char *help;    /* the same */
};

struct diagnostics {
    ARRAY_OF(struct diagnostic);
    size_t totals[SEVERITY_COUNT];
};

/* Counts a diagnostic, and keeps it with this message unless DIAGNOSTIC_LIMIT of its severity came
 * before. */
VPRINTF_LIKE(4)
void add_diagnostic(struct arena *arena, struct diagnostics *diagnostics,
                    struct diagnostic diagnostic, const char *format, va_list arguments);

/* Returns a policy's text for a message: escaped, shortened and in backquotes. */
const char *quoted(struct arena *arena, struct str text);

#endif
