/* Asking the carve-outs about a real path. A file system that ignores case, as the shares of Docker
 * Desktop do, takes `.ENV` for `.env`. There a second map is asked too, in which all is folded. */
#include "runtime/linux/file_broker/file_broker.h"

static struct {
    const struct path_map *map;
    struct path_set pins;
    bool folds;
    struct path_map folded_map;
    struct path_set folded_pins;
    struct known_answer {
        struct text path;
        struct path_answer answer;
    } known[2];
    bool latest;
} carving;

static void fold_carve_outs(void)
{
    carving.folds = true;
    for (const struct path_rule *rule = carving.map->first; rule; rule = rule->next)
        path_map_add(&carving.folded_map, rule->kind, fold_path(&(struct text){0}, rule->path),
                     rule->line);
    for (const struct path_rule *rule = carving.map->patterns; rule; rule = rule->next)
        path_map_add_pattern(&carving.folded_map, rule->kind,
                             fold_path(&(struct text){0}, rule->path),
                             folded_pattern(rule->pattern), rule->line);
    for (size_t i = 0; i < carving.pins.members.count; i++)
        path_set_add(&carving.folded_pins,
                     fold_path(&(struct text){0}, carving.pins.members.items[i]));
}

/* The directories between a tmpfs and a grant are the run's own, and the grant would move with one.
 */
static void pin_with_parents(const char *path)
{
    for (size_t count = SIZE_MAX; count != carving.pins.members.count; path = path_parent(path)) {
        count = carving.pins.members.count;
        path_set_add(&carving.pins, path);
    }
}

void prepare_carving(const struct grants *grants)
{
    struct strings pins = list_pins(grants);
    memset(&carving, 0, sizeof carving);
    carving.map = &grants->map;
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (grant->kind == PATH_HIDDEN || grant->kind == PATH_READ_ONLY)
            pin_with_parents(grant->pattern ? grant->path : path_parent(grant->path));
    for (size_t i = 0; i < pins.count; i++)
        pin_with_parents(pins.items[i]);
    for (const struct grant *grant = grants->first; grant && !carving.folds; grant = grant->next)
        if ((grant->kind == PATH_WRITABLE || grant->kind == PATH_HIDDEN) &&
            !is_base_device(grant) && may_ignore_case(grant->path))
            fold_carve_outs();
}

bool carving_folds(void)
{
    return carving.folds;
}

bool is_carving(struct path_answer answer)
{
    return is_decided_by(answer, PATH_HIDDEN) || is_carved_out(answer);
}

static struct path_answer ask_both_maps(const char *path)
{
    static struct text folded;
    struct path_answer answer = path_map_ask(carving.map, path);
    if (!carving.folds)
        return answer;
    struct path_answer other = path_map_ask(&carving.folded_map, fold_path(&folded, path));
    return is_carving(other) && other.access <= answer.access ? other : answer;
}

static bool is_answer_for(const struct known_answer *known, const char *path)
{
    return known->path.bytes && strcmp(known->path.bytes, path) == 0;
}

/* Each pattern reads the whole path, and one file and its directory come up many times in a row. */
struct path_answer ask_carve_outs(const char *path)
{
    carving.latest ^= !is_answer_for(&carving.known[carving.latest], path);
    struct known_answer *known = &carving.known[carving.latest];
    if (!is_answer_for(known, path)) {
        known->path.length = 0;
        text_put(&known->path, path);
        known->answer = ask_both_maps(path);
    }
    return known->answer;
}

static bool is_pinned_in(const struct path_map *map, const struct path_set *pins, const char *path)
{
    const struct path_member *pin = innermost_over(pins, path);
    return (pin && strcmp(pin->path, path) == 0) || is_parent_in_pattern(map, path);
}

bool is_pinned(const char *path)
{
    static struct text folded;
    return is_pinned_in(carving.map, &carving.pins, path) ||
           (carving.folds &&
            is_pinned_in(&carving.folded_map, &carving.folded_pins, fold_path(&folded, path)));
}

bool must_be_no_link(const char *path)
{
    static struct text folded;
    return leads_into_pattern(carving.map, path) ||
           (carving.folds && leads_into_pattern(&carving.folded_map, fold_path(&folded, path)));
}

bool is_carved_alike(const char *one, const char *other)
{
    static struct text first, second;
    return patterns_treat_alike(carving.map, one, other) &&
           (!carving.folds || patterns_treat_alike(&carving.folded_map, fold_path(&first, one),
                                                   fold_path(&second, other)));
}
