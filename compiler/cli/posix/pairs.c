#include "compiler/cli/posix/pairs.h"

#include "compiler/base/file_name.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/posix/jobs.h"
#include "compiler/emit/stamp.h"

#include <errno.h>

struct stem_owner {
    const char *policy;
    bool has_launcher;
};

struct pairing {
    struct arena *arena;
    struct launcher_pairs pairs;
    struct set stems;
    struct {
        ARRAY_OF(struct stem_owner);
    } owners; /* by the numbers of `stems` */
};

static void note_status(struct pairing *pairing, int status)
{
    pairing->pairs.status = worse_status(pairing->pairs.status, status);
}

static void index_policies(struct pairing *pairing, const struct invocation *invocation)
{
    struct policy_files policies = find_policies(pairing->arena, invocation->operands + 1);
    note_status(pairing, policies.status);
    for (size_t i = 0; i < policies.count; i++) {
        const char *policy = policies.items[i].path;
        size_t number = set_intern(pairing->arena, &pairing->stems, launcher_stem(policy));
        if (number == pairing->owners.count)
            ARRAY_PUSH(pairing->arena, &pairing->owners, (struct stem_owner){policy, false});
        else if (!same_file(pairing->owners.items[number].policy, policy))
            usage_error(invocation->command,
                        "'%s' and '%s' give one name to their launchers; verify them apart",
                        pairing->owners.items[number].policy, policy);
    }
}

/* Returns whether a policy gives this name to its launcher, for any target. */
static bool pair_by_name(struct pairing *pairing, const char *launcher)
{
    struct str name = str_from(path_name(launcher));
    size_t number = set_find(&pairing->stems, name);
    for (const struct target *const *target = targets; number == SET_ABSENT && *target; target++) {
        struct str suffix = str_from((*target)->suffix);
        if (suffix.len && str_ends_with(name, suffix.ptr))
            number = set_find(&pairing->stems, (struct str){name.ptr, name.len - suffix.len});
    }
    if (number >= pairing->owners.count)
        return false;
    struct stem_owner *owner = &pairing->owners.items[number];
    owner->has_launcher = true;
    ARRAY_PUSH(pairing->arena, &pairing->pairs, (struct launcher_pair){launcher, owner->policy});
    return true;
}

static int refuse_stray(const char *launcher)
{
    return complain(STATUS_INVALID, "none of the policies would build a launcher named '%s'",
                    launcher);
}

/* Other files, such as a list of digests, may lie beside launchers. Returns an exit status. */
static int refuse_if_launcher(const char *path)
{
    struct arena arena = {0};
    struct str bytes;
    struct stamp stamp;
    int error = read_file(&arena, path, LAUNCHER_FILE_LIMIT, &bytes);
    bool is_launcher = !error && !read_stamp(bytes, &stamp);
    arena_free(&arena);
    return is_launcher                           ? refuse_stray(path)
           : error && is_marked_executable(path) ? report_read(path, error)
                                                 : STATUS_OK;
}

static void pair_directory(struct pairing *pairing, const char *directory, bool is_exhaustive)
{
    struct directory_entries entries = {0};
    struct strs names = {0};
    note_status(pairing,
                report_read(directory, list_directory(pairing->arena, directory, &entries)));
    for (size_t i = 0; i < entries.count; i++)
        ARRAY_PUSH(pairing->arena, &names, str_from(entries.items[i].name));
    strs_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = file_join(pairing->arena, directory, names.items[i].ptr);
        if (kind_in(&present_files, path) == FILE_REGULAR && !pair_by_name(pairing, path) &&
            is_exhaustive)
            note_status(pairing, refuse_if_launcher(path));
    }
    for (size_t i = 0; i < pairing->owners.count; i++)
        if (!pairing->owners.items[i].has_launcher)
            note_status(pairing, complain(STATUS_UNREADABLE, "'%s' has no launcher in '%s'",
                                          pairing->owners.items[i].policy, directory));
}

struct launcher_pairs pair_launchers(struct arena *arena, const struct invocation *invocation)
{
    struct pairing pairing = {.arena = arena};
    const char *first = invocation->operands[0];
    bool has_launchers = kind_in(&present_files, first) == FILE_DIRECTORY, has_policies = false;
    if (invocation->operand_count == 1)
        usage_error(invocation->command, "usage: postern verify %s",
                    has_launchers ? "LAUNCHERS POLICIES, which may be one directory named twice"
                                  : "LAUNCHER POLICY");
    for (char *const *policy = invocation->operands + 1; *policy; policy++)
        has_policies |= kind_in(&present_files, *policy) == FILE_DIRECTORY;
    if (!has_launchers && !has_policies) {
        if (invocation->operand_count > 2)
            usage_error(invocation->command, "unexpected argument '%s'", invocation->operands[2]);
        ARRAY_PUSH(arena, &pairing.pairs, (struct launcher_pair){first, invocation->operands[1]});
        return pairing.pairs;
    }
    index_policies(&pairing, invocation);
    if (has_launchers)
        pair_directory(&pairing, first, has_policies);
    else if (is_missing_file(first))
        note_status(&pairing, report_read(first, ENOENT));
    else if (!pair_by_name(&pairing, first))
        note_status(&pairing, refuse_stray(first));
    return pairing.pairs;
}
