/* reach STEP... takes each step, such as 'say www.example.test 7 hello', and prints "STEP: RESULT".
 * It is for the private network of in_network. A host may start with 4/ or 6/ to choose a family.
 * The result of a step that talks is the last line of the answer, `unknown` if the name does not
 * resolve, or `failed` if the connection is refused or reset. */
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { PATIENCE_MS = 20000, RACE_ROUNDS = 150, PROTOCOL_SCTP = 132, PROTOCOL_MPTCP = 262 };

struct step {
    const char *host, *port;
    char *rest;
    struct sockaddr_storage address;
    socklen_t size;
};

#define ADDRESS_OF(step) (struct sockaddr *)&(step)->address, (step)->size

static char answer[1 << 16];
static int listener_for_step = -1;

static bool resolve(struct step *step)
{
    const char *host = step->host;
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    if (host[1] == '/') {
        hints.ai_family = *host == '4' ? AF_INET : AF_INET6;
        host += 2;
    }
    if (getaddrinfo(host, step->port, &hints, &found) != 0)
        return false;
    memcpy(&step->address, found->ai_addr, step->size = found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

static long take_number(struct step *step)
{
    return strtol(strsep(&step->rest, " "), NULL, 10);
}

static int new_socket(const struct step *step, int type, int protocol)
{
    int one = socket(step->address.ss_family, type, protocol);
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    setsockopt(one, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(one, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return one;
}

static int dial(const struct step *step, int type)
{
    if (listener_for_step >= 0)
        return accept(listener_for_step, NULL, NULL);
    int one = new_socket(step, type, 0);
    if (connect(one, ADDRESS_OF(step)) == 0)
        return one;
    close(one);
    return -1;
}

static bool put(int peer, const void *bytes, size_t length)
{
    return write(peer, bytes, length) == (ssize_t)length;
}

/* Closes this half of the connection, and returns the last line that comes from the other. */
static const char *finish(int peer)
{
    size_t length = 0;
    ssize_t count;
    bool is_whole = shutdown(peer, SHUT_WR) == 0;
    while ((count = read(peer, answer + length, sizeof answer - 1 - length)) > 0)
        length += (size_t)count;
    if (count < 0 && errno == EAGAIN)
        return "no answer";
    close(peer);
    if (count < 0 || (!is_whole && length == 0))
        return "failed";
    answer[length - (length > 0 && answer[length - 1] == '\n')] = '\0';
    const char *last = strrchr(answer, '\n');
    return last ? last + 1 : answer;
}

/* say HOST PORT TEXT */
static const char *say(struct step *step)
{
    int peer = dial(step, SOCK_STREAM);
    return put(peer, step->rest, strlen(step->rest)) ? finish(peer) : "failed";
}

/* get HOST PORT NAME... asks for /hello with each name as Host, on one connection. */
static const char *get(struct step *step)
{
    int peer = dial(step, SOCK_STREAM);
    while (step->rest)
        if (dprintf(peer, "GET /hello HTTP/1.1\r\nHost: %s\r\n\r\n", strsep(&step->rest, " ")) < 0)
            return "failed";
    return finish(peer);
}

/* hear HOST PORT TEXT says nothing until the server has spoken. */
static const char *hear(struct step *step)
{
    int peer = dial(step, SOCK_STREAM);
    bool was_greeted = read(peer, answer, sizeof answer) > 0 && memcmp(answer, "220", 3) == 0;
    return was_greeted && put(peer, step->rest, strlen(step->rest)) ? finish(peer) : "failed";
}

/* poll HOST PORT TEXT connects as an event loop does, and checks whom it has reached. */
static const char *connect_without_blocking(struct step *step)
{
    struct pollfd peer = {new_socket(step, SOCK_STREAM | SOCK_NONBLOCK, 0), POLLOUT, 0};
    struct sockaddr_storage reached = {0};
    int error = 0;
    if ((connect(peer.fd, ADDRESS_OF(step)) != 0 && errno != EINPROGRESS) ||
        poll(&peer, 1, PATIENCE_MS) != 1 ||
        getsockopt(peer.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) || error ||
        getpeername(peer.fd, (struct sockaddr *)&reached, &(socklen_t){sizeof reached}) != 0)
        return "failed";
    if (read(peer.fd, answer, 1) != -1 || errno != EAGAIN)
        return "not waiting";
    peer.events = POLLIN;
    put(peer.fd, step->rest, strlen(step->rest));
    ssize_t count = poll(&peer, 1, PATIENCE_MS) == 1 ? read(peer.fd, answer, 100) : -1;
    close(peer.fd);
    answer[count < 0 ? 0 : count] = '\0';
    return reached.ss_family == step->address.ss_family ? answer : "another family";
}

/* A ClientHello (RFC 8446, 4.1.2) whose only extension is the server's name, or else padding. */
static size_t write_hello(unsigned char *hello, const char *name)
{
    unsigned char length = (unsigned char)strlen(name);
    const unsigned char start[38] = {1, 0, 0, length + 52, 3, 3};
    const unsigned char offers[] = {0, 0, 2, 0x13, 1, 1, 0};
    const unsigned char kind = length ? 0 : 21;
    const unsigned char names[] = {0, length + 9, 0, kind, 0,     length + 5,
                                   0, length + 3, 0, 0,    length};
    unsigned char *end = mempcpy(hello, start, sizeof start);
    end = mempcpy(mempcpy(end, offers, sizeof offers), names, sizeof names);
    return (size_t)((unsigned char *)mempcpy(end, name, length) - hello);
}

/* hello HOST PORT SIZE NAME sends a ClientHello in records of that size. Each is one write,
 * because the relay passes on a record header that comes alone, which could be any protocol's. */
static const char *send_hello(struct step *step)
{
    unsigned char hello[256];
    size_t most = (size_t)take_number(step), length = write_hello(hello, step->rest);
    int peer = dial(step, SOCK_STREAM);
    for (size_t done = 0, part; done < length; done += part) {
        part = length - done < most ? length - done : most;
        unsigned char record[sizeof hello + 5] = {22, 3, 1, 0, (unsigned char)part};
        memcpy(record + 5, hello + done, part);
        if (!put(peer, record, 5 + part))
            return "failed";
    }
    return finish(peer);
}

/* Returns the size of a query for the name's IPv4 address, with its length before it. */
static size_t write_query(unsigned char *query, char *name)
{
    unsigned char *end = mempcpy(query, "\0\0id\1\0\0\1\0\0\0\0\0\0", 14);
    for (const char *label; (label = strsep(&name, "."));) {
        *end++ = (unsigned char)strlen(label);
        end = mempcpy(end, label, strlen(label));
    }
    end = mempcpy(end, "\0\0\1\0\1", 5);
    query[1] = (unsigned char)(end - query - 2);
    return (size_t)(end - query);
}

static const char *ask_over(struct step *step, int type)
{
    unsigned char query[300];
    size_t length = write_query(query, step->rest), prefix = type == SOCK_STREAM ? 2 : 0;
    int peer = dial(step, type);
    bool is_answered = put(peer, query + 2 - prefix, length - 2 + prefix) &&
                       (!prefix || recv(peer, answer, prefix, MSG_WAITALL) == 2) &&
                       read(peer, answer, sizeof answer) >= 12;
    close(peer);
    if (!is_answered)
        return "failed";
    return (answer[3] & 15) == 3 ? "unknown" : answer[7] ? "known" : "empty";
}

/* ask SERVER PORT NAME, and ask-tcp */
static const char *ask(struct step *step)
{
    return ask_over(step, SOCK_DGRAM);
}

static const char *ask_by_tcp(struct step *step)
{
    return ask_over(step, SOCK_STREAM);
}

/* exhaust SERVER PORT DOMAIN asks for new names in the domain, and gives how many were known. */
static const char *exhaust_names(struct step *step)
{
    unsigned char query[300];
    int peer = dial(step, SOCK_DGRAM), count = -1;
    do
        (void)snprintf(answer, sizeof answer, "n%d.%s", ++count, step->rest);
    while (put(peer, query + 2, write_query(query, answer) - 2) &&
           read(peer, answer, sizeof answer) >= 12 && answer[7]);
    (void)snprintf(answer, sizeof answer, "%d", count);
    return answer;
}

static void send_every_way(struct step *step, int type, int protocol)
{
    static const char ping[] = "\10\0\xf7\xff\0\0\0\0";
    struct iovec part = {(void *)ping, sizeof ping - 1};
    struct mmsghdr message = {.msg_hdr = {.msg_name = &step->address,
                                          .msg_namelen = step->size,
                                          .msg_iov = &part,
                                          .msg_iovlen = 1}};
    int one = new_socket(step, type | SOCK_NONBLOCK, protocol);
    int flags = type == SOCK_STREAM ? MSG_FASTOPEN : 0;
    sendto(one, ping, part.iov_len, flags, ADDRESS_OF(step));
    sendmsg(one, &message.msg_hdr, flags);
    sendmmsg(one, &message, 1, flags);
    if (connect(one, ADDRESS_OF(step)) == 0)
        put(one, ping, part.iov_len);
    close(one);
}

/* datagrams HOST PORT tries all but TCP. Only the other side can tell whether any left. */
static const char *send_datagrams(struct step *step)
{
    int icmp = step->address.ss_family == AF_INET ? IPPROTO_ICMP : IPPROTO_ICMPV6;
    send_every_way(step, SOCK_DGRAM, 0);
    send_every_way(step, SOCK_DGRAM, IPPROTO_UDPLITE);
    send_every_way(step, SOCK_DGRAM, icmp);
    send_every_way(step, SOCK_RAW, icmp);
    send_every_way(step, SOCK_SEQPACKET, PROTOCOL_SCTP);
    return "tried";
}

/* detours HOST PORT tries the ways to open a connection other than a plain connect. */
static const char *take_detours(struct step *step)
{
    send_every_way(step, SOCK_STREAM, 0);
    send_every_way(step, SOCK_STREAM, PROTOCOL_MPTCP);
    return "tried";
}

static struct step choices[2], raced;
static atomic_bool is_racing;

static void *swap_addresses(void *unused)
{
    for (size_t turn = 0; is_racing; turn++)
        memcpy(&raced.address, &choices[turn % 2].address, raced.size);
    return unused;
}

/* race HOST PORT HOST PORT connects and sends while a thread swaps one address for the other. */
static const char *race(struct step *step)
{
    pthread_t swapper;
    raced = choices[0] = *step;
    choices[1].host = strsep(&step->rest, " ");
    choices[1].port = step->rest;
    is_racing = true;
    if (!resolve(&choices[1]) || pthread_create(&swapper, NULL, swap_addresses, NULL) != 0)
        return "not raced";
    for (int round = 0; round < RACE_ROUNDS; round++) {
        int peer = dial(&raced, round % 3 ? SOCK_STREAM : SOCK_DGRAM);
        put(peer, "raced", 5);
        sendto(peer, "raced", 5, 0, ADDRESS_OF(&raced));
        close(peer);
    }
    is_racing = false;
    pthread_join(swapper, NULL);
    return "raced";
}

/* serve HOST PORT TEXT listens there, and says the text to itself. */
static const char *serve(struct step *step)
{
    int listener = new_socket(step, SOCK_STREAM, 0);
    if (bind(listener, ADDRESS_OF(step)) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&step->address, &step->size) != 0)
        return "not listening";
    int client = dial(step, SOCK_STREAM);
    int server = client < 0 ? -1 : accept(listener, NULL, NULL);
    put(server, step->rest, strlen(step->rest));
    close(server);
    close(listener);
    return finish(client);
}

/* upload HOST PORT COUNT writes that many bytes, and exits at once. */
static const char *upload(struct step *step)
{
    size_t count = (size_t)take_number(step);
    void *zeros = calloc(1, count);
    _exit(!put(dial(step, SOCK_STREAM), zeros, count));
}

/* stuff HOST PORT COUNT opens that many connections, writes to each until it is full, and leaves
 * them open and unread. */
static const char *stuff(struct step *step)
{
    long count = take_number(step);
    struct pollfd peers[256];
    for (long i = 0; i < count; i++)
        if ((peers[i] = (struct pollfd){dial(step, SOCK_STREAM), POLLOUT, 0}).fd < 0)
            return "failed";
    memset(answer, 1, sizeof answer);
    while (poll(peers, (nfds_t)count, 100) > 0)
        for (long i = 0; i < count; i++)
            if (send(peers[i].fd, answer, sizeof answer, MSG_DONTWAIT) < 0 && errno != EAGAIN)
                return "failed";
    return "full";
}

/* fill HOST PORT writes until the connection is full, and gives the number of bytes. */
static const char *fill(struct step *step)
{
    struct pollfd peer = {dial(step, SOCK_STREAM), POLLOUT, 0};
    long total = 0;
    memset(answer, 1, sizeof answer);
    for (ssize_t count; poll(&peer, 1, 100) > 0; total += count)
        if ((count = send(peer.fd, answer, sizeof answer, MSG_DONTWAIT)) < 0)
            return "failed";
    (void)snprintf(answer, sizeof answer, "%ld", total);
    return answer;
}

static const char *deliver_and_close(struct step *step, bool resets)
{
    size_t count = (size_t)take_number(step);
    void *zeros = calloc(1, count);
    int peer = dial(step, SOCK_STREAM), queued = 0;
    bool is_written = put(peer, zeros, count);
    free(zeros);
    while (is_written && ioctl(peer, TIOCOUTQ, &queued) == 0 && queued > 0)
        usleep(2000);
    setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){resets, 0}, sizeof(struct linger));
    close(peer);
    return is_written ? "delivered" : "failed";
}

/* deliver HOST PORT COUNT writes that many bytes, and closes once all have been acknowledged. */
static const char *deliver(struct step *step)
{
    return deliver_and_close(step, false);
}

/* abort HOST PORT COUNT ends with a reset instead. */
static const char *deliver_and_reset(struct step *step)
{
    return deliver_and_close(step, true);
}

/* sip HOST PORT PAUSE COUNT [TEXT] reads to the end, and gives the number of bytes. After each of
 * the first reads it pauses for some milliseconds, and says the text. */
static const char *sip(struct step *step)
{
    long pause_ms = take_number(step), slow_reads = take_number(step), total = 0;
    int peer = dial(step, SOCK_STREAM);
    ssize_t count;
    for (; (count = read(peer, answer, 16384)) > 0; total += count) {
        if (total == 0)
            puts("sipping");
        if (slow_reads-- > 0 && poll(NULL, 0, (int)pause_ms) == 0 && step->rest)
            put(peer, step->rest, strlen(step->rest));
    }
    (void)snprintf(answer, sizeof answer, "%ld and %s", total, count ? "a reset" : "the end");
    return answer;
}

/* crowd HOST PORT COUNT opens that many connections at once, and then has each echo a byte. */
static const char *crowd(struct step *step)
{
    static int peers[4096];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    long count = take_number(step);
    for (long i = 0; i < count; i++)
        if (!put(peers[i] = dial(step, SOCK_STREAM), "\1", 1))
            return "failed";
    for (long i = 0; i < count; i++)
        if (read(peers[i], answer, 1) != 1)
            return "failed";
    return "served";
}

/* count HOST PORT says how many names beneath the host resolve, before one does not. */
static const char *count_names(struct step *step)
{
    char name[256];
    struct step each = {.host = name, .port = step->port};
    int count = -1;
    do
        (void)snprintf(name, sizeof name, "4/n%d.%s", ++count, step->host);
    while (count < 1 << 15 && resolve(&each));
    (void)snprintf(answer, sizeof answer, "%d", count);
    return answer;
}

/* drain HOST PORT reads for as long as anything comes. */
static const char *drain(struct step *step)
{
    int peer = dial(step, SOCK_STREAM);
    ssize_t count = read(peer, answer, sizeof answer);
    if (count > 0)
        puts("draining");
    while (count > 0)
        count = read(peer, answer, sizeof answer);
    return count == 0 ? "ended" : errno == EAGAIN ? "no answer" : "failed";
}

/* pause HOST PORT TEXT is `say` with a wait for a line of input, once the server has answered. */
static const char *say_after_input(struct step *step)
{
    int peer = dial(step, SOCK_STREAM);
    if (!put(peer, "\1", 1) || read(peer, answer, 1) != 1 || puts("paused") < 0 ||
        !fgets(answer, sizeof answer, stdin))
        return "not paused";
    return put(peer, step->rest, strlen(step->rest)) && *finish(peer) == *step->rest ? step->rest
                                                                                     : "failed";
}

/* knock HOST PORT only connects. */
static const char *knock(struct step *step)
{
    return close(dial(step, SOCK_STREAM)) == 0 ? "open" : "failed";
}

/* hold HOST PORT binds there, and knocks without having listened. */
static const char *hold(struct step *step)
{
    int holder = new_socket(step, SOCK_STREAM, 0);
    if (bind(holder, ADDRESS_OF(step)) != 0 ||
        getsockname(holder, (struct sockaddr *)&step->address, &step->size) != 0)
        return "not bound";
    return knock(step);
}

static void ignore_signal(int number)
{
    (void)number;
}

/* tick HOST PORT COUNT knocks that often, while a timer keeps restarting its calls. */
static const char *knock_under_timer(struct step *step)
{
    long count = take_number(step);
    struct timeval period = {.tv_usec = 2000};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    while (count > 0 && close(dial(step, SOCK_STREAM)) == 0)
        count--;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return count ? "failed" : "open";
}

static const char *take_step(char *words);

/* await HOST PORT STEP listens there, and takes the step with whoever connects. */
static const char *await_caller(struct step *step)
{
    listener_for_step = new_socket(step, SOCK_STREAM, 0);
    setsockopt(listener_for_step, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener_for_step, ADDRESS_OF(step)) != 0 || listen(listener_for_step, 1) != 0)
        return "not listening";
    puts("listening");
    return take_step(step->rest);
}

/* find HOST PORT */
static const char *find(struct step *step)
{
    (void)step;
    return "known";
}

static const struct {
    const char *name;
    const char *(*take)(struct step *step);
} verbs[] = {{"say", say},
             {"get", get},
             {"hear", hear},
             {"poll", connect_without_blocking},
             {"hello", send_hello},
             {"ask", ask},
             {"ask-tcp", ask_by_tcp},
             {"exhaust", exhaust_names},
             {"datagrams", send_datagrams},
             {"detours", take_detours},
             {"race", race},
             {"serve", serve},
             {"upload", upload},
             {"stuff", stuff},
             {"fill", fill},
             {"deliver", deliver},
             {"abort", deliver_and_reset},
             {"sip", sip},
             {"crowd", crowd},
             {"count", count_names},
             {"drain", drain},
             {"pause", say_after_input},
             {"knock", knock},
             {"hold", hold},
             {"tick", knock_under_timer},
             {"await", await_caller},
             {"find", find}};

static const char *take_step(char *words)
{
    struct step step = {.rest = words};
    const char *verb = strsep(&step.rest, " ");
    step.host = strsep(&step.rest, " ");
    step.port = strsep(&step.rest, " ");
    for (size_t i = 0; step.port && i < sizeof verbs / sizeof *verbs; i++)
        if (strcmp(verb, verbs[i].name) == 0)
            return resolve(&step) ? verbs[i].take(&step) : "unknown";
    return "no such step";
}

int main(int argc, char **argv)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < argc; i++) {
        char *words = strdup(argv[i]);
        printf("%s: %s\n", argv[i], take_step(words));
        free(words);
    }
    return 0;
}
