#include "compiler/tools/git/posix/revision.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/tools/git/posix/objects.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* An entry of the revision's tree. Its object is read when it is first needed. */
struct tree_node {
    struct git_entry entry;
    struct git_store *store;
    struct str content; /* `ptr` is null until it is read */
    struct set names;   /* of a directory's entries */
    struct {
        ARRAY_OF(struct tree_node *);
    } children; /* by the numbers of `names` */
};

/* Where a path has led so far. */
struct position_in_tree {
    const char *path;       /* real */
    struct tree_node *node; /* null outside the working tree */
    int links;
};

static enum file_kind kind_of(const struct tree_node *node)
{
    enum git_mode mode = node->entry.mode;
    return mode == GIT_FILE ? FILE_REGULAR : mode == GIT_LINK ? FILE_LINK : FILE_DIRECTORY;
}

static struct git_store *add_store(struct revision *revision, const char *directory)
{
    struct git_store *store = open_store(revision->arena, directory);
    ARRAY_PUSH(revision->arena, &revision->stores, store);
    return store;
}

/* A submodule's commit is in its own repository, which must be checked out at `path`. */
static int load_node(struct revision *revision, struct tree_node *node, const char *path)
{
    struct arena *arena = revision->arena;
    const char *name = node->entry.id;
    struct git_object object;
    if (node->content.ptr)
        return 0;
    if (node->entry.mode == GIT_MODULE) {
        if (is_missing_file(file_join(arena, path, ".git")))
            return ENOENT;
        node->store = node->store ? node->store : add_store(revision, path);
        name = arena_printf(arena, "%s^{tree}", name);
    }
    if (!read_object(arena, node->store, name, &object))
        return EIO;
    node->content = object.content;
    for (struct git_entry entry;
         kind_of(node) == FILE_DIRECTORY && next_entry(arena, &object, &entry);) {
        struct tree_node *child = ARENA_NEW(arena, struct tree_node, 1);
        *child = (struct tree_node){.entry = entry,
                                    .store = entry.mode == GIT_MODULE ? NULL : node->store};
        if (set_add(arena, &node->names, entry.name))
            ARRAY_PUSH(arena, &node->children, child);
    }
    return 0;
}

static int walk(struct revision *revision, struct position_in_tree *at, const char *path);

static int follow_link(struct revision *revision, struct position_in_tree *at, const char *target)
{
    return ++at->links > MOST_LINKS ? ELOOP : walk(revision, at, target);
}

static int step_outside(struct revision *revision, struct position_in_tree *at, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length >= 0)
        return follow_link(revision, at,
                           str_copy(revision->arena, (struct str){target, (size_t)length}));
    at->path = path;
    at->node = strcmp(path, revision->top) == 0 ? revision->root : NULL;
    return errno == EINVAL ? 0 : errno;
}

static int step(struct revision *revision, struct position_in_tree *at, struct str name)
{
    struct arena *arena = revision->arena;
    if (at->node && kind_of(at->node) != FILE_DIRECTORY)
        return ENOTDIR;
    if (!name.len || str_is(name, "."))
        return 0;
    if (str_is(name, ".."))
        return walk(revision, at, file_directory(arena, at->path));
    const char *path = file_join(arena, at->path, str_copy(arena, name));
    if (!at->node)
        return step_outside(revision, at, path);
    int error = load_node(revision, at->node, at->path);
    size_t number = set_find(&at->node->names, name);
    if (error || number == SET_ABSENT)
        return error ? error : ENOENT;
    struct tree_node *child = at->node->children.items[number];
    if (kind_of(child) == FILE_LINK)
        return (error = load_node(revision, child, path))
                   ? error
                   : follow_link(revision, at, child->content.ptr);
    at->path = path;
    at->node = child;
    return 0;
}

static int walk(struct revision *revision, struct position_in_tree *at, const char *path)
{
    struct str rest = str_from(path), name;
    if (path_is_absolute(path) && path_within(path, revision->top)) {
        *at = (struct position_in_tree){revision->top, revision->root, at->links};
        rest = str_skip(rest, strlen(revision->top));
    } else if (path_is_absolute(path)) {
        *at = (struct position_in_tree){"/", NULL, at->links};
    }
    int error = 0;
    while (rest.len && !error) {
        str_cut(rest, '/', &name, &rest);
        error = step(revision, at, name);
    }
    return error;
}

static struct revision *revision_of(const struct file_view *view)
{
    return ((const struct revision *)view)->self;
}

/* The caller's directory may be newer than the revision, so the steps up from it are taken first.
 */
static int find(struct revision *revision, const char *path, struct position_in_tree *at)
{
    struct str rest = str_from(path);
    const char *start = revision->cwd;
    for (struct str name, after; rest.len && !path_is_absolute(path); rest = after) {
        str_cut(rest, '/', &name, &after);
        if (str_is(name, ".."))
            start = file_directory(revision->arena, start);
        else if (name.len && !str_is(name, "."))
            break;
    }
    *at = (struct position_in_tree){0};
    return walk(revision, at, file_join(revision->arena, start, str_copy(revision->arena, rest)));
}

static int read_then(const struct file_view *view, struct arena *arena, const char *path,
                     size_t limit, struct str *content)
{
    struct revision *revision = revision_of(view);
    struct position_in_tree at;
    int error = find(revision, path, &at);
    if (error)
        return error;
    if (!at.node) {
        set_add(revision->arena, &revision->read_outside, str_from(at.path));
        return read_file(arena, at.path, limit, content);
    }
    error = kind_of(at.node) == FILE_DIRECTORY ? EISDIR : load_node(revision, at.node, at.path);
    *content = at.node->content;
    return !error && content->len > limit ? EFBIG : error;
}

static int describe_then(const struct file_view *view, const char *path, struct file_facts *facts)
{
    struct position_in_tree at;
    int error = find(revision_of(view), path, &at);
    if (!error && !at.node)
        return file_facts(at.path, facts);
    *facts = error ? (struct file_facts){0}
                   : (struct file_facts){.kind = kind_of(at.node),
                                         .device = UINT64_MAX,
                                         .inode = (uintptr_t)at.node};
    return error;
}

static const char *resolve_then(const struct file_view *view, struct arena *arena, const char *path)
{
    struct position_in_tree at;
    int error = find(revision_of(view), path, &at);
    const char *real = error ? NULL : str_copy(arena, str_from(at.path));
    errno = error;
    return real;
}

/* A submodule that is not checked out is empty, as it is in the working tree. */
static int list_then(const struct file_view *view, struct arena *arena, const char *path,
                     struct directory_entries *entries)
{
    struct revision *revision = revision_of(view);
    struct position_in_tree at;
    int error = find(revision, path, &at);
    if (error || !at.node)
        return error ? error : list_directory(arena, at.path, entries);
    error = kind_of(at.node) == FILE_DIRECTORY ? load_node(revision, at.node, at.path) : ENOTDIR;
    for (size_t i = 0; i < at.node->children.count; i++) {
        const struct tree_node *child = at.node->children.items[i];
        ARRAY_PUSH(arena, entries, (struct directory_entry){child->entry.name.ptr, kind_of(child)});
    }
    return error == ENOENT ? 0 : error;
}

const char *find_working_tree(struct arena *arena, const char *directory, bool is_quiet)
{
    static const char *const words[] = {"rev-parse", "--show-toplevel", NULL};
    struct str top;
    if (!ask_git(arena, directory, words, is_quiet, &top) || top.len < 2)
        return NULL;
    return resolve_path(arena, str_copy(arena, (struct str){top.ptr, top.len - 1}));
}

/* The name goes to git's standard input, so it cannot be taken for a flag. It is peeled in a second
 * step, since `^{tree}` would become part of a search such as `:/fix`. What `main:docs` names is a
 * tree, but not the top one. */
struct revision *open_revision(struct arena *arena, const char *directory, const char *top,
                               const char *name)
{
    struct revision *revision = ARENA_NEW(arena, struct revision, 1);
    *revision = (struct revision){.view = {read_then, describe_then, resolve_then, list_then},
                                  .self = revision,
                                  .arena = arena,
                                  .directory = directory,
                                  .top = top,
                                  .cwd = resolve_path(arena, "."),
                                  .root = ARENA_NEW(arena, struct tree_node, 1)};
    revision->cwd = revision->cwd ? revision->cwd : top;
    struct git_store *store = add_store(revision, directory);
    const char *peeling = strchr(name, ':') ? "^{commit}^{tree}" : "^{tree}";
    struct git_object object;
    if (!read_object(arena, store, name, &object) ||
        !read_object(arena, store, arena_printf(arena, "%s%s", object.id, peeling), &object)) {
        close_revision(revision);
        return NULL;
    }
    *revision->root =
        (struct tree_node){.entry = {.mode = GIT_TREE, .id = object.id}, .store = store};
    return revision;
}

void close_revision(struct revision *revision)
{
    for (size_t i = 0; i < revision->stores.count; i++)
        close_store(revision->stores.items[i]);
}

const char *locate_file(struct arena *arena, const char *path)
{
    const char *name = path_name(path), *directory = file_directory(arena, path);
    if (strcmp(directory, path) == 0 || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return resolve_path(arena, path);
    if (!*name)
        return locate_file(arena, directory);
    const char *real = resolve_path(arena, directory);
    real = real ? real : locate_file(arena, directory);
    return real ? file_join(arena, real, name) : NULL;
}

/* If git fails, each renamed policy counts as a new one, which is widened. */
static void find_renames(struct revision *revision)
{
    const char *const words[] = {"diff-index",
                                 "-M",
                                 "-z",
                                 "--name-status",
                                 "--diff-filter=R",
                                 revision->root->entry.id,
                                 "--",
                                 ":(top)*.policy",
                                 ":(top)*.json",
                                 NULL};
    struct str rest, score, old_name, new_name;
    if (!ask_git(revision->arena, revision->directory, words, true, &rest))
        return;
    while (str_cut(rest, '\0', &score, &rest) && str_cut(rest, '\0', &old_name, &rest) &&
           str_cut(rest, '\0', &new_name, &rest))
        if (set_add(revision->arena, &revision->new_names,
                    str_from(file_join(revision->arena, revision->top, new_name.ptr))))
            ARRAY_PUSH(revision->arena, &revision->old_names, old_name);
}

const char *renamed_from(struct revision *revision, const char *location)
{
    if (!revision->knows_renames)
        find_renames(revision);
    revision->knows_renames = true;
    size_t number = set_find(&revision->new_names, str_from(location));
    return number == SET_ABSENT ? NULL : revision->old_names.items[number].ptr;
}
