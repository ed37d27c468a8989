/* cached COMPILER ARG... is the tests' $CC. Most policies are built on several hosts and in several
 * passes, so it keeps what the compiler made of each source that postern gave it. postern itself
 * still does all of its work each time. Any other caller gets the compiler untouched. */
#include "runtime/base/sha256.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static _Noreturn void become(char **command)
{
    execvp(command[0], command);
    perror(command[0]);
    _exit(CANNOT_RUN);
}

static bool succeeds(char **command)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        become(command);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Only postern runs a compiler in its own temporary directory. */
static bool is_called_by_postern(void)
{
    char here[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    return temporary && getcwd(here, sizeof here) && strcmp(here, temporary) == 0;
}

static char **find_output(char **command)
{
    for (; *command; command++)
        if (strcmp(*command, "-o") == 0 && command[1])
            return command + 1;
    return NULL;
}

static void add_content(struct sha256 *hash, const char *path)
{
    static char block[1 << 16];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    for (ssize_t count; (count = read(file, block, sizeof block)) > 0;)
        sha256_add(hash, block, (size_t)count);
    close(file);
}

static bool add_identity(struct sha256 *hash, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    sha256_add(hash, &status.st_ino, sizeof status.st_ino);
    sha256_add(hash, &status.st_ctim, sizeof status.st_ctim);
    return true;
}

/* An upgrade of the assembler or the linker changes /usr/bin. */
static void add_toolchain(struct sha256 *hash, const char *compiler)
{
    add_identity(hash, "/usr/bin");
    char path[PATH_MAX];
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        (void)snprintf(path, sizeof path, "%.*s/%s", length, rest, compiler);
        if (add_identity(hash, path))
            return;
        rest += length;
    }
}

static void digest_inputs(char **command, char **output, char digest[SHA256_DIGITS + 1])
{
    struct sha256 hash;
    sha256_start(&hash);
    add_toolchain(&hash, command[0]);
    for (char **word = command + 1; *word; word++) {
        sha256_add(&hash, *word, strlen(*word) + 1);
        if (word != output)
            add_content(&hash, *word);
    }
    add_content(&hash, "launcher.ld");
    sha256_finish(&hash, digest);
}

static bool copy(int from_directory, const char *from, int to_directory, const char *to)
{
    int source = openat(from_directory, from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    int copied = openat(to_directory, to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t count;
    while ((count = sendfile(copied, source, NULL, INT_MAX)) > 0)
        continue;
    return count == 0;
}

/* Returns the entry's directory, locked so that the first caller compiles for all; or -1. */
static int lock_entry(const char *cache, const char *digest)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/compiled-%s", cache, digest);
    (void)mkdir(path, 0700);
    int entry = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return entry >= 0 && flock(entry, LOCK_EX) == 0 ? entry : -1;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return CANNOT_RUN;
    char **command = argv + 1, **output = find_output(command), digest[SHA256_DIGITS + 1];
    const char *cache = getenv("XDG_CACHE_HOME");
    if (!cache || !output || !is_called_by_postern())
        become(command);
    digest_inputs(command, output, digest);
    int entry = lock_entry(cache, digest);
    if (entry < 0)
        become(command);
    if (copy(entry, "whole", AT_FDCWD, *output))
        return 0;
    if (!succeeds(command))
        return 1;
    if (copy(AT_FDCWD, *output, entry, "partial"))
        (void)renameat(entry, "partial", entry, "whole");
    return 0;
}
