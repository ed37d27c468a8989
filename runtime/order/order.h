/* An order is a policy after compilation: all that a launch needs, as constant data.
 * A field that is zero is left out of an emitted order. Zero is not always strict: it also means no
 * timeout, no limit, and not confined. */
#ifndef POSTERN_ORDER_H
#define POSTERN_ORDER_H

#include "runtime/base/automaton.h"

/* `count` strings laid end to end, each with its NUL, so that none needs a relocation. */
struct list {
    const char *text;
    uint32_t count;
};

/* `count` distinct strings, laid out as in a list, and a hash table of 2 * count slots. A slot
 * holds 0, or 1 more than a string's offset in the text. */
struct table {
    const char *text;
    const uint32_t *slots;
    uint32_t count;
};

struct numbers {
    const uint32_t *items;
    uint32_t count;
};

enum word_kind { WORD_PATTERN, WORD_PATH, WORD_READ, WORD_WRITE, WORD_REST };

/* One argument of a form or an option. A form has at most one WORD_REST, which is its lone `...`.
 */
struct word {
    enum word_kind kind;
    bool repeats;             /* a path with `...` after it, which takes one argument or more */
    struct automaton pattern; /* with `glob`, it reads what follows `directory` and its slash */
    const char *prefix;       /* literal text before a path, or null */
    const char *directory;    /* the DIR of {path:DIR}, up to a wildcard; null means args.under */
    const char *glob;         /* all of DIR as it is written, if it has a wildcard; or null */
};

/* Whether a word takes a varying number of arguments. */
static inline bool word_stretches(const struct word *word)
{
    return word->repeats || word->kind == WORD_REST;
}

/* Whether, under args.from = ssh, wildcards are expanded to the names that a word admits. */
static inline bool word_expands(const struct word *word)
{
    return word->repeats && !word->prefix;
}

#define CHOICE_PLACEHOLDER "{choice}"

#define MOST_REPEATED_WORDS 16 /* in one form, besides a lone `...` */

struct form {
    const struct word *words;
    uint32_t count;
};

struct forms {
    const struct form *items;
    uint32_t count;
};

/* A pattern for Seatbelt. Each of these follows a directory and its slash, and may be empty. */
enum pattern_regex {
    REGEX_MATCH,     /* what the pattern covers, if it had no `!(...)` */
    REGEX_EXCEPTION, /* what that lets off */
    REGEX_NESTED,    /* what is covered all the same, since two of its names match */
    REGEX_PARENT,    /* the parents whose names it singles out */
    REGEX_DIRECTORY, /* the other parents, but for those of a `**` that floats */
    REGEX_COUNT
};
#define REGEX_SPECIALS "\\^$.|?*+()[]{}"

/* A line of fs.hide or fs.read_only that has a wildcard. */
struct path_pattern {
    const char *written;   /* the whole line, for messages */
    const char *directory; /* all before the first component with a wildcard; "." if nothing is */
    bool hides;
    struct automaton rest; /* minimal; it reads what follows the directory and its slash */
    struct list regexes;   /* on macOS, by enum pattern_regex */
    bool floats; /* on macOS: its first name is a `**`, so it fits beneath any directory */
};

struct path_patterns {
    const struct path_pattern *items;
    uint32_t count;
};

/* Variable names. On Windows both parts are in upper case. */
struct names {
    struct table exact;
    struct automaton wildcards;
};

/* A seccomp program, in the kernel's layout. */
struct instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

struct filter {
    const struct instruction *instructions;
    uint32_t count;
};

/* Sets of guarantees are masks of these. GUARANTEE_NAMES follows the order of the bits. */
enum guarantee {
    GUARANTEE_TREE = 1 << 0,
    GUARANTEE_NETWORK = 1 << 1,
    GUARANTEE_FILES = 1 << 2,
    GUARANTEE_METADATA = 1 << 3,
    GUARANTEE_SOCKETS = 1 << 4,
    GUARANTEE_SIGNALS = 1 << 5,
    GUARANTEE_SYSCALLS = 1 << 6,
    GUARANTEE_CARVE_OUTS = 1 << 7,
    GUARANTEE_TMPFS = 1 << 8,
    GUARANTEE_PROCESSES = 1 << 9,
    GUARANTEE_NOEXEC = 1 << 10,
    GUARANTEE_LIMITS = 1 << 11
};
#define GUARANTEE_COUNT 12
#define GUARANTEE_NAMES                                                                     \
    "tree", "network", "files", "metadata", "sockets", "signals", "syscalls", "carve_outs", \
        "tmpfs", "processes", "noexec", "limits"

/* What going without each guarantee means, in the same order. Each reads well after "then ". */
#define GUARANTEE_LOSSES(X)                                                      \
    X("descendants of the program may outlive the run")                          \
    X("the program has the whole network")                                       \
    X("the program may read and write every file that its user can")             \
    X("the program may change modes, owners and times outside its write grants") \
    X("the program may connect to other processes' Unix sockets")                \
    X("the program may signal and trace its user's other processes")             \
    X("the program may make privileged and dangerous system calls")              \
    X("hidden and read-only paths are as open as the grant above them")          \
    X("the tmpfs directories are not replaced by private ones")                  \
    X("the program sees other processes and their arguments")                    \
    X("the program may start others")                                            \
    X("the tree's processes and memory are unbounded")
#define AS_ELEMENT(text) text,
#define AS_LIST_ITEM(text) text "\0"

enum net_mode { NET_NONE, NET_LOOPBACK, NET_HOSTS, NET_PORTS, NET_ALLOW };
#define NET_MODE_NAMES "none", "loopback", "hosts", "ports", "allow"

static inline bool has_own_loopback(enum net_mode mode)
{
    return mode == NET_LOOPBACK || mode == NET_HOSTS;
}

/* Whether the program gets TCP sockets, but not the whole network. */
static inline bool judges_connections(enum net_mode mode)
{
    return mode != NET_NONE && mode != NET_ALLOW;
}

enum namespace_use { NAMESPACES_AUTO, NAMESPACES_ALWAYS, NAMESPACES_NEVER };
enum hiding { HIDING_NEVER, HIDING_IF_POSSIBLE, HIDING_ALWAYS };
enum receipt_to { RECEIPT_STDERR, RECEIPT_FAILURE, RECEIPT_NONE, RECEIPT_SYSLOG, RECEIPT_FILE };

/* A number that is inherited from the caller unless `set`. */
struct setting {
    bool set;
    uint64_t value;
};

/* The large parts of the runtime, each as X(type, name). An order points to those that it needs and
 * leaves the others null, so that the linker drops their code. The part of type T is named T. */
// clang-format off
#define PARTS(X)                                                                                   \
    X(pattern_part, patterns)      /* any key of [args] beyond fixed, allow and allow_extra */     \
    X(choice_part, choice)         /* exec.choice */                                               \
    X(wildcard_part, wildcards)    /* args.from = ssh, and a path that repeats */                  \
    X(grant_part, grants)          /* confined */                                                  \
    X(audit_part, audit)           /* a pin, receipt.log, inputs or outputs */                     \
    X(rotation_part, rotation)     /* receipt.log */                                               \
    X(syslog_part, syslog)         /* receipt.to = syslog */                                       \
    X(client_part, client)         /* args.from = ssh */                                           \
    X(argument_file_part, argument_files) /* receipt.inputs or outputs has a {1} */                \
    X(temporary_part, temporaries) /* confined, or exec.scratch */                                 \
    X(file_broker_part, file_broker) /* a carve-out may be, a tmpfs, or hide_processes = true */   \
    X(following_part, following)   /* a grant may be on one file */                                \
    X(hosts_part, hosts)           /* net.mode = hosts */                                          \
    X(noexec_part, noexec)         /* exec.noexec */                                               \
    X(limits_part, limits)         /* limits.processes or total_memory */                          \
    X(sandbox_part, sandbox)       /* confined, a limited network, hide_processes or namespaces */
// clang-format on

#define DECLARE_PART(type, name) extern const struct type type;
PARTS(DECLARE_PART)

struct parts {
#define PART_MEMBER(type, name) const struct type *name;
    PARTS(PART_MEMBER)
};

/* The fields of an order, each as X(type, name). The structure and the code that writes it as C
 * both come from this list, so a launcher has every field that `postern run` has.
 *
 * A string is null where its key is not set. Paths are as the policy wrote them: `~`, {scratch},
 * {prefix}, relative paths and the `-` of an optional grant are interpreted at launch. */
// clang-format off
#define ORDER_FIELDS(X)                                                                            \
    X(const char *, name)                                                                          \
    X(const char *, policy_sha256) /* 64 hex digits */                                             \
                                                                                                   \
    X(const char *, program)                                                                       \
    X(struct list, choices)                                                                        \
    X(const char *, workdir)                                                                       \
    X(uint64_t, timeout_ms)        /* 0 means no limit */                                          \
    X(uint64_t, grace_ms)                                                                          \
    X(bool, keep_leftovers)                                                                        \
    X(struct numbers, keep_fd)                                                                     \
    X(bool, scratch)                                                                               \
    X(struct list, sha256)         /* lower-case hex; the program must have one of these */        \
    X(const char *, locked_sha256) /* the lock's pin: a digest, or CHOICE=DIGEST for each, spaced */\
    X(const char *, lock)                                                                          \
    X(uint64_t, lock_wait_ms)                                                                      \
    X(const char *, user)                                                                          \
    X(struct setting, umask)                                                                       \
    X(bool, noexec)                                                                                \
    X(uint32_t, refusal_code)      /* 0 means a code for each cause */                             \
                                                                                                   \
    X(struct list, fixed)                                                                          \
    X(struct table, allow)                                                                         \
    X(bool, allow_extra)                                                                           \
    X(struct automaton, match)     /* the union of args.match */                                   \
    X(struct automaton, deny)      /* the union of args.deny */                                    \
    X(struct forms, options)                                                                       \
    X(struct list, under)                                                                          \
    X(struct forms, forms)                                                                         \
    X(struct list, template)                                                                       \
    X(struct setting, max)                                                                         \
    X(bool, from_ssh)                                                                              \
    X(const char *, admitted)      /* ends a refusal's line, such as "allowed: -n, -e" */          \
    X(struct list, usages)         /* its parts, if there are several forms: see usage.h */        \
                                                                                                   \
    X(bool, inherit_environment)                                                                   \
    X(struct names, pass)                                                                          \
    X(struct names, remove)                                                                        \
    X(struct list, set)            /* KEY=VALUE, each key once */                                  \
                                                                                                   \
    X(struct list, roots)                                                                          \
    X(struct list, denied_roots)                                                                   \
    X(struct list, search)                                                                         \
                                                                                                   \
    X(enum net_mode, net_mode)                                                                     \
    X(struct numbers, connect_ports)                                                               \
    X(struct numbers, bind_ports)                                                                  \
    X(struct list, hosts)          /* as host_rule.h has them */                                   \
                                                                                                   \
    X(bool, confined)                                                                              \
    X(struct list, readable)       /* read grants that never carve out, as those of presets */     \
    X(struct list, read_only)      /* read grants that stay read-only beneath a write grant */     \
    X(struct list, read_write)                                                                     \
    X(struct list, tmpfs)                                                                          \
    X(struct list, hide)                                                                           \
    X(struct path_patterns, path_patterns) /* lines with wildcards, which those lists leave out */ \
    X(struct list, sockets)                                                                        \
    X(struct table, files)         /* those of the paths above that are files on every host */     \
                                                                                                   \
    X(struct setting, memory)                                                                      \
    X(struct setting, file_size)                                                                   \
    X(struct setting, cpu_seconds)                                                                 \
    X(struct setting, open_files)                                                                  \
    X(struct setting, processes)   /* this and the next bound the whole tree */                    \
    X(struct setting, total_memory)                                                                \
                                                                                                   \
    X(uint32_t, needed)            /* guarantees; a launch adds carve_outs if a read_only is one */\
    X(uint32_t, without)           /* guarantees that may be missing */                            \
    X(enum namespace_use, namespaces)                                                              \
    X(enum hiding, hide_processes)                                                                 \
    X(bool, new_session)                                                                           \
    X(struct filter, filter)       /* on Linux */                                                  \
    X(const char *, profile)       /* on macOS */                                                  \
                                                                                                   \
    X(enum receipt_to, receipt_to)                                                                 \
    X(const char *, receipt_path)                                                                  \
    X(bool, receipt_is_fixed)      /* ignore POSTERN_RECEIPT: receipt.to is set, or from = ssh */  \
    X(const char *, log)                                                                           \
    X(bool, log_unsynced)                                                                          \
    X(bool, records_optional)                                                                      \
    X(struct automaton, redact)                                                                    \
    X(struct list, record)                                                                         \
    X(struct list, inputs)                                                                         \
    X(struct list, outputs)                                                                        \
                                                                                                   \
    X(const char *, info)          /* what --postern-info prints, which has no value of env.set */ \
    X(const char *, canonical)     /* for the tools that read a launcher's file */
// clang-format on

struct order {
    struct parts parts;
#define ORDER_MEMBER(type, name) type name;
    ORDER_FIELDS(ORDER_MEMBER)
};

/* Returns how a launcher exits when it fails or refuses with this code. */
static inline uint32_t exit_code_of_refusal(const struct order *order, uint32_t code)
{
    return order->refusal_code ? order->refusal_code : code;
}

/* The order of a built launcher, defined by its order.c. */
extern const struct order postern_order;

#endif
