/* The steps of making a plan, which the files in plan/ share. */
#ifndef POSTERN_RESOLVING_H
#define POSTERN_RESOLVING_H

#include "runtime/plan/plan.h"

/* Whether a path of the policy is relative, so that the caller's directory decides where it leads.
 */
bool starts_at_caller(const struct plan *plan, const char *written);

/* Makes absolute the path of a file that the launcher itself writes or hashes, if there is one. */
const struct error *locate_record(const struct plan *plan, const char *key, const char *written,
                                  const char **path);

const struct error *locate_records(const struct plan *plan, struct record_paths *records);

const struct error *find_program(const struct plan *plan, struct program *program);

struct strings build_environment(const struct plan *plan);

/* Grants */

/* Finds what an absolute path leads to, and fills in `path`, `links` and `handle`. */
int64_t locate_grant(struct grant *grant, const char *path);

/* Adds the read_write lines. Their first error is deferred, so that it can be recorded. */
void add_write_grants(struct plan *plan);

/* Adds the lines that take access away: read_only, hide and tmpfs. */
const struct error *add_covers(struct plan *plan);

/* Adds the rest: readable, socket, and the lines with {prefix}, which take the program. */
const struct error *add_other_lines(struct plan *plan);

/* Returns the program's installations, as found and as resolved: what {prefix} stands for. */
struct strings program_prefixes(const struct plan *plan);

/* Grants the program's file, the interpreters that it needs to start, and nothing more. */
const struct error *grant_program(struct plan *plan);

/* Grants the files that {read} and {write} words ask for, and the FIFO of make's jobserver. */
const struct error *grant_requests(struct plan *plan);
void grant_jobserver(struct plan *plan);

/* Whether a hide or read_only line keeps anything from a grant that no other line does. */
bool takes_from_grants(struct plan *plan, const struct grant *line);

/* Refuses a read_only pattern that can lie beneath no write grant, unless it is optional. */
const struct error *refuse_idle_patterns(struct plan *plan);

/* Whether a policy's path, a line, or a read_write line depends on where the launch starts. */
bool is_written_relative(const char *path);
bool is_relative_grant(const struct grant *grant);
bool is_relative_write_grant(const struct grant *grant);

/* Refuses a relative grant that turns out to cover the home directory. */
const struct error *refuse_accidental_home(const struct plan *plan);

/* Keeps the run from putting a link in place of a directory that an absolute path leaves by `..`.
 */
const struct error *keep_passed_directories(struct plan *plan, const char *path);

/* Refuses a carve-out whose file has a second name. */
const struct error *examine_carve_outs(const struct plan *plan);

/* Makes read-only the files that say what the next run may do, where this one could change them. */
const struct error *protect_own_files(struct plan *plan);

/* Adds the traits that depend on the grants, and the guarantee that a carve-out needs. */
void weigh_grants(struct plan *plan);

/* One run must not widen the next. */

/* Enters the grant of a line in `changeable`. */
void mark_changeable(struct plan *plan, const struct grant *grant);

/* A relative write grant was elsewhere for a run that started elsewhere in the repository. */
void mark_work_trees(struct plan *plan);

struct guard {
    const struct plan *plan;
    struct path_map trusted; /* the grants that no run can have redirected */
};

/* Looks at the grants that the plan has so far. */
struct guard begin_guard(const struct plan *plan);

/* Returns a link that lies where a run can change it, or null. */
const char *plantable_link(const struct plan *plan, const struct strings *links);

/* These refuse if an earlier run could have chosen where something leads, unless the program could
 * do as much there anyway. */
const struct error *guard_grant(const struct guard *guard, const struct grant *grant);
const struct error *guard_grants(const struct plan *plan);
const struct error *guard_records(const struct plan *plan, struct record_paths *records);

/* Refuses if a {write} file is the log or the lock. */
const struct error *keep_records_from(const struct plan *plan, const char *file);

#endif
