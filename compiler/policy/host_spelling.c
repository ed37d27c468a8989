#include "compiler/policy/host_spelling.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/host_parts.h"
#include "runtime/order/host_rule.h"

#include <string.h>

/* A step that meets a slip notes it and mends it, so that the help can give the whole line. */
struct spelling {
    struct arena *arena;
    struct host_parts parts;
    const char *slip;
    const char *host; /* all of the line before its port */
    uint64_t port;
};

uint16_t port_of_scheme(struct str scheme)
{
    static const struct {
        const char *name;
        uint16_t port;
    } schemes[] = {{"https", 443},  {"http", 80},    {"wss", 443},       {"ws", 80},
                   {"ssh", 22},     {"sftp", 22},    {"git", 9418},      {"rsync", 873},
                   {"mysql", 3306}, {"redis", 6379}, {"postgres", 5432}, {"postgresql", 5432}};
    str_take_prefix(&scheme, "git+");
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (str_is(scheme, schemes[i].name))
            return schemes[i].port;
    return ANY_PORT;
}

/* This and the other steps return help for what cannot be mended, or null. */
static const char *check_characters(struct str text)
{
    if (str_find(text, " //") || str_find(text, " --") || str_find(text, "#"))
        return "write the host alone; a comment starts with `#`, and only in a file";
    if (str_find(text, "$") || str_find(text, "{env:"))
        return "no variable is expanded here; write the host itself, or give `--allow-host`";
    if (text.ptr[strcspn(text.ptr, " \t,;|{")])
        return "a line is one host and one port; give each its own, as `host += example.org:22`";
    return NULL;
}

static const char *read_port(struct spelling *spelling)
{
    const struct host_parts *parts = &spelling->parts;
    spelling->port = parts->scheme.ptr ? port_of_scheme(parts->scheme) : DEFAULT_HOST_PORT;
    if (str_is(parts->scheme, "udp"))
        return "only TCP is admitted; UDP needs `mode = allow`";
    if (!parts->port.ptr && spelling->port == ANY_PORT)
        return "this scheme's port is not known; give the number, as in `host = example.org:22`";
    if (!parts->port.ptr || (str_to_number(parts->port, 10, &spelling->port) &&
                             spelling->port != ANY_PORT && spelling->port <= UINT16_MAX))
        return NULL;
    spelling->slip = "a port is a number";
    spelling->port = port_of_scheme(parts->port);
    return spelling->port != ANY_PORT
               ? NULL
               : "a port is one number from 1 to 65535; give each its own line, as "
                 "`host += example.org:8080`";
}

static const char *written_range(struct arena *arena, const struct ip_address *address,
                                 uint64_t bits)
{
    char text[ADDRESS_TEXT_SIZE];
    bool is_version_4 = is_version_4_address(address);
    const char *host =
        arena_printf(arena, is_version_4 ? "%s" : "[%s]", write_ip_address(address, text));
    unsigned written = (unsigned)bits - (is_version_4 ? VERSION_4_OFFSET * 8 : 0);
    return bits == ADDRESS_BITS ? host : arena_printf(arena, "%s/%u", host, written);
}

static const char *read_range(struct spelling *spelling, const struct ip_address *address)
{
    const struct host_parts *parts = &spelling->parts;
    unsigned most = str_find(parts->host, ":") ? ADDRESS_BITS : 32;
    uint64_t bits = most;
    if (parts->bits.ptr && (!str_to_number(parts->bits, 10, &bits) || bits > most))
        return arena_printf(spelling->arena,
                            "after the `/` comes a number of bits up to %u, as in "
                            "`host = 10.0.0.0/8:5432`",
                            most);
    bits += ADDRESS_BITS - most;
    struct ip_address start = *address;
    for (uint64_t bit = bits; bit < ADDRESS_BITS; bit++)
        start.bytes[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
    spelling->host = written_range(spelling->arena, &start, bits);
    if (!share_prefix(address, &start, ADDRESS_BITS))
        spelling->slip = "the address is not the start of its range; for it alone drop the `/` and "
                         "its number, and for the whole range";
    return NULL;
}

/* Programs disagree about `010.0.0.1` and `127.1`, so the likely meaning is only offered. */
static const char *read_odd_address(struct spelling *spelling, struct str text)
{
    static const char help[] = "an address is four decimal numbers up to 255, as in "
                               "`host = 192.0.2.1`, and a range is as in `host = 10.0.0.0/8`";
    uint8_t bytes[4] = {0};
    size_t count = 0, stars = 0;
    for (bool has_more = true; has_more; count++) {
        struct str label;
        uint64_t number = 0;
        has_more = str_cut(text, '.', &label, &text);
        if (count == sizeof bytes || (!count && !has_more))
            return help;
        if (str_is(label, "*"))
            stars++;
        else if (stars || !str_to_number(label, 10, &number) || number > UINT8_MAX)
            return help;
        bytes[has_more ? count : 3] = (uint8_t)number;
    }
    struct ip_address address = version_4_address(bytes);
    size_t open_bytes = stars ? sizeof bytes - (count - stars) : 0;
    spelling->host = written_range(spelling->arena, &address, ADDRESS_BITS - open_bytes * 8);
    spelling->slip = stars ? "a range is written with `/`"
                           : "an address is four decimal numbers with no leading zeros";
    return spelling->parts.path.ptr ? help : NULL;
}

static const char *name_help(struct str name)
{
    for (size_t i = 0; i < name.len; i++)
        if ((unsigned char)name.ptr[i] >= 0x80)
            return "a name is ASCII; write any other in its `xn--` form, which `idn2 NAME` prints";
    if (name.len > LONGEST_HOST_NAME)
        return "a name has at most 253 characters";
    return "a name is labels of 1 to 63 letters, digits, `-` and `_`, with one dot between them, "
           "as in `host = example.org`";
}

/* Returns the whole labels that follow the last `*`, or all that follows a first one. */
static struct str after_wildcards(struct str name)
{
    struct str rest = name, skipped;
    while (str_find(rest, "*"))
        str_cut(rest, '*', &skipped, &rest);
    if (rest.ptr != name.ptr + 1 || str_starts_with(rest, "."))
        str_cut(rest, '.', &skipped, &rest);
    return rest;
}

static const char *read_wildcard(struct spelling *spelling, struct str name)
{
    struct str domain = after_wildcards(name);
    spelling->host = arena_printf(spelling->arena, "*.%.*s", STR_ARG(domain));
    if (str_is(name, spelling->host))
        return is_host_name(domain.ptr, domain.len) ? NULL : name_help(domain);
    if (!str_find(domain, ".") || !is_host_name(domain.ptr, domain.len))
        return "a wildcard is one `*.` at the start, as in `host = *.example.org`; otherwise list "
               "each name";
    spelling->slip = "a wildcard is one `*.` at the start, and admits all names beneath the rest, "
                     "but not the rest itself";
    return NULL;
}

static bool has_only(struct str text, const char *bytes)
{
    for (size_t i = 0; i < text.len; i++)
        if (!strchr(bytes, text.ptr[i]))
            return false;
    return true;
}

static const char *read_host(struct spelling *spelling)
{
    struct str host = spelling->parts.host;
    struct ip_address address;
    if (str_ends_with(host, "."))
        host.len--;
    if (read_ip_address(host.ptr, host.len, &address))
        return read_range(spelling, &address);
    if (spelling->parts.has_brackets || str_find(host, ":"))
        return "brackets and colons are for an IPv6 address with no zone, as in "
               "`host = [2001:db8::1]:443`";
    if (str_starts_with(host, "!") || str_starts_with(host, "-"))
        return "no host is optional or left out; list just those that are admitted";
    if (has_only(host, "*."))
        return "name the host; for every host, write `mode = ports` with `connect`, or "
               "`mode = allow`";
    if (host.len <= strlen("65535") && has_only(host, "0123456789"))
        return "a port follows its host, as in `host = example.org:8080`";
    if (!is_host_name(host.ptr, host.len) &&
        (has_only(host, "0123456789.*") || str_starts_with(host, "0x")))
        return read_odd_address(spelling, host);
    if (str_find(host, "*") || str_starts_with(host, "."))
        return read_wildcard(spelling, host);
    spelling->host = str_copy(spelling->arena, host);
    return is_host_name(host.ptr, host.len) ? NULL : name_help(host);
}

static void replace_spellings_of_localhost(struct spelling *spelling)
{
    if (strcmp(spelling->host, "0.0.0.0") == 0 || strcmp(spelling->host, "[::]") == 0) {
        spelling->slip = "this is the address on which a server listens; to reach that server";
        spelling->host = "localhost";
    } else if (str_ends_with(str_from(spelling->host), ".localhost")) {
        spelling->slip =
            "programs take this for the loopback's address, and ask for no name; to reach that";
        spelling->host = "localhost";
    }
}

/* A path or a user would promise a narrowing that nothing enforces. */
static const char *slip_in_parts(const struct host_parts *parts)
{
    if (parts->path.ptr)
        return "a host is admitted with all of its paths";
    if (parts->user.ptr)
        return "a host is admitted for all of its users";
    if (parts->is_port_unclear)
        return "an IPv6 address needs brackets to tell it from a port; if the last number is one";
    return parts->is_port_early ? "the port comes last" : NULL;
}

static struct str in_lower_case(struct arena *arena, struct str text)
{
    char *copy = str_copy(arena, text);
    for (char *at = copy; *at; at++)
        *at = lower_case(*at);
    return str_from(copy);
}

struct host_spelling spell_host(struct arena *arena, struct str text)
{
    text = in_lower_case(arena, text);
    struct spelling spelling = {.arena = arena, .parts = cut_host(text)};
    const char *help = check_characters(text);
    help = help ? help : read_port(&spelling);
    help = help ? help : read_host(&spelling);
    if (help)
        return (struct host_spelling){.help = help};
    replace_spellings_of_localhost(&spelling);
    const char *line = arena_printf(arena, "%s:%u", spelling.host, (unsigned)spelling.port);
    const char *slip = spelling.slip ? spelling.slip : slip_in_parts(&spelling.parts);
    if (!slip)
        return (struct host_spelling){.line = line};
    return (struct host_spelling){
        .help = arena_printf(arena, "%s: write `host = %s`", slip,
                             spelling.port == DEFAULT_HOST_PORT ? spelling.host : line)};
}
