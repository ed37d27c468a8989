/* The order in which cures are tried, and the lines that they collect. */
#include "compiler/tools/why/remedy.h"

#include "compiler/tools/trial/trial.h"

#include <string.h>

/* Unlike read_only, `readable` does not become a carve-out when a later round grants writing above
 * it. */
const char *key_for(const struct denial *denial)
{
    return denial->need == NEED_WRITE    ? "read_write"
           : denial->need == NEED_SOCKET ? "socket"
                                         : "readable";
}

const char *add_new_line(struct arena *arena, struct remedy *remedy, struct new_line line)
{
    const char *text = spell_addition(arena, line.section, line.key, line.value);
    if (set_add(arena, &remedy->known, str_from(text)))
        ARRAY_PUSH(arena, &remedy->additions, line);
    return text;
}

const char *offer_line(struct remedy_pass *work, const char *section, const char *key,
                       const char *value)
{
    return add_new_line(work->arena, work->remedy, (struct new_line){section, key, value, NULL});
}

void add_caution(struct remedy_pass *work, const char *text)
{
    if (text && set_add(work->arena, &work->remedy->known, str_from(text)))
        ARRAY_PUSH(work->arena, &work->remedy->cautions, str_from(text));
}

void remove_line(struct remedy_pass *work, const struct value *line)
{
    if (set_add(work->arena, &work->remedy->known, str_from(quote_line(work->arena, line))))
        ARRAY_PUSH(work->arena, &work->remedy->removals, line);
}

bool was_added(const struct inquiry *inquiry, const struct value *line)
{
    const struct source *source = line ? line->place.source : NULL;
    return source && source == inquiry->sources->items[0] &&
           str_find((struct str){source->text.ptr, line->place.offset}, ADDED_BY_WHY);
}

bool has_preset(const struct inquiry *inquiry, const char *name)
{
    for (size_t i = 0; i < inquiry->sources->count; i++)
        if (inquiry->sources->items[i]->kind == SOURCE_PRESET &&
            strcmp(inquiry->sources->items[i]->name, name) == 0)
            return true;
    return false;
}

bool could_add(const struct remedy_pass *work, const char *lines)
{
    const struct value *namespaces = &work->inquiry->policy->sandbox.namespaces;
    struct set *trials = work->inquiry->trials;
    if (set_find(&trials[false], str_from(lines)) == SET_ABSENT &&
        set_find(&trials[true], str_from(lines)) == SET_ABSENT) {
        const char *policy = arena_printf(work->arena, "%s\n[sandbox]\nnamespaces = %s", lines,
                                          is_set(namespaces) ? namespaces->text.ptr : "auto");
        set_add(work->arena, &trials[host_enforces(work->arena, policy)], str_from(lines));
    }
    return set_find(&trials[true], str_from(lines)) != SET_ABSENT;
}

struct denial *next_open(const struct remedy_pass *work, size_t index)
{
    for (; index < work->inquiry->denials.count; index++)
        if (is_open(work, &work->inquiry->denials.items[index]))
            return &work->inquiry->denials.items[index];
    return NULL;
}

static void run_pass(struct remedy_pass *work)
{
    name_protections(work);
    allow_network(work);
    offer_presets(work);
    offer_private_places(work);
    offer_grants(work);
}

static bool is_explained(const struct inquiry *inquiry, const struct remedy *remedy)
{
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (denial->hindrance == HINDERED_BY_PROTECTION && !denial->is_minor && denial->has_failed)
            return true;
    }
    return remedy->additions.count > 0;
}

/* A wide grant is not worth the user's thought if all went well without it. A minor denial is not
 * worth a mention if the remedy allows it anyway. */
static void tidy_denials(struct inquiry *inquiry, const struct remedy *remedy, bool succeeded)
{
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->hindrance == HINDERED_BY_BREADTH && succeeded && !denial->has_failed)
            denial->is_minor = true;
        else if (denial->is_minor && denial->advice &&
                 set_find(&remedy->known, str_from(denial->advice)) != SET_ABSENT)
            denial->need = NEED_NOTHING;
    }
}

void find_remedy(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded,
                 struct remedy *remedy)
{
    struct remedy unused = {0};
    uint64_t mode = inquiry->policy->net.mode.number;
    struct remedy_pass work = {.arena = inquiry->arena,
                               .inquiry = inquiry,
                               .layout = layout,
                               .remedy = remedy,
                               .reaches_out = mode != NET_NONE && mode != NET_LOOPBACK};
    weigh_denials(inquiry, layout, succeeded);
    run_pass(&work);
    if (!succeeded && !is_explained(inquiry, remedy) && drop_doubts(inquiry))
        run_pass(&work);
    work.remedy = &unused;
    work.is_minor = true;
    run_pass(&work);
    tidy_denials(inquiry, remedy, succeeded);
}
