/* What a process was about to do, from its memory and its command line. These are guesses, which
 * only ever choose among lines: the next round shows if one was wrong. */
#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

enum { STACK_PAGE = 4096, STACK_PAGES = 8, DNS_HEADER = 12 };

/* The stack pointer is the last word but one of /proc/THREAD/syscall. */
static uint64_t stack_pointer_of(struct arena *scratch, pid_t thread)
{
    struct str rest = thread_file(scratch, thread, "syscall"), last = {0}, before = {0};
    for (struct str word; str_next_word(&rest, &word); last = word)
        before = last;
    return before.len ? strtoull(str_copy(scratch, before), NULL, 16) : 0;
}

/* Page by page, since the stack may end anywhere. */
static struct str stack_of(struct arena *scratch, pid_t thread)
{
    uint64_t start = stack_pointer_of(scratch, thread);
    char *bytes = ARENA_NEW(scratch, char, (size_t)STACK_PAGE *STACK_PAGES);
    size_t have = 0;
    for (int page = 0; start && page < STACK_PAGES; page++) {
        size_t size = STACK_PAGE - (start + have) % STACK_PAGE;
        struct iovec here = {bytes + have, size}, there = {(void *)(uintptr_t)(start + have), size};
        if (process_vm_readv(thread, &here, 1, &there, 1, 0) != (ssize_t)size)
            break;
        have += size;
    }
    return (struct str){bytes, have};
}

/* It asks for recursion, and has one question and no answer. */
static bool is_like_query(const uint8_t *header)
{
    static const uint8_t counts[] = {0, 1, 0, 0, 0, 0, 0};
    return header[2] == 1 && memcmp(header + 4, counts, sizeof counts) == 0;
}

/* The resolvers of glibc and musl write their query on the stack before they ask for a socket. */
bool find_question(struct arena *scratch, pid_t thread, struct dns_question *question)
{
    struct str stack = stack_of(scratch, thread);
    for (size_t at = 0; at + DNS_HEADER < stack.len; at++) {
        const uint8_t *message = (const uint8_t *)stack.ptr + at;
        if (is_like_query(message) && read_dns_query(message, stack.len - at, question) &&
            question->name[0] &&
            (question->type == DNS_A || question->type == DNS_AAAA || question->type == DNS_PTR))
            return true;
    }
    return false;
}

static int port_in(struct str text)
{
    uint64_t port = 0;
    return str_to_number(text, 10, &port) && port <= UINT16_MAX ? (int)port : 0;
}

static int usual_port(const char *process)
{
    static const struct {
        const char *process;
        int port;
    } clients[] = {{"ssh", 22},          {"ssh-keyscan", 22},  {"psql", 5432},  {"pg_dump", 5432},
                   {"pg_restore", 5432}, {"pg_isready", 5432}, {"mysql", 3306}, {"mysqldump", 3306},
                   {"mariadb", 3306},    {"redis-cli", 6379},  {"rsync", 873}};
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        if (strcmp(clients[i].process, process) == 0)
            return clients[i].port;
    return 0;
}

/* As in `host:7`, `host 7`, `-p 7` and `--port=7`. */
int guess_port(struct str command, const char *process, const char *host)
{
    struct str before = {0};
    for (struct str word, name, value; command.len; before = word) {
        str_cut(command, '\0', &word, &command);
        bool follows_lead =
            str_is(before, host) || str_is(before, "-p") || str_is(before, "--port");
        if (follows_lead && port_in(word))
            return port_in(word);
        if (((str_cut(word, ':', &name, &value) && str_is(name, host)) ||
             (str_cut(word, '=', &name, &value) && str_is(name, "--port"))) &&
            port_in(value))
            return port_in(value);
    }
    return usual_port(process);
}

static bool is_regular_file(const char *path)
{
    struct file_facts facts;
    return path && file_facts(path, &facts) == 0 && facts.kind == FILE_REGULAR;
}

/* As in NAME.tmp, and in the .NAME.XXXXXX of rsync. */
static const char *named_in_temporary(struct arena *scratch, const char *temporary)
{
    static const char *const endings[] = {".tmp", ".temp", ".new", ".part", NULL};
    const char *name = path_name(temporary), *dot = strrchr(name, '.');
    bool is_random = name[0] == '.' && strlen(dot) == strlen(".XXXXXX");
    if (!dot || dot == name || (!is_random && !str_is_listed(str_from(dot), endings)))
        return NULL;
    return file_join(scratch, file_directory(scratch, temporary),
                     str_copy(scratch, str_between(name + is_random, dot)));
}

/* Only if there is one: these programs stop at the first file that they cannot save. */
static const char *edited_in_place(struct arena *scratch, pid_t thread)
{
    struct str process = str_from(process_name(scratch, thread)), word;
    struct str command = thread_file(scratch, thread, "cmdline");
    const char *directory = arena_printf(scratch, "/proc/%d/cwd", thread), *edited = NULL;
    size_t files = 0;
    bool is_in_place = false;
    if (!str_is(process, "sed") && !str_is(process, "perl"))
        return NULL;
    for (str_cut(command, '\0', &word, &command); command.len;) {
        str_cut(command, '\0', &word, &command);
        const char *path = file_join(scratch, directory, str_copy(scratch, word));
        is_in_place |= str_starts_with(word, "-") && str_find(word, "i");
        if (is_regular_file(path) && ++files)
            edited = resolve_path(scratch, path);
    }
    return is_in_place && files == 1 ? edited : NULL;
}

const char *file_being_saved(struct arena *scratch, pid_t thread, const char *temporary)
{
    const char *saved = named_in_temporary(scratch, temporary);
    if (!is_regular_file(saved))
        saved = edited_in_place(scratch, thread);
    return saved && !link_target(scratch, saved) &&
                   strcmp(file_directory(scratch, saved), file_directory(scratch, temporary)) == 0
               ? saved
               : NULL;
}
