/* What client.c asks of the platform. An alarm is one of enum client_alarm, and goes off once. */
#ifndef POSTERN_POSIX_CLIENT_H
#define POSTERN_POSIX_CLIENT_H

#include "runtime/posix/posix.h"

/* The first three are the standard streams. */
enum client_alarm { ALARM_INPUT, ALARM_OUTPUT, ALARM_ERROR, ALARM_SERVER, ALARM_LOCK };

/* Comes first; fails the launch if it cannot be done. */
void open_alarms(void);

/* These return whether the alarm could be set: for when the other end of a pipe, a socket or a
 * terminal is closed, and for when a process ends. */
bool set_hang_up_alarm(int descriptor, enum client_alarm alarm);
bool set_exit_alarm(int process, enum client_alarm alarm);

/* Returns the alarms in the order in which they went off; a negative number if there is none, or
 * if the wait was interrupted. */
int take_alarm(bool waits);

/* Has await_signal return SIGCHLD when an alarm has gone off. */
void wake_by_alarms(struct event_loop *loop);

/* Returns a process's parent, or 0 if that cannot be told, and sets the process's own name. */
int look_up_process(int process, const char **name);

/* Returns what is_seen_asleep needs of a process, which works in any namespace; or an error. */
os_handle open_process_state(int process);

/* Returns whether that process was seen asleep in time; at once, if that cannot be seen. */
bool is_seen_asleep(os_handle state, int64_t deadline);

/* Makes a pipe, and forks a process that alone holds its other end; returns as fork does. */
int64_t fork_with_lifeline(int *lifeline);

#endif
