/* The input is a log and, after a form feed, the file that rotation started next. Its lines are
 * also the strings of a record that is cut down for syslog. */
#include "compiler/syntax/json.h"
#include "compiler/tools/records/hash_text.h"
#include "compiler/tools/records/log_show.h"
#include "compiler/tools/records/log_verify.h"
#include "runtime/record/abridge.h"
#include "runtime/record/json.h"
#include "tests/fuzz/fuzz.h"

/* NOLINTNEXTLINE(bugprone-suspicious-include): chain_open takes no file in memory */
#include "runtime/record/chain.c"

#include <sys/mman.h>
#include <unistd.h>

/* A launcher reads backwards what this reads forwards. */
static void check_end_of_log(struct arena *arena, int file, struct str log)
{
    struct chain chain = {.file = file, .size = (int64_t)log.len};
    if (!log.len || chain_read(&chain))
        return;
    struct str line = {0};
    int64_t last_seq = 0, seq = 0;
    for (size_t start; log.len; last_seq = seq ? seq : last_seq) {
        str_cut(log, '\n', &line, &log);
        seq = chain_read_seal(line.ptr, line.len, &start);
    }
    REQUIRE(chain.seq == last_seq && !chain.torn_sha256[0] == (seq > 0));
    REQUIRE(strcmp(chain.prev, hash_of(arena, line)) == 0);
}

/* Whatever a caller has put into a record, the short form is JSON that fits. */
static void check_abridged(struct arena *arena, struct str input)
{
    enum { LEAST_ROOM = 128 };
    size_t most = LEAST_ROOM + input.len % LEAST_ROOM;
    struct text record = {0}, message = {0};
    struct strings words = {0};
    const char *word = "";
    for (struct str line; input.len; strings_add(&words, word = str_copy(arena, line)))
        str_cut(input, '\n', &line, &input);
    text_put(&record, "{");
    json_text(&record, "outcome", "exited");
    json_name(&record, "args");
    json_strings(&record, QUOTE_JSON, &words);
    json_text(&record, "cwd", word);
    json_name(&record, "context");
    text_put(&record, "{");
    json_text(&record, "SUDO_USER", word);
    text_put(&record, "}}");
    append_abridged(&message, record.bytes, most);
    struct syntax_error error;
    const struct json *read =
        json_parse(arena, (struct str){message.bytes, message.length}, &error);
    REQUIRE(read && message.length <= most);
    REQUIRE(str_is(json_string(json_member(read, "outcome")), "exited"));
    REQUIRE(json_member(read, "truncated") || message.length == record.length);
}

static void try_input(struct arena *arena, struct str input)
{
    struct memory_mark mark = mark_memory();
    struct str texts[2];
    int files[2];
    char *paths[2];
    size_t count = str_cut(input, '\f', &texts[0], &texts[1]) ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        files[i] = memfd_create("log", 0);
        REQUIRE(write(files[i], texts[i].ptr, texts[i].len) == (ssize_t)texts[i].len);
        paths[i] = arena_printf(arena, "/dev/fd/%d", files[i]);
    }
    struct log_history verified = verify_log(arena, paths, count, NULL);
    struct log_history shown =
        show_log(arena, paths, count, &(struct log_query){.since = INT64_MIN, .until = INT64_MAX});
    REQUIRE(shown.broken || !verified.broken);
    for (size_t i = 0; i < count; i++) {
        const struct log_file *file = &verified.parts[i].file;
        REQUIRE(!file->error && file->bad_line <= file->lines && file->records <= file->lines);
        check_end_of_log(arena, files[i], texts[i]);
        close(files[i]);
    }
    check_abridged(arena, input);
    release_memory(mark);
}
