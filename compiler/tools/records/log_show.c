#include "compiler/tools/records/log_show.h"

#include "compiler/base/buffer.h"
#include "compiler/base/shown_word.h"
#include "compiler/syntax/json.h"
#include "compiler/tools/records/moment.h"

/* The widths of the columns, with the space after each. */
enum { STARTED = 22, POLICY = 18, UID = 13, OUTCOME = 12, EXIT = 11, DURATION = 11 };

struct listing {
    const struct log_query *query;
    struct arena row_arena;
    bool has_heading, damaged;
};

static struct str member_text(const struct json *record, const char *name)
{
    struct str text = json_string(json_member(record, name));
    return text.ptr ? text : STR("");
}

static struct str outcome_of(const struct json *record)
{
    struct str outcome = member_text(record, "outcome");
    return outcome.len ? outcome : STR(UNFINISHED);
}

static bool is_wanted(const struct log_query *query, const struct json *record)
{
    int64_t started = 0;
    read_moment(member_text(record, "started_at"), &started);
    return (!query->outcome || str_is(outcome_of(record), query->outcome)) &&
           (!query->name || str_is(member_text(record, "policy_name"), query->name)) &&
           started >= query->since && started < query->until;
}

/* Pads what was appended since `start`; a cell that is too long pushes the others along. */
static void end_cell(struct buffer *out, size_t start, size_t width)
{
    size_t characters = 0;
    for (size_t i = start; i < out->length; i++)
        characters += (out->bytes[i] & 0xc0) != 0x80;
    buffer_repeat(out, ' ', characters < width ? width - characters : 1);
}

static void text_cell(struct buffer *out, struct str text, size_t width)
{
    size_t start = out->length;
    buffer_terminal(out, text.len ? text : STR("-"));
    end_cell(out, start, width);
}

static void number_cell(struct buffer *out, const char *before, const struct json *value,
                        const char *after, size_t width)
{
    size_t start = out->length;
    if (value && value->kind == JSON_NUMBER) {
        buffer_puts(out, before);
        buffer_append(out, value->raw);
        buffer_puts(out, after);
    } else {
        buffer_byte(out, '-');
    }
    end_cell(out, start, width);
}

/* Older records name sudo's caller only if the policy asked for that. */
static struct str person_behind(const struct json *record)
{
    struct str name = member_text(record, "sudo_user");
    if (!name.len)
        name = member_text(json_member(record, "context"), "SUDO_USER");
    const struct json *uid = json_member(record, "uid"), *login = json_member(record, "login_uid");
    if (!name.len && uid && login && login->kind == JSON_NUMBER && !str_equal(login->raw, uid->raw))
        return login->raw;
    return name;
}

static void user_cell(struct buffer *out, const struct json *record)
{
    struct str person = person_behind(record);
    struct buffer after = {.arena = out->arena};
    if (person.len)
        buffer_printf(&after, "(%s)", shown_word(out->arena, person));
    number_cell(out, "", json_member(record, "uid"), buffer_text(&after).ptr, UID);
}

static void append_command(struct buffer *out, const struct json *record)
{
    bool is_verdict = str_is(member_text(record, "event"), "verdict");
    buffer_puts(out, shown_word(out->arena, member_text(record, is_verdict ? "tool" : "program")));
    const struct json *arguments = json_member(record, is_verdict ? "subjects" : "args");
    for (const struct json *word = arguments ? arguments->first : NULL; word; word = word->next) {
        buffer_byte(out, ' ');
        buffer_puts(out, shown_word(out->arena, json_string(word).ptr ? word->text : word->raw));
    }
    struct str reason = member_text(record, "reason");
    if (reason.len) {
        buffer_puts(out, "  # ");
        buffer_terminal(out, reason);
    }
}

static void append_row(struct buffer *out, const struct json *record)
{
    struct str seconds, fraction;
    bool has_fraction = str_cut(member_text(record, "started_at"), '.', &seconds, &fraction);
    struct buffer started = {.arena = out->arena};
    buffer_append(&started, seconds);
    buffer_puts(&started, has_fraction ? "Z" : "");
    text_cell(out, buffer_text(&started), STARTED);
    text_cell(out, member_text(record, "policy_name"), POLICY);
    user_cell(out, record);
    text_cell(out, outcome_of(record), OUTCOME);
    const struct json *signal = json_member(record, "signal");
    if (signal && signal->kind == JSON_NUMBER)
        number_cell(out, "signal ", signal, "", EXIT);
    else
        number_cell(out, "", json_member(record, "exit_code"), "", EXIT);
    number_cell(out, "", json_member(record, "duration_ms"), " ms", DURATION);
    append_command(out, record);
}

static void show_record(void *context, struct str line, const char *file, size_t line_number)
{
    struct listing *listing = context;
    arena_reset(&listing->row_arena);
    struct syntax_error error;
    const struct json *record = json_parse(&listing->row_arena, line, &error);
    if (!record) {
        fprintf(stderr, "postern: %s: line %zu: it is not JSON (%s)\n", file, line_number,
                error.message);
        listing->damaged = true;
    }
    if (!record || !is_wanted(listing->query, record))
        return;
    struct buffer out = {.arena = &listing->row_arena};
    if (!listing->query->as_json && !listing->has_heading)
        buffer_printf(&out, "%-*s%-*s%-*s%-*s%-*s%-*sCOMMAND\n", STARTED, "STARTED", POLICY,
                      "POLICY", UID, "UID", OUTCOME, "OUTCOME", EXIT, "EXIT", DURATION, "DURATION");
    listing->has_heading = true;
    if (listing->query->as_json)
        buffer_append(&out, line);
    else
        append_row(&out, record);
    buffer_byte(&out, '\n');
    fwrite(out.bytes, 1, out.length, stdout);
}

struct log_history show_log(struct arena *arena, char *const *paths, size_t count,
                            const struct log_query *query)
{
    struct listing listing = {.query = query};
    struct log_walk walk = {.arena = arena, .visit = show_record, .context = &listing};
    struct log_history history = walk_log(&walk, paths, count);
    for (const struct open_run *run = walk.open_runs.first; run; run = run->later)
        show_record(&listing, (struct str){run->line, run->length}, run->file, run->line_number);
    history.broken |= listing.damaged;
    free_open_runs(&walk.open_runs);
    arena_free(&listing.row_arena);
    return history;
}
