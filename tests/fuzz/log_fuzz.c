/* The input is a log and, after a form feed, the file that rotation started next. */
#include "compiler/tools/records/log_show.h"
#include "compiler/tools/records/log_verify.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void try_input(struct arena *arena, struct str input)
{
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
        close(files[i]);
    }
}
