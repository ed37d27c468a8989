#include "tests/bench/groups.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEGABYTE = 1000000 };

static bool send_event(char **words, const void *event)
{
    posix_spawn_file_actions_t streams;
    pid_t process;
    int status = 1;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, event, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawn(&process, words[0], &streams, NULL, words, environ) == 0)
        waitpid(process, &status, 0);
    posix_spawn_file_actions_destroy(&streams);
    return status == 0;
}

/* The input's last string goes on for that many megabytes. */
static struct runner hook_of(const char *policy, const char *tool, const char *input, int megabytes)
{
    const char *path = phrase("%s-%d.json", tool, megabytes);
    FILE *event = create_file(path);
    fprintf(event, "{\"tool_name\":\"%s\",\"cwd\":\"%s/project\",\"tool_input\":{%s", tool,
            get_current_dir_name(), input);
    for (int size = 0; size < megabytes * MEGABYTE;)
        size += fprintf(event, "    printf(\\\"line %%d\\\\n\\\", number);\\n");
    fputs("\"}}", event);
    finish_file(event);
    return (struct runner){
        .line = phrase("postern hook --policy %s", policy), .perform = send_event, .context = path};
}

#define WRITE_INPUT "\"file_path\":\"new.c\",\"content\":\""

static void measure_events(const char *name, const char *policy)
{
    static const char *const events[] = {"a command", "a read", "a search", "a write"};
    struct runner runners[] = {hook_of(policy, "Bash", "\"command\":\"make test", 0),
                               hook_of(policy, "Read", "\"file_path\":\"Makefile", 0),
                               hook_of(policy, "Grep", "\"pattern\":\"main", 0),
                               hook_of(policy, "Write", WRITE_INPUT, 0),
                               {.line = "python3 -c pass"},
                               {.line = "postern version"}};
    RACE(runners, 301);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        compare(phrase("hook, %s: %s", name, events[i]), MICROSECONDS, runners[i].time,
                "python3 -c pass", runners[4].time, 0.1);
    show_beside("hook: starting postern alone", MICROSECONDS, runners[5].time, "python3 -c pass",
                runners[4].time);
}

void measure_hook(void)
{
    write_c_project("project");
    shell("cd project && git init -q && echo KEY=1 >.env");
    write_text("small.policy", "[exec]\nprogram = bash\n[args]\nallow_extra = true\n"
                               "[fs]\nread_write = .\nhide = -.env\n");
    measure_events("small policy", "small.policy");
    measure_events("agent shell", in_workspace("agent-shell.policy"));
    struct runner runners[] = {hook_of("small.policy", "Write", WRITE_INPUT, 10),
                               hook_of("small.policy", "Write", WRITE_INPUT, 1)};
    RACE(runners, 21);
    compare("hook: a write of 10 MB", MICROSECONDS, runners[0].time, "one of 1 MB", runners[1].time,
            12);
}
