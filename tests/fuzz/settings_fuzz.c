/* The host's settings, and the ways to write a host. The first byte chooses the reader. Those that
 * open a fixed path are compiled in here, so that they get the input in its place. */
#include "compiler/base/platform.h"
#include "runtime/base/text.h"
#include "tests/fuzz/fuzz.h"

static struct str any_file;

static int64_t read_any_file(const char *path, char **content)
{
    (void)path;
    *content = substring(any_file.ptr, any_file.len);
    return (int64_t)any_file.len;
}

#define read_file(arena, path, limit, content) (*(content) = any_file)
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "compiler/tools/tracer/resolver_files.c"

/* The runtime has its own of these, which would clash with the C library's. */
#undef RENAME_NOREPLACE
#undef RENAME_EXCHANGE
#undef CLOSE_RANGE_CLOEXEC
#undef WIFSTOPPED
#undef WIFEXITED
#undef WTERMSIG
#undef WEXITSTATUS
#undef WSTOPSIG
#define timeval kernel_timeval
#define timespec kernel_timespec
#define read_whole_file read_any_file
#include "runtime/linux/host/user.c"
#include "runtime/linux/mount/submounts.c"
#include "runtime/linux/relay/resolver_files.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* The runtime has its own declarations of all that <arpa/inet.h> has but this. */
int inet_pton(int family, const char *text, void *bytes);

/* The C library takes just the same texts, for the same addresses. */
static void try_address(struct arena *arena, struct str input)
{
    struct ip_address address, expected = version_4_address((uint8_t[4]){0});
    char written[ADDRESS_TEXT_SIZE];
    const char *text = str_copy(arena, input);
    bool is_one = strlen(text) == input.len &&
                  (inet_pton(AF_INET, text, expected.bytes + VERSION_4_OFFSET) == 1 ||
                   inet_pton(AF_INET6, text, expected.bytes) == 1);
    REQUIRE(read_ip_address(input.ptr, input.len, &address) == is_one);
    if (!is_one)
        return;
    REQUIRE(share_prefix(&address, &expected, ADDRESS_BITS));
    write_ip_address(&expected, written);
    REQUIRE(read_ip_address(written, strlen(written), &address));
    REQUIRE(share_prefix(&address, &expected, ADDRESS_BITS));
}

static bool is_host_text(const char *host)
{
    return is_host_name(host, strlen(host)) || is_address_text(host);
}

/* What `learn` finds in a command line is a line that the relay can read. */
static void try_command(struct arena *arena, struct str input)
{
    struct host_rule rule;
    struct endpoints found = endpoints_in_command(arena, input);
    for (size_t i = 0; i < found.count; i++) {
        REQUIRE(read_host_rule(spell_endpoint(arena, found.items[i]), &rule));
        REQUIRE(rule.port == found.items[i].port && rule.kind != HOST_WILDCARD);
    }
}

/* No part of a URL can add a line to a request, and no exception can choose another proxy. */
static void try_proxy(struct arena *arena, struct str input)
{
    struct str url, exceptions;
    str_cut(input, '\0', &url, &exceptions);
    char *environment[] = {arena_printf(arena, "https_proxy=%.*s", STR_ARG(url)),
                           arena_printf(arena, "no_proxy=%.*s", STR_ARG(exceptions)), NULL};
    relay.proxies = (struct proxy_settings){0};
    if (read_proxy_settings(&(struct call){.environment = environment}, &relay.proxies) || !url.len)
        return;
    const struct proxy *proxy = &relay.proxies.secure;
    const char *digits = after_prefix(proxy->credentials, "Proxy-Authorization: Basic ");
    REQUIRE(is_host_text(proxy->host) && proxy->port && !digits == !str_find(url, "@"));
    REQUIRE(digits ? strcspn(digits, "\r\n: ") + 2 == strlen(digits) && strlen(digits) % 4 == 2
                   : !*proxy->credentials);
    struct destination destination = {.address = version_4_address((uint8_t[]){10, 1, 2, 3}),
                                      .port = DEFAULT_HOST_PORT};
    REQUIRE(proxy_for(&destination) == proxy || strpbrk(environment[1], "*.:"));
    destination.name = arena_allocate(arena, 1, sizeof *destination.name + sizeof "a.b9");
    memcpy(destination.name->text, "a.b9", sizeof "a.b9");
    REQUIRE(proxy_for(&destination) == proxy || strpbrk(environment[1], "*9"));
}

/* The head does not depend on what follows it, and no shorter part is whole. */
static void try_response(struct str input)
{
    const uint8_t *bytes = (const uint8_t *)input.ptr;
    int status = 0, again = 0;
    size_t head = read_response_head(bytes, input.len, &status);
    if (!head)
        return;
    REQUIRE(head <= input.len && !read_response_head(bytes, head - 1, &again));
    REQUIRE(read_response_head(bytes, head, &again) == head && again == status);
    REQUIRE(!status || (str_starts_with(input, "HTTP/1.") &&
                        (input.ptr[9] == '1' ||
                         str_starts_with(str_skip(input, 9), decimal((uint64_t)status))) &&
                        str_find(input, decimal((uint64_t)status))));
}

/* The relay and `learn` have a reader each, which must agree on the names that a policy can list.
 */
static void check_static_name(const char *name, const struct ip_address *address)
{
    struct arena arena = {0};
    bool is_found = !is_host_name(name, strlen(name)) || is_address_text(name);
    struct strs names = is_found ? (struct strs){0} : names_in_hosts_file(&arena, address);
    for (size_t i = 0; i < names.count; i++)
        is_found |= str_is(names.items[i], name);
    REQUIRE(*name != '#' && !strpbrk(name, " \t\n") && is_found);
    arena_free(&arena);
}

static void try_resolver_file(struct arena *arena, char *content)
{
    struct strs domains = search_domains(arena);
    resolver_settings = (struct resolver_settings){0};
    while (*content)
        read_resolver_line(next_line_of(&content));
    REQUIRE(resolver_settings.server_count <= MOST_NAME_SERVERS);
    for (size_t i = 0; i < resolver_settings.search.count; i++) {
        const char *domain = resolver_settings.search.items[i];
        bool is_found = !is_host_name(domain, strlen(domain)) || is_address_text(domain);
        for (size_t k = 0; k < domains.count; k++)
            is_found |= str_is(domains.items[k], domain);
        REQUIRE(*domain && is_found);
    }
}

/* The input stands for /etc/passwd and /etc/group. An id of -1 would leave root as it is. */
static void try_accounts(struct arena *arena)
{
    struct identity user = {0};
    struct text groups = {0};
    if (look_up_user("a", &user, &groups) != 1)
        return;
    const char *home = os_home_of(user.uid);
    REQUIRE(str_starts_with(any_file, "a:") || str_find(any_file, "\na:"));
    REQUIRE(str_find(any_file, arena_printf(arena, "%u:", user.uid)));
    REQUIRE(!home || (*home == '/' && str_find(any_file, home)));
    REQUIRE(memcmp(groups.bytes, &user.gid, sizeof user.gid) == 0);
    for (size_t at = 0; at < groups.length; at += sizeof user.gid)
        REQUIRE(memcmp(groups.bytes + at, "\377\377\377\377", sizeof user.gid) != 0);
}

/* The kernel writes the line, and whoever mounts chooses the paths in it. */
static void try_mount_point(struct arena *arena, const char *path)
{
    struct buffer escaped = {.arena = arena};
    for (const char *byte = path; *byte; byte++)
        buffer_printf(&escaped, strchr(" \t\n\\", *byte) ? "\\%03o" : "%c", *byte);
    const char *field = buffer_text(&escaped).ptr;
    any_file = str_from(
        formatted("1 2 0:3 %s %s rw - tmpfs %s rw\n4 1 0:5 / %s ro shared:1 - proc %s rw\n", field,
                  field, field, field, field));
    const struct listed_mount *first = list_mounts().first;
    REQUIRE(first && first->next);
    const struct listed_mount *second = first->next;
    REQUIRE(strcmp(first->path, path) == 0 && !first->is_proc && !first->flags);
    REQUIRE(strcmp(second->path, path) == 0 && second->is_proc && !second->next);
    REQUIRE(second->flags == MOUNT_ATTR_RDONLY);
}

static void try_input(struct arena *arena, struct str input)
{
    struct memory_mark mark = mark_memory();
    struct str rest = input;
    any_file = before_nul(str_skip(input, input.len > 0));
    if (str_take_prefix(&rest, "a"))
        try_address(arena, rest);
    else if (str_take_prefix(&rest, "c"))
        try_command(arena, rest);
    else if (str_take_prefix(&rest, "h"))
        read_hosts_file(check_static_name);
    else if (str_take_prefix(&rest, "m"))
        try_mount_point(arena, formatted("/%s", str_copy(arena, any_file)));
    else if (str_take_prefix(&rest, "p"))
        try_proxy(arena, rest);
    else if (str_take_prefix(&rest, "r"))
        try_resolver_file(arena, str_copy(arena, any_file));
    else if (str_take_prefix(&rest, "t"))
        try_response(rest);
    else
        try_accounts(arena);
    release_memory(mark);
}
