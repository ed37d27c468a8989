#include "runtime/record/abridge.h"

#include "runtime/base/escape.h"

enum { ROOM_STEP = 8, MOST_CONTEXT = 8 };

/* Its name, in quotes, runs up to the colon before its value. */
struct json_member {
    const char *start, *value, *end;
    struct json_member *next;
};

/* Returns the comma, colon or bracket that follows the value at `at`. */
static const char *end_of_value(const char *at)
{
    bool is_quoted = false;
    for (int depth = 0; is_quoted || depth > 0 || !strchr(",:]}", *at); at++) {
        if (*at == '\\')
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return at;
}

static struct json_member *split_members(const char *at)
{
    struct json_member *first = NULL;
    for (struct json_member **last = &first; *at != '}' && at[1] != '}'; last = &(*last)->next) {
        const char *start = at + 1, *value = end_of_value(start) + 1;
        at = end_of_value(value);
        *last = allocate(sizeof **last);
        **last = (struct json_member){start, value, at, NULL};
    }
    return first;
}

/* `names` are in quotes, one after another. */
static bool is_named_in(const struct json_member *member, const char *names)
{
    for (; *names; names++)
        if (strncmp(names, member->start, (size_t)(member->value - 1 - member->start)) == 0)
            return true;
    return false;
}

static void append_span(struct text *text, const char *start, const char *end)
{
    char last = text->bytes[text->length - 1];
    text_put(text, strchr("{[:", last) ? "" : ",");
    text_append(text, start, (size_t)(end - start));
}

/* Cuts between characters, and never inside an escape. */
static void append_cut_string(struct text *text, const char *start, const char *end, size_t room)
{
    static const char mark[] = "...\"";
    if ((size_t)(end - start) <= room) {
        append_span(text, start, end);
        return;
    }
    const char *cut = start + 1;
    for (size_t size;; cut += size) {
        size = *cut != '\\' ? utf8_sequence(cut, (size_t)(end - cut)) : cut[1] == 'u' ? 6 : 2;
        if (!size || (size_t)(cut - start) + size + strlen(mark) > room)
            break;
    }
    append_span(text, start, cut);
    text_put(text, mark);
}

static void append_first_strings(struct text *text, const char *at, size_t room)
{
    size_t limit = text->length + room;
    text_put(text, "[");
    for (const char *end; *at != ']' && text->length + ROOM_STEP < limit; at = end) {
        end = end_of_value(at + 1);
        append_cut_string(text, at + 1, end, limit - text->length);
    }
    text_put(text, "]");
}

/* Each variable has room of its own, so a long one does not push SUDO_USER out. */
static void append_cut_context(struct text *text, const char *object, size_t room)
{
    text_put(text, "{");
    const char *at = object;
    for (int count = 0; *at != '}' && count < MOST_CONTEXT; count++) {
        const char *value = end_of_value(at + 1) + 1;
        append_span(text, at + 1, value);
        at = end_of_value(value);
        append_cut_string(text, value, at, room);
    }
    text_put(text, "}");
}

/* Returns whether all of it was appended. */
static bool append_within(struct text *text, const struct json_member *member, size_t room)
{
    size_t start = text->length, length = (size_t)(member->end - member->start);
    if ((size_t)(member->end - member->value) <= room ||
        (room && is_named_in(member, "\"policy_sha256\"\"program_sha256\"\"started_at\""))) {
        append_span(text, member->start, member->end);
        return true;
    }
    if (!room || (*member->value != '"' && !is_named_in(member, "\"args\"\"context\"")))
        return false;
    append_span(text, member->start, member->value);
    if (*member->value == '"')
        append_cut_string(text, member->value, member->end, room);
    else if (*member->value == '[')
        append_first_strings(text, member->value, room);
    else
        append_cut_context(text, member->value, room);
    return text->length == start + 1 + length &&
           memcmp(text->bytes + start + 1, member->start, length) == 0;
}

static bool is_vital(const struct json_member *member)
{
    return is_named_in(member, "\"outcome\"\"exit_code\"\"signal\"\"uid\"\"login_uid\""
                               "\"event\"\"log_head\"");
}

/* Every value gets the same room, the most that fits. With none, only names are left. */
void append_abridged(struct text *message, const char *object, size_t most)
{
    const struct json_member *members = split_members(object);
    text_put(message, "{");
    for (const struct json_member *member = members; member; member = member->next)
        if (is_vital(member))
            append_span(message, member->start, member->end);
    struct text lost = {0};
    for (size_t start = message->length, room = most - most % ROOM_STEP;; room -= ROOM_STEP) {
        message->length = start;
        lost.length = 0;
        text_put(&lost, ",\"truncated\":[");
        size_t empty = lost.length;
        for (const struct json_member *member = members; member; member = member->next)
            if (!is_vital(member) && !append_within(message, member, room))
                append_span(&lost, member->start, member->value - 1);
        text_put(message, lost.length > empty ? lost.bytes : "");
        text_put(message, lost.length > empty ? "]}" : "}");
        if (message->length <= most || room == 0)
            return;
    }
}
