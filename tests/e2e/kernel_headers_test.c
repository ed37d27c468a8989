/* The runtime is built without system headers. These tests turn its own copies of the kernel's
 * numbers and layouts into static assertions, and compile those against the system's headers. */
#include "runtime/linux/sys/calls.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char system_headers[] =
    "dirent.h elf.h errno.h fcntl.h limits.h net/if.h netinet/in.h poll.h sched.h signal.h stddef.h "
    "stdint.h sys/file.h sys/ioctl.h sys/mman.h sys/prctl.h sys/random.h sys/resource.h "
    "sys/socket.h sys/stat.h sys/syscall.h sys/time.h sys/uio.h sys/utsname.h sys/wait.h time.h "
    "sys/vfs.h sys/un.h sys/epoll.h sys/ipc.h sys/shm.h sys/sem.h sys/msg.h netinet/ip.h "
    "netinet/tcp.h linux/sysinfo.h linux/fiemap.h linux/magic.h "
    "unistd.h linux/audit.h linux/btrfs.h linux/capability.h linux/close_range.h linux/filter.h "
    "linux/fs.h linux/fsverity.h linux/landlock.h linux/mount.h linux/msdos_fs.h linux/netlink.h "
    "linux/rtnetlink.h linux/veth.h linux/inet_diag.h linux/sock_diag.h linux/sockios.h linux/openat2.h linux/ptrace.h linux/seccomp.h";

/* What the system calls the things that the runtime names differently. */
static const char aliases[] = "#define TMPFILE_BIT (O_TMPFILE & ~O_DIRECTORY)\n"
                              "#define WAIT_ANY_KIND __WALL\n"
                              "#define CAPABILITY_VERSION _LINUX_CAPABILITY_VERSION_3\n";

/* Returns null for a structure that only the kernel's own source, or newer headers, declare. */
static const char *system_type(const char *tag)
{
    static const char *const types[][2] = {{"siginfo", "siginfo_t"},
                                           {"linux_dirent64", "struct dirent64"},
                                           {"elf_header", "Elf64_Ehdr"},
                                           {"elf_segment", "Elf64_Phdr"},
                                           {"elf_relocation", "Elf64_Rela"},
                                           {"kernel_sigaction", NULL},
                                           {"sched_attr", NULL},
                                           {"landlock_ruleset_attr", NULL},
                                           {"landlock_net_port_attr", NULL}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(tag, types[i][0]) == 0)
            return types[i][1];
    return textf("struct %s", tag);
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static void check_constants(FILE *out, const char *header)
{
    for (char *line = strtok(textf("%s", header), "\n"); line; line = strtok(NULL, "\n")) {
        char name[64], value[200];
        if (sscanf(line, "#define %63[A-Z0-9_] %199[^\n]", name, value) == 2)
            (void)fprintf(out, "#ifdef %s\nSAME(%s, %s)\n#endif\n", name, name, value);
    }
}

/* Copies a structure with a prefix on each member, since the system has macros of such names. */
static void check_structure(FILE *out, const char *head, const char *tag, const char *body)
{
    const char *type = system_type(tag), *checks = "";
    if (!type)
        return;
    (void)fprintf(out, "%sour_%s ", head, tag);
    for (size_t length; *body != '}'; body += length) {
        length = name_length(body) ? name_length(body) : 1;
        const char *word = textf("%.*s", (int)length, body);
        bool is_member = isalpha((unsigned char)*word) && strchr(",;[", body[length]);
        (void)fprintf(out, "%s%s", is_member ? "our_" : "", word);
        if (is_member && !strstr(word, "unused") && !strstr(word, "padding"))
            checks = textf("%sSAME(offsetof(struct our_%s, our_%s), offsetof(%s, %s))\n", checks,
                           tag, word, type, word);
    }
    (void)fprintf(out, "};\n%s", checks);
    if (strcmp(tag, "linux_dirent64") != 0) /* the C library gives its name a fixed length */
        (void)fprintf(out, "SAME(sizeof(struct our_%s), sizeof(%s))\n", tag, type);
}

static void check_structures(FILE *out, const char *header)
{
    for (const char *start = header; (start = strstr(start + 1, "\nstruct "));) {
        const char *body = strchr(start, '{'), *tag = body - 1;
        while (tag[-1] != ' ')
            tag--;
        check_structure(out, textf("%.*s", (int)(tag - start), start),
                        textf("%.*s", (int)name_length(tag), tag), body);
    }
}

static void check_calls(FILE *out, int column)
{
    static const struct {
        const char *name;
        int numbers[2];
    } calls[] = {
#define CALL_ROW(name, x86_64, aarch64) {#name, {x86_64, aarch64}},
#define JUDGED_ROW(name, x86_64, aarch64, ...) CALL_ROW(name, x86_64, aarch64)
        JUDGED_CALLS(JUDGED_ROW) UNJUDGED_CALLS(CALL_ROW)};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        int number = calls[i].numbers[column];
        /* Only a call as new as fchmodat2 may be unknown to the headers. */
        if (number < 0 || number >= 452)
            (void)fprintf(out, "#ifndef __NR_%s\n#define __NR_%s %d\n#endif\n", calls[i].name,
                          calls[i].name, number);
        (void)fprintf(out, "SAME(__NR_%s, %d)\n", calls[i].name, number);
    }
}

static void check_architecture(const char *name, int column)
{
    need_command(textf("%s-linux-gnu-gcc", name));
    FILE *out = fopen("checks.c", "w");
    for (char *file = strtok(textf("%s", system_headers), " "); file; file = strtok(NULL, " "))
        (void)fprintf(out, "#include <%s>\n", file);
    (void)fprintf(out, "%s#define SAME(a, b) _Static_assert((a) == (b), #a);\n", aliases);
    for (const char *const *file = WORDS("kernel", "sockets", "ipc", name); *file; file++) {
        const char *header = get_file(in_source(textf("runtime/linux/sys/%s.h", *file)));
        check_constants(out, header);
        check_structures(out, header);
    }
    check_calls(out, column);
    assert_int_equal(fclose(out), 0);
    const char *compile = textf("%s-linux-gnu-gcc -D_GNU_SOURCE checks.c", name);
    sh_ok("%s -fsyntax-only", compile);
    assert_true(count_in(sh_ok("%s -E", compile), "_Static_assert") > 400);
}

static void agrees_with_the_headers_for_x86_64(void)
{
    check_architecture("x86_64", 0);
}

static void agrees_with_the_headers_for_aarch64(void)
{
    check_architecture("aarch64", 1);
}

TESTS(TEST(agrees_with_the_headers_for_x86_64), TEST(agrees_with_the_headers_for_aarch64))
