#include "compiler/tools/tracer/resolver_files.h"

#include "compiler/base/platform.h"
#include "compiler/tools/tracer/endpoint.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool next_line(struct str *text, struct str *first_word, struct str *rest)
{
    for (struct str comment; text->len;) {
        str_cut(*text, '\n', rest, text);
        str_cut(*rest, '#', rest, &comment);
        if (str_next_word(rest, first_word))
            return true;
    }
    return false;
}

static void add_names(struct arena *arena, struct str words, struct strs *names)
{
    struct endpoint endpoint;
    for (struct str word; str_next_word(&words, &word);)
        if (read_endpoint(arena, word, &endpoint) && !is_address_text(endpoint.host))
            ARRAY_PUSH(arena, names, str_from(endpoint.host));
}

struct strs names_in_hosts_file(struct arena *arena, const struct ip_address *address)
{
    struct arena file = {0};
    struct str text = STR("");
    struct strs names = {0};
    struct ip_address listed;
    read_file(&file, "/etc/hosts", SIZE_MAX, &text);
    for (struct str first, rest; next_line(&text, &first, &rest);)
        if (read_ip_address(first.ptr, first.len, &listed) &&
            share_prefix(&listed, address, ADDRESS_BITS))
            add_names(arena, rest, &names);
    arena_free(&file);
    return names;
}

/* Resolvers differ in which of these they heed, so all count. */
struct strs search_domains(struct arena *arena)
{
    struct str text = STR("");
    struct strs domains = {0};
    char own_name[HOST_NAME_MAX + 1] = "";
    read_file(arena, "/etc/resolv.conf", SIZE_MAX, &text);
    for (struct str first, rest; next_line(&text, &first, &rest);)
        if (str_is(first, "search") || str_is(first, "domain"))
            add_names(arena, rest, &domains);
    if (getenv("LOCALDOMAIN"))
        add_names(arena, str_from(getenv("LOCALDOMAIN")), &domains);
    if (!domains.count && gethostname(own_name, HOST_NAME_MAX) == 0 && strchr(own_name, '.'))
        add_names(arena, str_from(strchr(own_name, '.') + 1), &domains);
    return domains;
}

const char *without_domain(struct arena *arena, struct strs domains, const char *name)
{
    size_t length = strlen(name), kept = length;
    for (size_t i = 0; i < domains.count; i++) {
        struct str domain = domains.items[i];
        if (domain.len + 1 < length && length - domain.len - 1 < kept &&
            name[length - domain.len - 1] == '.' && str_ends_with(str_from(name), domain.ptr))
            kept = length - domain.len - 1;
    }
    return kept < length && is_host_name(name, kept) ? str_copy(arena, (struct str){name, kept})
                                                     : name;
}
