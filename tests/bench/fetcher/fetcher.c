/* fetcher COUNT SIZE looks a name up, connects and downloads SIZE bytes, COUNT times over. With a
 * third argument it keeps the connections open, and stops for the bench after the first and the
 * last. Where http_proxy is set, as sandbox-runtime sets it, it goes through that by CONNECT. */
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOST "v4.example.test"

static char bytes[1 << 20];

static int dial(const char *host, const char *port)
{
    struct addrinfo *found, hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    if (getaddrinfo(host, port, &hints, &found) != 0)
        exit(1);
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* as curl does */
    if (connect(peer, found->ai_addr, found->ai_addrlen) != 0)
        exit(1);
    freeaddrinfo(found);
    return peer;
}

/* Returns how many bytes of the body came with the head. */
static long read_head(int peer)
{
    for (ssize_t length = 0, count; (count = read(peer, bytes + length, 4096)) > 0;) {
        bytes[length += count] = '\0';
        const char *end = strstr(bytes, "\r\n\r\n");
        if (end && strstr(bytes, " 200 "))
            return bytes + length - (end + 4);
    }
    exit(1);
}

/* Writes a URL's USER:PASSWORD, with its escapes undone, in base 64. */
static void encode_credentials(const char *text, char *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, held = 0;
    for (; *text != '@'; text += *text == '%' ? 3 : 1) {
        long byte = *text == '%' ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text;
        bits = bits << 8 | (unsigned)byte;
        for (held += 8; held >= 6;)
            *out++ = digits[bits >> (held -= 6) & 63];
    }
    if (held)
        *out++ = digits[bits << (6 - held) & 63];
    (void)sprintf(out, "%s", held == 2 ? "==" : held ? "=" : "");
}

static int tunnel(const char *proxy)
{
    char credentials[2048];
    encode_credentials(proxy + strlen("http://"), credentials);
    int peer = dial("127.0.0.1", strrchr(proxy, ':') + 1);
    dprintf(peer,
            "CONNECT " HOST ":80 HTTP/1.1\r\nHost: " HOST
            ":80\r\nProxy-Authorization: Basic %s\r\n\r\n",
            credentials);
    read_head(peer);
    return peer;
}

static int download(long size)
{
    const char *proxy = getenv("http_proxy");
    int peer = proxy ? tunnel(proxy) : dial(HOST, "80");
    dprintf(peer, "GET /zeros/%ld HTTP/1.1\r\nHost: " HOST "\r\n\r\n", size);
    for (long left = size - read_head(peer), count; left > 0; left -= count)
        if ((count = read(peer, bytes, sizeof bytes)) <= 0)
            exit(1);
    return peer;
}

/* The bench removes the directory once it has taken its figures. */
static void stop_for_the_bench(void)
{
    mkdir("stopped", 0700);
    while (access("stopped", F_OK) == 0)
        usleep(1000);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    bool keeps = argc > 3;
    for (long count = strtol(argv[1], NULL, 10), done = 1; done <= count; done++) {
        int peer = download(strtol(argv[2], NULL, 10));
        if (!keeps)
            close(peer);
        else if (done == 1 || done == count)
            stop_for_the_bench();
    }
    return 0;
}
