#include "runtime/base/path.h"

char fold_case(char byte)
{
    if (os_is_windows && byte >= 'a' && byte <= 'z')
        return (char)(byte - 'a' + 'A');
    return byte;
}

bool path_is_separator(char byte)
{
    return byte == '/' || (os_is_windows && byte == '\\');
}

bool path_is_remote(const char *path)
{
    return os_is_windows && path_is_separator(path[0]) && path_is_separator(path[1]);
}

size_t root_length(const char *path)
{
    if (!os_is_windows)
        return path[0] == '/';
    if (path_is_remote(path)) {
        size_t length = 2;
        for (int names = 0; names < 2 && path[length]; length++)
            names += path_is_separator(path[length]);
        return length;
    }
    if (path_is_separator(path[0]))
        return 1;
    return path[0] && path[1] == ':' && path_is_separator(path[2]) ? 3 : 0;
}

bool path_lacks_drive(const char *path)
{
    return os_is_windows && root_length(path) == 1;
}

bool path_is_absolute(const char *path)
{
    return root_length(path) > 0;
}

const char *path_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (path_is_separator(*path))
            name = path + 1;
    return name;
}

const char *path_parent(const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    if (os_is_windows && length < root_length(path))
        return path;
    return substring(path, length > root_length(path) ? length - 1 : length);
}

const char *path_join(const char *directory, const char *path)
{
    if (path_is_absolute(path))
        return path;
    if (path[0] == '.' && path_is_separator(path[1]) && !path_is_separator(path[2]))
        path += 2;
    if (!path[0] || strcmp(path, ".") == 0)
        return directory;
    const char *separator = os_is_windows ? "\\" : "/";
    return formatted("%s%s%s", directory, *path_name(directory) ? separator : "", path);
}

bool path_within(const char *path, const char *directory)
{
    size_t i = 0;
    for (; directory[i]; i++)
        if (fold_case(path[i]) != fold_case(directory[i]) &&
            !(os_is_windows && path_is_separator(path[i]) && path_is_separator(directory[i])))
            return false;
    return !path[i] || path_is_separator(path[i]) || path_is_separator(directory[i - 1]);
}

const char *find_step_up(const char *path)
{
    for (; *path; path++)
        if (path_within(path, "/.."))
            return path;
    return NULL;
}

/* Removes the last component of a normal path, unless that is `..` or there is none. */
static bool drop_last_component(struct text *path, size_t root)
{
    const char *name = path_name(path->bytes);
    if (path->length == root || strcmp(name, "..") == 0)
        return root > 0 && path->length == root; /* the root is its own parent */
    size_t length = (size_t)(name - path->bytes);
    path->length = length > root ? length - 1 : length;
    text_append(path, "", 0);
    return true;
}

const char *path_normal(const char *path, enum parent_steps steps)
{
    struct text normal = {0};
    size_t root = root_length(path);
    text_append(&normal, path, root);
    for (const char *name = path + root; *name;) {
        size_t length = 0;
        while (name[length] && !path_is_separator(name[length]))
            length++;
        bool is_step_up = length == 2 && name[0] == '.' && name[1] == '.';
        bool is_dropped =
            length == 0 || (length == 1 && name[0] == '.') ||
            (is_step_up && steps == STEPS_TAKEN && drop_last_component(&normal, root));
        if (!is_dropped) {
            text_append(&normal, "/", normal.length > root ? 1 : 0);
            text_append(&normal, name, length);
        }
        name += name[length] ? length + 1 : length;
    }
    return normal.length ? normal.bytes : ".";
}

const char *real_path(const char *path)
{
    const char *real;
    return os_real_path(path, &real, NULL) < 0 ? NULL : real;
}

const char *unique_name(const char *prefix)
{
    uint64_t random = 0;
    os_random(&random, sizeof random);
    return formatted("%s%s", prefix, decimal(random >> 8));
}

int named_descriptor(const char *path)
{
    const char *digits = after_prefix(path, "/dev/fd/");
    if (!digits)
        digits = after_prefix(path, "/proc/self/fd/");
    int64_t number = digits ? read_decimal(&digits) : -1;
    return number >= 0 && number <= INT32_MAX && !*digits ? (int)number : -1;
}
