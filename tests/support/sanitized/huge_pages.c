/* Linked into a sanitized postern, which the tests start thousands of times. LeakSanitizer reads
 * megabytes of its own zeroed tables at each exit, and small pages cost a thousand faults there. */
#include <sanitizer/lsan_interface.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096 };

extern char edata, end; /* the linker puts the zeroed variables between these */

/* This is the only hook that runs before the sanitizers first touch those tables. */
__attribute__((no_sanitize("address", "undefined"))) const char *__lsan_default_options(void)
{
    uintptr_t start = ((uintptr_t)&edata + PAGE - 1) / PAGE * PAGE;
    syscall(SYS_madvise, start, (uintptr_t)&end - start, MADV_HUGEPAGE);
    return "";
}
