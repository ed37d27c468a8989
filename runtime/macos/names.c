/* Carve-outs that have no file to go by, as regular expressions among the profile's parameters:
 * patterns, missing paths, and the parents of all carve-outs. */
#include "runtime/macos/macos.h"

/* The profile has one rule for each of these, and takes its parameters with no gap. */
enum series { HIDDEN_NAMES, KEPT_NAMES, PARENTS, UNMOVED, UNMADE, SERIES_COUNT };

struct name_rules {
    struct strings *words;
    const struct plan *plan;
    size_t counts[SERIES_COUNT];
};

#define NO_PATH "^//"

static size_t existing_length(const char *path)
{
    struct os_status status;
    while (path[1] && os_status(OS_HERE, path, false, &status) < 0)
        path = path_parent(path);
    return strlen(path);
}

/* What is yet to be made may be made in any case, and is then found in all. */
static const char *regex_of_path(const char *path)
{
    const char *missing = path + existing_length(path);
    struct text regex = {0};
    text_put(&regex, "^");
    for (const char *at = path[1] ? path : ""; *at; at++) {
        char lower = (char)(*at | ('a' - 'A'));
        if (at >= missing && lower >= 'a' && lower <= 'z') {
            text_append(&regex, (char[]){'[', (char)(lower - ('a' - 'A')), lower, ']'}, 4);
            continue;
        }
        text_put(&regex, strchr(REGEX_SPECIALS, *at) ? "\\" : "");
        text_append(&regex, at, 1);
    }
    return regex.bytes;
}

static const char *regex_beneath(const char *directory, const char *regex)
{
    return *regex ? formatted("%s/(%s)", regex_of_path(directory), regex) : NULL;
}

static void add_regex(struct name_rules *rules, enum series series, const char *regex)
{
    static const char *const names[] = {"HIDDEN_NAMES", "KEPT_NAMES", "PARENTS", "UNMOVED",
                                        "UNMADE"};
    if (regex)
        add_parameter(rules->words, names[series], rules->counts[series]++, regex);
}

static void add_names(struct name_rules *rules, const struct grant *line, const char *regex,
                      const char *exception)
{
    bool hides = line->kind == PATH_HIDDEN;
    enum series series = hides ? HIDDEN_NAMES : KEPT_NAMES;
    if (regex)
        add_parameter(rules->words, hides ? "HIDDEN_BUT" : "KEPT_BUT", rules->counts[series],
                      exception ? exception : NO_PATH);
    add_regex(rules, series, regex);
}

static const char *either(const char *one, const char *other)
{
    return one && other ? formatted("%s|%s", one, other) : one ? one : other;
}

static struct path_rule rule_of(const struct grant *line)
{
    return (struct path_rule){
        .kind = line->kind, .path = line->path, .pattern = &line->pattern->rest};
}

/* A write grant overrides a read_only pattern that matches it, but not one that matches deeper. So
 * it is let off only if nothing does, or if it gets a rule of its own. */
static const char *reopened_beneath(const struct name_rules *rules, const struct grant *line,
                                    const char *root, bool floats)
{
    struct path_rule pattern = rule_of(line);
    struct path_map alone = {.patterns = &pattern};
    const char *regex = NULL;
    path_map_add(&alone, PATH_WRITABLE, "/", NULL);
    for (const struct path_rule *rule = rules->plan->grants.map.first; rule; rule = rule->next)
        if (rule->kind == PATH_WRITABLE && !path_within(root, rule->path) &&
            path_within(rule->path, root) && is_carved_out(path_map_ask(&alone, rule->path)) &&
            (floats || !may_match_beneath(&pattern, rule->path)))
            regex = either(regex, formatted("%s(/|$)", regex_of_path(rule->path)));
    return regex;
}

static void pin_directories(struct name_rules *rules, const struct grant *line, const char *regex)
{
    add_regex(rules, UNMOVED, regex);
    add_regex(rules, UNMADE, line->kind == PATH_READ_ONLY ? regex : NULL);
}

static void add_pattern_at(struct name_rules *rules, const struct grant *line, const char *root,
                           bool floats)
{
    const char *regexes[REGEX_COUNT] = {0}, **next = regexes;
    FOR_EACH (regex, line->pattern->regexes)
        *next++ = regex_beneath(root, regex);
    const char *reopened = reopened_beneath(rules, line, root, floats);
    add_names(rules, line, regexes[REGEX_MATCH], either(regexes[REGEX_EXCEPTION], reopened));
    add_names(rules, line, regexes[REGEX_NESTED], reopened);
    add_regex(rules, PARENTS, regexes[REGEX_PARENT]);
    pin_directories(rules, line, regexes[REGEX_DIRECTORY]);
}

/* Whether the pattern is meant for a whole tree in which the program works. */
static bool covers_a_workplace(const struct plan *plan, const struct grant *line)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (is_writable_directory(grant) && path_within(grant->path, line->path))
            return true;
    return strcmp(line->pattern->directory, ".") == 0;
}

/* Seatbelt judges the two ends of a rename apart, so a directory could carry a match out of the
 * pattern's reach, or bring one in. Either the pattern holds wherever a directory could go, or no
 * directory beneath it moves. */
static void add_pattern(struct name_rules *rules, const struct grant *line)
{
    const struct grants *grants = &rules->plan->grants;
    bool floats = line->pattern->floats && covers_a_workplace(rules->plan, line);
    bool is_writable = path_map_ask(&grants->map, line->path).write_grant != NULL;
    add_pattern_at(rules, line, line->path, floats);
    if (line->pattern->floats && !floats)
        pin_directories(rules, line, regex_beneath(line->path, ".+"));
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        is_writable |= is_writable_directory(grant) && path_within(grant->path, line->path);
    for (const struct grant *grant = grants->first; grant && floats && is_writable;
         grant = grant->next)
        if (is_writable_directory(grant) && strcmp(grant->path, line->path) != 0)
            add_pattern_at(rules, line, grant->path, true);
}

void add_name_parameters(struct strings *words, const struct plan *plan)
{
    struct name_rules rules = {.words = words, .plan = plan};
    const struct grants *grants = &plan->grants;
    struct strings pins = list_pins(grants);
    for (size_t i = 0; i < pins.count; i++)
        add_regex(&rules, PARENTS, formatted("%s$", regex_of_path(pins.items[i])));
    for (const struct grant *line = grants->first; line; line = line->next)
        if (line->pattern)
            add_pattern(&rules, line);
        else if (line->is_missing && (line->kind == PATH_HIDDEN ||
                                      is_carved_out(path_map_ask(&grants->map, line->path))))
            add_names(&rules, line, formatted("%s(/|$)", regex_of_path(line->path)), NULL);
    if (grants->map.patterns)
        add_parameter(words, "PATTERNS", 0, "yes");
}
