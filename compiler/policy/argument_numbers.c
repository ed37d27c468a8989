#include "compiler/policy/argument_numbers.h"

#include <string.h>

enum { ANY_ARGUMENT = 0 };
enum position_in_entry { AT_START = 1 << 0, FURTHER_ON = 1 << 1 };

size_t argument_placeholder(const char *at, uint64_t *number)
{
    struct str digits = {at + 1, *at == '{' ? strspn(at + 1, "0123456789") : 0};
    if (!digits.len || digits.ptr[digits.len] != '}')
        return 0;
    if (number && !str_to_number(digits, 10, number))
        *number = 0;
    return digits.len + strlen("{}");
}

/* Returns a mask of enum position_in_entry. */
static unsigned positions_in(const struct value *value, size_t wanted)
{
    unsigned positions = 0;
    uint64_t number = 0;
    for (const char *at = value->text.ptr; (at = strchr(at, '{')); at++)
        if (argument_placeholder(at, &number) && (wanted == ANY_ARGUMENT || number == wanted))
            positions |= at == value->text.ptr ? AT_START : FURTHER_ON;
    return positions;
}

static unsigned positions_of(const struct policy *policy, size_t wanted)
{
    unsigned positions = 0;
    for (size_t i = 0; i < policy->receipt.inputs.count; i++)
        positions |= positions_in(&policy->receipt.inputs.items[i], wanted);
    for (size_t i = 0; i < policy->receipt.outputs.count; i++)
        positions |= positions_in(&policy->receipt.outputs.items[i], wanted);
    return positions;
}

bool has_argument_placeholder(const struct value *value)
{
    return positions_in(value, ANY_ARGUMENT) != 0;
}

bool records_arguments(const struct policy *policy)
{
    return positions_of(policy, ANY_ARGUMENT) != 0;
}

bool records_as_name(const struct policy *policy, size_t number, bool is_path)
{
    return (positions_of(policy, number) & (is_path ? FURTHER_ON : AT_START | FURTHER_ON)) != 0;
}
