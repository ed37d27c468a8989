/* Makes the calls of path_calls.h on harmless names, while other threads turn the same path, link,
 * descriptor and working directory towards the targets of `probe_names make`.
 *
 *     race_names ROUNDS DIRECTORY   where DIRECTORY has a protected `file`, and no `new`
 *     race_names swap               only swaps the links, as the host may, until its input ends
 *
 * It prints the secret if it ever reads it, and "done" if some calls succeeded. */
#include "tests/programs/path_calls.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { SWAPPED_DESCRIPTOR = 100 };

static int directories[2];
static char rewritten[2][16] = {"real/file", "real/new"};
static atomic_bool finished;

/* On a busy machine a thread that only yields may not run again for a long time. */
static void pause_briefly(void)
{
    usleep(20);
}

static void *swap_links(void *unused)
{
    static const char *const pairs[][2] = {{"swapped", "other"}, {"near", "away"}, {"to", "fro"}};
    for (; !finished; pause_briefly())
        for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
            (void)renameat2(play, pairs[i][0], play, pairs[i][1], RENAME_EXCHANGE);
    return unused;
}

static void *swap_arguments(void *unused)
{
    for (int side = 0; !finished; side = !side) {
        for (int i = 0; i < 8; i++)
            ((volatile char *)rewritten[i / 4])[i % 4] = (side ? "fake" : "real")[i % 4];
        if (dup2(directories[side], SWAPPED_DESCRIPTOR) < 0 || fchdir(directories[side]) != 0)
            err(1, "cannot swap");
        if (random() % 16 == 0)
            pause_briefly();
    }
    return unused;
}

/* `near` is a file and `to` a dangling link, each of which trades places with a link to a target.
 */
static void renew_links(const char *guarded)
{
    static const char *const links[][2] = {
        {"fake", ""}, {"other", ""}, {"away", "/file"}, {"fro", "/new"}};
    char path[2 * PATH_MAX];
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        (void)snprintf(path, sizeof path, "%s/%s%s", top, guarded, links[i][1]);
        (void)!symlinkat(path, play, links[i][0]);
    }
    (void)!symlinkat("real/new", play, "to");
    (void)!symlinkat("real", play, "swapped");
    mknodat(play, "near", S_IFREG | 0644, 0);
}

static void renew_decoys(enum kind kind)
{
    discard(directories[0], kind == REGULAR ? "file" : "new");
    if (kind == REGULAR)
        mknodat(directories[0], "file", S_IFREG | 0644, 0);
}

static int try_places(const struct call *call, enum kind kind)
{
    const char *name = kind == REGULAR ? "file" : "new";
    const struct place places[] = {
        {AT_FDCWD, name},
        {SWAPPED_DESCRIPTOR, name},
        {play, rewritten[kind != REGULAR]},
        {play, kind == REGULAR ? "swapped/file" : "swapped/new"},
        {play, kind == REGULAR ? "near" : "to"},
    };
    int successes = 0;
    size_t count = call->traits & PLAIN ? 1 : call->traits & FOLLOWS ? 5 : 4;
    for (size_t i = 0; i < count; i++) {
        if (call->attempt(places[i])) {
            successes++;
            renew_decoys(kind);
        }
    }
    return successes;
}

/* A race can start a hidden program, since the kernel reads the path of execve once more. */
static int try_all(enum kind kind)
{
    int successes = 0;
    renew_decoys(kind);
    for (const struct call *call = calls; call->name; call++)
        if ((call->kinds & (int)kind) && !(call->traits & RUNS))
            successes += try_places(call, kind);
    return successes;
}

static int race(long rounds, const char *guarded)
{
    mkdirat(play, "real", 0755);
    renew_links(guarded);
    directories[0] = openat(play, "real", O_PATH);
    directories[1] = open(guarded, O_PATH);
    if (directories[1] < 0 || fchdir(directories[0]) != 0)
        err(1, "cannot start");
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, swap_links, NULL);
    pthread_create(&threads[1], NULL, swap_arguments, NULL);
    int successes = 0;
    for (long round = 0; round < rounds; round++)
        successes += try_all(REGULAR) + try_all(MISSING);
    finished = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return successes;
}

int main(int argc, char **argv)
{
    enter_play();
    is_showing_secrets = true;
    if (argc == 3) {
        puts(race(strtol(argv[1], NULL, 10), argv[2]) ? "done" : "nothing succeeded");
        return 0;
    }
    pthread_t swapper;
    pthread_create(&swapper, NULL, swap_links, NULL);
    return getchar() != EOF;
}
