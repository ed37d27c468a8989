/* What the files of the judge share. */
#ifndef POSTERN_JUDGE_JUDGING_H
#define POSTERN_JUDGE_JUDGING_H

#include "compiler/tools/judge/judge.h"
#include "compiler/tools/judge/lines.h"
#include "compiler/tools/judge/platform.h"

/* These return a verdict with no subject yet. Each %s must be safe on a terminal. */
PRINTF_LIKE(2) struct verdict allowed(const struct judge *judge, const char *format, ...);
PRINTF_LIKE(2) struct verdict denied(const struct judge *judge, const char *format, ...);

/* The verdict on everything, once there is a refusal. */
struct verdict denied_with_launch(const struct judge *judge);

/* The verdict on what a guarantee would have kept from the run. */
struct verdict allowed_without(const struct judge *judge, enum guarantee guarantee);

const char *shown(const struct judge *judge, const char *text);

/* Whether only owners and modes bound what a run does to files. */
static inline bool has_free_files(const struct judge *judge)
{
    return !judge->plan.order->confined || judge->unenforced & GUARANTEE_FILES;
}

/* How a path leads to a file. */
struct way {
    const char *asked;    /* absolute */
    const char *real;     /* or null */
    struct strings links; /* that it follows */
    struct strings left;  /* directories that it leaves by `..` */
    const char *existing; /* `real`, or the nearest directory above it that exists */
    bool exists, is_directory;
    bool starts_inside; /* it is relative, and the program starts where it does */
};

/* Fills in `way`; returns a yes if the path leads anywhere. */
struct verdict find_way(const struct judge *judge, const char *path, struct way *way);

/* Whether a run could pass the links and directories of a way. */
struct verdict judge_way(const struct judge *judge, const struct way *way, bool writes);

/* Whether a way ends in a stream that the program inherits, and may open again so. */
bool ends_in_stream(const struct judge *judge, const struct way *way, bool writes);

/* What the policy says about a real path. */
struct verdict judge_place(const struct judge *judge, const char *real, bool writes);

/* As judge_read and judge_write, and also fills in `way`. */
struct verdict judge_path(const struct judge *judge, const char *path, bool writes,
                          struct way *way);

#endif
