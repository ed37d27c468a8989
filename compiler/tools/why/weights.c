/* Which denials matter. Programs try much that they can do without, so this goes by how each
 * process ended, and by what it went on to do. */
#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <string.h>

bool comes_with_network(struct inquiry *inquiry, const struct denial *denial)
{
    const struct policy *policy = inquiry->policy;
    if (!needs_file(denial) || denial->need == NEED_WRITE || denial->obstacle ||
        !policy->fs.base.number || policy->net.mode.number != NET_NONE)
        return false;
    if (!inquiry->network_files.first)
        inquiry->network_files = preset_map(inquiry->arena, "base-network", NULL, NULL);
    const char *real = denial->need == NEED_LINK
                           ? real_file(inquiry->arena, denial->target, true, NULL)
                           : denial->target;
    return real && path_map_ask(&inquiry->network_files, real).access != MAY_NOTHING;
}

bool is_git_reading_project(const struct inquiry *inquiry, const struct denial *denial)
{
    const struct repository *repository = inquiry->repository;
    return (denial->need == NEED_READ || denial->need == NEED_SIGHT) &&
           strcmp(denial->process, "git") == 0 && repository && repository->is_project &&
           repository->is_top_believed && path_within(denial->target, repository->top) &&
           !path_within(denial->target, repository->marker);
}

static struct str process_text(struct inquiry *inquiry, const struct meeting *meeting)
{
    return str_from(arena_printf(inquiry->arena, "%d", meeting->process));
}

static void find_failures(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->meetings.count; i++) {
        const struct meeting *meeting = &inquiry->meetings.items[i];
        inquiry->denials.items[meeting->denial].has_failed |=
            set_find(&inquiry->succeeded, process_text(inquiry, meeting)) == SET_ABSENT;
    }
}

/* A file that cannot be renamed into another mount is copied and removed. */
static void forget_second_tries(struct inquiry *inquiry)
{
    struct set renamed = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->need != NEED_READ && denial->need != NEED_WRITE)
            continue;
        if (set_find(&renamed, str_from(denial->path)) != SET_ABSENT)
            denial->need = NEED_NOTHING;
        else if (denial->kind == ACTION_MOVE && denial->error == EXDEV)
            set_add(inquiry->arena, &renamed, str_from(denial->path));
    }
}

/* Programs look for much that they never use, above all for directories. */
static void weigh_probe(struct denial *denial, const struct host_layout *layout, bool succeeded)
{
    bool failed_to_make = denial->kind == ACTION_CREATE && denial->has_failed;
    denial->is_minor |= succeeded || (is_wide(layout, denial->target) && !failed_to_make);
    if (!is_directory_path(denial->target))
        return;
    if (succeeded)
        denial->need = NEED_NOTHING;
    else if (!denial->is_minor && belongs_to_host(layout, denial->target))
        denial->is_minor = denial->is_doubtful = true;
}

static bool may_be_module_search(const struct inquiry *inquiry, const struct denial *denial)
{
    return denial->kind == ACTION_LIST && !denial->is_named &&
           str_starts_with(str_from(denial->process), "python") &&
           strcmp(denial->path, inquiry->start) == 0;
}

/* Git refreshes its index if it can. */
static bool is_habit(const struct inquiry *inquiry, const struct denial *denial)
{
    return may_be_module_search(inquiry, denial) ||
           (strcmp(denial->process, "git") == 0 &&
            strcmp(path_name(denial->path), "index.lock") == 0);
}

/* What most programs can do without is still needed by one that was told to use it, and failed. */
static void weigh_file(struct inquiry *inquiry, struct denial *denial)
{
    if (denial->need == NEED_WRITE && denial->kind == ACTION_LOOK && !denial->obstacle) {
        denial->is_minor = !(denial->has_failed && denial->is_named);
        denial->is_doubtful = denial->has_failed;
    } else if (denial->is_named) {
        denial->is_minor &= !denial->has_failed || denial->is_probe;
    } else if (comes_with_network(inquiry, denial)) {
        denial->is_minor = true;
        denial->is_doubtful = denial->has_failed && !str_ends_with(str_from(denial->path), ".conf");
    } else {
        denial->is_minor |= !denial->has_failed && is_habit(inquiry, denial);
    }
}

/* Of such a socket nothing is known but that it was asked for. */
static bool is_unused_socket(const struct denial *denial)
{
    return needs_network(denial) && denial->kind == ACTION_SOCKET && !denial->is_lookup &&
           !denial->hosts.count;
}

static void weigh_alone(struct inquiry *inquiry, struct denial *denial,
                        const struct host_layout *layout, bool succeeded)
{
    bool went_well = succeeded && !denial->has_failed;
    if (is_git_reading_project(inquiry, denial)) {
        denial->is_probe = false;
        denial->is_minor &= !denial->has_failed;
    } else if (denial->is_probe) {
        weigh_probe(denial, layout, succeeded);
        if (!succeeded)
            weigh_file(inquiry, denial);
    } else if (needs_file(denial) || denial->need == NEED_SOCKET) {
        weigh_file(inquiry, denial);
    } else if (denial->need == NEED_PROCESSES && denial->kind == ACTION_LIST) {
        denial->is_minor = succeeded;
    } else if (denial->need == NEED_NO_COVER) {
        denial->is_minor &= succeeded;
    } else if (denial->need == NEED_NO_CONFINEMENT) {
        denial->is_minor &= succeeded || !denial->has_failed;
    } else if (is_unused_socket(denial)) {
        denial->is_minor |= succeeded;
    } else if (denial->is_lookup && inquiry->policy->net.mode.number != NET_HOSTS) {
        denial->is_minor |= went_well;
    }
}

static void doubt(struct denial *denial)
{
    denial->is_minor = true;
    denial->is_doubtful = denial->has_failed || denial->need == NEED_CONNECT;
}

/* Runtimes open sockets just to see what the host has. So such a denial counts only if a process
 * failed with no later denial to blame, and it never widens the cure of a denial that says more. */
static void doubt_unused_sockets(struct inquiry *inquiry)
{
    struct set went_on = {0}, stopped = {0};
    bool has_narrower = false;
    for (size_t i = inquiry->meetings.count; i-- > 0;) {
        const struct meeting *meeting = &inquiry->meetings.items[i];
        const struct denial *denial = &inquiry->denials.items[meeting->denial];
        struct str process = process_text(inquiry, meeting);
        if (denial->is_minor)
            continue;
        if (needs_file(denial) && !denial->is_probe)
            set_add(inquiry->arena, &went_on, process);
        else if (is_unused_socket(denial) && set_find(&went_on, process) == SET_ABSENT &&
                 set_find(&inquiry->succeeded, process) == SET_ABSENT)
            set_add(inquiry->arena, &stopped, str_from(denial->operation));
        has_narrower |= denial->need == NEED_CONNECT || denial->need == NEED_BIND;
    }
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (is_unused_socket(denial) && !denial->is_minor &&
            (set_find(&stopped, str_from(denial->operation)) == SET_ABSENT ||
             (has_narrower && denial->need == NEED_NETWORK)))
            doubt(denial);
    }
}

/* Python lists its directory at the first import. That has not stopped a process which went on to
 * another denial. */
static void excuse_module_searches(struct inquiry *inquiry)
{
    struct set went_on = {0};
    bool has_stopped = false;
    for (size_t i = inquiry->meetings.count; i-- > 0;) {
        const struct meeting *meeting = &inquiry->meetings.items[i];
        const struct denial *denial = &inquiry->denials.items[meeting->denial];
        struct str process = process_text(inquiry, meeting);
        if (denial->is_minor || denial->need == NEED_NOTHING)
            continue;
        if (may_be_module_search(inquiry, denial))
            has_stopped |= set_find(&went_on, process) == SET_ABSENT &&
                           set_find(&inquiry->succeeded, process) == SET_ABSENT;
        else if (!denial->is_probe)
            set_add(inquiry->arena, &went_on, process);
    }
    for (size_t i = 0; i < inquiry->denials.count && !has_stopped; i++)
        inquiry->denials.items[i].is_minor |=
            may_be_module_search(inquiry, &inquiry->denials.items[i]);
}

static bool asks_for_grant(const struct denial *denial)
{
    return !denial->is_minor && !denial->obstacle &&
           (denial->need == NEED_READ || denial->need == NEED_WRITE || denial->need == NEED_SIGHT ||
            denial->need == NEED_SOCKET);
}

/* A grant brings into sight all that lies beneath it, and the directories on the way to it. */
static void forget_answered_probes(struct inquiry *inquiry, const struct host_layout *layout)
{
    struct path_set granted = {0};
    struct set above = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (!asks_for_grant(denial) || is_wide(layout, denial->target))
            continue;
        if (!denial->is_probe)
            path_set_add(&granted, denial->target);
        const char *directory = file_directory(inquiry->arena, denial->target);
        while (directory && set_add(inquiry->arena, &above, str_from(directory)))
            directory = file_directory(inquiry->arena, directory);
    }
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->is_probe && denial->need != NEED_NOTHING &&
            (outermost_over(&granted, denial->path) ||
             set_find(&above, str_from(denial->path)) != SET_ABSENT))
            denial->need = NEED_NOTHING;
    }
}

void weigh_denials(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded)
{
    judge_hosts(inquiry);
    find_failures(inquiry);
    forget_second_tries(inquiry);
    for (size_t i = 0; i < inquiry->denials.count; i++)
        if (inquiry->denials.items[i].need != NEED_NOTHING)
            weigh_alone(inquiry, &inquiry->denials.items[i], layout, succeeded);
    doubt_unused_sockets(inquiry);
    excuse_module_searches(inquiry);
    forget_answered_probes(inquiry, layout);
}

static bool drop_doubts_of(struct inquiry *inquiry, bool are_wide)
{
    bool has_any = false;
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (!denial->is_doubtful || !denial->is_minor || denial->need == NEED_NOTHING ||
            (denial->need == NEED_NETWORK) != are_wide)
            continue;
        denial->is_minor = false;
        has_any = true;
    }
    return has_any;
}

bool drop_doubts(struct inquiry *inquiry)
{
    return drop_doubts_of(inquiry, false) || drop_doubts_of(inquiry, true);
}
