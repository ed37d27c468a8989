/* Landlock takes other rights for a file than for a directory. A launch need not find out which a
 * path is, where every host has a file there. */
#ifndef POSTERN_STANDARD_FILES_H
#define POSTERN_STANDARD_FILES_H

#include "compiler/policy/policy.h"

/* Returns the policy's optional grants that name such a file, without their `-`. */
struct table lower_standard_files(struct arena *arena, const struct policy *policy);

#endif
