/* A name's first label says what it resolves to: v6.example.test has only an IPv6 address. */
#include "tests/network/network.h"

#include <string.h>
#include <strings.h>

static const struct zone_entry entries[] = {
    {"v4", ORDINARY, {PUBLIC_4}},
    {"v6", ORDINARY, {PUBLIC_6}},
    {"other", ORDINARY, {OTHER_4}},
    {"alias", ALIAS, {PUBLIC_4, PUBLIC_6}},
    {"truncated", TRUNCATED, {PUBLIC_4, PUBLIC_6}},
    {"refusing-first", ORDINARY, {REFUSING_4, PUBLIC_4}},
    {"silent-first", ORDINARY, {SILENT_4, PUBLIC_4}},
    {"refusing", ORDINARY, {REFUSING_4}},
    {"silent", ORDINARY, {SILENT_4}},
    {"loopback", ORDINARY, {"127.0.0.1"}},
    {"loopback53", ORDINARY, {"127.0.0.53"}},
    {"loopback6", ORDINARY, {"::1"}},
    {"loopback-first", ORDINARY, {"127.0.0.1", PUBLIC_4}},
    {"alias-of-loopback", ALIAS, {"127.0.0.1"}},
    {"mapped", ORDINARY, {"::ffff:127.0.0.1"}},
    {"zero", ORDINARY, {"0.0.0.0", "::"}},
    {"link-local", ORDINARY, {LINK_LOCAL_4}},
    {"own", ORDINARY, {OWN_4}},
    {"own6", ORDINARY, {OWN_6}},
    {"private", ORDINARY, {PRIVATE_4}},
    {"private6", ORDINARY, {PRIVATE_6}},
    {"missing", MISSING, {NULL}},
    {"proxied", MISSING, {PUBLIC_4}}, /* only the proxies can resolve it */
    {"mute", MUTE, {NULL}},
};

const struct zone_entry *look_up(const char *name)
{
    static const struct zone_entry any_other = {"", ORDINARY, {PUBLIC_4, PUBLIC_6}};
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strlen(entries[i].label) == length && strncasecmp(entries[i].label, name, length) == 0)
            return &entries[i];
    return &any_other;
}
