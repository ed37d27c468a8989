#include "runtime/base/digest.h"

enum { CHUNKS_BETWEEN_CHECKS = 1024 };

int64_t digest_range(os_handle file, int64_t start, int64_t end, char digest[SHA256_DIGITS + 1])
{
    /* Small, since a launch pays for each page that it touches. */
    static char chunk[16384];
    static unsigned chunks_read;
    struct sha256 hash;
    sha256_start(&hash);
    for (int64_t count = 1; start < end && count > 0; start += count) {
        size_t wanted = end - start < (int64_t)sizeof chunk ? (size_t)(end - start) : sizeof chunk;
        count = ++chunks_read % CHUNKS_BETWEEN_CHECKS == 0 ? os_interruption() : 0;
        if (count == 0)
            count = os_read_at(file, chunk, wanted, start);
        if (count < 0)
            return count;
        sha256_add(&hash, chunk, (size_t)count);
    }
    sha256_finish(&hash, digest);
    return 0;
}

const char *digest_file(os_handle directory, const char *name, struct os_status *status,
                        char digest[SHA256_DIGITS + 1])
{
    os_handle file = os_open(directory, name, OPEN_READ | OPEN_NO_FOLLOW | OPEN_NO_WAIT);
    if (file < 0)
        return os_error_text(file);
    int64_t result = os_status_of(file, status);
    if (result >= 0 && status->kind == KIND_FILE)
        result = digest_range(file, 0, INT64_MAX, digest);
    os_close(file);
    if (result < 0)
        return os_error_text(result);
    return status->kind == KIND_FILE ? NULL : "it is not a regular file";
}
