#include "compiler/tools/records/statement.h"

#include "compiler/tools/records/hash_text.h"

#define RECEIPT_VERSION 1

static bool is_subject(struct arena *arena, const struct json *output)
{
    const struct json *digest = json_member(json_member(output, "digest"), "sha256");
    return json_string(json_member(output, "name")).len && hash_from(arena, json_string(digest));
}

static const char *find_fault(struct arena *arena, const struct json *receipt)
{
    uint64_t version = 0;
    if (!json_number(json_member(receipt, "receipt_version"), &version) || version == 0)
        return "it is not a receipt: it has no receipt_version";
    if (version > RECEIPT_VERSION)
        return "a newer Postern wrote it";
    if (json_member(receipt, "outputs_missing"))
        return "some outputs of that run could not be hashed (see its outputs_missing)";
    const struct json *outputs = json_member(receipt, "outputs");
    if (!outputs || outputs->kind != JSON_ARRAY || !outputs->first)
        return "it has no outputs; the policy must list them in receipt.outputs, and the program "
               "must run";
    for (const struct json *output = outputs->first; output; output = output->next)
        if (!is_subject(arena, output))
            return "an output lacks its name or SHA-256 digest";
    return NULL;
}

const char *append_statement(struct buffer *out, const struct json *receipt)
{
    const char *fault = find_fault(out->arena, receipt);
    if (fault)
        return fault;
    buffer_puts(out, "{\"_type\":\"https://in-toto.io/Statement/v1\",\"subject\":");
    buffer_append(out, json_member(receipt, "outputs")->raw);
    buffer_printf(out,
                  ",\"predicateType\":\"urn:postern:receipt:v%d\",\"predicate\":", RECEIPT_VERSION);
    buffer_append(out, receipt->raw);
    buffer_puts(out, "}\n");
    return NULL;
}
