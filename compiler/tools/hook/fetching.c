/* The tools that fetch. The harnesses read a URL by the WHATWG's rules. Where those would rewrite
 * its host, or other readers would find another one, the model is asked to spell it plainly. */
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443, LONGEST_HOST = 255 };

struct url {
    struct str scheme, host, rest; /* each has a NUL after it, but for the scheme */
    uint16_t port;
    bool has_port;
};

/* Tabs and line ends count for nothing, and nor do spaces and controls at either end. */
static struct str cleaned(struct arena *arena, struct str text)
{
    struct buffer kept = {.arena = arena};
    while (text.len && (uint8_t)text.ptr[text.len - 1] <= ' ')
        text.len--;
    for (size_t i = 0; i < text.len; i++)
        if (!strchr("\t\n\r", text.ptr[i]) && (kept.length || (uint8_t)text.ptr[i] > ' '))
            buffer_byte(&kept, text.ptr[i]);
    return buffer_text(&kept);
}

static bool has_only(struct str text, const char *bytes)
{
    for (size_t i = 0; i < text.len; i++)
        if (!text.ptr[i] || !strchr(bytes, lower_case(text.ptr[i])))
            return false;
    return true;
}

/* A host whose last label is a number is an address, in which `0x7f.1` and `0177.0.0.1` are too. */
static bool is_odd_address(struct str host)
{
    size_t labels = 0, plain = 0;
    struct str label = host;
    for (struct str rest = host; rest.len; labels++) {
        uint64_t number;
        str_cut(rest, '.', &label, &rest);
        plain += str_to_number(label, 10, &number) && number <= UINT8_MAX &&
                 (label.len == 1 || label.ptr[0] != '0');
    }
    bool is_hex = str_take_prefix(&label, "0x") || str_take_prefix(&label, "0X");
    return has_only(label, is_hex ? "0123456789abcdef" : "0123456789") &&
           (labels != 4 || plain != 4 || str_ends_with(host, "."));
}

static const char *read_authority(struct arena *arena, struct str authority, struct url *url)
{
    for (struct str user, after; str_cut(authority, '@', &user, &after);)
        authority = after;
    struct str host, port;
    bool is_bracketed = str_take_prefix(&authority, "[");
    bool is_cut = str_cut(authority, is_bracketed ? ']' : ':', &host, &port);
    if (is_bracketed && (!is_cut || (port.len && !str_take_prefix(&port, ":"))))
        return "its host is malformed";
    uint64_t number = 0;
    url->has_port = port.len > 0;
    if (url->has_port && (!str_to_number(port, 10, &number) || !number || number > UINT16_MAX))
        return "its port is no number from 1 to 65535";
    url->port = (uint16_t)number;
    url->host = str_from(str_copy(arena, host));
    if (is_bracketed)
        return str_find(host, ":") && has_only(host, "0123456789abcdef:.") &&
                       host.len < LONGEST_HOST
                   ? NULL
                   : "its host is malformed";
    if (!host.len || host.len > LONGEST_HOST ||
        !has_only(host, "abcdefghijklmnopqrstuvwxyz0123456789-._"))
        return "its host is not a plain ASCII name; write an international one in its xn-- form";
    return is_odd_address(host) ? "its address is not four plain decimal numbers" : NULL;
}

/* Returns null, or why the URL cannot be judged. */
static const char *read_url(struct arena *arena, struct str text, struct url *url)
{
    static const char *const plain[] = {"http", "ws", NULL}, *const secure[] = {"https", "wss",
                                                                                NULL};
    struct str rest;
    *url = (struct url){0};
    bool has_scheme = str_cut(cleaned(arena, text), ':', &url->scheme, &rest);
    url->rest = rest;
    if (has_scheme && str_is_any_case(url->scheme, "file"))
        return NULL;
    if (!has_scheme || !(str_is_listed(url->scheme, plain) || str_is_listed(url->scheme, secure)))
        return "it does not start with https:// or http://";
    const char *start = rest.ptr + strspn(rest.ptr, "/"), *end = start + strcspn(start, "/?#");
    if (memchr(start, '\\', (size_t)(end - start)))
        return "it has a backslash before its path";
    url->rest = str_from(end);
    const char *fault = read_authority(arena, str_between(start, end), url);
    if (!url->has_port)
        url->port = str_is_listed(url->scheme, plain) ? HTTP_PORT : HTTPS_PORT;
    return fault;
}

static bool may_fetch_file(struct hearing *hearing, struct str rest)
{
    rest.len = strcspn(rest.ptr, "?#");
    if (!str_take_prefix(&rest, "//localhost"))
        str_take_prefix(&rest, "//");
    struct str path = percent_decoded(hearing->arena, rest);
    if (path.ptr[0] != '/' || str_find(rest, "\\") || strlen(path.ptr) != path.len)
        return deny_tool(hearing, "the policy cannot judge this URL: write it as file:///PATH");
    return may_read(hearing, path.ptr);
}

static bool may_connect(struct hearing *hearing, const char *host, uint16_t port)
{
    return obey(hearing, "connect to", judge_connect(hearing->judge, host, port));
}

bool may_fetch(struct hearing *hearing, struct str text)
{
    struct url url;
    const char *fault = read_url(hearing->arena, text, &url);
    if (fault && hearing->order->net_mode == NET_ALLOW && url.host.ptr)
        return true;
    if (fault)
        return deny_tool(hearing, "the policy cannot judge this URL: %s", fault);
    if (!url.host.ptr)
        return may_fetch_file(hearing, url.rest);
    if (!may_connect(hearing, url.host.ptr, url.port)) {
        if (url.port == HTTP_PORT && judge_connect(hearing->judge, url.host.ptr, HTTPS_PORT).could)
            deny_tool(hearing, "the policy does not admit %s:80, but its port 443; use https://",
                      url.host.ptr);
        return false;
    }
    enum harness_kind harness = hearing->event->harness->kind;
    /* Claude Code fetches http:// as https://, and Gemini a file on GitHub from its raw host. */
    if (harness == CLAUDE && str_is_any_case(url.scheme, "http") && url.port == HTTP_PORT)
        return may_connect(hearing, url.host.ptr, HTTPS_PORT);
    if (harness == GEMINI && str_is_any_case(url.host, "github.com") && str_find(url.rest, "blob"))
        return may_connect(hearing, "raw.githubusercontent.com", url.port);
    return true;
}

bool hear_fetch(struct hearing *hearing)
{
    const char *url;
    return need_subject(hearing, &url) && may_fetch(hearing, str_from(url));
}

bool hear_prompted_fetch(struct hearing *hearing)
{
    const char *url, *prompt;
    if (!take_subject(hearing, &url) || !take_string(hearing, "prompt", &prompt) ||
        (url && !may_fetch(hearing, str_from(url))))
        return false;
    bool has_url = url != NULL;
    for (struct str rest = str_from(prompt ? prompt : ""), word; next_token(&rest, &word);) {
        if (str_find(word, "://") && !may_fetch(hearing, word))
            return false;
        has_url |= str_find(word, "://") != NULL;
    }
    return has_url || deny_tool(hearing, "there is no URL that starts with https:// or http://");
}
