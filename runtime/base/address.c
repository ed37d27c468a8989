#include "runtime/base/address.h"

#include "runtime/base/bytes.h"

enum { ADDRESS_GROUPS = 8, SIX_TO_FOUR_OFFSET = 2 };

struct ip_address version_4_address(const uint8_t bytes[4])
{
    struct ip_address address = {{[10] = 0xff, [11] = 0xff}};
    memcpy(address.bytes + VERSION_4_OFFSET, bytes, 4);
    return address;
}

bool is_version_4_address(const struct ip_address *address)
{
    struct ip_address mapped = version_4_address(address->bytes + VERSION_4_OFFSET);
    return memcmp(address, &mapped, sizeof mapped) == 0;
}

static bool read_dotted_quad(const char *at, const char *end, uint8_t bytes[4])
{
    for (int i = 0; i < 4; i++) {
        if (i && (at == end || *at++ != '.'))
            return false;
        const char *start = at;
        unsigned number = 0;
        while (at < end && *at >= '0' && *at <= '9' && number <= UINT8_MAX)
            number = number * 10 + (unsigned)(*at++ - '0');
        if (at == start || number > UINT8_MAX || (*start == '0' && at - start > 1))
            return false;
        bytes[i] = (uint8_t)number;
    }
    return at == end;
}

static bool read_address_group(const char *at, const char *end, uint8_t bytes[2])
{
    unsigned group = 0;
    if (at == end || end - at > 4)
        return false;
    for (; at < end; at++) {
        char lower = (char)(*at | ('a' - 'A'));
        if (*at >= '0' && *at <= '9')
            group = group * 16 + (unsigned)(*at - '0');
        else if (lower >= 'a' && lower <= 'f')
            group = group * 16 + (unsigned)(lower - 'a' + 10);
        else
            return false;
    }
    bytes[0] = (uint8_t)(group >> 8);
    bytes[1] = (uint8_t)group;
    return true;
}

/* Reads groups with single colons between them; returns how many bytes they are, or -1. Only those
 * that end an address may end in the notation of IPv4. */
static int read_address_groups(const char *at, const char *end, bool is_last, uint8_t bytes[16])
{
    if (at == end)
        return 0;
    for (int count = 0; count < 16; count += 2) {
        const char *stop = at;
        while (stop < end && *stop != ':')
            stop++;
        if (is_last && count <= VERSION_4_OFFSET && read_dotted_quad(at, end, bytes + count))
            return count + 4;
        if (!read_address_group(at, stop, bytes + count))
            return -1;
        if (stop == end)
            return count + 2;
        at = stop + 1;
    }
    return -1;
}

static bool read_version_6_address(const char *text, const char *end, struct ip_address *address)
{
    const char *gap = text;
    while (end - gap >= 2 && !(gap[0] == ':' && gap[1] == ':'))
        gap++;
    *address = (struct ip_address){{0}};
    if (end - gap < 2)
        return read_address_groups(text, end, true, address->bytes) == 16;
    uint8_t tail[16];
    int before = read_address_groups(text, gap, false, address->bytes);
    int after = read_address_groups(gap + 2, end, true, tail);
    if (before < 0 || after < 0 || before + after >= 16)
        return false;
    memcpy(address->bytes + 16 - after, tail, (size_t)after);
    return true;
}

bool read_ip_address(const char *text, size_t length, struct ip_address *address)
{
    uint8_t bytes[4];
    if (!read_dotted_quad(text, text + length, bytes))
        return read_version_6_address(text, text + length, address);
    *address = version_4_address(bytes);
    return true;
}

static char *write_address_number(char *at, unsigned number, unsigned base)
{
    unsigned unit = 1;
    while (number / unit >= base)
        unit *= base;
    for (; unit; unit /= base) {
        unsigned digit = number / unit % base;
        *at++ = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
    }
    return at;
}

static char *write_dotted_quad(char *at, const uint8_t bytes[4])
{
    for (int i = 0; i < 4; i++) {
        if (i)
            *at++ = '.';
        at = write_address_number(at, bytes[i], 10);
    }
    return at;
}

static unsigned address_group(const struct ip_address *address, size_t index)
{
    return (unsigned)address->bytes[2 * index] << 8 | address->bytes[2 * index + 1];
}

struct zero_groups {
    size_t start, end;
};

/* The first of the longest runs of two or more; one that lies past the address if there is none. */
static struct zero_groups longest_zero_groups(const struct ip_address *address)
{
    struct zero_groups longest = {ADDRESS_GROUPS, ADDRESS_GROUPS + 1};
    for (size_t start = 0, i = 0; i < ADDRESS_GROUPS; i++) {
        if (address_group(address, i))
            start = i + 1;
        else if (i + 1 - start > longest.end - longest.start)
            longest = (struct zero_groups){start, i + 1};
    }
    return longest;
}

static char *write_address_groups(char *at, const struct ip_address *address)
{
    struct zero_groups gap = longest_zero_groups(address);
    for (size_t i = 0; i < ADDRESS_GROUPS; i++) {
        if (i == gap.start) {
            *at++ = ':';
            *at++ = ':';
        }
        if (i >= gap.start && i < gap.end)
            continue;
        if (i && i != gap.end)
            *at++ = ':';
        at = write_address_number(at, address_group(address, i), 16);
    }
    return at;
}

char *write_ip_address(const struct ip_address *address, char text[ADDRESS_TEXT_SIZE])
{
    char *end = is_version_4_address(address)
                    ? write_dotted_quad(text, address->bytes + VERSION_4_OFFSET)
                    : write_address_groups(text, address);
    *end = '\0';
    return text;
}

bool share_prefix(const struct ip_address *one, const struct ip_address *other, unsigned bits)
{
    unsigned whole = bits / 8, rest = bits % 8;
    return memcmp(one->bytes, other->bytes, whole) == 0 &&
           (!rest || (one->bytes[whole] ^ other->bytes[whole]) >> (8 - rest) == 0);
}

/* This and the next are no tables, because a launcher for Windows keeps data that nothing uses.
 * They follow IANA's registries of special addresses (RFC 6890), but leave those for documentation
 * public. The single addresses are where clouds hand out a machine's credentials. */
static enum address_scope scope_in_version_4(const uint8_t bytes[4])
{
    unsigned first = bytes[0], second = bytes[1], third = bytes[2], last = bytes[3];
    if (first == 127 || (first | second | third | last) == 0)
        return SCOPE_LOOPBACK;
    if (first == 0 || first >= 224 || (first == 169 && second == 254) ||
        (first == 192 && second == 0 && third == 0) ||
        (first == 100 && second == 100 && third == 100 && last == 200) ||
        (first == 168 && second == 63 && third == 129 && last == 16))
        return SCOPE_LINK;
    bool is_private = first == 10 || (first == 100 && second >= 64 && second < 128) ||
                      (first == 172 && second >= 16 && second < 32) ||
                      (first == 192 && second == 168) || (first == 198 && (second | 1) == 19);
    return is_private ? SCOPE_PRIVATE : SCOPE_PUBLIC;
}

/* Only 2000::/3 is given out, less 2001::/23, in which Teredo lies. */
static enum address_scope scope_in_version_6(const struct ip_address *address)
{
    unsigned first = address_group(address, 0), second = address_group(address, 1);
    if (share_prefix(address, &(struct ip_address){{0}}, ADDRESS_BITS - 1))
        return SCOPE_LOOPBACK;
    if ((first == 0xfd00 && (second == 0xec2 || second == 0xc1)) ||
        (first == 0xfd20 && second == 0xce) || (first == 0x2001 && second < 0x200))
        return SCOPE_LINK;
    if ((first >= 0xfc00 && first < 0xfe00) || (first >= 0xfec0 && first < 0xff00))
        return SCOPE_PRIVATE;
    return first >= 0x2000 && first < 0x4000 ? SCOPE_PUBLIC : SCOPE_LINK;
}

/* NAT64 has the prefixes 64:ff9b::/96 and 64:ff9b:1::/48 (RFC 6052 and 8215). In the second a site
 * may put the address of IPv4 before the end, so the end counts only after zeros. */
static enum address_scope scope_in_translation(const struct ip_address *address)
{
    enum address_scope scope = scope_in_version_4(address->bytes + VERSION_4_OFFSET);
    bool is_unclear = address_group(address, 2) > 1 || address_group(address, 3) ||
                      address_group(address, 4) || address_group(address, 5);
    return scope == SCOPE_PUBLIC && is_unclear ? SCOPE_PRIVATE : scope;
}

/* 6to4 has 2002::/16. */
enum address_scope scope_of_address(const struct ip_address *address)
{
    if (is_version_4_address(address))
        return scope_in_version_4(address->bytes + VERSION_4_OFFSET);
    if (address_group(address, 0) == 0x64 && address_group(address, 1) == 0xff9b)
        return scope_in_translation(address);
    if (address_group(address, 0) == 0x2002)
        return scope_in_version_4(address->bytes + SIX_TO_FOUR_OFFSET);
    return scope_in_version_6(address);
}
