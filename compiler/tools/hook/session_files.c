/* The few files outside the grants that a harness needs its model to use. */
#include "compiler/tools/hook/hearing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether a real path is DIRECTORY/ANY/SESSION/KIND/.... */
static bool is_in_session(const struct hearing *hearing, const char *real, const char *directory,
                          const char *kind)
{
    const char *session =
        c_string_of(hearing->arena, json_member(hearing->event->whole, "session_id"));
    const char *top = directory && path_is_absolute(directory) ? real_path(directory) : NULL;
    const char *project = top ? after_prefix(real, formatted("%s/", top)) : NULL;
    const char *rest = project ? strchr(project, '/') : NULL;
    return session && rest && after_prefix(rest, formatted("/%s/%s/", session, kind));
}

/* Claude Code keeps what a background command prints, and any long result, in files of its own, and
 * has the model read them. They hold only what this session's tools were let to see. */
static bool is_own_output(const struct hearing *hearing, const char *real)
{
    const struct harness *harness = hearing->event->harness;
    if (harness->kind != CLAUDE)
        return false;
    const char *const places[] = {getenv("CLAUDE_CODE_TMPDIR"), getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] &&
            is_in_session(hearing, real, formatted("%s/claude-%s", places[i], decimal(getuid())),
                          "tasks"))
            return true;
    const char *settings = user_settings_directory(hearing->arena, harness);
    return settings &&
           is_in_session(hearing, real, formatted("%s/projects", settings), "tool-results");
}

/* In plan mode the model writes its plan there, for the user to read. */
static bool is_plan(const struct hearing *hearing, const char *real)
{
    const struct harness *harness = hearing->event->harness;
    const char *settings = user_settings_directory(hearing->arena, harness);
    const char *plans = harness->kind == GEMINI               ? getenv("GEMINI_PLANS_DIR")
                        : harness->kind == CLAUDE && settings ? path_join(settings, "plans")
                                                              : NULL;
    plans = plans && path_is_absolute(plans) ? real_path(plans) : NULL;
    return plans && strcmp(path_parent(real), plans) == 0 && str_ends_with(str_from(real), ".md");
}

bool is_session_file(const struct hearing *hearing, const char *real, bool writes)
{
    struct path_answer answer = path_map_ask(&hearing->judge->plan.grants.map, real);
    return !is_decided_by(answer, PATH_HIDDEN) &&
           (is_plan(hearing, real) || (!writes && is_own_output(hearing, real)));
}
