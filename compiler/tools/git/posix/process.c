#include "compiler/tools/git/posix/process.h"

#include "compiler/base/platform.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127 };

static bool open_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

/* A hook is given these for the repository that runs it. */
static bool enter_repository(const char *directory)
{
    static const char *const names[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR",
                                        "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
    return chdir(directory) == 0;
}

bool start_git(struct arena *arena, const char *directory, const char *const *words, bool is_quiet,
               struct git_process *process)
{
    struct {
        ARRAY_OF(char *);
    } command = {0};
    const char *git = find_on_path(arena, "git");
    int requests[2], answers[2];
    if (!git || !open_pipe(requests) || !open_pipe(answers))
        return false;
    ARRAY_PUSH(arena, &command, str_copy(arena, str_from(git)));
    for (; *words; words++)
        ARRAY_PUSH(arena, &command, str_copy(arena, str_from(*words)));
    ARRAY_PUSH(arena, &command, NULL);
    signal(SIGCHLD, SIG_DFL); /* if the caller left it ignored, the status would be lost */
    pid_t child = fork();
    if (child == 0) {
        dup2(requests[0], STDIN_FILENO);
        dup2(answers[1], STDOUT_FILENO);
        if (is_quiet)
            dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        if (!directory || enter_repository(directory))
            execv(git, command.items);
        _exit(EXIT_CANNOT_RUN);
    }
    close(requests[0]);
    close(answers[1]);
    *process = (struct git_process){fdopen(requests[1], "w"), fdopen(answers[0], "r"), child};
    return child > 0 && process->requests && process->answers;
}

bool tell_git(struct git_process *process, const char *line)
{
    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    bool was_told = dprintf(fileno(process->requests), "%s\n", line) > 0;
    signal(SIGPIPE, before);
    return was_told;
}

bool finish_git(struct git_process *process)
{
    int status = 0;
    fclose(process->requests);
    fclose(process->answers);
    return waitpid((pid_t)process->id, &status, 0) > 0 && status == 0;
}
