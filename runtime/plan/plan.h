/* The plan of a launch: all that it is going to do, worked out from the order, the call and the
 * host. Making one changes nothing. Launching, `check`, `why` and `lock` all read it. */
#ifndef POSTERN_PLAN_H
#define POSTERN_PLAN_H

#include "runtime/admit/admit.h"
#include "runtime/plan/grants.h"
#include "runtime/plan/means.h"
#include "runtime/plan/repository.h"

#define RECEIPT_VARIABLE "POSTERN_RECEIPT"
#define STANDARD_PATH "/usr/local/bin:/usr/bin:/bin"

struct program {
    const char *choice; /* that led to it, or null */
    const char *path;   /* absolute, as found */
    const char *real;   /* with links resolved */
    struct strings links;
    const char *sha256; /* once its pin has been checked */
};

/* The files that the launcher itself writes. Each is absolute, or null. Until they are known to be
 * safe this is zero, which sends the receipt to standard error and writes nothing else. */
struct record_paths {
    enum receipt_to to;
    const char *receipt;
    const char *real_receipt;      /* in a confined policy */
    const char *receipt_directory; /* real; set if the program can write there */
    bool receipt_has_rule;         /* a grant or a cover names the file, so there must be one */
    const char *log, *lock;
};

/* A plan that was refused holds what was known by then, for the receipt. */
struct plan {
    const struct order *order;
    const struct call *call;
    struct anchors anchors;
    struct record_paths records;
    struct admission admission;
    struct argument_file *argument_files;
    struct program program;
    struct strings prefixes;             /* what {prefix} stands for, once a line has asked */
    const struct repository *repository; /* likewise for {git} and {repository}; or null */
    bool has_sought_repository;
    struct identity user;
    struct strings environment;
    struct grants grants; /* empty in a gate */

    struct host_survey host;
    uint32_t traits;
    struct choice choice;
    const char *scratch;   /* that of exec.scratch, or one that stands in for /tmp; or null */
    bool scratch_in_tmpfs; /* the platform makes it, and it vanishes by itself */
};

/* What a confined policy adds. */
struct grant_part {
    /* Resolves the lines that decide what a run can change, and checks the records against them. */
    const struct error *(*guard_records)(struct plan *plan, struct record_paths *records);
    /* Resolves and checks all the other grants, once the program and its environment are known. */
    const struct error *(*resolve)(struct plan *plan);
    /* Sets `scratch` and `scratch_in_tmpfs` to suit the means that were chosen. */
    void (*place_scratch)(struct plan *plan);
    struct grant *(*add)(struct grants *grants, const struct grant *grant);
};

/* Admits the call and resolves all else. */
const struct error *make_plan(const struct order *order, const struct call *call,
                              struct plan *plan);

/* The same, but only as far as finding the program. `choice` is null if the order has none. */
const struct error *plan_program(const struct order *order, const struct call *call,
                                 const char *choice, struct plan *plan);

/* The same for no call in particular: the [fs] lines, and the means. `program` is the absolute path
 * that {prefix} goes by, or null. A line that is refused does not stop the others; returns the
 * first refusal. */
const struct error *preview_plan(const struct order *order, const struct call *call,
                                 const char *program, struct plan *plan);

/* Makes the plan of a launch that is refused before anything is looked at. */
void make_empty_plan(const struct order *order, const struct call *call, struct plan *plan);

/* Returns the first executable `name` in the directories of a PATH value, or null. */
const char *search_path(const struct call *call, const char *directories, const char *name);

/* Returns what the program's env would run by this name, or null. */
const char *program_of_env(const struct plan *plan, const char *name);

/* Hashes the program, and checks it against exec.sha256 and the lock's pin. */
const struct error *check_pin(const struct order *order, struct program *program);

/* Returns the digest that a lock's pin has for a choice, or for a program with none; or null. */
const char *digest_in_pin(const char *pin, const char *choice);

/* Chooses the means again, because the host has turned out to lack these facilities. */
const struct error *do_without(struct plan *plan, uint32_t facilities, const char *cause,
                               const char *cure);

/* Returns the existing paths that carve-outs depend on: their own, and links on the way. */
struct strings list_covered_names(struct plan *plan);

/* Closes the handles that the plan's grants still hold. */
void release_plan(struct plan *plan);

#endif
