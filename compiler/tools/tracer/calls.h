/* From system calls to actions. */
#ifndef POSTERN_TRACE_CALLS_H
#define POSTERN_TRACE_CALLS_H

#include "compiler/lower/call_rules.h"
#include "compiler/tools/tracer/tracee.h"

#include <linux/audit.h>
#include <sched.h>

#ifdef __aarch64__
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#define NATIVE_NUMBERS ARCHITECTURE_AARCH64
#else
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#define NATIVE_NUMBERS ARCHITECTURE_X86_64
#endif

#define NAMESPACE_FLAGS                                                                           \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | \
     CLONE_NEWNET)

/* No call that a policy judges has this number or a higher one. */
enum { CALL_NUMBERS = 512 };

struct traced_call {
    uint64_t number;
    uint64_t arguments[6];
    bool is_creating;       /* it opens, or renames to, a file that did not exist */
    uint64_t spoiled_slash; /* see hide_name_service */
};

/* Returns the call's row in the table of system calls. One that has none gets a row with RULE_NONE
 * and USE_OTHER. */
const struct call_rule *row_of_call(uint64_t number);

/* Whether a call can succeed only if a policy allows it. */
bool needs_permission(unsigned number);

/* The opening of a file. */
struct opening {
    const char *path; /* null if it needs no grant, or cannot be known */
    int flags;
    bool is_creating;
};

/* Whether the call looks at a file or opens it to read, as most of those that stop do. The tracer
 * can tell how that will end, so report_assumed takes the place of a second stop; the thread need
 * not wait. */
bool only_reads(const struct tracee *tracee, const struct traced_call *call,
                struct opening *opening);
void report_assumed(const struct tracee *tracee, struct opening opening);

/* Notes what the call is about to change; returns whether report_call should follow. */
bool begin_call(const struct tracee *tracee, struct traced_call *call);

/* Reports a call that has just returned. */
void report_call(const struct tracee *tracee, const struct traced_call *call, int error);

/* Reports the program that the thread has just executed, and then its interpreters. */
void report_exec(const struct tracee *tracee);

/* The parts of the above, for each kind of call. */
bool is_file_call(unsigned number, bool with_failures);
void begin_file_call(const struct tracee *tracee, struct traced_call *call);
void report_file_call(const struct tracee *tracee, const struct traced_call *call, int error);
bool is_socket_call(unsigned number);
void report_socket_call(const struct tracee *tracee, const struct traced_call *call, int error);
bool is_accepting(uint64_t number);
void report_acceptance(const struct tracee *tracee, const struct traced_call *call);

/* Whether anything in the thread's network listens on this TCP port. */
bool has_listener(pid_t thread, int port);

bool takes_power_of_root(unsigned number);

/* Returns words for a call that has failed for lack of root's powers, on another process's System V
 * object, or by typing into the terminal; or null. */
const char *withheld_call(const struct tracee *tracee, const struct traced_call *call, int error);

/* Returns words for a call by which root has just become another user, or null. */
const char *used_power(const struct tracee *tracee, const struct traced_call *call);

/* Reports the running of a file, and of each interpreter that it names. */
void report_program(const struct tracee *tracee, const char *path, int error);

#endif
