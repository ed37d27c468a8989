/* receipt.log: a record before the program starts, and one after it. */
#include "runtime/base/escape.h"
#include "runtime/record/chain.h"
#include "runtime/record/records.h"

static const char *log_run_id(struct records *records)
{
    if (!records->run_id) {
        char bytes[16];
        char *digits = allocate(2 * sizeof bytes + 1);
        os_random(bytes, sizeof bytes);
        escape_hex(digits, bytes, sizeof bytes);
        records->run_id = digits;
    }
    return records->run_id;
}

static void note_head(struct records *records, const char *line, size_t length)
{
    char *head = allocate(SHA256_DIGITS + 1);
    sha256_of(line, length, head);
    records->log_head = head;
}

/* A process of the launcher that is killed in an append leaves these to another, with the
 * descriptors and so the lock. On Windows there is no other. */
static struct chain open_chain;
static bool is_appending;
static int64_t size_with_end; /* of the log, once it has the `end` record that is being written */

static void settle_broken_append(struct records *records)
{
    struct os_status status;
    if (os_is_windows || !is_appending)
        return;
    if (size_with_end && os_status_of(open_chain.file, &status) >= 0)
        records->log_is_closed |= status.size >= size_with_end;
    if (open_chain.lock > 0)
        os_close(open_chain.lock);
}

/* Frees the lock. */
static int64_t write_to_log(struct records *records, const struct chain *chain, const char *bytes,
                            size_t length)
{
    size_with_end = records->is_ending ? chain->size + (int64_t)length : 0;
    int64_t result = os_write(chain->file, bytes, length);
    records->log_is_closed = records->is_ending;
    os_close(chain->lock);
    is_appending = false;
    return result;
}

const char *log_append(struct records *records, const char *event, const struct text *object)
{
    const char *path = records->plan->records.log;
    const char *run = records->is_verdict ? NULL : log_run_id(records);
    bool synced = !records->plan->order->log_unsynced;
    struct text line = {0};
    text_append(&line, "\n", 1);
    text_append(&line, object->bytes, object->length - 1);

    struct chain own, *chain = os_is_windows ? &own : &open_chain;
    is_appending = true;
    const char *cause = chain_open(chain, path, OPEN_CREATE);
    is_appending = !cause;
    if (cause)
        return cause;
    /* Under the lock, because later writers rely on it. */
    if (synced && chain->seq == 0)
        chain_sync_name(path);
    chain->takes_verdict = !run;
    chain_seal(chain, &line, event, run);
    size_t skipped = !chain->lacks_newline;
    int64_t result = write_to_log(records, chain, line.bytes + skipped, line.length - skipped);
    if (result >= 0 && synced)
        result = os_sync(chain->file);
    int64_t closed = os_close(chain->file);
    if (result >= 0)
        result = closed;
    if (result >= 0 && records->plan->order->parts.syslog)
        note_head(records, line.bytes + 1, line.length - 2); /* between the two newlines */
    return result < 0 ? os_error_text(result) : NULL;
}

/* Returns why log_append would fail, or null. */
static const char *log_probe(const char *path)
{
    struct os_status status;
    int64_t result = os_status(OS_HERE, path, false, &status);
    if (is_missing(result)) {
        result = os_may_write(formatted("%s/.", path_parent(path)));
        return result < 0 ? os_error_text(result) : NULL;
    }
    struct chain chain;
    const char *cause = chain_open(&chain, path, 0);
    if (!cause) {
        os_close(chain.file);
        os_close(chain.lock);
    }
    return cause;
}

static void log_start(struct records *records)
{
    const char *path = records->plan->records.log;
    struct text start = compose_start(records);
    const char *cause =
        records->is_rehearsal ? log_probe(path) : log_append(records, "start", &start);
    if (!cause)
        return;
    /* If that ends the launch, its `end` record would only fail in the same way. */
    records->log_is_closed = !records->plan->order->records_optional;
    lose_record(records, "log", path, cause);
}

static void log_end(struct records *records, const struct text *receipt)
{
    settle_broken_append(records);
    const char *cause = records->log_is_closed ? NULL : log_append(records, "end", receipt);
    if (cause)
        lose_record(records, "log", records->plan->records.log, cause);
}

SEPARATELY_LINKED(audit_part)
const struct audit_part audit_part = {check_pin, hash_inputs, hash_outputs, log_start, log_end};
