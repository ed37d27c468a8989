/* The last step of a launch: the receipt, the log, and the hashes in them. */
#ifndef POSTERN_RECORDS_H
#define POSTERN_RECORDS_H

#include "runtime/base/failure.h"
#include "runtime/plan/plan.h"

enum outcome { OUTCOME_REFUSED, OUTCOME_FAILED, OUTCOME_EXITED, OUTCOME_TIMED_OUT };

/* How the launch went. */
struct result {
    enum outcome outcome;
    const char *reason; /* the launcher's message, or null */
    int signal;         /* that ended the program, or 0 */
    int64_t exit_code;  /* if the program exited and `signal` is 0 */
    int64_t cpu_us;
    int64_t max_rss_kb;
    int leftovers_killed;
    bool has_survivors;       /* so the guarantee `tree` did not hold */
    bool has_changed_policy;  /* or another of the launcher's own files; this gives exit 5 */
    uint32_t lost_guarantees; /* those of the mounts that the host has undone */
    const char *lost_cover;   /* the path of one such mount, or null */
    bool has_lost_output;     /* it went to names that do not last, or never reached a host */
    const char *traffic;      /* members of the receipt, each after a comma; or null */
    struct os_caller caller;
    int64_t started_unix_ms, started_us, ended_us;
};

/* Returns the outcome of a launch whose program an error has kept from starting. */
static inline enum outcome outcome_of_error(const struct error *error)
{
    bool has_failed = error->code == FAIL_START || error->code == FAIL_TIMED_OUT;
    return has_failed ? OUTCOME_FAILED : OUTCOME_REFUSED;
}

static inline bool program_ran(const struct result *result)
{
    return result->outcome == OUTCOME_EXITED || result->outcome == OUTCOME_TIMED_OUT;
}

static inline bool program_succeeded(const struct result *result)
{
    return result->outcome == OUTCOME_EXITED && !result->signal && !result->exit_code &&
           !result->has_changed_policy;
}

/* Fills in `caller`, unless that is done. It is best done while the program is starting anyway. */
void describe_caller(struct result *result);

/* The records of one launch, while they are being written. */
struct records {
    const struct plan *plan;
    struct result *result;
    bool is_rehearsal; /* find out whether they can be written, and write nothing */
    bool is_ending;    /* the program has ended, or never will start */
    bool is_verdict;   /* they are the hook's, and of no run */
    bool is_lost;      /* one that is required; this turns success into exit 5 */

    struct text receipt; /* for the library, once it is composed */
    bool receipt_is_open, receipt_has_failed;
    os_handle receipt_handle; /* a stream, or the directory of `receipt_name` */
    const char *receipt_name; /* null for a stream */
    const char *draft_name;   /* of a file beside it, for as long as that may exist */

    const char *run_id;   /* the log's name for this run */
    bool log_is_closed;   /* it has the `end` record, or cannot take one */
    const char *log_head; /* for syslog: the hash of the last record that this run appended */

    const char *inputs, *outputs; /* members that end the receipt, each after a comma; or null */
};

/* Hashing and the log, which most launchers leave out. */
struct audit_part {
    const struct error *(*check_pin)(const struct order *order, struct program *program);
    void (*hash_inputs)(struct records *records);
    void (*hash_outputs)(struct records *records);
    void (*log_start)(struct records *records);
    void (*log_end)(struct records *records, const struct text *receipt);
};

#define SYSLOG_PATH "/dev/log"

/* Sending records to the host's syslog daemon. A string says why that cannot be done. */
struct syslog_part {
    void (*prepare)(void); /* before os_prepare; it may be left out */
    const char *(*open)(void);
    const char *(*send_receipt)(const struct records *records, struct text receipt);
    const char *(*send_rotation)(const char *policy_name, struct text record, const char *head);
};

void hash_inputs(struct records *records);
void hash_outputs(struct records *records);

/* Appends a JSON object to the log, with the members that chain it. Returns null, or why it cannot.
 */
const char *log_append(struct records *records, const char *event, const struct text *object);

/* Makes sure that the receipt can be written, and removes or empties that of an earlier run. */
void open_receipt(struct records *records);

/* Returns the receipt: one JSON object, with no newline. */
struct text compose_receipt(const struct records *records);

/* Returns those of its members that are known before the program starts. */
struct text compose_start(const struct records *records);

/* Whether the receipt of a run that has failed appears on standard error. */
bool shows_failure(const struct records *records);

void deliver_receipt(struct records *records, struct text receipt);

/* Reports that a record ("receipt", "log") cannot be written. With receipt.required that fails a
 * launch which has yet to start the program, and sets `is_lost` in any other. */
void lose_record(struct records *records, const char *record, const char *path, const char *cause);

#endif
