/* libpostern: run a command under a policy, and get its status, output and receipt. Linux only.
 *
 *     struct postern_policy *policy = postern_policy_new();
 *     postern_policy_set(policy, "fs.read_write", ".");
 *     struct postern_result result;
 *     if (postern_run(policy, (char *[]){"make", NULL}, NULL, &result) == 0)
 *         fwrite(result.out, 1, result.out_length, stdout);
 *     postern_result_free(&result);
 *     postern_policy_free(policy);
 *
 * A function that returns an int returns 0 or an errno value, unless it says otherwise. The library
 * never exits, prints, changes signal handling or reaps a child that is not its own. Policies are
 * compiled, and runs supervised, in child processes that it carries within itself.
 *
 * Any thread may call it. Threads may share a policy while none of them changes it. postern_run,
 * postern_check and postern_wait are cancellation points, and no other function is. */
#ifndef POSTERN_H
#define POSTERN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Returns the library's version, such as "1.2.3". */
const char *postern_version(void);

/* Policies.
 *
 * A policy is its files, side by side as includes are, with its settings on top. Unless one of the
 * files names a program it is confined, and starts with no grants and no network.
 *
 * Mistakes in a file or a setting come back as diagnostics, from postern_lint or from a run. Once a
 * function below has failed on a policy, nothing runs under that policy. */
struct postern_policy;

/* Returns an empty policy, or null if there is no memory. Given null as a policy, the other
 * functions fail with EINVAL. */
struct postern_policy *postern_policy_new(void);

/* Adds a policy file or Cordon JSON. It is read now, with its includes and its lock, so later
 * changes to them or to the current directory make no difference. Fails if the file itself cannot
 * be read. */
int postern_policy_add_file(struct postern_policy *policy, const char *path);

/* Makes an empty policy that of a built launcher, with its pin; nothing more can be added. The
 * launcher is read now and never executed: the library enforces what it holds. Fails with ENOEXEC
 * if the file is no launcher for this machine. */
int postern_policy_add_launcher(struct postern_policy *policy, const char *path);

/* Sets a key such as "fs.read_write", or adds to it if it is a list. The value is one value,
 * whatever its bytes: nothing is trimmed, unquoted or taken for a comment. It still means what it
 * would in a file, so `*`, `~`, `{git}` and a leading `-` keep their meanings in a path, and a
 * relative one starts where each run does. */
int postern_policy_set(struct postern_policy *policy, const char *key, const char *value);

/* The same for a key that takes a path, when the path is not trusted: it names just that file,
 * whatever its bytes. A relative one starts in the current directory of this call. */
int postern_policy_set_path(struct postern_policy *policy, const char *key, const char *path);

/* Frees a policy, or does nothing given null. Runs that were started under it go on. */
void postern_policy_free(struct postern_policy *policy);

/* Running. */

#define POSTERN_DEFAULT_MAX_OUTPUT ((size_t)64 << 20)

/* Zero the whole structure first: zero is each member's default. Nothing that it points to is
 * needed once the call has returned. */
struct postern_options {
    const void *input; /* standard input, which is otherwise /dev/null */
    size_t input_length;
    const char *directory;    /* where the run is called from; by default the current one */
    char *const *environment; /* NAME=VALUE, ending with a null; by default this process's. The
                                 policy's [env] still decides what the program gets. */
    size_t max_output;        /* bytes kept of each of `out` and `err`; SIZE_MAX keeps all */

    /* The run gets descriptors[N] as its descriptor N. -1 leaves 0 to `input`, 1 and 2 to the
     * result, and any other closed. One above 2 reaches the program only as exec.keep_fd says.
     * No other descriptor of this process reaches the run. */
    const int *descriptors;
    size_t descriptor_count;

    size_t reserved[9]; /* must be zero */
};

enum postern_outcome {
    POSTERN_EXITED = 1,    /* the program ran, and ended by itself or by a signal */
    POSTERN_TIMED_OUT = 2, /* it ran, and was ended by exec.timeout_ms */
    POSTERN_REFUSED = 3,   /* the program, an argument, this host or exec.lock ruled the run out */
    POSTERN_FAILED = 4,    /* the program could not be started */
    POSTERN_INVALID = 5,   /* the policy has errors, or is out of step with its lock */
    POSTERN_LOST = 6       /* the supervisor was killed, and whether the program ran is not known */
};

/* Every string ends with a NUL. A function that takes a result always fills it, with zeros if it
 * fails, so postern_result_free is always safe afterwards. */
struct postern_result {
    int exit_code; /* as `postern run` would exit: the program's, 128 + a signal, 124, or 2 to 7 */
    char *out, *err; /* never null; `err` also has Postern's own lines, but not the receipt */
    size_t out_length, err_length;
    char *receipt; /* one JSON object, or null after POSTERN_INVALID and POSTERN_LOST */

    int outcome;                     /* an enum postern_outcome */
    int signal;                      /* that ended the program, or 0 */
    size_t out_dropped, err_dropped; /* bytes past max_output, which were read and thrown away */
    char *reason;                    /* what went wrong; if null, the exit code is the program's */
    char *diagnostics;               /* as `postern lint` prints them, or null if there are none */
    char *diagnostics_json;          /* the same as a JSON array, or null */

    size_t reserved[8];
};

/* Runs a command under a policy, and waits until its whole tree has ended. Returns 0 if there is a
 * result, a refusal or a bad policy included.
 *
 * `argv` is what follows `--` in `postern run`, ending with a null: the caller's arguments if the
 * policy names a program, and otherwise the program first. `argv` and `options` may be null.
 *
 * The receipt also goes wherever the policy sends it. The tree is killed if this process ends or
 * the thread is cancelled. */
int postern_run(const struct postern_policy *policy, char *const argv[],
                const struct postern_options *options, struct postern_result *result);

/* Does all that postern_run does short of starting the program or writing anything. If the run
 * would start, the outcome is POSTERN_EXITED, the exit code 0, and `out` is the plan. There is no
 * receipt. */
int postern_check(const struct postern_policy *policy, char *const argv[],
                  const struct postern_options *options, struct postern_result *result);

/* Gives a policy's diagnostics, warnings and notes too. The outcome is POSTERN_INVALID, with exit
 * code 2, if there are errors, and otherwise POSTERN_EXITED with 0. There is no receipt. */
int postern_lint(const struct postern_policy *policy, struct postern_result *result);

/* Frees what a result points to and zeroes it, or does nothing given null. */
void postern_result_free(struct postern_result *result);

/* Running without waiting. A process is for one thread at a time, but any may call postern_signal
 * until it is freed. It outlives the thread that started it, and is of no use after a fork. */
struct postern_process;

/* Starts what postern_run would. A refusal or a bad policy comes back from postern_wait. On failure
 * `*process` is null. */
int postern_start(const struct postern_policy *policy, char *const argv[],
                  const struct postern_options *options, struct postern_process **process);

/* Returns a descriptor that is readable whenever postern_wait has work to do. It is for poll and
 * its kin only, and is closed with the process. */
int postern_descriptor(const struct postern_process *process);

/* Collects output until the run has ended, and then gives its result, once. Returns ETIMEDOUT if it
 * is still going after `timeout_ms`, which may be 0, or -1 for no limit; and EINTR if a signal was
 * handled. Once the result is given, ECHILD. Between calls, a program that has filled its pipe
 * waits. */
int postern_wait(struct postern_process *process, int timeout_ms, struct postern_result *result);

/* Sends a signal to the program, or does nothing if the run has ended. SIGKILL kills the whole
 * tree, and there is still a receipt. Signals that stop a process, SIGCHLD, SIGPIPE and SIGXFSZ
 * give EINVAL. */
int postern_signal(struct postern_process *process, int signal);

/* Kills the tree if it is still there, waits for that and frees the process. Does nothing given
 * null. */
void postern_process_free(struct postern_process *process);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
