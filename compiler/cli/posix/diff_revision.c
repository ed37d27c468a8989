/* `diff --git`: which policies there are and were, and what has become of each. */
#include "compiler/base/file_name.h"
#include "compiler/base/shown_word.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/diff_report.h"
#include "compiler/cli/policy_files.h"
#include "compiler/tools/git/posix/revision.h"
#include "runtime/base/memory.h"

#include <errno.h>
#include <string.h>

/* The policies that the operands name in one repository. */
struct working_tree {
    struct revision *revision; /* null if it has none of that name */
    const char *top;
    struct policy_files old, new;
};

/* One policy. A side that lacks it has a null path. */
struct versions {
    const char *old, *new;
    const char *location;
    const char *old_name; /* from the top of the tree, if it was renamed */
    bool has_moved;       /* it is the old side of a rename, and is reported there */
};

struct versions_list {
    ARRAY_OF(struct versions);
    struct set locations; /* numbered as the items are */
};

struct review {
    struct arena lasting, per_policy;
    const char *revision_name;
    const char *cwd, *own_top; /* the second is null if the caller is in no repository */
    struct {
        ARRAY_OF(struct working_tree *);
    } trees;
    bool names_files; /* there may be more than one policy */
    struct change_counts counts;
    int status;
};

static void note_status(struct review *review, int status)
{
    review->status = worse_status(review->status, status);
}

static struct working_tree *open_tree(struct review *review, const char *top, const char *directory)
{
    struct arena *arena = &review->lasting;
    for (size_t i = 0; i < review->trees.count; i++)
        if (strcmp(review->trees.items[i]->top, top) == 0)
            return review->trees.items[i];
    struct working_tree *tree = ARENA_NEW(arena, struct working_tree, 1);
    tree->top = top;
    tree->revision = open_revision(arena, directory, top, review->revision_name);
    tree->new = (struct policy_files){.arena = arena, .view = &present_files};
    if (tree->revision)
        tree->old = (struct policy_files){.arena = arena, .view = &tree->revision->view};
    else
        note_status(review, complain(STATUS_UNREADABLE,
                                     "the repository at '%s' has no revision '%s'; a shallow clone "
                                     "must fetch it first",
                                     top, review->revision_name));
    ARRAY_PUSH(arena, &review->trees, tree);
    return tree;
}

/* A path that is spelt as one in the caller's repository belongs to it, wherever it leads now: a
 * link on the way may be what has changed. */
static struct working_tree *tree_of(struct review *review, const char *path)
{
    struct arena *arena = &review->lasting;
    const char *spelt = path_normal(file_join(arena, review->cwd, path), STEPS_TAKEN);
    if (review->own_top && path_within(spelt, review->own_top))
        return open_tree(review, review->own_top, NULL);
    const char *directory = path;
    while (kind_in(&present_files, directory) != FILE_DIRECTORY && strcmp(directory, ".") != 0)
        directory = file_directory(arena, directory);
    const char *top = find_working_tree(arena, directory, false);
    if (top)
        return open_tree(review, top, top);
    note_status(review, complain(STATUS_UNREADABLE, "'%s' is in no git working tree", path));
    return NULL;
}

/* One that cannot be examined counts as there, so that reading it fails. */
static bool was_there(const struct revision *revision, const char *path)
{
    struct file_facts facts;
    int error = revision->view.facts(&revision->view, path, &facts);
    return error ? error != ENOENT && error != ENOTDIR : facts.kind != FILE_DIRECTORY;
}

static bool is_there(const char *path)
{
    return !is_missing_file(path) && kind_in(&present_files, path) != FILE_DIRECTORY;
}

static size_t add_operand_to(struct policy_files *files, const char *path, bool is_file)
{
    if (!is_file)
        return kind_in(files->view, path) == FILE_DIRECTORY ? add_directory(files, path) : 0;
    ARRAY_PUSH(files->arena, files, (struct policy_file){path, false});
    return 1;
}

static void add_operand(struct review *review, const char *path)
{
    struct working_tree *tree = tree_of(review, path);
    if (!tree || !tree->revision)
        return;
    bool is_file = is_there(path), was_file = was_there(tree->revision, path);
    size_t count = add_operand_to(&tree->new, path, is_file);
    count += add_operand_to(&tree->old, path, was_file);
    review->names_files |= !is_file && !was_file;
    if (!count && is_missing_file(path))
        note_status(review, complain(STATUS_UNREADABLE, "there is no policy at '%s', now or at %s",
                                     path, review->revision_name));
    else if (!count)
        note_status(review, refuse_empty_directory(path));
}

static void add_versions(struct revision *revision, struct policy_files *files,
                         struct versions_list *list)
{
    drop_fragments(files);
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i].path, *location = locate_file(files->arena, path);
        struct versions versions = {.old = was_there(revision, path) ? path : NULL,
                                    .new = is_there(path) ? path : NULL,
                                    .location = location ? location : path};
        if (set_add(files->arena, &list->locations, str_from(versions.location)))
            ARRAY_PUSH(files->arena, list, versions);
    }
}

/* A policy that has come from elsewhere, such as a folder of drafts, is new among these. */
static void follow_rename(struct revision *revision, struct versions_list *list,
                          struct versions *versions)
{
    struct arena *arena = revision->arena;
    const char *name = renamed_from(revision, versions->location);
    if (!name)
        return;
    const char *old = file_join(arena, revision->top, name);
    size_t number = set_find(&list->locations, str_from(old));
    if (number != SET_ABSENT)
        list->items[number].has_moved = !list->items[number].new;
    else if (strcmp(file_directory(arena, old), file_directory(arena, versions->location)) != 0)
        return;
    versions->old = old;
    versions->old_name = name;
}

static int compare_versions(struct review *review, struct revision *revision,
                            const struct versions *versions, struct changes *changes)
{
    struct arena *arena = &review->per_policy;
    struct diff_side old = {0}, new = {0};
    revision->read_outside = (struct set){0};
    int status = versions->old ? open_side(arena, &revision->view, versions->old, &old) : STATUS_OK;
    if (status != STATUS_OK)
        complain(status, "that is '%s' as it was at %s", versions->old, review->revision_name);
    status = worse_status(status, open_side(arena, &present_files, versions->new, &new));
    if (status != STATUS_OK || !versions->old)
        return status;
    old.includes = (struct set){0}; /* they have the new side's paths, but are not its files */
    *changes = diff_sides(arena, &old, &new);
    for (size_t i = 0; i < revision->read_outside.members.count; i++) {
        const char *text =
            arena_printf(arena, "%s is outside the repository, so a change to it does not show",
                         shown_word(arena, revision->read_outside.members.items[i]));
        ARRAY_PUSH(arena, changes, (struct change){CHANGE_UNSEEN, "include", text});
    }
    return STATUS_OK;
}

static void report_versions(struct review *review, struct revision *revision,
                            const struct versions *versions)
{
    struct arena *arena = &review->per_policy;
    struct changes changes = {0};
    int status = versions->new ? compare_versions(review, revision, versions, &changes) : STATUS_OK;
    note_status(review, status);
    if (status != STATUS_OK)
        return;
    if (!versions->new)
        ARRAY_PUSH(arena, &changes, (struct change){CHANGE_NARROWED, "policy", "deleted"});
    else if (!versions->old)
        ARRAY_PUSH(arena, &changes,
                   (struct change){CHANGE_WIDENED, "policy", "new, and so is all that it allows"});
    else if (versions->old_name)
        ARRAY_PUSH(arena, &changes,
                   (struct change){CHANGE_NEUTRAL, "policy",
                                   arena_printf(arena, "renamed from %s",
                                                shown_word(arena, str_from(versions->old_name)))});
    if (changes.count && review->names_files)
        printf("%s:\n",
               terminal_safe(arena, str_from(versions->new ? versions->new : versions->old)));
    print_changes(&changes, &review->counts);
    fflush(stdout); /* so that it keeps its order with the problems of the next */
}

static void review_tree(struct review *review, struct working_tree *tree)
{
    struct versions_list list = {0};
    note_status(review, worse_status(tree->old.status, tree->new.status));
    add_versions(tree->revision, &tree->new, &list);
    add_versions(tree->revision, &tree->old, &list);
    for (size_t i = 0; i < list.count; i++)
        if (!list.items[i].old && list.items[i].new)
            follow_rename(tree->revision, &list, &list.items[i]);
    for (size_t i = 0; i < list.count; i++) {
        struct memory_mark mark = mark_memory();
        if (!list.items[i].has_moved && (list.items[i].old || list.items[i].new))
            report_versions(review, tree->revision, &list.items[i]);
        release_memory(mark);
        arena_reset(&review->per_policy);
    }
    close_revision(tree->revision);
}

int diff_with_revision(const struct invocation *invocation)
{
    static struct review review;
    struct arena *arena = &review.lasting;
    for (char **path = invocation->operands; *path; path++)
        if (strcmp(*path, "-") == 0)
            usage_error(invocation->command, "standard input has no revision");
    if (!find_on_path(arena, "git"))
        return complain(STATUS_UNREADABLE, "--git needs git, which is not on PATH");
    if (!(review.cwd = resolve_path(arena, ".")))
        return report_read(".", errno);
    review.revision_name = invocation->value[FLAG_GIT];
    review.own_top = find_working_tree(arena, NULL, true);
    review.names_files = invocation->operand_count > 1;
    for (char **path = invocation->operands; *path; path++)
        add_operand(&review, *path);
    for (size_t i = 0; i < review.trees.count; i++)
        if (review.trees.items[i]->revision)
            review_tree(&review, review.trees.items[i]);
    /* After a failure, a total would claim too much. */
    return review.status != STATUS_OK ? review.status : print_counts(&review.counts);
}
