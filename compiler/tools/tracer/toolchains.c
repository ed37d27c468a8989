#include "compiler/tools/tracer/toolchains.h"

#include "compiler/base/str.h"

#include <fnmatch.h>

const struct toolchain toolchains[] = {
    {"cc", {"*/cc1*", "*/clang*", "*gcc*"}},
    {"git", {"*/git"}},
    {"go", {"*/bin/go"}},
    {"java", {"*/bin/java", "*/bin/javac"}},
    {"node", {"*/node", "*/nodejs"}},
    {"python", {"*/python", "*/python[0-9]*"}},
    {"ruby", {"*/ruby", "*/ruby[0-9]*"}},
    {"rust", {"*/cargo", "*/rustc", "*/rustup"}},
    {"system", {NULL}},
    {"brew", {NULL}},
};
const size_t toolchain_count = COUNT_OF(toolchains);

const struct moved_cache moved_caches[] = {
    {"go", "GOCACHE", "*/.cache/go-build", NULL, false},
    {"go", "GOMODCACHE", "*/go/pkg", "*/pkg/mod/*", true},
    {"java", "MAVEN_OPTS", "*/.m2", "*/.m2/*", true},
    {"node", "npm_config_cache", "*/.npm", "*/_cacache/content-*", false},
    {"python", "PIP_CACHE_DIR", "*/.cache/pip", NULL, false},
    {"rust", "CARGO_HOME", "*/.cargo", "*/registry/src/*", true},
    {"system", "TMUX_TMPDIR", "/tmp/tmux-[0-9]*", NULL, false},
};
const size_t moved_cache_count = COUNT_OF(moved_caches);

bool is_tool_of(const struct toolchain *toolchain, const char *program)
{
    for (size_t i = 0; i < MOST_TOOLS && toolchain->tools[i]; i++)
        if (fnmatch(toolchain->tools[i], program, 0) == 0)
            return true;
    return false;
}

const struct moved_cache *cache_holding(const char *path)
{
    for (size_t i = 0; i < moved_cache_count; i++)
        if (fnmatch(moved_caches[i].directory, path, FNM_LEADING_DIR) == 0)
            return &moved_caches[i];
    return NULL;
}
