#include "compiler/tools/why/remedy.h"

#include "compiler/policy/canonical.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/lookup.h"

#include <string.h>

enum { MOST_LINES = 16 };

/* One pass is made over the harmful denials, and one over the harmless. */
struct mending {
    struct inquiry *inquiry;
    const struct places *places;
    struct remedy *remedy;
    bool is_harmless;
    struct set read, written;
    bool opens_network;
    const char *network_advice; /* for the files that come with any network */
};

const char *add_new_line(struct arena *arena, struct remedy *remedy, struct new_line line)
{
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "[%s] ", line.section);
    append_setting(&text, line.key, str_from(line.value));
    if (set_add(arena, &remedy->known, buffer_text(&text)))
        ARRAY_PUSH(arena, &remedy->additions, line);
    return buffer_text(&text).ptr;
}

const char *describe_line(struct arena *arena, const struct value *line)
{
    const struct source *source = line->place.source;
    struct position position = {0};
    position_advance(&position, line->place);
    const char *where = source->kind == SOURCE_FLAG
                            ? source->name
                            : arena_printf(arena, "%s:%zu", source->name, position.lines + 1);
    return arena_printf(arena, "`%.*s` (%s)", STR_ARG(str_trim(place_line(line->place))), where);
}

static const char *add(struct mending *work, const char *section, const char *key,
                       const char *value)
{
    return add_new_line(work->inquiry->arena, work->remedy, (struct new_line){section, key, value});
}

static const char *take_out(struct mending *work, const struct value *line)
{
    struct arena *arena = work->inquiry->arena;
    const char *advice = arena_printf(arena, "remove %s", describe_line(arena, line));
    if (set_add(arena, &work->remedy->known, str_from(advice)))
        ARRAY_PUSH(arena, &work->remedy->removals, line);
    return advice;
}

/* A new write grant turns the read_only paths beneath it into carve-outs, which need namespaces. */
static void settle_carve_outs(struct mending *work, const char *written)
{
    struct arena *arena = work->inquiry->arena;
    const struct reach *reach = &work->inquiry->reach;
    for (size_t i = 0; i < reach->read_only.lines.count; i++) {
        struct str kept = reach->read_only.paths.members.items[i];
        if (!lies_within(kept.ptr, written) || str_is(kept, written) ||
            carve_out_over(reach, kept.ptr))
            continue;
        if (host_has_namespaces(arena))
            return;
        take_out(work, reach->read_only.lines.items[i]);
    }
}

static const char *add_grant(struct mending *work, const char *key, const char *path)
{
    struct remedy *remedy = work->remedy;
    size_t before = remedy->additions.count;
    const char *advice = add(work, "fs", key, spell_path(work->places, path));
    const char *caution = remedy->additions.count > before
                              ? caution_for(work->places, path, strcmp(key, "read_write") == 0)
                              : NULL;
    if (caution)
        ARRAY_PUSH(work->inquiry->arena, &remedy->cautions, str_from(caution));
    return advice;
}

/* A path that is both read_only and read_write stays read-only. */
static const char *add_write_grant(struct mending *work, const struct denial *denial,
                                   const char *path)
{
    const struct reach *reach = &work->inquiry->reach;
    struct arena *arena = work->inquiry->arena;
    const char *kept = member_over(&reach->read_only.paths, denial->target);
    if (!kept || !lies_within(kept, path)) {
        const char *advice = add_grant(work, "read_write", path);
        return denial->obstacle ? arena_printf(arena, "%s, an exception to %s", advice,
                                               describe_line(arena, denial->obstacle))
                                : advice;
    }
    const char *removal = take_out(work, line_over(&reach->read_only, kept));
    if (line_over(&reach->writable, path))
        return removal;
    return arena_printf(arena, "%s, and %s", add_grant(work, "read_write", path), removal);
}

static const char *add_ports(struct mending *work, const struct denial *denial)
{
    struct buffer advice = {.arena = work->inquiry->arena};
    if (work->inquiry->policy->net.mode.number != NET_PORTS)
        buffer_puts(&advice, add(work, "net", "mode", "ports"));
    for (size_t i = 0; i < denial->ports.count; i++) {
        const char *line = add(work, "net", denial->lack == LACK_BIND ? "bind" : "connect",
                               arena_printf(advice.arena, "%d", denial->ports.items[i]));
        buffer_printf(&advice, "%s%s", advice.length ? ", " : "",
                      line + (advice.length ? strlen("[net] ") : 0));
    }
    return buffer_text(&advice).ptr;
}

static bool lacks_network(const struct denial *denial)
{
    return denial->lack >= LACK_CONNECT;
}

static bool is_in_pass(const struct mending *work, const struct denial *denial)
{
    return denial->is_harmless == work->is_harmless && denial->lack > LACK_FREEDOM;
}

static bool ports_suffice(const struct mending *work, const struct denial *denial)
{
    return denial->lack != LACK_NETWORK && denial->ports.count &&
           (work->inquiry->policy->net.mode.number == NET_PORTS ||
            host_enforces(work->inquiry->arena, "[net]\nmode = ports\nconnect = 1"));
}

static void mend_network(struct mending *work)
{
    struct inquiry *inquiry = work->inquiry;
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (!is_in_pass(work, denial) || !lacks_network(denial) || work->opens_network ||
            ports_suffice(work, denial))
            continue;
        work->opens_network = true;
        ARRAY_PUSH(
            inquiry->arena, &work->remedy->cautions,
            str_from(
                denial->lack == LACK_CONNECT && !denial->ports.count
                    ? "this allows the whole network; to see which ports would do, run again with --set net.mode=ports"
                    : "this allows the whole network"));
    }
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (is_in_pass(work, denial) && lacks_network(denial))
            work->network_advice = denial->advice =
                work->opens_network ? add(work, "net", "mode", "allow") : add_ports(work, denial);
    }
}

/* The resolver's files and the CA store come with any network. */
static void credit_network(struct mending *work)
{
    struct inquiry *inquiry = work->inquiry;
    if (!work->network_advice || !inquiry->policy->fs.base.number)
        return;
    struct reach network = preset_reach(inquiry->arena, "base-network", NULL, NULL);
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->lack == LACK_READ && line_over(&network.readable, denial->target))
            denial->advice = work->network_advice;
    }
}

static struct strs targets_of(const struct mending *work, enum lack lack)
{
    struct strs targets = {0};
    for (size_t i = 0; i < work->inquiry->denials.count; i++) {
        const struct denial *denial = &work->inquiry->denials.items[i];
        if (is_in_pass(work, denial) && denial->lack == lack && !denial->advice &&
            !denial->obstacle)
            ARRAY_PUSH(work->inquiry->arena, &targets, str_from(denial->target));
    }
    return targets;
}

static const char *mend_denial(struct mending *work, const struct denial *denial)
{
    if (denial->lack == LACK_UNHIDING)
        return take_out(work, denial->obstacle);
    if (denial->lack == LACK_UNIX_SOCKETS)
        return add(work, "sandbox", "without", "sockets");
    if (denial->lack == LACK_SOCKET)
        return add_grant(work, "socket", denial->target);
    if (denial->obstacle)
        return add_write_grant(work, denial, denial->target);
    const char *written = member_over(&work->written, denial->target);
    if (written && denial->lack == LACK_WRITE)
        return add_write_grant(work, denial, written);
    return written ? add_grant(work, "read_write", written)
                   : add_grant(work, "read_only", member_over(&work->read, denial->target));
}

static void mend(struct mending *work)
{
    struct inquiry *inquiry = work->inquiry;
    mend_network(work);
    credit_network(work);
    work->written = collapse_paths(work->places, targets_of(work, LACK_WRITE), MOST_LINES);
    work->read = collapse_paths(
        work->places, uncovered_paths(inquiry->arena, targets_of(work, LACK_READ), &work->written),
        MOST_LINES);
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (is_in_pass(work, denial) && !denial->advice)
            denial->advice = mend_denial(work, denial);
    }
    for (size_t i = 0; i < work->written.members.count; i++)
        settle_carve_outs(work, work->written.members.items[i].ptr);
}

/* On a private loopback, a client may well have been quicker than the run's own server. */
static void forget_own_ports(struct inquiry *inquiry)
{
    for (size_t i = 0;
         inquiry->policy->net.mode.number == NET_LOOPBACK && i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->lack == LACK_CONNECT && denial->ports.count &&
            set_find(&inquiry->own_ports,
                     str_from(arena_printf(inquiry->arena, "%d", denial->ports.items[0]))) !=
                SET_ABSENT)
            denial->lack = LACK_NOTHING;
    }
}

/* Runtimes open sockets just to see what the host has. That is no reason to open the whole
 * network, so such a denial counts only if nothing shows that its process went on. */
static void excuse_idle_sockets(struct inquiry *inquiry, bool succeeded)
{
    struct set went_on = {0};
    for (size_t i = inquiry->denials.count; i-- > 0;) {
        struct denial *denial = &inquiry->denials.items[i];
        struct str process = str_from(denial->process);
        if (lacks_network(denial) && !denial->ports.count)
            denial->is_harmless |= succeeded || set_find(&went_on, process) != SET_ABSENT;
        else if ((denial->lack == LACK_READ || denial->lack == LACK_WRITE) &&
                 !denial->is_harmless && !lies_within(denial->target, "/etc"))
            set_add(inquiry->arena, &went_on, process);
    }
}

void find_remedy(struct inquiry *inquiry, const struct places *places, bool succeeded,
                 struct remedy *remedy)
{
    struct remedy unused = {0};
    excuse_idle_sockets(inquiry, succeeded);
    forget_own_ports(inquiry);
    mend(&(struct mending){.inquiry = inquiry, .places = places, .remedy = remedy});
    mend(&(struct mending){
        .inquiry = inquiry, .places = places, .remedy = &unused, .is_harmless = true});
}
