#include "compiler/tools/records/log_record.h"

#include "compiler/syntax/json.h"
#include "compiler/tools/records/moment.h"
#include "runtime/record/chain.h"

#include <string.h>

/* Inlined, since its comparisons are then a few instructions: this runs for every line. */
static inline bool take_suffix(struct str *text, struct str suffix)
{
    if (text->len < suffix.len ||
        memcmp(text->ptr + text->len - suffix.len, suffix.ptr, suffix.len) != 0)
        return false;
    text->len -= suffix.len;
    return true;
}

/* Takes `opening`, a value of this length and a closing quote off the end. */
static inline bool take_string(struct str *text, struct str opening, size_t length,
                               struct str *value)
{
    struct str rest = *text;
    if (!take_suffix(&rest, STR("\"")) || rest.len < length)
        return false;
    rest.len -= length;
    const char *start = rest.ptr + rest.len;
    if (!take_suffix(&rest, opening))
        return false;
    *value = (struct str){start, length};
    *text = rest;
    return true;
}

/* Returns an empty slice if there is none. */
static struct str take_version(struct str *text)
{
    const char *end = text->ptr + text->len;
    while (text->len > 0 && text->ptr[text->len - 1] >= '0' && text->ptr[text->len - 1] <= '9')
        text->len--;
    struct str version = str_between(text->ptr + text->len, end);
    return take_suffix(text, STR(",\"log_version\":")) ? version : STR("");
}

static enum line_kind read_members(struct str rest, struct log_record *record)
{
    struct str version = take_version(&rest);
    if (!version.len || version.ptr[0] == '0' || rest.len == 0 || rest.ptr[0] != '{')
        return LINE_MALFORMED;
    take_string(&rest, STR(",\"torn_sha256\":\""), SHA256_DIGITS, &record->torn_sha256);
    if (!str_is(version, LOG_VERSION))
        return str_is(version, VERDICT_LOG_VERSION) &&
                       take_suffix(&rest, STR(",\"event\":\"verdict\""))
                   ? LINE_VERDICT
                   : LINE_NEWER;
    if (!take_string(&rest, STR(",\"run\":\""), RUN_DIGITS, &record->run))
        return take_suffix(&rest, STR(",\"event\":\"rotate\"")) ? LINE_ROTATE : LINE_MALFORMED;
    if (take_suffix(&rest, STR(",\"event\":\"end\"")))
        return LINE_END;
    return take_suffix(&rest, STR(",\"event\":\"start\"")) ? LINE_START : LINE_MALFORMED;
}

struct log_record read_log_record(struct str line)
{
    struct log_record record = {.kind = LINE_TORN, .line = line, .torn_sha256 = STR("")};
    size_t seal;
    record.seq = chain_read_seal(line.ptr, line.len, &seal);
    if (record.seq == 0)
        return record;
    record.prev = (struct str){line.ptr + line.len - SHA256_DIGITS - 2, SHA256_DIGITS};
    record.kind = read_members((struct str){line.ptr, seal}, &record);
    return record;
}

int64_t moment_of_record(const struct log_record *record)
{
    struct arena arena = {0};
    struct syntax_error error;
    const struct json *object = json_parse(&arena, record->line, &error);
    const char *member = record->kind == LINE_ROTATE ? "rotated_at" : "started_at";
    struct str time = json_string(json_member(object, member));
    int64_t moment = 0;
    uint64_t duration_ms = 0;
    if (time.ptr && read_moment(time, &moment) &&
        json_number(json_member(object, "duration_ms"), &duration_ms) &&
        duration_ms < INT64_MAX / 2)
        moment += (int64_t)duration_ms;
    arena_free(&arena);
    return moment;
}
