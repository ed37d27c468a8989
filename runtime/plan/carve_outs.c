/* Which lines are carve-outs, and whether their files are fit to be. */
#include "runtime/order/match.h"
#include "runtime/plan/resolving.h"

static bool is_directory_grant(const struct grant *grant)
{
    struct os_status status;
    return !grant->is_to_be_made &&
           (os_status(OS_HERE, grant->path, false, &status) < 0 || status.kind == KIND_DIRECTORY);
}

static bool would_take(const struct grant *line, enum path_access access)
{
    return access >= (line->kind == PATH_HIDDEN ? MAY_READ : MAY_WRITE);
}

static bool takes_from_above(const struct plan *plan, const struct grant *line)
{
    const struct grants *grants = &plan->grants;
    if (line->kind == PATH_HIDDEN && is_in_scratch(&plan->anchors, line->path))
        return true;
    struct path_answer answer = path_map_ask(&grants->map, line->path);
    if (line->pattern)
        return would_take(line, answer.access);
    if (!answer.rule || answer.rule->line != line)
        return false;
    struct path_answer above = path_map_ask(&grants->map, path_parent(line->path));
    if (line->kind == PATH_HIDDEN)
        return above.access != MAY_NOTHING || above.may_connect;
    return above.access == MAY_WRITE ||
           (answer.rule->beside && answer.rule->beside->kind == PATH_WRITABLE);
}

/* Only the grant is looked at, never the files in it. */
static void mark_lines_over(const struct grants *grants, const struct grant *grant)
{
    struct path_answer answer = path_map_ask(&grants->map, grant->path);
    if (answer.rule && (answer.rule->kind == PATH_HIDDEN || answer.rule->pattern))
        ((struct grant *)answer.rule->line)->takes_from_beneath = true;
    for (const struct path_rule *rule = grants->map.patterns; rule; rule = rule->next) {
        struct grant *line = (struct grant *)rule->line;
        if (!line->takes_from_beneath && would_take(line, answer.access) &&
            may_match_beneath(rule, grant->path))
            line->takes_from_beneath = is_directory_grant(grant);
    }
}

bool takes_from_grants(struct plan *plan, const struct grant *line)
{
    struct grants *grants = &plan->grants;
    if (line->own || (line->kind != PATH_HIDDEN && line->kind != PATH_READ_ONLY))
        return false;
    if (takes_from_above(plan, line))
        return true;
    if (line->kind != PATH_HIDDEN && !line->pattern)
        return false;
    /* One pass over the grants serves all lines. */
    const struct grant *grant = grants->last_marked ? grants->last_marked->next : grants->first;
    for (; grant; grant = grant->next)
        if (gives_access(grant))
            mark_lines_over(grants, grant);
    grants->last_marked = grants->last;
    return line->takes_from_beneath;
}

const struct error *refuse_idle_patterns(struct plan *plan)
{
    const struct grants *grants = &plan->grants;
    for (const struct path_rule *rule = grants->map.patterns; rule; rule = rule->next) {
        const struct grant *line = rule->line;
        if (line->kind == PATH_READ_ONLY && !line->is_optional &&
            !path_map_ask(&grants->map, line->path).write_grant && !takes_from_grants(plan, line) &&
            !has_write_word(&plan->order->forms, &plan->order->options))
            return refusal(FAIL_START,
                           "the read_only pattern '%s' lies beneath no write grant, and a pattern "
                           "grants nothing; name a directory, or put '-' before it",
                           line->label);
    }
    return NULL;
}

static bool carves_out_a_file(const struct grants *grants, const struct grant *grant)
{
    if (!has_file(grant) || (grant->kind != PATH_HIDDEN && grant->kind != PATH_READ_ONLY))
        return false;
    struct path_answer answer = path_map_ask(&grants->map, grant->path);
    return answer.rule && answer.rule->line == grant &&
           (grant->kind == PATH_HIDDEN ? answer.is_granted : is_carved_out(answer));
}

/* An earlier run may have made the second name, while an optional path was not there yet. */
const struct error *examine_carve_outs(const struct plan *plan)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        struct os_status status;
        if (!carves_out_a_file(&plan->grants, grant))
            continue;
        TRY(error_of(os_status(OS_HERE, grant->path, false, &status), "examine", grant->label));
        if (status.has_other_names && path_map_ask(&plan->grants.map, grant->path).write_grant)
            return refusal(FAIL_START,
                           "the carve-out '%s' has another name, a hard link, which would not be "
                           "covered; remove that link, or replace the file by a copy",
                           grant->label);
    }
    return NULL;
}
