/* A policy after merging: one field for each key, each value with the place that gave it. */
#ifndef POSTERN_POLICY_POLICY_H
#define POSTERN_POLICY_POLICY_H

#include "compiler/syntax/source.h"
#include "runtime/order/order.h"

/* A scalar, or one entry of a list. A scalar that is not set holds its default. */
struct value {
    struct str text;    /* normalised, and followed by a NUL; `ptr` is null if there is no value */
    uint64_t number;    /* of a number, size or boolean; the index of a word */
    struct place place; /* nowhere if not set */
    struct path_pattern *pattern; /* null unless the text is a path whose wildcards count */
};

/* In merged order. Only args.fixed and args.template can hold an entry twice. */
struct values {
    ARRAY_OF(struct value);
};

enum leftovers { LEFTOVERS_KILL, LEFTOVERS_KEEP };
enum arguments_from { FROM_ARGV, FROM_SSH };
enum env_mode { ENV_CLEAN, ENV_INHERIT };

/* The patterns of a valid policy, compiled once while it was checked. */
struct policy_automata {
    struct automaton match, deny, redact; /* each the union of its key's entries */
    struct automaton pass, remove;        /* of the names that have a `*`, in their own case */
    struct forms options, forms;          /* one for each entry of args.option and args.form */
    struct path_patterns paths;           /* those of fs.read_only, and then of fs.hide */
};

/* Paths are as written, with the `-` of an optional one. Includes and presets, `base` too, are
 * already merged in. */
struct policy {
    struct value name;
    struct {
        struct value program, timeout_ms, grace_ms, workdir;
        struct value leftovers; /* enum leftovers */
        struct values choice, keep_fd;
        struct value scratch, noexec;
        struct values sha256; /* lower case */
        struct value lock, lock_wait_ms, user, umask, refusal_code;
    } exec;
    struct {
        struct values fixed, allow;
        struct value allow_extra;
        struct values match, option, under, form, template, deny;
        struct value max;
        struct value from; /* enum arguments_from */
    } args;
    struct {
        struct value mode; /* enum env_mode */
        struct values pass, remove;
        struct values set; /* KEY=VALUE, each key once */
    } env;
    struct {
        struct values root, deny, search;
    } path;
    struct {
        struct value mode;  /* enum net_mode */
        struct values host; /* as host_rule.h spells them; empty in any mode but NET_HOSTS */
        struct values connect, bind;
    } net;
    struct {
        struct values readable; /* read grants that never carve out */
        struct values read_only, read_write, tmpfs, hide, socket;
        struct value base;
    } fs;
    struct {
        struct value memory, file_size, cpu_seconds, open_files, processes, total_memory;
    } limits;
    struct {
        struct values without;   /* each number is the index of a bit of enum guarantee */
        struct value namespaces; /* enum namespace_use */
        struct value hide_processes, new_session;
    } sandbox;
    struct {
        struct value to; /* enum receipt_to; with RECEIPT_FILE the text is the path */
        struct value log, sync, required;
        struct values redact, record, inputs, outputs;
    } receipt;

    bool confined;
    struct policy_automata automata;
};

/* Whether a file or a flag gave this scalar. */
static inline bool is_set(const struct value *value)
{
    return value->place.source != NULL;
}

/* Returns what tells an entry of a list from the others. A pattern is counted with its NUL, so that
 * it differs from the path that is spelt like it. */
static inline struct str distinct_text(struct str text, const struct path_pattern *pattern)
{
    return (struct str){text.ptr, text.len + (pattern != NULL)};
}

/* Returns sandbox.without as a mask of enum guarantee. */
static inline uint32_t excused_guarantees(const struct policy *policy)
{
    uint32_t excused = 0;
    for (size_t i = 0; i < policy->sandbox.without.count; i++)
        excused |= 1U << policy->sandbox.without.items[i].number;
    return excused;
}

#endif
