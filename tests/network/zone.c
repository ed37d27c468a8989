/* A name's first label says what it resolves to: v6.example.test has only an IPv6 address. */
#include "tests/network/network.h"

#include <string.h>
#include <strings.h>

static const struct zone_entry entries[] = {
    {"v4", ORDINARY, {PUBLIC_4}, NULL},
    {"v6", ORDINARY, {PUBLIC_6}, NULL},
    {"other", ORDINARY, {OTHER_4}, NULL},
    {"alias", ALIAS, {PUBLIC_4, PUBLIC_6}, "\4node\3cdn\4test"},
    {"truncated", TRUNCATED, {PUBLIC_4, PUBLIC_6}, NULL},
    {"refusing-first", ORDINARY, {REFUSING_4, PUBLIC_4}, NULL},
    {"silent-first", ORDINARY, {SILENT_4, PUBLIC_4}, NULL},
    {"refusing", ORDINARY, {REFUSING_4}, NULL},
    {"silent", ORDINARY, {SILENT_4}, NULL},
    {"loopback", ORDINARY, {"127.0.0.1"}, NULL},
    {"loopback53", ORDINARY, {"127.0.0.53"}, NULL},
    {"loopback6", ORDINARY, {"::1"}, NULL},
    {"loopback-first", ORDINARY, {"127.0.0.1", PUBLIC_4}, NULL},
    {"alias-of-loopback", ALIAS, {"127.0.0.1"}, "\10loopback\3cdn\4test"},
    {"mapped", ORDINARY, {"::ffff:127.0.0.1"}, NULL},
    {"zero", ORDINARY, {"0.0.0.0", "::"}, NULL},
    {"link-local", ORDINARY, {LINK_LOCAL_4}, NULL},
    {"own", ORDINARY, {OWN_4}, NULL},
    {"own6", ORDINARY, {OWN_6}, NULL},
    {"private", ORDINARY, {PRIVATE_4}, NULL},
    {"private6", ORDINARY, {PRIVATE_6}, NULL},
    {"missing", MISSING, {NULL}, NULL},
    {"proxied", MISSING, {PUBLIC_4}, NULL},     /* only the proxies can resolve it */
    {"qualified", QUALIFIED, {PUBLIC_4}, NULL}, /* it is missing unless a domain follows */
    {"mute", MUTE, {NULL}, NULL},
};

const struct zone_entry *look_up(const char *name)
{
    static const struct zone_entry any_other = {"", ORDINARY, {PUBLIC_4, PUBLIC_6}, NULL};
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strlen(entries[i].label) == length && strncasecmp(entries[i].label, name, length) == 0)
            return &entries[i];
    return &any_other;
}
