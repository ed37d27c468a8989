/* Access to files changes only at paths that a policy names, so those are where to compare it. */
#include "compiler/tools/diff/paths.h"

enum mark {
    MARK_READABLE = 1 << 0,
    MARK_READ_ONLY = 1 << 1,
    MARK_READ_WRITE = 1 << 2,
    MARK_TMPFS = 1 << 3,
    MARK_HIDE = 1 << 4,
    MARK_SOCKET = 1 << 5
};

/* LEVEL_DISPUTED is a path that is listed as both read-only and writable. */
enum level { LEVEL_NONE, LEVEL_READ, LEVEL_DISPUTED, LEVEL_WRITE };

struct layout {
    struct set paths;
    struct {
        ARRAY_OF(unsigned);
    } marks;
    struct strs writable;
};

static void add_marks(struct arena *arena, struct layout *layout, const struct policy *policy,
                      const struct values *paths, enum mark mark)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct str path = paths->items[i].text;
        str_take_prefix(&path, "-");
        path = plain_path(arena, policy->exec.workdir.text, path);
        size_t index = set_intern(arena, &layout->paths, path);
        if (index == layout->marks.count)
            ARRAY_PUSH(arena, &layout->marks, 0);
        layout->marks.items[index] |= mark;
        if (mark == MARK_READ_WRITE)
            ARRAY_PUSH(arena, &layout->writable, path);
    }
}

static struct layout layout_of(struct arena *arena, const struct policy *policy)
{
    struct layout layout = {0};
    add_marks(arena, &layout, policy, &policy->fs.read_write, MARK_READ_WRITE);
    add_marks(arena, &layout, policy, &policy->fs.read_only, MARK_READ_ONLY);
    add_marks(arena, &layout, policy, &policy->fs.readable, MARK_READABLE);
    add_marks(arena, &layout, policy, &policy->fs.tmpfs, MARK_TMPFS);
    add_marks(arena, &layout, policy, &policy->fs.hide, MARK_HIDE);
    add_marks(arena, &layout, policy, &policy->fs.socket, MARK_SOCKET);
    return layout;
}

static unsigned marks_at(const struct layout *layout, struct str path)
{
    size_t index = set_find(&layout->paths, path);
    return index < layout->marks.count ? layout->marks.items[index] : 0;
}

static unsigned marks_at_or_above(const struct layout *layout, struct str path)
{
    unsigned marks = marks_at(layout, path);
    while (leave_path(&path))
        marks |= marks_at(layout, path);
    return marks;
}

/* What may be done to the host's files at a path. The nearest entry decides. */
static enum level level_at(const struct layout *layout, struct str path)
{
    enum level least = LEVEL_NONE;
    do {
        unsigned marks = marks_at(layout, path);
        if (marks & MARK_HIDE)
            break;
        if (marks & MARK_READ_WRITE)
            return marks & MARK_READ_ONLY ? LEVEL_DISPUTED : LEVEL_WRITE;
        if (marks & MARK_READ_ONLY)
            return LEVEL_READ;
        if (marks & MARK_READABLE)
            least = LEVEL_READ;
        if (marks & MARK_TMPFS)
            break;
    } while (leave_path(&path));
    return least;
}

struct layouts {
    const struct comparison *comparison;
    struct layout from, to;
};

static bool gains_level(const struct layouts *layouts, struct str path)
{
    return level_at(&layouts->to, path) > level_at(&layouts->from, path);
}

static const char *key_of(unsigned marks)
{
    if (marks & MARK_HIDE)
        return "fs.hide";
    if (marks & MARK_READ_WRITE)
        return "fs.read_write";
    return marks & (MARK_READ_ONLY | MARK_READABLE) ? "fs.read_only" : "fs.tmpfs";
}

/* Reports a gain only at the top of the tree that has it. */
static void compare_level(const struct layouts *layouts, struct str path, unsigned marks)
{
    enum level level = level_at(&layouts->to, path);
    struct str parent = path;
    if (!gains_level(layouts, path) || (leave_path(&parent) && gains_level(layouts, parent) &&
                                        level_at(&layouts->to, parent) >= level))
        return;
    note_gain(layouts->comparison, key_of(marks), "%s %s", level == LEVEL_READ ? "reads" : "writes",
              shown_word(layouts->comparison->arena, path));
}

static void compare_new_entry(const struct layouts *layouts, struct str path, unsigned marks)
{
    const struct comparison *comparison = layouts->comparison;
    unsigned before = marks_at_or_above(&layouts->from, path);
    compare_level(layouts, path, marks);
    if (marks & MARK_TMPFS && !(before & MARK_TMPFS) &&
        level_at(&layouts->from, path) < LEVEL_WRITE)
        note_gain(comparison, "fs.tmpfs", "writes a private %s",
                  shown_word(comparison->arena, path));
    if (marks & MARK_SOCKET && !(before & MARK_SOCKET))
        note_gain(comparison, "fs.socket", "connects to %s", shown_word(comparison->arena, path));
}

static bool may_be_writable(const struct layout *layout, struct str path)
{
    enum { MOST_TRIED = 1000 };
    for (size_t i = 0; i < layout->writable.count; i++)
        if (i == MOST_TRIED || may_lie_beneath(path, layout->writable.items[i]))
            return true;
    return false;
}

/* An exception that is dropped may have cut into a grant that is spelled another way. */
static void compare_old_entry(const struct layouts *layouts, struct str path, unsigned marks)
{
    const struct comparison *comparison = layouts->comparison;
    unsigned after = marks_at_or_above(&layouts->to, path);
    if (gains_level(layouts, path)) {
        if (!marks_at(&layouts->to, path))
            compare_level(layouts, path, marks);
    } else if (marks & MARK_HIDE && !(after & MARK_HIDE)) {
        note_doubt(comparison, "fs.hide", "reads %s, if a grant leads there",
                   shown_word(comparison->arena, path));
    } else if (marks & MARK_READ_ONLY && !(after & (MARK_READ_ONLY | MARK_HIDE)) &&
               may_be_writable(&layouts->to, path)) {
        note_doubt(comparison, "fs.read_only", "writes %s, if it lies beneath a write grant",
                   shown_word(comparison->arena, path));
    }
}

void compare_files(const struct comparison *comparison)
{
    if (!comparison->from->confined)
        return;
    if (!comparison->to->confined) {
        note_gain(comparison, "fs", "runs unconfined, with all of the caller's files");
        return;
    }
    const struct layouts layouts = {comparison, layout_of(comparison->arena, comparison->from),
                                    layout_of(comparison->arena, comparison->to)};
    for (size_t i = 0; i < layouts.to.marks.count; i++)
        compare_new_entry(&layouts, layouts.to.paths.members.items[i], layouts.to.marks.items[i]);
    for (size_t i = 0; i < layouts.from.marks.count; i++)
        compare_old_entry(&layouts, layouts.from.paths.members.items[i],
                          layouts.from.marks.items[i]);
}
