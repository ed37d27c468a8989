#include "compiler/policy/presets.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"

#include <string.h>

/* Up to so many entries, searching a list is quicker than keeping a set of it. */
enum { SHORT_LIST = 32 };

struct merged_list {
    struct values *values;
    struct set index; /* of the names of its entries; empty while the list is short */
};

static void merge_scalars(struct reading *reading)
{
    size_t setters[KEY_LIMIT];
    for (size_t i = 0; i < reading->layers.count; i++) {
        const struct layer *layer = reading->layers.items[i];
        reading->policy->confined |= layer->confines;
        for (size_t j = 0; j < layer->entries.count; j++) {
            const struct entry *entry = &layer->entries.items[j];
            if (entry->value.place.source->kind != SOURCE_PRESET)
                ARRAY_PUSH(reading->arena, &reading->written, entry);
            if (key_is_list(entry->key))
                continue;
            struct value *field = key_field(entry->key, reading->policy);
            size_t *setter = &setters[entry->key - policy_keys];
            if (entry->key->merge == MERGE_STICKY && is_set(field) &&
                field->number == entry->key->sticky && *setter < layer->outranks_from)
                continue;
            *field = entry->value;
            *setter = i;
        }
    }
}

static void fill_defaults(struct policy *policy)
{
    FOR_EACH_KEY (key)
        if (key->merge < MERGE_UNION && !is_set(key_field(key, policy)) &&
            key_default(key, policy->confined).text.ptr)
            *(struct value *)key_field(key, policy) = key_default(key, policy->confined);
    if (!is_set(&policy->receipt.to) && is_set(&policy->receipt.log))
        policy->receipt.to.number = RECEIPT_NONE;
}

static struct str identity(const struct key *key, const struct value *value)
{
    return key->merge == MERGE_BY_NAME ? assigned_name(value->text)
                                       : distinct_text(value->text, value->pattern);
}

/* Returns the index of the entry that `value` repeats, or the list's length. */
static size_t find_repeat(struct arena *arena, const struct key *key, struct merged_list *list,
                          const struct value *value)
{
    const struct values *values = list->values;
    struct str wanted = identity(key, value);
    size_t i = 0;
    if (values->count >= SHORT_LIST) {
        for (i = list->index.members.count; i < values->count; i++)
            set_add(arena, &list->index, identity(key, &values->items[i]));
        return set_intern(arena, &list->index, wanted);
    }
    for (; i < values->count; i++) {
        struct str other = identity(key, &values->items[i]);
        if (other.len == wanted.len && str_equal(other, wanted))
            break;
    }
    return i;
}

static void merge_entry(struct arena *arena, struct merged_list *list, const struct entry *entry)
{
    const struct key *key = entry->key;
    size_t repeat = key->kind == VALUE_ARGUMENT && key->merge != MERGE_UNION
                        ? list->values->count
                        : find_repeat(arena, key, list, &entry->value);
    if (repeat == list->values->count)
        ARRAY_PUSH(arena, list->values, entry->value);
    else if (key->merge == MERGE_BY_NAME)
        list->values->items[repeat] = entry->value;
}

static void merge_lists(struct reading *reading, struct merged_list **lists,
                        const struct layer *layer)
{
    bool seen[KEY_LIMIT] = {0};
    for (size_t i = 0; i < layer->entries.count; i++) {
        const struct entry *entry = &layer->entries.items[i];
        ptrdiff_t number = entry->key - policy_keys;
        if (!key_is_list(entry->key) || gives_way(reading, entry) ||
            (entry->key->kind == VALUE_HOST && layer->hosts_cancelled_by))
            continue;
        if (!lists[number] || (entry->key->merge == MERGE_REPLACE && !seen[number])) {
            lists[number] = ARENA_NEW(reading->arena, struct merged_list, 1);
            lists[number]->values = key_field(entry->key, reading->policy);
            lists[number]->values->count = 0;
        }
        seen[number] = true;
        merge_entry(reading->arena, lists[number], entry);
    }
}

/* In Cordon's files `unset_env` beats `env`, whereas a policy's `set` comes after its `remove`. */
static void drop_unset_variables(struct reading *reading)
{
    struct set unset = {0};
    const struct key *remove = field_key(reading->policy, &reading->policy->env.remove);
    for (size_t i = 0; i < reading->layers.count; i++)
        for (size_t j = 0; j < reading->layers.items[i]->entries.count; j++) {
            const struct entry *entry = &reading->layers.items[i]->entries.items[j];
            if (entry->key == remove && entry->value.place.source->is_json)
                set_add(reading->arena, &unset, entry->value.text);
        }
    struct values *set = &reading->policy->env.set;
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!set->items[i].place.source->is_json ||
            set_find(&unset, assigned_name(set->items[i].text)) == SET_ABSENT)
            set->items[kept++] = set->items[i];
    set->count = kept;
}

/* A preset may have a second part, NAME-network, for a run that can download. That of `base` has a
 * rule of its own. */
static void merge_network_presets(struct reading *reading, struct merged_list **lists)
{
    struct preset preset;
    for (size_t i = 0, count = reading->sources->count; i < count; i++) {
        const struct source *source = reading->sources->items[i];
        if (source->kind != SOURCE_PRESET || strcmp(source->name, "base") == 0)
            continue;
        const char *name = arena_printf(reading->arena, "%s-network", source->name);
        if (preset_find(reading->arena, str_from(name), &preset))
            merge_lists(reading, lists, implied_preset(reading, name));
    }
}

void merge_layers(struct reading *reading)
{
    struct policy *policy = reading->policy;
    struct merged_list *lists[KEY_LIMIT] = {0};
    merge_scalars(reading);
    fill_defaults(policy);
    select_hosts_mode(reading);
    if (policy->net.mode.number > NET_LOOPBACK)
        merge_network_presets(reading, lists);
    if (policy->confined && policy->fs.base.number && !reading->request->is_canonical) {
        merge_lists(reading, lists, implied_preset(reading, "base"));
        if (policy->net.mode.number != NET_NONE)
            merge_lists(reading, lists, implied_preset(reading, "base-network"));
    }
    for (size_t i = 0; i < reading->layers.count; i++)
        merge_lists(reading, lists, reading->layers.items[i]);
    if (policy->env.set.count && policy->env.remove.count)
        drop_unset_variables(reading);
}
