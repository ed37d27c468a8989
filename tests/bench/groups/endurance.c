#include "tests/bench/groups.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Waits for a file, and returns the launcher's memory and the size of its tables of descriptors. */
static double wait_for_figures(pid_t launcher, const char *mark, double *descriptors)
{
    while (access(mark, F_OK) != 0)
        if (usleep(20000) != 0 || waitpid(launcher, NULL, WNOHANG) != 0)
            return *descriptors = NAN;
    *descriptors = family_figure(launcher, "FDSize:");
    return family_figure(launcher, "RssAnon:") * 1024;
}

void measure_endurance(void)
{
    long calls = scaled(10000000);
    build_opener();
    write_text("churn",
               "./opener 1000 src/part/file; : >warm; until [ -e go ]; do sleep .1; done\n"
               "./opener %ld src/part/file && : >done && sleep 3600\n",
               calls);
    build_launcher("churner", FREE_PROGRAM HIDING BROKER_ROUTE, "sh");
    pid_t launcher = start_line("./churner churn");
    if (launcher <= 0)
        return;
    double first_table, last_table, first = wait_for_figures(launcher, "warm", &first_table);
    shell("touch go");
    double last = wait_for_figures(launcher, "done", &last_table);
    bound(phrase("File broker: memory gained in %ld calls", calls), BYTES, last - first, 16384);
    bound("File broker: descriptor slots gained", COUNT, last_table - first_table, 0);
    if (!isnan(last) && kill(launcher, SIGTERM) == 0)
        waitpid(launcher, NULL, 0);
}
