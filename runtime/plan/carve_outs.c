/* Which lines are carve-outs, and whether their files are fit to be. */
#include "runtime/order/match.h"
#include "runtime/plan/resolving.h"

static bool is_directory_grant(const struct grant *grant)
{
    struct os_status status;
    return !grant->is_to_be_made &&
           (os_status(OS_HERE, grant->path, false, &status) < 0 || status.kind == KIND_DIRECTORY);
}

/* Only the grants are looked at, never the files in them. */
static bool pattern_takes(const struct grants *grants, const struct grant *line)
{
    const struct path_rule rule = {.path = line->path, .pattern = &line->pattern->rest};
    enum path_access taken = line->kind == PATH_HIDDEN ? MAY_READ : MAY_WRITE;
    if (path_map_ask(&grants->map, line->path).access >= taken)
        return true;
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (!gives_access(grant) || (taken == MAY_WRITE && grant->kind != PATH_WRITABLE) ||
            !path_within(grant->path, line->path))
            continue;
        struct path_answer answer = path_map_ask(&grants->map, grant->path);
        if ((answer.rule && answer.rule->line == line) ||
            (answer.access >= taken && may_match_beneath(&rule, grant->path) &&
             is_directory_grant(grant)))
            return true;
    }
    return false;
}

/* A grant may lie above a hidden path or beneath it. */
static bool hide_takes(const struct grants *grants, const struct grant *line)
{
    if (path_map_ask(&grants->map, path_parent(line->path)).access != MAY_NOTHING)
        return true;
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (gives_access(grant) &&
            (path_within(grant->path, line->path) ||
             (grant->kind == PATH_SOCKET && path_within(line->path, grant->path))))
            return true;
    return false;
}

bool takes_from_grants(const struct plan *plan, const struct grant *grant)
{
    const struct grants *grants = &plan->grants;
    if (grant->own || (grant->kind != PATH_HIDDEN && grant->kind != PATH_READ_ONLY))
        return false;
    if (grant->kind == PATH_HIDDEN && is_in_scratch(&plan->anchors, grant->path))
        return true;
    if (grant->pattern)
        return pattern_takes(grants, grant);
    const struct path_rule *rule = path_map_ask(&grants->map, grant->path).rule;
    if (!rule || rule->line != grant)
        return false;
    if (grant->kind == PATH_HIDDEN)
        return hide_takes(grants, grant);
    return may_change(grants, path_parent(grant->path)) ||
           (rule->beside && rule->beside->kind == PATH_WRITABLE);
}

const struct error *refuse_idle_patterns(const struct plan *plan)
{
    const struct grants *grants = &plan->grants;
    for (const struct path_rule *rule = grants->map.patterns; rule; rule = rule->next) {
        const struct grant *line = rule->line;
        if (line->kind == PATH_READ_ONLY && !line->is_optional &&
            !path_map_ask(&grants->map, line->path).write_grant && !pattern_takes(grants, line) &&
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
