/* From the lines of [fs] to grants. */
#include "runtime/plan/lines.h"

#include "runtime/order/match.h"

static const struct error *refuse_line(const struct line *line, int64_t error)
{
    return refusal(FAIL_START, "cannot use '%s' in [fs]: %s%s", line->label, os_error_text(error),
                   is_missing(error) ? "; create it, or put '-' before it if it is optional" : "");
}

/* One look-up shows this, where finding the real form takes one for each component. */
static bool meets_no_link(const char *path)
{
    os_handle file = os_find_exactly(path);
    if (file > 0)
        os_close(file);
    return file >= 0 || is_missing(file);
}

const char *real_if_made(const char *path, struct strings *links, bool is_plain)
{
    const char *real, *start = path;
    if (!find_step_up(path) && (is_plain || meets_no_link(path)))
        return path_normal(path, STEPS_TAKEN);
    while (os_real_path(start, &real, links) < 0) {
        const char *parent = path_parent(start);
        if (strcmp(parent, start) == 0)
            return path;
        start = parent;
    }
    const char *rest = path + strlen(start);
    return path_normal(path_join(real, rest + path_is_separator(*rest)), STEPS_TAKEN);
}

/* Presets have many lines in a row for one path: patterns in one directory, and a name that is
 * given both from the working directory and from the repository's top. */
static const struct grant *just_found(const struct plan *plan, const struct line *line)
{
    const struct grant *last = plan->grants.last;
    return last && strcmp(last->path, line->path) == 0 ? last : NULL;
}

static bool repeats_missing_line(const struct plan *plan, const struct line *line)
{
    const struct grant *last = just_found(plan, line);
    return last && last->is_missing && last->written && !last->links.count &&
           last->kind == line->kind && line->is_optional && !line->pattern;
}

/* A carve-out holds by name, so it needs no file. */
static void add_name(struct plan *plan, const struct line *line, bool is_plain)
{
    struct grant grant = {.kind = line->kind,
                          .label = line->label,
                          .written = line->written,
                          .is_missing = !line->pattern,
                          .is_optional = line->is_optional,
                          .pattern = line->pattern};
    grant.path = real_if_made(line->path, &grant.links, is_plain);
    add_grant(&plan->grants, &grant);
}

/* Without its `-` a missing carve-out is taken for a slip, which would leave the real file open. */
static const struct error *add_missing_line(struct plan *plan, const struct line *line,
                                            int64_t error, bool is_plain)
{
    if (line->kind == PATH_HIDDEN || line->kind == PATH_READ_ONLY)
        add_name(plan, line, is_plain);
    return line->is_optional ? NULL : refuse_line(line, error);
}

/* Presets name files in the home directory, which may be closed to the caller. Passing over a
 * `readable` line takes no protection away, and the program could not have reached the path. */
static bool is_out_of_reach(const struct line *line, int64_t error)
{
    return line->is_optional && line->kind == PATH_READABLE && os_fault(error) == FAULT_DENIED;
}

/* An optional read_only line is mostly meant to take away. Through a link that a run may have made
 * it grants nothing, and only keeps that link in place. */
static bool only_keeps_link(const struct plan *plan, const struct grant *grant)
{
    return grant->kind == PATH_READ_ONLY && grant->is_optional &&
           plantable_link(plan, &grant->links) &&
           !path_map_ask(&plan->grants.map, grant->path).write_grant;
}

const struct error *add_line(struct plan *plan, const struct line *line)
{
    struct grant grant = {.kind = line->kind,
                          .label = line->label,
                          .written = line->written,
                          .is_optional = line->is_optional};
    if (line->kind == PATH_HIDDEN || line->kind == PATH_READ_ONLY)
        TRY(keep_passed_directories(plan, line->path));
    bool is_scratch = is_in_scratch(&plan->anchors, line->path); /* which is empty yet */
    if (line->pattern || (is_scratch && line->kind == PATH_HIDDEN))
        add_name(plan, line, just_found(plan, line));
    if (line->pattern || is_scratch || repeats_missing_line(plan, line))
        return NULL;
    int64_t result = locate_grant(&grant, line->path);
    if (is_missing(result))
        return add_missing_line(plan, line, result, !grant.links.count);
    if (result < 0)
        return is_out_of_reach(line, result) ? NULL : refuse_line(line, result);
    grant.is_no_directory = table_holds(&plan->order->files, line->path, strlen(line->path));
    if (only_keeps_link(plan, &grant)) {
        grant.is_missing = true;
        if (grant.handle)
            os_close(grant.handle);
        grant.handle = 0;
    }
    mark_changeable(plan, add_grant(&plan->grants, &grant));
    return NULL;
}

const struct error *add_restriction(struct plan *plan, struct line line)
{
    line.is_optional = true;
    if (line.kind == PATH_HIDDEN || may_change(&plan->grants, real_if_made(line.path, NULL, false)))
        return add_line(plan, &line);
    add_name(plan, &line, false);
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

static struct line read_line(enum path_rule_kind kind, const char *written)
{
    bool is_optional = *written == '-';
    return (struct line){.kind = kind,
                         .written = written,
                         .label = written + is_optional,
                         .is_optional = is_optional};
}

static const char *text_of_path(const struct line *line)
{
    return line->pattern ? line->pattern->directory : line->label;
}

/* The lines with {prefix} wait for the program. */
enum phase { BEFORE_PROGRAM, AFTER_PROGRAM };

static const struct error *add_prefix_entry(struct plan *plan, struct line line, const char *rest)
{
    if (!plan->prefixes.count)
        plan->prefixes = program_prefixes(plan);
    line.is_optional = true;
    for (size_t i = 0; i < plan->prefixes.count; i++) {
        line.path = formatted("%s%s", plan->prefixes.items[i], rest);
        line.label = line.pattern ? line.label : line.path;
        TRY(add_line(plan, &line));
    }
    return NULL;
}

static const struct error *add_entry(struct plan *plan, enum phase phase, struct line line)
{
    const char *rest = after_prefix(text_of_path(&line), "{prefix}");
    if (phase == AFTER_PROGRAM)
        return rest ? add_prefix_entry(plan, line, rest) : NULL;
    if (rest || is_idle(plan, &line))
        return NULL;
    if (has_placeholder(text_of_path(&line)))
        return add_placeholder_line(plan, line, text_of_path(&line));
    TRY(program_path(&plan->anchors, text_of_path(&line), &line.path));
    return add_line(plan, &line);
}

static const struct error *add_entries(struct plan *plan, enum phase phase,
                                       enum path_rule_kind kind, const struct list *list)
{
    FOR_EACH (written, *list)
        TRY(add_entry(plan, phase, read_line(kind, written)));
    return NULL;
}

static const struct error *add_patterns(struct plan *plan, enum phase phase)
{
    const struct path_patterns *patterns = &plan->order->path_patterns;
    for (uint32_t i = 0; i < patterns->count; i++) {
        const struct path_pattern *pattern = &patterns->items[i];
        struct line line =
            read_line(pattern->hides ? PATH_HIDDEN : PATH_READ_ONLY, pattern->written);
        line.pattern = pattern;
        TRY(add_entry(plan, phase, line));
    }
    return NULL;
}

/* A path that is merely missing holds nothing of an earlier run. */
void add_write_grants(struct plan *plan)
{
    FOR_EACH (written, plan->order->read_write) {
        struct line line = read_line(PATH_WRITABLE, written);
        const struct error *error = add_entry(plan, BEFORE_PROGRAM, line);
        struct os_status status;
        const char *path;
        if (!error)
            continue;
        if (has_placeholder(line.label) || program_path(&plan->anchors, line.label, &path) ||
            !is_missing(os_status(OS_HERE, path, true, &status)))
            plan->grants.has_unknown_writes = true;
        if (!plan->grants.deferred)
            plan->grants.deferred = error;
    }
}

/* A tmpfs comes first: beneath one, a missing read_only path takes nothing away. */
const struct error *add_covers(struct plan *plan)
{
    TRY(add_entries(plan, BEFORE_PROGRAM, PATH_TMPFS, &plan->order->tmpfs));
    TRY(add_entries(plan, BEFORE_PROGRAM, PATH_READ_ONLY, &plan->order->read_only));
    TRY(add_entries(plan, BEFORE_PROGRAM, PATH_HIDDEN, &plan->order->hide));
    return add_patterns(plan, BEFORE_PROGRAM);
}

static const struct error *add_prefix_lines(struct plan *plan)
{
    const struct order *order = plan->order;
    TRY(add_entries(plan, AFTER_PROGRAM, PATH_READABLE, &order->readable));
    TRY(add_entries(plan, AFTER_PROGRAM, PATH_READ_ONLY, &order->read_only));
    TRY(add_entries(plan, AFTER_PROGRAM, PATH_SOCKET, &order->sockets));
    return add_patterns(plan, AFTER_PROGRAM);
}

const struct error *add_other_lines(struct plan *plan)
{
    TRY(add_entries(plan, BEFORE_PROGRAM, PATH_READABLE, &plan->order->readable));
    TRY(add_entries(plan, BEFORE_PROGRAM, PATH_SOCKET, &plan->order->sockets));
    if (plan->program.real)
        TRY(add_prefix_lines(plan));
    TRY(refuse_accidental_home(plan));
    return refuse_idle_patterns(plan);
}
