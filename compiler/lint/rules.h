/* The rules that look at a merged policy. They read no file, so they say the same on every host. */
#ifndef POSTERN_LINT_RULES_H
#define POSTERN_LINT_RULES_H

#include "compiler/policy/reading.h"
#include "runtime/base/path_map.h"

/* Errors: settings that no launch could honour, and slips that would leave something open. */
void check_conflicts(struct reading *reading);
void check_choices(struct reading *reading);
void check_placeholders(struct reading *reading);
void refuse_lookalikes(struct reading *reading);

/* Warnings and notes: slips of the pen, lines that do nothing, and risks. */
void check_lookalikes(struct reading *reading);
void check_slips(struct reading *reading);
void check_effects(struct reading *reading);
void check_hazards(struct reading *reading);
void check_hosts(struct reading *reading);
void check_patterns(struct reading *reading);
void check_environment(struct reading *reading);
void check_grants(struct reading *reading);

/* Part of check_grants, which has the map of the policy's written paths. */
void check_namespaces(struct reading *reading, const struct path_map *map);

/* Part of check_hazards. */
void check_escapes(struct reading *reading);

/* Returns a program's name without its directory, ending or version. */
struct str plain_program_name(struct str program);

/* Whether any of these arguments is no option. */
bool fixes_an_operand(const struct values *fixed);

/* Takes in the `# postern: allow` comments. It must come before the first `advise`. */
void read_allowances(struct reading *reading);

/* Adds a warning or a note, unless it is allowed or its place is in a preset. */
PRINTF_LIKE(5)
void advise(struct reading *reading, enum code code, struct place place, const char *help,
            const char *format, ...);

/* Whether all of the policy is known, so that the lack of a key means something. */
bool is_complete(const struct reading *reading);

/* Returns the place of a diagnostic about the policy as a whole. */
struct place whole_policy(const struct reading *reading);

/* Whether a value's text holds `part`; stores its place. */
bool find_in_value(const struct value *value, const char *part, struct place *place);

/* The same for `{scratch}` in a policy that has no scratch directory. */
bool names_missing_scratch(const struct reading *reading, const struct value *value,
                           struct place *place);

/* Whether a word is a path that `args.under` must admit. */
bool word_uses_under(const struct word *word);

/* Whether `allow`, `match` and their like admit anything: there is no form, or one with `...`. */
bool has_free_arguments(const struct policy *policy);

#endif
