#include "compiler/tools/tracer/endpoint.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/host_parts.h"
#include "compiler/policy/host_spelling.h"

#include <ctype.h>
#include <string.h>

/* A URL that stands in a script ends where no host could go on. */
static struct str until_delimiter(struct str text)
{
    size_t length = 0;
    while (length < text.len && !strchr(" \t\n\"'`()\\;,|<>", text.ptr[length]))
        length++;
    return (struct str){text.ptr, length};
}

static bool read_host(struct arena *arena, struct str text, const char **host)
{
    struct ip_address address;
    if (read_ip_address(text.ptr, text.len, &address)) {
        *host = spell_address(arena, &address);
        return true;
    }
    text.len -= str_ends_with(text, ".");
    char *name = str_copy(arena, text);
    for (size_t i = 0; i < text.len; i++)
        name[i] = lower_case(name[i]);
    *host = name;
    return is_host_name(name, text.len);
}

bool read_endpoint(struct arena *arena, struct str text, struct endpoint *endpoint)
{
    struct host_parts parts = cut_host(text);
    uint64_t port = parts.scheme.ptr ? port_of_scheme(parts.scheme) : ANY_PORT;
    if (parts.port.len && (!str_to_number(parts.port, 10, &port) || port > UINT16_MAX))
        return false;
    endpoint->port = (int)port;
    return read_host(arena, parts.host, &endpoint->host);
}

struct endpoints endpoints_in_command(struct arena *arena, struct str command)
{
    struct endpoints found = {0};
    while (command.len) {
        struct str word = until_delimiter(command), option, value;
        struct endpoint endpoint;
        command = str_skip(command, word.len + (word.len < command.len));
        if (str_cut(word, '=', &option, &value) && !str_find(option, "://"))
            word = value;
        if ((str_find(word, "://") || str_starts_with(word, "git@")) &&
            read_endpoint(arena, word, &endpoint) && endpoint.port)
            ARRAY_PUSH(arena, &found, endpoint);
    }
    return found;
}

static bool continues_name(char byte)
{
    return isalnum((unsigned char)byte) || byte == '.' || byte == '-' || byte == '_';
}

bool mentions_host(struct str command, const char *host)
{
    size_t length = strlen(host);
    for (size_t at = 0; at + length <= command.len; at++)
        if (strncasecmp(command.ptr + at, host, length) == 0 &&
            (at == 0 || !continues_name(command.ptr[at - 1])) &&
            (at + length == command.len || !continues_name(command.ptr[at + length])))
            return true;
    return false;
}

const char *spell_address(struct arena *arena, const struct ip_address *address)
{
    static const char *const local[] = {"127.0.0.1", "::1", "0.0.0.0", "::"};
    const char *text = write_ip_address(address, ARENA_NEW(arena, char, ADDRESS_TEXT_SIZE));
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if (strcmp(text, local[i]) == 0)
            return "localhost";
    return text;
}

bool is_address_text(const char *host)
{
    struct ip_address address;
    return strcmp(host, "localhost") == 0 || read_ip_address(host, strlen(host), &address);
}

const char *spell_endpoint(struct arena *arena, struct endpoint endpoint)
{
    return strchr(endpoint.host, ':') ? arena_printf(arena, "[%s]:%d", endpoint.host, endpoint.port)
                                      : arena_printf(arena, "%s:%d", endpoint.host, endpoint.port);
}

const char *spell_host_line(struct arena *arena, struct endpoint endpoint)
{
    bool is_usual = !endpoint.port || endpoint.port == DEFAULT_HOST_PORT;
    return is_usual && !is_address_text(endpoint.host) ? endpoint.host
                                                       : spell_endpoint(arena, endpoint);
}
