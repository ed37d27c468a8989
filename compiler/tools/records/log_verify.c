#include "compiler/tools/records/log_verify.h"

#include "compiler/base/buffer.h"

#include <string.h>

#define OPEN_RUNS_LISTED 20

/* Whether this file begins a chain, although an older one was given. */
static bool is_restart(const struct log_history *history, const struct log_file *file)
{
    for (size_t i = 0; i < history->count && file->records && !file->rotated; i++) {
        const struct log_file *other = &history->parts[i].file;
        if (other->records && (other->first_moment < file->first_moment ||
                               (other->first_moment == file->first_moment && other < file)))
            return true;
    }
    return false;
}

static void print_part(const struct log_history *history, const struct log_part *part)
{
    const struct log_file *file = &part->file;
    printf("%s: ok\n", file->name);
    if (file->rotated && !part->has_earlier)
        printf("  note: it was rotated; the records before seq %lld are in a file not given\n",
               (long long)file->beginning.seq);
    if (is_restart(history, file))
        puts("  note: it starts a new chain, as after logrotate; nothing ties it to the older "
             "files");
    if (part->other_name)
        printf("  note: %s is the same file, as after a rotation that was killed\n",
               part->other_name);
    for (size_t i = 0; i < file->torn_count && i < TORN_LINES_KEPT; i++)
        printf("  note: line %zu is torn, by a crash or a full disk\n", file->torn_lines[i]);
    if (file->torn_count > TORN_LINES_KEPT)
        printf("  note: %zu more lines are torn\n", file->torn_count - TORN_LINES_KEPT);
}

static void print_open_runs(struct arena *arena, const struct open_runs *runs)
{
    printf("runs with no end: %zu\n", runs->count);
    const struct open_run *run = runs->first;
    for (int listed = 0; run && listed < OPEN_RUNS_LISTED; run = run->later, listed++)
        printf("  %s: line %zu: run %s\n", run->file, run->line_number,
               terminal_safe(arena, (struct str){run->run, RUN_DIGITS}));
    if (run)
        puts("  ...and more: `postern log show --outcome unfinished` lists all");
}

static void print_summary(const struct log_walk *walk, const struct log_history *history)
{
    size_t records = 0;
    for (size_t i = 0; i < history->count; i++) {
        print_part(history, &history->parts[i]);
        records += history->parts[i].file.records;
    }
    printf("records: %zu\n", records);
    print_open_runs(walk->arena, &walk->open_runs);
    for (size_t i = 0; i < history->count; i++)
        if (!history->parts[i].has_later && (history->parts[i].file.records || !records))
            printf("head: %s\n", history->parts[i].file.head);
}

/* A rotate record that names the head is not enough: anyone who knew the head could write one in
 * place of all that it covers. */
static void report_missing_head(const struct log_history *history, const char *head)
{
    const struct log_file *oldest = &history->parts[0].file;
    const char *cause =
        "the log was cut, edited or rewritten; or, if another tool such as logrotate restarted it, the head is in a file not given";
    if (oldest->rotated && strcmp(oldest->beginning.prev, head) == 0)
        cause = "it ends the file that was rotated away; give that file too";
    else if (oldest->rotated)
        cause = "it is in a file that was rotated away, or the log was cut, edited or rewritten";
    fprintf(stderr, "postern: no record has the head %s: %s\n", head, cause);
}

struct log_history verify_log(struct arena *arena, char *const *paths, size_t count,
                              const char *head)
{
    struct log_walk walk = {.arena = arena, .wanted_head = head};
    /* An empty log has this head, so every log goes on from it. */
    walk.found_head = head && strspn(head, "0") == SHA256_DIGITS;
    struct log_history history = walk_log(&walk, paths, count);
    if (!history.unreadable && !history.broken) {
        history.broken = head && !walk.found_head;
        if (history.broken)
            report_missing_head(&history, head);
        else
            print_summary(&walk, &history);
    }
    free_open_runs(&walk.open_runs);
    return history;
}
