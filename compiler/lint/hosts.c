/* Lines of net.host that admit far more than a few hosts. */
#include "compiler/lint/rules.h"
#include "runtime/order/host_rule.h"

#include <string.h>

enum { HTTP_PORT = 80, COUNTRY_CODE_LENGTH = 2 };

/* Only the best known, since the list of public suffixes has thousands and changes every week. */
static const char shared_domains[] =
    "amazonaws.com appspot.com azureedge.net azurewebsites.net blob.core.windows.net blogspot.com "
    "cloudfront.net cloudfunctions.net deno.dev duckdns.org firebaseapp.com fly.dev github.io "
    "gitlab.io herokuapp.com netlify.app ngrok-free.app ngrok.io nip.io on.aws onrender.com "
    "pages.dev r2.dev readthedocs.io run.app sslip.io storage.googleapis.com trycloudflare.com "
    "vercel.app web.app workers.dev";

static bool is_among(struct str word, const char *words)
{
    for (struct str rest = str_from(words), other; str_next_word(&rest, &other);)
        if (str_equal(word, other))
            return true;
    return false;
}

/* Nobody can register a name beneath the top-level domains that private networks use. */
static bool is_public_suffix(struct str domain)
{
    struct str first, rest;
    if (!str_cut(domain, '.', &first, &rest))
        return !is_among(domain, "corp example home internal invalid lan local localhost test");
    return rest.len == COUNTRY_CODE_LENGTH && is_among(first, "ac co com edu gov ne net or org");
}

static bool is_at_or_beneath(struct str name, struct str domain)
{
    for (struct str label; name.len > domain.len;)
        str_cut(name, '.', &label, &name);
    return str_equal(name, domain);
}

/* Amazon's customers get their names at several depths, beneath each service and region. */
static bool covers_shared_domain(struct str domain)
{
    for (struct str rest = str_from(shared_domains), shared; str_next_word(&rest, &shared);)
        if (is_at_or_beneath(shared, domain))
            return true;
    return is_at_or_beneath(domain, STR("amazonaws.com"));
}

static void check_wildcard(struct reading *reading, const struct value *line, struct str domain)
{
    if (is_public_suffix(domain) || (str_find(domain, ".") && covers_shared_domain(domain)))
        advise(reading, CODE_WIDE_HOST, line->place, "list the names that the program needs",
               "anybody can get a name beneath `%.*s`, and so receive what the program sends",
               STR_ARG(domain));
}

/* No one party has a public range of more than a /8, or in IPv6 a /16. */
static bool is_vast(const struct host_rule *rule)
{
    if (is_version_4_address(&rule->address))
        return rule->prefix_bits < VERSION_4_OFFSET * 8 + 8;
    return rule->prefix_bits < 16 && scope_of_address(&rule->address) != SCOPE_PRIVATE;
}

/* Those that are not link-local lie in ranges with many other uses, so only their port counts. */
static const char *covered_metadata_address(const struct host_rule *rule)
{
    static const struct {
        const char *text;
        uint16_t port;
    } services[] = {{"169.254.169.254", ANY_PORT},
                    {"169.254.170.2", ANY_PORT},
                    {"100.100.100.200", HTTP_PORT},
                    {"fd00:ec2::254", HTTP_PORT}};
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        struct ip_address address;
        if (read_ip_address(services[i].text, strlen(services[i].text), &address) &&
            rule_admits_address(rule, &address, services[i].port))
            return services[i].text;
    }
    return NULL;
}

static void check_range(struct reading *reading, const struct value *line,
                        const struct host_rule *rule)
{
    const char *help = "list the names or the smaller ranges that the program needs";
    const char *metadata = covered_metadata_address(rule);
    if (is_vast(rule))
        advise(reading, CODE_WIDE_HOST, line->place, help, "this range is %s the Internet",
               rule->prefix_bits % (VERSION_4_OFFSET * 8) ? "a large part of" : "all of");
    else if (metadata)
        advise(reading, CODE_WIDE_HOST, line->place, help,
               "this range covers %s, where a cloud hands out the machine's credentials", metadata);
}

void check_hosts(struct reading *reading)
{
    const struct values *lines = &reading->policy->net.host;
    for (size_t i = 0; i < lines->count; i++) {
        struct host_rule rule;
        read_host_rule(lines->items[i].text.ptr, &rule);
        if (rule.kind == HOST_WILDCARD)
            check_wildcard(reading, &lines->items[i], (struct str){rule.name, rule.name_length});
        else if (rule.kind == HOST_ADDRESSES && rule.prefix_bits < ADDRESS_BITS)
            check_range(reading, &lines->items[i], &rule);
    }
}
