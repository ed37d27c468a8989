#include "compiler/lint/rules.h"
#include "compiler/policy/proxy_variables.h"
#include "compiler/syntax/pattern_words.h"
#include "runtime/order/match.h"

bool has_free_arguments(const struct policy *policy)
{
    for (size_t i = 0; i < policy->automata.forms.count; i++)
        if (form_has_rest(&policy->automata.forms.items[i]))
            return true;
    return !policy->automata.forms.count;
}

/* Warns once for a key, at the first line that someone wrote for it. */
static void idle(struct reading *reading, const void *field, const char *because, const char *help)
{
    const struct key *key = field_key(reading->policy, field);
    struct values values = key_values(key, reading->policy);
    for (size_t i = 0; i < values.count; i++) {
        struct place place = values.items[i].place;
        if (place.source && place.source->kind != SOURCE_PRESET && place.length) {
            advise(reading, CODE_NO_EFFECT, place, help, "`%s` has no effect, because %s",
                   key_dotted(reading->arena, key), because);
            return;
        }
    }
}

static bool word_grants(const struct word *word)
{
    return word->kind == WORD_READ || word->kind == WORD_WRITE;
}

/* Where options are tried at all, one that grants a file matters even if it need not admit. */
static void idle_admitters(struct reading *reading, const char *because, const char *help)
{
    const struct policy *policy = reading->policy;
    const struct policy_automata *automata = &policy->automata;
    bool options_matter = has_free_arguments(policy) && has_word(&automata->options, word_grants);
    idle(reading, &policy->args.allow, because, help);
    idle(reading, &policy->args.match, because, help);
    if (!options_matter)
        idle(reading, &policy->args.option, because, help);
    if (!has_word(&automata->forms, word_uses_under) &&
        !(options_matter && has_word(&automata->options, word_uses_under)))
        idle(reading, &policy->args.under, because, help);
}

static void check_arguments(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (!has_free_arguments(policy)) {
        const char *because = "only the forms admit arguments";
        const char *help = "put a lone `...` in a form to let the other keys admit the rest";
        idle_admitters(reading, because, help);
        if (policy->args.allow_extra.number)
            idle(reading, &policy->args.allow_extra, because, help);
    } else if (policy->args.allow_extra.number) {
        idle_admitters(reading, "`allow_extra` admits any argument", "remove `allow_extra`");
    }
    if (policy->args.template.count)
        idle(reading, &policy->args.fixed, "`template` gives the whole argument list",
             "move these arguments into the template");
    for (size_t i = 0; policy->args.template.count && i < policy->automata.forms.count; i++)
        if (form_stretches(&policy->automata.forms.items[i]))
            advise(reading, CODE_NO_EFFECT, policy->args.form.items[i].place, "remove the `...`",
                   "the arguments that `...` admits are dropped: a template cannot name them");
    for (size_t i = 0; policy->args.deny.count && i < policy->args.allow.count; i++) {
        const struct value *allowed = &policy->args.allow.items[i];
        if (automaton_accepts(&policy->automata.deny, allowed->text.ptr, allowed->text.len))
            advise(reading, CODE_NO_EFFECT, allowed->place, "remove this line, or narrow `deny`",
                   "%s is never admitted, because `args.deny` matches it",
                   quoted(reading->arena, allowed->text));
    }
}

static void check_removals(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    struct set passed = {0};
    for (size_t i = 0; i < policy->env.pass.count; i++)
        set_add(reading->arena, &passed, policy->env.pass.items[i].text);
    for (size_t i = 0; i < policy->env.remove.count; i++) {
        const struct value *name = &policy->env.remove.items[i];
        /* Cordon's own files and shared includes remove names just in case. */
        if (name->place.source->is_json || name->place.source->included_at.source ||
            (name_has_wildcard(name->text) && passed.members.count) ||
            set_find(&passed, name->text) != SET_ABSENT ||
            automaton_accepts(&policy->automata.pass, name->text.ptr, name->text.len))
            continue;
        advise(reading, CODE_NO_EFFECT, name->place,
               "remove this line: a clean environment has only what `pass` names",
               "removing %s has no effect, because it is not passed",
               quoted(reading->arena, name->text));
    }
}

static void check_variables(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (policy->env.mode.number == ENV_INHERIT)
        idle(reading, &policy->env.pass, "`mode = inherit` passes every variable",
             "set `mode = clean` to pass only these");
    else if (policy->env.remove.count && policy->env.mode.text.len && is_complete(reading))
        check_removals(reading);
    for (size_t i = 0; i < policy->env.pass.count; i++)
        if (str_equal(policy->env.pass.items[i].text, STR("POSTERN_RECEIPT")))
            advise(reading, CODE_NO_EFFECT, policy->env.pass.items[i].place, "remove this line",
                   "`POSTERN_RECEIPT` is never passed on");
}

static void check_ports(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    const struct value *mode = &policy->net.mode;
    bool has_ports = policy->net.connect.count || policy->net.bind.count;
    if (mode->number == NET_PORTS && !has_ports)
        advise(reading, CODE_NO_EFFECT, mode->place, "add `connect` or `bind` lines",
               "`mode = ports` has no effect, because no port is listed");
    if (mode->number == NET_PORTS || !has_ports || !mode->text.len ||
        (is_set(mode) && mode->place.source->kind == SOURCE_FLAG))
        return;
    const char *because = arena_printf(reading->arena, "`net.mode` is `%s`", mode->text.ptr);
    bool has_hosts = mode->number == NET_HOSTS;
    idle(reading, &policy->net.connect, because,
         has_hosts ? "give each host its port, as in `host = example.org:22`"
                   : "set `mode = ports`");
    idle(reading, &policy->net.bind, because,
         has_hosts ? "remove it: the run may listen on any port, but only for itself"
                   : "set `mode = ports`");
}

/* A flag that overrules the hosts is meant to. */
static void check_cancelled_hosts(struct reading *reading)
{
    for (size_t i = 0; i < reading->layers.count; i++) {
        const struct layer *layer = reading->layers.items[i];
        const struct value *mode = layer->hosts_cancelled_by;
        const struct value *host = last_value_in(reading, layer, &reading->policy->net.host);
        if (host && mode && mode->place.source->kind != SOURCE_FLAG)
            advise(reading, CODE_NO_EFFECT, mode->place,
                   "remove this line to admit just those hosts",
                   "the hosts of %s have no effect, because `net.mode` is `%s`",
                   quoted(reading->arena, str_from(host->place.source->name)), mode->text.ptr);
    }
}

static void check_hosts_mode(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (!policy->net.host.count && !reading->diagnostics->totals[SEVERITY_ERROR])
        advise(reading, CODE_NO_EFFECT, policy->net.mode.place,
               "add `host` lines, or set `mode = loopback`",
               "`mode = hosts` admits no host, because none is listed");
    for (size_t i = 0; i < policy->env.pass.count; i++) {
        const struct value *name = &policy->env.pass.items[i];
        for (size_t j = 0; j < COUNT_OF(proxy_variables); j++)
            if (str_is(name->text, proxy_variables[j]))
                advise(reading, CODE_NO_EFFECT, name->place,
                       "remove this line: the launcher itself goes through the caller's proxy",
                       "`%s` is never passed on, because `net.mode` is `hosts`", name->text.ptr);
    }
}

static void check_records(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (is_set(&policy->exec.lock_wait_ms) && !is_set(&policy->exec.lock))
        idle(reading, &policy->exec.lock_wait_ms, "there is no lock", "add `lock = PATH`");
    if (is_set(&policy->receipt.log))
        return;
    if (is_set(&policy->receipt.sync))
        idle(reading, &policy->receipt.sync, "there is no log", "add `log = PATH`");
    if (policy->receipt.to.number == RECEIPT_NONE)
        idle(reading, &policy->receipt.record, "no receipt is written", "set `to` or `log`");
}

void check_effects(struct reading *reading)
{
    check_arguments(reading);
    check_variables(reading);
    check_cancelled_hosts(reading);
    if (is_complete(reading)) {
        if (reading->policy->net.mode.number == NET_HOSTS)
            check_hosts_mode(reading);
        check_ports(reading);
        check_records(reading);
    }
}
