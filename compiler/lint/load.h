/* The one way to get a policy: read, parse, merge, compile its patterns and lint. */
#ifndef POSTERN_LINT_LOAD_H
#define POSTERN_LINT_LOAD_H

#include "compiler/policy/diagnostic.h"
#include "compiler/policy/policy.h"
#include "compiler/policy/request.h"

enum load_status {
    LOAD_OK,        /* there may be warnings: see diagnostics.totals */
    LOAD_INVALID,   /* there are errors, so the policy must not be used */
    LOAD_UNREADABLE /* the file that the request names cannot be read */
};

struct loaded_policy {
    enum load_status status;
    const char *name; /* of the policy, as messages give it */
    int read_error;   /* with LOAD_UNREADABLE, an errno value */
    struct policy policy;
    struct sources sources;         /* each file, preset and flag once; the policy is first */
    struct diagnostics diagnostics; /* sorted by file and place */
    bool took_command;              /* `command` became the program, so it is not an argument */
};

/* Loads a policy, and prints nothing. All of the result lives in the arena. */
struct loaded_policy *load_policy(struct arena *arena, const struct policy_request *request);

/* What can be told of a policy without compiling or checking it. */
struct policy_outline {
    bool names_program;
    struct sources sources;
};

struct policy_outline outline_policy(struct arena *arena, const struct policy_request *request);

/* Prints why the file cannot be read, or the diagnostics as text; if there are none, nothing. */
void print_problems(struct arena *arena, const struct loaded_policy *loaded, FILE *stream);

#endif
