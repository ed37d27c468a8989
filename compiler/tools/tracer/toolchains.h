/* What `learn` and `why` know of the presets: whose tools they are for, and which caches they move
 * into the scratch directory. The patterns are those of fits.h, on real paths. */
#ifndef POSTERN_TRACE_TOOLCHAINS_H
#define POSTERN_TRACE_TOOLCHAINS_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_TOOLS = 3 };

struct toolchain {
    const char *preset;
    const char *tools[MOST_TOOLS]; /* with none, the preset suits any program */
};

extern const struct toolchain toolchains[];
extern const size_t toolchain_count;

bool is_tool_of(const struct toolchain *toolchain, const char *program);

struct moved_cache {
    const char *preset, *variable;
    const char *directory;   /* where the tool keeps it by default */
    const char *downloads;   /* the files in it that a run may be unable to do without; or null */
    const char *bookkeeping; /* those that the tool goes on without writing; or null */
    const char *belongings;  /* those that are no cache, so that it cannot be moved; or null */
    bool takes_network; /* the preset moves it only if the network reaches beyond the loopback */
};

extern const struct moved_cache moved_caches[];
extern const size_t moved_cache_count;

/* Returns the cache that a path is or lies in, or null. */
const struct moved_cache *cache_holding(const char *path);

#endif
