#include "compiler/policy/suggest.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/presets.h"

#include <string.h>

enum { LONGEST_NAME = 31 };

/* What people write by habit from other tools, and the key that does the job. */
static const char habits[][2][20] = {
    {"args", "args.fixed"},      {"arguments", "args.fixed"},     {"argv", "args.fixed"},
    {"command", "exec.program"}, {"cmd", "exec.program"},         {"cwd", "exec.workdir"},
    {"dir", "exec.workdir"},     {"working_dir", "exec.workdir"}, {"unset", "env.remove"},
    {"env", "env.set"},          {"network", "net.mode"},         {"allow_network", "net.mode"},
    {"ports", "net.connect"},    {"read", "fs.read_only"},        {"ro", "fs.read_only"},
    {"write", "fs.read_write"},  {"rw", "fs.read_write"},         {"writable", "fs.read_write"},
    {"domain", "net.host"},      {"domains", "net.host"},         {"allowed_domains", "net.host"},
    {"allow_host", "net.host"},  {"allowed_hosts", "net.host"},   {"url", "net.host"},
};

static size_t least(size_t one, size_t other)
{
    return one < other ? one : other;
}

/* Counts insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(struct str left, struct str right)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= left.len; i++)
        for (size_t j = 0; j <= right.len; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            char last = lower_case(left.ptr[i - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (last != lower_case(right.ptr[j - 1])));
            if (i > 1 && j > 1 && last == right.ptr[j - 2] &&
                lower_case(left.ptr[i - 2]) == right.ptr[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[left.len][right.len];
}

bool consider(struct suggestion *suggestion, const char *candidate)
{
    struct str wanted = suggestion->wanted, name = str_from(candidate);
    if (wanted.len > LONGEST_NAME || name.len > LONGEST_NAME)
        return false;
    size_t distance = edit_distance(wanted, name), shorter = least(wanted.len, name.len);
    bool is_prefix = shorter >= 3 && distance == wanted.len + name.len - 2 * shorter &&
                     lower_case(wanted.ptr[0]) == lower_case(name.ptr[0]);
    if ((distance > (shorter + 1) / 3 && !is_prefix) ||
        (suggestion->best && distance >= suggestion->distance))
        return false;
    suggestion->best = candidate;
    suggestion->distance = distance;
    return true;
}

const char *did_you_mean(struct arena *arena, const char *name)
{
    return arena_printf(arena, "did you mean `%s`?", name);
}

static void list_name(struct buffer *names, const char *name)
{
    buffer_printf(names, "%s%s", names->length ? ", " : "", name);
}

const char *section_help(struct arena *arena, struct str name)
{
    struct suggestion nearest = {.wanted = name};
    struct buffer names = {.arena = arena};
    FOR_EACH_KEY (key)
        if (*key->section && section_find(str_from(key->section)) == key) {
            consider(&nearest, key->section);
            list_name(&names, key->section);
        }
    return nearest.best ? arena_printf(arena, "did you mean `[%s]`?", nearest.best)
                        : arena_printf(arena, "the sections are %s", buffer_text(&names).ptr);
}

/* With a null `section`, looks in all of them. */
static const struct key *nearest_key(const char *section, struct str name, size_t *distance)
{
    struct suggestion nearest = {.wanted = name};
    const struct key *found = NULL;
    FOR_EACH_KEY (key)
        if ((!section || strcmp(key->section, section) == 0) && consider(&nearest, key->name))
            found = key;
    *distance = nearest.distance;
    return found;
}

static const struct key *meant_key(const char *section, struct str name)
{
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (str_is_any_case(name, habits[i][0]))
            return key_find_dotted(str_from(habits[i][1]));
    const struct key *key = key_find_dotted(name);
    if (key)
        return key;
    size_t near = 0, far = 0;
    const struct key *here = nearest_key(section, name, &near);
    const struct key *elsewhere = nearest_key(NULL, name, &far);
    return here && far ? here : elsewhere;
}

const char *key_help(struct arena *arena, const char *section, struct str name)
{
    const struct key *meant = meant_key(section, name);
    if (meant && strcmp(meant->section, section) == 0)
        return did_you_mean(arena, meant->name);
    if (meant && !*meant->section)
        return arena_printf(arena, "`%s` goes at the top of the file, before any section",
                            meant->name);
    if (meant)
        return arena_printf(arena, "did you mean `[%s] %s`?", meant->section, meant->name);
    struct buffer names = {.arena = arena};
    FOR_EACH_KEY (key)
        if (strcmp(key->section, section) == 0)
            list_name(&names, key->name);
    return arena_printf(arena, "the keys here are %s", buffer_text(&names).ptr);
}

const char *dotted_key_help(struct arena *arena, struct str dotted)
{
    struct str section, name;
    if (!str_cut(dotted, '.', &section, &name))
        name = dotted;
    const struct key *first = section_find(section);
    const struct key *meant = meant_key(first ? first->section : "", name);
    return meant ? did_you_mean(arena, key_dotted(arena, meant))
                 : "`postern explain` lists the keys";
}

const char *preset_help(struct arena *arena, struct str name)
{
    struct suggestion nearest = {.wanted = name};
    struct buffer names = {.arena = arena};
    struct preset preset;
    if (str_find(name, ",") || str_find(name, " "))
        return "name one preset at a time";
    for (size_t i = 0; preset_at(arena, i, &preset); i++) {
        consider(&nearest, preset.name);
        list_name(&names, preset.name);
    }
    return nearest.best ? did_you_mean(arena, nearest.best)
                        : arena_printf(arena, "the presets are %s", buffer_text(&names).ptr);
}
