/* Reading and writing: the way to a file, what the policy says there, and then its modes. */
#include "compiler/tools/judge/judging.h"

#include <string.h>

/* Returns the line of a rule, quoted; or what else has made it. */
static const char *quote_rule(const struct judge *judge, const struct path_rule *rule)
{
    const struct grant *grant = rule->line;
    const struct value *line = line_of_grant(judge->policy, grant);
    if (line)
        return quote_line(judge->arena, line);
    if (!grant->path)
        return grant->label;
    if (grant->own)
        return "the launch, since it says what a run may do";
    for (const struct file_request *request = judge->plan.admission.requests; request;
         request = request->next)
        if (strcmp(request->path, grant->path) == 0)
            return arena_printf(judge->arena, "the argument '%s'", shown(judge, grant->label));
    return grant->kind == PATH_WRITABLE ? "the launch, as the jobserver of make"
                                        : "the launch, which needs it to start the program";
}

static bool hides_processes(const struct plan *plan)
{
    return plan->choice.needed & ~plan->choice.lacking & GUARANTEE_PROCESSES;
}

/* Returns why a path in /proc is out of a run's reach whatever grants it, or null. */
static const char *obstacle_in_process(const struct judge *judge, const char *real, bool writes)
{
    bool is_own = false;
    const char *rest = within_process(real, &is_own);
    if (!rest)
        return NULL;
    if (is_own && has_free_files(judge))
        return NULL;
    if (is_own)
        return judge->is_about_run
                   ? NULL
                   : "it belongs to whichever process opens it, and a run would get its own";
    if (hides_processes(&judge->plan))
        return "it belongs to another process, and those are hidden from a run";
    return has_free_files(judge) || (!writes && is_shown_of_others(rest))
               ? NULL
               : "it belongs to another process, which a run cannot look into";
}

static struct verdict judge_answer(const struct judge *judge, struct path_answer answer,
                                   bool writes)
{
    if (!answer.rule)
        return denied(judge, "no line grants it");
    const char *rule = quote_rule(judge, answer.rule);
    if (is_decided_by(answer, PATH_HIDDEN))
        return denied(judge, "it is hidden by %s", rule);
    if (is_decided_by(answer, PATH_TMPFS))
        return denied(judge, "a run has private files there, and never the host's, by %s", rule);
    if (!writes || answer.access == MAY_WRITE)
        return allowed(judge, "it is granted by %s", rule);
    return is_carved_out(answer) ? denied(judge, "it is kept read-only by %s", rule)
                                 : denied(judge, "it is granted only for reading, by %s", rule);
}

struct verdict judge_place(const struct judge *judge, const char *real, bool writes)
{
    const char *obstacle = obstacle_in_process(judge, real, writes);
    if (obstacle)
        return denied(judge, "%s", obstacle);
    if (!judge->plan.order->confined)
        return allowed(judge, "the policy is a gate, which confines no files");
    if (has_free_files(judge))
        return allowed_without(judge, GUARANTEE_FILES);
    struct path_answer answer = ask_about(real);
    bool is_own = false;
    if (!is_decided_by(answer, PATH_HIDDEN) && is_private_place(&judge->plan, real))
        return denied(judge, "a run has shared memory and terminals of its own, never the host's");
    struct verdict verdict = judge_answer(judge, answer, writes);
    if (verdict.could && within_process(real, &is_own) && is_own)
        return allowed(judge, "a run has its own, and %s", verdict.reason);
    return verdict;
}

static bool is_on_way_to(const struct grant *grant, const char *path)
{
    for (size_t i = 0; i < grant->links.count; i++)
        if (path_within(grant->links.items[i], path))
            return true;
    return path_within(grant->path, path);
}

static struct verdict denied_as_parent(const struct judge *judge, const char *path)
{
    struct path_rule plain = {0};
    for (const struct grant *grant = judge->grants.first; grant && !plain.line; grant = grant->next)
        if (grant->kind <= PATH_READ_ONLY && is_on_way_to(grant, path))
            plain.line = grant;
    const struct path_rule *rule =
        plain.line ? &plain : pattern_with_parent(&judge->grants.map, path);
    return denied(judge, "the name '%s' is kept for a directory by %s", shown(judge, path),
                  rule ? quote_rule(judge, rule) : "a carve-out");
}

/* The launcher itself makes the file of a {write} word. */
static bool is_made_by_launch(const char *real)
{
    const struct path_rule *rule = ask_about(real).rule;
    return rule && ((const struct grant *)rule->line)->is_to_be_made &&
           strcmp(rule->path, real) == 0;
}

/* Whatever is done to a second name of one of the policy's own files is undone. */
static struct verdict judge_other_names(const struct judge *judge, const char *real)
{
    struct os_status status;
    bool has_others = os_status(OS_HERE, real, false, &status) >= 0 && status.has_other_names;
    for (const struct grant *grant = judge->grants.first; has_others && grant; grant = grant->next)
        if (grant->own == OWN_FILE && !grant->is_missing && is_same_file(&grant->found, &status))
            return denied(judge, "it is a hard link to '%s', which says what a run may do",
                          shown(judge, grant->path));
    return (struct verdict){.could = true};
}

/* What it takes to write, beyond the right to the path itself. */
static struct verdict judge_change(const struct judge *judge, const struct way *way)
{
    const struct plan *plan = &judge->plan;
    bool wants_directory = way->is_directory || !*path_name(way->asked);
    if (!wants_directory && keeps_name(plan, way->real))
        return denied_as_parent(judge, way->real);
    if (way->is_directory) /* only a wildcard matches this name */
        return judge_place(judge, path_join(way->real, "\1\1\1\1\1\1\1\1"), true);
    if (way->exists)
        return judge_other_names(judge, way->real);
    for (const char *path = way->real; strcmp(path, way->existing) != 0;) {
        if ((wants_directory || path != way->real) && keeps_directory_name(plan, path))
            return denied_as_parent(judge, path);
        path = path_parent(path);
        struct verdict verdict = judge_place(judge, path, true);
        if (!verdict.could)
            return denied(judge, "it would be made in '%s', and %s", shown(judge, path),
                          verdict.reason);
    }
    return (struct verdict){.could = true};
}

/* A relative path spares its user the directories above the one in which it starts. */
static int64_t check_as_program(const struct judge *judge, const struct way *way, const char *path,
                                unsigned uses)
{
    const char *start = judge->plan.anchors.cwd;
    if (way->starts_inside && !way->links.count && !way->left.count && path_within(path, start))
        path = formatted("./%s", path + strlen(start));
    return check_permission(&judge->plan.user, path, uses);
}

static int64_t check_modes(const struct judge *judge, const struct way *way, bool writes)
{
    int64_t result = 0;
    for (size_t i = 0; result >= 0 && i < way->links.count; i++)
        result = check_as_program(judge, way, path_parent(way->links.items[i]), TO_ENTER);
    for (size_t i = 0; result >= 0 && i < way->left.count; i++)
        result = check_as_program(judge, way, way->left.items[i], TO_ENTER);
    bool enters = !way->exists || (way->is_directory && writes);
    unsigned uses = (writes ? TO_WRITE : way->exists ? TO_READ : 0U) | (enters ? TO_ENTER : 0U);
    return result < 0 ? result : check_as_program(judge, way, way->existing, uses);
}

/* No remedy undoes a protection: only the policy's author may think of that. */
static const char *remedy_for(const struct judge *judge, const struct way *way, bool writes)
{
    struct path_answer answer = ask_about(way->real);
    bool is_own = false, takes_directory = writes && !way->exists;
    const char *path = takes_directory ? way->existing : way->real;
    if (is_decided_by(answer, PATH_HIDDEN) || is_carved_out(answer) ||
        within_process(way->real, &is_own) || strcmp(path, "/") == 0 ||
        (writes && pattern_protecting(&judge->grants.map, way->real)))
        return NULL;
    struct path_answer there = ask_about(path);
    if (there.rule && there.rule->kind != PATH_READABLE && strcmp(there.rule->path, path) == 0)
        return NULL; /* that line would still decide */
    return spell_addition(judge->arena, "fs", writes ? "read_write" : "readable",
                          way->exists || writes ? path : formatted("-%s", path));
}

static struct verdict judge_by_policy(const struct judge *judge, const struct way *way, bool writes)
{
    struct verdict verdict = judge_place(judge, way->real, writes);
    if (has_free_files(judge))
        return verdict;
    struct verdict passage = judge_way(judge, way, writes);
    if (!passage.could && (verdict.could || !way->exists))
        return passage;
    if (!verdict.could) {
        verdict.remedy = remedy_for(judge, way, writes);
        return verdict;
    }
    if (is_barred_device(&judge->plan, way->real))
        return denied(judge, "without Landlock a device needs a line of its own");
    struct verdict change =
        writes && !is_made_by_launch(way->real) ? judge_change(judge, way) : verdict;
    return change.could ? verdict : change;
}

static struct verdict judge_stream(const struct judge *judge, const struct way *way, bool writes)
{
    struct path_answer answer = ask_about(way->real);
    if (is_decided_by(answer, PATH_HIDDEN) || (writes && is_carved_out(answer)))
        return judge_place(judge, way->real, writes);
    struct verdict verdict = allowed(judge, "it is a stream that the run inherits");
    struct verdict passage = has_free_files(judge) ? verdict : judge_way(judge, way, writes);
    return passage.could ? verdict : passage;
}

static struct verdict judge_file(const struct judge *judge, const struct way *way, bool writes)
{
    if (ends_in_stream(judge, way, writes))
        return judge_stream(judge, way, writes);
    struct verdict verdict = judge_by_policy(judge, way, writes);
    if (!verdict.could || is_made_by_launch(way->real))
        return verdict;
    if (!way->exists && path_within(way->real, "/proc"))
        return denied(judge, "there is no such file, and none can be made there");
    int64_t result = check_modes(judge, way, writes);
    return result >= 0 ? verdict
                       : denied(judge, "the policy allows it, but the system does not: %s",
                                os_error_text(result));
}

struct verdict judge_path(const struct judge *judge, const char *path, bool writes, struct way *way)
{
    struct verdict verdict;
    *way = (struct way){0};
    if (judge->refusal)
        verdict = denied_with_launch(judge);
    else if ((verdict = find_way(judge, path, way)).could)
        verdict = judge_file(judge, way, writes);
    verdict.subject =
        shown(judge, way->real && !path_within(way->real, "/proc") ? way->real : path);
    return verdict;
}

struct verdict judge_read(const struct judge *judge, const char *path)
{
    return judge_path(judge, path, false, &(struct way){0});
}

struct verdict judge_write(const struct judge *judge, const char *path)
{
    return judge_path(judge, path, true, &(struct way){0});
}
