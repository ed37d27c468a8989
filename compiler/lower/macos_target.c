#include "compiler/lower/macos_target.h"

#include "compiler/lower/seatbelt_patterns.h"
#include "compiler/lower/tables.h"
#include "compiler/policy/losses.h"
#include "runtime/order/match.h"

#include <string.h>

/* A link that xcode-select sets, and the whole of the Xcode that it leads into, whose tools load
 * frameworks from all over it. The second path is missing unless there is such an application. */
#define SELECTED_TOOLS(link) "-" link, "-" link "/../../Contents/.."

/* What fs.base adds here; in a preset, each would cost every Linux launch a look-up. */
static const char *const system_paths[] = {
    "-/System/Library",
    "-/System/Volumes/Preboot/Cryptexes",
    "-/Library/Apple",
    "-/private/var/db/timezone",
    "-/private/var/select",

    /* Many programs in /usr/bin only hand over to the developer tools. */
    "-/Library/Developer/CommandLineTools",
    "-/Library/Developer/PrivateFrameworks",
    "-/Applications/Xcode.app",
    "-/Library/Preferences/com.apple.dt.Xcode.plist",
    SELECTED_TOOLS("/private/var/db/xcode_select_link"),
    SELECTED_TOOLS("/private/var/select/developer_dir"),

    /* Python and Homebrew's Git stop if these exist and cannot be read. */
    "-/private/etc/apache2/mime.types",
    "-/opt/homebrew/etc/gitconfig",
    "-/usr/local/etc/gitconfig",
};

static struct list with_system_paths(struct arena *arena, struct values readable)
{
    readable.capacity = readable.count; /* so that the policy's array is not written */
    for (size_t index = 0; index < COUNT_OF(system_paths); index++)
        ARRAY_PUSH(arena, &readable, (struct value){.text = str_from(system_paths[index])});
    return lower_list(arena, &readable);
}

static bool has_tmpfs_but_tmp(const struct order *order)
{
    FOR_EACH (written, order->tmpfs) {
        const char *path = written + (*written == '-');
        if (strcmp(path, "/tmp") != 0 && strcmp(path, "/tmp/") != 0 &&
            strcmp(path, "/private/tmp") != 0)
            return true;
    }
    return false;
}

static const char *refusal_of(struct arena *arena, const struct order *order)
{
    if (order->net_mode == NET_HOSTS)
        return "macOS cannot enforce net.host, since Seatbelt tells ports apart but not hosts; in its "
               "place use net.mode = ports with net.connect, but then the program reaches every "
               "host on those ports";
    if (order->net_mode == NET_LOOPBACK && !(order->without & GUARANTEE_NETWORK))
        return "macOS cannot enforce network with net.mode = loopback, having no private loopback; "
               "use net.mode = ports, or share the host's, by sandbox.without in the policy or "
               "--without network, but then the program reaches every server on it";
    if (has_tmpfs_but_tmp(order) && !(order->without & GUARANTEE_TMPFS))
        return arena_printf(arena,
                            "macOS cannot enforce tmpfs, for any path but /tmp; use {scratch}, or "
                            "go without, by sandbox.without in the policy or --without tmpfs, but "
                            "then %s",
                            describe_losses(arena, GUARANTEE_TMPFS));
    if (numbers_hold(&order->bind_ports, 0))
        return "macOS cannot allow just the ports that the system picks (net.bind = 0); name a port";
    if (order->memory.set)
        return "macOS cannot limit memory apart from address space that is only reserved; remove "
               "limits.memory";
    if (order->receipt_to == RECEIPT_SYSLOG)
        return "macOS cannot enforce receipt.to = syslog, having no /dev/log; name a file, or use "
               "receipt.log";
    if (order->namespaces == NAMESPACES_ALWAYS)
        return "macOS has no namespaces; set sandbox.namespaces = auto";
    return NULL;
}

const char *lower_for_macos(struct arena *arena, const struct policy *policy, struct order *order)
{
    if (order->confined && policy->fs.base.number)
        order->readable = with_system_paths(arena, policy->fs.readable);
    order->path_patterns = with_regexes(arena, order->path_patterns);
    order->profile = lower_profile(arena, order);
    return refusal_of(arena, order);
}
