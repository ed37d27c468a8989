/* Noting what a command did to files. */
#include "compiler/base/buffer.h"
#include "compiler/tools/learn/notes.h"
#include "compiler/tools/tracer/fits.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/lookup.h"
#include "runtime/linux/broker/temporary_name.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_done_by(const struct action *action, const char *pattern)
{
    struct arena arena = {0};
    const char *program = link_target(&arena, arena_printf(&arena, "/proc/%d/exe", action->thread));
    bool is_it = program && fits(pattern, program);
    arena_free(&arena);
    return is_it;
}

static bool are_neighbours(const char *one, const char *other)
{
    return str_equal(str_between(one, path_name(one)), str_between(other, path_name(other)));
}

/* Whether a grant on the file that is renamed to would do. mv and go copy if they must. */
static bool is_saving(struct notes *notes, const struct action *action)
{
    struct stat status;
    if (!action->source || !action->destination || path_within(action->destination, notes->scratch))
        return false;
    bool is_from_scratch = path_within(action->source, notes->scratch);
    bool can_do = is_from_scratch ? is_done_by(action, "*/mv")
                                  : uses_of(notes, action->source) & USE_MADE_FOR_SAVING &&
                                        are_neighbours(action->source, action->destination);
    notes->renames_from_scratch |= is_from_scratch && !can_do && !is_done_by(action, "*/bin/go");
    return can_do && lstat(action->destination, &status) == 0 && S_ISREG(status.st_mode);
}

/* Another thread may have been seen to open the file before the call that made it has returned. */
static unsigned use_in_making(const struct action *action, unsigned earlier)
{
    if (earlier & (USES_THAT_UNMAKE | USE_SAVED_AWAY) && !(earlier & USE_MADE))
        return earlier & (USE(ACTION_READ) | USE(ACTION_RUN) | USE(ACTION_MOVE)) ? 0 : USE_REMADE;
    bool is_like_mkstemp = (action->open_flags & (O_EXCL | O_ACCMODE)) == (O_EXCL | O_RDWR);
    bool is_for_saving =
        action->is_opened && (is_like_mkstemp || has_temporary_mark(path_name(action->path)));
    return USE_MADE | (action->is_exclusive ? USE_MADE_EXCLUSIVELY : 0) |
           (is_for_saving ? USE_MADE_FOR_SAVING : 0);
}

/* These open a directory only to enter it or to find the way back, and can do without. */
static bool marks_the_way(const struct action *action)
{
    if (action->kind != ACTION_LIST || !action->name)
        return false;
    bool is_start =
        !(action->open_flags & O_DIRECTORY) && strcmp(path_name(action->name), ".") == 0;
    return is_done_by(action, is_start ? "*/@(find|install|mkdir|vim*)" : "*/mkdir");
}

/* pip looks for files such as /etc/redhat-release, and clang for toolkits. */
static bool lists_by_habit(const struct action *action)
{
    if (strcmp(action->path, "/etc") == 0)
        return is_done_by(action, "*/python*");
    return fits("@(/opt|/usr|/usr/local)", action->path) && is_done_by(action, "*/clang*");
}

static unsigned use_of(struct notes *notes, const struct action *action, unsigned earlier)
{
    unsigned use = USE(action->kind);
    if (action->error)
        return action->kind == ACTION_REMOVE && action->error == ENOENT ? USE_REMOVE_IF_THERE : 0;
    if (action->is_assumed && !(earlier & use) && access(action->path, R_OK) != 0)
        return 0;
    if (action->kind == ACTION_MOVE && is_saving(notes, action))
        use = strcmp(action->path, action->source) == 0 ? USE_SAVED_AWAY : USE_SAVED;
    if (action->kind == ACTION_CREATE || action->is_new)
        use |= use_in_making(action, earlier);
    if (action->kind == ACTION_LIST && !lists_by_habit(action))
        use |= USE_LISTED_BY_OTHER;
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

bool is_in_python_library(const char *path)
{
    return fits("*/lib@(|64)/python[0-9]*", path);
}

void finish_notes(struct notes *notes)
{
    if (notes->search.is_listed)
        notes->uses.items[notes->search.file] |= USE_LISTED_IN_EARNEST;
    notes->search.thread = 0;
    notes->search.is_listed = false;
}

/* In search of a module, Python looks at a directory, lists it, and goes on to its library. Returns
 * whether this action may be the second of those steps. */
static bool follow_search(struct notes *notes, const struct action *action)
{
    bool goes_on = notes->search.thread == action->thread;
    bool was_looked_at = goes_on && !notes->search.is_listed && action->kind == ACTION_LIST &&
                         str_is(notes->looked_for.members.items[notes->search.file], action->path);
    if (goes_on && notes->search.is_listed && is_in_python_library(action->path))
        notes->search.is_listed = false;
    finish_notes(notes);
    return was_looked_at;
}

/* Whoever lists /etc looks at each link in it. */
void note_name(struct notes *notes, const struct action *action)
{
    if (action->kind == ACTION_LOOK && action->name && path_within(action->name, "/etc"))
        return;
    if (action->name && action->path && !action->error && strcmp(action->name, action->path) != 0 &&
        !path_within(action->name, "/proc"))
        remember(notes->arena, &notes->names, action->name);
}

static size_t add_use(struct notes *notes, const char *path, unsigned use)
{
    size_t index = remember(notes->arena, &notes->files, path);
    if (index == notes->uses.count)
        ARRAY_PUSH(notes->arena, &notes->uses, 0);
    notes->uses.items[index] |= use;
    return index;
}

static void note_use(struct notes *notes, const struct action *action, bool may_be_search)
{
    unsigned use = use_of(notes, action, uses_of(notes, action->path));
    if (!use)
        return;
    /* Only a grant on all of /proc would do, and for root that holds the kernel's settings. */
    if (takes_writing(action->kind) && path_within(action->path, "/proc/self")) {
        if (!is_optional_write(action->path))
            remember(notes->arena, &notes->forbidden_calls, "writing to /proc/self");
    } else if (may_be_search) {
        notes->search = (struct search){action->thread, add_use(notes, action->path, use), true};
    } else {
        add_use(notes, action->path,
                use | (action->kind == ACTION_LIST ? USE_LISTED_IN_EARNEST : 0));
    }
}

void note_file(struct notes *notes, const struct action *action)
{
    if (!notes->programs_run)
        clock_gettime(CLOCK_REALTIME_COARSE, &notes->started);
    notes->programs_run += action->kind == ACTION_RUN && !action->is_interpreter;
    bool may_be_search = follow_search(notes, action);
    if (action->is_reopened || marks_the_way(action) || path_within(action->path, notes->scratch) ||
        is_provided_temporary(action->path) || is_new_terminal(notes, action->path))
        return;
    note_name(notes, action);
    if (action->kind != ACTION_LOOK)
        note_use(notes, action, may_be_search);
    else if (!action->error)
        notes->search = (struct search){
            action->thread, remember(notes->arena, &notes->looked_for, action->path), false};
}
