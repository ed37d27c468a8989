/* `postern check` with no policy. */
#ifndef POSTERN_CLI_HOST_REPORT_H
#define POSTERN_CLI_HOST_REPORT_H

/* Prints which guarantees this host can give, and how; returns the exit status. */
int report_host(void);

#endif
