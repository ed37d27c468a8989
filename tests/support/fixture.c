#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 16 };

struct block {
    struct block *next;
    max_align_t bytes[];
};

static struct block *blocks;
static char source[PATH_MAX], build[PATH_MAX], root[PATH_MAX];
static char **first_environment;

void *test_memory(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        abort();
    block->next = blocks;
    blocks = block;
    return block->bytes;
}

char *vtextf(const char *format, va_list values)
{
    char *text;
    int length = vasprintf(&text, format, values);
    if (length < 0)
        abort();
    char *kept = memcpy(test_memory((size_t)length + 1), text, (size_t)length);
    free(text);
    return kept;
}

char *textf(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = vtextf(format, values);
    va_end(values);
    return text;
}

char *repeated(const char *text, size_t count)
{
    size_t length = strlen(text);
    char *all = test_memory(length * count + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(all + i * length, text, length + 1);
    return all;
}

const char *fixture_root(void)
{
    return root;
}

const char *in_test(const char *path)
{
    return textf("%s/work%s%s", root, *path ? "/" : "", path);
}

const char *in_source(const char *path)
{
    return textf("%s/%s", source, path);
}

const char *in_build(const char *path)
{
    return textf("%s/%s", build, path);
}

/* A test program is BUILD/tests/KIND/NAME. */
static void remember_surroundings(void)
{
    assert_non_null(getcwd(source, sizeof source));
    assert_non_null(realpath("/proc/self/exe", build));
    for (int level = 0; level < 3; level++)
        *strrchr(build, '/') = '\0';
    size_t count = 0;
    while (environ[count])
        count++;
    first_environment = calloc(count + 1, sizeof *first_environment);
    if (!first_environment)
        abort();
    memcpy(first_environment, environ, count * sizeof *environ);
    /* Orphans come to this process, which can then count them and end them. */
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
}

static void restore_environment(void)
{
    clearenv();
    for (char **entry = first_environment; *entry; entry++)
        putenv(*entry);
}

void drop_inherited_variables(void)
{
    for (char **entry = first_environment; *entry; entry++) {
        const char *name = textf("%.*s", (int)strcspn(*entry, "="), *entry);
        if (getenv(name) == *entry + strlen(name) + 1 && !strstr(name, "POSTERN_TEST_"))
            unsetenv(name);
    }
}

void use_cache_of(uid_t user)
{
    const char *shared = getenv("POSTERN_TEST_CACHES");
    const char *cache = textf("%s/cache-%u", shared ? shared : in_build("tests"), user);
    /* If either fails, postern works without a cache. */
    if (mkdir(cache, 0755) == 0 || errno == EEXIST)
        (void)!chown(cache, user, (gid_t)-1);
    setenv("XDG_CACHE_HOME", cache, 1);
}

static void set_environment(void)
{
    static const char *const disturbing[] = {
        "MAKEFLAGS", "MFLAGS",   "MAKELEVEL", "POSTERN_RECEIPT",
        "SUDO_USER", "SUDO_UID", "SUDO_GID",  "SUDO_COMMAND",
        "NO_COLOR",  "LANG",     "LANGUAGE"};
    for (size_t i = 0; i < sizeof disturbing / sizeof *disturbing; i++)
        unsetenv(disturbing[i]);
    /* The system's tools come before the caller's, whose version managers need the real HOME. */
    const char *path = getenv("PATH");
    setenv("PATH", textf("%s:%s/tests/programs:/usr/bin:/bin:%s", build, build, path ? path : ""),
           1);
    setenv("HOME", textf("%s/home", root), 1);
    setenv("TMPDIR", textf("%s/tmp", root), 1);
    setenv("PWD", in_test(""), 1);
    setenv("LC_ALL", "C", 1);
    setenv("CC", in_build("tests/programs/cached cc"), 1);
    use_cache_of(geteuid());
}

void enter_fixture(void)
{
    if (!first_environment)
        remember_surroundings();
    char name[] = "/tmp/postern-test-XXXXXX";
    assert_non_null(mkdtemp(name));
    assert_non_null(realpath(name, root));
    umask(022);
    assert_int_equal(chmod(root, 0755), 0);
    assert_int_equal(chdir(root), 0);
    assert_int_equal(mkdir("work", 0755) | mkdir("home", 0755) | mkdir("tmp", 0755), 0);
    assert_int_equal(chdir("work"), 0);
    set_environment();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)walk;
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

/* Starting a program is slow in an emulated guest, so rm gets only the trees that are very deep or
 * closed. */
static void remove_fixture(void)
{
    if (nftw(root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) != 0)
        sh_ok("PATH=/usr/bin:/bin; rm -rf %s 2>/dev/null || { chmod -R u+rwx %s; rm -rf %s; }",
              root, root, root);
}

void leave_fixture(void)
{
    restore_environment();
    assert_int_equal(chdir(source), 0);
    remove_fixture();
    end_commands();
    while (blocks) {
        struct block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

static void make_parents(const char *path)
{
    char *copy = textf("%s", path);
    for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(copy, 0755);
        *slash = '/';
    }
}

void put_bytes(const char *path, const void *bytes, size_t length)
{
    make_parents(path);
    FILE *file = fopen(path, "we");
    if (!file)
        fail_test("cannot write %s: %s", path, strerror(errno));
    size_t written = fwrite(bytes, 1, length, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(written, length);
}

void put_file(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

void put_program(const char *path, const char *text)
{
    put_file(path, text);
    assert_int_equal(chmod(path, 0755), 0);
}

ptrdiff_t capture_more(struct capture *capture, int descriptor)
{
    if (capture->capacity - capture->length < 4096) {
        capture->capacity = capture->capacity * 2 + 8192;
        char *larger = test_memory(capture->capacity + 1);
        if (capture->length)
            memcpy(larger, capture->text, capture->length);
        capture->text = larger;
    }
    ssize_t count =
        read(descriptor, capture->text + capture->length, capture->capacity - capture->length);
    if (count > 0)
        capture->length += (size_t)count;
    return count;
}

char *get_bytes(const char *path, size_t *length)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        fail_test("cannot read %s: %s", path, strerror(errno));
    struct capture content = {0};
    while (capture_more(&content, file) > 0)
        continue;
    close(file);
    if (length)
        *length = content.length;
    return content.text;
}

char *get_file(const char *path)
{
    return get_bytes(path, NULL);
}

bool is_present(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static FILE *description;

static int describe_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)kind;
    (void)walk;
    return fprintf(description, "%s %o %u:%u %ld %ld.%ld %ld.%ld\n", path, status->st_mode,
                   status->st_uid, status->st_gid, status->st_size, status->st_mtim.tv_sec,
                   status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec) < 0;
}

const char *describe_tree(const char *path)
{
    char *text = NULL;
    size_t length = 0;
    description = open_memstream(&text, &length);
    assert_int_equal(nftw(path, describe_file, OPEN_DIRECTORIES, FTW_PHYS), 0);
    assert_int_equal(fclose(description), 0);
    const char *kept = textf("%s", text);
    free(text);
    return kept;
}
