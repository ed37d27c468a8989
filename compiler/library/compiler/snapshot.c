/* A STEP_SEEN holds a question, a NUL and the reply; its number is an errno value. A question is a
 * letter and a path. */
#include "compiler/library/compiler/snapshot.h"

#include "compiler/base/set.h"

#include <errno.h>

enum question { READ = 'r', FACTS = 'f', RESOLVE = 'p' };

struct reply {
    int error;
    struct str bytes;
};

/* A process answers one request, and so has one snapshot. */
static struct {
    struct arena *arena;
    struct buffer *answer; /* null once it is complete */
    struct set questions;
    struct {
        ARRAY_OF(struct reply);
    } replies;
} snapshot;

static struct reply ask_file_system(enum question question, const char *path, size_t limit)
{
    struct reply reply = {0};
    if (question == READ) {
        reply.error = read_file(snapshot.arena, path, limit, &reply.bytes);
    } else if (question == FACTS) {
        struct file_facts *facts = ARENA_NEW(snapshot.arena, struct file_facts, 1);
        reply = (struct reply){file_facts(path, facts), {(const char *)facts, sizeof *facts}};
        facts->size = 0; /* nothing asks, and a directory's may change */
    } else {
        const char *real = resolve_path(snapshot.arena, path);
        reply.error = real ? 0 : errno;
        reply.bytes = str_from(real);
    }
    return reply;
}

static struct str word_question(enum question question, const char *path)
{
    return str_from(arena_printf(snapshot.arena, "%c%s", question, path));
}

static struct reply note_reply(struct str question, struct reply reply)
{
    struct buffer step = {.arena = snapshot.arena};
    if (reply.error)
        reply.bytes = STR("");
    set_add(snapshot.arena, &snapshot.questions, question);
    ARRAY_PUSH(snapshot.arena, &snapshot.replies, reply);
    buffer_append(&step, question);
    buffer_byte(&step, '\0');
    buffer_append(&step, reply.bytes);
    answer_with(snapshot.answer, STEP_SEEN, reply.error, buffer_text(&step));
    return reply;
}

static struct reply look_up(enum question question, const char *path, size_t limit)
{
    struct str text = word_question(question, path);
    size_t number = set_find(&snapshot.questions, text);
    if (number != SET_ABSENT)
        return snapshot.replies.items[number];
    if (!snapshot.answer)
        return (struct reply){ENOENT, STR("")};
    return note_reply(text, ask_file_system(question, path, limit));
}

static int read_seen(const struct file_view *view, struct arena *arena, const char *path,
                     size_t limit, struct str *content)
{
    (void)view;
    (void)arena;
    struct reply reply = look_up(READ, path, limit);
    *content = reply.bytes;
    return reply.error;
}

static int describe_seen(const struct file_view *view, const char *path, struct file_facts *facts)
{
    (void)view;
    struct reply reply = look_up(FACTS, path, 0);
    memcpy(facts, reply.bytes.ptr, reply.bytes.len);
    return reply.error;
}

static const char *resolve_seen(const struct file_view *view, struct arena *arena, const char *path)
{
    (void)view;
    (void)arena;
    struct reply reply = look_up(RESOLVE, path, 0);
    errno = reply.error;
    return reply.error ? NULL : reply.bytes.ptr;
}

/* Loading a policy lists no directory. */
static const struct file_view seen_files = {read_seen, describe_seen, resolve_seen, NULL};

const struct file_view *take_snapshot(struct buffer *answer, const char *path, struct str content,
                                      int error)
{
    snapshot.arena = answer->arena;
    snapshot.answer = answer;
    note_reply(word_question(READ, path), (struct reply){error, content});
    return &seen_files;
}

/* A file that was saved again with the same bytes has other facts, and is no worse for it. */
static bool is_contradiction(struct str question, struct reply one, struct reply other)
{
    return one.error != other.error ||
           (question.ptr[0] != FACTS && !str_equal(one.bytes, other.bytes));
}

const struct file_view *view_snapshot(struct arena *arena, struct messages steps,
                                      const char **changed)
{
    snapshot.arena = arena;
    *changed = NULL;
    for (const struct message *step; (step = take_message(&steps));) {
        if (step->kind != STEP_SEEN)
            continue;
        struct str question;
        struct reply reply = {.error = step->number};
        str_cut(text_of(step), '\0', &question, &reply.bytes);
        size_t number = set_intern(arena, &snapshot.questions, question);
        if (number == snapshot.replies.count)
            ARRAY_PUSH(arena, &snapshot.replies, reply);
        else if (is_contradiction(question, snapshot.replies.items[number], reply))
            *changed = question.ptr + 1;
    }
    return &seen_files;
}
