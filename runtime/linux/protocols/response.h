/* The head of an HTTP response, with any interim ones before it (RFC 9110, section 15.2). */
#ifndef POSTERN_RESPONSE_H
#define POSTERN_RESPONSE_H

#include <stddef.h>
#include <stdint.h>

/* Returns its length, or 0 if it is not whole. Then it sets `status`: to 0 if that is no HTTP. */
size_t read_response_head(const uint8_t *bytes, size_t length, int *status);

#endif
