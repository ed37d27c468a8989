#include "tests/support/reaching.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

void make_reaching_launcher(const char *lines)
{
    skip_in(SANITIZED_PASS); /* a built launcher is never sanitized */
    use_private_network();
    need_confinement();
    make_launcher("L", REACHING_CONFINED "%s", lines);
}

static struct ran assert_steps_of(const char *program, const char *lines)
{
    const char **words = test_memory(((size_t)count_in(lines, "\n") + 2) * sizeof *words);
    size_t count = 0;
    words[count++] = program;
    for (const char *line = lines; *line; line = strchr(line, '\n') + 1)
        words[count++] = textf("%.*s", (int)(strstr(line, ": ") - line), line);
    struct ran ran = run_words(words);
    const char *got = ran.out, *differences = "";
    for (const char *line = lines; *line && *got; line = strchr(line, '\n') + 1) {
        int length = (int)strcspn(line, "\n"), got_length = (int)strcspn(got, "\n");
        if (length != got_length || strncmp(line, got, (size_t)length) != 0)
            differences =
                textf("%swanted %.*s\n   got %.*s\n", differences, length, line, got_length, got);
        got += got_length + (got[got_length] != '\0');
    }
    if (*differences)
        fail_test("%s\n%sstderr: %.2000s", program, differences, ran.err);
    assert_prints(ran, lines);
    return ran;
}

struct ran assert_steps(const char *lines)
{
    return assert_steps_of("./L", lines);
}

void assert_steps_unconfined(const char *lines)
{
    assert_steps_of("reach", lines);
}

const char *connection_entry(const char *host, int port, int count, long sent, long received)
{
    return textf("{\"host\":\"%s\",\"port\":%d,\"count\":%d,\"bytes_sent\":%ld,"
                 "\"bytes_received\":%ld}",
                 host, port, count, sent, received);
}

const char *denial_entry(const char *host, const char *port, int count)
{
    return textf("{\"host\":\"%s\",\"port\":%s,\"count\":%d}", host, port, count);
}

pid_t relay_of(const struct job *launcher)
{
    char *children = get_file(textf("/proc/%d/task/%d/children", launcher->pid, launcher->pid));
    for (pid_t child; (child = (pid_t)strtol(children, &children, 10)) > 0;)
        if (strcmp(get_file(textf("/proc/%d/comm", child)), "postern-relay\n") == 0)
            return child;
    return 0;
}

long milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
