/* The tools that read or write files by name. */
#include "compiler/base/platform.h"
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

enum { LONGEST_PATH = 16384, MOST_PATCHED_FILES = 10000 };

/* Makes the policy's verdict on a path the hook's. */
static struct verdict amended(struct hearing *hearing, struct verdict verdict, const char *path,
                              bool writes)
{
    const char *real = writes || !verdict.could ? real_path(path) : NULL;
    if (real && is_session_file(hearing, real, writes))
        verdict.could = true;
    else if (real && verdict.could && is_exposed_setting(hearing, real))
        verdict = (struct verdict){.subject = verdict.subject,
                                   .reason = "it is among the settings that install this hook"};
    else if (!verdict.could)
        note_obstacle(hearing, path);
    if (real && writes && verdict.remedy && governs_the_agent(hearing, real))
        verdict.remedy = NULL;
    return verdict;
}

static bool judge_each(struct hearing *hearing, const char *written,
                       struct verdict (*judge)(const struct judge *, const char *))
{
    if (strlen(written) > LONGEST_PATH)
        return deny_tool(hearing, "the path is too long");
    bool writes = judge != judge_read;
    struct strs paths = readings_of(hearing, written);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i].ptr;
        if (!obey(hearing, writes ? "write" : "read",
                  amended(hearing, judge(hearing->judge, path), path, writes)))
            return false;
    }
    return true;
}

bool may_read(struct hearing *hearing, const char *written)
{
    return judge_each(hearing, written, judge_read);
}

static bool may_write(struct hearing *hearing, const char *written)
{
    return judge_each(hearing, written, judge_write);
}

bool hear_read(struct hearing *hearing)
{
    const char *path;
    return need_subject(hearing, &path) && may_read(hearing, path);
}

bool hear_write(struct hearing *hearing)
{
    const char *path;
    return need_subject(hearing, &path) && may_write(hearing, path);
}

bool hear_replace(struct hearing *hearing)
{
    const char *path;
    struct file_facts facts;
    if (!need_subject(hearing, &path) || !may_write(hearing, path))
        return false;
    const char *whole = path_normal(path_join(hearing->event->cwd, path), STEPS_TAKEN);
    return path_is_absolute(path) || file_facts(whole, &facts) == 0 ||
           deny_tool(hearing,
                     "there is no %s, and the tool would look for it elsewhere; give the "
                     "absolute path",
                     whole);
}

/* Removing a link changes its directory, and not the file that it leads to. */
static struct verdict judge_removal(const struct judge *judge, const char *path)
{
    struct verdict verdict = judge_write(judge, path);
    const char *parent = real_path(path_parent(path));
    if (!verdict.could || !parent || !judge->plan.order->confined)
        return verdict;
    const char *name = path_join(parent, path_name(path));
    if (may_change(&judge->plan.grants, name))
        return verdict;
    return (struct verdict){.subject = name, .reason = "it is a link that may not be changed"};
}

/* Returns the path of a header, or a slice with a null `ptr` for any other line. Codex trims lines
 * in some of its states only, so an indented header counts too. */
static struct str header_path(struct str line, bool *removes)
{
    static const char *const headers[] = {"Add File:", "Move to:", "Update File:", "Delete File:"};
    line = without_leading_space(line, RUST);
    if (!str_take_prefix(&line, "*** "))
        return (struct str){0};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (str_take_prefix(&line, headers[i])) {
            *removes = i >= 2; /* an update does when it is also a move */
            str_take_prefix(&line, " ");
            return without_trailing_space(line, RUST);
        }
    }
    return (struct str){0};
}

bool hear_patch(struct hearing *hearing)
{
    const char *patch;
    if (!need_subject(hearing, &patch))
        return false;
    size_t files = 0;
    for (struct str rest = str_from(patch), line; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        if (str_starts_with(without_leading_space(line, RUST), "*** Environment ID:"))
            return deny_tool(hearing, "the policy cannot judge a patch for another environment");
        bool removes = false;
        struct str path = header_path(line, &removes);
        if (!path.ptr)
            continue;
        if (++files > MOST_PATCHED_FILES)
            return deny_tool(hearing, "the patch names too many files; send it in parts");
        struct str trimmed = without_leading_space(path, RUST);
        if (!judge_each(hearing, str_copy(hearing->arena, path),
                        removes ? judge_removal : judge_write) ||
            (trimmed.len != path.len && !may_write(hearing, str_copy(hearing->arena, trimmed))))
            return false;
    }
    return files || deny_tool(hearing, "the patch has no header such as `*** Update File: PATH`");
}
