/* Files as they are now, or as they were in some other version. */
#ifndef POSTERN_BASE_FILE_VIEW_H
#define POSTERN_BASE_FILE_VIEW_H

#include "compiler/base/platform.h"

/* Each does what the function of platform.h with a like name does. */
struct file_view {
    int (*read)(const struct file_view *view, struct arena *arena, const char *path, size_t limit,
                struct str *content);
    int (*facts)(const struct file_view *view, const char *path, struct file_facts *facts);
    const char *(*resolve)(const struct file_view *view, struct arena *arena, const char *path);
    int (*list)(const struct file_view *view, struct arena *arena, const char *path,
                struct directory_entries *entries);
};

extern const struct file_view present_files;

/* Returns the kind of what `path` leads to; FILE_OTHER if that is nothing. */
enum file_kind kind_in(const struct file_view *view, const char *path);

/* Whether both paths lead to one existing file. */
bool same_file_in(const struct file_view *view, const char *left, const char *right);

#endif
