/* What rotating a log asks of the platform beyond os.h. An int is 0 or an errno value.
 */
#ifndef POSTERN_RECORDS_ROTATION_CALLS_H
#define POSTERN_RECORDS_ROTATION_CALLS_H

#include "runtime/base/os.h"

/* Lets those who can use one open file use the other: gives it the same owner and permissions. */
int copy_file_access(os_handle from, os_handle to);

/* Gives a file a second name, which must not exist: a hard link. */
int add_file_name(const char *path, const char *new_path);

/* Holds back every signal that can be held, or lets those that came meanwhile take effect. */
void hold_interruptions(bool hold);

#endif
