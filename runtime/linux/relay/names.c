/* The names that the relay knows. None is ever forgotten, since the program may keep its address.
 */
#include "runtime/linux/protocols/wire.h"
#include "runtime/linux/relay/relay.h"

enum { NAME_CHAINS = 1024 };

struct known_name *static_names;

static struct {
    struct known_name **by_hash, **by_number;
    uint32_t count;
} known_names;

struct known_name *know_name(const char *text)
{
    if (!known_names.by_hash) {
        known_names.by_hash = allocate(NAME_CHAINS * sizeof(void *));
        known_names.by_number = allocate(MOST_NAMES * sizeof(void *));
    }
    uint64_t hash = HASH_START;
    for (const char *byte = text; *byte; byte++)
        hash = hash_byte(hash, *byte);
    struct known_name **chain = &known_names.by_hash[hash % NAME_CHAINS], *name = *chain;
    while (name && strcmp(name->text, text) != 0)
        name = name->next_alike;
    if (name || known_names.count == MOST_NAMES - 1)
        return name;
    name = allocate(sizeof *name + strlen(text) + 1);
    memcpy(name->text, text, strlen(text));
    name->number = ++known_names.count; /* some programs take the first address for a network's */
    name->next_alike = *chain;
    return *chain = known_names.by_number[name->number] = name;
}

struct known_name *name_at(const struct ip_address *address)
{
    int number = made_up_number(address);
    return number < 0 || !known_names.count ? NULL : known_names.by_number[number];
}

char *plain_name(char *name)
{
    char *end = name;
    for (; *end; end++)
        *end = (char)folded_byte((uint8_t)*end);
    if (end > name && end[-1] == '.')
        end[-1] = '\0';
    return name;
}

size_t length_before(const char *name, const char *domain)
{
    size_t length = strlen(name), suffix = strlen(domain) + 1;
    return length > suffix && name[length - suffix] == '.' &&
                   strcmp(name + length - suffix + 1, domain) == 0
               ? length - suffix
               : 0;
}

int find_address(const struct address_list *list, const struct ip_address *address)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (share_prefix(&list->items[i], address, ADDRESS_BITS))
            return (int)i;
    return -1;
}

void add_address(struct address_list *list, const struct ip_address *address)
{
    if (list->count < MOST_DNS_ADDRESSES && find_address(list, address) < 0)
        list->items[list->count++] = *address;
}

void prefer_address(struct address_list *list, const struct ip_address *address)
{
    int index = find_address(list, address);
    if (index <= 0)
        return;
    memmove(list->items + 1, list->items, (size_t)index * sizeof *list->items);
    list->items[0] = *address;
}
