/* Answers of the seccomp program that depend on the host. The compiler writes one of these where
 * the answer belongs, and the launch replaces it. Shared with the compiler. */
#ifndef POSTERN_VERDICT_H
#define POSTERN_VERDICT_H

#include "runtime/linux/sys/socket_verdict.h"

/* Left in place, a verdict reads as SECCOMP_RET_KILL_PROCESS. */
#define VERDICT_MARK 0x80000000U

/* A launcher passes this to prctl in an unused argument, so that it is not taken for a program. */
#define LAUNCHER_MARK 0x706f7374

enum verdict {
    VERDICT_BROKER,          /* always the broker's to decide */
    VERDICT_METADATA,        /* the broker, else denied, unless the policy does without */
    VERDICT_TRUNCATE,        /* Landlock 3, else the broker */
    VERDICT_TRUNCATING_READ, /* Landlock 3, else denied */
    VERDICT_SIGNAL,          /* Landlock 6, else the broker */
    VERDICT_OWNER_SIGNAL,    /* Landlock 6, else denied */
    VERDICT_PIDFD_SIGNAL,    /* Landlock 6, else absent */
    VERDICT_GET_ATTRIBUTE,   /* the broker, else the file has no such attribute */
    VERDICT_LIST_ATTRIBUTES, /* the broker, else the file has none */
    VERDICT_JOIN_GROUP,      /* the broker, else denied */
    VERDICT_SET_FOREGROUND,  /* the broker, else the terminal has no job control */
    VERDICT_GET_FOREGROUND,  /* allowed where it can be set: this is how shells find out */
    VERDICT_SET_OWNER,       /* Landlock 6 or a PID namespace, else the broker */
    VERDICT_ASYNC,           /* Landlock 6 or no terminal, else the broker, else denied */
    VERDICT_ASYNC_CONTROL,   /* the same, but without the broker it succeeds and does nothing */
    VERDICT_SHARED_TABLE,    /* the broker, where that answers VERDICT_ASYNC */
    VERDICT_UNDUMPABLE,      /* it does nothing where it would lock the broker out */
    VERDICT_PRIVATE_FILE,    /* a mount namespace, else the broker */
    VERDICT_UNNAMED_FILE,    /* the broker, else it is left to the grants */
    VERDICT_SYSTEM_V,        /* an IPC namespace, else the broker, else absent */
    SOCKET_VERDICTS
};

#endif
