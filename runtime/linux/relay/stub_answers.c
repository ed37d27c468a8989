/* What the stub says about a name. */
#include "runtime/linux/relay/relay.h"

/* Programs look the machine's name up to reach themselves, and all that they have is a loopback. */
static bool is_own_host_name(const char *name)
{
    return strcmp(name, "localhost") == 0 || length_before(name, "localhost") ||
           (strcmp(name, own_host_name) == 0 && !rule_for_name(name, ANY_PORT));
}

/* Returns the length of a name without the longest search domain that it ends in, or 0. */
static size_t length_before_domain(const char *name)
{
    size_t shortest = 0;
    for (size_t i = 0; i < resolver_settings.search.count; i++) {
        size_t length = length_before(name, resolver_settings.search.items[i]);
        shortest = length && (!shortest || length < shortest) ? length : shortest;
    }
    return shortest;
}

/* Resolvers try a name in each search domain too. Returns that name, if this may be such a try. */
static const char *name_before_domain(const char *name)
{
    static char start[LONGEST_HOST_NAME + 1];
    size_t length = length_before_domain(name);
    memcpy(start, name, length);
    start[length] = '\0';
    return length ? start : NULL;
}

static bool is_listed_in_a_domain(const char *name)
{
    for (size_t i = 0; is_searched_for(name) && i < resolver_settings.search.count; i++)
        if (rule_for_name(name_in_domain(name, i), ANY_PORT))
            return true;
    return false;
}

static bool is_judged_already(const char *name)
{
    return rule_for_name(name, ANY_PORT) || is_own_host_name(name) || was_denied_lookup(name);
}

/* One lookup asks for both kinds of address in each search domain, and is denied under one name. */
static void deny_lookup(const struct dns_question *question)
{
    const char *name = question->name;
    const char *start = was_denied_lookup(name) ? NULL : name_before_domain(name);
    if (start && (is_judged_already(start) || is_listed_in_a_domain(start)))
        return;
    if (start && strchr(start, '.') && (is_searched_for(start) || length_before_domain(start)))
        name = start;
    if (*name && !(question->type == DNS_AAAA && was_denied_lookup(name)))
        deny_host(name, ANY_PORT);
}

/* Under a wildcard every try in a search domain would succeed, and so hide the name that is meant.
 * There a name must really exist. Returns -1 until that is known. */
static int code_for_listed(const char *text, const struct host_rule *rule,
                           struct known_name **found)
{
    const char *start = rule->kind == HOST_WILDCARD ? name_before_domain(text) : NULL;
    if (start && strchr(start, '.') && is_judged_already(start))
        return DNS_NO_SUCH_NAME;
    struct known_name *name = *found = know_name(text);
    if (!name) {
        report_too_many_names();
        return DNS_SERVER_FAILURE;
    }
    if (!start || proxy_for(&(struct destination){.name = name, .port = rule->port}))
        return DNS_NO_ERROR;
    return !resolve_name(name) ? -1 : name->addresses.count ? DNS_NO_ERROR : DNS_NO_SUCH_NAME;
}

static struct dns_answer answer_about_address(const struct dns_question *question,
                                              const struct ip_address *address)
{
    const struct known_name *name = name_at(address);
    if (name && question->type == DNS_PTR && rule_for_name(name->text, ANY_PORT))
        return (struct dns_answer){.name = name->text};
    return (struct dns_answer){.code = DNS_NO_SUCH_NAME};
}

int64_t answer_query(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *query, size_t length)
{
    struct dns_question question;
    struct ip_address address;
    struct dns_answer answer = {.address = &address};
    if (!read_dns_query(query, length, &question))
        return (int64_t)write_dns_refusal(reply, query, length);
    const struct host_rule *rule = rule_for_name(question.name, ANY_PORT);
    if (read_reverse_name(question.name, &address)) {
        answer = answer_about_address(&question, &address);
    } else if (is_own_host_name(question.name)) {
        address = loopback_address(question.type == DNS_A);
    } else if (rule) {
        struct known_name *name = NULL;
        int code = code_for_listed(question.name, rule, &name);
        if (code < 0)
            return -EINPROGRESS;
        answer.code = (enum dns_code)code;
        address = made_up_address(name ? name->number : 0, question.type == DNS_A);
    } else {
        answer.code = DNS_NO_SUCH_NAME;
        deny_lookup(&question);
    }
    if (answer.code != DNS_NO_ERROR || (question.type != DNS_A && question.type != DNS_AAAA))
        answer.address = NULL;
    return (int64_t)write_dns_reply(reply, query, length, &answer);
}
