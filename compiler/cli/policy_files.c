#include "compiler/cli/policy_files.h"

#include "compiler/base/file_name.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/lint/load.h"

#include <stdlib.h>
#include <string.h>

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct directory_entry *)left)->name,
                  ((const struct directory_entry *)right)->name);
}

/* A link is followed only to a regular file: one to a directory may loop, and a pipe may block. One
 * that leads nowhere is kept, so that reading it fails. */
static bool is_policy(const struct file_view *view, const char *path, enum file_kind kind)
{
    struct file_facts facts;
    return str_ends_with(str_from(path), ".policy") &&
           (kind == FILE_REGULAR || (kind == FILE_LINK && (view->facts(view, path, &facts) != 0 ||
                                                           facts.kind == FILE_REGULAR)));
}

size_t add_directory(struct policy_files *files, const char *directory)
{
    size_t before = files->count;
    struct directory_entries entries = {0};
    int error = files->view->list(files->view, files->arena, directory, &entries);
    if (error)
        files->status = report_read(directory, error);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = file_join(files->arena, directory, entries.items[i].name);
        if (entries.items[i].kind == FILE_DIRECTORY)
            add_directory(files, path);
        else if (is_policy(files->view, path, entries.items[i].kind))
            ARRAY_PUSH(files->arena, files, (struct policy_file){path, true});
    }
    return files->count - before;
}

int refuse_empty_directory(const char *directory)
{
    return complain(STATUS_UNREADABLE, "no *.policy file is beneath '%s'", directory);
}

struct policy_files find_policy_files(struct arena *arena, char *const *operands)
{
    struct policy_files files = {.arena = arena, .view = &present_files};
    for (; *operands; operands++)
        if (strcmp(*operands, "-") == 0 || kind_in(files.view, *operands) != FILE_DIRECTORY)
            ARRAY_PUSH(arena, &files, (struct policy_file){*operands, false});
        else if (!add_directory(&files, *operands))
            files.status = refuse_empty_directory(*operands);
    return files;
}

/* Returns whether a policy names a program. If so, its includes are added to `included`, unless
 * that is null. */
static bool survey(struct policy_files *files, const char *path, struct set *included)
{
    static struct arena scratch;
    const struct file_view *view = files->view;
    /* A pipe can be read only once. */
    if (strcmp(path, "-") == 0 || kind_in(view, path) != FILE_REGULAR)
        return false;
    struct policy_outline outline =
        outline_policy(&scratch, &(struct policy_request){.path = path, .view = view});
    for (size_t i = 1; included && outline.names_program && i < outline.sources.count; i++) {
        const struct source *source = outline.sources.items[i];
        const char *real =
            source->kind == SOURCE_FILE ? view->resolve(view, files->arena, source->name) : NULL;
        if (real)
            set_add(files->arena, included, str_from(real));
    }
    arena_reset(&scratch);
    return outline.names_program;
}

bool is_fragment(struct policy_files *files, struct policy_file file)
{
    if (!file.was_found || survey(files, file.path, NULL))
        return false;
    for (size_t i = 0; !files->knows_included && i < files->count; i++)
        survey(files, files->items[i].path, &files->included);
    files->knows_included = true;
    const char *real = files->view->resolve(files->view, files->arena, file.path);
    return real && set_find(&files->included, str_from(real)) != SET_ABSENT;
}

/* Nothing has moved by the time that the first fragment makes is_fragment read them all. */
void drop_fragments(struct policy_files *files)
{
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (!is_fragment(files, files->items[i]))
            files->items[kept++] = files->items[i];
    files->count = kept;
}

struct policy_files find_policies(struct arena *arena, char *const *operands)
{
    struct policy_files files = find_policy_files(arena, operands);
    drop_fragments(&files);
    return files;
}
