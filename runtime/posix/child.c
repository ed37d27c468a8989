/* Starting the program: the steps that every POSIX platform shares. */
#include "runtime/posix/posix.h"
#include "sys.h"

void enter_workdir(const struct run *run)
{
    const struct anchors *anchors = &run->plan->anchors;
    /* A rehearsal has made no scratch directory. */
    if (anchors->workdir && !(run->is_rehearsal && is_in_scratch(anchors, anchors->workdir)))
        must_on(SYS(chdir, anchors->workdir), "enter", anchors->workdir);
    if (run->plan->call->start)
        must_on(SYS(chdir, run->plan->call->start), "enter", run->plan->call->start);
}

struct strings program_words(const struct plan *plan)
{
    struct strings words = {0};
    strings_add(&words, plan->program.path);
    strings_add_all(&words, &plan->admission.arguments);
    return words;
}

/* The outcome is set first, so that a launcher which is killed never denies that the program ran.
 */
_Noreturn void exec_program(const struct run *run, const struct strings *words)
{
    if (run->is_rehearsal)
        os_exit(0, 0);
    run->result->outcome = OUTCOME_EXITED;
    const struct noexec_part *noexec = run->plan->order->parts.noexec;
    const char *const *environment = run->plan->environment.items;
    int64_t error = noexec ? noexec->execute(words->items, environment)
                           : SYS(execve, words->items[0], (char *const *)words->items,
                                 (char *const *)environment);
    run->result->outcome = OUTCOME_FAILED;
    fail(FAIL_START, "cannot run '%s': %s", words->items[0],
         error == -ENOENT ? "it or its interpreter is missing" : os_error_text(error));
}

void warn_of_lost_privilege(const struct plan *plan)
{
    struct stat file = {0};
    SYS(fstatat, AT_FDCWD, plan->program.path, &file, 0);
    if ((file.st_mode & S_ISUID &&
         file.st_uid != (plan->user.differs ? plan->user.uid : SYS0(getuid))) ||
        (file.st_mode & S_ISGID &&
         file.st_gid != (plan->user.differs ? plan->user.gid : SYS0(getgid))))
        say("'%s' is set-uid or set-gid but will gain no privileges; that needs a gate with "
            "net.mode = allow, no noexec and no limits.processes",
            plan->program.path);
}

/* The launcher's own descriptors close on exec, so naming one gains nothing. */
static void keep_if_inherited(struct text *kept, int64_t descriptor)
{
    uint32_t number = (uint32_t)descriptor;
    if (descriptor > 2 && descriptor <= INT32_MAX && SYS(fcntl, (int)descriptor, F_GETFD) == 0)
        text_append(kept, (const char *)&number, sizeof number);
}

/* GNU make names its pipe as --jobserver-auth=R,W, and before 4.2 as --jobserver-fds=R,W. */
static void keep_jobserver(struct text *kept, const char *flags)
{
    for (; flags && *flags; flags++) {
        const char *cursor = after_prefix(flags, "--jobserver-");
        cursor = cursor ? strchr(cursor, '=') : NULL;
        while (cursor && (*cursor == '=' || *cursor == ',')) {
            cursor++;
            keep_if_inherited(kept, read_decimal(&cursor));
        }
    }
}

struct numbers kept_descriptors(const struct plan *plan)
{
    struct text kept = {0};
    for (uint32_t i = 0; i < plan->order->keep_fd.count; i++)
        keep_if_inherited(&kept, plan->order->keep_fd.items[i]);
    for (size_t i = 0; i < plan->admission.arguments.count; i++) {
        for (const char *rest = plan->admission.arguments.items[i]; (rest = strchr(rest, '/'));
             rest++)
            keep_if_inherited(&kept, named_descriptor(rest)); /* also after if= or @ */
    }
    keep_jobserver(&kept, find_variable(plan->environment.items, "MAKEFLAGS"));
    return (struct numbers){(const void *)kept.bytes, (uint32_t)(kept.length / sizeof(uint32_t))};
}
