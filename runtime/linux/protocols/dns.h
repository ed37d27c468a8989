/* DNS messages (RFC 1035). Nothing here allocates or makes a system call. */
#ifndef POSTERN_DNS_H
#define POSTERN_DNS_H

#include "runtime/order/host_rule.h"

enum { DNS_PORT = 53, DNS_WRITTEN_SIZE = 576, MOST_DNS_ADDRESSES = 8 };
enum dns_type { DNS_A = 1, DNS_CNAME = 5, DNS_PTR = 12, DNS_AAAA = 28 };
enum dns_code {
    DNS_NO_ERROR,
    DNS_FORMAT_ERROR,
    DNS_SERVER_FAILURE,
    DNS_NO_SUCH_NAME,
    DNS_NOT_IMPLEMENTED
};

struct dns_question {
    uint16_t id, type;
    /* In lower case, with no final dot. A `?` stands for each byte of a label that no host name
     * has, a dot included. */
    char name[LONGEST_HOST_NAME + 1];
};

/* Returns whether a message is a plain query with one question, of the Internet class. */
bool read_dns_query(const uint8_t *message, size_t length, struct dns_question *question);

/* What a query is answered with. Unless one of the last two is set, there is no record. */
struct dns_answer {
    enum dns_code code;
    const struct ip_address *address; /* an A or AAAA record, by the question's type */
    const char *name;                 /* a PTR record */
};

/* Answers a query that read_dns_query took, with its question as it was written; returns the
 * length. */
size_t write_dns_reply(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *query, size_t length,
                       const struct dns_answer *answer);

/* Answers any other message with an error. The length is 0 if it calls for no reply. */
size_t write_dns_refusal(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *message, size_t length);

/* Asks, with recursion and no EDNS, about a name that is_host_name takes; returns the length. */
size_t write_dns_query(uint8_t query[DNS_WRITTEN_SIZE], const struct dns_question *question);

struct dns_reply {
    unsigned code;     /* an enum dns_code, or another */
    bool is_truncated; /* then nothing below is set */
    uint32_t seconds;  /* the least time to live on the way to the addresses */
    size_t count;
    struct ip_address addresses[MOST_DNS_ADDRESSES]; /* of the name, or where its CNAMEs lead */
    char alias[LONGEST_HOST_NAME + 1]; /* where they lead, if there is no address; or empty */
};

/* Returns whether a message is a well-formed reply to just this question. */
bool read_dns_reply(const uint8_t *message, size_t length, const struct dns_question *question,
                    struct dns_reply *reply);

enum { SHORTEST_ADDRESS_RECORD = 15 };

/* What one who overhears a message learns. */
struct dns_survey {
    struct ip_address
        *addresses;   /* the caller's, with room for as many as the message could have */
    size_t count;     /* of all in the answer, whoever owns them */
    bool has_records; /* of the type that was asked for */
    struct dns_question question;
};

/* Returns whether a message is a query or a reply. It is read as far as it is well formed. */
bool survey_dns_message(const uint8_t *message, size_t length, struct dns_survey *survey);

/* Reads the name under which an address is looked up, as 4.3.2.1.in-addr.arpa or in ip6.arpa. */
bool read_reverse_name(const char *name, struct ip_address *address);

#endif
