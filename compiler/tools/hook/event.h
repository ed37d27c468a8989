/* What a harness sends before it uses a tool. */
#ifndef POSTERN_HOOK_EVENT_H
#define POSTERN_HOOK_EVENT_H

#include "compiler/syntax/json.h"
#include "compiler/tools/hook/tools.h"

#define EVENT_SIZE_LIMIT ((size_t)256 * 1024 * 1024)

struct event {
    const struct json *whole;
    const struct json *input; /* no two of its members have one name */
    const struct harness *harness;
    const struct tool *tool;
    const char *tool_name;
    const char *cwd; /* absolute */
};

/* Reads an event of this harness, or with none of whichever it seems to come from. Returns null, or
 * what is wrong with it. */
const char *read_event(struct arena *arena, struct str text, const struct harness *harness,
                       struct event *event);

/* Returns a copy of a string, or null for any other value and for a string with a NUL. */
const char *c_string_of(struct arena *arena, const struct json *value);

#endif
