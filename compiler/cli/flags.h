/* The one table of flags. It drives parsing, help, the man page and the completions. */
#ifndef POSTERN_FLAGS_H
#define POSTERN_FLAGS_H

#include <stdint.h>

enum flag {
    FLAG_POLICY,
    FLAG_OUTPUT,
    FLAG_OUT_DIR,
    FLAG_RECEIPT,
    FLAG_READ,
    FLAG_WRITE,
    FLAG_CONNECT,
    FLAG_ROOT,
    FLAG_PROTECT,
    FLAG_SHELL,
    FLAG_PRINT,
    FLAG_HARNESS,
    FLAG_PASS_TOOL,
    FLAG_STRICT,
    FLAG_FRAGMENT,
    FLAG_JSON,
    FLAG_FORMAT,
    FLAG_PLATFORM,
    FLAG_TARGET,
    FLAG_CC,
    FLAG_JOBS,
    FLAG_DEPFILE,
    FLAG_PIN,
    FLAG_GIT,
    FLAG_HEAD,
    FLAG_OUTCOME,
    FLAG_NAME,
    FLAG_SINCE,
    FLAG_UNTIL,
    FLAG_LOCKED,
    FLAG_SET,
    FLAG_ADD,
    FLAG_PYTHON,
    FLAG_PYTHON_VENV,
    FLAG_RUBY,
    FLAG_ALLOW_HOST,
    FLAG_ALLOW_NETWORK,
    FLAG_NO_NETWORK,
    FLAG_WITHOUT,
    FLAG_HELP,
    FLAG_COUNT
};

/* Sets of flags are masks: TAKES(JSON) | TAKES(STRICT). */
#define FLAG_BIT(flag) (UINT64_C(1) << (flag))
#define TAKES(name) FLAG_BIT(FLAG_##name)

/* --locked, and the flags that are merged on top of a policy. */
#define POLICY_FLAGS                                                                              \
    (TAKES(LOCKED) | TAKES(SET) | TAKES(ADD) | TAKES(PYTHON) | TAKES(PYTHON_VENV) | TAKES(RUBY) | \
     TAKES(ALLOW_HOST) | TAKES(ALLOW_NETWORK) | TAKES(NO_NETWORK) | TAKES(WITHOUT))

struct flag_row {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what help calls its value; null for a switch */
    const char *help;
    const char *choices; /* the only values admitted, with spaces between; or null */
};

extern const struct flag_row flag_rows[FLAG_COUNT];

/* Returns the row's `choices`; those of --target are the names of the targets. */
const char *flag_choices(int flag);

#endif
