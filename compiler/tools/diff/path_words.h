/* Which paths the path words of forms and options admit, as pseudo paths. */
#ifndef POSTERN_DIFF_PATH_WORDS_H
#define POSTERN_DIFF_PATH_WORDS_H

#include "compiler/automata/witness.h"
#include "compiler/tools/diff/grammar.h"

struct slot_list {
    ARRAY_OF(const struct slot *);
};

/* Whether a slot of a path admits this one. */
bool slot_admits_path(const struct slot *slot, const char *path);

/* Adds a path that `slot` admits for each way in which the rivals, all slots of paths, can answer.
 * Where none has a wildcard, each stands for all beneath it too. Returns false if the budget ran
 * out. */
bool add_path_examples(struct arena *arena, struct budget *budget, const struct slot *slot,
                       const struct slot_list *rivals, struct strs *paths);

/* Whether on some host one path fits both slots. */
bool may_share_a_path(struct arena *arena, const struct slot *one, const struct slot *other);

/* Notes where the wildcards of an SSH command now find names. */
void compare_wildcards(const struct comparison *comparison, const struct grammar *from,
                       const struct grammar *to);

#endif
