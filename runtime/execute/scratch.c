/* The scratch directory. */
#include "runtime/launch.h"

static const char *replace_placeholder(const struct launch *launch, const char *text)
{
    if (!strchr(text, '{'))
        return text;
    struct text expanded = {0};
    while (*text) {
        const char *rest = after_prefix(text, "{scratch}");
        text_append(&expanded, rest ? launch->scratch : text, rest ? strlen(launch->scratch) : 1);
        text = rest ? rest : text + 1;
    }
    return expanded.bytes;
}

void name_scratch(struct launch *launch)
{
    const char *parent = caller_variable(launch, os_is_windows ? "TEMP" : "TMPDIR");
    if (!parent || !path_is_absolute(parent))
        parent = os_is_windows ? "C:\\Windows\\Temp" : "/tmp";
    os_real_path(parent, &parent, NULL); /* if this fails, so does create_scratch */
    launch->scratch = path_join(parent, unique_name("postern-"));
    if (launch->order->stages.name_scratch) /* and not as a stand-in for /tmp */
        launch->expand = replace_placeholder;
}

static void remove_scratch(struct launch *launch);

void create_scratch(struct launch *launch)
{
    const char *path = launch->scratch;
    if (launch->scratch_in_tmpfs)
        return;
    must_on(launch->call->check ? os_may_write(path_parent(path)) : os_make_directory(launch, path),
            "make a scratch directory in", path_parent(path));
    if (launch->call->check)
        return;
    launch->remove_scratch = remove_scratch;
    launch->scratch_handle = -1;
    launch->scratch_handle =
        must_on(os_open(OS_HERE, path, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW), "open", path);
}

/* The program may have left links, locked directories or any depth. So nothing is followed or
 * descended into: a directory two levels down is moved to the top, for the next pass. */
struct clearing {
    os_handle top, directory;
    const char *prefix; /* of the names of moved directories */
    struct text name;
    long long moved;
    bool progressed;
};

static void move_to_top(struct clearing *clearing, const char *name)
{
    clearing->name.length = 0;
    text_format(&clearing->name, QUOTE_NOTHING, "%s-%lld", clearing->prefix, clearing->moved++);
    int64_t result = os_rename(clearing->directory, name, clearing->top, clearing->name.bytes);
    if (result < 0 && os_reclaim_directory(clearing->directory, name) >= 0)
        result = os_rename(clearing->directory, name, clearing->top, clearing->name.bytes);
    clearing->progressed |= result >= 0;
}

static void clear_entry(void *context, const char *name);

static void clear_subdirectory(struct clearing *clearing, const char *name)
{
    os_reclaim_directory(clearing->top, name);
    clearing->directory = os_open(clearing->top, name, OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (clearing->directory >= 0) {
        os_list(clearing->directory, clear_entry, clearing);
        os_close(clearing->directory);
    }
    clearing->directory = clearing->top;
    clearing->progressed |= os_remove_directory(clearing->top, name) >= 0;
}

/* A mount point is busy rather than "not empty", so it is never entered. */
static void clear_entry(void *context, const char *name)
{
    struct clearing *clearing = context;
    int64_t result = os_remove(clearing->directory, name);
    if (result < 0)
        result = os_remove_directory(clearing->directory, name);
    if (result >= 0)
        clearing->progressed = true;
    else if (os_fault(result) == FAULT_NOT_EMPTY && clearing->directory == clearing->top)
        clear_subdirectory(clearing, name);
    else if (os_fault(result) == FAULT_NOT_EMPTY)
        move_to_top(clearing, name);
}

static void remove_scratch(struct launch *launch)
{
    launch->remove_scratch = NULL;
    os_handle top = launch->scratch_handle;
    int64_t result = os_remove_directory(OS_HERE, launch->scratch);
    if (result < 0 && top >= 0) {
        struct clearing clearing = {.top = top, .directory = top, .prefix = unique_name("")};
        os_reclaim_directory(top, NULL);
        do {
            clearing.progressed = false;
            os_list(top, clear_entry, &clearing);
        } while (clearing.progressed);
        result = os_remove_directory(OS_HERE, launch->scratch);
    }
    if (result < 0 && os_fault(result) != FAULT_MISSING)
        say("cannot remove '%s': %s", launch->scratch, os_error_text(result));
}
