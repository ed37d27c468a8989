#ifndef POSTERN_BASE_TEMPLATE_H
#define POSTERN_BASE_TEMPLATE_H

#include "compiler/base/buffer.h"

/* @NAME@ in a template stands for `text`. */
struct blank {
    const char *name;
    const char *text; /* null is nothing */
};

/* Returns an embedded template with its blanks filled in. `blanks` ends with a null name. What is
 * filled in is not scanned again. */
struct str fill_blanks(struct arena *arena, const char *path, const struct blank *blanks);

#endif
