/* What a screen remembers between calls. Only this folder looks inside. */
#ifndef POSTERN_SCREEN_STATE_H
#define POSTERN_SCREEN_STATE_H

#include "runtime/order/host_rule.h"

enum screen_phase {
    SCREEN_START, /* of the stream, of a request, or of what follows an upgrade */
    SCREEN_PREAMBLE,
    SCREEN_TEXT, /* the first lines of another protocol, which may go on to TLS */
    SCREEN_TLS,
    SCREEN_REQUEST_LINE,
    SCREEN_FIELDS,
    SCREEN_BODY,
    SCREEN_CHUNK_LINE,
    SCREEN_HTTP2
};

/* The first bytes of a stream. */
struct stream_opening {
    uint64_t bytes;
    uint8_t length;
    bool ends_in_length; /* a preamble's last two bytes count how many more it has */
    uint32_t preamble_left;
};

struct text_lines {
    uint32_t tail, length;
    uint8_t count;
    bool offers_tls;
};

/* A place among the records of one direction, and among the handshake messages in them. */
struct tls_stream {
    uint32_t message_size, message_left;
    uint16_t record_size, record_left;
    uint8_t record_header_read, record_type, major_version;
    uint8_t message_header_read, message_type;
};

struct tls_state {
    struct tls_stream client, server;
    struct tls_stream at_hello; /* the client's, just after the first byte of the held hello */
    uint64_t hello_offset;      /* of that place */
    bool has_hello, is_interleaved, server_has_agreed;
};

enum target_form {
    FORM_NONE,
    FORM_PATH,
    FORM_STAR,
    FORM_SCHEME, /* this and the next three are on the way to FORM_URL */
    FORM_COLON,
    FORM_SLASH,
    FORM_AUTHORITY,
    FORM_URL,
    FORM_TUNNEL, /* the HOST:PORT of a CONNECT */
    FORM_OTHER
};

struct request_line {
    uint64_t tail; /* the last bytes of the last word, in lower case */
    uint64_t length, word_length;
    enum target_form form;
    uint8_t word_count;
    bool is_in_word, has_return, has_paused, is_irregular;
    bool method_is_binary, method_is_odd, method_is_not_capitals;
    bool is_get, is_connect, is_trace, is_preface, is_proxy_header;
    bool ends_in_version, third_word_is_version;
};

enum field_place { FIELD_AT_START, FIELD_IN_NAME, FIELD_IN_VALUE };
enum field_kind { FIELD_OTHER, FIELD_HOST, FIELD_LENGTH, FIELD_CODING, FIELD_UPGRADE };
enum chunk_place {
    CHUNK_AT_START,
    CHUNK_IN_SIZE,
    CHUNK_AFTER_SIZE,
    CHUNK_IN_EXTENSION,
    CHUNK_AT_END
};

/* A request of HTTP/1, from its first field on. */
struct http_request {
    uint64_t body_left; /* or what is left of a chunk */
    enum field_place place;
    enum field_kind kind;
    enum chunk_place chunk_place;
    bool is_version_1_1, is_connect, may_switch;
    bool is_doubtful; /* it is one only if a field comes next */
    bool has_host, has_length, is_chunked, is_in_trailers;
    bool has_return, lines_have_returns, has_mixed_line_ends, name_has_underscore;
};

enum hpack_place {
    HPACK_AT_FIELD,
    HPACK_IN_INDEX,
    HPACK_AT_STRING,
    HPACK_IN_LENGTH,
    HPACK_IN_STRING
};

/* As many entries as a table of 64 KiB can have. The usual table has 4 KiB. */
enum { HPACK_ENTRIES = 2048 };

/* A code that has been read in part. */
struct huffman_code {
    uint16_t rank, shorter_count;
    uint8_t length;
    bool has_zero;
};

struct hpack_state {
    uint32_t number;
    enum hpack_place place;
    struct huffman_code code;
    uint16_t next_entry;
    uint8_t first_byte, shift;
    bool is_in_value, is_huffman, is_host;
    uint8_t host_entries[HPACK_ENTRIES / 8]; /* a ring of bits */
};

struct http2_state {
    uint32_t frame_left;
    uint8_t preface_read, header_read, type, flags, padding, priority_left;
    bool awaits_padding, is_in_block;
    struct hpack_state hpack;
};

/* Has room for the longest name with a final dot and a port. */
struct screen_word {
    char text[LONGEST_HOST_NAME + sizeof ".:65535"];
    uint16_t length;
    bool is_cut;
};

struct screen_state {
    uint64_t passed, read, held_from; /* offsets in the client's stream */
    enum screen_phase phase;
    bool is_holding, expects_request;
    struct stream_opening opening;
    struct screen_word word;
    union {
        struct text_lines text;
        struct tls_state tls;
        struct request_line line;
        struct http_request request;
        struct http2_state http2;
    };
};

#endif
