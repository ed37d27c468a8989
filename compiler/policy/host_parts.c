#include "compiler/policy/host_parts.h"

#include "runtime/base/address.h"

#include <string.h>

/* Moves all before the first of `stops` out of `rest`. */
static struct str take_until(struct str *rest, const char *stops)
{
    struct str taken = {rest->ptr, 0};
    while (taken.len < rest->len && !strchr(stops, rest->ptr[taken.len]))
        taken.len++;
    *rest = str_skip(*rest, taken.len);
    return taken;
}

static bool cut_at_last(struct str text, char separator, struct str *before, struct str *after)
{
    size_t end = text.len;
    while (end && text.ptr[end - 1] != separator)
        end--;
    if (!end)
        return false;
    *before = (struct str){text.ptr, end - 1};
    *after = str_skip(text, end);
    return true;
}

static bool is_address(struct str text)
{
    struct ip_address address;
    return read_ip_address(text.ptr, text.len, &address);
}

static void cut_brackets(struct str inside, struct str after, struct host_parts *parts)
{
    parts->has_brackets = true;
    parts->host = inside;
    cut_at_last(inside, '/', &parts->host, &parts->bits);
    if (str_take_prefix(&after, ":") || after.len)
        parts->port = after;
}

static void cut_port(struct str text, struct host_parts *parts)
{
    struct str before, after;
    uint64_t number;
    parts->host = text;
    if (str_starts_with(text, "[") && str_cut(str_skip(text, 1), ']', &before, &after)) {
        cut_brackets(before, after, parts);
    } else if (cut_at_last(text, ':', &before, &after)) {
        bool has_colons = str_find(before, ":");
        parts->is_port_unclear =
            has_colons && is_address(before) && str_to_number(after, 10, &number);
        if (!has_colons || parts->is_port_unclear) {
            parts->host = before;
            parts->port = after;
        }
    }
}

/* Moves the user, the host and its port out of `rest`. A `/` within brackets does not end them. */
static struct str take_authority(struct str *rest)
{
    const char *start = rest->ptr;
    if (str_starts_with(*rest, "["))
        take_until(rest, "]");
    take_until(rest, "/?#");
    return str_between(start, rest->ptr);
}

/* In a URL, what follows a `/` is a path even if it is a number. */
static void cut_range(struct str authority, struct str *rest, struct host_parts *parts)
{
    if (parts->scheme.ptr || parts->bits.ptr || rest->len < 2 || rest->ptr[0] != '/' ||
        rest->ptr[1] < '0' || rest->ptr[1] > '9' || !is_address(parts->host))
        return;
    if (is_address(authority))
        *parts = (struct host_parts){.user = parts->user, .host = authority};
    parts->is_port_early = parts->port.ptr != NULL;
    *rest = str_skip(*rest, 1);
    parts->bits = take_until(rest, ":");
    if (!parts->is_port_early && str_take_prefix(rest, ":"))
        parts->port = take_until(rest, "/");
}

/* Git and scp read user@host:path and host:directory/path as ssh. */
static bool is_remote(const struct host_parts *parts)
{
    uint64_t number;
    if (parts->scheme.ptr)
        return false;
    return parts->user.ptr
               ? !str_find(parts->user, ":")
               : parts->path.ptr && parts->port.len && !str_to_number(parts->port, 10, &number);
}

static void read_as_remote(struct host_parts *parts)
{
    uint64_t number;
    parts->scheme = STR("ssh");
    if (!str_to_number(parts->port, 10, &number) || parts->path.ptr) {
        parts->path = parts->port.len ? parts->port : parts->path;
        parts->port = (struct str){0};
    }
}

struct host_parts cut_host(struct str text)
{
    struct host_parts parts = {0};
    struct str rest = text, scheme = take_until(&rest, ":/");
    if (str_take_prefix(&rest, "://"))
        parts.scheme = scheme;
    else
        rest = text;
    struct str authority = take_authority(&rest);
    cut_at_last(authority, '@', &parts.user, &authority);
    cut_port(authority, &parts);
    cut_range(authority, &rest, &parts);
    if (rest.len && !str_is(rest, "/"))
        parts.path = rest;
    if (is_remote(&parts))
        read_as_remote(&parts);
    return parts;
}
