/* Reading, from a harness's settings, the rules that deny a command or ask about it. */
#ifndef POSTERN_HOOK_COMMAND_RULES_H
#define POSTERN_HOOK_COMMAND_RULES_H

#include "compiler/tools/hook/harness.h"

struct command_rule {
    struct str pattern; /* in which a `*` stands for any text */
    bool denies;        /* otherwise it asks */
    struct str written; /* for the user to know it by */
    const char *file;
};

struct command_rules {
    ARRAY_OF(struct command_rule);
};

/* Appends those of the system, the user and the projects. Returns null, or why it cannot. */
const char *read_command_rules(struct arena *arena, const struct harness *harness,
                               const struct strs *projects, struct command_rules *rules);

#endif
