/* A helper process, from its start to its answer. A function that returns an int returns 0 or an
 * errno value. The caller has turned cancellation off. */
#ifndef POSTERN_LIBRARY_HELPER_H
#define POSTERN_LIBRARY_HELPER_H

#include "compiler/library/host/bytes.h"
#include "compiler/library/host/files.h"
#include "compiler/library/postern.h"

#include <poll.h>

enum inflow_kind { INFLOW_OUT, INFLOW_ERR, INFLOW_ANSWER, INFLOW_COUNT };

/* What comes from a helper by one descriptor. */
struct inflow {
    int descriptor; /* or -1 */
    bool has_ended;
    struct bytes kept;
    size_t most, dropped;
};

struct helper {
    struct inflow inflows[INFLOW_COUNT];
    /* In the frame of a thread that is cancelled, these would leave ASan's marks behind. */
    struct pollfd watched[INFLOW_COUNT];
    int child;  /* 0 once it is reaped */
    int handle; /* by which to tell that it is, or -1 */
    bool handle_is_pidfd;
    int status; /* from waiting, if nobody else has taken it: an exit code, or a signal negated */
};

/* Makes one with no process. */
void clear_helper(struct helper *helper);

/* Starts a helper, and sends it a request. `words` follow its own arguments, and may be null. Even
 * after a failure the helper must be closed. */
int start_helper(struct helper *helper, enum image image, char *const *words,
                 const struct postern_options *options, struct message request,
                 struct messages content);

/* Whether all of its answer has come, or none will. */
bool has_answered(const struct helper *helper);

/* Waits for something to come, and takes it. Only here, and if `cancel_state` allows it, can the
 * thread be cancelled. */
int hear_helper(struct helper *helper, int timeout_ms, int cancel_state);

/* Once it has answered: reaps it, and takes what is left in its pipes. */
int finish_helper(struct helper *helper);

/* Sends the runner a signal for the run. */
void signal_helper(const struct helper *helper, int signal);

/* Ends it if need be, and frees all. One that is not the caller's own, after a fork, goes on. */
void close_helper(struct helper *helper, bool is_own);

/* Has the compiler answer a request. `input` is a descriptor for it, an errno value negated, or 0.
 * Gives the answer, less its end, even with an error from it. */
int ask_compiler(enum message_kind request, int input, struct messages steps, struct bytes *answer);

#endif
