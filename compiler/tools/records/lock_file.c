#include "compiler/tools/records/lock_file.h"

#include "compiler/base/platform.h"
#include "compiler/base/set.h"
#include "compiler/policy/programs.h"
#include "compiler/syntax/json.h"
#include "compiler/tools/records/hash_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LOCK_FILE_LIMIT ((size_t)64 * 1024 * 1024)

enum { LONGEST_FILE_NAME = 255 };

const char *lock_beside(struct arena *arena, const char *policy_path)
{
    return arena_printf(arena, "%s.lock", policy_path);
}

static int compare_names(const void *left, const void *right)
{
    const struct locked_source *first = left, *second = right;
    int order = str_compare(first->name, second->name);
    return order ? order : strcmp(first->sha256, second->sha256);
}

static void sort_sources(struct locked_sources *sources)
{
    if (sources->count > 1)
        qsort(sources->items, sources->count, sizeof *sources->items, compare_names);
}

/* Returns a name as it reads back from JSON, which cannot hold bytes that are not UTF-8. */
static struct str stored_name(struct arena *arena, const char *name)
{
    struct buffer quoted = {.arena = arena};
    struct syntax_error error;
    buffer_json(&quoted, str_from(name));
    return json_string(json_parse(arena, buffer_text(&quoted), &error));
}

struct lock lock_of(struct arena *arena, const struct sources *sources)
{
    struct lock lock = {0};
    for (size_t i = 0; i < sources->count; i++) {
        const struct source *source = sources->items[i];
        bool is_preset = source->kind == SOURCE_PRESET;
        struct locked_source locked = {.sha256 = hash_of(arena, source->text), .source = source};
        struct locked_sources *group = is_preset ? &lock.presets : &lock.includes;
        if (i == 0) {
            lock.policy = locked;
        } else {
            locked.name = stored_name(arena, is_preset ? source->name : source->relative_name);
            ARRAY_PUSH(arena, group, locked);
        }
    }
    sort_sources(&lock.includes);
    sort_sources(&lock.presets);
    return lock;
}

static void write_sources(struct buffer *out, const char *member,
                          const struct locked_sources *sources)
{
    buffer_printf(out, "  \"%s\": {", member);
    for (size_t i = 0; i < sources->count; i++) {
        buffer_puts(out, i ? ",\n    " : "\n    ");
        buffer_json(out, sources->items[i].name);
        buffer_printf(out, ": \"%s\"", sources->items[i].sha256);
    }
    buffer_puts(out, sources->count ? "\n  }" : "}");
}

void append_to_pin(struct buffer *pin, struct str choice, const char *digest)
{
    if (choice.len)
        buffer_printf(pin, "%s%.*s=", pin->length ? " " : "", STR_ARG(choice));
    buffer_puts(pin, digest);
}

static void write_digests(struct buffer *out, struct str pin)
{
    if (!str_find(pin, "=")) {
        buffer_json(out, pin);
        return;
    }
    const char *before = "{";
    for (struct str entry, choice, digest; str_next_word(&pin, &entry); before = ",") {
        str_cut(entry, '=', &choice, &digest);
        buffer_printf(out, "%s\n      ", before);
        buffer_json(out, choice);
        buffer_printf(out, ": \"%.*s\"", STR_ARG(digest));
    }
    buffer_puts(out, "\n    }");
}

struct str lock_text(struct arena *arena, const struct lock *lock)
{
    struct buffer out = {.arena = arena};
    buffer_puts(&out, "{\n");
    write_sources(&out, "includes", &lock->includes);
    buffer_printf(&out, ",\n  \"lock_version\": %d,\n  \"policy\": \"%s\",\n", LOCK_VERSION,
                  lock->policy.sha256);
    write_sources(&out, "presets", &lock->presets);
    if (lock->pin.sha256) {
        buffer_puts(&out, ",\n  \"program\": {\n    \"name\": ");
        buffer_json(&out, str_from(lock->pin.name));
        buffer_puts(&out, ",\n    \"sha256\": ");
        write_digests(&out, str_from(lock->pin.sha256));
        buffer_puts(&out, ",\n    \"target\": ");
        buffer_json(&out, str_from(lock->pin.target));
        buffer_puts(&out, "\n  }");
    }
    buffer_puts(&out, "\n}\n");
    return buffer_text(&out);
}

static bool parse_sources(struct arena *arena, const struct json *object,
                          struct locked_sources *sources)
{
    if (!object || object->kind != JSON_OBJECT)
        return false;
    for (const struct json *member = object->first; member; member = member->next) {
        const char *sha256 = hash_from(arena, json_string(member));
        if (!sha256)
            return false;
        ARRAY_PUSH(arena, sources, (struct locked_source){.name = member->name, .sha256 = sha256});
    }
    sort_sources(sources);
    return true;
}

/* Returns null if the value is malformed. */
static const char *parse_digests(struct arena *arena, const struct json *value)
{
    if (!value || value->kind != JSON_OBJECT)
        return hash_from(arena, json_string(value));
    struct buffer pin = {.arena = arena};
    struct set choices = {0};
    for (const struct json *member = value->first; member; member = member->next) {
        const char *digest = hash_from(arena, json_string(member));
        if (!digest || !is_choice_name(member->name) || !set_add(arena, &choices, member->name))
            return NULL;
        append_to_pin(&pin, member->name, digest);
    }
    return value->first ? buffer_text(&pin).ptr : NULL;
}

static bool parse_pin(struct arena *arena, const struct json *object, struct lock_pin *pin)
{
    struct str name = json_string(json_member(object, "name"));
    struct str target = json_string(json_member(object, "target"));
    if (!name.ptr || !target.ptr)
        return false;
    pin->name = str_copy(arena, name);
    pin->target = str_copy(arena, target);
    pin->sha256 = parse_digests(arena, json_member(object, "sha256"));
    return pin->sha256 != NULL;
}

/* A member that is misspelt or repeated could drop a pin unnoticed. */
static const struct json *stray_member(const struct json *object)
{
    static const char *const known[] = {"includes", "lock_version", "policy", "presets", "program"};
    for (const struct json *member = object->first; member; member = member->next) {
        size_t i = 0;
        while (i < COUNT_OF(known) && !str_is(member->name, known[i]))
            i++;
        if (i == COUNT_OF(known) || json_member(object, known[i]) != member)
            return member;
    }
    return NULL;
}

const char *lock_parse(struct arena *arena, struct str text, struct lock *lock)
{
    *lock = (struct lock){0};
    struct syntax_error error;
    const struct json *object = json_parse(arena, text, &error);
    if (!object)
        return arena_printf(arena, "it is not JSON (%s)", error.message);
    uint64_t version = 0;
    if (!json_number(json_member(object, "lock_version"), &version) || version == 0)
        return "it has no lock_version";
    if (version > LOCK_VERSION)
        return "a newer Postern wrote it";
    const struct json *stray = stray_member(object);
    if (stray)
        return arena_printf(arena, "its member '%s' is unknown or repeated",
                            terminal_safe(arena, stray->name));
    const struct json *program = json_member(object, "program");
    lock->policy.sha256 = hash_from(arena, json_string(json_member(object, "policy")));
    bool whole = lock->policy.sha256 &&
                 parse_sources(arena, json_member(object, "includes"), &lock->includes) &&
                 parse_sources(arena, json_member(object, "presets"), &lock->presets) &&
                 (!program || parse_pin(arena, program, &lock->pin));
    return whole ? NULL : "a member is missing or malformed";
}

const char *lock_read(struct arena *arena, const struct file_view *view, const char *path,
                      struct lock *lock)
{
    *lock = (struct lock){0};
    struct file_facts facts;
    struct str text;
    int error = view->facts(view, path, &facts);
    if (error == ENOENT)
        return view != &present_files || is_missing_file(path) ? NULL : "it is a link to nothing";
    /* No file has such a name. If it is the whole path that is too long, there may be one. */
    if (error == ENAMETOOLONG && strlen(path_name(path)) > LONGEST_FILE_NAME)
        return NULL;
    if (!error && facts.kind != FILE_REGULAR)
        return "it is not a regular file";
    if (!error)
        error = view->read(view, arena, path, LOCK_FILE_LIMIT, &text);
    return error ? strerror(error) : lock_parse(arena, text, lock);
}
