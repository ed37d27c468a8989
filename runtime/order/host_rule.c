#include "runtime/order/host_rule.h"

#include "runtime/base/bytes.h"

enum { LONGEST_HOST_LABEL = 63 };

static bool is_host_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_host_label(const char *at, const char *end)
{
    if (at == end || end - at > LONGEST_HOST_LABEL)
        return false;
    for (; at < end; at++)
        if (!is_host_digit(*at) && !(*at >= 'a' && *at <= 'z') && *at != '-' && *at != '_')
            return false;
    return true;
}

/* Resolvers take a name that ends in a number for an address, even if that is hexadecimal. */
static bool is_numeric_label(const char *at, const char *end)
{
    bool is_hexadecimal = end - at >= 2 && at[0] == '0' && at[1] == 'x';
    for (at += is_hexadecimal ? 2 : 0; at < end; at++)
        if (!is_host_digit(*at) && !(is_hexadecimal && *at >= 'a' && *at <= 'f'))
            return false;
    return true;
}

/* Returns `end` if there is no such byte. */
static const char *find_in_host(const char *at, const char *end, char byte)
{
    while (at < end && *at != byte)
        at++;
    return at;
}

bool is_host_name(const char *name, size_t length)
{
    const char *end = name + length;
    while (length <= LONGEST_HOST_NAME) {
        const char *dot = find_in_host(name, end, '.');
        if (!is_host_label(name, dot))
            return false;
        if (dot == end)
            return !is_numeric_label(name, end);
        name = dot + 1;
    }
    return false;
}

/* Nothing here is static, because a launcher for Windows keeps data that nothing uses. */
static bool is_local_host_name(const char *name, size_t length)
{
    char local[] = {'l', 'o', 'c', 'a', 'l', 'h', 'o', 's', 't'};
    return length == sizeof local && memcmp(name, local, length) == 0;
}

static bool read_rule_number(const char *at, const char *end, unsigned most, unsigned *number)
{
    if (at == end || (*at == '0' && end - at > 1))
        return false;
    for (*number = 0; at < end && is_host_digit(*at) && *number <= most; at++)
        *number = *number * 10 + (unsigned)(*at - '0');
    return at == end && *number <= most;
}

static bool read_rule_address(const char *at, const char *end, struct ip_address *address)
{
    bool has_brackets = end - at >= 2 && *at == '[' && end[-1] == ']';
    size_t length = (size_t)(end - at) - (has_brackets ? 2 : 0);
    char usual[ADDRESS_TEXT_SIZE];
    at += has_brackets;
    return read_ip_address(at, length, address) && has_brackets != is_version_4_address(address) &&
           strlen(write_ip_address(address, usual)) == length && memcmp(usual, at, length) == 0;
}

static bool is_start_of_range(const struct ip_address *address, unsigned bits)
{
    for (; bits < ADDRESS_BITS; bits++)
        if (address->bytes[bits / 8] & 0x80 >> bits % 8)
            return false;
    return true;
}

static bool read_rule_range(const char *at, const char *end, struct host_rule *rule)
{
    const char *slash = find_in_host(at, end, '/');
    if (!read_rule_address(at, slash, &rule->address))
        return false;
    rule->kind = HOST_ADDRESSES;
    rule->prefix_bits = ADDRESS_BITS;
    if (slash == end)
        return true;
    unsigned unwritten = is_version_4_address(&rule->address) ? VERSION_4_OFFSET * 8 : 0, bits;
    if (!read_rule_number(slash + 1, end, ADDRESS_BITS - 1 - unwritten, &bits))
        return false;
    rule->prefix_bits = unwritten + bits;
    return is_start_of_range(&rule->address, rule->prefix_bits);
}

static bool read_rule_name(const char *at, const char *end, struct host_rule *rule)
{
    bool is_wildcard = end - at >= 2 && at[0] == '*' && at[1] == '.';
    const char *name = is_wildcard ? at + 2 : at;
    size_t length = (size_t)(end - name);
    if (!is_host_name(name, length))
        return false;
    rule->kind = is_wildcard                        ? HOST_WILDCARD
                 : is_local_host_name(name, length) ? HOST_LOCAL
                                                    : HOST_NAME;
    rule->name = name;
    rule->name_length = length;
    return true;
}

bool read_host_rule(const char *line, struct host_rule *rule)
{
    const char *end = line + strlen(line), *digits = end;
    while (digits > line && digits[-1] != ':')
        digits--;
    unsigned port;
    if (digits == line || !read_rule_number(digits, end, UINT16_MAX, &port) || port == ANY_PORT)
        return false;
    *rule = (struct host_rule){.port = (uint16_t)port};
    return read_rule_name(line, digits - 1, rule) || read_rule_range(line, digits - 1, rule);
}

static bool rule_admits_port(const struct host_rule *rule, uint16_t port)
{
    return port == ANY_PORT || port == rule->port;
}

bool rule_admits_name(const struct host_rule *rule, const char *name, uint16_t port)
{
    size_t length = strlen(name), wanted = rule->name_length;
    bool fits = rule->kind == HOST_WILDCARD ? length > wanted && name[length - wanted - 1] == '.'
                                            : rule->kind == HOST_NAME && length == wanted;
    return fits && rule_admits_port(rule, port) &&
           memcmp(name + length - wanted, rule->name, wanted) == 0 && is_host_name(name, length);
}

bool is_local_host_address(const struct ip_address *address)
{
    struct ip_address four = version_4_address((uint8_t[]){127, 0, 0, 1}), six = {{[15] = 1}};
    return share_prefix(address, &four, ADDRESS_BITS) || share_prefix(address, &six, ADDRESS_BITS);
}

bool rule_admits_address(const struct host_rule *rule, const struct ip_address *address,
                         uint16_t port)
{
    if (!rule_admits_port(rule, port))
        return false;
    if (rule->kind == HOST_LOCAL)
        return is_local_host_address(address);
    return rule->kind == HOST_ADDRESSES &&
           is_version_4_address(address) == is_version_4_address(&rule->address) &&
           share_prefix(address, &rule->address, rule->prefix_bits);
}
