/* Running tests/programs/break_out. */
#ifndef POSTERN_TESTS_BREAKING_OUT_H
#define POSTERN_TESTS_BREAKING_OUT_H

#include "tests/support/support.h"

/* Policies for it, with further words for BREAK_OUT, and sections to add to them. */
#define GATE(words)                              \
    FREE_POLICY("break_out")                     \
    "set = BREAK_OUT=daemon scratch " words "\n" \
    "[limits]\nopen_files = 100\n[exec]\nscratch = true\n"
#define CONFINED(words) GATE("places " words) "[fs]\nread_write = writable\n"
#define MOUNTED(words) \
    CONFINED(words) "read_only = writable/kept\ntmpfs = cache\n[sandbox]\nhide_processes = true\n"
#define CARVED(words) \
    CONFINED("names " words) "read_only = writable/kept\nhide = writable/**/*.secret\n"
#define NO_NAMESPACES "[sandbox]\nnamespaces = never\n"
#define HOSTS "[net]\nhost = listed.test:7\n"
#define LOOPBACK "[net]\nmode = loopback\n"

/* Makes the files that it expects. Its first argument is to be the id of the test's process. */
void put_targets(void);

/* Removes what it or its launcher has left in shared places; describes the first, or returns null.
 */
const char *take_leavings(void);

#endif
