#include "tests/bench/groups.h"

#define NEAR_NATIVE 1.05

/* In Docker the broker makes and connects every socket, and must then stay out of the way. */
static void compare_stream(const char *what, const char *kind)
{
    struct runner runners[] = {{.line = phrase("./confined %s", kind)},
                               {.line = phrase("./stream %s", kind)}};
    RACE_ON(HOST_DOCKER, runners, 5);
    compare(phrase("Brokered: 512 MiB over %s", what), MICROSECONDS, runners[0].time, "unconfined",
            runners[1].time, NEAR_NATIVE);
}

void measure_sockets(void)
{
    shell("cc -O2 %s -o stream", in_workspace("stream/stream.c"));
    build_launcher("confined",
                   "[exec]\nprogram = %s\ntimeout_ms = 100000\n[args]\nallow_extra = true\n"
                   "[fs]\nread_write = .\n[net]\nmode = loopback\n",
                   in_workspace("sockets/stream"));
    compare_stream("loopback TCP", "tcp");
    compare_stream("a Unix socket", "unix");
}
