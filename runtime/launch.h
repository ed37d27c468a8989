/* The state of one launch, and the stages that every launch has. order.h declares the others. */
#ifndef POSTERN_LAUNCH_H
#define POSTERN_LAUNCH_H

#include "runtime/base/failure.h"
#include "runtime/base/path.h"
#include "runtime/order/call.h"
#include "runtime/order/match.h"

enum outcome { OUTCOME_REFUSED, OUTCOME_FAILED, OUTCOME_EXITED, OUTCOME_TIMED_OUT };

/* How the run went. Plain data, so that it can be passed between processes. */
struct result {
    enum outcome outcome;
    int signal;        /* that ended the program, or 0 */
    int64_t exit_code; /* if the program exited and `signal` is 0 */
    int64_t cpu_us;
    int64_t max_rss_kb;
    int leftovers_killed;
    uint32_t needed;  /* guarantees */
    uint32_t lacking; /* those of them that were not enforced */
};

/* Whom exec.user makes the program run as. */
struct identity {
    bool differs; /* from the caller; if false the rest means nothing */
    uint32_t uid, gid;
    uint32_t *groups;
    size_t group_count;
};

/* Where the receipt goes. */
struct destination {
    enum receipt_to to;
    const char *path;
    bool is_open;
    os_handle handle; /* a stream, or the directory of `name` */
    const char *name; /* null for a stream */
};

struct grant;
struct grants;
struct path_set;

#define RECEIPT_VARIABLE "POSTERN_RECEIPT"
#define STANDARD_PATH "/usr/local/bin:/usr/bin:/bin"

struct launch {
    const struct order *order;
    const struct call *call;

    struct strings given;     /* the caller's arguments */
    struct strings arguments; /* the program's, from argv[0] on */
    struct strings recorded;  /* the program's after argv[0], redacted */
    struct strings environment;
    struct path_set *under;  /* args.under, once it is resolved */
    struct grant *requested; /* by {read} and {write} words */
    bool has_secret_path;    /* one of those is redacted, so messages must not show real paths */
    bool paths_rewritten;    /* some of `given` are now real paths */

    const char *cwd;          /* null if it has no name */
    const char *workdir;      /* absolute; null to stay in the caller's directory */
    const char *program;      /* absolute, as found */
    const char *real_program; /* with links resolved */
    struct strings program_links;
    const char *program_sha256;
    struct identity user;
    launch_stage *adopt_identity, *set_limits; /* for the child, from os_plan_process; or null */
    struct grants *grants;
    struct numbers kept; /* inherited descriptors above 2 that the program keeps */

    const char *scratch;
    const char *(*expand)(const struct launch *launch, const char *text); /* {scratch} */
    bool scratch_in_tmpfs;        /* the platform makes it, and it vanishes by itself */
    launch_stage *remove_scratch; /* set while it exists on the host */
    os_handle scratch_handle;

    struct destination destination;
    const char *log_path;       /* absolute */
    launch_stage *close_grants; /* set by grant_policy */
    bool records_are_guarded;   /* a confined program cannot have redirected them */
    struct text plan_lines;     /* what stages add to the plan of a check */
    const char *run_id;         /* the log's name for this run */
    struct text extras;         /* members that end the receipt, each after a comma */
    struct text receipt;        /* one JSON object, with no newline */
    bool record_lost;           /* turns success into exit 5 */

    struct os_caller caller;
    int64_t started_unix_ms, started_us, ended_us;
    bool concluding; /* the program has ended, or never will start */
    const char *reason;
    struct result result;
};

/* Returns what `~` stands for, or null if that is unset, empty or relative. */
const char *caller_home(const struct launch *launch);

/* Makes a policy's path absolute: expands `~` and {scratch}, and starts a relative path at the
 * caller's directory. Fails if $HOME or that directory is needed and unusable. */
const char *caller_path(const struct launch *launch, const char *path);

/* The same, but a relative path starts at the program's working directory. */
const char *program_path(const struct launch *launch, const char *path);

/* Returns the directory that the program starts in, or null if it has no name. */
const char *program_directory(const struct launch *launch);

const char *expand_scratch(const struct launch *launch, const char *text);

/* Runs a stage, unless it is null. */
void run_stage(launch_stage *stage, struct launch *launch);

/* Whether the program was started. */
bool program_ran(const struct launch *launch);

/* Whether args.allow or args.allow_extra admits an argument. */
bool admitted_literally(const struct order *order, const char *argument);

/* Refuses the caller's arguments unless the order admits them. */
void admit_arguments(struct launch *launch);

/* Ends the launch because the order does not admit the caller's argument at `index`. */
_Noreturn void refuse_argument(const struct launch *launch, size_t index, const char *cause);

/* Returns the argument as it may be shown and recorded. */
const char *redacted(const struct launch *launch, const char *argument);

/* Fills `arguments` and `recorded` with args.fixed and the caller's arguments. */
void compose_arguments(struct launch *launch);

void add_argument(struct launch *launch, const char *argument, const char *as_recorded);

/* Sets `program` and `real_program`. */
void find_program(struct launch *launch);

/* Returns the first executable `name` in the directories of a PATH value, or null. */
const char *search_path(const struct launch *launch, const char *directories, const char *name);

void build_environment(struct launch *launch);

/* Returns the length of the NAME in NAME=VALUE, or 0. */
size_t name_length(const char *variable);

/* Returns the value of a variable in a list that ends with a null, or null. */
const char *find_variable(const char *const *environment, const char *name);
const char *caller_variable(const struct launch *launch, const char *name);

/* Notes that the host cannot give these guarantees, or fails if the order does not excuse that.
 * Those that the launch does not need are ignored. */
void lack_guarantees(struct launch *launch, uint32_t guarantees, const char *cause,
                     const char *cure);

/* Appends the names of a set of guarantees, with commas between. */
void append_guarantees(struct text *text, enum quoting quoting, uint32_t guarantees);

/* Does the launcher's own chores while the program is starting anyway. */
void while_running(struct launch *launch);

/* Prints what a launch would do. */
void print_plan(const struct launch *launch);

/* Fills `receipt`. */
void compose_receipt(struct launch *launch);

/* Appends, as a JSON object, the members of the receipt that are known before the program starts.
 */
void compose_start(struct text *text, struct launch *launch);

/* These append the recorded arguments and the names in the environment, with commas between. */
void append_arguments(struct text *text, enum quoting quoting, const struct launch *launch);
void append_variable_names(struct text *text, const struct launch *launch);

/* Whether JSON can hold this string exactly. */
bool is_utf8(const char *string);

/* Appends a time as a JSON string: RFC 3339, UTC, to the millisecond. */
void append_timestamp(struct text *text, int64_t unix_ms);

/* Sets `destination` and `log_path`, and opens nothing. */
void locate_records(struct launch *launch);

/* Makes sure that the receipt can be written; a check writes nothing to find out. */
void open_receipt(struct launch *launch);
void deliver_receipt(struct launch *launch, bool succeeded);

/* Reports that a record ("receipt", "log") cannot be written. With receipt.required that fails a
 * launch which has yet to start the program, and sets `record_lost` in any other. */
void lose_record(struct launch *launch, const char *record, const char *path, const char *cause);

#endif
