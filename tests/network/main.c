/* in_network COMMAND... runs a command in a private network, whose servers are threads of this
 * process. The network has no route to any other. map.h says what is in it. */
#include "tests/network/network.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_NO_NETWORK = 125, EXIT_NOT_STARTED = 127 };

void require(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "in_network: cannot %s: %s\n", what, strerror(errno));
    _exit(EXIT_NO_NETWORK);
}

static void listen_on_both_sides(struct sides sides)
{
    static const char *const own[] = {"127.0.0.1", "127.0.0.53", "::1", OWN_4, OWN_6};
    static const char *const remote[] = {PUBLIC_4,  PUBLIC_6,  OTHER_4,     NAME_SERVER,
                                         PRIVATE_4, PRIVATE_6, LINK_LOCAL_4};
    enter_side(sides.client);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        listen_at(own[i]);
    enter_side(sides.server);
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        listen_at(remote[i]);
}

static pid_t start_command(char **words, int side)
{
    pid_t command = fork();
    require(command >= 0, "fork");
    if (command > 0)
        return command;
    enter_side(side);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(words[0], words);
    perror(words[0]);
    _exit(EXIT_NOT_STARTED);
}

static void allow_many_connections(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: in_network COMMAND...\n", stderr);
        return EXIT_USAGE;
    }
    struct sides sides = make_namespaces();
    make_files();
    listen_on_both_sides(sides);
    pid_t command = start_command(argv + 1, sides.client);
    (void)signal(SIGPIPE, SIG_IGN);
    allow_many_connections();
    start_serving();
    int status = 0;
    require(waitpid(command, &status, 0) == command, "wait for the command");
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}
