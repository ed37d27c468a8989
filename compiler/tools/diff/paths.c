#include "compiler/tools/diff/paths.h"

const char *shown_path(struct arena *arena, const char *path)
{
    return shown_word(arena, pseudo_path_text(arena, path));
}

/* A pseudo path in two parts. `names` is empty or starts with a slash. */
struct split_path {
    struct str start, names;
    enum path_start kind;
};

static struct split_path split(const char *path)
{
    size_t length = 1 + strcspn(path + 1, "/");
    return (struct split_path){{path, length}, str_from(path + length), pseudo_path_start(path)};
}

static bool ends_in_any_case(struct str text, struct str end)
{
    for (size_t i = 1; i <= end.len; i++)
        if (i > text.len || lower_case(text.ptr[text.len - i]) != lower_case(end.ptr[end.len - i]))
            return false;
    return true;
}

/* A start other than the root may itself end with the names that its path lacks. */
static bool may_coincide(struct split_path one, struct split_path other)
{
    if (one.names.len > other.names.len)
        return may_coincide(other, one);
    bool may_make_up = one.kind != START_ROOT && !str_equal(one.start, other.start);
    return (one.names.len == other.names.len || may_make_up) &&
           ends_in_any_case(other.names, one.names);
}

/* `base` grants devices such as /dev/null, and nothing lies beneath those. */
static bool is_device(struct split_path path)
{
    return path.kind == START_ROOT && str_starts_with(path.names, "/dev/") &&
           !str_starts_with(path.names, "/dev/shm");
}

bool may_lie_between(const char *path, const char *upper, const char *lower)
{
    bool is_unbounded = strcmp(upper, "/") == 0;
    if (strcmp(path, "/") == 0)
        return is_unbounded;
    struct split_path candidate = split(path), ancestor = split(lower);
    /* The scratch directory is new, so no other path leads into it. */
    if (candidate.kind == START_SCRATCH || ancestor.kind == START_SCRATCH)
        return false;
    if (!str_equal(candidate.start, ancestor.start) && ancestor.kind != START_ROOT) {
        if (is_device(candidate))
            return false;
        if (is_unbounded)
            return true; /* it may lie above the place where `lower` starts */
    }
    const struct str names = ancestor.names;
    for (size_t length = split(upper).names.len; length <= names.len; length++) {
        ancestor.names.len = length;
        if ((length == names.len || names.ptr[length] == '/') && may_coincide(candidate, ancestor))
            return true;
    }
    return false;
}

bool may_cover(const char *path, const char *lower)
{
    return may_lie_between(path, "/", lower);
}

void add_word_directories(struct arena *arena, const struct policy *policy, const struct word *word,
                          struct path_set *directories)
{
    if (word->directory)
        path_set_add(directories, pseudo_program_path(arena, policy, str_from(word->directory)));
    for (size_t i = 0; !word->directory && i < policy->args.under.count; i++)
        path_set_add(directories,
                     pseudo_program_path(arena, policy, policy->args.under.items[i].text));
}

struct glob glob_beneath(struct arena *arena, const char *directory, const struct glob *glob)
{
    struct glob rooted = {0};
    for (struct str rest = str_from(directory + 1), text; rest.len;) {
        struct glob_name name = {0};
        str_cut(rest, '/', &text, &rest);
        for (size_t i = 0; i < text.len; i++)
            ARRAY_PUSH(arena, &name.pieces,
                       (struct piece){.kind = PIECE_BYTE, .byte = (uint8_t)text.ptr[i]});
        ARRAY_PUSH(arena, &rooted.names, name);
    }
    for (size_t i = 0; i < glob->names.count; i++)
        ARRAY_PUSH(arena, &rooted.names, glob->names.items[i]);
    return rooted;
}
