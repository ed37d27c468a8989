/* The one table of keys. It drives parsing, merging, the canonical form, the reference, `diff`, and
 * the lowering of plain keys. */
#ifndef POSTERN_POLICY_KEYS_H
#define POSTERN_POLICY_KEYS_H

#include "compiler/policy/policy.h"

enum value_kind {
    VALUE_TEXT,       /* anything but nothing */
    VALUE_ARGUMENT,   /* anything */
    VALUE_PATH,       /* one that must exist or can be made */
    VALUE_GRANT,      /* a path that may be optional */
    VALUE_NUMBER,     /* from `least` to `most` */
    VALUE_SIZE,       /* bytes, or a number with K, M, G or T */
    VALUE_OCTAL,      /* permission bits */
    VALUE_BOOLEAN,    /* true or false, in any spelling */
    VALUE_WORD,       /* one of `words` */
    VALUE_OUTLET,     /* one of `words`, or a path */
    VALUE_DIGEST,     /* SHA-256 in hex */
    VALUE_USER,       /* a name, or uid:gid */
    VALUE_HOST,       /* a name, a wildcard, an address or a range, and a port */
    VALUE_VARIABLE,   /* a variable's name */
    VALUE_VARIABLES,  /* a name that may have wildcards */
    VALUE_ASSIGNMENT, /* KEY=VALUE */
    VALUE_PATTERN,    /* for one argument */
    VALUE_PATTERNS,   /* one for each of several arguments */
    VALUE_FORM        /* the same with placeholders, or none */
};

enum merge_rule {
    MERGE_SCALAR,      /* the last one wins */
    MERGE_STICKY,      /* the same, but between includes the value `sticky` wins */
    MERGE_UNION,       /* this and the following are lists */
    MERGE_CONCATENATE, /* repeats are kept */
    MERGE_REPLACE,     /* the last file that sets the key replaces the others */
    MERGE_BY_NAME,     /* of two assignments to one name, the later wins */
    MERGE_INCLUDE,     /* these two name other sources, and have no field */
    MERGE_PRESET
};

/* Which changes of a key `diff` counts as allowing more. */
enum widening {
    WIDENS_IF_CHANGED, /* what a row gets if it does not say */
    WIDENS_NEVER,
    WIDENS_IF_RAISED,  /* unset counts as the highest, and true as higher than false */
    WIDENS_IF_LOWERED, /* unset counts as zero */
    WIDENS_IF_ADDED,   /* by each new entry of a list; this and the next two need a `verb` */
    WIDENS_IF_ADDED_OR_DROPPED,
    WIDENS_IF_PORT_OPENED,
    WIDENS_IF_CHOICE_GROWS, /* a list of what is acceptable, where none means anything */

    /* Each of these has a meaning of its own. */
    WIDENS_AS_TIMEOUT,
    WIDENS_AS_SCRATCH,
    WIDENS_AS_UMASK,
    WIDENS_AS_SEARCH,
    WIDENS_AS_NETWORK,
    WIDENS_AS_NAMESPACES,
    WIDENS_AS_RECEIPT,
    WIDENS_AS_REDACTION,

    /* The keys that share one of these have their meaning only together. */
    WIDENS_WITH_ARGUMENTS,
    WIDENS_WITH_VARIABLES,
    WIDENS_WITH_PROGRAM_PLACES,
    WIDENS_WITH_FILES,
    WIDENS_WITH_HOSTS,
    WIDENING_COUNT
};

/* The types of the order's fields into which a key can be copied as it is. */
enum field_type {
    FIELD_NONE,    /* the key is not plain, and compiler/lower/lower.c works out what it means */
    FIELD_BOOLEAN, /* this and the next three take a scalar's number */
    FIELD_NUMBER_32,
    FIELD_NUMBER_64,
    FIELD_SETTING,
    FIELD_STRING,
    FIELD_NUMBERS, /* this and the following take a list */
    FIELD_LIST,
    FIELD_TABLE
};

struct order_field {
    enum field_type type;
    size_t offset; /* in struct order */
};

struct key {
    const char *section; /* "" at the top of a file */
    const char *name;
    enum value_kind kind;
    enum merge_rule merge;
    size_t offset;           /* of its field in struct policy */
    struct order_field into; /* the field of the order that a plain key becomes */
    enum widening widens;
    const char *verb;         /* for `diff`: what an entry allows, as in "keeps descriptor" */
    const char *fallback;     /* the default, in normal form; or null */
    const char *otherwise;    /* the default in words, where `fallback` cannot say it */
    const char *const *words; /* ends with a null */
    uint64_t least, most;
    uint64_t sticky;
    bool is_always_shown;      /* the canonical form has it even at its default */
    bool fails_closed;         /* a mistyped value admits less, so a lookalike is no error */
    bool takes_wildcards;      /* a typed path may be a pattern */
    bool takes_arguments;      /* `{1}` is the caller's first argument */
    int code;                  /* the diagnostic for a bad value, where it has its own */
    const char *help;          /* sentences, with `code` in backquotes */
    const char *wrong, *right; /* lines that follow the section's header */
};

/* At least policy_key_count. */
#define KEY_LIMIT 96

extern const struct key policy_keys[];
extern const size_t policy_key_count;

/* Loops `key` over the table, in which the keys of a section are neighbours. */
#define FOR_EACH_KEY(key) \
    for (const struct key *key = policy_keys; key < policy_keys + policy_key_count; key++)

/* Returns the first key of a section, or null. */
const struct key *section_find(struct str section);

/* Returns the key with this name in the section whose first key is `first`, or null. */
const struct key *key_find_in(const struct key *first, struct str name);

/* Returns the key of a field of `policy`. */
const struct key *field_key(const struct policy *policy, const void *field);

/* Returns the key called `section.name`, or `name` at the top, in any case; or null. */
const struct key *key_find_dotted(struct str dotted);

/* Returns `section.name`, or `name` at the top. */
const char *key_dotted(struct arena *arena, const struct key *key);

/* Whether it takes many values. */
bool key_is_list(const struct key *key);

/* Returns the field of a key that is not a list. */
const struct value *key_scalar(const struct key *key, const struct policy *policy);

/* Returns a list's entries, or a scalar's value if it has one. `include` and `preset` have none. */
struct values key_values(const struct key *key, const struct policy *policy);

/* Returns the field of a key, to change it: a `struct values` for a list, else a `struct value`. */
void *key_field(const struct key *key, struct policy *policy);

/* Returns the value of a scalar that is not set. `confined` decides that of two keys. */
struct value key_default(const struct key *key, bool confined);

#endif
