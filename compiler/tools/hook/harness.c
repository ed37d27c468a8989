#include "compiler/tools/hook/harness.h"

#include "compiler/base/platform.h"
#include "compiler/lower/target.h"
#include "compiler/tools/hook/quoting.h"

#include <stdlib.h>

const struct harness harnesses[HARNESS_COUNT] = {
    {CLAUDE,
     "claude-code",
     "claude",
     "PreToolUse",
     TRIMS | EXPANDS_TILDE,
     ".claude",
     {"settings.json", "settings.local.json"},
     "CLAUDE_CONFIG_DIR",
     ".mcp.json",
     ".claude.json",
     "/Library/Application Support/ClaudeCode"},
    {CODEX,
     "codex",
     "codex",
     "PreToolUse",
     0,
     ".codex",
     {"hooks.json", "config.toml"},
     "CODEX_HOME",
     NULL,
     NULL,
     "/etc/codex"},
    {GEMINI,
     "gemini-cli",
     "gemini",
     "BeforeTool",
     DROPS_AT_SIGN | DECODES_PERCENTS,
     ".gemini",
     {"settings.json"},
     "GEMINI_CLI_HOME",
     NULL,
     NULL,
     "/Library/Application Support/GeminiCli"},
};

/* Each harness goes on after any status but 2, and Codex also if nothing was printed. This reads
 * the same in sh, zsh and fish. */
#define BLOCK_ON_FAILURE \
    " || /bin/sh -c 'echo postern: the hook failed, so the tool is blocked >&2; exit 2'"

const struct harness *find_harness(const char *name)
{
    for (size_t i = 0; i < HARNESS_COUNT; i++)
        if (str_is_any_case(str_from(name), harnesses[i].name) ||
            str_is_any_case(str_from(name), harnesses[i].short_name))
            return &harnesses[i];
    return NULL;
}

static const char *beneath(struct arena *arena, const char *directory, const char *name)
{
    bool is_known = name && directory && path_is_absolute(directory);
    return is_known ? arena_printf(arena, "%s/%s", directory, name) : NULL;
}

const char *user_settings_directory(struct arena *arena, const struct harness *harness)
{
    const char *named = getenv(harness->home_variable);
    if (named && path_is_absolute(named))
        return harness->kind == GEMINI ? beneath(arena, named, harness->directory) : named;
    return beneath(arena, getenv("HOME"), harness->directory);
}

const char *system_settings_directory(struct arena *arena, const struct harness *harness)
{
    return is_host_platform("macos") ? harness->macos_directory
                                     : beneath(arena, "/etc", harness->name);
}

static void add_path(struct arena *arena, struct strs *paths, const char *path)
{
    if (path)
        ARRAY_PUSH(arena, paths, str_from(path));
}

/* The files are named too, since each may be a link to somewhere else. */
static void add_directory(struct arena *arena, struct strs *paths, const struct harness *harness,
                          const char *directory)
{
    add_path(arena, paths, directory);
    if (directory && !is_missing_file(directory))
        for (size_t i = 0; i < COUNT_OF(harness->files); i++)
            add_path(arena, paths, beneath(arena, directory, harness->files[i]));
}

void add_project_settings(struct arena *arena, struct strs *paths, const struct harness *harness,
                          const char *project)
{
    add_directory(arena, paths, harness, beneath(arena, project, harness->directory));
    add_path(arena, paths, beneath(arena, project, harness->project_file));
}

void add_user_settings(struct arena *arena, struct strs *paths, const struct harness *harness)
{
    add_directory(arena, paths, harness, user_settings_directory(arena, harness));
    add_path(arena, paths, beneath(arena, getenv("HOME"), harness->home_file));
}

void append_settings(struct buffer *out, const struct harness *harness, const struct strs *words)
{
    struct buffer line = {.arena = out->arena};
    append_words(&line, words);
    buffer_puts(&line, BLOCK_ON_FAILURE);
    buffer_printf(out,
                  "{\n"
                  "  \"hooks\": {\n"
                  "    \"%s\": [\n"
                  "      {\n"
                  "        \"matcher\": \"*\",\n"
                  "        \"hooks\": [\n"
                  "          {\n"
                  "            \"type\": \"command\",\n"
                  "            \"command\": ",
                  harness->event);
    buffer_json(out, buffer_text(&line));
    buffer_puts(out, "\n"
                     "          }\n"
                     "        ]\n"
                     "      }\n"
                     "    ]\n"
                     "  }\n"
                     "}\n");
}
