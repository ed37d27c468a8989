/* Looks up a name as Go's resolver does, and connects to the answer: overheard NAME PORT. One
 * thread connects the socket, and another, which was waiting all along, writes and reads. */
#include "tests/network/map.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HEADER_SIZE = 12, MESSAGE_SIZE = 512 };

static int resolver, gate[2];
static struct in_addr answer;

static size_t write_query(unsigned char *query, const char *name)
{
    size_t length = HEADER_SIZE;
    query[2] = query[5] = 1;
    for (size_t label; (label = strcspn(name, ".")); name += label + (name[label] == '.')) {
        query[length++] = (unsigned char)label;
        memcpy(query + length, name, label);
        length += label;
    }
    query[length + 2] = query[length + 4] = 1;
    return length + 5;
}

/* Only on x86-64 can a tracer keep its interruption from the program. */
static int await_gate(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int waiter = epoll_create1(0), count = epoll_ctl(waiter, EPOLL_CTL_ADD, gate[0], &event);
    count = count || write(gate[0], "", 1) != 1 ? 0 : epoll_wait(waiter, &event, 1, -1);
#ifndef __x86_64__
    while (count < 0)
        count = epoll_wait(waiter, &event, 1, -1);
#endif
    return count;
}

static void *ask(void *name)
{
    unsigned char message[MESSAGE_SIZE] = {0};
    if (await_gate() != 1 || write(resolver, message, write_query(message, name)) < 0)
        return "cannot ask";
    ssize_t length = read(resolver, message, sizeof message);
    if (length < HEADER_SIZE || !message[7])
        return "no answer";
    memcpy(&answer, message + length - sizeof answer, sizeof answer);
    return NULL;
}

static int connected(int type, struct in_addr address, long port)
{
    struct sockaddr_in peer = {AF_INET, htons((uint16_t)port), address, {0}};
    int made = socket(AF_INET, type, 0);
    return connect(made, (struct sockaddr *)&peer, sizeof peer) == 0 ? made : -1;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    void *failure = NULL;
    if (argc != 3 || socketpair(AF_UNIX, SOCK_STREAM, 0, gate) != 0 ||
        pthread_create(&thread, NULL, ask, argv[1]) != 0 || read(gate[1], &(char){0}, 1) != 1)
        return 2;
    resolver = connected(SOCK_DGRAM, (struct in_addr){inet_addr(NAME_SERVER)}, DNS_PORT);
    if (write(gate[1], "", 1) != 1 || pthread_join(thread, &failure) != 0 || failure)
        return fprintf(stderr, "%s\n", failure ? (char *)failure : "no thread") > 0;
    return connected(SOCK_STREAM, answer, strtol(argv[2], NULL, 10)) < 0;
}
