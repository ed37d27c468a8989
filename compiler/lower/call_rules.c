#include "compiler/lower/call_rules.h"

#define CALL_ROW(name, x86_64, aarch64, ...) {#name, {x86_64, aarch64}, __VA_ARGS__},
const struct call_rule call_rules[] = {JUDGED_CALLS(CALL_ROW)};
const size_t call_rule_count = sizeof call_rules / sizeof *call_rules;

const uint32_t first_unknown_call = 463; /* setxattrat, on every architecture */

enum rule_scope {
    WHEN_NEVER,
    WHEN_FILTERED,
    WHEN_LOOPBACK,
    WHEN_HOSTS,
    WHEN_TCP_JUDGED,
    WHEN_SANDBOXED,
    WHEN_CONFINED
};

#define RULE_SCOPE(name, scope, text) scope,
static const enum rule_scope rule_scopes[] = {CALL_RULES(RULE_SCOPE)};

bool rule_applies(const struct call_rule *rule, const struct order *order)
{
    bool judges_tcp = judges_connections(order->net_mode);
    switch (rule_scopes[rule->rule]) {
    case WHEN_FILTERED:
        return order->confined || order->net_mode != NET_ALLOW;
    case WHEN_LOOPBACK:
        return has_own_loopback(order->net_mode);
    case WHEN_HOSTS:
        return order->net_mode == NET_HOSTS;
    case WHEN_TCP_JUDGED:
        return judges_tcp;
    case WHEN_SANDBOXED:
        return judges_tcp || order->confined;
    case WHEN_CONFINED:
        return order->confined;
    default:
        return false;
    }
}
