/* The values that diff_launch_test gives to each key. Every key needs a row.
 *
 * The caller starts in ROOT/w, which has the directories a, a/b and c, and its home is
 * ROOT/home-caller. The words in capitals are filled in. */
#ifndef POSTERN_TESTS_DIFF_GENERATORS_H
#define POSTERN_TESTS_DIFF_GENERATORS_H

#include "tests/support/support.h"

/* A random policy mixes the keys of one theme. */
enum theme { FILES = 1 << 0, CALLS = 1 << 1, VARIABLES = 1 << 2, PROCESS = 1 << 3 };

struct generator {
    const char *key;
    const char *const *values;
    unsigned themes;
    const char *setting;      /* the lines without which the key, tried alone, does nothing */
    const char *const *calls; /* the arguments to try then; by default, none */
    bool only_refuses;        /* so a launch that cannot start counts, as able to do nothing */
    bool may_show_nothing; /* it allows nothing, or seeing that depends on the host or on timing */
};

#define PATHS                                                                                 \
    WORDS("a", ".", "ROOT/w/a/b", "-a/b", "c", "ROOT/w", "ROOT/w/a", "~", "ROOT/home-caller", \
          "../w/a")
#define CARVE_OUTS                                                                \
    WORDS("a", ".", "**/f", "ROOT/w/a/b", "-a/b", "c", "ROOT/w", "ROOT/w/a", "~", \
          "ROOT/home-caller", "../w/a", "*/f", "a/**", "ROOT/w/**/b", "!(a)")
#define WORD_CALLS WORDS("", "x", "y", "-n 1", "x x", "ROOT/w/a/f")
#define FILE_CALLS WORDS("", "use ROOT/w/a/f", "use ROOT/w/a/b/f")
/* A policy with a form gets the empty one too, so that it can always be started. */
#define FORM(words) words "\nform ="
#define ALLOWING(word) .setting = "[args]\nallow = " word, .calls = WORDS(word)

// clang-format off
static const struct generator generators[] = {
    {"name", WORDS("other"), .may_show_nothing = true},
    {"include", WORDS("inheriting.policy"), .themes = VARIABLES},
    {"preset", WORDS("git"), .themes = VARIABLES, .setting = "[fs]"},

    {"exec.program", WORDS("ROOT/two/able"), .themes = PROCESS},
    {"exec.timeout_ms", WORDS("30", "60000"), ALLOWING("nap")},
    {"exec.grace_ms", WORDS("0"), .setting = "[exec]\ntimeout_ms = 150\n[args]\nallow = linger",
     .calls = WORDS("linger"), .may_show_nothing = true},
    {"exec.choice", WORDS("two"), .setting = "[exec]\nprogram = ROOT/{choice}/able\nchoice = one",
     .calls = WORDS("one", "two")},
    {"exec.workdir", WORDS("a", "ROOT/w"), .themes = FILES, ALLOWING("directory")},
    {"exec.leftovers", WORDS("keep"), ALLOWING("leave")},
    {"exec.keep_fd", WORDS("3", "4"), .themes = PROCESS},
    {"exec.scratch", WORDS("false", "true"), .themes = VARIABLES | PROCESS, .setting = "[fs]"},
    {"exec.sha256", WORDS("FIRST_DIGEST", "SECOND_DIGEST"), .themes = 0},
    {"exec.lock", WORDS("ROOT/records/lock", "ROOT/held"), .themes = 0},
    {"exec.lock_wait_ms", WORDS("1"), .setting = "[exec]\nlock = ROOT/held", .may_show_nothing = true},
    {"exec.user", WORDS("65534:65534"), .may_show_nothing = true},
    {"exec.umask", WORDS("077", "027", "0"), .themes = PROCESS},
    {"exec.noexec", WORDS("true"), .themes = PROCESS},
    {"exec.refusal_code", WORDS("4"), .may_show_nothing = true},

    {"args.fixed", WORDS("x", "y"), .themes = CALLS},
    {"args.allow", WORDS("x", "y", "-n"), .themes = CALLS, .calls = WORDS("x")},
    {"args.allow_extra", WORDS("true"), .themes = CALLS, .calls = WORDS("x")},
    {"args.match", WORDS("[xy]", "[0-9]", "/.*"), .themes = CALLS, .calls = WORDS("x")},
    {"args.option", WORDS("-n [0-9]", "x x", "use {write:a}", "use .*"), .themes = CALLS | FILES,
     .calls = WORDS("-n 1")},
    {"args.under", WORDS("a", "ROOT/w", "c"), .themes = CALLS, .calls = WORDS("ROOT/w/a/f")},
    {"args.form", WORDS(FORM("use {path:.}"), FORM("use {read:a}"), FORM("use {write:a/b}"),
                        FORM("use {write:ROOT/w}"), FORM("x ..."), FORM("... x"),
                        FORM("use {write:a/*}"), FORM("use {read:./**/f}..."), FORM("... {read:a}..."),
                        FORM("use ... {write:a/**}...")),
     .themes = CALLS | FILES, .setting = "[fs]", .calls = WORDS("", "use ROOT/w/a/b/f")},
    {"args.template", WORDS("-{1}"), .setting = "[args]\nform = x", .calls = WORDS("x")},
    {"args.deny", WORDS("x", ".*/f"), .themes = CALLS, ALLOWING("x")},
    {"args.max", WORDS("0", "1"), .themes = CALLS, ALLOWING("x")},
    {"args.from", WORDS("ssh"), .setting = "[args]\nallow = x"},

    {"env.mode", WORDS("inherit"), .themes = VARIABLES},
    {"env.pass", WORDS("A_ONE", "A_*", "B", "TMPDIR", "HOME"), .themes = VARIABLES},
    {"env.remove", WORDS("A_ONE", "*_TWO", "HOME"), .themes = VARIABLES,
     .setting = "[env]\nmode = inherit"},
    {"env.set", WORDS("A_ONE=one-set", "B=two-set"), .themes = VARIABLES},

    {"path.root", WORDS("ROOT/two", "ROOT", "../one"), .themes = PROCESS},
    {"path.deny", WORDS("ROOT/one", "ROOT/two"), .themes = PROCESS},
    {"path.search", WORDS("ROOT/two", "ROOT/one"), .themes = PROCESS},

    {"net.mode", WORDS("ports", "allow", "loopback"), .themes = PROCESS},
    {"net.host", WORDS("localhost:FIRST_PORT", "127.0.0.0/8:SECOND_PORT"),
     .setting = "[net]\nhost = localhost:1", .may_show_nothing = true},
    {"net.connect", WORDS("FIRST_PORT", "SECOND_PORT"), .themes = PROCESS,
     .setting = "[net]\nmode = ports\nbind = 1", .may_show_nothing = true},
    {"net.bind", WORDS("FREE_PORT"), .themes = PROCESS,
     .setting = "[net]\nmode = ports\nconnect = 1", .may_show_nothing = true},

    {"fs.readable", PATHS, .themes = FILES, .setting = "[fs]"},
    {"fs.read_only", CARVE_OUTS, .themes = FILES, .setting = "[fs]\nread_write = ."},
    {"fs.read_write", PATHS, .themes = FILES, .setting = "[fs]"},
    {"fs.tmpfs", PATHS, .themes = FILES, .setting = "[fs]\nread_write = ."},
    {"fs.hide", CARVE_OUTS, .themes = FILES, .setting = "[fs]\nread_write = ."},
    {"fs.socket", WORDS("a/socket", "ROOT/w/a/socket"), .themes = FILES, .setting = "[fs]",
     .may_show_nothing = true},
    {"fs.base", WORDS("false"), .themes = PROCESS, .setting = "[fs]"},

    {"limits.memory", WORDS("128M", "2G"), .themes = PROCESS},
    {"limits.file_size", WORDS("1M", "2G"), .themes = PROCESS},
    {"limits.cpu_seconds", WORDS("64", "2000"), .themes = PROCESS},
    {"limits.open_files", WORDS("64", "1024"), .themes = PROCESS},
    {"limits.processes", WORDS("1", "3"), .themes = PROCESS},
    {"limits.total_memory", WORDS("16M", "2G"), ALLOWING("grow")},

    {"sandbox.without", WORDS("processes", "carve_outs", "tmpfs"), .themes = FILES,
     .setting = "[sandbox]\nnamespaces = never\nhide_processes = true", .only_refuses = true},
    {"sandbox.namespaces", WORDS("never", "always"), .themes = FILES, ALLOWING("namespace"),
     .may_show_nothing = true},
    {"sandbox.hide_processes", WORDS("true"), .themes = PROCESS},
    {"sandbox.new_session", WORDS("true"), .themes = PROCESS},

    {"receipt.to", WORDS("stderr", "failure", "none", "ROOT/records/receipt"), .themes = PROCESS},
    {"receipt.log", WORDS("ROOT/records/log\nsync = false"), .themes = PROCESS,
     .setting = "[receipt]\nto = none"},
    {"receipt.sync", WORDS("false"), .may_show_nothing = true},
    {"receipt.required", WORDS("false"), .setting = "[receipt]\nlog = ROOT/missing/log",
     .only_refuses = true},
    {"receipt.redact", WORDS("hunter.", "other"), ALLOWING("hunter2")},
    {"receipt.record", WORDS("B"), .themes = 0},
    {"receipt.inputs", WORDS("ROOT/hashed"), .themes = 0},
    {"receipt.outputs", WORDS("ROOT/hashed"), .themes = 0},
};
// clang-format on

#endif
