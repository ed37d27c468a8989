/* From the lines of [fs] to grants. */
#include "runtime/plan/resolving.h"

struct line {
    enum path_rule_kind kind;
    const char *written; /* with its `-` */
    const char *label;
    const char *path; /* absolute */
    bool is_optional;
};

static const struct error *refuse_line(const struct line *line, int64_t error)
{
    return refusal(FAIL_START, "cannot use '%s' in [fs]: %s%s", line->label, os_error_text(error),
                   is_missing(error) ? "; create it, or put '-' before it if it is optional" : "");
}

/* Returns the real form that a missing path would have if whatever is in its way were a directory.
 */
static const char *real_if_made(const char *path, struct strings *links)
{
    const char *real, *start = path;
    while (os_real_path(start, &real, links) < 0) {
        const char *parent = path_parent(start);
        if (strcmp(parent, start) == 0)
            return path;
        start = parent;
    }
    const char *rest = path + strlen(start);
    return path_normal(path_join(real, rest + path_is_separator(*rest)), STEPS_TAKEN);
}

/* Judges a line whose path does not exist. */
static const struct error *do_without_line(struct plan *plan, const struct line *line,
                                           int64_t error)
{
    struct grants *grants = &plan->grants;
    struct strings on_the_way = {0};
    if (line->kind == PATH_HIDDEN)
        path_set_add(&grants->hidden_if_made, real_if_made(line->path, NULL));
    if (line->kind == PATH_READ_ONLY) {
        const char *real = real_if_made(line->path, &on_the_way);
        path_set_add(&grants->read_only_if_made, real);
        strings_add(&on_the_way, real);
    }
    for (size_t i = 0; i < on_the_way.count; i++)
        if (path_map_ask(&grants->map, on_the_way.items[i]).write_grant)
            return refusal(FAIL_START,
                           "read_only '%s' lies beneath a write grant, so it must exist: the "
                           "program could create it",
                           line->label);
    return line->is_optional ? NULL : refuse_line(line, error);
}

/* Presets name files in the home directory, which may be closed to the caller. Passing over a
 * `readable` line takes no protection away, and the program could not have reached the path. */
static bool is_out_of_reach(const struct line *line, int64_t error)
{
    return line->is_optional && line->kind == PATH_READABLE && os_fault(error) == FAULT_DENIED;
}

static const struct error *add_line(struct plan *plan, const struct line *line)
{
    struct grant grant = {.kind = line->kind, .label = line->label, .written = line->written};
    if (is_in_scratch(&plan->anchors, line->path))
        return NULL; /* it is empty yet, and wholly the program's */
    int64_t result = locate_grant(&grant, line->path);
    if (is_missing(result))
        return do_without_line(plan, line, result);
    if (result < 0)
        return is_out_of_reach(line, result) ? NULL : refuse_line(line, result);
    add_grant(&plan->grants, &grant);
    return NULL;
}

/* Two optional lines of the presets depend on the caller. Files in the home directory do not make
 * one necessary, and /dev/tty must not open a terminal that the caller has kept from the program.
 */
static bool is_idle(struct plan *plan, const struct line *line)
{
    if (!line->is_optional)
        return false;
    if (line->kind == PATH_READABLE && *line->label == '~')
        return !plan->anchors.home;
    if (strcmp(line->label, "/dev/tty") != 0)
        return false;
    return plan->grants.withholds_terminal = os_has_unused_terminal();
}

static const char *after_prefix_word(const char *written)
{
    return after_prefix(written + (*written == '-'), "{prefix}");
}

static const struct error *add_entry(struct plan *plan, enum path_rule_kind kind,
                                     const char *written)
{
    struct line line = {.kind = kind, .written = written, .is_optional = *written == '-'};
    line.label = written + line.is_optional;
    if (is_idle(plan, &line))
        return NULL;
    TRY(program_path(&plan->anchors, line.label, &line.path));
    return add_line(plan, &line);
}

/* Leaves out the lines with {prefix}, which wait for the program. */
static const struct error *add_entries(struct plan *plan, enum path_rule_kind kind,
                                       const struct list *list)
{
    FOR_EACH (written, *list)
        if (!after_prefix_word(written))
            TRY(add_entry(plan, kind, written));
    return NULL;
}

static const struct error *add_prefix_entries(struct plan *plan, enum path_rule_kind kind,
                                              const struct list *list)
{
    struct strings prefixes = {0};
    bool found_prefixes = false;
    FOR_EACH (written, *list) {
        const char *rest = after_prefix_word(written);
        if (rest && !found_prefixes)
            prefixes = program_prefixes(plan);
        found_prefixes |= rest != NULL;
        for (size_t i = 0; rest && i < prefixes.count; i++) {
            const char *path = formatted("%s%s", prefixes.items[i], rest);
            TRY(add_line(plan, &(struct line){kind, written, path, path, true}));
        }
    }
    return NULL;
}

/* A path that is merely missing holds nothing of an earlier run. */
void add_write_grants(struct plan *plan)
{
    FOR_EACH (written, plan->order->read_write) {
        const struct error *error = add_entry(plan, PATH_WRITABLE, written);
        struct os_status status;
        const char *path;
        if (!error)
            continue;
        if (program_path(&plan->anchors, written + (*written == '-'), &path) ||
            !is_missing(os_status(OS_HERE, path, true, &status)))
            plan->grants.has_unknown_writes = true;
        if (!plan->grants.deferred)
            plan->grants.deferred = error;
    }
}

const struct error *add_covers(struct plan *plan)
{
    TRY(add_entries(plan, PATH_READ_ONLY, &plan->order->read_only));
    TRY(add_entries(plan, PATH_HIDDEN, &plan->order->hide));
    return add_entries(plan, PATH_TMPFS, &plan->order->tmpfs);
}

const struct error *add_other_lines(struct plan *plan)
{
    const struct order *order = plan->order;
    TRY(add_entries(plan, PATH_READABLE, &order->readable));
    TRY(add_entries(plan, PATH_SOCKET, &order->sockets));
    if (!plan->program.real)
        return NULL;
    TRY(add_prefix_entries(plan, PATH_READABLE, &order->readable));
    TRY(add_prefix_entries(plan, PATH_READ_ONLY, &order->read_only));
    return add_prefix_entries(plan, PATH_SOCKET, &order->sockets);
}
