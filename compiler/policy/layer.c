#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"
#include "compiler/syntax/pattern_words.h"

#include <string.h>

void report(struct reading *reading, enum code code, struct place place, const char *help,
            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(reading->arena, reading->diagnostics,
                   (struct diagnostic){.code = code, .place = place, .help = help}, format,
                   arguments);
    va_end(arguments);
}

bool is_swamped(const struct reading *reading)
{
    return reading->diagnostics->totals[SEVERITY_ERROR] > DIAGNOSTIC_LIMIT;
}

struct source *add_source(struct reading *reading, struct source source)
{
    struct source *added = arena_take(reading->arena, 1, sizeof source);
    *added = source;
    added->rank = reading->sources->count;
    ARRAY_PUSH(reading->arena, reading->sources, added);
    return added;
}

struct place place_within(const struct value *value, size_t offset, size_t length)
{
    struct place place = value->place;
    if (place.length == value->text.len) {
        place.offset += (uint32_t)offset;
        place.length = (uint32_t)length;
    }
    return place;
}

const struct value *last_value_in(const struct reading *reading, const struct layer *layer,
                                  const void *field)
{
    uint32_t slot = layer->slots[field_key(reading->policy, field) - policy_keys];
    return slot ? &layer->entries.items[slot - 1].value : NULL;
}

/* A launcher's policy has the entries of presets in it too, so it may be past the limit. */
static bool is_within_limits(struct reading *reading, const struct key *key, struct value value)
{
    if (value.text.len > POLICY_VALUE_LIMIT) {
        report(reading, CODE_PAST_LIMIT, value.place, "shorten it, or pass the data in a file",
               "this value is longer than the limit of 128 KiB");
        return false;
    }
    if (!key_is_list(key) || value.place.source->kind == SOURCE_PRESET ||
        reading->request->is_canonical)
        return true;
    size_t count = ++reading->entry_counts[key - policy_keys];
    if (count == POLICY_ENTRY_LIMIT + 1)
        report(reading, CODE_PAST_LIMIT, value.place,
               key->kind == VALUE_HOST
                   ? "use a wildcard or a range in place of many entries"
                   : "use a pattern or a parent directory in place of many entries",
               "`%s` has more than the limit of 100,000 entries", key_dotted(reading->arena, key));
    return count <= POLICY_ENTRY_LIMIT;
}

static void report_bad_value(struct reading *reading, const struct key *key, struct value value)
{
    struct arena *arena = reading->arena;
    enum code code = key->code ? (enum code)key->code : CODE_BAD_VALUE;
    const char *name = key_dotted(arena, key), *help = value_help(arena, key, value.text);
    if (value.text.len)
        report(reading, code, value.place, help, "`%s` must be %s, not %s", name,
               describe_kind(arena, key), quoted(arena, value.text));
    else
        report(reading, code, value.place, help, "`%s` is empty; it must be %s", name,
               describe_kind(arena, key));
}

static bool grants_a_file(const struct key *key, struct str text)
{
    if ((key->kind != VALUE_FORM && key->kind != VALUE_PATTERNS) || !str_find(text, "{"))
        return false;
    struct arena scratch = {0};
    struct written_words words = {0};
    struct pattern_error error;
    bool grants = false;
    split_words(&scratch, WORDS_OF_FORM, text, &words, &error);
    for (size_t i = 0; i < words.count; i++)
        grants |= words.items[i].kind == WORD_READ || words.items[i].kind == WORD_WRITE;
    arena_free(&scratch);
    return grants;
}

static const struct key *receiving_key(const struct reading *reading, const struct key *key,
                                       const struct value *value)
{
    if (key->offset != offsetof(struct policy, fs.read_only) || !is_preset_grant(value))
        return key;
    return field_key(reading->policy, &reading->policy->fs.readable);
}

static struct entry *store(struct arena *arena, struct layer *layer, struct entry entry)
{
    uint32_t *slot = &layer->slots[entry.key - policy_keys];
    if (entry.key->merge == MERGE_INCLUDE || entry.key->merge == MERGE_PRESET) {
        ARRAY_PUSH(arena, &layer->references, entry);
        return &layer->references.items[layer->references.count - 1];
    }
    if (*slot && !key_is_list(entry.key)) {
        layer->entries.items[*slot - 1] = entry;
    } else {
        ARRAY_PUSH(arena, &layer->entries, entry);
        *slot = (uint32_t)layer->entries.count;
    }
    return &layer->entries.items[*slot - 1];
}

struct entry *add_value(struct reading *reading, struct layer *layer, const struct key *key,
                        struct str text, struct place place)
{
    struct value value = {.text = text, .place = place};
    bool is_valid = is_within_limits(reading, key, value);
    if (is_valid && text.len && memchr(text.ptr, '\0', text.len)) {
        report(reading, CODE_BAD_VALUE, place, "remove it", "a value cannot hold a NUL byte");
        is_valid = false;
    } else if (is_valid && !read_value(reading->arena, key, &value)) {
        report_bad_value(reading, key, (struct value){.text = text, .place = place});
        is_valid = false;
    }
    if (!is_valid && key_is_list(key))
        return NULL;
    /* A bad scalar still counts as set, so that it is not also reported as missing. */
    if (!is_valid)
        value = (struct value){.text = STR(""), .place = place};
    /* A launcher's text has an [fs] header if the launcher confines, and nothing else counts. */
    if (key->merge == MERGE_PRESET ||
        (!reading->request->is_canonical && grants_a_file(key, value.text)))
        layer->confines = true;
    struct entry *entry =
        store(reading->arena, layer,
              (struct entry){.key = receiving_key(reading, key, &value), .value = value});
    return is_valid ? entry : NULL;
}
