#include "compiler/tools/records/log_history.h"

#include "compiler/base/buffer.h"
#include "compiler/base/platform.h"
#include "compiler/syntax/json.h"
#include "compiler/tools/records/line_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Files that another tool moved aside each start at seq 1; their times tell them apart. */
static const char *rank_of_record(struct arena *arena, const struct log_record *record)
{
    struct syntax_error error;
    const struct json *object = json_parse(arena, record->line, &error);
    struct str time = json_string(json_member(object, "started_at"));
    return arena_printf(arena, "%020lld %.*s %d", (long long)record->seq, (int)time.len,
                        time.ptr ? time.ptr : "", record->kind == LINE_END);
}

/* Returns null for a pipe, which cannot be read twice. A file with no record comes last. */
static const char *rank_of_file(struct arena *arena, const char *path)
{
    struct file_facts facts;
    if (strcmp(path, "-") == 0 || file_facts(path, &facts) != 0 || facts.kind != FILE_REGULAR)
        return NULL;
    struct line_reader reader = {.stream = open_for_reading(path)};
    if (!reader.stream)
        return NULL;
    struct log_record record = {.kind = LINE_TORN};
    for (struct str line; record.kind == LINE_TORN && next_line(&reader, &line);)
        record = read_log_record(line);
    const char *rank = record.kind == LINE_TORN ? "last" : rank_of_record(arena, &record);
    end_lines(&reader);
    fclose(reader.stream);
    return rank;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct log_part *first = left, *second = right;
    int order = strcmp(first->rank, second->rank);
    return order ? order : strcmp(first->path, second->path);
}

static void sort_parts(struct arena *arena, struct log_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (!(history->parts[i].rank = rank_of_file(arena, history->parts[i].path)))
            return;
    qsort(history->parts, history->count, sizeof *history->parts, compare_ranks);
}

static void walk_part(struct log_walk *walk, struct log_part *part)
{
    part->file.name = terminal_safe(walk->arena, str_from(part->path));
    FILE *stream = strcmp(part->path, "-") == 0 ? stdin : open_for_reading(part->path);
    if (!stream) {
        part->file.error = errno;
        return;
    }
    walk_log_file(walk, stream, &part->file);
    if (stream != stdin)
        fclose(stream);
}

static bool is_same_point(const struct chain_point *left, const struct chain_point *right)
{
    return left->seq == right->seq && strcmp(left->prev, right->prev) == 0 &&
           strcmp(left->torn_sha256, right->torn_sha256) == 0;
}

static void join_part(struct log_history *history, struct log_part *part)
{
    bool is_oldest = true;
    for (size_t i = 0; i < history->count && !part->has_earlier; i++) {
        struct log_part *other = &history->parts[i];
        if (other == part)
            continue;
        if (!other->has_later && is_same_point(&other->file.end, &part->file.beginning))
            other->has_later = part->has_earlier = true;
        if (other->file.beginning.seq <= part->file.beginning.seq)
            is_oldest = false;
    }
    if (part->has_earlier || is_oldest || history->unreadable)
        return;
    part->file.bad_line = 1;
    part->file.problem = "this file goes on from the end of none of the others: the one before it "
                         "is missing, or was cut or edited";
}

static void report_part(struct log_history *history, const struct log_file *file)
{
    if (file->bad_line) {
        history->broken = true;
        fprintf(stderr, "postern: %s: line %zu: %s\n", file->name, file->bad_line, file->problem);
    }
    if (file->error == EFBIG)
        fprintf(stderr, "postern: cannot read '%s': line %zu is longer than %zu MiB\n", file->name,
                file->lines + 1, LINE_LIMIT >> 20);
    else if (file->error)
        fprintf(stderr, "postern: cannot read '%s': %s\n", file->name, strerror(file->error));
}

struct log_history walk_log(struct log_walk *walk, char *const *paths, size_t count)
{
    struct log_history history = {.parts = ARENA_NEW(walk->arena, struct log_part, count),
                                  .count = count};
    for (size_t i = 0; i < count; i++)
        history.parts[i].path = paths[i];
    if (count > 1)
        sort_parts(walk->arena, &history);
    for (size_t i = 0; i < count; i++) {
        walk_part(walk, &history.parts[i]);
        history.unreadable |= history.parts[i].file.error != 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (history.parts[i].file.rotated)
            join_part(&history, &history.parts[i]);
        report_part(&history, &history.parts[i].file);
    }
    return history;
}
