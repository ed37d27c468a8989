/* The narrowest change to [net] that allows what was denied. */
#include "compiler/tools/why/remedy.h"

#include <string.h>

struct network_cure {
    struct remedy_pass *work;
    const struct policy *policy;
    struct {
        ARRAY_OF(struct denial *);
    } denials;
    struct buffer advice; /* for one denial */
};

static uint64_t present_mode(const struct network_cure *cure)
{
    return cure->policy->net.mode.number;
}

static void advise_line(struct network_cure *cure, struct new_line line)
{
    const char *text = add_new_line(cure->work->arena, cure->work->remedy, line);
    bool is_first = !cure->advice.length;
    buffer_printf(&cure->advice, "%s%s", is_first ? "" : ", ",
                  text + (is_first ? 0 : strlen("[net] ")));
}

static void advise_mode(struct network_cure *cure, enum net_mode mode, const char *name)
{
    if (present_mode(cure) == mode)
        return;
    advise_line(cure, (struct new_line){"net", "mode", name, NULL});
    cure->work->reaches_out |= mode != NET_LOOPBACK && !cure->work->is_minor;
    if (was_added(cure->work->inquiry, &cure->policy->net.mode))
        remove_line(cure->work, &cure->policy->net.mode);
}

static void advise_port(struct network_cure *cure, const char *key, int port)
{
    advise_line(cure,
                (struct new_line){"net", key, arena_printf(cure->work->arena, "%d", port), NULL});
}

static void remove_all(struct network_cure *cure, const struct values *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        remove_line(cure->work, &lines->items[i]);
}

/* No other mode goes with `host` lines. Under `ports`, those hosts need theirs. */
static void give_up_hosts(struct network_cure *cure, bool keeps_ports)
{
    const struct values *lines = &cure->policy->net.host;
    struct host_rule rule;
    remove_all(cure, lines);
    for (size_t i = 0; keeps_ports && i < lines->count; i++) {
        if (!read_host_rule(lines->items[i].text.ptr, &rule))
            continue;
        if (rule.kind == HOST_NAME || rule.kind == HOST_WILDCARD)
            advise_port(cure, "connect", DNS_PORT);
        advise_port(cure, "connect", rule.port);
    }
}

static void cure_by_allowing(struct network_cure *cure, const struct denial *denial)
{
    advise_mode(cure, NET_ALLOW, "allow");
    remove_all(cure, &cure->policy->net.connect);
    remove_all(cure, &cure->policy->net.bind);
    add_caution(cure->work, "this allows the whole network");
    if (denial->need == NEED_CONNECT && !denial->ports.count)
        cure->work->remedy->next_round =
            "To see which ports would do, ask again with --set net.mode=ports";
}

static void cure_by_ports(struct network_cure *cure, const struct denial *denial)
{
    advise_mode(cure, NET_PORTS, "ports");
    for (size_t i = 0; i < denial->ports.count; i++)
        advise_port(cure, denial->need == NEED_BIND ? "bind" : "connect", denial->ports.items[i]);
    for (size_t i = 0; i < denial->hosts.count; i++)
        if (denial->hosts.items[i].port && denial->kind == ACTION_LOOK_UP)
            advise_port(cure, "connect", denial->hosts.items[i].port);
    if (present_mode(cure) != NET_PORTS)
        add_caution(cure->work, "this allows these ports at any address");
}

static bool was_called(const struct inquiry *inquiry, const char *host, int port)
{
    for (size_t i = 0; i < inquiry->destinations.count; i++) {
        const struct destination *destination = &inquiry->destinations.items[i];
        if (destination->port == port && str_is(destination->hosts.items[0], host))
            return true;
    }
    return false;
}

static void drop_wrong_guesses(struct network_cure *cure, const char *host)
{
    const struct values *lines = &cure->policy->net.host;
    struct endpoint guess;
    for (const struct value *line = lines->items; line < lines->items + lines->count; line++)
        if (str_find(place_line(line->place), GUESSED_PORT) &&
            read_endpoint(cure->work->arena, line->text, &guess) && strcmp(guess.host, host) == 0 &&
            !was_called(cure->work->inquiry, host, guess.port ? guess.port : DEFAULT_HOST_PORT))
            remove_line(cure->work, line);
}

static void cure_by_hosts(struct network_cure *cure, const struct denial *denial)
{
    advise_mode(cure, NET_HOSTS, "hosts");
    for (size_t i = 0; i < denial->hosts.count; i++) {
        const char *host = spell_host_line(cure->work->arena, denial->hosts.items[i]);
        advise_line(cure, (struct new_line){"net", "host", host,
                                            denial->has_guessed_port ? GUESSED_PORT : NULL});
        drop_wrong_guesses(cure, denial->hosts.items[i].host);
    }
    if (denial->has_guessed_port)
        cure->work->remedy->next_round =
            "A lookup names no port, so ask again after the change, which shows if the guess is wrong";
}

/* This admits nothing yet, but lets the program get as far as to name what it wants. */
static void cure_by_empty_list(struct network_cure *cure, const struct denial *denial)
{
    cure_by_hosts(cure, denial);
    cure->work->remedy->next_round = "This admits no host yet, so ask again after the change to "
                                     "see the names that the program looks up";
}

static void cure_by_loopback(struct network_cure *cure, const struct denial *denial)
{
    advise_mode(cure, NET_LOOPBACK, "loopback");
    remove_all(cure, &cure->policy->net.bind);
    if (!denial->is_own_talk)
        cure->work->remedy->next_round = "This lets the run talk only to itself; if it needs "
                                         "more, ask again after the change to see the hosts";
}

typedef void way_to_cure(struct network_cure *cure, const struct denial *denial);

/* A socket that was never made may have been meant for the run's own listener, and so may a lookup
 * whose name is not known. Only a network namespace has UDP. */
static bool fits_loopback(const struct network_cure *cure)
{
    bool takes_namespace = false;
    for (size_t i = 0; i < cure->denials.count; i++) {
        const struct denial *denial = cure->denials.items[i];
        if (present_mode(cure) == NET_NONE ? denial->hosts.count || denial->is_beyond_hosts
                                           : !denial->is_own_talk)
            return false;
        takes_namespace |= denial->need == NEED_NETWORK;
    }
    return could_add(cure->work, takes_namespace ? "[net]\nmode = loopback\n[fs]\ntmpfs = /var"
                                                 : "[net]\nmode = loopback");
}

static way_to_cure *choose_way(const struct network_cure *cure)
{
    bool fits_hosts = present_mode(cure) != NET_PORTS, fits_ports = true, has_host = false;
    if (fits_loopback(cure))
        return cure_by_loopback;
    for (size_t i = 0; i < cure->denials.count; i++) {
        const struct denial *denial = cure->denials.items[i];
        fits_hosts &= denial->need == NEED_CONNECT && !denial->is_beyond_hosts;
        fits_ports &= denial->need != NEED_NETWORK && denial->ports.count;
        has_host |= denial->hosts.count > 0;
    }
    if (fits_hosts &&
        (present_mode(cure) == NET_HOSTS || could_add(cure->work, "[net]\nhost = localhost:1")))
        return has_host ? cure_by_hosts : cure_by_empty_list;
    return fits_ports && (present_mode(cure) == NET_PORTS ||
                          could_add(cure->work, "[net]\nmode = ports\nconnect = 1"))
               ? cure_by_ports
               : cure_by_allowing;
}

/* Returns the advice that it gave last. */
static const char *apply_cure(struct network_cure *cure)
{
    struct arena *arena = cure->work->arena;
    way_to_cure *way = choose_way(cure);
    for (size_t i = 0; i < cure->denials.count; i++) {
        cure->advice = (struct buffer){.arena = arena};
        way(cure, cure->denials.items[i]);
        cure->denials.items[i]->advice = buffer_text(&cure->advice).ptr;
    }
    cure->advice = (struct buffer){.arena = arena};
    if (present_mode(cure) == NET_HOSTS && (way == cure_by_ports || way == cure_by_allowing))
        give_up_hosts(cure, way == cure_by_ports);
    return cure->denials.items[cure->denials.count - 1]->advice;
}

/* Whether `ports` is there for anything but the run's talk with itself. */
static bool has_use_for_ports(const struct remedy_pass *work)
{
    const struct policy *policy = work->inquiry->policy;
    bool has_use = policy->net.connect.count > 0;
    for (size_t i = 0; i < policy->net.bind.count; i++)
        has_use |= policy->net.bind.items[i].number != 0;
    FOR_EACH_OPEN (denial, work)
        has_use |= needs_network(denial) && !denial->is_own_talk;
    return has_use;
}

static void leave_own_talk_to_user(struct remedy_pass *work)
{
    FOR_EACH_OPEN (denial, work) {
        if (!denial->is_own_talk)
            continue;
        denial->hindrance = HINDERED_BY_BREADTH;
        denial->advice = "[net] mode = loopback, or `host` lines, in place of the ports: either "
                         "admits the run's own listeners, whose port is new each time";
    }
}

/* Minor denials have little in common, so each gets a cure of its own. */
void allow_network(struct remedy_pass *work)
{
    struct network_cure cure = {.work = work, .policy = work->inquiry->policy};
    const char *advice = NULL;
    if (has_use_for_ports(work))
        leave_own_talk_to_user(work);
    FOR_EACH_OPEN (denial, work) {
        if (!needs_network(denial))
            continue;
        ARRAY_PUSH(work->arena, &cure.denials, denial);
        if (work->is_minor) {
            advice = apply_cure(&cure);
            cure.denials.count = 0;
        }
    }
    if (cure.denials.count)
        advice = apply_cure(&cure);
    for (size_t i = 0; advice && i < work->inquiry->denials.count; i++) {
        struct denial *denial = &work->inquiry->denials.items[i];
        if (denial->advice || !comes_with_network(work->inquiry, denial))
            continue;
        denial->advice = advice;
        denial->is_minor = work->is_minor;
    }
}
