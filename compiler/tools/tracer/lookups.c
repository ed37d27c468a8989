#include "compiler/tools/tracer/lookups.h"

#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/resolver_files.h"
#include "compiler/tools/tracer/tracee.h"

#include <string.h>

enum { DNS_HTTPS = 65 };

struct address_key {
    pid_t process;
    struct ip_address address;
};

static int port_in_command(struct arena *scratch, struct str command, const struct lookup *lookup)
{
    struct endpoints named = endpoints_in_command(scratch, command);
    for (size_t i = 0; i < named.count; i++)
        if (strcmp(named.items[i].host, lookup->name) == 0 ||
            strcmp(named.items[i].host, lookup->stem) == 0)
            return named.items[i].port;
    return 0;
}

/* A program may also ask for the long name itself. The resolver has made it up if it has tried the
 * same stem in another way, or if the command line has only the stem. */
static struct lookup *new_lookup(struct lookups *lookups, struct arena *scratch,
                                 const struct action *action)
{
    struct arena *arena = lookups->arena;
    struct str command = thread_file(scratch, action->thread, "cmdline");
    struct lookup *lookup = ARENA_NEW(arena, struct lookup, 1);
    if (!lookups->all.count)
        lookups->domains = search_domains(arena);
    lookup->process = str_copy(arena, str_from(process_name(scratch, action->thread)));
    lookup->name = str_copy(arena, str_from(action->lookup->question.name));
    lookup->stem = without_domain(arena, lookups->domains, lookup->name);
    lookup->port = port_in_command(scratch, command, lookup);
    bool is_first_try =
        set_add(arena, &lookups->stems,
                str_from(arena_printf(arena, "%d %s", action->process, lookup->stem)));
    bool was_short = (!is_first_try || mentions_host(command, lookup->stem)) &&
                     !mentions_host(command, lookup->name);
    lookup->meant = was_short ? lookup->stem : lookup->name;
    return lookup;
}

static struct lookup *lookup_of(struct lookups *lookups, struct arena *scratch,
                                const struct action *action)
{
    struct str key =
        str_from(arena_printf(scratch, "%d %s", action->process, action->lookup->question.name));
    size_t index = set_find(&lookups->questions, key);
    if (index != SET_ABSENT)
        return lookups->all.items[index];
    struct lookup *lookup = new_lookup(lookups, scratch, action);
    set_add(lookups->arena, &lookups->questions, str_from(str_copy(lookups->arena, key)));
    ARRAY_PUSH(lookups->arena, &lookups->all, lookup);
    return lookup;
}

static size_t find_address(const struct lookups *lookups, const struct address_key *key)
{
    return set_find(&lookups->addresses, (struct str){(const char *)key, sizeof *key});
}

struct namings namings_of(const struct lookups *lookups, pid_t process,
                          const struct ip_address *address)
{
    size_t index = find_address(lookups, &(struct address_key){process, *address});
    return index == SET_ABSENT ? (struct namings){0} : lookups->namings.items[index];
}

static void add_naming(struct lookups *lookups, struct address_key key, struct lookup *lookup)
{
    struct arena *arena = lookups->arena;
    size_t index = find_address(lookups, &key);
    if (index == SET_ABSENT) {
        const char *kept = memcpy(arena_take(arena, 1, sizeof key), &key, sizeof key);
        index = set_intern(arena, &lookups->addresses, (struct str){kept, sizeof key});
        ARRAY_PUSH(arena, &lookups->namings, (struct namings){0});
    }
    struct namings *namings = &lookups->namings.items[index];
    for (size_t i = 0; i < namings->count; i++)
        if (strcmp(namings->items[i]->name, lookup->name) == 0)
            return;
    ARRAY_PUSH(arena, namings, lookup);
}

void note_lookup(struct lookups *lookups, struct arena *scratch, const struct action *action)
{
    const struct dns_survey *survey = action->lookup;
    unsigned type = survey->question.type;
    if (type != DNS_A && type != DNS_AAAA) {
        /* Programs do well without these two. */
        lookups->got_other_records |= survey->has_records && type != DNS_PTR && type != DNS_HTTPS;
        return;
    }
    struct str name = str_from(survey->question.name);
    if (str_is(name, "localhost") || str_ends_with(name, ".localhost"))
        return; /* the stub answers these unlisted (RFC 6761) */
    struct lookup *lookup = lookup_of(lookups, scratch, action);
    lookup->has_addresses |= survey->count > 0;
    lookup->is_fresh |= survey->count > 0;
    for (size_t i = 0; i < survey->count; i++) {
        add_naming(lookups, (struct address_key){action->process, survey->addresses[i]}, lookup);
        add_naming(lookups, (struct address_key){ANY_PROCESS, survey->addresses[i]}, lookup);
    }
}
