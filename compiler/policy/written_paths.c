#include "compiler/policy/written_paths.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/values.h"

#include <ctype.h>

/* A pseudo path is a slash, a digit for its kind of start, the start itself with each separator and
 * % written as %NN, and then the rest. */
enum { OPENING_LENGTH = 2 };

static bool has_drive(struct str path)
{
    return str_starts_with(path, "\\") ||
           (path.len > 1 && path.ptr[1] == ':' && isalpha((unsigned char)path.ptr[0]));
}

static enum path_start start_of_text(struct str path)
{
    if (str_starts_with(path, "/"))
        return START_ROOT;
    if (str_is(path, "~") || str_starts_with(path, "~/") || str_starts_with(path, "~\\"))
        return START_HOME;
    if (str_starts_with(path, "{scratch}"))
        return START_SCRATCH;
    if (str_starts_with(path, "{prefix}"))
        return START_PREFIX;
    if (launch_place_length(path))
        return START_NAMED;
    return has_drive(path) ? START_DRIVE : START_CALLER;
}

/* Returns the path as messages show it. Only on a drive is a backslash surely a separator. */
static struct str normal_text(struct arena *arena, struct str written)
{
    char *copy = str_copy(arena, written);
    enum path_start start = start_of_text(written);
    for (size_t i = 0; start == START_DRIVE && i < written.len; i++)
        if (copy[i] == '\\' && i >= strspn(copy, "\\"))
            copy[i] = '/';
    struct memory_mark mark = mark_memory();
    const char *normal = path_normal(copy, STEPS_KEPT);
    bool needs_dot = start == START_CALLER && strcmp(normal, ".") != 0;
    struct str text = str_from(arena_printf(arena, "%s%s", needs_dot ? "./" : "", normal));
    release_memory(mark);
    return text;
}

/* A backslash counts too, because the policy may be meant for Windows. */
static bool ends_component(char byte)
{
    return byte == '/' || byte == '\\' || byte == '\0';
}

size_t length_of_steps_up(struct str text)
{
    size_t length = 0;
    for (const char *at = text.ptr; (at = strstr(at, "..")); at++)
        if (at > text.ptr && ends_component(at[-1]) && ends_component(at[2]))
            length = (size_t)(at - text.ptr) + strcspn(at, "/");
    return length;
}

const char *pseudo_path(struct arena *arena, struct str written)
{
    struct str text = normal_text(arena, written);
    if (str_is(text, "/"))
        return "/";
    size_t start = length_of_steps_up(text);
    enum path_start kind = start ? START_UNKNOWN : start_of_text(text);
    if (!start)
        start = strcspn(text.ptr, "/");
    struct buffer path = {.arena = arena};
    buffer_printf(&path, "/%d", (int)kind);
    for (size_t i = 0; i < start; i++)
        if (strchr("/\\%", text.ptr[i]))
            buffer_printf(&path, "%%%02x", (unsigned)text.ptr[i]);
        else
            buffer_byte(&path, text.ptr[i]);
    buffer_append(&path, str_skip(text, start));
    return buffer_text(&path).ptr;
}

const char *pseudo_program_path(struct arena *arena, const struct policy *policy,
                                struct str written)
{
    const char *workdir = policy->exec.workdir.text.ptr;
    if (workdir && start_of_text(written) == START_CALLER)
        written = str_from(arena_printf(arena, "%s/%.*s", workdir, STR_ARG(written)));
    return pseudo_path(arena, written);
}

bool is_optional_grant(const struct value *entry)
{
    return str_starts_with(entry->text, "-");
}

const char *pseudo_grant_path(struct arena *arena, const struct policy *policy,
                              const struct value *entry)
{
    return pseudo_program_path(arena, policy,
                               entry->pattern ? str_from(entry->pattern->directory)
                                              : granted_path(entry->text));
}

struct str pseudo_path_text(struct arena *arena, const char *path)
{
    enum { HEX = 16 };
    struct buffer text = {.arena = arena};
    if (strcmp(path, "/") == 0)
        return STR("/");
    const char *at = path + OPENING_LENGTH;
    for (; *at && *at != '/'; at++) {
        uint64_t byte = (uint8_t)*at;
        if (*at == '%' && str_to_number((struct str){at + 1, 2}, HEX, &byte))
            at += 2;
        buffer_byte(&text, (char)byte);
    }
    buffer_puts(&text, at);
    return text.length ? buffer_text(&text) : STR("/");
}

enum path_start pseudo_path_start(const char *path)
{
    return path[1] ? (enum path_start)(path[1] - '0') : START_ROOT;
}

bool has_same_start(const char *one, const char *other)
{
    size_t length = strcspn(one + 1, "/");
    return length == strcspn(other + 1, "/") && strncmp(one + 1, other + 1, length) == 0;
}

const struct values *entries_of_kind(const struct policy *policy, enum path_rule_kind kind)
{
    const struct values *const lists[] = {
        [PATH_HIDDEN] = &policy->fs.hide,         [PATH_TMPFS] = &policy->fs.tmpfs,
        [PATH_READ_ONLY] = &policy->fs.read_only, [PATH_WRITABLE] = &policy->fs.read_write,
        [PATH_READABLE] = &policy->fs.readable,   [PATH_SOCKET] = &policy->fs.socket};
    return lists[kind];
}

/* A pattern reads names, and the start of a pseudo path is none. */
static const char *pseudo_pattern_directory(struct arena *arena, const struct policy *policy,
                                            const struct value *entry)
{
    const char *directory = pseudo_grant_path(arena, policy, entry);
    return strcmp(directory, "/") == 0 ? arena_printf(arena, "/%d", START_ROOT) : directory;
}

static void add_rule(struct arena *arena, const struct policy *policy, struct path_map *map,
                     enum path_rule_kind kind, const struct value *entry)
{
    if (!entry->pattern)
        path_map_add(map, kind, pseudo_grant_path(arena, policy, entry), entry);
    else if (entry->pattern->rest.next)
        path_map_add_pattern(map, kind, pseudo_pattern_directory(arena, policy, entry),
                             &entry->pattern->rest, entry);
}

struct path_map written_path_map(struct arena *arena, const struct policy *policy)
{
    struct path_map map = {0};
    for (enum path_rule_kind kind = PATH_HIDDEN; kind <= PATH_SOCKET; kind++) {
        const struct values *entries = entries_of_kind(policy, kind);
        for (size_t i = 0; i < entries->count; i++)
            add_rule(arena, policy, &map, kind, &entries->items[i]);
    }
    return map;
}
