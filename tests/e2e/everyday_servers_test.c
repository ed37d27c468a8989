/* Servers that a confined program starts for itself work on every host. */
#include "tests/support/chores.h"

int main(int argc, char **argv)
{
    return launch_chores(SERVER_CHORE, NULL, 0, argc, argv);
}
