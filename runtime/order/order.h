/* An order is a policy after compilation: all that a launch needs, as constant data.
 * Zero is the strictest value of each field that grants something. */
#ifndef POSTERN_ORDER_H
#define POSTERN_ORDER_H

#include <stdbool.h>
#include <stdint.h>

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

/* A deterministic automaton on bytes. State 0 is dead and state 1 starts. A byte leads to
 * next[state * class_count + classes[byte]]. With no tables it matches nothing. */
struct automaton {
    const uint8_t *classes;
    const uint16_t *next;
    const uint8_t *accepting;
    uint32_t class_count;
    uint32_t state_count;
};

enum word_kind { WORD_PATTERN, WORD_PATH, WORD_READ, WORD_WRITE, WORD_REST };

/* One argument of a form or an option. */
struct word {
    enum word_kind kind;
    struct automaton pattern;
    const char *prefix;    /* literal text before a path, or null */
    const char *directory; /* the DIR of {path:DIR}; null means args.under */
};

struct form {
    const struct word *words;
    uint32_t count;
};

struct forms {
    const struct form *items;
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
    GUARANTEE_PROCESSES = 1 << 9
};
#define GUARANTEE_COUNT 10
#define GUARANTEE_NAMES                                                                     \
    "tree", "network", "files", "metadata", "sockets", "signals", "syscalls", "carve_outs", \
        "tmpfs", "processes"

/* What going without each guarantee means, in the same order. Each reads well after "then ". */
#define GUARANTEE_LOSSES                                                                   \
    "descendants of the program may outlive the run", "the program has the whole network", \
        "the program may read and write every file that its user can",                     \
        "the program may change modes, owners and times outside its write grants",         \
        "the program may connect to other processes' Unix sockets",                        \
        "the program may signal and trace its user's other processes",                     \
        "the program may make privileged and dangerous system calls",                      \
        "hidden and read-only paths are as open as the grant above them",                  \
        "the tmpfs directories are not replaced by private ones",                          \
        "the program sees other processes and their arguments"

enum net_mode { NET_NONE, NET_LOOPBACK, NET_PORTS, NET_ALLOW };
#define NET_MODE_NAMES "none", "loopback", "ports", "allow"

enum namespace_use { NAMESPACES_AUTO, NAMESPACES_ALWAYS, NAMESPACES_NEVER };
enum receipt_to { RECEIPT_STDERR, RECEIPT_FAILURE, RECEIPT_NONE, RECEIPT_FILE };

/* A number that is inherited from the caller unless `set`. */
struct setting {
    bool set;
    uint64_t value;
};

/* The stages that only some policies need, and when each is needed. An order names those that it
 * needs and leaves the others null, so that the linker drops their code. */
#define STAGES(X)                                                          \
    X(read_ssh_command) /* args.from = ssh */                              \
    X(admit_patterns)   /* args.match, option, under, form, deny or max */ \
    X(fill_template)    /* args.template */                                \
    X(search_listed)    /* path.search */                                  \
    X(check_roots)      /* path.root or path.deny */                       \
    X(check_pin)        /* exec.sha256, or a pinned lock */                \
    X(find_user)        /* exec.user */                                    \
    X(take_lock)        /* exec.lock */                                    \
    X(name_scratch)     /* these two: exec.scratch */                      \
    X(create_scratch)                                                      \
    X(record_context) /* receipt.record */                                 \
    X(record_inputs)  /* receipt.inputs */                                 \
    X(record_outputs) /* receipt.outputs */                                \
    X(log_start)      /* these two: receipt.log */                         \
    X(log_end)                                                             \
    X(grant_policy) /* these two: confined */                              \
    X(grant_run)                                                           \
    X(os_plan_process) /* exec.user, exec.umask or [limits] */             \
    X(os_plan_sandbox) /* confined, loopback, ports, hide_processes or namespaces = always */

struct launch;
typedef void launch_stage(struct launch *launch);
#define DECLARE_STAGE(name) launch_stage name;
STAGES(DECLARE_STAGE)

struct stages {
#define STAGE_MEMBER(name) launch_stage *name;
    STAGES(STAGE_MEMBER)
};

/* A string is null where its key is not set. Paths are as the policy wrote them: `~`, {scratch},
 * {prefix}, relative paths and the `-` of an optional grant are interpreted at launch. */
struct order {
    const char *name;
    const char *policy_sha256; /* 64 hex digits */
    const char *canonical;     /* for the tools that read a launcher's file; a launch ignores it */
    const char *info;          /* what --postern-info prints: no env.set value */
    struct stages stages;

    const char *program;
    const char *workdir;
    uint64_t timeout_ms;
    uint64_t grace_ms;
    bool keep_leftovers;
    struct numbers keep_fd;
    struct list sha256;        /* lower-case hex; the program must have one of these digests... */
    const char *locked_sha256; /* ...and this one, from the lock */
    const char *lock;
    uint64_t lock_wait_ms;
    const char *user;
    struct setting umask;
    uint32_t refusal_code; /* 0: by cause */

    struct list fixed;
    struct table allow;
    bool allow_extra;
    struct automaton match; /* the union of args.match */
    struct automaton deny;  /* the union of args.deny */
    struct forms options;
    struct list under;
    struct forms forms;
    struct list template;
    struct setting max;
    const char *admitted; /* ends a refusal's line, such as "allowed: -n, -e" */

    bool inherit_environment;
    struct names pass;
    struct names remove;
    struct list set; /* KEY=VALUE, each key once */

    struct list roots;
    struct list denied_roots;
    struct list search;

    enum net_mode net_mode;
    struct numbers connect_ports;
    struct numbers bind_ports;

    bool confined;
    struct list readable;  /* read grants that never carve out: presets, flags, Cordon JSON */
    struct list read_only; /* read grants that stay read-only beneath a write grant */
    struct list read_write;
    struct list tmpfs;
    struct list hide;
    struct list sockets;

    struct setting memory, file_size, cpu_seconds, open_files;

    uint32_t needed;  /* guarantees; a launch adds carve_outs where read_only turns out to be one */
    uint32_t without; /* guarantees that may be missing */
    enum namespace_use namespaces;
    bool hide_processes;
    bool new_session;
    struct filter filter; /* Linux */
    const char *profile;  /* macOS */

    enum receipt_to receipt_to;
    const char *receipt_path;
    bool receipt_is_fixed; /* POSTERN_RECEIPT is ignored: receipt.to is set, or args.from = ssh */
    const char *log;
    bool log_unsynced;
    bool records_optional;
    struct automaton redact;
    struct list record;
    struct list inputs;
    struct list outputs;
};

/* The order of a built launcher, defined by its order.c. */
extern const struct order postern_order;

#endif
