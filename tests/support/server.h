/* A private server: the host's own programs, with users, sshd, sudo, cron and syslog that only the
 * test sees. The daemons run on the imitated host, if the test has one. */
#ifndef POSTERN_TESTS_SERVER_H
#define POSTERN_TESTS_SERVER_H

#include "tests/support/support.h"

/* Moves the test itself, until it ends, into mount and network namespaces in which it may change
 * /etc, /usr, /var, /home, /srv, /run and /dev as it likes. Only the loopback is there, and root's
 * home is the test's. Skips the test unless root runs it. All else here needs this first. */
void use_private_server(void);

/* Makes a user with a group and a home of its own, and /bin/sh for a shell. */
void add_user(const char *name);

/* Returns the start of a shell line that runs the rest as that user, with the variables and groups
 * of a login. */
const char *as_user(const char *name);

/* Runs a line as by `sh`, as that user and in its home. */
struct ran sh_as(const char *name, const char *format, ...) LIKE_PRINTF(2);

/* Starts sshd on port 22. These lines end its configuration. */
void start_sshd(const char *settings);

/* Gives `user` a new key, with the options of an authorized_keys line. The test's ssh, git, rsync,
 * scp and sftp log in with it when they are given `host` for a host. */
void authorize_key(const char *host, const char *user, const char *options);

/* Replaces /etc/sudoers with Debian's defaults and these lines, which visudo must accept. */
void put_sudoers(const char *rules);

/* Starts cron with a line of /etc/cron.d, and has it run that line now instead of at its time.
 * Returns what cron would mail, once the job has ended. */
const char *run_by_cron(const char *line);

/* Listens on /dev/log. */
void start_syslog(void);

/* Waits for a message that holds `text`, later than the last one waited for, and returns it. */
const char *await_syslog(const char *text);

/* For host.c: brings the test back. */
void leave_private_server(void);

#endif
