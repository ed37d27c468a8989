/* The host's /etc/resolv.conf and /etc/hosts, as glibc reads them. */
#include "runtime/linux/relay/relay.h"

struct resolver_settings resolver_settings;
const char resolver_file[] = "/etc/resolv.conf";
const char *own_host_name;

static bool separates_fields(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Returns the next word of a line, which is empty at its end. */
static char *next_field(char **line)
{
    while (separates_fields(**line))
        ++*line;
    char *word = *line;
    while (**line && !separates_fields(**line))
        ++*line;
    if (**line)
        *(*line)++ = '\0';
    return word;
}

static char *next_line_of(char **content)
{
    char *line = cut_at(content, '\n');
    return cut_at(&line, '#');
}

static uint32_t interface_number(const char *zone)
{
    struct ifreq request = {0};
    const char *digits = zone;
    int64_t number = read_decimal(&digits);
    if (number >= 0 || strlen(zone) >= sizeof request.ifr_name)
        return (uint32_t)number;
    memcpy(request.ifr_name, zone, strlen(zone));
    uint32_t index = 0;
    if (SYS(ioctl, RELAY_CHANNEL, SIOCGIFINDEX, &request) == 0)
        memcpy(&index, &request.ifr_flags, sizeof index); /* the two share their place */
    return index;
}

static void add_name_server(char *zone)
{
    struct ip_address address;
    const char *text = cut_at(&zone, '%');
    if (resolver_settings.server_count == MOST_NAME_SERVERS ||
        !read_ip_address(text, strlen(text), &address))
        return;
    struct socket_address *server = &resolver_settings.servers[resolver_settings.server_count++];
    *server = socket_address_for(&address, DNS_PORT);
    if (*zone)
        server->version_6.sin6_scope_id = interface_number(zone);
}

static void add_search_domain(char *domain)
{
    if (*plain_name(domain))
        strings_add(&resolver_settings.search, domain);
}

/* A line with no domain changes nothing. */
static void read_search_domains(char *line)
{
    char *word = next_field(&line);
    if (*word)
        resolver_settings.search.count = 0;
    for (; *word; word = next_field(&line))
        add_search_domain(word);
}

static void read_resolver_line(char *line)
{
    const char *keyword = separates_fields(*line) ? "" : next_field(&line);
    if (strcmp(keyword, "nameserver") == 0)
        add_name_server(next_field(&line));
    if (strcmp(keyword, "search") == 0 || strcmp(keyword, "domain") == 0)
        read_search_domains(line);
    for (const char *word; strcmp(keyword, "options") == 0 && *(word = next_field(&line));) {
        const char *digits = after_prefix(word, "ndots:");
        resolver_settings.dots = digits ? read_decimal(&digits) : resolver_settings.dots;
        resolver_settings.uses_tcp |= strcmp(word, "use-vc") == 0;
    }
}

static bool is_proxy_name(const char *name)
{
    const char *secure = relay.proxies.secure.host, *plain = relay.proxies.plain.host;
    return (secure && strcmp(name, secure) == 0) || (plain && strcmp(name, plain) == 0);
}

static void add_static_name(const char *text, const struct ip_address *address)
{
    static struct known_name **end = &static_names;
    bool is_needed = rule_for_name(text, ANY_PORT) || is_proxy_name(text);
    struct known_name *name = is_needed ? know_name(text) : NULL;
    if (!name)
        return;
    if (!name->is_static) {
        *end = name;
        end = &name->next_static;
    }
    name->is_static = true;
    add_address(&name->addresses, address);
}

void read_hosts_file(void (*visit)(const char *name, const struct ip_address *address))
{
    char *content = NULL;
    if (read_whole_file("/etc/hosts", &content) <= 0)
        return;
    while (*content) {
        struct ip_address address;
        char *line = next_line_of(&content), *word = next_field(&line);
        if (read_ip_address(word, strlen(word), &address))
            while (*(word = next_field(&line)))
                visit(plain_name(word), &address);
    }
}

/* A file that is being replaced may be missing or empty for a moment. */
void refresh_resolver_settings(void)
{
    enum { LONGEST_FILE = 16 << 10 };
    static char *text;
    struct ip_address loopback = loopback_address(true);
    text = text ? text : allocate(LONGEST_FILE);
    int64_t file = SYS(openat, AT_FDCWD, resolver_file, O_RDONLY, 0);
    int64_t length = file < 0 ? file : os_read_at(file, text, LONGEST_FILE - 1, 0);
    os_close(file);
    if (length <= 0 && resolver_settings.server_count)
        return;
    text[length < 0 ? 0 : length] = '\0';
    resolver_settings = (struct resolver_settings){.search = resolver_settings.search, .dots = 1};
    resolver_settings.search.count = 0;
    for (char *content = text; *content;)
        read_resolver_line(next_line_of(&content));
    if (!resolver_settings.server_count)
        resolver_settings.servers[resolver_settings.server_count++] =
            socket_address_for(&loopback, DNS_PORT);
    char *dot = strchr(own_host_name, '.');
    if (!resolver_settings.search.count && dot)
        add_search_domain(dot + 1);
}

/* The proxies' names come first, since a program can use up the room for names. */
void read_resolver_files(void)
{
    static struct utsname names;
    SYS(uname, &names);
    own_host_name = plain_name(names.nodename);
    refresh_resolver_settings();
    if (relay.proxies.secure.host)
        know_name(relay.proxies.secure.host);
    if (relay.proxies.plain.host)
        know_name(relay.proxies.plain.host);
    read_hosts_file(add_static_name);
}

const char *name_in_domain(const char *name, size_t index)
{
    static struct text whole;
    whole.length = 0;
    text_format(&whole, QUOTE_NOTHING, "%s.%s", name, resolver_settings.search.items[index]);
    return whole.bytes;
}
