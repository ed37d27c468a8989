/* The caller's proxy variables, and which destinations they are for. */
#include "runtime/linux/protocols/wire.h"
#include "runtime/linux/relay/relay.h"
#include "runtime/plan/resolving.h"

enum { HTTP_PORT = 80 };

/* Returns a copy, since the relay wipes the caller's variables. */
static char *proxy_variable(const struct call *call, const char *lower, const char *upper)
{
    const char *value = caller_variable(call, lower);
    if (!value || !*value)
        value = caller_variable(call, upper);
    return formatted("%s", value && !is_under_sudo(call) ? value : "");
}

static struct text without_percents(const char *written)
{
    struct text text = {0};
    for (; *written; written++) {
        int high = *written == '%' ? value_of_hex_byte((uint8_t)written[1]) : -1;
        int low = high < 0 ? -1 : value_of_hex_byte((uint8_t)written[2]);
        text_append(&text, low < 0 ? written : &(char){(char)(high << 4 | low)}, 1);
        written += low < 0 ? 0 : 2;
    }
    return text;
}

static const char *basic_credentials(const char *user)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct text plain = without_percents(user), line = {0};
    text_put(&plain, strchr(user, ':') ? "" : ":");
    text_put(&line, "Proxy-Authorization: Basic ");
    for (size_t start = 0; start < plain.length; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < plain.length ? (uint8_t)plain.bytes[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            text_append(&line, start + i > plain.length ? "=" : &digits[group >> (18 - 6 * i) & 63],
                        1);
    }
    text_put(&line, "\r\n");
    return line.bytes;
}

/* Cuts the port off HOST:PORT or [HOST]:PORT, and returns the host. No port is 0; a bad one, -1. */
static char *cut_port(char *text, int64_t *port)
{
    char *rest = text + (*text == '['), *colon = strchr(text, ':');
    *port = ANY_PORT;
    if (*text != '[' && colon && strchr(colon + 1, ':'))
        return text;
    char *host = cut_at(&rest, *text == '[' ? ']' : ':');
    const char *digits = rest + (*rest == ':');
    if (*digits)
        *port = read_decimal(&digits);
    *port = *digits || *port > UINT16_MAX ? -1 : *port;
    return host;
}

/* The message leaves the value out, since it may hold a password. */
static const struct error *read_proxy(const char *variable, char *url, struct proxy *proxy)
{
    struct ip_address address;
    int64_t port = 0;
    char *colon = strchr(url, ':'), *host = url;
    bool is_http = true;
    if (colon && after_prefix(colon, "://")) {
        is_http = strcmp(plain_name(cut_at(&host, ':')), "http") == 0;
        host += strlen("//");
    }
    proxy->credentials = "";
    char *user = host;
    for (char *at; (at = strchr(host, '@'));)
        host = at + 1;
    if (host != user)
        proxy->credentials = basic_credentials(substring(user, (size_t)(host - 1 - user)));
    host = plain_name(cut_port(cut_at(&host, '/'), &port));
    if (!is_http || port < 0 ||
        !(is_host_name(host, strlen(host)) || read_ip_address(host, strlen(host), &address)))
        return refusal(FAIL_GUARANTEE,
                       "net.mode = hosts cannot go through the proxy in %s; write it as "
                       "http://HOST:PORT, or unset it",
                       variable);
    proxy->host = host;
    proxy->port = port ? (uint16_t)port : HTTP_PORT;
    return NULL;
}

static const struct error *choose_proxy(const struct call *call, const char *lower,
                                        const char *upper, struct proxy *proxy)
{
    char *url = proxy_variable(call, lower, upper);
    if (*url)
        return read_proxy(upper, url, proxy);
    url = proxy_variable(call, "all_proxy", "ALL_PROXY");
    return *url ? read_proxy("ALL_PROXY", url, proxy) : NULL;
}

const struct error *read_proxy_settings(const struct call *call, struct proxy_settings *settings)
{
    char *exceptions = proxy_variable(call, "no_proxy", "NO_PROXY");
    for (char *space; (space = strchr(exceptions, ' '));)
        *space = ',';
    while (*exceptions)
        strings_add(&settings->exceptions, cut_at(&exceptions, ','));
    TRY(choose_proxy(call, "https_proxy", "HTTPS_PROXY", &settings->secure));
    return choose_proxy(call, "http_proxy", "HTTP_PROXY", &settings->plain);
}

/* As for curl, a name stands for those beneath it too, and a range is only for bare addresses. */
static bool is_exception_for(const char *written, const struct destination *destination)
{
    char copy[LONGEST_HOST_NAME + sizeof "*..:65535"] = "", *bits = copy;
    struct ip_address address;
    int64_t port = 0;
    memcpy(copy, written, strlen(written) < sizeof copy ? strlen(written) + 1 : 0);
    const char *host = plain_name(cut_port(cut_at(&bits, '/'), &port)), *digits = bits;
    if (port != ANY_PORT && port != destination->port)
        return false;
    if (strcmp(host, "*") == 0)
        return true;
    if (read_ip_address(host, strlen(host), &address)) {
        int64_t offset = strchr(host, ':') ? 0 : 8 * VERSION_4_OFFSET;
        int64_t length = *digits ? read_decimal(&digits) + offset : ADDRESS_BITS;
        return !destination->name && length >= offset && length <= ADDRESS_BITS &&
               share_prefix(&address, &destination->address, (unsigned)length);
    }
    host += *host == '*';
    host += *host == '.';
    return destination->name && (strcmp(destination->name->text, host) == 0 ||
                                 length_before(destination->name->text, host));
}

const struct proxy *proxy_for(const struct destination *destination)
{
    const struct proxy_settings *settings = &relay.proxies;
    bool is_plain = destination->port == HTTP_PORT ||
                    (destination->port != DEFAULT_HOST_PORT && !settings->secure.host);
    const struct proxy *proxy = is_plain ? &settings->plain : &settings->secure;
    if (!proxy->host ||
        (!destination->name && scope_of_address(&destination->address) == SCOPE_LOOPBACK))
        return NULL;
    for (size_t i = 0; i < settings->exceptions.count; i++)
        if (is_exception_for(settings->exceptions.items[i], destination))
            return NULL;
    return proxy;
}
