/* From a path to its file, and whether a run could go the same way. */
#include "compiler/tools/judge/judging.h"

#include <string.h>

/* A question has no {scratch}: a file may well have that name. */
static const struct error *make_absolute(const struct judge *judge, const char *path,
                                         struct way *way)
{
    struct anchors anchors = judge->plan.anchors;
    const char *start = program_directory(&anchors);
    anchors.scratch = NULL;
    way->starts_inside = !anchors.workdir && !path_is_absolute(path) && *path != '~';
    TRY(caller_path(&anchors, path, &way->asked));
    if (judge->is_about_run && start && path_within(way->asked, "/proc/self/cwd"))
        way->asked = formatted("/proc/self/root%s%s", start, way->asked + strlen("/proc/self/cwd"));
    return NULL;
}

static int64_t find_existing(struct way *way)
{
    struct os_status status;
    int64_t result;
    way->existing = way->real;
    while (is_missing(result = os_status(OS_HERE, way->existing, false, &status)) &&
           strcmp(path_parent(way->existing), way->existing) != 0)
        way->existing = path_parent(way->existing);
    way->exists = way->existing == way->real;
    way->is_directory = result >= 0 && way->exists && status.kind == KIND_DIRECTORY;
    return result;
}

/* Tracing a path passes over the `/` and `/..` that make the kernel demand a directory. */
static int64_t confirm_way(const struct way *way)
{
    struct os_status status;
    int64_t result = way->exists ? os_status(OS_HERE, way->asked, true, &status) : 0;
    for (size_t i = 0; result >= 0 && i < way->left.count; i++)
        result = os_status(OS_HERE, formatted("%s/.", way->left.items[i]), true, &status);
    return result;
}

struct verdict find_way(const struct judge *judge, const char *path, struct way *way)
{
    *way = (struct way){0};
    if (!*path)
        return denied(judge, "the path is empty");
    const struct error *error = make_absolute(judge, path, way);
    if (error)
        return denied(judge, "%s", error->reason);
    int64_t result = os_trace_path(way->asked, &way->real, &way->links, &way->left);
    if (result >= 0 && (result = find_existing(way)) >= 0 && (result = confirm_way(way)) >= 0)
        return (struct verdict){.could = true};
    way->real = NULL;
    return denied(judge, "the path cannot be followed: %s",
                  os_fault(result) == FAULT_LINK ? "Too many links" : os_error_text(result));
}

static int64_t descriptor_behind(const char *link)
{
    bool is_own = false;
    const char *rest = within_process(link, &is_own);
    return rest && is_own && (rest = after_prefix(rest, "/fd/")) ? read_decimal(&rest) : -1;
}

bool ends_in_stream(const struct judge *judge, const struct way *way, bool writes)
{
    int64_t descriptor =
        way->links.count ? descriptor_behind(way->links.items[way->links.count - 1]) : -1;
    return judge->is_about_run && descriptor >= 0 && may_reopen(&judge->plan, descriptor, writes) &&
           check_permission(&judge->plan.user, way->asked, writes ? TO_WRITE : TO_READ) >= 0;
}

/* All processes here have one root, and share nothing else that /proc links to. */
static bool depends_on_process(const char *link)
{
    bool is_own = false;
    const char *rest = within_process(link, &is_own);
    return rest && !(is_own && strcmp(path_name(rest), "root") == 0);
}

static struct verdict judge_step(const struct judge *judge, const char *step, bool bars_writing)
{
    struct path_answer answer = ask_about(step);
    bool is_private = is_decided_by(answer, PATH_TMPFS) || is_private_place(&judge->plan, step);
    bool is_carved = is_decided_by(answer, PATH_HIDDEN) || (bars_writing && is_carved_out(answer));
    if (!is_carved && !is_out_of_root(&judge->plan, step, is_private))
        return (struct verdict){.could = true};
    return denied(judge, "'%s' is on the way, and %s", shown(judge, step),
                  is_carved || is_private ? judge_place(judge, step, bars_writing).reason
                                          : "on this host a run has nothing but its grants");
}

static struct verdict judge_steps(const struct judge *judge, const struct strings *steps,
                                  const char *last_link)
{
    struct verdict verdict = {.could = true};
    for (size_t i = 0; verdict.could && i < steps->count; i++)
        verdict = judge_step(judge, steps->items[i],
                             last_link && strcmp(steps->items[i], last_link) == 0);
    return verdict;
}

/* Returns the real place of a path's last name. */
static const char *last_entry(const struct way *way)
{
    const char *parent = way->links.count ? real_path(path_parent(way->asked)) : NULL;
    return parent ? path_join(parent, path_name(way->asked)) : NULL;
}

struct verdict judge_way(const struct judge *judge, const struct way *way, bool writes)
{
    size_t count = way->links.count - ends_in_stream(judge, way, writes);
    for (size_t i = 0; i < count; i++)
        if (depends_on_process(way->links.items[i]))
            return denied(judge,
                          "it goes through what one process has open, which a run need not share; "
                          "name the file itself");
    struct verdict verdict = judge_steps(judge, &way->links, writes ? last_entry(way) : NULL);
    return verdict.could ? judge_steps(judge, &way->left, NULL) : verdict;
}
