/* The addresses that stand for names. */
#include "runtime/linux/relay/channel.h"

struct ip_address made_up_address(uint32_t number, bool is_version_4)
{
    struct ip_address address = is_version_4 ? version_4_address((uint8_t[]){198, 19, 128, 0})
                                             : (struct ip_address){{0xfd, 'p', 'o', 's', 't', 'n'}};
    address.bytes[14] |= (uint8_t)(number >> 8);
    address.bytes[15] = (uint8_t)number;
    return address;
}

int made_up_number(const struct ip_address *address)
{
    struct ip_address first = made_up_address(0, is_version_4_address(address));
    if (!share_prefix(address, &first, ADDRESS_BITS - (unsigned)__builtin_ctz(MOST_NAMES)))
        return -1;
    return (address->bytes[14] << 8 | address->bytes[15]) % MOST_NAMES;
}
