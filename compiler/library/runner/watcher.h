/* The watcher is a thread of the front. It ends the run when the host goes, and passes the host's
 * signals on, so that the host needs no process id that may have been reused. */
#ifndef POSTERN_LIBRARY_WATCHER_H
#define POSTERN_LIBRARY_WATCHER_H

#include <stdbool.h>

/* Unless it `is_urgent`, a run that is over in a moment is spared the thread. */
void prepare_watching(int channel, int host, bool is_urgent);

/* The `begin` and the `wait` of the library's hooks. */
void begin_watching(void);
void watch_if_lasting(void);

#endif
