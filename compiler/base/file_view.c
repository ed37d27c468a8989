#include "compiler/base/file_view.h"

static int read_present(const struct file_view *view, struct arena *arena, const char *path,
                        size_t limit, struct str *content)
{
    (void)view;
    return read_file(arena, path, limit, content);
}

static int describe_present(const struct file_view *view, const char *path,
                            struct file_facts *facts)
{
    (void)view;
    return file_facts(path, facts);
}

static const char *resolve_present(const struct file_view *view, struct arena *arena,
                                   const char *path)
{
    (void)view;
    return resolve_path(arena, path);
}

static int list_present(const struct file_view *view, struct arena *arena, const char *path,
                        struct directory_entries *entries)
{
    (void)view;
    return list_directory(arena, path, entries);
}

const struct file_view present_files = {read_present, describe_present, resolve_present,
                                        list_present};

enum file_kind kind_in(const struct file_view *view, const char *path)
{
    struct file_facts facts;
    return view->facts(view, path, &facts) == 0 ? facts.kind : FILE_OTHER;
}

bool same_file_in(const struct file_view *view, const char *left, const char *right)
{
    struct file_facts one, other;
    return view->facts(view, left, &one) == 0 && view->facts(view, right, &other) == 0 &&
           one.device == other.device && one.inode == other.inode;
}
