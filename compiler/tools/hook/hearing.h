/* Deciding one event: what the files of this folder share. */
#ifndef POSTERN_HOOK_HEARING_H
#define POSTERN_HOOK_HEARING_H

#include "compiler/policy/request.h"
#include "compiler/tools/hook/event.h"
#include "compiler/tools/judge/judge.h"

/* A member of the tool's input that is set anew. */
struct change {
    const char *name;
    struct str json;
};

/* Zero lets the tool go on as it was called. */
struct ruling {
    const char *denial;   /* the reason, or null */
    const char *question; /* why the user must be asked, or null */
    const char *note;     /* for the model, or null */
    struct {
        ARRAY_OF(struct change);
    } changes;
    struct strs subjects; /* the command, or the paths and hosts that were judged */
    bool may_lack_grant;
};

struct hearing {
    struct arena *arena;
    const struct event *event;
    const struct order *order; /* as it was lowered; the judge's admits any call */
    const struct judge *judge; /* of a launch from the root */
    const char *root;          /* the real directory that `.` means in the policy */
    const char *project;       /* real: where the session began, which --root may differ from */
    bool root_is_fixed;        /* it stays when the agent changes directory */
    struct strs run_words;     /* those of `postern run` and its flags */
    const char *program;       /* to name after its `--`, if the policy names none */
    struct strs passed_tools;  /* names, which may end with a `*` */
    struct strs projects;      /* the directories whose settings the harness may read */
    struct strs exposed;       /* the harness's settings that the policy alone lets a run change */
    struct ruling ruling;
};

/* Judges the event by a policy, from the current directory, and fills in `judge`, `exposed` and
 * `ruling`. Returns null, or why a launch from here would be refused. */
const struct error *hear(struct hearing *hearing, const struct policy *policy,
                         const struct order *order, const struct call *call);

/* Returns which of the presets' lines seldom matter to this event. */
struct omission omission_for(const struct event *event);

/* Whether a ruling that was made without them must be made again. */
bool may_differ_in_full(const struct hearing *hearing, const struct omission *omission);

/* Appends the ruling as the harness wants it: a line of JSON. */
void append_answer(struct buffer *out, const struct hearing *hearing);

/* Appends the ruling to receipt.log, if the policy has one. Returns null, or why it cannot. */
const char *log_ruling(const struct hearing *hearing);

/* Fills in `projects` and `exposed`. */
void find_exposed_settings(struct hearing *hearing);

/* Whether a real path lies in one of those, and has no grant of its own there. */
bool is_exposed_setting(const struct hearing *hearing, const char *real);

/* Whether it lies in any of the settings, or is one of the policy's own files. */
bool governs_the_agent(const struct hearing *hearing, const char *real);

/* Whether it is a plan, or this session's output, which the model may use with no grant. */
bool is_session_file(const struct hearing *hearing, const char *real, bool writes);

bool may_change_settings(const struct tool *tool);

/* Notes that a run could not use a path, which an omitted line may change. */
void note_obstacle(struct hearing *hearing, const char *path);

/* Every function below that returns a bool returns false once the tool has been denied. */

PRINTF_LIKE(2) bool deny_tool(struct hearing *hearing, const char *format, ...);

/* Notes the subject of a verdict, and denies unless a run could `verb` it. */
bool obey(struct hearing *hearing, const char *verb, struct verdict verdict);

void set_member(struct hearing *hearing, const char *name, struct str json);
void set_string(struct hearing *hearing, const char *name, struct str text);

/* Reads a string of the input. It is null if that is missing, null or empty. */
bool take_string(struct hearing *hearing, const char *name, const char **text);

/* The same for the tool's own member, under either of its names. */
bool take_subject(struct hearing *hearing, const char **text);

/* The same, but it must be there. */
bool need_subject(struct hearing *hearing, const char **text);

void add_once(struct arena *arena, struct strs *paths, const char *path);

/* Returns each absolute path that the harness may open when it is given this one. */
struct strs readings_of(const struct hearing *hearing, const char *written);

bool may_read(struct hearing *hearing, const char *written);
bool may_fetch(struct hearing *hearing, struct str url);

/* Applies the user's own rules for commands, which the harness tries only on the rewritten one. */
bool passes_own_rules(struct hearing *hearing, struct str command);

/* One for each kind of tool. */
bool hear_shell(struct hearing *hearing);
bool hear_read(struct hearing *hearing);
bool hear_write(struct hearing *hearing);
bool hear_replace(struct hearing *hearing);
bool hear_patch(struct hearing *hearing);
bool hear_list(struct hearing *hearing);
bool hear_glob(struct hearing *hearing);
bool hear_grep(struct hearing *hearing);
bool hear_plain_grep(struct hearing *hearing);
bool hear_read_many(struct hearing *hearing);
bool hear_fetch(struct hearing *hearing);
bool hear_prompted_fetch(struct hearing *hearing);

#endif
