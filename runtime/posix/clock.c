/* The clocks. */
#include "runtime/posix/posix.h"
#include "sys.h"

static int64_t microseconds_on(bool monotonic)
{
    struct timespec now = {0};
    int64_t result = -1;
    RETRY_WHILE (result < 0)
        result = SYS(clock_gettime, monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, &now);
    must(result, "read the clock");
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t os_monotonic_us(void)
{
    return microseconds_on(true);
}

int64_t os_unix_ms(void)
{
    return microseconds_on(false) / 1000;
}
