#include "compiler/tools/learn/notes.h"

#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/resolver_files.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

unsigned uses_of(const struct notes *notes, const char *path)
{
    size_t index = set_find(&notes->files, str_from(path));
    return index == SET_ABSENT ? 0 : notes->uses.items[index];
}

bool used_any(const struct notes *notes, const char *pattern, unsigned uses)
{
    for (size_t i = 0; i < notes->uses.count; i++)
        if (notes->uses.items[i] & uses &&
            fnmatch(pattern, notes->files.members.items[i].ptr, 0) == 0)
            return true;
    return false;
}

static size_t remember(struct arena *arena, struct set *set, const char *text)
{
    size_t index = set_find(set, str_from(text));
    return index != SET_ABSENT ? index
                               : set_intern(arena, set, str_from(str_copy(arena, str_from(text))));
}

static unsigned use_of(const struct notes *notes, const struct action *action, unsigned earlier)
{
    unsigned use = USE(action->kind);
    if (action->error)
        return action->kind == ACTION_REMOVE && action->error == ENOENT ? USE_REMOVE_IF_THERE : 0;
    if (action->is_assumed && !(earlier & use) && access(action->path, R_OK) != 0)
        return 0;
    if (action->kind == ACTION_CREATE && !(earlier & ~(unsigned)USE_REMOVE_IF_THERE))
        use |= USE_MADE | (action->is_exclusive ? USE_MADE_EXCLUSIVELY : 0);
    if (!action->is_like_shm_open && action->kind != ACTION_CHANGE)
        use |= USE_AS_FILE;
    return use | (action->kind == ACTION_RUN && notes->programs_run == 1 ? USE_TO_START : 0);
}

/* Numbers are used again, so a terminal is known by its age. */
static bool is_new_terminal(const struct notes *notes, const char *path)
{
    struct stat status;
    if (fnmatch("/dev/pts/[0-9]*", path, 0) != 0 || !used_any(notes, "/dev*/ptmx", ~0U))
        return false;
    return stat(path, &status) != 0 || status.st_ctim.tv_sec > notes->started.tv_sec ||
           (status.st_ctim.tv_sec == notes->started.tv_sec &&
            status.st_ctim.tv_nsec >= notes->started.tv_nsec);
}

/* A launcher provides the files of tmpfile(), which musl names, and sends zsh's to its scratch
 * directory. */
static bool is_provided_temporary(const char *path)
{
    return strcmp(path, "/tmp/" UNNAMED_FILE) == 0 ||
           fnmatch("/tmp/tmpfile_??????", path, FNM_PATHNAME) == 0 ||
           fnmatch("/tmp/zsh??????", path, FNM_PATHNAME) == 0;
}

static void note_file(struct notes *notes, const struct action *action)
{
    if (!notes->programs_run)
        clock_gettime(CLOCK_REALTIME_COARSE, &notes->started);
    notes->programs_run += action->kind == ACTION_RUN && !action->is_interpreter;
    if (action->is_reopened || path_within(action->path, notes->scratch) ||
        is_provided_temporary(action->path) || is_new_terminal(notes, action->path))
        return;
    unsigned earlier = uses_of(notes, action->path), use = use_of(notes, action, earlier);
    if (!(use & ~earlier))
        return;
    /* Only a grant on all of /proc would do, and for root that holds the kernel's settings. */
    if (takes_writing(action->kind) && path_within(action->path, "/proc/self")) {
        if (!is_optional_write(action->path))
            remember(notes->arena, &notes->forbidden_calls, "writing to /proc/self");
        return;
    }
    size_t index = remember(notes->arena, &notes->files, action->path);
    if (index == notes->uses.count)
        ARRAY_PUSH(notes->arena, &notes->uses, 0);
    notes->uses.items[index] |= use;
}

static unsigned port_use(const struct action *action)
{
    if (action->protocol == PROTOCOL_UDP && action->kind == ACTION_BIND)
        return PORT_UDP_BOUND;
    if (action->protocol == PROTOCOL_UDP)
        return action->kind == ACTION_CONNECT ? PORT_UDP_CONNECTED : PORT_UDP_SENT;
    if (action->kind == ACTION_BIND || action->kind == ACTION_LISTEN)
        return action->kind == ACTION_BIND ? PORT_BOUND : PORT_LISTENING;
    return PORT_CONNECTED | (action->is_loopback ? 0 : PORT_CONNECTED_OUTSIDE);
}

/* To rank the addresses of a name, resolvers connect a UDP socket to each, and send nothing. Some
 * programs do that to see whether there is a route, and take no for an answer. */
static bool only_ranks(const struct notes *notes, const struct action *action)
{
    if (action->protocol != PROTOCOL_UDP || action->kind != ACTION_CONNECT ||
        action->port == DNS_PORT)
        return false;
    return action->error || action->is_loopback ||
           namings_of(&notes->destinations.lookups, ANY_PROCESS, &action->address).count ||
           names_in_hosts_file(notes->arena, &action->address).count;
}

/* A port that refused this time may answer the next, so attempts count. */
static void note_network(struct notes *notes, const struct action *action)
{
    note_destination(&notes->destinations, action);
    if (action->kind == ACTION_GREET || only_ranks(notes, action))
        return;
    if (action->kind == ACTION_SOCKET) {
        notes->used_other_protocol |= action->protocol == PROTOCOL_OTHER && !action->error;
    } else if (action->protocol == PROTOCOL_TCP || action->protocol == PROTOCOL_UDP) {
        notes->ports[action->port] |= (uint8_t)port_use(action);
    } else if (action->protocol == PROTOCOL_UNIX && !action->error &&
               !is_optional_read(action->path)) {
        remember(notes->arena,
                 action->kind == ACTION_BIND ? &notes->own_sockets : &notes->other_sockets,
                 action->path);
    }
}

void take_note(void *notes, const struct action *action)
{
    struct notes *taken = notes;
    if (is_network_action(action->kind))
        note_network(taken, action);
    else if (action->kind == ACTION_OBSERVE)
        taken->observed_others |= !action->error;
    else if (action->kind != ACTION_CALL)
        note_file(taken, action);
    else if (!action->error)
        remember(taken->arena, &taken->forbidden_calls, action->call);
}
