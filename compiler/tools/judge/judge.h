/* Could a run from here do this? The answers come from the plan's path map and the order's host
 * rules. Nothing is started, changed or looked up in DNS. */
#ifndef POSTERN_JUDGE_JUDGE_H
#define POSTERN_JUDGE_JUDGE_H

#include "compiler/base/buffer.h"
#include "compiler/lower/target.h"
#include "runtime/plan/plan.h"

struct judge {
    struct arena *arena;
    const struct policy *policy;
    struct plan plan;
    /* Why a launch from here would be refused, or null. With one, every verdict is no. */
    const struct error *refusal;
    /* Set it if the question is about the run itself. Otherwise another process is to act on the
     * answer, so what depends on who does it, as /proc/self and /dev/stdout do, is refused. */
    bool is_about_run;

    uint32_t unenforced; /* guarantees that a rehearsal has found lacking, and the policy excuses */
    struct grants grants; /* the plan's, less what those would have taken away */
};

/* Each text is one line, safe on a terminal. */
struct verdict {
    bool could;
    const char *subject; /* the real path, or HOST:PORT as a policy would spell it */
    const char *reason;  /* such as "it is hidden by `hide = .env` (agent.policy:12)" */
    const char *remedy;  /* the line that would allow it, such as "[fs] readable = /etc"; or null */
};

/* Returns the host's target, less the work that only a launch needs, such as its seccomp program.
 * An order that was lowered for it can be judged, but not launched. Null if there is no target. */
const struct target *judging_target(void);

/* Plans a launch from the current directory, with no rehearsal. A call with no arguments stands for
 * any call. The policy, the order and the call must outlast the judge. */
void begin_judging(struct judge *judge, struct arena *arena, const struct policy *policy,
                   const struct order *order, const struct call *call);

/* Rehearses that launch in a child, as `check` does, so that the verdicts also heed what only the
 * attempt shows of this host. The order must be fit to launch. */
void rehearse_judged_launch(struct judge *judge);

/* These are about the host's file at a path, never a private one that the run has in its place. A
 * relative path starts at the current directory, and `~` is the caller's HOME. Reading a directory
 * is listing it. A missing file is judged as if it were there, and writing one includes making its
 * missing parents. */
struct verdict judge_read(const struct judge *judge, const char *path);
struct verdict judge_write(const struct judge *judge, const char *path);

/* For TCP. `name` may be an address, with or without brackets, as a user or a URL has it. */
struct verdict judge_connect(const struct judge *judge, const char *name, uint16_t port);

/* The same for HOST, HOST:PORT or SCHEME://HOST[:PORT]. The port is 443 unless one of those gives
 * it. Returns false if the text is none of these. */
bool judge_endpoint(const struct judge *judge, const char *text, struct verdict *verdict);

/* What a tool does beneath a directory. */
enum search_flags {
    SEARCH_ONE_LEVEL = 1 << 0,    /* it does not descend */
    SEARCH_NAMES_ONLY = 1 << 1,   /* it opens no file; a run sees a hidden file's name too */
    SEARCH_FOLLOWS_LINKS = 1 << 2 /* otherwise it neither reads nor enters a link that it finds */
};

/* Something that exists beneath a searched directory, and that a run could not read. */
struct withheld {
    const char *path;   /* from that directory, in raw bytes */
    bool is_directory;  /* then so is all beneath it, which is not listed */
    const char *reason; /* as in a verdict */
};

struct search {
    /* Yes only if the directory could be listed, `withheld` is empty, and that is known in full. */
    struct verdict verdict;
    /* Whether the directory could be listed and `withheld` is all, so that leaving those out makes
     * the search safe. False past the limits of the walk. */
    bool is_complete;
    struct {
        ARRAY_OF(struct withheld);
    } withheld;
};

/* Walks only where a rule can take something away. A path that is no directory is judged as read.
 */
struct search judge_search(const struct judge *judge, const char *path, unsigned flags);

#endif
