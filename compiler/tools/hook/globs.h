/* What a search tool's glob cannot match. ripgrep, Git, grep and Node.js each have a dialect, and
 * some ignore case, so these go only by the literal text at its two ends. */
#ifndef POSTERN_HOOK_GLOBS_H
#define POSTERN_HOOK_GLOBS_H

#include "compiler/base/buffer.h"

/* Appends the globs that one with braces stands for, each followed by a NUL. Returns false if they
 * are too many, or the dialects may disagree on them. */
bool expand_braces(struct arena *arena, struct str glob, struct strs *globs);

/* The rest take globs with no braces. */

bool may_match_several(struct str glob);

/* Whether one of its names may be `..`. */
bool may_climb(struct str glob);

/* Whether it may match something beneath a directory; both start at the same one. */
bool may_enter(struct str glob, const char *directory);

/* Whether it may match a file, or one of the directories in its path. */
bool may_select(struct str glob, const char *path);

/* Appends a glob that matches a path, and perhaps a few others, with no space or comma in it. */
void append_covering_glob(struct buffer *out, const char *path);

#endif
