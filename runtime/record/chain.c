#include "runtime/record/chain.h"

#include "runtime/base/path.h"

#define CHAIN_WAIT_US 5000000
#define SEAL_SEQ ",\"seq\":"
#define SEAL_PREV ",\"prev\":\""
#define CHAIN_ACCESS (OPEN_READ | OPEN_WRITE | OPEN_APPEND | OPEN_NO_FOLLOW | OPEN_NO_WAIT)

int64_t chain_read_seal(const char *line, size_t length, size_t *start)
{
    const size_t seq_length = sizeof SEAL_SEQ - 1, prev_length = sizeof SEAL_PREV - 1;
    const size_t after_number = prev_length + SHA256_DIGITS + 2;
    if (length <= seq_length + after_number || memcmp(line + length - 2, "\"}", 2) != 0)
        return 0;
    const char *number = line + length - after_number;
    if (memcmp(number, SEAL_PREV, prev_length) != 0)
        return 0;
    while (number > line + seq_length && number[-1] >= '0' && number[-1] <= '9')
        number--;
    if (memcmp(number - seq_length, SEAL_SEQ, seq_length) != 0)
        return 0;
    *start = (size_t)(number - seq_length - line);
    int64_t seq = read_decimal(&number);
    return seq < 0 ? 0 : seq;
}

/* Returns where the line that stops at `end` starts, or an error, and sets the `seq` in its seal.
 */
static int64_t chain_read_back(os_handle file, int64_t end, int64_t *seq)
{
    char chunk[1536];
    *seq = 0;
    for (int64_t at = end; at > 0;) {
        int64_t from = at > (int64_t)sizeof chunk ? at - (int64_t)sizeof chunk : 0;
        int64_t count = os_read_at(file, chunk, (size_t)(at - from), from);
        if (count < 0)
            return count;
        int64_t start = count;
        while (start > 0 && chunk[start - 1] != '\n')
            start--;
        size_t seal;
        if (at == end)
            *seq = chain_read_seal(chunk + start, (size_t)(count - start), &seal);
        if (start > 0)
            return from + start;
        at = from;
    }
    return 0;
}

static int64_t chain_read_end(struct chain *chain)
{
    char last = 0;
    int64_t result = os_read_at(chain->file, &last, 1, chain->size - 1);
    if (result < 0)
        return result;
    chain->lacks_newline = last != '\n';
    int64_t end = chain->size - !chain->lacks_newline;
    int64_t start = chain_read_back(chain->file, end, &chain->seq);
    result = start < 0 ? start : digest_range(chain->file, start, end, chain->prev);
    if (result < 0 || chain->seq > 0)
        return result;
    while (start > 0 && chain->seq == 0)
        start = chain_read_back(chain->file, start - 1, &chain->seq);
    return start < 0 ? start : digest_range(chain->file, start, end, chain->torn_sha256);
}

static const char *chain_read(struct chain *chain)
{
    if (chain->size == 0)
        return NULL;
    char first = 0;
    int64_t result = os_read_at(chain->file, &first, 1, 0);
    /* A wrong path must not damage some other file. A crash can leave zeros. */
    if (result >= 0 && first != '{' && first != '\0')
        return "it holds something other than an audit log";
    if (result >= 0)
        result = chain_read_end(chain);
    return result < 0 ? os_error_text(result) : NULL;
}

static const char *chain_explain(int64_t error)
{
    if (os_fault(error) == FAULT_LOCKED)
        return "another process has held its lock for 5 seconds";
    return os_fault(error) == FAULT_LINK ? "it is a link" : os_error_text(error);
}

/* Opens the path again now that the lock is held, because the log may have been rotated during the
 * wait. The second handle also lets a writer wait for the disk without holding up the others. */
static bool chain_reopen(struct chain *chain, const char *path, const struct os_status *locked)
{
    struct os_status now;
    chain->file = os_open(OS_HERE, path, CHAIN_ACCESS);
    if (chain->file < 0)
        return false;
    if (os_status_of(chain->file, &now) < 0 || !is_same_file(&now, locked)) {
        os_close(chain->file);
        return false;
    }
    chain->size = now.size;
    return true;
}

static const char *chain_lock(os_handle file, struct os_status *status, int64_t wait_us)
{
    int64_t result = os_status_of(file, status);
    if (result >= 0 && status->kind != KIND_FILE)
        return "it is not a regular file";
    if (result >= 0)
        result = os_lock(file, (uint64_t)wait_us / 1000);
    return result < 0 ? chain_explain(result) : NULL;
}

const char *chain_open(struct chain *chain, const char *path, unsigned flags)
{
    *chain = (struct chain){.prev = CHAIN_FIRST_PREV};
    int64_t started = os_monotonic_us();
    for (int64_t waited = 0; waited < CHAIN_WAIT_US; waited = os_monotonic_us() - started) {
        chain->lock = os_open(OS_HERE, path, CHAIN_ACCESS | flags);
        if (chain->lock < 0)
            return chain_explain(chain->lock);
        struct os_status locked;
        const char *cause = chain_lock(chain->lock, &locked, CHAIN_WAIT_US - waited);
        if (!cause && chain_reopen(chain, path, &locked)) {
            if (!(cause = chain_read(chain)))
                return NULL;
            os_close(chain->file);
        }
        os_close(chain->lock);
        if (cause)
            return cause;
    }
    return chain->file < 0 ? chain_explain(chain->file) : "it keeps being replaced";
}

void chain_seal(const struct chain *chain, struct text *record, const char *event, const char *run)
{
    text_format(record, QUOTE_JSON, ",\"event\":%s", event);
    if (run)
        text_format(record, QUOTE_JSON, ",\"run\":%s", run);
    if (chain->torn_sha256[0])
        text_format(record, QUOTE_JSON, ",\"torn_sha256\":%s", chain->torn_sha256);
    text_format(record, QUOTE_NOTHING, ",\"log_version\":%s" SEAL_SEQ "%s" SEAL_PREV "%s\"}\n",
                chain->takes_verdict ? VERDICT_LOG_VERSION : LOG_VERSION,
                decimal((uint64_t)chain->seq + 1), chain->prev);
}

void chain_sync_name(const char *path)
{
    os_handle directory = os_open(OS_HERE, path_parent(path), OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0)
        return;
    os_sync(directory);
    os_close(directory);
}
