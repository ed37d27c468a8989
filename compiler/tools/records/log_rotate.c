#include "compiler/tools/records/log_rotate.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/native_files.h"
#include "compiler/tools/records/hash_text.h"
#include "compiler/tools/records/rotation_calls.h"
#include "runtime/record/chain.h"
#include "runtime/record/json.h"

#include <errno.h>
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

static bool is_name_aside(const char *name, const char *log_name)
{
    struct str rest = str_from(name), stamp, seq;
    uint64_t number;
    return str_take_prefix(&rest, log_name) && str_take_prefix(&rest, ".") &&
           str_cut(rest, '-', &stamp, &seq) && stamp.len == sizeof "20300131T080000Z" - 1 &&
           str_ends_with(stamp, "Z") && str_to_number(seq, 10, &number);
}

/* The new file is written under a hidden name, so that `audit.log*` never takes it in. */
static const char *name_draft(struct arena *arena, const char *path)
{
    return file_join(arena, file_directory(arena, path),
                     arena_printf(arena, ".%s.rotating", path_name(path)));
}

/* A rotation that did not finish may have left its draft, and a second name of the log. The caller
 * holds the log's lock, so no other rotation is under way. Returns null, or why it cannot. */
static const char *remove_leftovers(struct arena *arena, const char *path)
{
    const char *directory = file_directory(arena, path);
    int64_t result = os_remove(OS_HERE, name_draft(arena, path));
    if (result < 0 && os_fault(result) != FAULT_MISSING)
        return os_error_text(result);
    struct directory_entries entries = {0};
    struct file_facts log, other;
    int error = file_facts(path, &log);
    if (!error)
        error = list_directory(arena, directory, &entries);
    for (size_t i = 0; i < entries.count && !error; i++) {
        if (entries.items[i].kind != FILE_REGULAR ||
            !is_name_aside(entries.items[i].name, path_name(path)))
            continue;
        const char *aside = file_join(arena, directory, entries.items[i].name);
        error = file_facts(aside, &other);
        if (error == ENOENT) /* it was compressed or expired just now */
            error = 0;
        else if (!error && other.device == log.device && other.inode == log.inode)
            error = errno_for(os_remove(OS_HERE, aside));
    }
    return error ? strerror(error) : NULL;
}

static struct str rotate_record(const struct chain *chain, const char *aside)
{
    struct text record = {0};
    text_format(&record, QUOTE_JSON, "{\"previous\":%s,\"rotated_at\":", path_name(aside));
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

/* The old file gets a second name, and then the draft replaces its first in one step. If the path
 * were free for a moment, a launcher would start a new chain there. */
static const char *put_in_place(const char *draft, const char *path, const char *aside)
{
    int error = add_file_name(path, aside);
    if (error)
        return strerror(error);
    chain_sync_name(aside); /* or a crash could leave the old records with no name */
    int64_t result = os_rename(OS_HERE, draft, OS_HERE, path);
    if (result < 0)
        return os_error_text(result);
    chain_sync_name(path);
    return NULL;
}

static const char *replace_log(struct arena *arena, const char *path, const struct chain *chain,
                               struct rotation *rotation)
{
    const char *aside = name_aside(arena, path, chain);
    struct str record = rotate_record(chain, aside);
    const char *draft = name_draft(arena, path);
    os_handle successor = os_open(OS_HERE, draft, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (successor < 0)
        return os_error_text(successor);
    const char *cause = fill_successor(chain, successor, record);
    if (!cause)
        cause = put_in_place(draft, path, aside);
    os_close(successor);
    if (cause)
        remove_leftovers(arena, path);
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
    hold_interruptions(true);
    cause = chain.seq == 0 && chain.size > 0 ? "it holds no record" : remove_leftovers(arena, path);
    if (!cause && chain.seq > 0)
        cause = replace_log(arena, path, &chain, rotation);
    hold_interruptions(false);
    os_close(chain.file);
    os_close(chain.lock);
    return cause;
}
