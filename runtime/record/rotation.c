#include "runtime/record/rotation.h"

#include "runtime/base/path.h"
#include "runtime/record/json.h"

#define TIME_IN_NAME "00000000T000000Z-"

/* The time makes names sort by age, and the last seq keeps two of one second apart. */
static const char *name_aside(const char *path, const char *timestamp, int64_t seq)
{
    struct text name = {0};
    text_format(&name, QUOTE_NOTHING, "%s.", path);
    for (; *timestamp != '.'; timestamp++)
        text_append(&name, timestamp, !strchr("\"-:", *timestamp));
    text_format(&name, QUOTE_NOTHING, "Z-%s", decimal((uint64_t)seq));
    return name.bytes;
}

static bool is_name_aside(const char *name, const char *log_name)
{
    const char *at = after_prefix(name, log_name);
    if (!at || *at++ != '.')
        return false;
    for (const char *model = TIME_IN_NAME; *model; model++, at++)
        if (*model == '0' ? *at < '0' || *at > '9' : *at != *model)
            return false;
    return read_decimal(&at) >= 0 && !*at;
}

/* The new file is written under a hidden name, so that `audit.log*` never takes it in. */
static const char *name_draft(const char *path)
{
    return path_join(path_parent(path), formatted(".%s.rotating", path_name(path)));
}

struct names_aside {
    const char *log;
    struct strings paths;
};

static void note_name_aside(void *context, const char *name)
{
    struct names_aside *found = context;
    if (is_name_aside(name, path_name(found->log)))
        strings_add(&found->paths, path_join(path_parent(found->log), name));
}

static int64_t remove_if_same(const char *path, const struct os_status *log)
{
    struct os_status other;
    int64_t result = os_status(OS_HERE, path, false, &other);
    if (is_missing(result)) /* it was compressed or expired just now */
        return 0;
    return result >= 0 && is_same_file(&other, log) ? os_remove(OS_HERE, path) : result;
}

/* A rotation that did not finish may have left its draft, and a second name of the log. The caller
 * holds the log's lock, so no other rotation is under way. */
static int64_t remove_unfinished_rotation(const char *path)
{
    int64_t result = os_remove(OS_HERE, name_draft(path));
    if (result < 0 && !is_missing(result))
        return result;
    os_handle directory = os_open(OS_HERE, path_parent(path), OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0)
        return directory;
    struct names_aside found = {.log = path};
    struct os_status log;
    result = os_list(directory, note_name_aside, &found);
    os_close(directory);
    if (result >= 0)
        result = os_status(OS_HERE, path, false, &log);
    for (size_t i = 0; i < found.paths.count && result >= 0; i++)
        result = remove_if_same(found.paths.items[i], &log);
    return result;
}

static void compose_rotation(const char *path, const struct chain *chain, struct rotation *rotation)
{
    struct text timestamp = {0}, *record = &rotation->record;
    append_timestamp(&timestamp, os_unix_ms());
    rotation->aside = name_aside(path, timestamp.bytes, chain->seq);
    text_format(record, QUOTE_JSON, "{\"previous\":%s,\"rotated_at\":", path_name(rotation->aside));
    text_put(record, timestamp.bytes);
    chain_seal(chain, record, "rotate", NULL);
    record->length--;
    sha256_of(record->bytes, record->length, rotation->head);
}

/* Locked, so that nobody appends to it before its name is on the disk. */
static int64_t fill_successor(const struct chain *chain, os_handle successor,
                              const struct text *record)
{
    int64_t result = os_copy_access(chain->file, successor);
    if (result >= 0)
        result = os_lock(successor, 0);
    if (result >= 0)
        result = os_write(successor, record->bytes, record->length + 1);
    if (result >= 0)
        result = os_sync(successor);
    return result < 0 ? result : os_sync(chain->file);
}

/* The old file gets a second name, and then the draft replaces its first in one step. If the path
 * were free for a moment, a launcher would start a new chain there. */
static int64_t put_successor_in_place(const char *draft, const char *path, const char *aside)
{
    int64_t result = os_link(path, aside);
    if (result < 0)
        return result;
    chain_sync_name(aside); /* or a crash could leave the old records with no name */
    result = os_rename(OS_HERE, draft, OS_HERE, path);
    if (result >= 0)
        chain_sync_name(path);
    return result;
}

static int64_t replace_log(const char *path, const struct chain *chain, struct rotation *rotation)
{
    const char *draft = name_draft(path);
    compose_rotation(path, chain, rotation);
    os_handle successor = os_open(OS_HERE, draft, OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE);
    if (successor < 0)
        return successor;
    int64_t result = fill_successor(chain, successor, &rotation->record);
    if (result >= 0)
        result = put_successor_in_place(draft, path, rotation->aside);
    os_close(successor);
    if (result < 0)
        remove_unfinished_rotation(path);
    return result;
}

static const char *rotate_locked_log(const char *path, const struct chain *chain,
                                     struct rotation *rotation)
{
    if (chain->seq == 0 && chain->size > 0)
        return "it holds no record";
    int64_t result = remove_unfinished_rotation(path);
    if (result >= 0 && chain->seq > 0)
        result = replace_log(path, chain, rotation);
    return result < 0 ? os_error_text(result) : NULL;
}

const char *rotate_log(const char *path, struct rotation *rotation,
                       void (*announce)(const struct rotation *rotation))
{
    *rotation = (struct rotation){0};
    struct chain chain;
    const char *cause = chain_open(&chain, path, 0);
    if (cause)
        return cause;
    os_defer_signals(true);
    cause = rotate_locked_log(path, &chain, rotation);
    os_close(chain.file);
    os_close(chain.lock);
    if (!cause && rotation->aside && announce)
        announce(rotation);
    os_defer_signals(false);
    return cause;
}

const char *describe_rotation(const char *name, const struct rotation *rotation)
{
    return rotation->aside ? filled(QUOTE_TERMINAL, FORMAT("%s: moved to %s\nhead: %s\n", name,
                                                           rotation->aside, rotation->head))
                           : filled(QUOTE_TERMINAL, FORMAT("%s: empty, so left as it is\n", name));
}
