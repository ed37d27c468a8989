/* What the caller of a launch supplies. */
#ifndef POSTERN_CALL_H
#define POSTERN_CALL_H

#include "runtime/base/text.h"

#define SSH_COMMAND_VARIABLE "SSH_ORIGINAL_COMMAND"

/* A launcher with exec.choice may start another, and tells it what cleaning the environment would
 * hide: the choice that began an SSH command, and that the run is under sudo. */
#define SSH_CHOICE_VARIABLE "POSTERN_SSH_CHOICE"
#define SUDO_VARIABLE "POSTERN_SUDO"

/* What the library does round a launch of its own. */
struct records;
struct library_hooks {
    void (*begin)(void); /* before the plan is made */
    void (*wait)(void);  /* in the first process, once another has taken the launch over */
    /* In whichever process ends the launch, just before it does so in this way. */
    void (*end)(const struct records *records, int64_t code, int signal);
};

struct call {
    char **arguments; /* without argv[0] */
    size_t argument_count;
    char **environment;  /* ends with a null */
    const char *receipt; /* --receipt, or null */
    const char *start;   /* with --root, where the program starts; the launch is planned from DIR */
    const char *self;    /* the launcher's own file, or null */
    /* Where there is no built launcher: postern's own file, the policy and its includes. */
    struct strings sources;
    struct strings policy_locks;         /* where each policy's lock is or would be */
    const struct library_hooks *library; /* or null */
    bool is_from_run;                    /* the caller typed `postern run` */
};

/* Compares NAME or NAME=VALUE strings by name, as this platform does. */
int compare_names(const char *left, const char *right);

/* Returns the length of the NAME in NAME=VALUE, or 0. */
size_t name_length(const char *variable);

/* Returns the NAME of each NAME=VALUE. */
struct strings variable_names(const struct strings *variables);

/* Returns the value of a variable in a list that ends with a null, or null. */
const char *find_variable(const char *const *environment, const char *name);
const char *caller_variable(const struct call *call, const char *name);

/* Returns the name, or else the id, of whoever sudo, doas or pkexec says called it; or null. */
const char *sudo_caller(const struct call *call);

/* Whether the launcher has the rights of another user than the one who chose its environment and
 * its working directory. */
bool is_under_sudo(const struct call *call);

/* Whether the caller was let run this launcher, by sudo or an SSH key, and has none of its user's
 * other rights. */
bool is_restricted_caller(const struct call *call);

#endif
