/* Listing a directory takes a grant on all that it holds. Some programs list a wide one by habit,
 * and do just as well if that is denied. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/fits.h"

#include <fnmatch.h>
#include <string.h>

bool is_typed(const struct draft *draft, const char *path)
{
    for (char *const *word = draft->command; *word; word++)
        if (same_file(*word, path))
            return true;
    return false;
}

static bool holds_imported_module(const struct draft *draft, const char *directory)
{
    const struct strs *files = &draft->notes->files.members;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i].ptr;
        if (path_within(path, directory) && !is_in_python_library(path) &&
            fits("*.@(py|pyc|cpython-*.so|abi3.so)", path) &&
            !(draft->notes->uses.items[i] & USE(ACTION_RUN)) && !is_typed(draft, path))
            return true;
    }
    return false;
}

/* Python lists /etc by habit only when it is asking which distribution this is. */
static bool is_known_habit(const struct notes *notes, const char *directory, unsigned uses)
{
    return !(uses & USE_LISTED_BY_OTHER) &&
           (strcmp(directory, "/etc") != 0 || used_any(notes, "*/os-release", USE(ACTION_READ)));
}

/* Whether the run listed each directory from its own up to the root, and none to the side. esbuild
 * does so in search of settings. */
static bool walks_up(const struct draft *draft)
{
    const struct notes *notes = draft->notes;
    const char *path = draft->layout.start;
    size_t steps = 0;
    for (; uses_of(notes, path) & USE(ACTION_LIST) && path[1]; steps++)
        path = file_directory(draft->arena, path);
    if (steps < 2 || path[1] || !(uses_of(notes, path) & USE(ACTION_LIST)))
        return false;
    for (size_t i = 0; i < notes->uses.count; i++) {
        path = notes->files.members.items[i].ptr;
        if (notes->uses.items[i] & USE(ACTION_LIST) && !strchr(path + 1, '/') &&
            !path_within(draft->layout.start, path) && !is_shared_temporary(path))
            return false;
    }
    return true;
}

static bool holds_module_or_settings(const struct draft *draft, const char *directory)
{
    const struct strs *files = &draft->notes->files.members;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i].ptr;
        if (path_within(path, directory) && !path_within(path, draft->layout.start) &&
            (fnmatch("/node_modules/*", path + strlen(directory), 0) == 0 ||
             fnmatch("/*.json", path + strlen(directory), FNM_PATHNAME) == 0))
            return true;
    }
    return false;
}

static bool is_passed_on_the_way_up(const struct draft *draft, const char *directory)
{
    return path_within(draft->layout.start, directory) &&
           strcmp(draft->layout.start, directory) != 0 && !is_typed(draft, directory) &&
           walks_up(draft) && !holds_module_or_settings(draft, directory);
}

bool is_needless_listing(const struct draft *draft, const char *directory, unsigned uses)
{
    if (!(uses & USE(ACTION_LIST)))
        return false;
    if (has_tmpfs(draft, directory) || is_passed_on_the_way_up(draft, directory))
        return true;
    return is_wide(&draft->layout, directory) &&
           (is_known_habit(draft->notes, directory, uses) ||
            (!(uses & USE_LISTED_IN_EARNEST) && !holds_imported_module(draft, directory)));
}
