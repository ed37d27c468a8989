#include "runtime/plan/means.h"

#include "runtime/order/match.h"

void append_guarantees(struct text *text, enum quoting quoting, const char *separator,
                       uint32_t guarantees)
{
    static const char names[GUARANTEE_COUNT][11] = {GUARANTEE_NAMES};
    for (int bit = 0; guarantees; bit++, guarantees >>= 1) {
        if (!(guarantees & 1))
            continue;
        text_format(text, quoting, "%s", names[bit]);
        text_put(text, guarantees > 1 ? separator : "");
    }
}

void note_absence(struct host_survey *host, uint32_t facilities, const char *cause,
                  const char *cure)
{
    host->facilities &= ~facilities;
    for (int bit = 0; bit < FACILITY_LIMIT; bit++)
        if (facilities >> bit & 1 && !host->absences[bit].cause)
            host->absences[bit] = (struct absence){cause, cure};
}

const struct means *means_of(const struct choice *choice, uint32_t guarantee)
{
    return choice->means[__builtin_ctz(guarantee)];
}

const char *name_means(const struct host_survey *host, const struct means *means)
{
    const char *name = list_end(&(struct list){host->names, (uint32_t)(means - host->table)});
    return filled(QUOTE_NOTHING, (const char *const[]){name, decimal((uint64_t)host->version)});
}

/* Returns the best row that the host can serve or, failing that, the one that asks least of it. */
static const struct means *find_means(const struct host_survey *host, uint32_t traits,
                                      uint32_t guarantee)
{
    const struct means *found = host->table;
    for (const struct means *row = host->table; row->guarantee; row++) {
        if (row->guarantee != guarantee || row->traits & ~traits)
            continue;
        found = row;
        if (!(row->facilities & ~host->facilities))
            break;
    }
    return found;
}

static const struct error *refuse_host(uint32_t guarantees, const struct absence *absence)
{
    const char *loss = GUARANTEE_LOSSES(AS_LIST_ITEM);
    struct text names = {0}, lost = {0};
    append_guarantees(&names, QUOTE_NOTHING, ", ", guarantees);
    for (int bit = 0; bit < GUARANTEE_COUNT; bit++, loss = list_next(loss))
        if (guarantees >> bit & 1)
            text_format(&lost, QUOTE_NOTHING, "%s%s", lost.length ? "; " : "", loss);
    return refusal(
        FAIL_GUARANTEE,
        "this host cannot guarantee %s: %s; %s, or list %s in sandbox.without, but then %s",
        names.bytes, absence->cause, absence->cure, guarantees & (guarantees - 1) ? "each" : "it",
        lost.bytes);
}

const struct error *choose_means(const struct host_survey *host, uint32_t traits, uint32_t excused,
                                 struct choice *choice)
{
    uint32_t refused = 0;
    *choice = (struct choice){.needed = choice->needed, .optional = choice->optional};
    for (int bit = 0; bit < GUARANTEE_COUNT; bit++) {
        uint32_t guarantee = 1U << bit;
        if (!(choice->needed & guarantee))
            continue;
        const struct means *row = find_means(host, traits, guarantee);
        uint32_t missing = row->facilities & ~host->facilities;
        choice->facilities |= row->facilities & host->facilities;
        if (!missing && row->guarantee == guarantee) {
            choice->means[bit] = row;
            continue;
        }
        if (choice->optional & guarantee) {
            choice->needed &= ~guarantee;
            continue;
        }
        choice->lacking |= guarantee;
        const struct absence *absence = &host->absences[missing ? __builtin_ctz(missing) : 0];
        if (excused & guarantee || (refused && absence->cause != choice->shortfall->cause))
            continue;
        refused |= guarantee;
        choice->shortfall = absence;
    }
    return refused ? refuse_host(refused, choice->shortfall) : NULL;
}
