#include "tests/support/example.h"

#include <string.h>

void begin_example(void)
{
    skip_in(LATER_PASSES);
    need_confinement();
    use_private_server();
    start_syslog();
    sh_ok("cp -R %s examples", shell_word(in_source("examples")));
}

/* The real sudo would drop the variables that name the tests' compiler and its cache. */
#define SUDO \
    "sudo() { if [ $1 = -u ]; then runuser -u $2 -- $(shift 2; echo $*); else \"$@\"; fi; }\n"

void install_example(const char *file)
{
    const char *commands = sh_ok("sed -n 's/^#     //p' examples/%s | grep 'sudo '", file);
    assert_exit(RUN("sh", "-ec", textf(SUDO "cd examples\n%s", commands)), 0);
}

const char *shown_in_example(const char *file, const char *start)
{
    const char *line =
        sh_ok("sed -n 's/^#     //p' examples/%s | grep '^%s' | tail -n 1", file, start);
    assert_contains(line, start);
    return textf("%.*s", (int)strcspn(line, "\n"), line);
}

void need_sftp_server(void)
{
    need_command(OPENSSH_SERVER);
    if (*sh("LD_PRELOAD=libnss_wrapper.so /bin/true").err)
        skip_because("libnss-wrapper is not installed");
}
