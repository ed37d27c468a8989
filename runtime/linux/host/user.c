/* exec.user. A launcher has no name service, so only /etc/passwd and /etc/group count. */
#include "runtime/linux/host/host.h"

enum { FIELD_NAME, FIELD_ID = 2, FIELD_PRIMARY_GROUP, FIELD_MEMBERS = 3, FIELD_COUNT };

static int64_t read_database(const char *path, char **text)
{
    struct os_status status = {0};
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file < 0)
        return file;
    int64_t result = os_status_of(file, &status);
    *text = allocate((size_t)status.size + 1);
    if (result >= 0)
        result = os_read_at(file, *text, (size_t)status.size, 0);
    os_close(file);
    return result;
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

static int64_t look_up_groups(const char *name, struct text *groups)
{
    char *fields[FIELD_COUNT], *cursor = NULL;
    uint32_t id;
    int64_t result = read_database("/etc/group", &cursor);
    while (result >= 0 && read_row(&cursor, fields))
        while (*fields[FIELD_MEMBERS])
            if (strcmp(cut_at(&fields[FIELD_MEMBERS], ','), name) == 0 &&
                read_id(fields[FIELD_ID], '\0', &id))
                text_append(groups, (const char *)&id, sizeof id);
    return result < 0 ? result : 1;
}

int64_t look_up_user(const char *name, struct identity *user, struct text *groups)
{
    char *fields[FIELD_COUNT], *cursor = NULL;
    int64_t result = read_database("/etc/passwd", &cursor);
    while (result >= 0 && read_row(&cursor, fields)) {
        if (strcmp(fields[FIELD_NAME], name) != 0)
            continue;
        bool is_whole = read_id(fields[FIELD_ID], '\0', &user->uid) &&
                        read_id(fields[FIELD_PRIMARY_GROUP], '\0', &user->gid);
        if (!is_whole || !groups)
            return is_whole;
        text_append(groups, (const char *)&user->gid, sizeof user->gid);
        return look_up_groups(name, groups);
    }
    return result < 0 ? result : 0;
}
