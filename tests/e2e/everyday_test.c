/* Programs that sandboxes are known to break work on every host, with one write grant. */
#include "tests/support/chores.h"

int main(int argc, char **argv)
{
    return launch_chores(PLAIN_CHORE, NULL, 0, argc, argv);
}
