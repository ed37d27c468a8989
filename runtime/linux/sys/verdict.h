/* Answers of the seccomp program that depend on the host. The compiler writes one of these where
 * the answer belongs, and the launch replaces it. Shared with the compiler. */
#ifndef POSTERN_VERDICT_H
#define POSTERN_VERDICT_H

#include "runtime/linux/sys/socket_verdict.h"

/* Left in place, a verdict reads as SECCOMP_RET_KILL_PROCESS. */
#define VERDICT_MARK 0x80000000U

/* The launch puts the program's ids where a comparison has one of these. */
#define OWN_USER_MARK 0xfffffff0U
#define OWN_GROUP_MARK 0xfffffff1U

/* The calls on files that a launch may have to send to the broker. Where a test of bits has
 * TRAP_MARK and some of these, the launch puts a jump that is taken if it traps any of them. */
#define TRAP_MARK 0xffffff00U
enum file_trap {
    TRAP_CHANGES = 1 << 0, /* all that make, write, move or remove a file, or change its status */
    TRAP_READS = 1 << 1,   /* every other open, unless it has O_PATH */
    TRAP_PLAIN_READS = 1 << 2, /* only those with the flags of fopen */
    TRAP_CONTENTS = 1 << 3,    /* execve, and reading extended attributes by path */
    TRAP_LOOKS = 1 << 4,       /* stat and access by path */
    TRAP_LISTINGS = 1 << 5,    /* getdents */
    TRAP_LANDLOCK = 1 << 6,    /* its calls give ENOSYS, since the broker would bypass it */
    TRAP_FILE_READS = 1 << 7   /* as TRAP_READS, but not with O_DIRECTORY */
};

#define TRAP_ANY_OPEN (TRAP_CHANGES | TRAP_READS | TRAP_FILE_READS | TRAP_PLAIN_READS)

/* A launcher passes this to prctl in an unused argument, so that it is not taken for a program. */
#define LAUNCHER_MARK 0x706f7374

/* In groups, each of which has its function in confine/answers.c. */
enum verdict {
    VERDICT_BROKER, /* always the broker's to decide */

    VERDICT_METADATA,        /* read-only mounts, else the broker, else denied unless excused */
    VERDICT_OTHER_USER,      /* the same for giving a file away, but denied in a user namespace */
    VERDICT_OTHER_GROUP,     /* likewise, unless the broker can serve a caller with more groups */
    VERDICT_TRUNCATE,        /* Landlock 3 or read-only mounts, else the broker */
    VERDICT_TRUNCATING_READ, /* Landlock 3 or read-only mounts, else denied */
    VERDICT_GET_ATTRIBUTE,   /* a new root, else the broker, else there is no such attribute */
    VERDICT_LIST_ATTRIBUTES, /* read-only mounts, else the broker, else the file has none */

    VERDICT_JOIN_GROUP,     /* a PID namespace, else the broker, else denied */
    VERDICT_SET_FOREGROUND, /* no terminal, else the broker, else there is no job control */
    VERDICT_GET_FOREGROUND, /* allowed where it can be set: this is how shells find out */

    VERDICT_SIGNAL,       /* Landlock 6 or a PID namespace, else the broker */
    VERDICT_SET_OWNER,    /* likewise */
    VERDICT_GROUP_SIGNAL, /* to its own group, which may reach out of a PID namespace */
    VERDICT_FIRST_SIGNAL, /* to process 1, which there is the supervisor */
    VERDICT_SCHEDULE,     /* a PID namespace, else the broker */
    VERDICT_LIMITS, /* the broker, else a PID namespace in which the supervisor has no thread */
    VERDICT_OWNER_SIGNAL,  /* Landlock 6 or a PID namespace, else denied */
    VERDICT_PIDFD_SIGNAL,  /* Landlock 6, else absent */
    VERDICT_ASYNC,         /* Landlock 6 or no terminal, else the broker, else denied */
    VERDICT_ASYNC_CONTROL, /* the same, but without the broker it succeeds and does nothing */
    VERDICT_SHARED_TABLE,  /* the broker, where that answers VERDICT_ASYNC */

    VERDICT_UNDUMPABLE,   /* it does nothing where it would lock the broker out */
    VERDICT_PRIVATE_FILE, /* a mount namespace, else the broker */
    VERDICT_UNNAMED_FILE, /* the broker, else it is left to the grants */
    VERDICT_THREAD_NAME,  /* likewise */
    VERDICT_MOVE,     /* the broker, where write grants are mounts that must link to each other */
    VERDICT_LINK,     /* the broker, if it answers either VERDICT_MOVE or VERDICT_PRIVATE_FILE */
    VERDICT_SYSTEM_V, /* an IPC namespace, else the broker, else absent */

    SOCKET_VERDICTS
};

#endif
