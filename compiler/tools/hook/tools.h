/* The one table of the harnesses' tools. */
#ifndef POSTERN_HOOK_TOOLS_H
#define POSTERN_HOOK_TOOLS_H

#include "compiler/tools/hook/harness.h"

enum tool_kind {
    TOOL_UNKNOWN,
    TOOL_INERT,    /* it touches no file and no host, or only through tools that are hooked too */
    TOOL_SUBAGENT, /* the same, unless it runs on another machine */
    TOOL_LATER_PROMPT, /* it has the harness take a prompt as if the user had typed it */
    TOOL_SHELL,
    TOOL_MONITOR, /* a shell command or a WebSocket */
    TOOL_READ,
    TOOL_WRITE,
    TOOL_REPLACE, /* it writes, and looks for a relative path that is missing in other directories
                   */
    TOOL_PATCH,
    TOOL_LIST,
    TOOL_GLOB,
    TOOL_GREP,       /* it takes any number of globs, and so exclusions */
    TOOL_PLAIN_GREP, /* it takes one glob */
    TOOL_READ_MANY,
    TOOL_FETCH,
    TOOL_PROMPTED_FETCH, /* its URLs may be within a prompt */
    TOOL_WEB_SEARCH
};

struct tool {
    const char *name;
    unsigned harnesses; /* a bit for each enum harness_kind */
    enum tool_kind kind;
    const char *member; /* of its input: the command, the path or the URL */
    const char *older_member;
};

/* Returns the row of a harness's tool, or with no harness the first of that name. The kind of any
 * other is TOOL_UNKNOWN. */
const struct tool *find_tool(const struct harness *harness, struct str name);

#endif
