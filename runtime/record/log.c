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

const char *log_append(struct records *records, const char *event, const struct text *object)
{
    const char *path = records->plan->records.log;
    const char *run = records->is_verdict ? NULL : log_run_id(records);
    bool synced = !records->plan->order->log_unsynced;
    struct text line = {0};
    text_append(&line, "\n", 1);
    text_append(&line, object->bytes, object->length - 1);

    struct chain chain;
    if (records->log_lock) /* left by a process of the launcher that was killed */
        os_close(records->log_lock);
    const char *cause = chain_open(&chain, path, OPEN_CREATE);
    records->log_lock = cause ? 0 : chain.lock;
    if (cause)
        return cause;
    /* Under the lock, because later writers rely on it. */
    if (synced && chain.seq == 0)
        chain_sync_name(path);
    chain.takes_verdict = !run;
    chain_seal(&chain, &line, event, run);
    size_t skipped = !chain.lacks_newline;
    records->log_is_closed = records->is_ending;
    int64_t result = os_write(chain.file, line.bytes + skipped, line.length - skipped);
    records->log_lock = 0;
    os_close(chain.lock);
    if (result >= 0 && synced)
        result = os_sync(chain.file);
    int64_t closed = os_close(chain.file);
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
    const char *cause = records->log_is_closed ? NULL : log_append(records, "end", receipt);
    if (cause)
        lose_record(records, "log", records->plan->records.log, cause);
}

SEPARATELY_LINKED(audit_part)
const struct audit_part audit_part = {check_pin, hash_inputs, hash_outputs, log_start, log_end};
