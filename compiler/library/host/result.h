#ifndef POSTERN_LIBRARY_RESULT_H
#define POSTERN_LIBRARY_RESULT_H

#include "compiler/library/host/helper.h"

/* Fills a zeroed result from all that has come from a helper, and takes its output over. Returns 0,
 * or ENOMEM and leaves it zeroed. */
int make_result(struct helper *helper, struct postern_result *result);

/* Gives a helper with no process the compiler's answer as its own and, if `shows`, what
 * `postern run` would have printed. Returns 0 or ENOMEM. */
int adopt_answer(struct helper *helper, struct messages answer, bool shows);

#endif
