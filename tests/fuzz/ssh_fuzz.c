#include "runtime/admit/name_pattern.h"
#include "runtime/admit/ssh.h"
#include "tests/fuzz/fuzz.h"

/* A word fits its own pattern if that has no wildcard, and no pattern is read past its end. */
static void check_patterns(struct arena *arena, const char *command, const char *word,
                           ptrdiff_t count)
{
    char *pattern = arena_take(arena, 2 * strlen(command) + 1, 1);
    REQUIRE(split_command(command, QUOTED_ESCAPED, pattern) == count);
    for (; count-- > 0; word += strlen(word) + 1, pattern += strlen(pattern) + 1) {
        int64_t steps_left = 1 << 20;
        bool fits = name_fits(pattern, word, &steps_left);
        REQUIRE(fits || has_wildcard(pattern) || steps_left < 0);
    }
}

/* Words must come back the same after each of their bytes is put in single quotes. */
static void try_input(struct arena *arena, struct str input)
{
    const char *command = str_copy(arena, before_nul(input));
    char *words = arena_take(arena, strlen(command) + 1, 1);
    ptrdiff_t count = split_command(command, QUOTED_PLAIN, words);
    REQUIRE(count >= 0 || strpbrk(command, "'\"\\"));
    if (count < 0)
        return;
    check_patterns(arena, command, words, count);
    struct buffer quoted = {.arena = arena};
    const char *end = words;
    for (ptrdiff_t i = 0; i < count; i++, end++) {
        buffer_puts(&quoted, " ''");
        for (; *end; end++)
            buffer_printf(&quoted, *end == '\'' ? "\\%c" : "'%c'", *end);
    }
    char *again = arena_take(arena, quoted.length + 1, 1);
    REQUIRE(split_command(buffer_text(&quoted).ptr, QUOTED_PLAIN, again) == count);
    REQUIRE(memcmp(words, again, (size_t)(end - words)) == 0);
}
