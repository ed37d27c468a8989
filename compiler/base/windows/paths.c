#include "compiler/base/windows/native.h"

#include "runtime/plan/plan.h"

#include <errno.h>
#include <stdlib.h>

const char *resolve_path(struct arena *arena, const char *path)
{
    (void)arena; /* the result is in the runtime's memory */
    struct file_facts facts;
    const char *real = NULL;
    int error = file_facts(path, &facts);
    errno = error ? error : errno_for(os_real_path(path, &real, NULL));
    return real;
}

struct listing {
    struct arena *arena;
    os_handle directory;
    struct directory_entries *entries;
    int error; /* the first */
};

static void add_entry(void *context, const char *name)
{
    struct listing *listing = context;
    struct directory_entry entry = {.name = str_copy(listing->arena, str_from(name))};
    int error = entry_kind(listing->directory, name, &entry.kind);
    listing->error = listing->error ? listing->error : error;
    ARRAY_PUSH(listing->arena, listing->entries, entry);
}

int list_directory(struct arena *arena, const char *path, struct directory_entries *entries)
{
    struct listing listing = {arena, os_open(OS_HERE, path, OPEN_DIRECTORY), entries, 0};
    if (listing.directory < 0)
        return errno_for(listing.directory);
    int64_t result = os_list(listing.directory, add_entry, &listing);
    os_close(listing.directory);
    return result < 0 ? errno_for(result) : listing.error;
}

const char *find_on_path(struct arena *arena, const char *name)
{
    (void)arena;
    const char *directories = getenv("PATH");
    return directories ? search_path(&(struct call){.environment = environ}, directories, name)
                       : NULL;
}
