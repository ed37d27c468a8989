/* How net.host bears on net.mode. A layer that lists a host says `mode = hosts` by that. As with
 * any scalar, a file overrules what it includes; but where neither overrules the other, no order of
 * includes is trusted to choose between a list of hosts and another mode. */
#include "compiler/policy/reading.h"
#include "compiler/policy/values.h"

/* What one layer says of the network. A mode that was not understood is neither. */
struct claim {
    const struct value *for_hosts, *other_mode;
};

static struct claim claim_of(struct reading *reading, const struct layer *layer)
{
    const struct value *mode = last_value_in(reading, layer, &reading->policy->net.mode);
    const struct value *host = last_value_in(reading, layer, &reading->policy->net.host);
    if (!mode || mode->number == NET_HOSTS || !mode->text.len)
        return (struct claim){.for_hosts = mode && mode->text.len ? mode : host};
    if (host)
        report(reading, CODE_CONFLICT, mode->place,
               "remove this, and only the listed hosts can be reached; or remove the hosts",
               "`net.mode = %s` cannot go with `net.host`, which selects `hosts`", mode->text.ptr);
    return (struct claim){.other_mode = mode};
}

/* Returns the claims that no layer overrules. A layer's includes lie just beneath it. */
static struct claim standing_claims(struct reading *reading)
{
    struct claim standing = {0};
    const struct value *cancelling = NULL;
    size_t overruled_from = SIZE_MAX, cancelled_from = SIZE_MAX;
    for (size_t i = reading->layers.count; i-- > 0;) {
        struct layer *layer = reading->layers.items[i];
        struct claim claim = claim_of(reading, layer);
        if (i >= cancelled_from) {
            layer->hosts_cancelled_by = cancelling;
        } else if (claim.other_mode) {
            cancelling = claim.other_mode;
            cancelled_from = layer->outranks_from;
        }
        if (i >= overruled_from || (!claim.for_hosts && !claim.other_mode))
            continue;
        overruled_from = layer->outranks_from;
        standing.for_hosts = standing.for_hosts ? standing.for_hosts : claim.for_hosts;
        standing.other_mode = standing.other_mode ? standing.other_mode : claim.other_mode;
    }
    return standing;
}

void select_hosts_mode(struct reading *reading)
{
    struct value *mode = &reading->policy->net.mode;
    struct claim standing = standing_claims(reading);
    if (standing.for_hosts && standing.other_mode)
        report(reading, CODE_CONFLICT, standing.other_mode->place,
               "choose in the policy that includes both, with `mode = hosts` or another mode",
               "`net.mode = %s` contradicts the hosts of %s", standing.other_mode->text.ptr,
               quoted(reading->arena, str_from(standing.for_hosts->place.source->name)));
    if (standing.for_hosts && mode->number != NET_HOSTS)
        *mode = normal_value(field_key(reading->policy, mode), "hosts");
}
