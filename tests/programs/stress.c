/* stress COUNT PID LAUNCHER... makes COUNT launches, 16 at a time, and signals half of them at a
 * random moment. Now and then it runs ./rotate. Each launcher must run break_out, which is given
 * PID. Prints the number of receipts, or what went wrong. */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 16, HANG_SECONDS = 50, LONGEST_US = 40000, ROTATING_ODDS = 100 };

static char receipt_path[32];
static const char *outsider;

/* Short times come up as often as long ones. */
static unsigned random_microseconds(void)
{
    return (unsigned)(random() % (LONGEST_US >> random() % 8));
}

static pid_t start(const char *launcher, int output)
{
    char lifetime[16];
    (void)snprintf(lifetime, sizeof lifetime, "%u", random_microseconds());
    /* A child that is still there at the end costs a quarter of a second. */
    const char *child = random() % 50 == 0 ? "60000000" : random() % 4 ? NULL : lifetime;
    pid_t pid = fork();
    if (pid == 0) {
        dup2(output, 1);
        dup2(output, 2);
        _exit(execl(launcher, launcher, outsider, lifetime, child, NULL));
    }
    if (pid < 0)
        abort();
    return pid;
}

static const char *expected_in_receipt(int status)
{
    static char text[64];
    if (WIFSIGNALED(status))
        (void)snprintf(text, sizeof text, "\"signal\":%d,", WTERMSIG(status));
    else
        (void)snprintf(text, sizeof text, "%s", status ? "\"timed_out\"" : "\"exit_code\":0,");
    return text;
}

static void read_and_close(int file, char *text, size_t size)
{
    ssize_t length = read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    close(file);
}

/* Whether the program's output belies the receipt. */
static bool has_misbehaved(const char *output, const char *receipt, int status)
{
    const char *enforced = strstr(receipt, "\"enforced\"");
    char guarantee[32];
    for (const char *line = output; enforced && (line = strstr(line, "broke ")); line++)
        if (sscanf(line, "broke %31s", guarantee) == 1 && strstr(enforced, guarantee))
            return true;
    return strstr(output, "wrong") ||
           (status == 0 && (strstr(output, "failed to") || !strstr(output, "finished")));
}

static void rotate_log(void)
{
    int status = 1;
    pid_t pid = fork();
    if (pid == 0)
        _exit(execl("./rotate", "rotate", NULL));
    if (waitpid(pid, &status, 0) < 0 || status != 0)
        _exit(1);
}

/* Returns whether the launch left a receipt; a signal may end a launcher before it does anything.
 */
static bool launch_once(const char *launcher)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1};
    int ends[2], status = 0, sent = 0;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        abort();
    unlink(receipt_path);
    alarm(HANG_SECONDS);
    pid_t pid = start(launcher, ends[1]);
    close(ends[1]);
    if (random() % 2) {
        usleep(random_microseconds());
        kill(pid, sent = signals[random() % 4]);
    }
    waitpid(pid, &status, 0);
    char output[4096], receipt[4096];
    read_and_close(ends[0], output, sizeof output);
    read_and_close(open(receipt_path, O_RDONLY), receipt, sizeof receipt);
    bool is_by_ours = WIFSIGNALED(status) && WTERMSIG(status) == sent;
    if (!*receipt && !*output && is_by_ours)
        return false;
    bool is_plausible =
        is_by_ours || status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == 124);
    if (is_plausible && strstr(receipt, expected_in_receipt(status)) &&
        !has_misbehaved(output, receipt, status))
        return true;
    dprintf(2, "%s: sent signal %d, got status %#x\n%s%s\n", launcher, sent, status, output,
            receipt);
    _exit(1);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 1;
    outsider = argv[2];
    long count = strtol(argv[1], NULL, 10);
    _Atomic long *receipts =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int worker = 0; worker < WORKERS; worker++) {
        if (fork() != 0)
            continue;
        srandom((unsigned)worker + 1);
        (void)snprintf(receipt_path, sizeof receipt_path, "receipts/%d", worker);
        setenv("POSTERN_RECEIPT", receipt_path, 1);
        for (long launch = worker; launch < count; launch += WORKERS) {
            *receipts += launch_once(argv[3 + random() % (argc - 3)]);
            if (random() % ROTATING_ODDS == 0)
                rotate_log();
        }
        return 0;
    }
    int failures = 0;
    for (int status; wait(&status) > 0; failures += status != 0)
        if (WIFSIGNALED(status))
            dprintf(2, "a launch hung\n");
    printf("%ld\n", (long)*receipts);
    return failures;
}
