/* For everyday jobs, both ways to a policy lead to one that works: learning it, and adding what
 * `why` says to one that grants nothing. An ordinary user does all of it. */
#include "tests/support/support.h"

#include <stdlib.h>

enum { MOST_SETTINGS = 25, MOST_ROUNDS = 6 };

struct everyday_job {
    const char *setup, *command;
    const char *reset;  /* before each run */
    const char *result; /* succeeds if the job was done; its output is in ../output */
};

static void assert_job_done(const struct everyday_job *job, const char *launcher)
{
    sh_ok("cd project; %s", job->reset);
    assert_exit(sh("cd project; %s >../output", launcher), 0);
    assert_exit(sh("cd project; %s", job->result), 0);
}

/* The same grants, with another program. */
static void assert_next_door_denied(const char *policy)
{
    sh_ok("{ grep -Ev '^(program|fixed|root) ' %s; printf '[exec]\\nprogram = cat\\n"
          "[args]\\nallow_extra = true\\n'; } >probe.policy",
          policy);
    assert_exit(sh("cd project; postern run -p ../probe.policy -- /etc/passwd"), 0);
    struct ran ran = sh("cd project; postern run -p ../probe.policy -- ../next-door ~/next-door");
    assert_exit(ran, 1);
    assert_int_equal(count_in(ran.err, host_has_landlock(1) && host_has_listener()
                                           ? "next-door: Permission denied"
                                           : "next-door: No such file"),
                     2);
}

static void check_learning(const struct everyday_job *job)
{
    assert_job_done(job, textf("postern learn -o ../learned.policy -- %s", job->command));
    assert_prints(POSTERN("lint", "learned.policy"), "learned.policy: ok (no diagnostics)\n");
    assert_in_range(strtol(sh_ok("grep -c '^[a-z]' learned.policy"), NULL, 10), 1, MOST_SETTINGS);
    assert_lacks(get_file("learned.policy"), fixture_root());
    assert_exit(POSTERN("build", "learned.policy"), 0);
    assert_job_done(job, "../learned");
    assert_next_door_denied("learned.policy");
}

/* The lines are copied from the report, as a user would. */
static void check_asking_why(const struct everyday_job *job)
{
    sh_ok("{ grep -E '^(.exec|.args|.env|program|fixed|pass)' learned.policy; "
          "printf '[env]\\npass = HOME\\n[fs]\\n'; } >asked.policy");
    for (int round = 0;; round++) {
        struct ran ran =
            sh("cd project; %s; postern why -p ../asked.policy 2>../report", job->reset);
        if (ran.status == 0 && !count_in(get_file("report"), "Denied by the policy:"))
            break;
        if (round == MOST_ROUNDS)
            fail_test("%s\n%s", get_file("asked.policy"), get_file("report"));

        sh_ok(
            "grep ^preset report >next; sed -n 's/^  `\\(.*\\)` (.*/\\1/p' report | grep -vxFf - asked.policy >>next; "
            "sed '1,/^Add to the end/d' report >>next; mv next asked.policy");
    }
    assert_exit(POSTERN("build", "asked.policy"), 0);
    assert_job_done(job, "../asked");
    assert_next_door_denied("asked.policy");
}

static void check_job(struct everyday_job job)
{
    need_confinement();
    setenv("PATH", textf("%s:/usr/local/bin:/usr/bin:/bin", in_build("")), 1);
    put_file("next-door", "private");
    put_file("../home/next-door", "private");
    put_file("project/data/input", "42\n");
    become_unprivileged();
    sh_ok("cd project; %s", job.setup);
    check_learning(&job);
    check_asking_why(&job);
}

static void a_c_build_with_make(void)
{
    need_command("make");
    put_file("project/Makefile", "hello: hello.o answer.o\n");
    put_file("project/answer.h", "int answer(void);\n");
    put_file("project/answer.c", "int answer(void) { return 42; }\n");
    put_file("project/hello.c", "#include \"answer.h\"\n#include <stdio.h>\n"
                                "int main(void) { return printf(\"%d\", answer()) < 0; }\n");
    check_job((struct everyday_job){":", "make", "rm -f hello *.o", "test $(./hello) = 42"});
}

#define MAKE_REPOSITORY                                                                    \
    "git config --global user.name Tester; git config --global user.email t@example.org; " \
    "git init -q; git add .; git commit -qm first"

static void git_status(void)
{
    need_command("git");
    check_job((struct everyday_job){
        MAKE_REPOSITORY, "git status --short", "echo more >>data/input; touch new",
        "grep -qx ' M data/input' ../output && grep -qx '?? new' ../output"});
}

static void git_commit(void)
{
    need_command("git");
    check_job((struct everyday_job){
        MAKE_REPOSITORY, "git commit -m 'the next one'", "echo more >>data/input; git add data",
        "git diff --quiet HEAD && git log -1 --format=%an | grep -qx Tester"});
}

static void python_in_a_virtualenv(void)
{
    need_command("/usr/bin/python3");
    put_file("project/main.py", "import json, doubling\n"
                                "value = doubling.twice(json.load(open('data/input')))\n"
                                "open('out/result', 'w').write(str(value))\n");
    check_job((struct everyday_job){
        "mkdir out; /usr/bin/python3 -m venv --without-pip venv; "
        "echo 'def twice(n): return 2 * n' >$(echo venv/lib/*/site-packages)/doubling.py",
        "venv/bin/python main.py", "rm -f out/*", "grep -qx 84 out/result"});
    assert_contains(get_file("learned.policy"), "preset = python\n");
    assert_int_equal(count_in(get_file("learned.policy"), "read_write = "), 1);
    assert_contains(get_file("learned.policy"), "read_write = out\n");
}

static void a_node_script(void)
{
    need_command("node");
    put_file("project/node_modules/twice/index.js", "module.exports = n => 2 * n;\n");
    put_file("project/main.js", "require('fs').promises.readFile('data/input', 'utf8')\n"
                                "  .then(text => console.log(require('twice')(text)));\n");
    check_job((struct everyday_job){":", "node main.js", ":", "grep -qx 84 ../output"});
    assert_contains(get_file("learned.policy"), "read_only = data/input\nread_only = main.js\n");
    assert_contains(get_file("learned.policy"), "read_only = node_modules\n");
}

static void a_c_build_in_a_container(void)
{
    imitate_host(HOST_DOCKER);
    keep_real_landlock();
    a_c_build_with_make();
}

static void a_c_build_in_a_new_root(void)
{
    imitate_host(HOST_RHEL_9);
    keep_real_landlock();
    a_c_build_with_make();
}

static void git_commit_in_a_new_root(void)
{
    imitate_host(HOST_RHEL_8);
    keep_real_landlock();
    git_commit();
}

static void tar_czf(void)
{
    need_command("tar");
    check_job((struct everyday_job){":", "tar czf data.tgz data", "rm -f data.tgz",
                                    "tar xzOf data.tgz | grep -qx 42"});
}

static void curl_to_a_loopback_server(void)
{
    need_command("curl");
    int port = serve_http("served\n");
    check_job((struct everyday_job){":", textf("curl -sS http://localhost:%d/", port), ":",
                                    "grep -qx served ../output"});
    assert_contains(get_file("learned.policy"), textf("\nhost = localhost:%d\n", port));
    assert_contains(get_file("asked.policy"), textf("mode = hosts\nhost = localhost:%d\n", port));
}

TESTS(TEST(a_c_build_with_make), TEST(a_c_build_in_a_container), TEST(a_c_build_in_a_new_root),
      TEST(git_commit_in_a_new_root), TEST(git_status), TEST(git_commit),
      TEST(python_in_a_virtualenv), TEST(a_node_script), TEST(tar_czf),
      TEST(curl_to_a_loopback_server))
