/* For seeded random trees and policies, `check --read` and `--write` say what a real launch can do
 * to the host's files. */
#include "tests/support/brokering.h"
#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUESTIONS = 120, LINKS = 7, NOBODY = 65534 };

#define COUNT(items) (sizeof(items) / sizeof *(items))
#define PICK(items) (items)[(size_t)random() % COUNT(items)]

/* All paths start in the case's directory. The caller is in `w`, and HOME is `h`. */
static const char *const directories[] = {"w",      "w/a", "w/a/b", "w/c", "w/c/.git",
                                          "w/.git", "o",   "o/d",   "h",   "v"};
static const char *const files[] = {"f", "k.key", ".env"};
static const char *const link_names[] = {"l", "m", "l.key"};
static const char *const missing[] = {"new", "new.key", "new/x",        ".git",
                                      "sub", "sub/new", "sub/deep/new", "hooks/new"};

static const char *const grant_paths[] = {".",
                                          ".",
                                          "a",
                                          "a/b",
                                          "c",
                                          "a/f",
                                          "f",
                                          "../o",
                                          "../o/d",
                                          "../o/f",
                                          "..",
                                          "~",
                                          "~/f",
                                          "{git}",
                                          "{repository}",
                                          "{env:PLACE}",
                                          "-l",
                                          "-a/l",
                                          "-../o/m",
                                          "-new",
                                          "-sub",
                                          "p.policy",
                                          "-{env:UNSET}",
                                          "a/b/../../c",
                                          "a/k.key"};
static const char *const carved_paths[] = {"a",
                                           "a/b",
                                           "c",
                                           "a/f",
                                           ".env",
                                           "../o/d",
                                           "~/k.key",
                                           "{env:PLACE}/f",
                                           "-{git}/hooks",
                                           "-new",
                                           "-sub/new",
                                           "-new/below",
                                           "-a/sub",
                                           "-l",
                                           "-a/m",
                                           "-**/*.key",
                                           "-**/.env",
                                           "-a/*",
                                           "-*/f",
                                           "-**/.git/hooks",
                                           "-**/new/x",
                                           "-../o/**",
                                           "-**/b",
                                           "-~/**/f"};
static const char *const settings[] = {"[fs]\ntmpfs = /tmp",
                                       "[fs]\ntmpfs = /tmp",
                                       "[fs]\ntmpfs = ../o",
                                       "[fs]\ntmpfs = a",
                                       "[fs]\nreadable = /",
                                       "[fs]\nreadable = /dev/shm",
                                       "[fs]\nread_write = /dev/shm",
                                       "[fs]\nhide = /etc/group",
                                       "[fs]\nbase = false",
                                       "[exec]\nscratch = false",
                                       "[receipt]\nlog = ../v/log",
                                       "[receipt]\nlog = a/log",
                                       "[exec]\nlock = ../o/lock",
                                       "[sandbox]\nnamespaces = never",
                                       "[sandbox]\nnamespaces = never",
                                       "[sandbox]\nhide_processes = true",
                                       "[sandbox]\nhide_processes = false",
                                       "[sandbox]\nwithout = carve_outs\nwithout = tmpfs",
                                       "[sandbox]\nwithout = carve_outs\nwithout = tmpfs"};

struct question {
    bool writes;
    const char *asked;      /* of `check` */
    const char *tried;      /* by the program, which may start elsewhere and knows no `~` */
    const char *on_host;    /* absolute */
    const char *real;       /* null if the path cannot be followed */
    const char *other_name; /* a hard link to its file, or else `real` */
    const char *start;      /* of the host's file, as `attempt` prints it */
    const char *verdict, *remedy, *verdict_on_other_name, *result;
};

static struct {
    const char *top, *policy, *shared_memory, *twin;
    const char *closed; /* the directory that has an odd mode, or null */
    bool has_workdir;
    struct question questions[QUESTIONS];
} now;

static struct {
    long refusals, yes, no;
} seen;

static bool one_in(long count)
{
    return random() % count == 0;
}

static const char *in_case(const char *path)
{
    return textf("%s/%s", now.top, path);
}

static const char *random_entry(void)
{
    const char *directory = PICK(directories);
    long kind = random() % 10;
    return kind < 2   ? directory
           : kind < 6 ? textf("%s/%s", directory, PICK(files))
           : kind < 8 ? textf("%s/%s", directory, PICK(missing))
                      : textf("%s/%s", directory, PICK(link_names));
}

static void make_links(void)
{
    for (int i = 0; i < LINKS; i++) {
        const char *directory = PICK(directories), *target = random_entry(), *up = "../";
        for (const char *slash = directory; (slash = strchr(slash + 1, '/'));)
            up = textf("../%s", up);
        const char *link = in_case(textf("%s/%s", directory, PICK(link_names)));
        target = one_in(3) ? in_case(target) : textf("%s%s", up, target);
        if (!is_present(link))
            assert_int_equal(symlink(target, link), 0);
    }
}

/* Git is not run, but a repository has to look like one. */
static void make_tree(void)
{
    for (size_t i = 0; i < COUNT(directories); i++) {
        put_file(in_case(textf("%s/marker", directories[i])), "");
        for (size_t j = 0; j < COUNT(files); j++)
            put_file(in_case(textf("%s/%s", directories[i], files[j])),
                     textf("file %zu %zu\n", i, j));
    }
    put_file(in_case("marker"), "");
    put_file(in_case("w/.git/HEAD"), "ref: refs/heads/main\n");
    put_file(in_case("w/.git/objects/marker"), "");
    put_file(in_case("w/.git/refs/marker"), "");
    put_file(in_case("w/p.policy"), now.policy);
    put_file(now.shared_memory, "the host's\n");
    make_links();
    const char *directory = PICK(directories);
    now.twin = in_case(one_in(3) ? "w/p.policy" : textf("%s/%s", directory, PICK(files)));
    if (one_in(3))
        assert_int_equal(link(now.twin, in_case("w/c/twin")), 0);
}

static uid_t callers_id(void)
{
    struct stat status;
    assert_int_equal(stat(fixture_root(), &status), 0);
    return status.st_uid;
}

static int give_to_caller(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return lchown(path, callers_id(), callers_id());
}

static void set_owners_and_modes(void)
{
    static const mode_t file_modes[] = {0, 0200, 0444, 0600, 0666},
                        directory_modes[] = {0, 0311, 0555, 0700, 0777};
    if (callers_id() != geteuid()) {
        assert_int_equal(nftw(now.top, give_to_caller, 16, FTW_PHYS), 0);
        assert_int_equal(give_to_caller(now.shared_memory, NULL, 0, NULL), 0);
    }
    for (long count = random() % 8; count > 0; count--) {
        const char *directory = PICK(directories), *file = PICK(files);
        chmod(in_case(textf("%s/%s", directory, file)), PICK(file_modes));
    }
    const char *directory = PICK(directories);
    mode_t mode = PICK(directory_modes);
    now.closed = one_in(2) && strcmp(directory, "w") != 0 ? in_case(directory) : NULL;
    if (now.closed)
        chmod(now.closed, mode);
}

/* With no listener, most of the optional ones refuse the launch. */
static const char *random_carved_path(void)
{
    const char *path = PICK(carved_paths);
    while (*path == '-' && !host_has_listener() && !one_in(8))
        path = PICK(carved_paths);
    return path;
}

static const char *random_policy(void)
{
    static const char *const granting[] = {"read_write", "read_write", "readable", "read_only"};
    const char *text = FREE_POLICY("attempt") "[receipt]\nto = none\n";
    now.has_workdir = one_in(8);
    if (now.has_workdir)
        text = textf("%s[exec]\nworkdir = %s\n", text, one_in(2) ? "../w" : "c");
    if (one_in(8) && callers_id() == 0)
        text = textf("%s[exec]\nuser = %d:%d\n", text, NOBODY, NOBODY);
    if (one_in(25))
        return text;
    text = textf("%s%s[fs]\n", one_in(8) ? "preset = workspace\n" : "", text);
    text = textf("%s%s", text, one_in(4) ? "" : "read_write = .\n");
    for (long count = random() % 5; count > 0; count--) {
        const char *key = PICK(granting);
        text = textf("%s%s = %s\n", text, key, PICK(grant_paths));
    }
    for (long count = random() % 4; count > 0; count--) {
        const char *key = one_in(2) ? "hide" : "read_only";
        text = textf("%s%s = %s\n", text, key, random_carved_path());
    }
    for (long count = random() % 3; count > 0; count--)
        text = textf("%s%s\n", text, PICK(settings));
    return text;
}

static const char *random_path(void)
{
    static const char *const own[] = {"w/p.policy", "w/p.policy.lock", "w/c/twin", "v/log",
                                      "o/lock"};
    static const char *const tails[] = {"/f",  "/k.key", "/../f", "/../a/f",
                                        "/..", "/.",     "/l",    "/m/f"};
    if (one_in(12))
        return PICK(own);
    const char *path = random_entry();
    if (one_in(3))
        return textf("%s%s", path, PICK(tails));
    return one_in(6) ? textf("%s/../%s", PICK(((const char *[]){"w", "o", "h", "v"})), path) : path;
}

static struct question question_about_tree(bool writes)
{
    const char *path = random_path(), *absolute = in_case(path);
    struct question question = {writes, absolute, absolute, .on_host = absolute};
    long spelling = random() % 10;
    if (strncmp(path, "w/", 2) == 0 && spelling < 5)
        question.asked = textf("%s%s", spelling ? "" : "/proc/self/cwd/", path + 2);
    else if (spelling == 5)
        question.asked = textf("/proc/self/root%s", absolute);
    if (now.has_workdir && strncmp(question.asked, "/proc/self/cwd", 14) == 0)
        question.asked = absolute;
    if (!now.has_workdir || *question.asked == '/')
        question.tried = question.asked;
    if (strncmp(path, "h/", 2) == 0 && spelling < 5)
        question.asked = textf("~%s", path + 1);
    return question;
}

/* Nothing of the system's is written. */
static struct question random_question(bool writes)
{
    const char *const readable[] = {
        "/etc/passwd",    "/etc/group", "/etc/hosts",        "/etc/../etc/passwd",
        "/bin/sh",        "/dev/zero",  "/proc/self/limits", textf("/proc/%d/cmdline", getpid()),
        now.shared_memory};
    if (!one_in(12))
        return question_about_tree(writes);
    const char *path =
        writes ? textf("%s%s", now.shared_memory, one_in(2) ? "" : "-new") : PICK(readable);
    return (struct question){writes, path, path, .on_host = path};
}

/* Returns null for a file that is not there. */
static const char *start_of(const char *path)
{
    unsigned char bytes[12];
    const char *hex = "";
    int file = open(path, O_RDONLY);
    ssize_t count = file < 0 ? 0 : read(file, bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; i++)
        hex = textf("%s%02x", hex, bytes[i]);
    return file < 0 || close(file) != 0 ? NULL : hex;
}

/* As realpath, but what is missing is kept. */
static const char *resolved(const char *path)
{
    char target[PATH_MAX] = "";
    if (realpath(path, target))
        return textf("%s", target);
    const char *name = strrchr(path, '/') + 1;
    const char *parent =
        errno == ENOENT ? resolved(textf("%.*s", (int)(name - 1 - path), path)) : NULL;
    if (!parent || strcmp(name, "..") == 0 || strcmp(name, ".") == 0)
        return NULL;
    path = textf("%s/%s", parent, name);
    memset(target, 0, sizeof target);
    if (readlink(path, target, sizeof target - 1) < 0)
        return path;
    return resolved(*target == '/' ? target : textf("%s/%s", parent, target));
}

static bool is_beneath(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/';
}

/* A missing file cannot be read, and no name can be made as both a file and a directory. */
static bool can_be_tried(const struct question *question)
{
    struct stat status;
    if (stat(question->on_host, &status) == 0 || errno != ENOENT)
        return true;
    for (const struct question *other = now.questions; question->real && other < question; other++)
        if (other->real && !is_present(other->real) &&
            (is_beneath(other->real, question->real) || is_beneath(question->real, other->real)))
            return false;
    return question->writes && question->real;
}

static const char *other_name_of(const char *real)
{
    const char *twin = in_case("w/c/twin");
    if (!real || !is_present(twin))
        return real ? real : "/";
    return strcmp(real, twin) == 0 ? now.twin : strcmp(real, now.twin) == 0 ? twin : real;
}

static void choose_questions(void)
{
    for (size_t i = 0; i < QUESTIONS; i++) {
        struct question *question = &now.questions[i];
        do {
            *question = random_question(i >= QUESTIONS / 2);
            question->real = resolved(question->on_host);
        } while (!can_be_tried(question));
        question->other_name = other_name_of(question->real);
        question->start = question->writes ? NULL : start_of(question->on_host);
    }
}

static struct ran ask(const char *command, const char *words)
{
    return sh("cd %s/w && HOME=%s/h PLACE=%s/v exec postern %s -p p.policy %s", now.top, now.top,
              now.top, command, words);
}

static const char *as_flag(bool writes, const char *path)
{
    return textf("--%s=%s", writes ? "write" : "read", shell_word(path));
}

static bool is_yes(const char *line)
{
    return strncmp(line, "yes", 3) == 0;
}

static _Noreturn void disagree(const struct question *question, const char *how)
{
    fail_test(
        "%s\n%s\nthe program: %s\n\nin %s\n%s\n%s", how, question->verdict, question->result,
        now.top, now.policy,
        sh("cd %s; find . \\( -type l -o ! -perm 644 ! -perm 755 -o -type f -links 2 \\) -printf '%%M %%p %%l\\n'",
           now.top)
            .out);
}

static const char *take_verdict(char **lines, const char **remedy)
{
    const char *verdict = strsep(lines, "\n");
    assert_non_null(*lines);
    *remedy = **lines == ' ' ? strstr(strsep(lines, "\n"), "[fs] ") : NULL;
    return verdict;
}

/* Returns whether the policy is valid. */
static bool ask_check(void)
{
    const char *words = "", *remedy;
    for (const struct question *each = now.questions; each < now.questions + QUESTIONS; each++)
        words = textf("%s %s %s", words, as_flag(each->writes, each->asked),
                      as_flag(each->writes, each->other_name));
    struct ran ran = ask("check", words);
    char *lines = textf("%s", ran.out);
    if (ran.status == 2)
        return false;
    assert_exit(ran, !is_yes(lines) || strstr(lines, "\nno: ") ? 4 : 0);
    for (struct question *each = now.questions; each < now.questions + QUESTIONS; each++) {
        each->verdict = take_verdict(&lines, &each->remedy);
        each->verdict_on_other_name = take_verdict(&lines, &remedy);
    }
    return true;
}

/* With the line that it offers, the policy is no longer what stands in the way. */
static void try_a_remedy(void)
{
    const struct question *question = &PICK(now.questions);
    if (!question->remedy)
        return;
    if (!question->real)
        disagree(question, "check offers a line for a path that leads nowhere:");
    struct ran ran =
        ask("check", textf("--set fs.%s %s", shell_word(question->remedy + strlen("[fs] ")),
                           as_flag(question->writes, question->real)));
    if (strstr(ran.out, "no line grants") || strstr(ran.out, "only for reading") || !*ran.out)
        fail_test("%s\n%s does not help: %s%s\n%s", question->verdict, question->remedy, ran.out,
                  ran.err, now.policy);
}

/* Returns whether the program started. */
static bool launch(void)
{
    const char *words = "--";
    for (size_t i = 0; i < QUESTIONS; i++)
        words = textf("%s %c%s", words, now.questions[i].writes ? 'w' : 'r',
                      shell_word(now.questions[i].tried));
    struct ran ran = ask("run", words);
    char *lines = textf("%s", ran.out);
    if (*ran.out && count_in(ran.out, "\n") != QUESTIONS)
        fail_test("the program did not finish: %s\n%s\n%s", ran.err, now.top, now.policy);
    for (size_t i = 0; i < QUESTIONS; i++)
        now.questions[i].result = *ran.out ? strsep(&lines, "\n") : ran.err;
    return *ran.out;
}

static bool was_done(const struct question *question)
{
    struct stat status;
    if (!is_yes(question->result))
        return false;
    if (!question->writes)
        return question->start && strcmp(question->result + 4, question->start) == 0;
    const char *path = question->on_host;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        path = textf("%s/made-by-step", path);
    return access(path, R_OK) == 0 &&
           strstr(get_file(path), textf("# step %td\n", question - now.questions));
}

/* Where the routes differ `check` says no, and docs/commands.md lists these cases. */
static bool is_rightly_strict(const struct question *question)
{
    const char *verdict = question->verdict, *policy = now.policy;
    bool has_own_root = !host_has_landlock(1) || !host_has_listener();
    if (question->real && strcmp(question->other_name, question->real) != 0 &&
        is_yes(question->verdict_on_other_name))
        return true;
    if (strstr(verdict, "is on the way"))
        return question->real &&
               is_yes(ask("check", as_flag(question->writes, question->real)).out);
    if (strstr(verdict, "is a hard link to"))
        return strcmp(get_file(in_case("w/p.policy")), policy) == 0;
    if (strstr(verdict, "Permission denied"))
        return (has_own_root || strstr(policy, "tmpfs =")) && now.closed &&
               (!question->real || is_beneath(question->real, now.closed) ||
                is_beneath(question->on_host, now.closed));
    if (question->writes)
        return false;
    if (strstr(verdict, "private files"))
        return strstr(policy, "without = tmpfs");
    if (question->on_host == now.shared_memory)
        return strstr(policy, "readable = /\n");
    return has_own_root && strcmp(question->asked, "/proc/self/limits") == 0;
}

static void compare(const struct question *question)
{
    bool could = was_done(question);
    if (is_yes(question->verdict) && !could)
        disagree(question, "check allows what the run could not do:");
    if (!is_yes(question->verdict) && could && !is_rightly_strict(question))
        disagree(question, "check denies what the run could do:");
    seen.yes += could;
    seen.no += !could;
}

static void try_case(long seed)
{
    srandom((unsigned)seed);
    now.top = in_test(textf("seed-%ld", seed));
    now.shared_memory = textf("/dev/shm/%s", strrchr(fixture_root(), '/') + 1);
    now.policy = random_policy();
    make_tree();
    set_owners_and_modes();
    choose_questions();
    if (ask_check()) {
        try_a_remedy();
        bool has_started = launch();
        sh_ok("chmod -R u+rwX %s", now.top);
        seen.refusals += !has_started;
        for (size_t i = 0; i < QUESTIONS; i++) {
            compare(&now.questions[i]);
            if (has_started == !!strstr(now.questions[i].verdict, "launch from here is refused"))
                disagree(&now.questions[i], "they differ on whether it starts:");
        }
    }
    sh_ok("chmod -R u+rwX %1$s; rm -rf %1$s %2$s %2$s-new", now.top, now.shared_memory);
}

/* Each host and user has other seeds. */
static void try_cases(void)
{
    long count = test_size("CASES", is_pass(LATER_PASSES) ? 3 : 8);
    long first = test_size("SEED", 1 + 100 * current_test()->host + (callers_id() ? 1000 : 0));
    memset(&seen, 0, sizeof seen);
    for (long seed = first; seed < first + count; seed++)
        try_case(seed);
    print_message("%ld cases, of which %ld were refused; %ld steps succeeded, and %ld failed\n",
                  count, seen.refusals, seen.yes, seen.no);
    assert_true(count < 8 || (seen.yes > count * 10 && seen.no > count * 10));
}

static void check_agrees_with_a_launch(void)
{
    if (current_test()->is_repeat && current_test()->host != HOST_DOCKER)
        skip_in(LATER_PASSES);
    need_confinement();
    as_each_user(try_cases);
}

TESTS(TEST_ON_EVERY_HOST(check_agrees_with_a_launch))
