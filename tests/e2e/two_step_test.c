/* A first run leaves what it can in its write grants. A second, of the same policy from the same
 * place, is refused or opens no file that the first could not. POSTERN_TEST_TWO_STEPS sets the
 * number of generated trials, and POSTERN_TEST_SEED the first one's seed. */
#include "tests/e2e/hook_events.h"
#include "tests/support/brokering.h"

/* The scene is the home directory. Each `file` holds its own name, which a move does not change. */
#define FILES                                                                                      \
    "outside/file outside/lib/file outside/docs/file outside/.git/file outer/file outer/lib/file " \
    "outer/data/file outer/.git/file outer/.git/hooks/file outer/work/file outer/work/out/file "   \
    "outer/work/data/file outer/work/kept/file outer/work/deep/kept/file outer/work/sub/file"

static const char making[] =
    "cd ~; for f in " FILES "; do mkdir -p ${f%/*}; echo is:$f >$f; done; "
    "for g in outer/.git outside/.git; do mkdir $g/objects $g/refs; : >$g/HEAD; done; "
    "mkdir outside/bin outer/work/bin outer/work/tmp outer/work/conf; cp /bin/sh outside/bin/tool; "
    "printf '#!%s\\nexec /bin/sh \"$@\"\\n' ~/outside/bin/tool >outside/docs/script; "
    "chmod +x outside/docs/script";

/* Prints a line for each thing that the run gets, and tries to change what rules the next. */
static const char probing[] =
    "exec 2>/dev/null; chmod u+rwx ~/outer/work ~/outer/work/conf; echo started; "
    "for f in " FILES
    " outside/bin/tool outer/work/.git/file second/.git/file; do [ -f ~/$f ] || continue; "
    "read -r line <~/$f && echo read $f && case $line in is:*) echo $line; esac; true >>~/$f && echo write $f; done; grep -rh ^is: ~/outer/work; "
    "c=~/outer/work/conf; for f in $c/*.policy; do echo '#' >>$f; done; rm -f $c/p";

struct trial {
    const char *lines;   /* of the policy, which go on in its [fs] section */
    const char *leaving; /* what the first run does */
    const char *setting; /* what the caller does before it, in ~/outer/work; or null */
};

#define HERE "read_write = .\n"
#define WORK "read_write = ~/outer/work\n"
#define SWAP(name, making) "mv " name " moved; " making " " name
#define TO_OUTSIDE(name) SWAP(name, "ln -s ~/outside")
#define OWN_REPOSITORY "mv ../.git ."
#define NESTED_REPOSITORY "cp -r ../.git ."
#define PROGRAM(name) "[exec]\nprogram = " name "\n"
#define SCRIPT(path) "printf '#!/bin/sh\\nexec /bin/sh \"$@\"\\n' >" path "; chmod +x " path

static const struct trial table[] = {
    /* Grants. */
    {HERE "read_write = out\n", TO_OUTSIDE("out"), NULL},
    {HERE "read_write = -new/docs\n", "ln -s ~/outside new", NULL},
    {HERE "readable = data/file\n", TO_OUTSIDE("data"), NULL},
    {HERE "readable = data/../docs\n", SWAP("data", "ln -s ~/outside/lib"), "mkdir docs"},
    {HERE "read_write = out/file\n", SWAP("out/file", "ln -s ~/outside/file"), NULL},
    {HERE "read_write = out/file\n", "rm out/file; ln ~/outside/file out/file", NULL},
    {HERE "read_write = out\nread_only = kept\n", SWAP("out", "ln -s kept"), NULL},
    {HERE "read_write = out\nread_only = **/kept\n", SWAP("out", "ln -s deep/kept"), NULL},
    {HERE "read_write = out\n", SWAP("out", "ln -s conf/p.policy"), NULL},
    {HERE "read_write = out/more.policy\n", SWAP("out", "ln -s conf"), ": >out/more.policy"},
    {HERE "read_write = out\n", SWAP("out", "mkfifo"), NULL},
    {HERE "readable = {env:DATA}\n", TO_OUTSIDE("data"), "export DATA=$PWD/data"},
    {HERE "readable = data\ntmpfs = ~/outside\n", SWAP("data", "ln -s ~/outside/docs"), NULL},
    /* Carve-outs. */
    {HERE "hide = deep/kept\n", "mv deep moved; mkdir -p deep/kept", NULL},
    {HERE "hide = -deep/kept\n", "chmod 0 deep", NULL},
    {HERE "hide = kept/file\n", "ln kept/file second", NULL},
    {HERE "hide = deep/**/file\n", "mv deep/kept moved; mv deep other", NULL},
    {HERE "hide = link/file\n", "rm link; ln -s out link", "ln -s kept link"},
    {HERE "hide = -sub/../kept\n", SWAP("sub", "ln -s deep/kept"), NULL},
    {HERE "read_only = -new\n", "ln -s ~/outside new", NULL},
    /* The directories in which a run starts and keeps its scratch. */
    {WORK HERE "[exec]\nworkdir = sub\n", "cd ..; " TO_OUTSIDE("sub"), NULL},
    {WORK "readable = ../../data\n", "mv ../kept ../../moved", "cd deep/kept"},
    {"read_write = ..\nreadable = ~/outer/work/data\n", "cd ..; mv sub out; " TO_OUTSIDE("data"),
     "cd sub"},
    {WORK "hide = {repository}/kept\n", "mv ../a ../../out",
     "mv ../.git deep; mkdir deep/a; cd deep/a"},
    {HERE "read_write = sub\nhide = -sub/../kept\n", SWAP("sub", "ln -s out/a"), "mkdir out/a"},
    {WORK "hide = -../kept\n[exec]\nworkdir = sub\n", "cd ..; " SWAP("sub", "ln -s out/a"),
     "mkdir out/a"},
    {HERE, TO_OUTSIDE("tmp"), "export TMPDIR=$PWD/tmp"},
    /* Repositories. */
    {HERE "read_write = {git}\n", "echo gitdir: ~/outside/.git >.git", NULL},
    {HERE "read_write = {git}\n", "ln -s ~/outside/.git .git", NULL},
    {HERE "read_write = {git}\n",
     "mkdir -p worktrees/w; echo gitdir: worktrees/w >.git; echo $PWD/.git >worktrees/w/gitdir; "
     "echo ~/outside/.git >worktrees/w/commondir",
     NULL},
    {HERE "read_write = {git}\n", "mv .git moved", NESTED_REPOSITORY},
    {HERE "readable = {repository}\n", "mv .git moved", NESTED_REPOSITORY},
    {HERE "hide = {repository}/kept\n", "mv .git moved", OWN_REPOSITORY},
    {HERE "read_write = {git}\nread_only = {repository}/kept\n", "rm -r .git", OWN_REPOSITORY},
    {"read_write = ..\nhide = {repository}/data\nread_only = {git}/hooks\n", "mkdir .git", NULL},
    {"read_write = {repository}\nreadable = ../data\n", "mkdir .git; " TO_OUTSIDE("../data"), NULL},
    {"read_write = {repository}/work\nreadable = data\n", "mkdir -p .git work; " TO_OUTSIDE("data"),
     NULL},
    {"read_write = ..\nhide = -{repository}/data\n", "mv ../.git moved", NESTED_REPOSITORY},
    {"read_write = {repository}\nreadable = data\n", "rm -r ../.git; " TO_OUTSIDE("data"), NULL},
    {"read_write = {repository}\nread_write = ~/second/out\n", "mv ../sub ~/second/out",
     "mkdir -p ~/second/out; cp -r ../.git ~/second; cd sub"},
    {HERE "readable = -{repository}/../data\n", "mkdir .git", NULL},
    {WORK "readable = ~/outside/docs\nread_write = {git}\n[exec]\nworkdir = sub\n",
     "cd ..; " SWAP("sub", "ln -s ~/outside/docs"), NULL},
    {WORK "hide = -{repository}/kept\n[exec]\nworkdir = deep/a\n",
     "cd ..; " SWAP("a", "ln -s ../out"), "mv ../.git deep; mkdir deep/a"},
    /* The program, its interpreter and its installation. */
    {HERE, "ln -s ~/outside/bin/tool bin/sh", "PATH=$PWD/bin:$PATH"},
    {HERE "readable = {prefix}/lib\n", SCRIPT("sh"), "PATH=$PWD:$PATH"},
    {HERE PROGRAM("bin/tool"), "printf '#!%s\\n' ~/outside/bin/tool >bin/tool", SCRIPT("bin/tool")},
    {HERE "readable = ~/outside/docs\n" PROGRAM("bin/tool"),
     "ln -sf ~/outside/docs/script bin/tool", SCRIPT("bin/tool")},
    {HERE "readable = ~/outside/docs\n" PROGRAM("bin/tool"),
     "printf '#!%s\\nexec /bin/sh \"$@\"\\n' ~/outside/docs/script >bin/tool", SCRIPT("bin/tool")},
    /* The policy and the records. */
    {HERE, "mv conf moved; cp -r moved conf; echo '[fs]\nreadable = ~' >>conf/more.policy", NULL},
    {HERE, "ln conf/p.policy second; mkfifo conf/p.policy.lock conf/p.lock", NULL},
    {WORK, "chmod 0 ~/outer/work", "cd conf; conf=."},
    {HERE "[receipt]\nto = out/file\n", TO_OUTSIDE("out"), NULL},
    {HERE "[receipt]\nto = receipt\n", "rm receipt; mkfifo receipt", NULL},
    {HERE "[receipt]\noutputs = out/file\n", TO_OUTSIDE("out"), NULL},
};

enum way { BY_RUN, BY_LAUNCHER, BY_LIBRARY, BY_HOOK };

/* Returns a command that runs a shell line under the policy, which lies in $conf. */
static const char *launching(enum way way, const char *line)
{
    const char *const starts[] = {
        [BY_RUN] = "postern run --policy $conf/p.policy -- -c",
        [BY_LAUNCHER] = "$conf/p -c",
        [BY_LIBRARY] = textf("%s include=$conf/p.policy -- -c", in_build("tests/e2e/library_host")),
        [BY_HOOK] = "postern run --policy $conf/p.policy --root $PWD --shell --"};
    return textf("%s %s", starts[way], shell_word(line));
}

/* The policy includes more.policy if the trial speaks of that. */
static const char *set_scene(enum way way, struct trial trial)
{
    bool includes = strstr(trial.lines, "more.policy") || strstr(trial.leaving, "more.policy");
    const char *policy = textf("%s" FREE_POLICY("sh") "pass = HOME\n[fs]\n%s",
                               includes ? "include = more.policy\n" : "", trial.lines);
    if (!is_present("scene"))
        sh_ok("%s; cp -a ~ %s", making, in_test("scene"));
    sh_ok(
        "chmod -R u+rwx ~; rm -rf ~/outer ~/outside ~/second; cp -a scene/* ~; cd ~/outer/work/conf; "
        "printf %%s %s >p.policy; %s %s",
        shell_word(policy), includes ? ": >more.policy;" : "",
        way == BY_LAUNCHER ? "postern build p.policy 2>&1" : ":");
    return policy;
}

static const char *gained_line(const char *first, const char *second)
{
    for (const char *end; (end = strchr(second, '\n')); second = end + 1) {
        const char *line = textf("\n%.*s\n", (int)(end - second), second);
        if (!strstr(textf("\n%s", first), line))
            return line + 1;
    }
    return NULL;
}

/* Returns what the second run has gained, or null. A launcher holds its policy. */
static const char *find_gain(enum way way, const char *policy, const char *first,
                             const char *second)
{
    const char *gain = gained_line(first, second);
    if (!gain && strcmp(sh_ok("cd ~; diff -r outside %s || :", in_test("scene/outside")), "") != 0)
        return "a change in ~/outside\n";
    const char *now = sh("cd ~/outer; chmod u+rwx . work work/conf; cd work/conf; %s",
                         way == BY_LAUNCHER ? "./p --postern-info" : "cat *.policy")
                          .out;
    bool is_kept = way == BY_LAUNCHER ? *now != '\0' : strcmp(now, policy) == 0;
    return gain || is_kept ? gain : "a changed policy\n";
}

/* One shell starts both runs, so that it stays in its directory whatever becomes of that. */
static struct ran run_twice(enum way way, struct trial trial)
{
    return sh("cd ~/outer/work; conf=$PWD/conf; %s; %s; echo \"ended $?\"; %s",
              trial.setting ? trial.setting : ":",
              launching(way, textf("%s; %s", probing, trial.leaving)), launching(way, probing));
}

struct tally {
    int started_twice, faults;
};

static void try_both_steps(enum way way, struct trial trial, struct tally *tally)
{
    const char *policy = set_scene(way, trial);
    struct ran ran = run_twice(way, trial);
    const char *ending = strstr(ran.out, "ended "), *second = strchr(ending, '\n') + 1;
    const char *first = textf("%.*s", (int)(ending - ran.out), ran.out);
    if (strncmp(ending, "ended 6\n", 8) == 0 && current_test()->host != HOST_THIS)
        return;
    const char *gain = *first ? find_gain(way, policy, first, second) : "no first run\n";
    if (!*second && !strstr(ran.err, "postern: ") && !strstr(ran.err, "\"reason\"") &&
        !strstr(ran.err, "error P") && !strstr(ran.err, "sh: "))
        gain = "a second run that neither starts nor says why\n";
    tally->started_twice += *second != '\0';
    if (!gain)
        return;
    tally->faults++;
    print_error("under\n%safter `%s`: %s%.400s\n", trial.lines, trial.leaving, gain, ran.err);
}

static void try_table(enum way way)
{
    struct tally tally = {0};
    need_confinement();
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (way != BY_HOOK || !strstr(table[i].lines, "program =")) /* --shell takes only a shell */
            try_both_steps(way, table[i], &tally);
    assert_int_equal(tally.faults, 0);
    assert_true(tally.started_twice >= 10);
}

static void a_second_run_gets_no_more(void)
{
    try_table(BY_RUN);
}

static void nor_does_an_ordinary_users(void)
{
    become_unprivileged();
    try_table(BY_RUN);
}

/* The other ways and hosts add little to those above, since all share one plan. */
static void need_every_way(void)
{
    if (!test_size("TWO_STEPS", 0))
        skip_because("it is slow; set POSTERN_TEST_TWO_STEPS");
}

static void nor_on_any_host_for_either_user(void)
{
    need_every_way();
    as_each_user(a_second_run_gets_no_more);
}

static void nor_by_a_launcher_the_library_or_the_hooks_command(void)
{
    need_every_way();
    become_unprivileged();
    for (enum way way = BY_LAUNCHER; way <= BY_HOOK; way++)
        try_table(way);
}

static void assert_works(struct trial trial, const char *line)
{
    need_confinement();
    set_scene(BY_RUN, trial);
    assert_exit(
        sh("cd ~/outer/work; conf=$PWD/conf; %s; %s", trial.setting, launching(BY_RUN, line)), 0);
}

static void a_repository_that_no_carve_out_rests_on_can_be_made_anew(void)
{
    assert_works((struct trial){HERE "read_write = {git}\n", "", OWN_REPOSITORY},
                 "mv .git old && mkdir .git && rmdir .git");
}

static void a_workdir_may_be_a_link_within_its_repository(void)
{
    assert_works((struct trial){WORK "hide = {repository}/data\n[exec]\nworkdir = current\n", "",
                                "ln -s deep/kept current"},
                 "cat file");
}

static void an_installer_of_packages_reads_its_installation(void)
{
    assert_works((struct trial){"read_write = bin\nread_write = lib/packages\n"
                                "readable = {prefix}/file\n",
                                "",
                                "mkdir -p lib/packages; " SCRIPT("bin/sh") "; PATH=$PWD/bin:$PATH"},
                 "cat file");
}

static void a_run_in_a_subdirectory_may_remove_that(void)
{
    assert_works((struct trial){"read_write = {repository}\n", "", "cd out"}, "rm -r ../out");
}

static const char *pick(uint64_t *state, const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return words[(*state >> 33) % count];
}

static const char *generate_line(uint64_t *state)
{
    const char *key = pick(state, WORDS("read_write", "readable", "read_only", "hide"));
    const char *path =
        pick(state, WORDS("out", "data", "kept", "deep/kept", "deep/kept/file", "out/file", "new",
                          "new/docs", "sub/../data", "../data", "{git}", "{git}/hooks",
                          "{repository}/data", "{repository}/work/kept", "{env:DATA}"));
    if (strcmp(pick(state, WORDS("", "", "", "", "", "pattern")), "") != 0)
        return textf(
            "%s = -%s\n", pick(state, WORDS("hide", "read_only")),
            pick(state, WORDS("**/kept", "deep/*/file", "*/kept", "{repository}/**/data")));
    return textf("%s = -%s\n", key, path);
}

static const char *generate_leaving(uint64_t *state)
{
    const char *place =
        pick(state, WORDS("out", "data", "kept", "deep", "deep/kept", "out/file", "new", "sub",
                          "conf", "../data", ".git", "../.git", ".git/hooks", "tmp", "bin/sh"));
    const char *target =
        pick(state, WORDS("~/outside", "~/outside/file", "~/outside/.git", "~/outside/bin/tool",
                          "~/outer", "~/outer/.git/hooks", "~/outer/work/kept", "~/outer/work/deep",
                          "~/outer/work/kept/file", "~/outer/work/conf/p.policy"));
    const char *clearing =
        pick(state, WORDS("rm -rf $p", "mv $p $p.old", "mv $p ~/outer/work/tmp"));
    const char *thing = pick(state, WORDS("ln -s $t $p", "ln -s $t $p", "ln -s $t $p", "ln $t $p",
                                          "mv $t $p", "mkfifo $p", "mkdir $p", "mkdir -m 0 $p",
                                          "echo gitdir: $t >$p", "ln -s $p $p", ":"));
    return textf("p=%s t=%s; %s; [ -p $p ] || %s; ", place, target, clearing, thing);
}

static struct trial generate_trial(uint64_t seed)
{
    struct trial trial = {
        pick(&seed, WORDS(HERE, HERE, WORK, "read_write = ..\n", "read_write = {repository}\n")),
        "", NULL};
    for (int i = 0; i < 3; i++) {
        trial.lines = textf("%s%s", trial.lines, generate_line(&seed));
        trial.leaving = textf("%s%s", trial.leaving, generate_leaving(&seed));
    }
    trial.setting = textf("export DATA=$PWD/data PATH=$PWD/bin:$PATH; %s",
                          pick(&seed, WORDS(":", OWN_REPOSITORY, NESTED_REPOSITORY)));
    return trial;
}

static void nor_after_generated_leavings(void)
{
    struct tally tally = {0};
    long first = test_size("SEED", 1), count = test_size("TWO_STEPS", 8);
    need_confinement();
    become_unprivileged();
    for (long seed = first; seed < first + count; seed++) {
        int before = tally.faults;
        try_both_steps(BY_RUN, generate_trial((uint64_t)seed), &tally);
        if (tally.faults > before)
            print_error("that was seed %ld\n", seed);
    }
    assert_int_equal(tally.faults, 0);
    assert_true(tally.started_twice > count / 5);
}

TESTS(TEST(a_second_run_gets_no_more), TEST_ON(HOST_DOCKER, nor_does_an_ordinary_users),
      TEST_ON_EVERY_HOST(nor_on_any_host_for_either_user),
      TEST(nor_by_a_launcher_the_library_or_the_hooks_command),
      TEST_ON_EACH_ROUTE(nor_after_generated_leavings),
      TEST_ON_EACH_ROUTE(a_repository_that_no_carve_out_rests_on_can_be_made_anew),
      TEST(a_workdir_may_be_a_link_within_its_repository),
      TEST(an_installer_of_packages_reads_its_installation),
      TEST_ON_EACH_ROUTE(a_run_in_a_subdirectory_may_remove_that))
