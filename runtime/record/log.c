/* receipt.log: a record before the program starts, and one after it. */
#include "runtime/base/escape.h"
#include "runtime/launch.h"
#include "runtime/record/chain.h"

static const char *log_run_id(struct launch *launch)
{
    if (!launch->run_id) {
        char bytes[16];
        char *digits = allocate(2 * sizeof bytes + 1);
        os_random(bytes, sizeof bytes);
        escape_hex(digits, bytes, sizeof bytes);
        launch->run_id = digits;
    }
    return launch->run_id;
}

/* Appends a JSON object with the members that chain it. Returns null, or why it failed. */
static const char *log_append(struct launch *launch, const char *event, const struct text *object)
{
    const char *run = log_run_id(launch);
    bool synced = !launch->order->log_unsynced;
    struct text line = {0};
    text_append(&line, "\n", 1);
    text_append(&line, object->bytes, object->length - 1);

    struct chain chain;
    const char *cause = chain_open(&chain, launch->log_path, OPEN_CREATE);
    if (cause)
        return cause;
    /* Under the lock, because later writers rely on it. */
    if (synced && chain.seq == 0)
        chain_sync_name(launch->log_path);
    chain_seal(&chain, &line, event, run);
    size_t skipped = !chain.lacks_newline;
    int64_t result = os_write(chain.file, line.bytes + skipped, line.length - skipped);
    os_close(chain.lock);
    if (result >= 0 && synced)
        result = os_sync(chain.file);
    int64_t closed = os_close(chain.file);
    if (result >= 0)
        result = closed;
    return result < 0 ? os_error_text(result) : NULL;
}

/* Returns why log_append would fail, or null. */
static const char *log_probe(const char *path)
{
    struct os_status status;
    int64_t result = os_status(OS_HERE, path, false, &status);
    if (result < 0 && os_fault(result) == FAULT_MISSING) {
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

void log_start(struct launch *launch)
{
    const char *path = launch->log_path;
    const char *cause;
    if (launch->call->check) {
        cause = log_probe(path);
    } else {
        struct text record = {0};
        compose_start(&record, launch);
        cause = log_append(launch, "start", &record);
    }
    if (!cause)
        return;
    /* The launch ends here, and its `end` record would only fail in the same way. */
    if (!launch->order->records_optional)
        launch->log_path = NULL;
    lose_record(launch, "log", path, cause);
}

void log_end(struct launch *launch)
{
    const char *cause = log_append(launch, "end", &launch->receipt);
    if (cause)
        lose_record(launch, "log", launch->log_path, cause);
}
