/* stream tcp|unix sends 512 MiB to a child of its own, through a listener on the loopback
 * address or in the current directory. */
#include <err.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOTAL_BYTES = 512 << 20 };

static char block[32 << 10];

static union {
    struct sockaddr any;
    struct sockaddr_in inet;
    struct sockaddr_un local;
} address = {.local = {AF_UNIX, "socket"}};
static socklen_t length = sizeof address.local;

static int open_listener(void)
{
    unlink("socket");
    int listener = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (bind(listener, &address.any, length) != 0 || listen(listener, 1) != 0 ||
        (address.any.sa_family == AF_INET && getsockname(listener, &address.any, &length) != 0))
        err(1, "cannot listen");
    return listener;
}

static _Noreturn void receive_all(int receiver)
{
    ssize_t total = 0;
    for (ssize_t count; (count = recv(receiver, block, sizeof block, 0)) > 0;)
        total += count;
    _exit(total != TOTAL_BYTES);
}

static void send_all(int sender)
{
    for (size_t total = 0; total < TOTAL_BYTES; total += sizeof block)
        if (send(sender, block, sizeof block, 0) != sizeof block)
            err(1, "cannot send");
    shutdown(sender, SHUT_WR);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "tcp") == 0) {
        address.inet = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        length = sizeof address.inet;
    }
    int listener = open_listener(), sender = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (connect(sender, &address.any, length) != 0)
        err(1, "cannot connect");
    int receiver = accept(listener, NULL, NULL), status = 1;
    pid_t child = receiver < 0 ? -1 : fork();
    if (child < 0)
        err(1, "cannot start the receiver");
    if (child == 0) {
        close(sender);
        receive_all(receiver);
    }
    close(receiver);
    send_all(sender);
    return waitpid(child, &status, 0) != child || status != 0;
}
