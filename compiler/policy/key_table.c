#include "compiler/policy/diagnostic.h"
#include "compiler/policy/keys.h"

#define KEY(part, member, how_read, how_merged)                                               \
    .section = #part, .name = #member, .kind = VALUE_##how_read, .merge = MERGE_##how_merged, \
    .offset = offsetof(struct policy, part.member)

/* A key that is copied as it is into a field of the order. A field whose type does not suit the key
 * is an error at compile time. */
#define PLAIN_KEY(part, member, how_read, how_merged, field)                                \
    KEY(part, member, how_read, how_merged),                                                \
        .into.type = TYPE_OF(field),                                                        \
        .into.offset = offsetof(struct order, field) +                                      \
                       ZERO_IF(SUITS(TYPE_OF(field), VALUE_##how_read, MERGE_##how_merged), \
                               #field " has the wrong type for " #part "." #member)

#define ZERO_IF(condition, message)          \
    (0 * sizeof(struct {                     \
         _Static_assert(condition, message); \
         char unused;                        \
     }))

#define TYPE_OF(field) \
    _Generic(postern_order.field, \
        bool: FIELD_BOOLEAN, \
        uint32_t: FIELD_NUMBER_32, \
        uint64_t: FIELD_NUMBER_64, \
        struct setting: FIELD_SETTING, \
        const char *: FIELD_STRING, \
        struct numbers: FIELD_NUMBERS, \
        struct list: FIELD_LIST, \
        struct table: FIELD_TABLE)

/* Lists go into lists, numbers into numbers, and only a choice into a boolean. */
#define SUITS(type, kind, merge)                              \
    (((type) >= FIELD_NUMBERS) == ((merge) >= MERGE_UNION) && \
     ((type) < FIELD_STRING || (type) == FIELD_NUMBERS) ==    \
         ((kind) >= VALUE_NUMBER && (kind) <= VALUE_WORD) &&  \
     ((type) != FIELD_BOOLEAN || (kind) >= VALUE_BOOLEAN))

#define CHOICES(...)               \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }

/* Some 31 years: as nanoseconds it still fits 63 bits. */
#define LONGEST_MS UINT64_C(1000000000000)

// clang-format off
const struct key policy_keys[] = {
    {.section = "", .name = "name", .kind = VALUE_TEXT, .offset = offsetof(struct policy, name),
     .into = {FIELD_STRING, offsetof(struct order, name)}, .widens = WIDENS_NEVER,
     .fallback = "unnamed",
     .help = "The label of this policy in receipts and logs.",
     .wrong = "name = \"nightly backup\"", .right = "name = nightly backup"},
    {.section = "", .name = "include", .kind = VALUE_PATH, .merge = MERGE_INCLUDE,
     .help = "Policies to merge beneath this one. Each is a regular file whose real name ends in "
             "`.policy` or `.json`. A relative path starts at this file's directory.",
     .fails_closed = true,
     .wrong = "include = ~/common.policy", .right = "include = common.policy"},
    {.section = "", .name = "preset", .kind = VALUE_TEXT, .merge = MERGE_PRESET,
     .help = "Built-in policies to merge beneath this one. A preset confines the program, and "
             "never adds write access to the host, or network.",
     .wrong = "preset = git, cc", .right = "preset = git\npreset += cc"},

    {PLAIN_KEY(exec, program, TEXT, SCALAR, program), .widens = WIDENS_IF_CHANGED,
     .otherwise = "required", .code = CODE_NO_PROGRAM,
     .help = "The program to run. A bare name is looked up in the caller's `PATH`, or in "
             "`path.search`. A name with a `/` is a path.",
     .wrong = "program = git status", .right = "program = git\n[args]\nfixed = status"},
    {PLAIN_KEY(exec, choice, TEXT, REPLACE, choices), .widens = WIDENS_IF_ADDED,
     .verb = "lets the caller choose",
     .help = "Names, one of which the caller's first word, or its base name, must be. That word is "
             "dropped, and the name takes the place of `{choice}` in `program`. All other keys hold "
             "for every choice.",
     .wrong = "program = {choice}\nchoice = git-upload-pack, git-receive-pack",
     .right = "program = {choice}\nchoice = git-upload-pack\nchoice += git-receive-pack"},
    {PLAIN_KEY(exec, timeout_ms, NUMBER, SCALAR, timeout_ms), .widens = WIDENS_AS_TIMEOUT,
     .fallback = "0", .most = LONGEST_MS,
     .code = CODE_BAD_TIMEOUT,
     .help = "The wall-clock time that the whole process tree may take, in milliseconds. 0 means "
             "no limit.",
     .wrong = "timeout_ms = 30s", .right = "timeout_ms = 30000"},
    {PLAIN_KEY(exec, grace_ms, NUMBER, SCALAR, grace_ms), .widens = WIDENS_IF_RAISED,
     .fallback = "5000", .most = LONGEST_MS,
     .help = "How long to wait between sending TERM and sending KILL, in milliseconds. Without a "
             "timeout, it is also how long a leftover may go on working.",
     .wrong = "grace_ms = 0.5", .right = "grace_ms = 500"},
    {PLAIN_KEY(exec, workdir, PATH, SCALAR, workdir), .widens = WIDENS_IF_CHANGED,
     .otherwise = "the caller's",
     .help = "The directory in which the program starts. `{scratch}` is the scratch directory.",
     .fails_closed = true,
     .wrong = "workdir = $HOME/site", .right = "workdir = ~/site"},
    {PLAIN_KEY(exec, leftovers, WORD, SCALAR, keep_leftovers), .widens = WIDENS_IF_RAISED,
     CHOICES("kill", "keep"), .fallback = "kill",
     .help = "What happens to descendants that outlive the program. With `kill`, idle ones are "
             "ended after 250 ms. One that is still working has until the timeout, or `grace_ms` "
             "if there is none, and killing it then is a timeout. `keep` is for starting a "
             "daemon, and cannot go with confinement, `scratch` or `lock`.",
     .wrong = "leftovers = keep\nlock = /run/daemon.lock", .right = "leftovers = keep"},
    {PLAIN_KEY(exec, keep_fd, NUMBER, UNION, keep_fd), .widens = WIDENS_IF_ADDED,
     .verb = "keeps descriptor", .least = 3, .most = INT32_MAX,
     .help = "Descriptors above 2 that the program inherits. So is one that an admitted argument "
             "names (`/dev/fd/63`), and make's jobserver if `MAKEFLAGS` is passed. All others are "
             "closed.",
     .wrong = "keep_fd = 3, 4", .right = "keep_fd = 3\nkeep_fd += 4"},
    {PLAIN_KEY(exec, scratch, BOOLEAN, SCALAR, scratch), .widens = WIDENS_AS_SCRATCH,
     .otherwise = "true if confined",
     .help = "Gives the run a fresh private directory, and removes it afterwards. It is `TMPDIR`, "
             "and also `HOME` unless that is passed or set. When confined, zsh's `TMPPREFIX` lies in it.",
     .wrong = "scratch = /tmp/work", .right = "scratch = true\nworkdir = {scratch}"},
    {PLAIN_KEY(exec, sha256, DIGEST, REPLACE, sha256), .widens = WIDENS_IF_CHOICE_GROWS,
     .help = "The program's file must have one of these SHA-256 digests, whichever `choice` it "
             "is. This does not cover its "
             "interpreter or libraries, or someone who can write the file during the launch.",
     .wrong = "sha256 = 9f86d081",
     .right = "sha256 = 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"},
    {PLAIN_KEY(exec, lock, PATH, SCALAR, lock), .widens = WIDENS_IF_CHANGED,
     .help = "A file that is locked until the whole tree has ended, even if the launcher is "
             "killed, so that only one run goes at a time. A launch that cannot have it exits 7. "
             "Under sudo a relative path is refused.",
     .wrong = "lock = /run/lock/backup-$USER", .right = "lock = /run/lock/backup"},
    {PLAIN_KEY(exec, lock_wait_ms, NUMBER, SCALAR, lock_wait_ms), .widens = WIDENS_NEVER,
     .fallback = "0", .most = LONGEST_MS,
     .help = "How long to wait for `lock`, in milliseconds.",
     .wrong = "lock_wait_ms = 2000", .right = "lock = /run/lock/backup\nlock_wait_ms = 2000"},
    {PLAIN_KEY(exec, user, USER, SCALAR, user), .widens = WIDENS_IF_CHANGED,
     .otherwise = "the caller",
     .help = "A local user's name, or `uid:gid`. Root runs the program as this user, and the "
             "records stay root's. Any other caller must already be this user.",
     .wrong = "user = 1000", .right = "user = 1000:1000"},
    {PLAIN_KEY(exec, umask, OCTAL, SCALAR, umask), .widens = WIDENS_AS_UMASK,
     .otherwise = "inherited",
     .help = "The program's file creation mask, in octal.",
     .wrong = "umask = u=rwx,go=", .right = "umask = 077"},
    {PLAIN_KEY(exec, noexec, BOOLEAN, SCALAR, noexec), .widens = WIDENS_IF_LOWERED,
     .fallback = "false",
     .help = "The program can start no other: `execve` fails with EACCES, in static programs too. "
             "It can still fork. Only Linux enforces this.",
     .wrong = "noexec = /bin/sh", .right = "noexec = true"},
    {PLAIN_KEY(exec, refusal_code, NUMBER, SCALAR, refusal_code), .widens = WIDENS_NEVER,
     .otherwise = "by cause", .least = 1, .most = 255,
     .help = "One exit code for every refusal, in place of 3 to 7, which programs use too.",
     .wrong = "refusal_code = 0", .right = "refusal_code = 125"},

    {PLAIN_KEY(args, fixed, ARGUMENT, CONCATENATE, fixed), .widens = WIDENS_IF_CHANGED,
     .help = "Arguments that always come first, in this order. Each line is one argument, and an "
             "empty value is an empty argument.",
     .wrong = "fixed = status --short", .right = "fixed = status\nfixed += --short"},
    {PLAIN_KEY(args, allow, ARGUMENT, UNION, allow), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "Literal arguments that the caller may add, in any order.",
     .wrong = "allow = -l -a", .right = "allow = -l\nallow += -a"},
    {PLAIN_KEY(args, allow_extra, BOOLEAN, SCALAR, allow_extra), .widens = WIDENS_WITH_ARGUMENTS,
     .fallback = "false", .code = CODE_BAD_ALLOW_EXTRA,
     .help = "Admits any argument. `deny`, `max` and `form` still hold.",
     .wrong = "allow_extra = --verbose", .right = "allow_extra = false\nallow = --verbose"},
    {KEY(args, match, PATTERN, UNION), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "Patterns, each of which admits one whole argument.",
     .fails_closed = true,
     .wrong = "match = *.txt", .right = "match = [a-z]+\\.txt"},
    {KEY(args, option, PATTERNS, UNION), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "Space-separated patterns whose arguments are admitted only together and in order, "
             "such as an option and its value. `{path}`, `{read}` and `{write}` are as in `form`, "
             "but there is no `...`.",
     .wrong = "option = -n [0-9+", .right = "option = -n [0-9]+"},
    {PLAIN_KEY(args, under, PATH, UNION, under), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "Admits a path that is one of these directories or lies beneath one, once links and "
             "`..` are resolved. It never admits a word that starts with `-`, `@` or `~`, or that "
             "has a `:` before its first `/`. The check is made once, so it does not stop a "
             "caller who can write there.",
     .fails_closed = true,
     .wrong = "under = /var/log/*", .right = "under = /var/log"},
    {KEY(args, form, FORM, REPLACE), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "If there is any form, the caller's arguments as a whole must fit one, which admits "
             "them by itself. A form is space-separated patterns, one for each argument; an empty "
             "one fits a bare call. `{path}` is a path that `under` admits, and `{path:DIR}` one "
             "beneath DIR; with a wildcard, as in `{path:DIR/*.log}`, its real form must fit that. "
             "`{read}` and `{write}`, also with `:DIR`, are the same, but confine "
             "the program and grant that one file for this run; `hide` and carve-outs still hold. "
             "A missing `{write}` file is created, and removed again if the run fails and leaves "
             "it empty. Each may follow a literal prefix, as in `--file={path}`, and with `...` "
             "straight after it takes one argument or more. A lone `...`, anywhere but only once, is "
             "any number of arguments that the other keys admit.",
     .wrong = "form = -n [0-9]+ {path}", .right = "form = -n [0-9]+ {path:/var/log}"},
    {PLAIN_KEY(args, template, ARGUMENT, REPLACE, template), .widens = WIDENS_IF_CHANGED,
     .help = "The program's whole argument list, one argument to a line, in place of `fixed` and "
             "the caller's. `{1}`, `{2}` and so on are the caller's arguments, and each must exist "
             "in every `form`, before any `...`.",
     .wrong = "template = restart\ntemplate += {1}.service",
     .right = "form = web|mail\ntemplate = restart\ntemplate += {1}.service"},
    {KEY(args, deny, PATTERN, UNION), .widens = WIDENS_WITH_ARGUMENTS,
     .help = "Patterns. An argument that matches one is refused, whatever else admits it.",
     .wrong = "match = --[a-z=-]+\ndeny = --exec=(.*",
     .right = "match = --[a-z=-]+\ndeny = --exec(=.*)?"},
    {PLAIN_KEY(args, max, NUMBER, SCALAR, max), .widens = WIDENS_WITH_ARGUMENTS,
     .otherwise = "no limit", .most = INT32_MAX,
     .help = "The most arguments that the caller may give.",
     .wrong = "max = -1", .right = "max = 2"},
    {PLAIN_KEY(args, from, WORD, SCALAR, from_ssh), .widens = WIDENS_IF_CHANGED,
     CHOICES("argv", "ssh"), .fallback = "argv",
     .help = "Where the caller's arguments come from. `ssh` splits `SSH_ORIGINAL_COMMAND` with "
             "shell quoting, and expands nothing but the wildcards of a repeated path. Its first word "
             "must be the program's base name or path, or a `choice`, and is dropped. "
             "The run ends, as by a timeout, when the client goes away.",
     .wrong = "from = SSH_ORIGINAL_COMMAND", .right = "from = ssh"},

    {PLAIN_KEY(env, mode, WORD, SCALAR, inherit_environment), .widens = WIDENS_WITH_VARIABLES,
     CHOICES("clean", "inherit"), .fallback = "clean",
     .is_always_shown = true, .code = CODE_BAD_ENV_MODE,
     .help = "`clean` starts from the variables in `pass`, and `inherit` from all of the caller's. "
             "Then `remove` applies, and then `set`. The result is sorted by name.",
     .wrong = "mode = empty", .right = "mode = clean"},
    {KEY(env, pass, VARIABLES, UNION), .widens = WIDENS_WITH_VARIABLES,
     .help = "The caller's variables that the program gets. `*` is a wildcard. `POSTERN_RECEIPT` is "
             "never passed on.",
     .fails_closed = true,
     .wrong = "pass = PATH HOME", .right = "pass = PATH\npass += HOME\npass += LC_*"},
    {KEY(env, remove, VARIABLES, UNION), .widens = WIDENS_WITH_VARIABLES,
     .help = "Variables that the program does not get, although passed or inherited. `*` is a "
             "wildcard.",
     .wrong = "pass = AWS_*\nremove = $AWS_SECRET_ACCESS_KEY",
     .right = "pass = AWS_*\nremove = AWS_SECRET_ACCESS_KEY"},
    {KEY(env, set, ASSIGNMENT, BY_NAME), .widens = WIDENS_WITH_VARIABLES,
     .code = CODE_BAD_ASSIGNMENT,
     .help = "Variables to set, as `KEY=VALUE` with both sides trimmed. The last one of a name "
             "wins. The value is stored in the launcher, so it is no place for a secret.",
     .wrong = "set = LANG C.UTF-8", .right = "set = LANG=C.UTF-8"},

    {PLAIN_KEY(path, root, PATH, REPLACE, roots), .widens = WIDENS_WITH_PROGRAM_PLACES,
     .help = "The program's real path must lie beneath one of these directories.",
     .fails_closed = true,
     .wrong = "root = /usr/*", .right = "root = /usr/bin"},
    {PLAIN_KEY(path, deny, PATH, UNION, denied_roots), .widens = WIDENS_WITH_PROGRAM_PLACES,
     .help = "Neither the program's real path nor the path as found may lie beneath one of these. "
             "`.` refuses a program or link planted below the caller's directory.",
     .wrong = "deny = $PWD", .right = "deny = ."},
    {PLAIN_KEY(path, search, PATH, REPLACE, search), .widens = WIDENS_AS_SEARCH,
     .help = "Directories in which to look for the program, in place of the caller's `PATH`.",
     .fails_closed = true,
     .wrong = "search = /usr/bin:/bin", .right = "search = /usr/bin\nsearch += /bin"},

    {PLAIN_KEY(net, mode, WORD, STICKY, net_mode), .widens = WIDENS_AS_NETWORK,
     CHOICES(NET_MODE_NAMES), .fallback = "none",
     .sticky = NET_ALLOW, .is_always_shown = true, .code = CODE_BAD_NET_MODE,
     .help = "What the run's sockets may reach: nothing, a private loopback interface, that and "
             "what `host` lists, the TCP ports in `connect` and `bind`, or everything. Listing a "
             "`host` selects `hosts`.",
     .wrong = "mode = off", .right = "mode = none"},
    {PLAIN_KEY(net, host, HOST, UNION, hosts), .widens = WIDENS_WITH_HOSTS,
     .help = "The hosts to which the program may connect by TCP; no other name resolves. Each is a "
             "name, `*.` and a name for all names beneath it, an address, a range such as "
             "`10.0.0.0/8`, or `localhost` for the host's own. The port is 443 unless `:PORT` "
             "follows. Only Linux enforces this.",
     .wrong = "host = https://example.org/simple/",
     .right = "host = example.org\nhost += git.example.org:22"},
    {KEY(net, connect, NUMBER, UNION), .widens = WIDENS_IF_PORT_OPENED, .verb = "connects to port",
     .least = 1, .most = UINT16_MAX,
     .help = "With `mode = ports`, the TCP ports to which the program may connect, at any address. "
             "There is no UDP; if 53 is listed, the resolver is told to use TCP.",
     .wrong = "mode = ports\nconnect = example.org:443",
     .right = "mode = ports\nconnect = 53\nconnect += 443"},
    {KEY(net, bind, NUMBER, UNION), .widens = WIDENS_IF_PORT_OPENED, .verb = "listens on port",
     .most = UINT16_MAX,
     .help = "With `mode = ports`, the TCP ports on which the program may listen, at any address.",
     .wrong = "bind = 8080", .right = "mode = ports\nbind = 8080"},

    {PLAIN_KEY(fs, readable, GRANT, UNION, readable), .widens = WIDENS_WITH_FILES,
     .help = "Paths that the program may read and execute. Unlike `read_only`, this never takes "
             "write access away. An optional one that the caller may not reach is skipped. The "
             "read grants of presets, of Cordon JSON and of `--python` and its like go here.",
     .fails_closed = true,
     .wrong = "readable = ~/.cache/*", .right = "readable = -~/.cache/fonts"},
    {PLAIN_KEY(fs, read_only, GRANT, UNION, read_only), .widens = WIDENS_WITH_FILES,
     .help = "Paths that the program may read and execute. One that lies beneath a `read_write` "
             "path is a carve-out: it stays read-only, even to a `{write}`, and with a `-` it holds "
             "before the path exists. "
             "A pattern, such as `**/.git/hooks`, is always a carve-out, and grants nothing.",
     .takes_wildcards = true,
     .wrong = "read_only = $HOME/data", .right = "read_write = .\nread_only = .git/hooks"},
    {PLAIN_KEY(fs, read_write, GRANT, UNION, read_write), .widens = WIDENS_WITH_FILES,
     .help = "Paths that the program may read, execute and change. One that lies beneath a "
             "carve-out is writable again.",
     .fails_closed = true,
     .wrong = "read_write = ~", .right = "read_write = ~/project/out"},
    {PLAIN_KEY(fs, tmpfs, GRANT, UNION, tmpfs), .widens = WIDENS_WITH_FILES,
     .help = "Directories that are replaced by private, empty, writable ones for the run. Grants "
             "beneath one stay visible. Without namespaces only `/tmp` works: the run uses the real "
             "one, but only the entries that it made, and they are removed afterwards.",
     .wrong = "tmpfs = /var/cache\n[sandbox]\nnamespaces = never",
     .right = "tmpfs = /tmp"},
    {PLAIN_KEY(fs, hide, GRANT, UNION, hide), .widens = WIDENS_WITH_FILES,
     .help = "Paths that the program can neither read nor write, although they lie beneath a "
             "grant. It beats every grant beneath it too, and `{read}` and `{write}`. It may be a "
             "pattern, and with a `-` it holds before the path exists.",
     .takes_wildcards = true,
     .wrong = "read_write = .\nhide = *.{pem,key}",
     .right = "read_write = .\nhide = -.env\nhide += *.pem\nhide += *.key"},
    {PLAIN_KEY(fs, socket, GRANT, UNION, sockets), .widens = WIDENS_WITH_FILES,
     .help = "Unix sockets outside the run to which the program may connect.",
     .fails_closed = true,
     .wrong = "socket = $SSH_AUTH_SOCK", .right = "socket = {env:SSH_AUTH_SOCK}"},
    {KEY(fs, base, BOOLEAN, SCALAR), .widens = WIDENS_WITH_FILES, .fallback = "true",
     .help = "Whether a confined policy gets the `base` preset and, unless `net.mode` is `none`, "
             "`base-network`. They grant no home directory and no `/tmp`, and `/dev/tty` only if "
             "one of the standard streams is that terminal.",
     .wrong = "base = /usr", .right = "base = false\nread_only = /usr"},

    {PLAIN_KEY(limits, memory, SIZE, SCALAR, memory), .widens = WIDENS_IF_RAISED,
     .otherwise = "inherited", .least = 1, .most = INT64_MAX,
     .help = "The private writable mappings of each process (`RLIMIT_DATA`), touched or not: its "
             "heap, and all of each further thread's stack. Past it an allocation fails. Shared "
             "mappings, files in memory, the main stack and address space that is reserved with no "
             "access do not count. `total_memory` bounds what is really used.",
     .wrong = "memory = 0.5G", .right = "memory = 512M"},
    {PLAIN_KEY(limits, file_size, SIZE, SCALAR, file_size), .widens = WIDENS_IF_RAISED,
     .otherwise = "inherited", .most = INT64_MAX,
     .help = "The largest file that a process may write.",
     .wrong = "file_size = unlimited", .right = "file_size = 2G"},
    {PLAIN_KEY(limits, cpu_seconds, NUMBER, SCALAR, cpu_seconds), .widens = WIDENS_IF_RAISED,
     .otherwise = "inherited", .least = 1,
     .most = INT32_MAX,
     .help = "The processor time of each process, in seconds.",
     .wrong = "cpu_seconds = 5m", .right = "cpu_seconds = 300"},
    {PLAIN_KEY(limits, open_files, NUMBER, SCALAR, open_files), .widens = WIDENS_IF_RAISED,
     .otherwise = "inherited", .most = INT32_MAX,
     .help = "The most descriptors that each process may have open.",
     .wrong = "open_files = 1k", .right = "open_files = 1024"},
    {PLAIN_KEY(limits, processes, NUMBER, SCALAR, processes), .widens = WIDENS_IF_RAISED,
     .otherwise = "no limit", .least = 1, .most = 1 << 22,
     .help = "The most processes alive at once in the tree; threads do not count. One more `fork` "
             "fails with EAGAIN. Only Linux enforces this.",
     .wrong = "processes = 0", .right = "processes = 64"},

    {PLAIN_KEY(limits, total_memory, SIZE, SCALAR, total_memory), .widens = WIDENS_IF_RAISED,
     .otherwise = "no limit", .least = 1, .most = INT64_MAX,
     .help = "The memory that the whole tree really uses, with its shared memory and private "
             "`tmpfs`, and without the cache of ordinary files. Past it the tree is killed. It is "
             "sampled, so a run can overshoot for a moment.",
     .wrong = "total_memory = 50%", .right = "total_memory = 2G"},

    {KEY(sandbox, without, WORD, UNION), .widens = WIDENS_IF_ADDED, .verb = "may run without",
     CHOICES(GUARANTEE_NAMES),
     .help = "Guarantees that may be missing where the host cannot give them. They are still "
             "enforced where it can, and the receipt says which were. `lint` warns of each, and "
             "says what would be lost.",
     .wrong = "without = all", .right = "without = carve_outs  # postern: allow P120"},
    {PLAIN_KEY(sandbox, namespaces, WORD, SCALAR, namespaces), .widens = WIDENS_AS_NAMESPACES,
     CHOICES("auto", "always", "never"), .fallback = "auto",
     .help = "When to use Linux namespaces. `auto` confines by them where they are usable and take "
             "no power over files from the caller; a gate uses them only for the keys that need "
             "them.",
     .wrong = "namespaces = false", .right = "namespaces = never"},
    {PLAIN_KEY(sandbox, hide_processes, WORD, SCALAR, hide_processes),
     .widens = WIDENS_IF_LOWERED, CHOICES("false", "auto", "true"),
     .otherwise = "`auto` if confined, else `false`",
     .help = "Makes other processes invisible, by a PID namespace. Without one, `auto` goes on, and "
             "the receipt does not list `processes`. `true` then closes all beneath their numbers "
             "in `/proc` if the policy is confined, and refuses to start a gate.",
     .wrong = "hide_processes = true\nnamespaces = never", .right = "hide_processes = true"},
    {PLAIN_KEY(sandbox, new_session, BOOLEAN, STICKY, new_session), .widens = WIDENS_IF_LOWERED,
     .fallback = "false", .sticky = true,
     .help = "Detaches the program from the terminal's session.",
     .wrong = "new_session = always", .right = "new_session = true"},

    {KEY(receipt, to, OUTLET, SCALAR), .widens = WIDENS_AS_RECEIPT,
     CHOICES("stderr", "failure", "none", "syslog"),
     .otherwise = "`stderr`, or `none` with a log",
     .help = "Where the receipt goes. `failure` is standard error unless the program exited 0. "
             "`syslog` is `/dev/log`, with the head of the log if there is one. "
             "Any other value is a path; one that looks like a keyword needs a `./`, and under "
             "sudo a relative one is refused. Setting this key makes a launcher ignore "
             "`POSTERN_RECEIPT`.",
     .wrong = "to = $HOME/last-run.json", .right = "to = failure"},
    {PLAIN_KEY(receipt, log, PATH, SCALAR, log), .widens = WIDENS_IF_CHANGED,
     .help = "A hash-chained audit log, to which each run appends. Under sudo a relative path is "
             "refused.",
     .wrong = "log = /var/log/runs.jsonl\n[fs]\nread_write = /var/log",
     .right = "log = /var/log/runs.jsonl"},
    {KEY(receipt, sync, BOOLEAN, SCALAR), .widens = WIDENS_IF_LOWERED, .fallback = "true",
     .help = "Whether the log reaches the disk before the program starts, and again before the "
             "launcher exits.",
     .wrong = "sync = false", .right = "log = /var/log/runs.jsonl\nsync = false"},
    {KEY(receipt, required, BOOLEAN, SCALAR), .widens = WIDENS_IF_LOWERED, .fallback = "true",
     .help = "Whether a record that cannot be written stops the run. If false, it is a warning.",
     .wrong = "required = optional", .right = "required = false"},
    {KEY(receipt, redact, PATTERN, UNION), .widens = WIDENS_AS_REDACTION,
     .help = "Patterns. An argument that matches one is shown as `[redacted]` in records and "
             "messages.",
     .wrong = "redact = *secret*", .right = "redact = --token=.*"},
    {PLAIN_KEY(receipt, record, VARIABLE, UNION, record), .widens = WIDENS_IF_ADDED,
     .verb = "records the value of",
     .help = "The caller's variables whose values go into the receipt's `context`.",
     .wrong = "record = GITHUB_*", .right = "record = GITHUB_SHA\nrecord += SUDO_USER"},
    {PLAIN_KEY(receipt, inputs, PATH, UNION, inputs), .widens = WIDENS_IF_ADDED_OR_DROPPED,
     .verb = "records the names and hashes of", .takes_arguments = true,
     .help = "Files or directories to hash, file by file, before the start. Links are not followed. "
             "A missing one refuses the start. `{1}` is the caller's first argument.",
     .wrong = "inputs = src/*.c", .right = "inputs = src"},
    {PLAIN_KEY(receipt, outputs, PATH, UNION, outputs), .widens = WIDENS_IF_ADDED_OR_DROPPED,
     .verb = "records the names and hashes of", .takes_arguments = true,
     .help = "Files or directories to hash, file by file, after the tree has ended. Links are not "
             "followed. A missing one turns success into exit 5. `{1}` is as in `inputs`.",
     .wrong = "outputs = dist/*", .right = "outputs = dist"},
};
// clang-format on

const size_t policy_key_count = COUNT_OF(policy_keys);
_Static_assert(COUNT_OF(policy_keys) <= KEY_LIMIT, "raise KEY_LIMIT");
