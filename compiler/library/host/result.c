#include "compiler/library/host/result.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNAL_BASE = 128, CANNOT_START = 5 };

void postern_result_free(struct postern_result *result)
{
    if (!result)
        return;
    free(result->out);
    free(result->err);
    free(result->receipt);
    free(result->reason);
    free(result->diagnostics);
    free(result->diagnostics_json);
    *result = (struct postern_result){0};
}

static int number_in(struct messages answer, enum message_kind kind)
{
    const struct message *message = find_message(answer, kind);
    return message ? message->number : 0;
}

/* Returns false if there is no memory. */
static bool copy_text(struct messages answer, enum message_kind kind, char **text)
{
    const struct message *message = find_message(answer, kind);
    return !message || (*text = strdup(bytes_of(message)));
}

static bool read_answer(struct messages answer, struct postern_result *result)
{
    result->exit_code = number_in(answer, RESULT_EXIT_CODE);
    result->outcome = number_in(answer, RESULT_OUTCOME);
    result->signal = number_in(answer, RESULT_SIGNAL);
    return copy_text(answer, RESULT_RECEIPT, &result->receipt) &&
           copy_text(answer, RESULT_REASON, &result->reason) &&
           copy_text(answer, RESULT_DIAGNOSTICS, &result->diagnostics) &&
           copy_text(answer, RESULT_DIAGNOSTICS_JSON, &result->diagnostics_json);
}

static bool describe_loss(int status, struct postern_result *result)
{
    result->outcome = POSTERN_LOST;
    result->exit_code = status < 0 ? SIGNAL_BASE - status : CANNOT_START;
    result->reason = strdup("the supervisor ended without a report");
    return result->reason;
}

int make_result(struct helper *helper, struct postern_result *result)
{
    struct inflow *out = &helper->inflows[INFLOW_OUT], *err = &helper->inflows[INFLOW_ERR];
    struct messages answer = messages_in(&helper->inflows[INFLOW_ANSWER].kept);
    result->out_length = out->kept.length;
    result->err_length = err->kept.length;
    result->out_dropped = out->dropped;
    result->err_dropped = err->dropped;
    result->out = release_bytes(&out->kept);
    result->err = release_bytes(&err->kept);
    if (result->out && result->err &&
        (find_message(answer, RESULT_EXIT_CODE) ? read_answer(answer, result)
                                                : describe_loss(helper->status, result)))
        return 0;
    postern_result_free(result);
    return ENOMEM;
}

int adopt_answer(struct helper *helper, struct messages answer, bool shows)
{
    const struct message *shown = find_message(answer, RESULT_DIAGNOSTICS);
    int error = append_bytes(&helper->inflows[INFLOW_ANSWER].kept, answer.bytes, answer.length);
    if (error || !shows || !shown)
        return error;
    return append_bytes(&helper->inflows[INFLOW_ERR].kept, bytes_of(shown), shown->length);
}
