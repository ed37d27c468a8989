/* Text with {1}, {2}... in it. Shared with the compiler. */
#ifndef POSTERN_TEMPLATE_H
#define POSTERN_TEMPLATE_H

#include "runtime/admit/anchors.h"

/* Such text is pieces, each some literal text and then perhaps a placeholder. */
struct piece {
    const char *literal;
    size_t number; /* of the caller's argument, from 1; 0 for none */
};

/* Returns the next piece, with {scratch} expanded if the anchors have one, and moves past it. */
struct piece next_piece(const struct anchors *anchors, const char **cursor);

#endif
