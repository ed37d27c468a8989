/* Where it depends on the files or on the harness's version what a path means, every meaning is
 * judged. */
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

enum { MOST_DECODINGS = 4 };

void add_once(struct arena *arena, struct strs *paths, const char *path)
{
    for (size_t i = 0; i < paths->count; i++)
        if (str_is(paths->items[i], path))
            return;
    ARRAY_PUSH(arena, paths, str_from(path));
}

/* Gemini decodes a path and resolves its links, and some of its tools do so again with the result.
 */
static void add_decodings(struct arena *arena, struct strs *paths, const char *path)
{
    for (int round = 0; path && round < MOST_DECODINGS; round++) {
        if (strchr(path, '%')) {
            path = path_normal(percent_decoded(arena, str_from(path)).ptr, STEPS_TAKEN);
            add_once(arena, paths, path);
        }
        const char *real = real_path(path);
        path = real && strchr(real, '%') ? real : NULL;
    }
}

/* The harnesses take a `..` as text, and the kernel takes it after following links. */
static void add_readings(const struct hearing *hearing, struct strs *paths, const char *spelled)
{
    const char *whole = path_join(hearing->event->cwd, spelled);
    const char *normal = path_normal(whole, STEPS_TAKEN);
    add_once(hearing->arena, paths, normal);
    if (strstr(whole, "/..") && real_path(whole))
        add_once(hearing->arena, paths, whole);
    if (hearing->event->harness->path_habits & DECODES_PERCENTS)
        add_decodings(hearing->arena, paths, normal);
}

struct strs readings_of(const struct hearing *hearing, const char *written)
{
    unsigned habits = hearing->event->harness->path_habits;
    const char *home = hearing->judge->plan.anchors.home;
    struct strs paths = {0};
    struct str trimmed =
        without_leading_space(without_trailing_space(str_from(written), JAVASCRIPT), JAVASCRIPT);
    const char *spelled = habits & TRIMS ? str_copy(hearing->arena, trimmed) : written;
    /* Without that habit it is a directory called `~`, which is seldom what the model means. */
    if (spelled[0] == '~' && (!spelled[1] || spelled[1] == '/')) {
        add_readings(hearing, &paths, formatted("%s/%s", home ? home : "/~", spelled + 1));
        if (habits & EXPANDS_TILDE)
            return paths;
    }
    add_readings(hearing, &paths, spelled);
    if (habits & DROPS_AT_SIGN && spelled[0] == '@')
        add_readings(hearing, &paths, spelled + 1 + strspn(spelled + 1, "/\\"));
    return paths;
}
