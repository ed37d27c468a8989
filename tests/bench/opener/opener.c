/* opener COUNT PATH opens a file for reading and closes it, COUNT times. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(1, "usage: opener COUNT PATH");
    for (long count = strtol(argv[1], NULL, 10); count > 0; count--)
        if (close(open(argv[2], O_RDONLY)) != 0)
            err(1, "cannot open %s", argv[2]);
    return 0;
}
