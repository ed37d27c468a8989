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
    {.preset = "go", .variable = "GOCACHE", .directory = "*/.cache/go-build"},
    {.preset = "go",
     .variable = "GOMODCACHE",
     .directory = "*/go/pkg",
     .downloads = "*@*/*",
     .bookkeeping = "*[/.]lock",
     .takes_network = true},
    {.preset = "java",
     .variable = "MAVEN_OPTS",
     .directory = "*/.m2",
     .downloads = "*/.m2/@(repository|wrapper)/*",
     .bookkeeping = "*@(.lastUpdated|/resolver-status.properties|/.locks*)",
     .belongings = "*/@(settings.xml|toolchains.xml|maven-metadata-local.xml*)",
     .takes_network = true},
    {.preset = "node",
     .variable = "npm_config_cache",
     .directory = "*/.npm",
     .downloads = "*/@(_cacache|_npx)*",
     .bookkeeping = "*/@(_logs|_update-notifier)*"},
    {.preset = "python", .variable = "PIP_CACHE_DIR", .directory = "*/.cache/pip"},
    {.preset = "rust",
     .variable = "CARGO_HOME",
     .directory = "*/.cargo",
     .downloads = "*/@(registry/@(cache|src)|git/checkouts)/*",
     .bookkeeping = "*/@(.package-cache|.global-cache|CACHEDIR.TAG)*",
     .belongings = "*/.cargo/@(config*|credentials*|.crates*)",
     .takes_network = true},
    {.preset = "system", .variable = "TMUX_TMPDIR", .directory = "/tmp/tmux-[0-9]*"},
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
