/* The harnesses, and what their protocols differ in. */
#ifndef POSTERN_HOOK_HARNESS_H
#define POSTERN_HOOK_HARNESS_H

#include "compiler/base/buffer.h"

#define HARNESS_NAMES "claude-code codex gemini-cli claude gemini"

enum harness_kind { CLAUDE, CODEX, GEMINI, HARNESS_COUNT };

/* What a harness may do to a path before it opens it. */
enum path_habit {
    TRIMS = 1 << 0,
    EXPANDS_TILDE = 1 << 1,
    DROPS_AT_SIGN = 1 << 2,
    DECODES_PERCENTS = 1 << 3
};

struct harness {
    enum harness_kind kind;
    const char *name, *short_name;
    const char *event;           /* the name of its event before a tool */
    unsigned path_habits;        /* a mask of enum path_habit */
    const char *directory;       /* of its settings, in a project and in the home directory */
    const char *files[2];        /* in it, which can install or disable a hook */
    const char *home_variable;   /* moves the second */
    const char *project_file;    /* another that says what it runs unconfined; or null */
    const char *home_file;       /* likewise */
    const char *macos_directory; /* of the system's settings there; elsewhere it is /etc/NAME */
};

extern const struct harness harnesses[HARNESS_COUNT];

/* Returns the harness with this name or short name, in any case; or null. */
const struct harness *find_harness(const char *name);

/* Returns the directory of the user's own settings, or null if the environment does not say. */
const char *user_settings_directory(struct arena *arena, const struct harness *harness);

const char *system_settings_directory(struct arena *arena, const struct harness *harness);

/* These add the absolute paths through which an agent could take the hook out of the settings. */
void add_project_settings(struct arena *arena, struct strs *paths, const struct harness *harness,
                          const char *project);
void add_user_settings(struct arena *arena, struct strs *paths, const struct harness *harness);

/* Appends the settings that have the harness run these words before every tool. */
void append_settings(struct buffer *out, const struct harness *harness, const struct strs *words);

#endif
