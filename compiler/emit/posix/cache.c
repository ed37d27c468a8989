/* An entry is the digest of its key and content, then the content. It is replaced whole. */
#include "compiler/emit/posix/cache.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "runtime/base/sha256.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ENTRY_LIMIT = 64 * 1024 * 1024 };

static const char *cache_directory(struct arena *arena)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && path_is_absolute(base))
        return file_join(arena, base, "postern");
    return home && path_is_absolute(home) ? file_join(arena, home, ".cache/postern") : NULL;
}

/* Root with a user's $HOME must not leave there a ~/.cache that the user cannot write. */
static bool may_create(struct arena *arena, const char *path)
{
    struct stat status;
    for (; stat(path, &status) != 0; path = file_directory(arena, path))
        if (errno != ENOENT)
            return false;
    return status.st_uid == geteuid() || geteuid() != 0;
}

struct cache open_cache(struct arena *arena)
{
    const char *directory = cache_directory(arena);
    if (!directory || !may_create(arena, directory))
        return (struct cache){0};
    make_directories(arena, directory, 0700);
    /* Whoever can write the cache can put code into launchers. */
    struct stat status;
    bool is_private = stat(directory, &status) == 0 && status.st_uid == geteuid() &&
                      !(status.st_mode & (S_IWGRP | S_IWOTH));
    return (struct cache){is_private ? directory : NULL};
}

const char *digest_of_both(struct arena *arena, struct str first, struct str second)
{
    uint64_t boundary = first.len;
    char *digest = ARENA_NEW(arena, char, SHA256_DIGITS + 1);
    struct sha256 hash;
    sha256_start(&hash);
    sha256_add(&hash, &boundary, sizeof boundary);
    sha256_add(&hash, first.ptr, first.len);
    sha256_add(&hash, second.ptr, second.len);
    sha256_finish(&hash, digest);
    return digest;
}

bool cache_fetch(struct arena *arena, struct cache cache, const char *key, struct str *content)
{
    if (!cache.directory)
        return false;
    const char *path = file_join(arena, cache.directory, key);
    struct file_facts facts;
    struct str entry;
    if (file_facts(path, &facts) != 0 || facts.kind != FILE_REGULAR ||
        read_file(arena, path, ENTRY_LIMIT, &entry) != 0 || entry.len < SHA256_DIGITS)
        return false;
    *content = str_skip(entry, SHA256_DIGITS);
    return str_starts_with(entry, digest_of_both(arena, str_from(key), *content));
}

void cache_store(struct arena *arena, struct cache cache, const char *key, struct str content)
{
    if (!cache.directory)
        return;
    struct buffer entry = {.arena = arena};
    buffer_puts(&entry, digest_of_both(arena, str_from(key), content));
    buffer_append(&entry, content);
    const char *path = file_join(arena, cache.directory, key);
    unlink(path); /* a link or a pipe in its place would be written through */
    write_file(arena, path, buffer_text(&entry), 0600);
}
