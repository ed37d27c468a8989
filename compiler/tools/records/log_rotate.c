#include "compiler/tools/records/log_rotate.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/tools/records/hash_text.h"
#include "compiler/tools/records/rotation_calls.h"
#include "runtime/launch.h"
#include "runtime/record/chain.h"

#include <string.h>
#include <time.h>

/* The time makes names sort by age, and the last seq keeps two of one second apart. */
static const char *name_aside(struct arena *arena, const char *path, const struct chain *chain)
{
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime(&now));
    return arena_printf(arena, "%s.%s-%lld", path, stamp, (long long)chain->seq);
}

static struct str rotate_record(const struct chain *chain, const char *aside)
{
    struct text record = {0};
    text_format(&record, QUOTE_JSON, "{\"previous\":%s,\"rotated_at\":", file_base_name(aside));
    append_timestamp(&record, os_unix_ms());
    chain_seal(chain, &record, "rotate", NULL);
    return (struct str){record.bytes, record.length};
}

/* Locked, so that nobody appends to it before its name is on the disk. */
static const char *fill_successor(const struct chain *chain, os_handle successor, struct str record)
{
    int error = copy_file_access(chain->file, successor);
    if (error)
        return strerror(error);
    int64_t result = os_lock(successor, 0);
    if (result >= 0)
        result = os_write(successor, record.ptr, record.len);
    if (result >= 0)
        result = os_sync(successor);
    if (result >= 0)
        result = os_sync(chain->file);
    return result < 0 ? os_error_text(result) : NULL;
}

/* A second name, then one rename: were the path free for a moment, a launcher would start a new
 * chain there. */
static const char *put_in_place(const char *draft, const char *path, const char *aside)
{
    int error = add_file_name(path, aside);
    if (error)
        return strerror(error);
    int64_t result = os_rename(OS_HERE, draft, OS_HERE, path);
    if (result < 0) {
        os_remove(OS_HERE, aside);
        return os_error_text(result);
    }
    chain_sync_name(path);
    return NULL;
}

static const char *replace_log(struct arena *arena, const char *path, const struct chain *chain,
                               struct rotation *rotation)
{
    const char *aside = name_aside(arena, path, chain);
    struct str record = rotate_record(chain, aside);
    const char *draft = arena_printf(arena, "%s.tmp", aside);
    os_handle successor = os_open(OS_HERE, draft, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (successor < 0)
        return os_error_text(successor);
    const char *cause = fill_successor(chain, successor, record);
    if (!cause)
        cause = put_in_place(draft, path, aside);
    os_close(successor);
    if (cause)
        os_remove(OS_HERE, draft);
    *rotation = (struct rotation){aside, hash_of(arena, (struct str){record.ptr, record.len - 1})};
    return cause;
}

const char *rotate_log(struct arena *arena, const char *path, struct rotation *rotation)
{
    *rotation = (struct rotation){0};
    struct chain chain;
    const char *cause = chain_open(&chain, path, 0);
    if (cause)
        return cause;
    if (chain.seq > 0)
        cause = replace_log(arena, path, &chain, rotation);
    else if (chain.size > 0)
        cause = "it holds no record";
    os_close(chain.file);
    os_close(chain.lock);
    return cause;
}
