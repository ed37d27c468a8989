/* exec.user. A launcher has no name service, so only /etc/passwd and /etc/group count. */
#include "runtime/linux/linux.h"

enum { FIELD_NAME, FIELD_ID = 2, FIELD_PRIMARY_GROUP, FIELD_MEMBERS = 3, FIELD_COUNT };

static char *read_database(const char *path)
{
    struct os_status status = {0};
    os_handle file = must_on(os_open(OS_HERE, path, OPEN_READ), "read", path);
    must_on(os_status_of(file, &status), "read", path);
    char *text = allocate((size_t)status.size + 1);
    must_on(os_read_at(file, text, (size_t)status.size, 0), "read", path);
    os_close(file);
    return text;
}

/* Returns the text up to `separator`, and moves past it. */
static char *cut_at(char **cursor, char separator)
{
    char *start = *cursor, *end = strchr(start, separator);
    *cursor = end ? end + 1 : start + strlen(start);
    if (end)
        *end = '\0';
    return start;
}

static bool read_row(char **cursor, char *fields[FIELD_COUNT])
{
    if (!**cursor)
        return false;
    char *line = cut_at(cursor, '\n');
    for (int i = 0; i < FIELD_COUNT; i++)
        fields[i] = cut_at(&line, ':');
    return true;
}

bool look_up_user(const char *name, struct identity *user)
{
    char *fields[FIELD_COUNT];
    for (char *cursor = read_database("/etc/passwd"); read_row(&cursor, fields);)
        if (strcmp(fields[FIELD_NAME], name) == 0)
            return read_id(fields[FIELD_ID], '\0', &user->uid) &&
                   read_id(fields[FIELD_PRIMARY_GROUP], '\0', &user->gid);
    return false;
}

void look_up_groups(const char *name, struct text *groups)
{
    char *fields[FIELD_COUNT];
    uint32_t id;
    for (char *cursor = read_database("/etc/group"); read_row(&cursor, fields);)
        while (*fields[FIELD_MEMBERS])
            if (strcmp(cut_at(&fields[FIELD_MEMBERS], ','), name) == 0 &&
                read_id(fields[FIELD_ID], '\0', &id))
                text_append(groups, (const char *)&id, sizeof id);
}
