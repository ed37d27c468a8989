#include "tests/support/learning.h"

const char *learned_from(const char *command)
{
    drop_inherited_variables();
    sh_ok("rm -f L.policy; postern learn -o L.policy -- %s 2>said", command);
    assert_prints(POSTERN("lint", "L.policy"), "L.policy: ok (no diagnostics)\n");
    return get_file("L.policy");
}

struct ran run_learned(void)
{
    need_confinement();
    return POSTERN("run", "-p", "L.policy");
}
