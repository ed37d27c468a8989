/* imitate HOST COMMAND... runs a command as if on another host. */
#include "tests/support/imitation.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_NOT_IMITATED = 125, EXIT_NOT_STARTED = 127 };

static int show_usage(void)
{
    (void)fputs("usage: imitate ", stderr);
    for (enum host host = HOST_THIS; host < HOST_COUNT; host++)
        (void)fprintf(stderr, "%s%s", host == HOST_THIS ? "" : "|", name_of_host(host));
    (void)fputs(" COMMAND...\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return show_usage();
    enum host host = HOST_THIS;
    while (host < HOST_COUNT && strcmp(argv[1], name_of_host(host)) != 0)
        host++;
    if (host == HOST_COUNT)
        return show_usage();
    if (!imitate_landlock_of(host) || !imitate_calls_of(host)) {
        (void)fprintf(stderr, "imitate: cannot trace or filter this process\n");
        return EXIT_NOT_IMITATED;
    }
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return EXIT_NOT_STARTED;
}
