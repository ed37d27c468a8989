#include "compiler/tools/records/hash_text.h"

#include <ctype.h>

const char *hash_of(struct arena *arena, struct str bytes)
{
    char *digest = ARENA_NEW(arena, char, SHA256_DIGITS + 1);
    sha256_of(bytes.ptr, bytes.len, digest);
    return digest;
}

const char *hash_from(struct arena *arena, struct str text)
{
    if (text.len != SHA256_DIGITS)
        return NULL;
    char *digest = ARENA_NEW(arena, char, SHA256_DIGITS + 1);
    for (size_t i = 0; i < text.len; i++) {
        if (!isxdigit((unsigned char)text.ptr[i]))
            return NULL;
        digest[i] = lower_case(text.ptr[i]);
    }
    return digest;
}
