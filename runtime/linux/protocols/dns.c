#include "runtime/linux/protocols/dns.h"

#include "runtime/base/bytes.h"
#include "runtime/linux/protocols/wire.h"

enum {
    DNS_HEADER_SIZE = 12,
    DNS_INTERNET = 1,
    DNS_POINTER = 0xc0,
    LONGEST_DNS_LABEL = 63,
    MOST_DNS_POINTERS = 128,
    MOST_DNS_ALIASES = 16,
    DNS_REPLY_SECONDS = 60,
    DNS_OPTIONS = 41, /* the record of EDNS (RFC 6891), whose fields have other meanings */
    DNS_WANTS_SIGNATURES = 0x8000,
    DNS_BAD_VERSION = 0x100
};

enum dns_flag {
    DNS_IS_REPLY = 0x8000,
    DNS_OPERATION = 0x7800,
    DNS_IS_AUTHORITATIVE = 0x400,
    DNS_IS_TRUNCATED = 0x200,
    DNS_WANTS_RECURSION = 0x100,
    DNS_HAS_RECURSION = 0x80,
    DNS_CODE = 0xf
};

struct dns_head {
    unsigned flags, answer_count, other_count;
    struct dns_question question;
};

struct dns_record {
    char owner[LONGEST_HOST_NAME + 1];
    uint32_t type, class, seconds;
    struct wire data; /* from the message's start, which pointers count from */
};

static bool append_dns_label(struct wire *wire, size_t size, char *name, size_t *length)
{
    if (size > LONGEST_DNS_LABEL || *length + (*length > 0) + size > LONGEST_HOST_NAME)
        return false;
    if (*length > 0)
        name[(*length)++] = '.';
    while (size-- > 0)
        name[(*length)++] = label_character((uint8_t)read_wire(wire, 1));
    return true;
}

/* Counting the pointers is what ends a loop of them. */
static bool read_dns_name(struct wire *wire, char name[LONGEST_HOST_NAME + 1], size_t pointers_left)
{
    struct wire elsewhere;
    size_t length = 0;
    for (size_t size; (size = read_wire(wire, 1)) != 0;) {
        if (size < DNS_POINTER) {
            if (!append_dns_label(wire, size, name, &length))
                return false;
            continue;
        }
        size_t target = (size - DNS_POINTER) << 8 | read_wire(wire, 1);
        if (wire->is_short || target >= wire->at || pointers_left-- == 0)
            return false;
        elsewhere = (struct wire){wire->bytes, wire->length, target, false};
        wire = &elsewhere;
    }
    name[length] = '\0';
    return !wire->is_short;
}

/* The question's name is the first, so it has nothing to point to. */
static bool read_dns_head(struct wire *wire, struct dns_head *head)
{
    head->question.id = (uint16_t)read_wire(wire, 2);
    head->flags = read_wire(wire, 2);
    uint32_t question_count = read_wire(wire, 2);
    head->answer_count = read_wire(wire, 2);
    head->other_count = read_wire(wire, 2);
    head->other_count += read_wire(wire, 2);
    if (question_count != 1 || head->flags & DNS_OPERATION ||
        !read_dns_name(wire, head->question.name, 0))
        return false;
    head->question.type = (uint16_t)read_wire(wire, 2);
    return read_wire(wire, 2) == DNS_INTERNET;
}

static bool read_dns_record(struct wire *wire, struct dns_record *record)
{
    if (!read_dns_name(wire, record->owner, MOST_DNS_POINTERS))
        return false;
    record->type = read_wire(wire, 2);
    record->class = read_wire(wire, 2);
    record->seconds = read_wire(wire, 4);
    if (record->seconds > INT32_MAX) /* RFC 2181, section 8 */
        record->seconds = 0;
    size_t size = read_wire(wire, 2);
    record->data = (struct wire){wire->bytes, wire->at + size, wire->at, false};
    skip_wire(wire, size);
    return !wire->is_short;
}

bool read_dns_query(const uint8_t *message, size_t length, struct dns_question *question)
{
    struct dns_head head = {0};
    if (!read_dns_head(&(struct wire){.bytes = message, .length = length}, &head))
        return false;
    *question = head.question;
    return !(head.flags & DNS_IS_REPLY);
}

static uint8_t *put_dns_number(uint8_t *at, size_t number)
{
    at[0] = (uint8_t)(number >> 8);
    at[1] = (uint8_t)number;
    return at + 2;
}

struct dns_counts {
    bool question, answer, options;
};

static uint8_t *put_dns_header(uint8_t *at, unsigned id, unsigned flags, struct dns_counts counts)
{
    at = put_dns_number(put_dns_number(put_dns_number(at, id), flags), counts.question);
    return put_dns_number(put_dns_number(put_dns_number(at, counts.answer), 0), counts.options);
}

static uint8_t *put_dns_name(uint8_t *at, const char *name)
{
    while (*name) {
        uint8_t *size = at++;
        while (*name && *name != '.')
            *at++ = (uint8_t)*name++;
        *size = (uint8_t)(at - size - 1);
        name += *name == '.';
    }
    *at = 0;
    return at + 1;
}

static size_t size_of_dns_address(unsigned type)
{
    return type == DNS_A ? 4 : type == DNS_AAAA ? sizeof(struct ip_address) : 0;
}

static uint8_t *put_dns_address(uint8_t *at, const struct ip_address *address, unsigned type)
{
    size_t size = size_of_dns_address(type);
    memcpy(at, address->bytes + sizeof address->bytes - size, size);
    return at + size;
}

static uint8_t *put_dns_record(uint8_t *at, unsigned type, const struct dns_answer *answer)
{
    at = put_dns_number(at, DNS_POINTER << 8 | DNS_HEADER_SIZE);
    at = put_dns_number(put_dns_number(at, answer->name ? DNS_PTR : type), DNS_INTERNET);
    at = put_dns_number(put_dns_number(at, 0), DNS_REPLY_SECONDS);
    uint8_t *data = at + 2;
    uint8_t *end = answer->name ? put_dns_name(data, answer->name)
                                : put_dns_address(data, answer->address, type);
    put_dns_number(at, (size_t)(end - data));
    return end;
}

static bool find_dns_options(struct wire wire, const struct dns_head *head,
                             struct dns_record *record)
{
    for (unsigned i = 0; i < head->answer_count + head->other_count; i++)
        if (!read_dns_record(&wire, record) || record->type == DNS_OPTIONS)
            return record->type == DNS_OPTIONS;
    return false;
}

static uint8_t edns_version(const struct dns_record *options)
{
    return (uint8_t)(options->seconds >> 16);
}

static uint8_t *put_dns_options(uint8_t *at, const struct dns_record *asked)
{
    at = put_dns_number(put_dns_number(put_dns_name(at, ""), DNS_OPTIONS), DNS_WRITTEN_SIZE);
    at = put_dns_number(at, edns_version(asked) ? DNS_BAD_VERSION : 0);
    return put_dns_number(put_dns_number(at, asked->seconds & DNS_WANTS_SIGNATURES), 0);
}

size_t write_dns_reply(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *query, size_t length,
                       const struct dns_answer *answer)
{
    struct wire wire = {.bytes = query, .length = length};
    struct dns_head head = {0};
    struct dns_record options = {0};
    read_dns_head(&wire, &head);
    bool has_options = find_dns_options(wire, &head, &options);
    const struct dns_answer nothing = {0};
    answer = has_options && edns_version(&options) ? &nothing : answer;
    bool has_answer = answer->name || (answer->address && size_of_dns_address(head.question.type));
    unsigned flags = DNS_IS_REPLY | DNS_IS_AUTHORITATIVE | DNS_HAS_RECURSION |
                     (head.flags & DNS_WANTS_RECURSION) | answer->code;
    memmove(reply, query, wire.at);
    put_dns_header(reply, head.question.id, flags, (struct dns_counts){1, has_answer, has_options});
    uint8_t *end = reply + wire.at;
    end = has_answer ? put_dns_record(end, head.question.type, answer) : end;
    return (size_t)((has_options ? put_dns_options(end, &options) : end) - reply);
}

size_t write_dns_refusal(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *message, size_t length)
{
    struct wire wire = {.bytes = message, .length = length};
    struct dns_head head = {0};
    read_dns_head(&wire, &head);
    if (length < DNS_HEADER_SIZE || head.flags & DNS_IS_REPLY)
        return 0;
    bool is_unknown = head.flags & DNS_OPERATION || (head.question.type && !wire.is_short);
    unsigned flags = DNS_IS_REPLY | (head.flags & (DNS_OPERATION | DNS_WANTS_RECURSION)) |
                     (is_unknown ? DNS_NOT_IMPLEMENTED : DNS_FORMAT_ERROR);
    put_dns_header(reply, head.question.id, flags, (struct dns_counts){0});
    return DNS_HEADER_SIZE;
}

size_t write_dns_query(uint8_t query[DNS_WRITTEN_SIZE], const struct dns_question *question)
{
    uint8_t *at = put_dns_header(query, question->id, DNS_WANTS_RECURSION,
                                 (struct dns_counts){.question = true});
    at = put_dns_number(put_dns_name(at, question->name), question->type);
    return (size_t)(put_dns_number(at, DNS_INTERNET) - query);
}

static bool take_dns_address(const struct dns_record *record, struct dns_reply *reply)
{
    const uint8_t *data = record->data.bytes + record->data.at;
    size_t size = record->data.length - record->data.at;
    if (size != size_of_dns_address(record->type))
        return false;
    if (reply->count == MOST_DNS_ADDRESSES)
        return true;
    struct ip_address *address = &reply->addresses[reply->count++];
    if (record->type == DNS_A)
        *address = version_4_address(data);
    else
        memcpy(address->bytes, data, size);
    return true;
}

/* Two different names could read alike if they had a `?`, so such an alias is not followed. */
static bool take_dns_alias(struct dns_record *record, struct dns_reply *reply)
{
    return read_dns_name(&record->data, reply->alias, MOST_DNS_POINTERS) &&
           record->data.at == record->data.length &&
           is_host_name(reply->alias, strlen(reply->alias));
}

/* Takes the addresses and the alias of one name; returns whether the answers are well formed. */
static bool take_dns_answers(struct wire wire, const struct dns_head *head, struct dns_reply *reply)
{
    for (unsigned i = 0; i < head->answer_count; i++) {
        struct dns_record record;
        if (!read_dns_record(&wire, &record))
            return false;
        bool is_address = record.type == head->question.type && size_of_dns_address(record.type);
        if (record.class != DNS_INTERNET || (!is_address && record.type != DNS_CNAME) ||
            strcmp(record.owner, head->question.name) != 0)
            continue;
        if (!(is_address ? take_dns_address(&record, reply) : take_dns_alias(&record, reply)))
            return false;
        if (record.seconds < reply->seconds)
            reply->seconds = record.seconds;
    }
    return true;
}

/* The records may come in any order, so each link of the chain takes a pass over them. */
static bool follow_dns_aliases(struct wire answers, struct dns_head *head, struct dns_reply *reply)
{
    reply->seconds = INT32_MAX;
    for (unsigned links = 0; links <= MOST_DNS_ALIASES; links++) {
        if (!take_dns_answers(answers, head, reply))
            return false;
        if (reply->count > 0 || (links == 0 && !reply->alias[0])) {
            reply->seconds = reply->count > 0 ? reply->seconds : 0;
            reply->alias[0] = '\0';
            return true;
        }
        if (strcmp(reply->alias, head->question.name) == 0)
            return links > 0;
        memcpy(head->question.name, reply->alias, sizeof reply->alias);
    }
    return false;
}

bool read_dns_reply(const uint8_t *message, size_t length, const struct dns_question *question,
                    struct dns_reply *reply)
{
    struct wire wire = {.bytes = message, .length = length};
    struct dns_head head = {0};
    if (!read_dns_head(&wire, &head) || !(head.flags & DNS_IS_REPLY) ||
        head.question.id != question->id || head.question.type != question->type ||
        strcmp(head.question.name, question->name) != 0)
        return false;
    *reply = (struct dns_reply){.code = head.flags & DNS_CODE,
                                .is_truncated = head.flags & DNS_IS_TRUNCATED};
    /* A server that only refers to others has not said that there is no address. */
    if (!head.answer_count && !(head.flags & (DNS_IS_AUTHORITATIVE | DNS_HAS_RECURSION | DNS_CODE)))
        reply->code = DNS_SERVER_FAILURE;
    return reply->is_truncated || follow_dns_aliases(wire, &head, reply);
}

bool survey_dns_message(const uint8_t *message, size_t length, struct dns_survey *survey)
{
    struct wire wire = {.bytes = message, .length = length};
    struct dns_head head = {0};
    struct dns_record record;
    if (!read_dns_head(&wire, &head))
        return false;
    *survey = (struct dns_survey){.addresses = survey->addresses, .question = head.question};
    for (unsigned i = 0; i < head.answer_count && read_dns_record(&wire, &record); i++) {
        struct dns_reply one = {0};
        if (record.type != head.question.type)
            continue;
        survey->has_records = true;
        if (size_of_dns_address(record.type) && take_dns_address(&record, &one))
            survey->addresses[survey->count++] = one.addresses[0];
    }
    return true;
}

static bool read_reverse_version_4(const char *name, size_t length, struct ip_address *address)
{
    struct ip_address backwards;
    if (strchr(name, ':') || !read_ip_address(name, length, &backwards))
        return false;
    const uint8_t *bytes = backwards.bytes + VERSION_4_OFFSET;
    *address = version_4_address((uint8_t[]){bytes[3], bytes[2], bytes[1], bytes[0]});
    return true;
}

static bool read_reverse_version_6(const char *name, struct ip_address *address)
{
    for (size_t i = sizeof address->bytes; i-- > 0; name += 4) {
        int low = value_of_hex_byte((uint8_t)name[0]), high = value_of_hex_byte((uint8_t)name[2]);
        if (low < 0 || high < 0 || name[1] != '.' || name[3] != '.')
            return false;
        address->bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

bool read_reverse_name(const char *name, struct ip_address *address)
{
    static const char version_4[] = ".in-addr.arpa", version_6[] = "ip6.arpa";
    size_t length = strlen(name), digits = 4 * sizeof address->bytes;
    if (length > digits && strcmp(name + digits, version_6) == 0)
        return read_reverse_version_6(name, address);
    size_t numbers = length - (sizeof version_4 - 1);
    return length >= sizeof version_4 && strcmp(name + numbers, version_4) == 0 &&
           read_reverse_version_4(name, numbers, address);
}
