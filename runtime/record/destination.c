/* Getting the receipt to where it goes. */
#include "runtime/record/records.h"

void lose_record(struct records *records, const char *record, const char *path, const char *cause)
{
    const struct error *error =
        refusal(FAIL_START, "cannot write the %s '%s': %s", record, path, cause);
    bool is_required = !records->plan->order->records_optional;
    if (is_required && !records->is_ending)
        fail_with(error);
    say("%s", error->reason);
    records->is_lost |= is_required;
}

/* The receipt then goes to standard error, which is better than nowhere. */
static void lose_receipt(struct records *records, const char *cause)
{
    const char *path = records->plan->records.receipt;
    records->receipt_has_failed = true;
    lose_record(records, "receipt", path ? path : SYSLOG_PATH, cause);
}

/* Syslog depends on no path, so it also hears of a launch that was refused before it had any. */
static enum receipt_to destination_of(const struct records *records)
{
    const struct plan *plan = records->plan;
    if (records->receipt_has_failed)
        return RECEIPT_STDERR;
    return plan->order->parts.syslog && !plan->records.receipt ? RECEIPT_SYSLOG : plan->records.to;
}

static const char *explain_result(int64_t result)
{
    return result < 0 ? os_error_text(result) : NULL;
}

/* A link such as /dev/stdout must not be replaced, even if the stream is a regular file. */
static int stream_behind(const char *path, const struct os_status *file)
{
    struct os_status other;
    if (os_status(OS_HERE, path, false, &other) >= 0 && other.kind == KIND_LINK)
        for (int stream = 1; stream <= 2; stream++)
            if (os_status_of(os_inherited(stream), &other) >= 0 && is_same_file(file, &other))
                return stream;
    return -1;
}

/* Windows has no such files, but one policy should serve every target. */
static int stream_by_name(const char *path)
{
    return strcmp(path, "/dev/stdout") == 0 ? 1 : strcmp(path, "/dev/stderr") == 0 ? 2 : -1;
}

/* Writes a new file beside the receipt; it replaces the receipt or, as a trial, is removed. */
static int64_t write_beside(struct records *records, const char *bytes, size_t length, bool replace)
{
    const char *name = unique_name(".postern-");
    os_handle directory = records->receipt_handle;
    if (!os_is_windows) { /* where another process takes over from one that was killed */
        if (records->draft_name)
            os_remove(directory, records->draft_name);
        records->draft_name = name;
    }
    os_handle file = directory < 0
                         ? directory
                         : os_open(directory, name, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (file < 0)
        return file;
    int64_t written = os_write(file, bytes, length), closed = os_close(file);
    int64_t result = written < 0 ? written : closed;
    if (result >= 0 && replace)
        result = os_rename(directory, name, directory, records->receipt_name);
    bool is_gone = (result >= 0 && replace) || os_remove(directory, name) >= 0;
    if (!os_is_windows && is_gone)
        records->draft_name = NULL;
    return result;
}

static int64_t open_directory(struct records *records)
{
    const struct record_paths *paths = &records->plan->records;
    const char *parent = path_parent(paths->receipt);
    if (records->is_rehearsal)
        return os_may_write(parent);
    records->receipt_name = path_name(paths->receipt);
    records->receipt_handle = paths->receipt_directory ? os_open_exactly(paths->receipt_directory)
                                                       : os_open(OS_HERE, parent, OPEN_DIRECTORY);
    records->receipt_is_open = true;
    os_hold_signals(); /* or one could leave the trial behind */
    /* If this run never gets to write its own, as when the power fails, there must be none. */
    if (records->receipt_handle >= 0 && !records->is_ending)
        os_remove(records->receipt_handle, records->receipt_name);
    return write_beside(records, "\n", 1, paths->receipt_has_rule && !records->is_ending);
}

/* A pipe is opened only once it has a reader. A launch that is ending does not wait for one. */
static int64_t open_stream(struct records *records, const char *path)
{
    if (records->is_rehearsal)
        return os_may_write(path);
    unsigned flags = OPEN_WRITE | (records->is_ending ? OPEN_NO_WAIT : 0);
    if (!records->is_ending)
        os_catch_interruptions();
    return records->receipt_handle = os_open(OS_HERE, path, flags);
}

static int64_t open_destination(struct records *records)
{
    const char *path = records->plan->records.receipt;
    bool is_exposed = records->plan->records.receipt_directory != NULL;
    struct os_status status;
    int64_t found = os_status(OS_HERE, path, true, &status);
    bool exists = found >= 0;
    int descriptor = os_is_windows ? stream_by_name(path) : named_descriptor(path);
    if (descriptor < 0 && exists && !is_exposed)
        descriptor = stream_behind(path, &status);
    if (descriptor >= 0)
        return os_write(records->receipt_handle = os_inherited(descriptor), "", 0);
    if (!exists && !is_missing(found) && os_fault(found) != FAULT_LINK)
        return found;
    if (exists && status.kind == KIND_DIRECTORY)
        return os_open(OS_HERE, path, OPEN_WRITE); /* fails, and names the cause */
    if (exists && status.kind != KIND_FILE && !is_exposed)
        return open_stream(records, path);
    return open_directory(records);
}

void open_receipt(struct records *records)
{
    enum receipt_to to = destination_of(records);
    if ((to != RECEIPT_FILE && to != RECEIPT_SYSLOG) || records->receipt_is_open)
        return;
    const char *cause = to == RECEIPT_FILE ? explain_result(open_destination(records))
                                           : records->plan->order->parts.syslog->open();
    records->receipt_is_open = true;
    if (cause)
        lose_receipt(records, cause);
}

bool shows_failure(const struct records *records)
{
    return destination_of(records) == RECEIPT_STDERR || destination_of(records) == RECEIPT_FAILURE;
}

static int64_t write_receipt(struct records *records, const struct text *line)
{
    const char *exposed = records->plan->records.receipt_directory;
    if (!records->receipt_name)
        return os_write_stream(records->receipt_handle, line->bytes, line->length);
    if (exposed) /* the program may have put another directory in its place */
        records->receipt_handle = os_open_exactly(exposed);
    return write_beside(records, line->bytes, line->length, true);
}

void deliver_receipt(struct records *records, struct text receipt)
{
    bool succeeded = program_succeeded(records->result) && !records->is_lost;
    const char *cause = NULL;
    if (destination_of(records) == RECEIPT_SYSLOG)
        cause = records->plan->order->parts.syslog->send_receipt(records, receipt);
    text_put(&receipt, "\n");
    if (destination_of(records) == RECEIPT_FILE)
        cause = explain_result(write_receipt(records, &receipt));
    if (cause)
        lose_receipt(records, cause);
    if (destination_of(records) == RECEIPT_STDERR || (shows_failure(records) && !succeeded))
        os_write_stream(os_inherited(2), receipt.bytes, receipt.length);
}
