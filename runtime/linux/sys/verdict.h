/* Answers of the seccomp program that depend on the host. The compiler writes one of these where
 * the answer belongs, and the launch replaces it. Shared with the compiler. */
#ifndef POSTERN_VERDICT_H
#define POSTERN_VERDICT_H

/* Left in place, a verdict reads as SECCOMP_RET_KILL_PROCESS. */
#define VERDICT_MARK 0x80000000U

enum verdict {
    VERDICT_BROKER,          /* always the broker's to decide */
    VERDICT_METADATA,        /* the broker, else denied, unless the policy does without */
    VERDICT_TRUNCATE,        /* Landlock 3, else the broker */
    VERDICT_TRUNCATING_READ, /* Landlock 3, else denied */
    VERDICT_SIGNAL,          /* Landlock 6, else the broker */
    VERDICT_OWNER_SIGNAL,    /* Landlock 6, else denied */
    VERDICT_PIDFD_SIGNAL,    /* Landlock 6, else absent */
    VERDICT_UNIX_SOCKET,     /* Landlock 9, else denied */
    VERDICT_LISTEN,          /* the broker, where ports are enforced */
    VERDICT_GET_ATTRIBUTE,   /* the broker, else the file has no such attribute */
    VERDICT_LIST_ATTRIBUTES, /* the broker, else the file has none */
    VERDICT_JOIN_GROUP,      /* the broker, else denied */
    VERDICT_SET_FOREGROUND,  /* the broker, else the terminal has no job control */
    VERDICT_GET_FOREGROUND,  /* allowed where it can be set: this is how shells find out */
    VERDICT_COUNT
};

#endif
