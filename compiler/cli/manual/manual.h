/* The parts of the man pages, completions and editor support that come from the tables. They fill
 * the blanks of templates/manual/ when Postern is built, and are no part of `postern`. */
#ifndef POSTERN_MANUAL_H
#define POSTERN_MANUAL_H

#include "compiler/base/buffer.h"

void roff_commands(struct buffer *out);
void roff_flags(struct buffer *out);
void roff_keys(struct buffer *out);
void roff_presets(struct buffer *out);

void command_names(struct buffer *out);
void bash_cases(struct buffer *out);
void zsh_commands(struct buffer *out);
void zsh_cases(struct buffer *out);
void fish_rules(struct buffer *out);

void vim_rules(struct buffer *out);

#endif
