#include "tests/support/brokering.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

void as_each_user(void (*check)(void))
{
    check();
    if (geteuid() == 0) {
        become_unprivileged();
        check();
    }
}

long test_size(const char *name, long fallback)
{
    const char *value = getenv(textf("POSTERN_TEST_%s", name));
    return value ? strtol(value, NULL, 10) : fallback;
}
