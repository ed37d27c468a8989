/* Where the records go, and getting the receipt there. */
#include "runtime/launch.h"

/* Under sudo the environment is the caller's while the rights to write are not. */
static const char *requested_receipt(const struct launch *launch)
{
    if (launch->call->receipt)
        return launch->call->receipt;
    if (launch->order->receipt_is_fixed || caller_variable(launch, "SUDO_UID") ||
        caller_variable(launch, "SUDO_USER"))
        return NULL;
    const char *path = caller_variable(launch, RECEIPT_VARIABLE);
    return path && *path ? path : NULL;
}

void locate_records(struct launch *launch)
{
    const struct order *order = launch->order;
    const char *path = requested_receipt(launch);
    if (order->log)
        launch->log_path = caller_path(launch, order->log);
    if (path)
        path = path_join(path_is_absolute(path) ? "" : caller_path(launch, "."), path);
    else if (order->receipt_to == RECEIPT_FILE)
        path = caller_path(launch, order->receipt_path);
    launch->destination.to = path ? RECEIPT_FILE : order->receipt_to;
    launch->destination.path = path;
}

void lose_record(struct launch *launch, const char *record, const char *path, const char *cause)
{
    static const char format[] = "cannot write the %s '%s': %s";
    if (!launch->order->records_optional && !launch->concluding)
        fail(FAIL_START, format, record, path, cause);
    say(format, record, path, cause);
    launch->record_lost |= !launch->order->records_optional;
}

/* The receipt then goes to standard error, which is better than nowhere. */
static void lose_receipt(struct launch *launch, int64_t error)
{
    launch->destination.to = RECEIPT_STDERR;
    lose_record(launch, "receipt", launch->destination.path, os_error_text(error));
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
static int64_t write_beside(const struct destination *to, const char *bytes, size_t length,
                            bool replace)
{
    const char *name = unique_name(".postern-");
    os_handle file = to->handle < 0
                         ? to->handle
                         : os_open(to->handle, name, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (file < 0)
        return file;
    int64_t written = os_write(file, bytes, length), closed = os_close(file);
    int64_t result = written < 0 ? written : closed;
    if (result >= 0 && replace)
        result = os_rename(to->handle, name, to->handle, to->name);
    if (result < 0 || !replace)
        os_remove(to->handle, name);
    return result;
}

static int64_t open_destination(struct destination *to, bool check)
{
    struct os_status status;
    int64_t found = os_status(OS_HERE, to->path, true, &status);
    bool exists = found >= 0;
    int descriptor = os_is_windows ? stream_by_name(to->path) : named_descriptor(to->path);
    if (descriptor < 0 && exists && !to->name)
        descriptor = stream_behind(to->path, &status);
    if (descriptor >= 0)
        return os_write(to->handle = os_inherited(descriptor), "", 0);
    if (os_is_windows && !exists && os_fault(found) == FAULT_OTHER)
        return found; /* a name that no file can have */
    if (exists && status.kind == KIND_DIRECTORY)
        return os_open(OS_HERE, to->path, OPEN_WRITE); /* fails, and names the cause */
    if (!to->name && exists && status.kind != KIND_FILE)
        return check ? os_may_write(to->path)
                     : (to->handle = os_open(OS_HERE, to->path, OPEN_WRITE));
    if (!to->name) {
        to->name = path_name(to->path);
        to->handle = os_open(OS_HERE, path_parent(to->path), OPEN_DIRECTORY);
    }
    os_hold_signals(); /* or one could leave the trial behind */
    return check ? os_may_write(path_parent(to->path)) : write_beside(to, "\n", 1, false);
}

void open_receipt(struct launch *launch)
{
    struct destination *to = &launch->destination;
    if (to->to != RECEIPT_FILE || to->is_open)
        return;
    int64_t result = open_destination(to, launch->call->check);
    to->is_open = true;
    if (result < 0)
        lose_receipt(launch, result);
}

void deliver_receipt(struct launch *launch, bool succeeded)
{
    const struct destination *to = &launch->destination;
    struct text *line = &launch->receipt;
    text_append(line, "\n", 1);
    if (to->to == RECEIPT_FILE) {
        int64_t result = to->name ? write_beside(to, line->bytes, line->length, true)
                                  : os_write(to->handle, line->bytes, line->length);
        if (result < 0)
            lose_receipt(launch, result);
    }
    if (to->to == RECEIPT_STDERR || (to->to == RECEIPT_FAILURE && !succeeded))
        os_write(os_inherited(2), line->bytes, line->length);
}
