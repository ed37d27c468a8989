#include "compiler/tools/records/log_history.h"

#include "compiler/base/buffer.h"
#include "compiler/base/platform.h"
#include "compiler/base/set.h"
#include "compiler/tools/records/line_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Returns false for a pipe, which cannot be read twice. A file with no record comes last. */
static bool rank_part(struct log_part *part)
{
    struct file_facts facts;
    if (strcmp(part->path, "-") == 0 || file_facts(part->path, &facts) != 0 ||
        facts.kind != FILE_REGULAR)
        return false;
    struct line_reader reader = {.stream = open_for_reading(part->path)};
    if (!reader.stream)
        return false;
    struct log_record record = {.kind = LINE_TORN};
    for (struct str line; record.kind == LINE_TORN && next_line(&reader, &line);)
        record = read_log_record(line);
    part->rank = record.kind == LINE_TORN ? (struct log_rank){.seq = INT64_MAX, .moment = INT64_MAX}
                                          : (struct log_rank){.seq = record.seq,
                                                              .moment = moment_of_record(&record),
                                                              .is_end = record.kind == LINE_END};
    end_lines(&reader);
    fclose(reader.stream);
    return true;
}

/* Each file that another tool restarted begins at seq 1, so only times tell the chains apart. */
static int64_t chain_moment_of(const struct log_history *history, int64_t moment)
{
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < history->count; i++) {
        const struct log_rank *rank = &history->parts[i].rank;
        if (rank->seq == 1 && rank->moment <= moment && rank->moment > latest)
            latest = rank->moment;
    }
    return latest;
}

static int compare_numbers(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct log_part *first = left, *second = right;
    int order = compare_numbers(first->rank.chain_moment, second->rank.chain_moment);
    order = order ? order : compare_numbers(first->rank.seq, second->rank.seq);
    order = order ? order : compare_numbers(first->rank.is_end, second->rank.is_end);
    return order ? order : strcmp(first->path, second->path);
}

static void sort_parts(struct log_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (!rank_part(&history->parts[i]))
            return;
    for (size_t i = 0; i < history->count; i++)
        history->parts[i].rank.chain_moment =
            chain_moment_of(history, history->parts[i].rank.moment);
    qsort(history->parts, history->count, sizeof *history->parts, compare_ranks);
}

/* A rotation that was killed may have left the log with a second name. */
static void add_part(struct arena *arena, struct log_history *history, struct set *identities,
                     const char *path)
{
    struct file_facts facts;
    bool is_file =
        strcmp(path, "-") != 0 && file_facts(path, &facts) == 0 && facts.kind == FILE_REGULAR;
    const char *identity =
        is_file ? arena_printf(arena, "%" PRIu64 " %" PRIu64, facts.device, facts.inode)
                : arena_printf(arena, "%zu", history->count);
    size_t number = set_intern(arena, identities, str_from(identity));
    if (number == history->count)
        history->parts[history->count++].path = path;
    else if (strcmp(history->parts[number].path, path) != 0)
        history->parts[number].other_name = terminal_safe(arena, str_from(path));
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

/* Whether another tool began this chain after `file` began, so that it cannot come before `file`.
 */
static bool is_in_later_chain(const struct log_history *history, const struct log_file *other,
                              const struct log_file *file)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct log_file *first = &history->parts[i].file;
        if (!first->rotated && first->first_moment > file->first_moment &&
            first->first_moment <= other->first_moment)
            return true;
    }
    return false;
}

/* Returns why a rotated file that goes on from no other breaks the history, or null if it is just
 * the oldest. Times only choose the words: a clock proves nothing. */
static const char *explain_gap(const struct log_history *history, const struct log_file *file)
{
    const char *problem = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const struct log_file *other = &history->parts[i].file;
        if (other == file || other->beginning.seq > file->beginning.seq)
            continue;
        if (is_same_point(&other->beginning, &file->beginning))
            return "another file starts at the same record: one is a copy, or the log was forked";
        if (other->lines && !is_in_later_chain(history, other, file))
            return "this file goes on from the end of none of the others: the one before it is "
                   "missing, or was cut or edited";
        problem =
            other->lines
                ? "the file before this one is not given, and by their times another tool, "
                  "such as logrotate, restarted the log later; verify each chain apart"
                : "the file before this one is not given, or was cut to nothing; if logrotate "
                  "has just started the empty file, leave that out";
    }
    return problem;
}

static void join_part(struct log_history *history, struct log_part *part)
{
    for (size_t i = 0; i < history->count && !part->has_earlier; i++) {
        struct log_part *other = &history->parts[i];
        if (other != part && !other->has_later &&
            is_same_point(&other->file.end, &part->file.beginning))
            other->has_later = part->has_earlier = true;
    }
    const char *problem =
        part->has_earlier || history->unreadable ? NULL : explain_gap(history, &part->file);
    if (problem) {
        part->file.bad_line = 1;
        part->file.problem = problem;
    }
}

static void report_part(struct log_history *history, const struct log_file *file)
{
    if (file->bad_line) {
        history->broken = true;
        fprintf(stderr, "postern: %s: line %zu: %s\n", file->name, file->bad_line, file->problem);
    }
    if (file->compressor)
        fprintf(stderr,
                "postern: cannot read '%s': it is compressed with %s; decompress it, or give it "
                "as <(%s -dc FILE)\n",
                file->name, file->compressor, file->compressor);
    else if (file->error == EFBIG)
        fprintf(stderr, "postern: cannot read '%s': line %zu is longer than %zu MiB\n", file->name,
                file->lines + 1, LINE_LIMIT >> 20);
    else if (file->error)
        fprintf(stderr, "postern: cannot read '%s': %s\n", file->name, strerror(file->error));
}

struct log_history walk_log(struct log_walk *walk, char *const *paths, size_t count)
{
    struct log_history history = {.parts = ARENA_NEW(walk->arena, struct log_part, count)};
    struct set identities = {0};
    for (size_t i = 0; i < count; i++)
        add_part(walk->arena, &history, &identities, paths[i]);
    if (history.count > 1)
        sort_parts(&history);
    for (size_t i = 0; i < history.count; i++) {
        walk_part(walk, &history.parts[i]);
        history.unreadable |= history.parts[i].file.error || history.parts[i].file.compressor;
    }
    for (size_t i = 0; i < history.count; i++) {
        if (history.parts[i].file.rotated)
            join_part(&history, &history.parts[i]);
        report_part(&history, &history.parts[i].file);
    }
    return history;
}
