/* Accounts. A launcher has no name service, so only /etc/passwd and /etc/group count. */
#include "runtime/linux/host/host.h"

enum {
    FIELD_NAME,
    FIELD_ID = 2,
    FIELD_PRIMARY_GROUP,
    FIELD_MEMBERS = 3,
    FIELD_HOME = 5,
    FIELD_COUNT
};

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
    int64_t result = read_whole_file("/etc/group", &cursor);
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
    int64_t result = read_whole_file("/etc/passwd", &cursor);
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

const char *os_home_of(int64_t uid)
{
    char *fields[FIELD_COUNT], *cursor = NULL;
    uint32_t id;
    int64_t wanted = uid < 0 ? SYS0(getuid) : uid, result = read_whole_file("/etc/passwd", &cursor);
    while (result >= 0 && read_row(&cursor, fields))
        if (read_id(fields[FIELD_ID], '\0', &id) && id == wanted)
            return *fields[FIELD_HOME] == '/' ? fields[FIELD_HOME] : NULL;
    return NULL;
}
