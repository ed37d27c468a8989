/* attempt STEP... takes each step, and prints one line for it: `yes`, or `no` and the error.
 *
 *     rPATH   reads a file, and adds the start of it in hex; or finds `marker` in a directory
 *     wPATH   appends "# step N" to a file, or to a new `made-by-step` in a directory
 *
 * Writing makes the directories that are missing after the last `..`, also behind a link. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool finds_marker(int file)
{
    DIR *directory = fdopendir(file);
    const struct dirent *entry = NULL;
    while (directory && (entry = readdir(directory)) && strcmp(entry->d_name, "marker") != 0)
        continue;
    errno = ENOENT;
    return entry;
}

static bool reads(const char *path, char *start)
{
    unsigned char bytes[12];
    int file = open(path, O_RDONLY);
    ssize_t count = file < 0 ? -1 : read(file, bytes, sizeof bytes);
    if (file >= 0 && count < 0 && errno == EISDIR)
        return finds_marker(file);
    for (ssize_t i = 0; i < count; i++)
        sprintf(start + 2 * i, "%02x", bytes[i]);
    return count >= 0 && close(file) == 0;
}

static void make_way(const char *path, bool is_directory, int depth)
{
    char parent[PATH_MAX], target[PATH_MAX] = "", followed[2 * PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(parent, sizeof parent, "%.*s", slash ? (int)(slash - path) : 1, slash ? path : ".");
    if (depth > 20 || strcmp(slash ? slash + 1 : path, "..") == 0 || !*path ||
        access(path, F_OK) == 0)
        return;
    make_way(parent, true, depth + 1);
    if (readlink(path, target, sizeof target - 1) > 0) {
        snprintf(followed, sizeof followed, "%s/%s", *target == '/' ? "" : parent, target);
        make_way(followed, is_directory, depth + 1);
    } else if (is_directory) {
        mkdir(path, 0777);
    }
}

static bool writes(const char *path, int step)
{
    enum { FLAGS = O_WRONLY | O_CREAT | O_APPEND };
    char inside[PATH_MAX];
    struct stat status;
    make_way(path, false, 0);
    snprintf(inside, sizeof inside, "%s/made-by-step", path);
    int file =
        open(stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? inside : path, FLAGS, 0666);
    return file >= 0 && dprintf(file, "# step %d\n", step) > 0 && close(file) == 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char start[32] = "";
        if (*argv[i] == 'r' ? reads(argv[i] + 1, start) : writes(argv[i] + 1, i - 1))
            printf("yes %s\n", start);
        else
            printf("no %s\n", strerror(errno));
    }
    return 0;
}
