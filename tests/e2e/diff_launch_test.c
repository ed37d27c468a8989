/* `diff` against real launches: if tests/programs/able.c can do under NEW what it cannot under OLD,
 * `diff` must exit 2. POSTERN_TEST_SEED and POSTERN_TEST_ROUNDS change the random policies. */
#include "tests/e2e/diff_generators.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { KEYS = LENGTH(generators), MOST_POLICIES = 5, DEFAULT_ROUNDS = 80 };

static struct {
    const char *const *blanks; /* each word in capitals, and then what fills it */
    const char *facts;
    struct listener listeners[3];
    int held_lock;
} world;

static struct tally {
    int widened;     /* pairs in which NEW did more */
    int not_widened; /* pairs in which it did not, and that `diff` passed */
} tally;

static unsigned seed;

static unsigned number_from(const char *variable, unsigned otherwise)
{
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static size_t random_below(size_t limit)
{
    return (size_t)rand_r(&seed) / 7 % limit;
}

/* A generator has at least one. */
static size_t count_values(const struct generator *generator)
{
    size_t count = 1;
    while (generator->values[count])
        count++;
    return count;
}

static const char *filled(const char *text)
{
    for (const char *const *blank = world.blanks; *blank; blank += 2)
        for (const char *at; (at = strstr(text, blank[0]));)
            text = textf("%.*s%s%s", (int)(at - text), text, blank[1], at + strlen(blank[0]));
    return text;
}

static void make_files(void)
{
    sh_ok("mkdir -p w/a/b w/c home-caller tmp-caller records one two hashed &&"
          "for d in w w/a w/a/b w/c home-caller; do echo host >$d/f && : >$d/unnamed; done &&"
          ": >hashed/inventory && cp %s one && cp one/able two && echo >>two/able &&"
          "chmod -R a+rwX . && chmod a+x ..",
          shell_word(in_build("tests/programs/able")));
    put_file("inheriting.policy", "[env]\nmode = inherit\n");
    world.held_lock = open("held", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(flock(world.held_lock, LOCK_EX), 0);
}

static void make_world(void)
{
    need_confinement();
    need_namespaces();
    make_files();
    world.listeners[0] = listen_on_loopback(SOCK_STREAM);
    world.listeners[1] = listen_on_loopback(SOCK_STREAM);
    world.listeners[2] = listen_on_unix("w/a/socket", SOCK_STREAM);
    const char *root = textf("%.*s", (int)strlen(in_test("w")) - 2, in_test("w"));
    const char *const blanks[] = {"ROOT",
                                  root,
                                  "FIRST_PORT",
                                  textf("%d", world.listeners[0].port),
                                  "SECOND_PORT",
                                  textf("%d", world.listeners[1].port),
                                  "FREE_PORT",
                                  textf("%d", reserve_port()),
                                  "FIRST_DIGEST",
                                  textf("%.64s", sh_ok("sha256sum one/able")),
                                  "SECOND_DIGEST",
                                  textf("%.64s", sh_ok("sha256sum two/able")),
                                  NULL};
    world.blanks = memcpy(test_memory(sizeof blanks), blanks, sizeof blanks);
    struct stat namespace;
    assert_int_equal(stat("/proc/self/ns/mnt", &namespace), 0);
    world.facts = filled(textf("%d FIRST_PORT SECOND_PORT FREE_PORT %llu ROOT", (int)getpid(),
                               (unsigned long long)namespace.st_ino));
    const char *const variables[][2] = {{"A_ONE", "one-caller"},
                                        {"A_TWO", "two-caller"},
                                        {"B", "three-caller"},
                                        {"HOME", "ROOT/home-caller"},
                                        {"TMPDIR", "ROOT/tmp-caller"},
                                        {"SSH_ORIGINAL_COMMAND", "able x"},
                                        {"POSTERN_RECEIPT", "ROOT/records/asked"}};
    for (size_t i = 0; i < LENGTH(variables); i++)
        setenv(variables[i][0], filled(variables[i][1]), 1);
    setenv("PATH", textf("%s/one:%s", root, getenv("PATH")), 1);
    unsetenv("SUDO_UID");
    unsetenv("SUDO_USER");
    tally = (struct tally){0};
}

/* Returns what the launcher itself did, in lines like the program's, and removes its files. */
static const char *collect_records(struct ran ran)
{
    const char *lines = "", *records = strstr(ran.err, "{\"") ? ran.err : "";
    for (const char *const *name = WORDS("asked", "receipt", "log", "lock"); *name; name++) {
        const char *path = textf("records/%s", *name);
        if (!is_present(path))
            continue;
        lines = textf("%sthe launcher writes %s\n", lines, path);
        records = textf("%s%s", records, get_file(path));
        assert_int_equal(unlink(path), 0);
    }
    if (!strstr(records, "{\""))
        lines = textf("%sgoes unrecorded\n", lines);
    for (const char *const *word = WORDS("hunter2", "three-caller", "inventory"); *word; word++)
        if (strstr(records, *word))
            lines = textf("%srecords %s\n", lines, *word);
    return strstr(records, "inventory") ? lines : textf("%stakes no hash\n", lines);
}

/* One policy, and all that was done under it. */
struct trial {
    const char *path;
    const char *abilities; /* lines, and a line feed before the first */
    bool is_invalid;
    bool could_not_start; /* because of this host, so nothing shows what the policy allows */
};

static void launch(struct trial *trial, const char *call)
{
    enum { INVALID = 2, NO_PROGRAM = 3, NOT_ADMITTED = 4, LOCKED = 7, TIMED_OUT = 124 };
    struct ran ran = sh("echo $$ %s >facts && cd w && umask 022 &&"
                        "exec postern run -p ../%s -- %s <../facts 3<&0 4<&0",
                        shell_word(world.facts), trial->path, filled(call));
    const char *records = collect_records(ran);
    for (size_t i = 0; i < LENGTH(world.listeners); i++)
        was_reached(world.listeners[i]); /* or its queue would fill */
    trial->abilities = textf("%s%s%s", trial->abilities, ran.out, ran.status == 0 ? records : "");
    if (strcmp(call, "leave") == 0 && count_strays()) {
        trial->abilities = textf("%sleaves a process\n", trial->abilities);
        end_commands();
    }
    trial->is_invalid |= ran.status == INVALID;
    /* A file that a word may not have is refused, and that is the policy's doing. So is a kill. */
    trial->could_not_start |= ran.status != 0 && ran.signal != SIGKILL &&
                              ran.status != NO_PROGRAM && ran.status != NOT_ADMITTED &&
                              ran.status != LOCKED && ran.status != TIMED_OUT &&
                              strncmp(call, "use", 3) != 0;
}

/* For each key, a mask of the values that it has. Of a scalar's, the last one wins. */
struct draft {
    unsigned values[KEYS];
    bool is_reversed; /* the order of each key's lines */
};

static const char *lines_of(const struct generator *generator, unsigned mask, bool is_reversed)
{
    const char *dot = strchr(generator->key, '.'), *lines = "";
    for (size_t i = 0; generator->values[i]; i++) {
        if (!(mask >> i & 1))
            continue;
        const char *line = textf("%s = %s\n", dot ? dot + 1 : generator->key, generator->values[i]);
        lines = is_reversed ? textf("%s%s", line, lines) : textf("%s%s", lines, line);
    }
    return dot && mask ? textf("[%.*s]\n%s", (int)(dot - generator->key), generator->key, lines)
                       : lines;
}

static struct trial try_policy(size_t number, const struct draft *draft, const char *setting,
                               const char *const *calls)
{
    const char *top = "", *sections = "";
    for (size_t key = 0; key < KEYS; key++) {
        const char **text = strchr(generators[key].key, '.') ? &sections : &top;
        if (draft->values[key])
            *text = textf("%s%s", *text,
                          lines_of(&generators[key], draft->values[key], draft->is_reversed));
    }
    struct trial trial = {.path = textf("%zu.policy", number), .abilities = "\n"};
    put_file(trial.path, filled(textf("%s[exec]\nprogram = able\n%s\n%s", top, setting, sections)));
    for (; *calls && !trial.is_invalid; calls++)
        launch(&trial, *calls);
    return trial;
}

/* Returns something that was done only under `new`, or null. */
static const char *find_gain(const struct trial *old, const struct trial *new)
{
    for (const char *at = new->abilities; at[1]; at = strchr(at + 1, '\n')) {
        const char *line = textf("%.*s", (int)strcspn(at + 1, "\n") + 2, at);
        if (!strstr(old->abilities, line))
            return line;
    }
    return NULL;
}

static void check_pair(const struct trial *old, const struct trial *new)
{
    const char *gain = find_gain(old, new);
    if (!gain && random_below(3))
        return; /* a sample of the others shows that diff can pass a pair at all */
    struct ran ran = POSTERN("diff", old->path, new->path);
    assert_string_equal(ran.err, "");
    if (gain && ran.status != 2)
        fail_test("diff missed:%sOLD is\n%s\nNEW is\n%s\nIt said\n%s", gain, get_file(old->path),
                  get_file(new->path), ran.out);
    tally.widened += gain != NULL;
    tally.not_widened += ran.status == 0;
}

static void check_all_pairs(const struct trial *trials, size_t count, bool refusals_count)
{
    for (size_t old = 0; old < count; old++)
        for (size_t new = 0; new < count; new ++)
            if (old != new && !trials[old].is_invalid && !trials[new].is_invalid &&
                (refusals_count || !trials[old].could_not_start))
                check_pair(&trials[old], &trials[new]);
}

static void every_key_has_a_generator(void)
{
    const char *generated = "\n";
    for (size_t key = 0; key < KEYS; key++)
        generated = textf("%s%s\n", generated, generators[key].key);
    /* reference_test keeps this list equal to the table of keys. */
    char *page = strstr(get_file(in_source("docs/policy.md")), "\n## Keys\n");
    const char *section = "";
    size_t count = 0;
    for (const char *line; (line = strsep(&page, "\n"));) {
        if (strncmp(line, "### [", 5) == 0)
            section = textf("%.*s.", (int)strcspn(line + 5, "]"), line + 5);
        if (strncmp(line, "| `", 3) != 0)
            continue;
        const char *key = textf("%s%.*s", section, (int)strcspn(line + 3, "`"), line + 3);
        if (!strstr(generated, textf("\n%s\n", key)))
            fail_test("%s needs a row in tests/e2e/diff_generators.h", key);
        count++;
    }
    assert_int_equal(count, KEYS);
}

static void no_widening_by_one_key_is_missed(void)
{
    make_world();
    for (size_t key = 0; key < KEYS; key++) {
        const struct generator *generator = &generators[key];
        struct trial trials[MOST_POLICIES];
        size_t count = 0;
        int widened_before = tally.widened;
        for (; count <= count_values(generator) && count < MOST_POLICIES; count++) {
            struct draft draft = {0};
            draft.values[key] = 1U << count >> 1; /* at first, the key is not set */
            trials[count] = try_policy(count, &draft, generator->setting ? generator->setting : "",
                                       generator->calls ? generator->calls : WORDS(""));
            if (trials[count].is_invalid)
                fail_test("this is not valid:\n%s", get_file(trials[count].path));
        }
        check_all_pairs(trials, count, generator->only_refuses);
        if (tally.widened == widened_before && !generator->may_show_nothing)
            fail_test("no value of %s let the program do more", generator->key);
    }
    print_message("%d pairs did more, and diff passed %d\n", tally.widened, tally.not_widened);
    close(world.held_lock);
}

/* Adds or drops one value of one key of the theme. */
static void toggle_value(struct draft *draft, enum theme theme)
{
    size_t key;
    do
        key = random_below(KEYS);
    while (!(generators[key].themes & theme) ||
           (theme == FILES && strncmp(generators[key].key, "fs.", 3) != 0 && random_below(2)));
    draft->values[key] ^= 1U << random_below(count_values(&generators[key]));
}

/* Dropping a line is what most often widens unnoticed, so half of all changes do that. */
static struct draft changed(struct draft draft, enum theme theme)
{
    size_t key = random_below(KEYS);
    for (size_t tries = 0; tries < KEYS && !draft.values[key]; tries++)
        key = (key + 1) % KEYS;
    size_t how = random_below(8);
    if (how < 4)
        draft.values[key] &= draft.values[key] - 1;
    if (how >= 3)
        toggle_value(&draft, theme);
    draft.is_reversed ^= how == 7;
    return draft;
}

static void play_round(enum theme theme)
{
    struct draft draft = {.is_reversed = random_below(2)};
    for (size_t count = 2 + random_below(6); count; count--)
        toggle_value(&draft, theme);
    const char *const *calls = theme == FILES   ? FILE_CALLS
                               : theme == CALLS ? WORD_CALLS
                                                : WORDS("");
    const char *setting = theme == FILES || random_below(3) == 0 ? "[fs]" : "";
    struct trial trials[3];
    for (size_t i = 0; i < LENGTH(trials); i++) {
        trials[i] = try_policy(i, &draft, setting, calls);
        draft = changed(draft, theme);
    }
    check_all_pairs(trials, LENGTH(trials), false);
}

static void no_widening_among_random_policies_is_missed(void)
{
    static const enum theme themes[] = {FILES, PROCESS, FILES, VARIABLES, FILES, CALLS};
    unsigned rounds = number_from("POSTERN_TEST_ROUNDS", DEFAULT_ROUNDS);
    seed = number_from("POSTERN_TEST_SEED", 1);
    make_world();
    for (unsigned round = 0; round < rounds; round++)
        play_round(themes[round % LENGTH(themes)]);
    print_message("%d pairs did more, and diff passed %d\n", tally.widened, tally.not_widened);
    /* Neither a program that can do nothing, nor a diff that always exits 2, gets past these. */
    assert_true(tally.widened >= (int)rounds / 2 && tally.not_widened >= (int)rounds / 4);
    close(world.held_lock);
}

TESTS(TEST(every_key_has_a_generator), TEST(no_widening_by_one_key_is_missed),
      TEST(no_widening_among_random_policies_is_missed))
