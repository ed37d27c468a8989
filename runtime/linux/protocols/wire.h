/* Reading the fields of a message that a stranger wrote. */
#ifndef POSTERN_WIRE_H
#define POSTERN_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reading past the end gives zeros and sets `is_short`, so one test after several fields is
 * enough. */
struct wire {
    const uint8_t *bytes;
    size_t length, at;
    bool is_short;
};

static inline void skip_wire(struct wire *wire, size_t count)
{
    wire->is_short |= count > wire->length - wire->at;
    wire->at = wire->is_short ? wire->length : wire->at + count;
}

/* Skips as many bytes as there are, up to `most`; returns how many. */
static inline size_t skip_some_wire(struct wire *wire, uint64_t most)
{
    size_t count = most < wire->length - wire->at ? (size_t)most : wire->length - wire->at;
    wire->at += count;
    return count;
}

/* The same wire, ending after no more than `most` further bytes. */
static inline struct wire part_of_wire(struct wire wire, uint64_t most)
{
    size_t start = wire.at;
    skip_some_wire(&wire, most);
    return (struct wire){wire.bytes, wire.at, start, false};
}

/* Reads a number of up to four bytes, the highest first. */
static inline uint32_t read_wire(struct wire *wire, size_t size)
{
    uint32_t number = 0;
    size_t start = wire->at;
    skip_wire(wire, size);
    for (size_t i = start; i < wire->at && !wire->is_short; i++)
        number = number << 8 | wire->bytes[i];
    return number;
}

static inline uint8_t folded_byte(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

static inline bool is_blank_byte(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool is_digit_byte(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter_byte(uint8_t byte)
{
    return folded_byte(byte) >= 'a' && folded_byte(byte) <= 'z';
}

/* Returns -1 for what is no hexadecimal digit. */
static inline int value_of_hex_byte(uint8_t byte)
{
    if (is_digit_byte(byte))
        return byte - '0';
    return is_letter_byte(byte) && folded_byte(byte) <= 'f' ? folded_byte(byte) - 'a' + 10 : -1;
}

/* The byte in lower case, or `?` if no label of a host name has it. */
static inline char label_character(uint8_t byte)
{
    bool is_usual = is_letter_byte(byte) || is_digit_byte(byte) || byte == '-' || byte == '_';
    return (char)(is_usual ? folded_byte(byte) : '?');
}

#endif
