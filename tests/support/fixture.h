/* Each test starts in an empty directory of its own, with HOME and TMPDIR in two more beside it,
 * the C locale, and `postern` and tests/programs/ first on PATH. The directories, the environment
 * and every process that the test started are cleaned up, whether it passes or fails. */
#ifndef POSTERN_TESTS_FIXTURE_H
#define POSTERN_TESTS_FIXTURE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define LIKE_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

void enter_fixture(void);
void leave_fixture(void);

/* Gives commands the cache that all of this user's tests share, so that each compiler compiles the
 * runtime once. The caches are in the build directory, unless POSTERN_TEST_CACHES names another. */
void use_cache_of(uid_t user);

/* Returns zeroed memory that lasts until the test ends. */
void *test_memory(size_t size);

/* Like sprintf. */
char *textf(const char *format, ...) LIKE_PRINTF(1);
char *vtextf(const char *format, va_list values) __attribute__((format(printf, 1, 0)));

/* Returns `text`, `count` times over. */
char *repeated(const char *text, size_t count);

/* These return absolute paths without links: beneath the directory that the test starts in, the
 * source tree ("examples/echo.policy") and the build directory ("tests/programs/act"). */
const char *in_test(const char *path);
const char *in_source(const char *path);
const char *in_build(const char *path);

/* Until the test ends, leaves only the variables that the fixture or the test has set. */
void drop_inherited_variables(void);

/* The directory that holds all three of the test's directories. */
const char *fixture_root(void);

/* These replace a file, making its parent directories. A program gets mode 755. */
void put_bytes(const char *path, const void *bytes, size_t length);
void put_file(const char *path, const char *text);
void put_program(const char *path, const char *text);

/* Returns a file's content with a NUL after it, or fails the test. `length` may be null. */
char *get_bytes(const char *path, size_t *length);
char *get_file(const char *path);

/* Text that grows as it is read; starts zeroed. */
struct capture {
    char *text;
    size_t length, capacity;
};

/* Appends what one read gives, and returns its result. */
ptrdiff_t capture_more(struct capture *capture, int descriptor);

/* Whether there is anything at this path, even a dangling link. */
bool is_present(const char *path);

/* Returns a line for each file beneath `path` that changes whenever the file does. */
const char *describe_tree(const char *path);

#endif
