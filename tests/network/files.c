/* The network's own /run, and the files of /etc that it replaces. A test may write to those. */
#include "tests/network/network.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static int log_file;

void write_file(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    require(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text), path);
    close(file);
}

void note(const char *format, ...)
{
    char line[1024];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line, sizeof line, format, values);
    va_end(values);
    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if (line[i] < ' ' || line[i] > '~')
            line[i] = '.';
    line[length] = '\n';
    require(write(log_file, line, length + 1) > 0, "write the log");
}

static void cover(const char *path, const char *replacement)
{
    require(mount(replacement, path, NULL, MS_BIND, NULL) == 0, path);
}

static void replace_in_etc(const char *name, const char *text)
{
    char path[64], replacement[64];
    (void)snprintf(path, sizeof path, "/etc/%s", name);
    (void)snprintf(replacement, sizeof replacement, NETWORK_DIRECTORY "/%s", name);
    write_file(replacement, text);
    cover(path, replacement);
}

/* /etc/resolv.conf is often a link into /run, and must still lead to a file. */
static void replace_run(void)
{
    char target[PATH_MAX];
    bool is_linked = realpath("/etc/resolv.conf", target) && strncmp(target, "/run/", 5) == 0;
    require(mount("tmpfs", "/run", "tmpfs", 0, "mode=755") == 0, "mount /run");
    if (!is_linked)
        return;
    for (char *slash = target; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(target, 0755);
    }
    write_file(target, "");
}

void make_files(void)
{
    mode_t mask = umask(0);
    replace_run();
    require(mkdir("/run/sshd", 0755) == 0 && mkdir(NETWORK_DIRECTORY, 0777) == 0 &&
                mkdir(NETWORK_PAGES, 0777) == 0,
            "make directories in /run");
    log_file = open(NETWORK_LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    replace_in_etc("resolv.conf", "nameserver " NAME_SERVER "\n");
    replace_in_etc("hosts", "127.0.0.1 localhost\n::1 localhost\n" OWN_4 " client\n");
    replace_in_etc("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
    make_authority();
    cover("/etc/ssl/certs/ca-certificates.crt", NETWORK_AUTHORITY);
    umask(mask);
}
