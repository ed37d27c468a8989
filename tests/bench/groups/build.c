#include "tests/bench/groups.h"

enum { BATCH = 200 };

#define WRAPPER "cc -Os -o wrapper wrapper.c"
#define WRAPPER_NAME "cc -Os, a libc wrapper"

static void write_wrapper(void)
{
    write_text("wrapper.c", "#include <stdio.h>\n#include <unistd.h>\n\n"
                            "int main(int argc, char **argv)\n{\n    (void)argc;\n"
                            "    execv(\"/usr/bin/git\", argv);\n    perror(\"git\");\n"
                            "    return 127;\n}\n");
}

/* Each build is of a policy that has a new name, so that nothing but the runtime is cached. */
static struct runner fresh_build(const char *policy)
{
    return (struct runner){
        .line = "postern build fresh.policy -o fresh",
        .before = phrase("rm -f fresh && { echo name = n$$; grep -v '^name' %s; } >fresh.policy",
                         policy)};
}

/* Returns the time that the wrapper takes to compile. */
static double measure_one(void)
{
    struct runner runners[] = {fresh_build(in_workspace("git-status.policy")), {.line = WRAPPER}};
    RACE(runners, 41);
    compare("build: one policy, warm cache", MICROSECONDS, runners[0].time, WRAPPER_NAME,
            runners[1].time, 0.6);
    return runners[1].time;
}

static void measure_batch(double wrapper_time)
{
    const char *policies = "";
    for (int i = 0; i < BATCH; i++) {
        write_text(phrase("p%d.policy", i), TRUE_POLICY "[args]\nfixed = %d\n", i);
        policies = phrase("%s p%d.policy", policies, i);
    }
    struct runner batches[] = {
        {.line = phrase("postern build --out-dir first%s", policies), .before = "rm -rf first"},
        {.line = phrase("postern build --out-dir again%s", policies)}};
    RACE(batches, 5);
    compare("build: 200 policies, for each", MICROSECONDS, batches[0].time / BATCH, WRAPPER_NAME,
            wrapper_time, 0.3);
    compare("build: the same again, nothing changed", MICROSECONDS, batches[1].time,
            "the first build", batches[0].time, 1. / 20);
}

static const char *policy_of_includes(int count)
{
    const char *path = phrase("includes-%d.policy", count);
    FILE *policy = create_file(path);
    for (int i = 0; i < count; i++) {
        write_text(phrase("part%d.policy", i), "[args]\nallow = --option-%d\n", i);
        fprintf(policy, "include = part%d.policy\n", i);
    }
    fputs(TRUE_POLICY, policy);
    finish_file(policy);
    return path;
}

static void measure_growth(void)
{
    struct runner runners[] = {
        fresh_build(policy_of_options(90000)), fresh_build(policy_of_options(9000)),
        fresh_build(policy_of_includes(10000)), fresh_build(policy_of_includes(1000))};
    RACE(runners, 7);
    compare("build: 90,000 entries", MICROSECONDS, runners[0].time, "9,000 entries",
            runners[1].time, 12);
    compare("build: 10,000 includes", MICROSECONDS, runners[2].time, "1,000 includes",
            runners[3].time, 12);
}

void measure_build(void)
{
    write_wrapper();
    measure_batch(measure_one());
    measure_growth();
}
