#include "runtime/admit/ssh.h"
#include "tests/fuzz/fuzz.h"

/* Words must come back the same after each of their bytes is put in single quotes. */
static void try_input(struct arena *arena, struct str input)
{
    const char *command = str_copy(arena, (struct str){input.ptr, strnlen(input.ptr, input.len)});
    char *words = arena_take(arena, strlen(command) + 1, 1);
    ptrdiff_t count = split_command(command, words);
    REQUIRE(count >= 0 || strpbrk(command, "'\"\\"));
    if (count < 0)
        return;
    struct buffer quoted = {.arena = arena};
    const char *end = words;
    for (ptrdiff_t i = 0; i < count; i++, end++) {
        buffer_puts(&quoted, " ''");
        for (; *end; end++)
            buffer_printf(&quoted, *end == '\'' ? "\\%c" : "'%c'", *end);
    }
    char *again = arena_take(arena, quoted.length + 1, 1);
    REQUIRE(split_command(buffer_text(&quoted).ptr, again) == count);
    REQUIRE(memcmp(words, again, (size_t)(end - words)) == 0);
}
