#include "compiler/tools/records/log_file.h"

#include "compiler/base/buffer.h"
#include "compiler/syntax/json.h"
#include "compiler/tools/records/line_reader.h"
#include "runtime/record/chain.h"

#include <errno.h>
#include <string.h>

struct walker {
    struct log_walk *walk;
    struct log_file *file;
    struct sha256 since_record; /* of the last record and the torn lines after it */
    size_t first_torn;          /* the first of those lines, or 0 */
    size_t first_foreign;       /* the first of them that no crash can have left, or 0 */
    bool saw_carriage_return;
};

PRINTF_LIKE(3) static void break_at(struct walker *walker, size_t line, const char *format, ...)
{
    if (walker->file->bad_line)
        return;
    struct buffer problem = {.arena = walker->walk->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&problem, format, arguments);
    va_end(arguments);
    walker->file->problem = buffer_text(&problem).ptr;
    walker->file->bad_line = line;
}

static void break_at_stray_line(struct walker *walker, size_t line)
{
    break_at(walker, line, "this line is neither a record nor torn by a crash: %s",
             walker->saw_carriage_return ? "its line end was changed to CRLF"
                                         : "it was edited or inserted");
}

/* What a crash leaves is the start of a record, which is never whole JSON, or zeros. */
static bool could_be_torn(struct str line, bool had_newline)
{
    if (line.len == 0 || (line.ptr[0] != '{' && line.ptr[0] != '\0' && had_newline))
        return false;
    if (!str_ends_with(str_trim(line), "}"))
        return true;
    struct arena arena = {0};
    struct syntax_error error;
    bool is_json = json_parse(&arena, line, &error) != NULL;
    arena_free(&arena);
    return !is_json;
}

/* Returns the program whose output starts as this line does, or null. */
static const char *compressor_of(struct str line)
{
    static const struct {
        const char *magic, *program;
    } formats[] = {{"\x1f\x8b", "gzip"},
                   {"\xfd\x37\x7a\x58\x5a", "xz"},
                   {"\x28\xb5\x2f\xfd", "zstd"},
                   {"BZh", "bzip2"},
                   {"\x04\x22\x4d\x18", "lz4"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (str_starts_with(line, formats[i].magic))
            return formats[i].program;
    return NULL;
}

static void pass_torn_line(struct walker *walker, struct str line, bool had_newline)
{
    struct log_file *file = walker->file;
    const char *compressor = compressor_of(line);
    if (compressor && file->lines == 1)
        file->compressor = compressor;
    else if (compressor)
        break_at(walker, file->lines,
                 "what follows is compressed with %s; decompress that file first", compressor);
    if (file->lines > 1)
        sha256_add(&walker->since_record, "\n", 1);
    sha256_add(&walker->since_record, line.ptr, line.len);
    struct sha256 so_far = walker->since_record;
    sha256_finish(&so_far, file->end.torn_sha256);
    sha256_of(line.ptr, line.len, file->end.prev);

    if (file->torn_count < TORN_LINES_KEPT)
        file->torn_lines[file->torn_count] = file->lines;
    file->torn_count++;
    if (!walker->first_torn)
        walker->first_torn = file->lines;
    if (!walker->first_foreign && !could_be_torn(line, had_newline)) {
        walker->first_foreign = file->lines;
        walker->saw_carriage_return = str_ends_with(line, "\r");
    }
}

static void check_link(struct walker *walker, const struct log_record *record)
{
    const struct chain_point *expected = &walker->file->end;
    size_t line = walker->file->lines;
    bool follows = memcmp(record->prev.ptr, expected->prev, SHA256_DIGITS) == 0;
    bool starts_chain = record->seq == 1 && str_is(record->prev, CHAIN_FIRST_PREV);
    if (starts_chain && walker->file->records && !walker->first_foreign)
        break_at(walker, line,
                 "a new chain starts here, and nothing ties it to the lines before: either another "
                 "tool, such as logrotate, restarted the log and the files were joined, or lines "
                 "were inserted; give each file by itself");
    else if (walker->first_torn && (!record->torn_sha256.len || !follows))
        break_at_stray_line(walker, walker->first_torn);
    else if (record->seq != expected->seq && line == 1)
        break_at(walker, line,
                 "the file starts at seq %lld: the lines before were removed, by hand or by a tool "
                 "that emptied the log during an append, as logrotate's copytruncate can",
                 (long long)record->seq);
    else if (record->seq != expected->seq)
        break_at(walker, line,
                 "seq is %lld where %lld is due: a line was removed, inserted, "
                 "moved or edited",
                 (long long)record->seq, (long long)expected->seq);
    else if (!follows && line == 1)
        break_at(walker, line, "prev is not the 64 zeros that start a log: the line was edited");
    else if (!follows)
        break_at(walker, line, "prev is not the hash of line %zu: one of the two was edited",
                 line - 1);
    else if (!str_is(record->torn_sha256, expected->torn_sha256))
        break_at(walker, line,
                 "torn_sha256 is not the hash of the record and torn lines before "
                 "it: one of them was edited");
}

static void begin_after_rotation(struct log_file *file, const struct log_record *record)
{
    file->rotated = true;
    file->beginning.seq = record->seq;
    memcpy(file->beginning.prev, record->prev.ptr, record->prev.len);
    memcpy(file->beginning.torn_sha256, record->torn_sha256.ptr, record->torn_sha256.len);
}

static void check_record(struct walker *walker, const struct log_record *record)
{
    size_t line = walker->file->lines;
    if (record->kind == LINE_NEWER)
        break_at(walker, line, "a newer Postern wrote this record; check the log with that");
    else if (record->kind == LINE_MALFORMED)
        break_at(walker, line, "this record lacks its event, run or log_version: it was edited");
    else if (record->kind == LINE_ROTATE && line == 1)
        begin_after_rotation(walker->file, record);
    else
        check_link(walker, record);
}

static void move_past_record(struct walker *walker, const struct log_record *record)
{
    struct log_file *file = walker->file;
    sha256_start(&walker->since_record);
    sha256_add(&walker->since_record, record->line.ptr, record->line.len);
    struct sha256 alone = walker->since_record;
    sha256_finish(&alone, file->head);
    memcpy(file->end.prev, file->head, sizeof file->head);
    file->end.seq = record->seq + 1;
    file->end.torn_sha256[0] = '\0';
    if (file->records++ == 0)
        file->first_moment = moment_of_record(record);
    walker->first_torn = walker->first_foreign = 0;
    if (walker->walk->wanted_head && strcmp(walker->walk->wanted_head, file->head) == 0)
        walker->walk->found_head = true;
}

static void track_run(struct log_walk *walk, struct log_file *file, const struct log_record *record)
{
    if (record->kind == LINE_START && !open_run(&walk->open_runs, record->run, file->name,
                                                file->lines, walk->visit ? record->line : STR("")))
        file->error = ENOMEM;
    if (record->kind == LINE_END)
        close_run(&walk->open_runs, record->run);
    if (walk->visit && (record->kind == LINE_END || record->kind == LINE_VERDICT))
        walk->visit(walk->context, record->line, file->name, file->lines);
}

void walk_log_file(struct log_walk *walk, FILE *stream, struct log_file *file)
{
    *file = (struct log_file){
        .name = file->name, .end = {.seq = 1, .prev = CHAIN_FIRST_PREV}, .head = CHAIN_FIRST_PREV};
    struct walker walker = {.walk = walk, .file = file};
    struct line_reader reader = {.stream = stream};
    sha256_start(&walker.since_record);
    for (struct str line; !file->error && !file->compressor && next_line(&reader, &line);) {
        file->lines++;
        struct log_record record = read_log_record(line);
        if (record.kind == LINE_TORN) {
            pass_torn_line(&walker, line, reader.had_newline);
        } else {
            check_record(&walker, &record);
            move_past_record(&walker, &record);
            track_run(walk, file, &record);
        }
    }
    if (walker.first_foreign && !file->compressor)
        break_at_stray_line(&walker, walker.first_foreign);
    if (reader.error)
        file->error = reader.error;
    end_lines(&reader);
}
