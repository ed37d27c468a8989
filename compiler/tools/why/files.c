/* Why an action on a file failed. Landlock answers EACCES or EXDEV, the broker EPERM, a read-only
 * mount EROFS, EXDEV or EBUSY, the file broker EACCES or EPERM, a tmpfs or `hide` EACCES or ENOENT,
 * and a new root ENOENT. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/judge/lines.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *words;
    int access;
} operations[] = {
    [ACTION_LOOK] = {"look at", F_OK},
    [ACTION_READ] = {"read", R_OK},
    [ACTION_LIST] = {"list", R_OK},
    [ACTION_RUN] = {"run", X_OK},
    [ACTION_WRITE] = {"write", W_OK},
    [ACTION_CHANGE] = {"change the metadata of", 0},
    [ACTION_CREATE] = {"create", W_OK | X_OK},
    [ACTION_REMOVE] = {"remove", W_OK | X_OK},
    [ACTION_MOVE] = {"rename", W_OK | X_OK},
    [ACTION_LINK] = {"link to", X_OK},
};

static bool is_refusal(int error)
{
    return error == EACCES || error == EPERM || error == EROFS;
}

/* What the launcher grants by itself counts too: the scratch directory, and the program. */
static bool is_allowed(const struct inquiry *inquiry, struct path_answer answer, const char *path,
                       bool writes)
{
    if (is_decided_by(answer, PATH_TMPFS) ||
        (inquiry->plan->scratch && path_within(path, inquiry->plan->scratch)))
        return true;
    if (writes)
        return answer.access == MAY_WRITE;
    return answer.access != MAY_NOTHING ||
           set_find(&inquiry->programs, str_from(path)) != SET_ABSENT;
}

/* A mount point cannot be renamed or removed, and nor can the directories above it. */
static const struct path_rule *mount_within(const struct path_map *map, const char *path)
{
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (path_within(rule->path, path) &&
            (rule->kind == PATH_HIDDEN || rule->kind == PATH_TMPFS ||
             (rule->kind == PATH_READ_ONLY && is_carved_out(path_map_ask(map, rule->path)))))
            return rule;
    return NULL;
}

/* Between file systems EXDEV is the truth, and programs expect it. */
static bool stays_on_device(const struct path_map *map, const char *directory)
{
    struct stat here, there;
    if (stat(directory, &here) != 0)
        return false;
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (rule->kind == PATH_WRITABLE && stat(rule->path, &there) == 0 &&
            here.st_dev == there.st_dev)
            return true;
    return false;
}

/* The file broker keeps the name of a carve-out, and those of its parents, even in a directory that
 * the program may change. Returns the rule for which it does, or null. */
static const struct path_rule *keeper_of_name(const struct path_map *map, const char *path)
{
    struct path_answer answer = path_map_ask(map, path);
    if (is_carved_out(answer))
        return answer.rule;
    const struct path_rule *rule = mount_within(map, path);
    return rule ? rule : pattern_with_parent(map, path);
}

/* Returns the rule that has put something else in the file's place, or null. */
static const struct path_rule *cover_of(const struct path_map *map, const struct action *action)
{
    if (action->error == EBUSY)
        return mount_within(map, action->path);
    struct path_answer answer = path_map_ask(map, action->path);
    bool may_be_hidden = is_refusal(action->error) || action->error == ENOENT;
    return may_be_hidden && is_decided_by(answer, PATH_HIDDEN) ? answer.rule : NULL;
}

/* A failed rename is reported for both of its paths, and only one may be at fault. So a failure on
 * a path that is granted is, as a rule, no denial. */
static enum need need_despite_grant(const struct action *action)
{
    if (path_within(action->path, "/proc") && action->kind != ACTION_RUN)
        return NEED_NO_CONFINEMENT;
    return action->error == EPERM ? NEED_PERMISSION : NEED_NOTHING;
}

static bool has_entries(struct arena *scratch, const char *directory)
{
    struct directory_entries entries = {0};
    return list_directory(scratch, directory, &entries) == 0 && entries.count;
}

/* Only a new root lets a directory be listed without a grant. A mount shows something else in the
 * place of what it covers, and few programs mind. */
static enum need need_of_success(const struct inquiry *inquiry, struct arena *scratch,
                                 const struct action *action, struct denial *denial)
{
    struct path_answer answer = path_map_ask(&inquiry->map, action->path);
    bool lists = action->kind == ACTION_LIST;
    if (lists && strcmp(action->path, "/proc") == 0 && has_own_proc(scratch, action->thread))
        return NEED_PROCESSES;
    if (!inquiry->policy->confined || action->is_reopened || path_within(action->path, "/proc"))
        return NEED_NOTHING;
    if (is_decided_by(answer, PATH_HIDDEN)
            ? is_covered(scratch, action->thread, action->path)
            : lists && is_decided_by(answer, PATH_TMPFS) && !is_shared_temporary(action->path) &&
                  has_entries(scratch, action->path)) {
        denial->obstacle = answer.rule;
        denial->is_minor = true;
        return NEED_NO_COVER;
    }
    return lists && !is_decided_by(answer, PATH_HIDDEN) &&
                   !is_allowed(inquiry, answer, action->path, false)
               ? NEED_READ
               : NEED_NOTHING;
}

/* With the file in sight, `mkdir -p` would have been content to find it there. */
static bool only_looks_for(const struct inquiry *inquiry, struct arena *scratch,
                           const struct action *action)
{
    return (action->kind == ACTION_LOOK || action->kind == ACTION_CREATE) && action->error &&
           !path_map_ask(&inquiry->map, action->path).rule &&
           is_out_of_sight(inquiry, scratch, action, action->path);
}

/* Whether confinement can have caused the failure. */
static bool may_be_denial(const struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, const char *target)
{
    if (action->error == EXDEV)
        return stays_on_device(&inquiry->map, target);
    if (action->error == ENOENT)
        return !path_map_ask(&inquiry->map, target).is_granted &&
               (is_out_of_sight(inquiry, scratch, action, target) ||
                is_out_of_sight(inquiry, scratch, action, action->path));
    return is_refusal(action->error);
}

/* Returns the rule that holds by name and is in the way of a change, or null. */
static const struct path_rule *name_in_the_way(const struct path_map *map,
                                               const struct action *action, const char *target)
{
    if (!takes_writing(action->kind))
        return NULL;
    if (path_map_ask(map, target).access != MAY_WRITE)
        return pattern_protecting(map, action->path);
    return action->error == EACCES ? keeper_of_name(map, action->path) : NULL;
}

static enum need need_of(const struct inquiry *inquiry, struct arena *scratch,
                         const struct action *action, struct denial *denial)
{
    const char *target = denial->target;
    struct path_answer answer = path_map_ask(&inquiry->map, target);
    int error = action->error;
    bool writes = takes_writing(action->kind) || error == EROFS;
    enum need grant = writes ? NEED_WRITE : NEED_READ;
    if (error == ENOENT && action->kind == ACTION_REMOVE && is_missing_file(action->path))
        return NEED_NOTHING;
    if ((denial->obstacle = cover_of(&inquiry->map, action)))
        return NEED_NO_COVER;
    if (error == ENOENT && is_decided_by(answer, PATH_TMPFS)) {
        denial->obstacle = answer.rule;
        return grant;
    }
    if (!may_be_denial(inquiry, scratch, action, target))
        return NEED_NOTHING;
    if (action->kind == ACTION_LOOK && !writes)
        return NEED_NOTHING;
    int access = action->kind == ACTION_LOOK ? W_OK : operations[action->kind].access;
    if (!is_ordinarily_allowed(scratch, action->thread, target, access))
        return error == EXDEV || action->kind == ACTION_LOOK ? NEED_NOTHING : NEED_PERMISSION;
    if (!inquiry->policy->confined)
        return error == EPERM ? NEED_PERMISSION : NEED_NOTHING;
    if ((denial->obstacle = name_in_the_way(&inquiry->map, action, target)))
        return NEED_NO_COVER;
    if (is_allowed(inquiry, answer, target, writes) ||
        (writes && path_within(target, "/proc/self")))
        return need_despite_grant(action);
    denial->obstacle = writes && is_carved_out(answer) ? answer.rule : NULL;
    return grant;
}

void judge_file_action(const struct inquiry *inquiry, struct arena *scratch,
                       const struct action *action, struct denial *denial)
{
    denial->operation =
        action->is_interpreter ? "run the interpreter" : operations[action->kind].words;
    denial->target =
        takes_directory(action->kind) ? file_directory(scratch, action->path) : action->path;
    if (action->kind == ACTION_RUN && action->error == EACCES &&
        inquiry->policy->exec.noexec.number) {
        denial->need = action->is_interpreter ? NEED_NOTHING : NEED_EXECUTION;
    } else if (only_looks_for(inquiry, scratch, action)) {
        denial->operation = "look for";
        denial->target = action->path;
        denial->is_probe = true;
        if (is_ordinarily_allowed(scratch, action->thread, action->path, R_OK))
            denial->need = NEED_SIGHT;
    } else if (!is_private_file(scratch, action->thread, denial->target)) {
        denial->need = action->error ? need_of(inquiry, scratch, action, denial)
                                     : need_of_success(inquiry, scratch, action, denial);
    }
    if (denial->need == NEED_WRITE && action->kind == ACTION_CREATE)
        denial->saved = file_being_saved(scratch, action->thread, action->path);
    if (denial->need == NEED_WRITE && action->kind == ACTION_LOOK)
        denial->operation = "ask whether it may write";
    if (!denial->obstacle)
        denial->is_minor = takes_writing(action->kind) ? is_optional_write(action->path)
                                                       : is_optional_read(action->path);
}
