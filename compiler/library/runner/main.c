/* The process in which the library runs a command. It is a launcher with every part, which gets its
 * order over a socket and reports there how the launch ended. Its arguments are that socket's
 * number, the process that started it, and the words of the run. All signals are blocked at first.
 *
 * The socket closes on exec and cannot be opened through /proc, so the program has no way to it. */
#include "compiler/emit/packed_order.h"
#include "compiler/library/postern.h"
#include "compiler/library/runner/watcher.h"
#include "compiler/library/wire.h"
#include "runtime/execute/run.h"
#include "runtime/launch.h"
#include "runtime/linux/supervise/supervise.h"

#define EVERY_PART(type, name) .name = &type,
const struct order postern_order = {.parts = {PARTS(EVERY_PART)}};

static struct {
    int channel;
    const struct error *rehearsal_error;
    bool has_reported;
} runner;

static void *receive_from_host(size_t length)
{
    char *bytes = allocate(length);
    for (size_t done = 0; done < length;) {
        int64_t count = SYS(read, runner.channel, bytes + done, length - done);
        if (count <= 0)
            os_exit(FAIL_START, 0);
        done += (size_t)count;
    }
    return bytes;
}

static void add_to_report(struct text *report, enum message_kind kind, int64_t number,
                          const char *bytes, size_t length)
{
    static const char zeros[sizeof(uint64_t)];
    struct message message = {kind, (int32_t)number, length};
    text_append(report, (const char *)&message, sizeof message);
    text_append(report, bytes, length);
    text_append(report, zeros, padded_length(length) - length);
}

static enum postern_outcome outcome_for_library(const struct records *records)
{
    static const uint8_t outcomes[] = {[OUTCOME_REFUSED] = POSTERN_REFUSED,
                                       [OUTCOME_FAILED] = POSTERN_FAILED,
                                       [OUTCOME_EXITED] = POSTERN_EXITED,
                                       [OUTCOME_TIMED_OUT] = POSTERN_TIMED_OUT};
    if (!records->is_rehearsal)
        return outcomes[records->result->outcome];
    return runner.rehearsal_error ? outcomes[outcome_of_error(runner.rehearsal_error)]
                                  : POSTERN_EXITED;
}

/* Without a reason, the exit code would pass for the program's own. */
static const char *reason_for_library(const struct records *records)
{
    const struct result *result = records->result;
    if (runner.rehearsal_error)
        return runner.rehearsal_error->reason;
    if (result->reason || !(records->is_lost || result->has_lost_output))
        return result->reason;
    return "a required record, or some of the program's output, was lost";
}

/* If the guardian is killed in the middle of this, a second report could not be told from it. */
static void report_to_host(const struct records *records, int64_t code, int signal)
{
    const char *reason = reason_for_library(records);
    struct text report = {0};
    if (records->receipt.length)
        add_to_report(&report, RESULT_RECEIPT, 0, records->receipt.bytes, records->receipt.length);
    if (reason)
        add_to_report(&report, RESULT_REASON, 0, reason, strlen(reason));
    add_to_report(&report, RESULT_OUTCOME, outcome_for_library(records), "", 0);
    add_to_report(&report, RESULT_SIGNAL, signal ? signal : records->result->signal, "", 0);
    add_to_report(&report, RESULT_EXIT_CODE, signal ? 128 + signal : code, "", 0);
    add_to_report(&report, ANSWER_END, 0, "", 0);
    if (runner.has_reported)
        return;
    runner.has_reported = true;
    os_write(runner.channel, report.bytes, report.length);
}

static void note_rehearsal(const struct plan *plan, const struct error *error)
{
    runner.rehearsal_error = error;
    print_plan(plan, error);
}

static int take_number(struct call *call)
{
    const char *digits = *call->arguments++;
    call->argument_count--;
    return (int)read_decimal(&digits);
}

/* Executing has already put back the default action of each signal that the host catches. */
static void shed_host(void)
{
    enum { LAST_SIGNAL = 64 };
    SYS(prctl, PR_SET_NAME, "postern");
    must(SYS(fcntl, runner.channel, F_SETFD, FD_CLOEXEC), "protect the library's socket");
    close_descriptors_from(runner.channel + 1);
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        set_handler(signal, NULL, NULL);
}

static struct order *read_compiled(struct messages compiled, const struct parts *every,
                                   struct call *call)
{
    const struct message *order = take_message(&compiled), *pointers = take_message(&compiled);
    for (const struct message *path; (path = take_message(&compiled));) {
        if (path->kind == COMPILED_SELF)
            call->self = bytes_of(path);
        else if (path->kind == COMPILED_SOURCE)
            strings_add(&call->sources, bytes_of(path));
        else if (path->kind == COMPILED_LOCK)
            strings_add(&call->policy_locks, bytes_of(path));
    }
    call->arguments += order->number;
    call->argument_count -= (size_t)order->number;
    return unpack_order((char *)bytes_of(order), (struct str){bytes_of(pointers), pointers->length},
                        every);
}

static void move_channel_up(void)
{
    int old = runner.channel;
    runner.channel = (int)must(SYS(fcntl, old, F_DUPFD_CLOEXEC, old), "move the library's socket");
    SYS(close, old);
}

/* The host gets the receipt anyway, so only a policy that asks for it on a standard error of the
 * host's choosing has it there too. */
static void direct_receipt(struct order *order, bool collects_errors)
{
    bool is_on_errors = order->receipt_to == RECEIPT_STDERR || order->receipt_to == RECEIPT_FAILURE;
    if (is_on_errors && (collects_errors || !order->receipt_is_fixed))
        order->receipt_to = RECEIPT_NONE;
    order->receipt_is_fixed = true;
    if (order->receipt_path && named_descriptor(order->receipt_path) == runner.channel)
        move_channel_up(); /* the host gave no such descriptor */
}

static bool may_wait_to_start(const struct order *order)
{
    return order->lock || order->receipt_path || order->parts.audit || order->parts.syslog;
}

/* runtime/linux/start.c is compiled to call this in place of launcher_main. */
_Noreturn void runner_main(const struct order *every, struct call *call);
_Noreturn void runner_main(const struct order *every, struct call *call)
{
    static const struct library_hooks hooks = {begin_watching, watch_if_lasting, report_to_host};
    runner.channel = take_number(call);
    int host = take_number(call);
    shed_host();
    const struct message *request = receive_from_host(sizeof *request);
    struct messages compiled = {receive_from_host(request->length), request->length};
    call->self = NULL; /* it has no file */
    struct order *order = read_compiled(compiled, &every->parts, call);
    direct_receipt(order, request->number & RUN_COLLECTS_ERRORS);
    prepare_watching(runner.channel, host,
                     request->number & RUN_TAKES_SIGNALS || may_wait_to_start(order));
    call->library = &hooks;
    change_mask(SIG_SETMASK, 0, NULL);
    launch_program(order, call, request->number & RUN_REHEARSES ? note_rehearsal : NULL);
}
