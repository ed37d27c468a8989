#include "compiler/lint/codes.h"

// clang-format off
const struct code_row code_rows[] = {
    {CODE_SYNTAX, SEVERITY_ERROR, "the text does not parse",
     "A policy is UTF-8 lines, each `[section]`, `key = value`, `key += value` or a `#` comment. "
     "There is no quoting, and no line goes on to the next. A file that starts with `{` must be "
     "strict JSON.",
     "[exec]\nprogram: date", "[exec]\nprogram = date", EXAMPLE_LINES},
    {CODE_NO_PROGRAM, SEVERITY_ERROR, "no program",
     "A policy says how one program may run, so it must name it. Lint a file that is only ever "
     "included with `--fragment`. Cordon JSON names no program: give it after `--`, or include the "
     "file in a policy.",
     "[exec]\ntimeout_ms = 1000", "[exec]\nprogram = date\ntimeout_ms = 1000", EXAMPLE_POLICY},
    {CODE_BAD_TIMEOUT, SEVERITY_ERROR, "the timeout is not a whole number",
     "`exec.timeout_ms` counts milliseconds, in digits alone.",
     "[exec]\ntimeout_ms = 2.5s", "[exec]\ntimeout_ms = 2500", EXAMPLE_LINES},
    {CODE_BAD_ENV_MODE, SEVERITY_ERROR, "unknown environment mode",
     "`env.mode` is `clean` or `inherit`.",
     "[env]\nmode = empty", "[env]\nmode = clean", EXAMPLE_LINES},
    {CODE_BAD_ASSIGNMENT, SEVERITY_ERROR, "not KEY=VALUE",
     "Each `env.set` is one variable's name, `=` and its value, which may be empty. To hand on the "
     "caller's value, use `env.pass`.",
     "[env]\nset = LANG", "[env]\nset = LANG=C", EXAMPLE_LINES},
    {CODE_BAD_NET_MODE, SEVERITY_ERROR, "unknown network mode",
     "`net.mode` is `none`, `loopback`, `hosts`, `ports` or `allow`.",
     "[net]\nmode = deny", "[net]\nmode = none", EXAMPLE_LINES},
    {CODE_BAD_ALLOW_EXTRA, SEVERITY_ERROR, "allow_extra is not a boolean",
     "`args.allow_extra` is `true`, `yes`, `1` or `on`, or else `false`, `no`, `0` or `off`. To "
     "admit particular arguments, use `args.allow`.",
     "[args]\nallow_extra = -v", "[args]\nallow = -v", EXAMPLE_LINES},
    {CODE_APPEND_TO_SCALAR, SEVERITY_ERROR, "+= on a key that takes one value",
     "Only a list can be added to. A second `=` on any other key replaces the first.",
     "[exec]\nworkdir += /srv", "[exec]\nworkdir = /srv", EXAMPLE_LINES},
    {CODE_BAD_VALUE, SEVERITY_ERROR, "the value does not fit the key",
     "The value is empty, out of range or of the wrong kind. A list takes one entry to a line.",
     "[env]\npass = PATH, HOME", "[env]\npass = PATH\npass += HOME", EXAMPLE_LINES},
    {CODE_BAD_PATTERN, SEVERITY_ERROR, "malformed pattern",
     "An argument's pattern is a POSIX extended regular expression that must match all of it. It is "
     "not a shell wildcard, and has no back-references. In `fs.hide`, `fs.read_only` and "
     "`{path:...}` it is a "
     "path with `*`, `?`, `[...]`, `**` as a whole name, and one `!(...)` at its end.",
     "[args]\nmatch = *.log", "[args]\nmatch = [a-z]+\\.log", EXAMPLE_LINES},
    {CODE_PAST_LIMIT, SEVERITY_ERROR, "past a limit",
     "A file may have 16 MiB, a value 128 KiB and a list 100,000 entries, and includes may be "
     "nested 32 deep. [fs] may have 256 patterns of 1,024 bytes each. "
     "A pattern is refused if its automaton would be too large, which happens when "
     "a counted repeat follows an open one that overlaps it. All of a policy's patterns together may "
     "take about half a second to compile, beyond a share for their length.",
     "[args]\nmatch = [ab]*a[ab]{40}", "[args]\nmatch = [ab]{41,80}", EXAMPLE_LINES},
    {CODE_BAD_INCLUDE, SEVERITY_ERROR, "the include cannot be used",
     "An include must be a readable regular file whose real name ends in `.policy` or `.json`, and "
     "must not lead back to itself. A relative path starts at the directory of the file that names "
     "it.",
     "include = ~/common.policy", "include = common.policy", EXAMPLE_LINES},
    {CODE_UNKNOWN_PRESET, SEVERITY_ERROR, "unknown preset",
     "Presets are built in, and `postern explain` lists them. Name one to a line. For a file of "
     "your own, use `include`.",
     "preset = python3", "preset = python", EXAMPLE_LINES},
    {CODE_CONFLICT, SEVERITY_ERROR, "settings contradict each other",
     "No launch could honour both. `leftovers = keep` cannot go with confinement, `hosts`, `ports`, "
     "`scratch` or `lock`, which all end with the launcher. `net.host` cannot go with another "
     "`net.mode` in one file, or in includes that lie side by side. `args.template` needs an "
     "`args.form`. A field of Cordon JSON may be given only once.",
     "[exec]\nleftovers = keep\nscratch = true", "[exec]\nleftovers = keep", EXAMPLE_LINES},
    {CODE_BAD_PLACEHOLDER, SEVERITY_ERROR, "the placeholder has no value",
     "`{scratch}` in a path needs `exec.scratch`. `{prefix}` can only start a read grant that is no "
     "pattern. `{env:NAME}` needs one variable's name. `{path}`, "
     "`{read}` and `{write}` need `args.under` or a directory of their own. A `{N}`, in a template or in "
     "`receipt.inputs` or `outputs`, must exist in every form, before any `...`. `{choice}` needs `exec.choice`, and stands only in "
     "`exec.program`.",
     "[exec]\nworkdir = {scratch}", "[exec]\nscratch = true\nworkdir = {scratch}", EXAMPLE_LINES},
    {CODE_BAD_INTERPRETER, SEVERITY_ERROR, "the interpreter cannot be granted",
     "`--python`, `--ruby` and `--python-venv` grant an installation on this machine. It must "
     "exist, and must not be `/`, `~`, `~/.local` or above `~`. A virtualenv beneath a write grant "
     "could have been edited by an earlier run, so its Python must be granted some other way, such "
     "as with `--python`.",
     "postern inspect --python-venv /nonexistent", "postern inspect --add python", EXAMPLE_COMMAND},
    {CODE_LOOKALIKE, SEVERITY_ERROR, "a protection does not mean what it looks like",
     "A policy has no quoting, lists or expansion, and only `#` starts a comment. In a key such as "
     "`hide`, `deny`, `redact` or `set`, a value that looks as if it had them would protect nothing, "
     "and so would one that a `#` cuts short. Where the value is meant as it stands, write `%=` in "
     "place of `=`, and `%25` for each `%`.",
     "[fs]\nhide = -.env, -.key", "[fs]\nhide = -.env\nhide += -.key\nhide %= -Smith, Jo",
     EXAMPLE_LINES},
    {CODE_NOT_A_FILE, SEVERITY_ERROR, "a word would be taken for a file's name",
     "`receipt.to`, `receipt.log`, `exec.lock` and the keys that protect paths take a word such as "
     "`off`, `true` or `stdout` for the name of a file. To turn one off, leave it out, or write "
     "`to = none`. A file of such a name is `./off`.",
     "[receipt]\nto = off", "[receipt]\nto = none", EXAMPLE_LINES},

    {CODE_NO_TIMEOUT, SEVERITY_WARNING, "no timeout",
     "A program that hangs holds its caller, and any lock, for ever.",
     "[exec]\nprogram = make", "[exec]\nprogram = make\ntimeout_ms = 600000", EXAMPLE_POLICY},
    {CODE_ZERO_TIMEOUT, SEVERITY_WARNING, "the timeout is 0",
     "0 turns the timeout off. Where that is meant, as for an interactive shell, say so with a "
     "comment.",
     "[exec]\ntimeout_ms = 0", "[exec]\ntimeout_ms = 0  # postern: allow P101", EXAMPLE_LINES},
    {CODE_INHERITS, SEVERITY_WARNING, "the environment is inherited",
     "The program gets every variable that is not removed by name, secrets included.",
     "[env]\nmode = inherit", "[env]\npass = PATH\npass += HOME", EXAMPLE_LINES},
    {CODE_ANY_ARGUMENT, SEVERITY_WARNING, "any argument is admitted",
     "Many programs have an option that runs a command or writes a file. Say which arguments are "
     "meant, with `allow`, `match`, `under` or `form`.",
     "[args]\nallow_extra = true", "[args]\nallow = -v\nmatch = [a-z]+", EXAMPLE_LINES},
    {CODE_UNKNOWN_SECTION, SEVERITY_ERROR, "unknown section",
     "The settings beneath it would not be enforced.",
     "[network]\nmode = none", "[net]\nmode = none", EXAMPLE_LINES},
    {CODE_UNKNOWN_KEY, SEVERITY_ERROR, "unknown key",
     "The line would not be enforced, so a misspelt `remove` would leak what it names. The same "
     "goes for a field of Cordon JSON.",
     "[env]\npass = CI_*\nremvoe = CI_JOB_TOKEN", "[env]\npass = CI_*\nremove = CI_JOB_TOKEN",
     EXAMPLE_LINES},
    {CODE_CUT_VALUE, SEVERITY_WARNING, "a # cuts the value short",
     "`#` starts a comment anywhere, even within a word. In a pattern, write it as `\\x23`. In any "
     "other value, write `%=` for `=` and `%23` for `#`.",
     "[args]\nfixed = --color=#ff0000", "[args]\nfixed %= --color=%23ff0000", EXAMPLE_LINES},
    {CODE_QUOTED_VALUE, SEVERITY_WARNING, "the value is in quotes",
     "A policy has no quoting, so the quotes are part of the value. Spaces need none.",
     "[args]\nfixed = \"hello world\"", "[args]\nfixed = hello world", EXAMPLE_LINES},
    {CODE_JOINED_ARGUMENTS, SEVERITY_WARNING, "several values on one line",
     "Each line is one value, spaces and all. No shell splits it, and only `#` starts a comment.",
     "[args]\nfixed = --silent --fail", "[args]\nfixed = --silent\nfixed += --fail", EXAMPLE_LINES},
    {CODE_NO_EFFECT, SEVERITY_WARNING, "the line has no effect",
     "Another setting, or the lack of one, makes this line do nothing. The policy may then allow "
     "more or less than it seems to.",
     "[net]\nconnect = 443", "[net]\nmode = ports\nconnect = 443", EXAMPLE_LINES},
    {CODE_BAKED_SECRET, SEVERITY_WARNING, "a secret in env.set",
     "The value is stored in the launcher, where anyone who can read the file can find it. Let the "
     "caller supply it.",
     "[env]\nset = API_TOKEN=f00dfeed1234", "[env]\npass = API_TOKEN", EXAMPLE_LINES},
    {CODE_INJECTING_VARIABLE, SEVERITY_WARNING, "a passed variable lets the caller run code",
     "`LD_PRELOAD`, `BASH_ENV`, `NODE_OPTIONS`, `PYTHONPATH` and their kin make the program load "
     "code of the caller's choice, whatever the argument rules say. Set a fixed value.",
     "[env]\npass = LD_LIBRARY_PATH", "[env]\nset = LD_LIBRARY_PATH=/opt/app/lib", EXAMPLE_LINES},
    {CODE_ADMITS_OPTIONS, SEVERITY_WARNING, "a wildcard admits options",
     "A pattern for names also matches words that start with `-`, which the program reads as "
     "options. Restrict the first character, deny `-.*`, or end `fixed` with `--`.",
     "[args]\nmatch = [a-z0-9-]+", "[args]\nmatch = [a-z0-9][a-z0-9-]*", EXAMPLE_LINES},
    {CODE_OPEN_INTERPRETER, SEVERITY_WARNING, "an unconfined interpreter with free arguments",
     "A shell or interpreter runs whatever its arguments say, with all of the caller's access to "
     "files. Confine it with an `[fs]` section, or fix the script that it runs.",
     "[exec]\nprogram = bash\n[args]\nallow_extra = true  # postern: allow P103",
     "[exec]\nprogram = bash\n[args]\nallow_extra = true  # postern: allow P103\n[fs]\n"
     "read_write = .", EXAMPLE_LINES},
    {CODE_WIDE_WRITE, SEVERITY_WARNING, "a write grant covers ~ or /",
     "A program that can write start-up files such as `~/.profile` has its code run later, outside "
     "the policy.",
     "[fs]\nread_write = ~", "[fs]\nread_write = ~/project", EXAMPLE_LINES},
    {CODE_UNNAMED_LOG, SEVERITY_WARNING, "a log without a name",
     "Every record would be labelled `unnamed`, so that runs of different policies look alike.",
     "[receipt]\nlog = /var/log/runs.jsonl", "name = backup\n[receipt]\nlog = /var/log/runs.jsonl",
     EXAMPLE_LINES},
    {CODE_NOT_EXPANDED, SEVERITY_WARNING, "this is not expanded",
     "No shell reads a policy. `$NAME` and `~user` stay as they are written. So does `*` in any "
     "path but those of `fs.hide` and `fs.read_only`, and `{scratch}` when there is no scratch "
     "directory. A path in [fs] may start with `{env:NAME}`.",
     "[fs]\nreadable = $HOME/data", "[fs]\nreadable = ~/data", EXAMPLE_LINES},
    {CODE_WRITABLE_RECORD, SEVERITY_WARNING, "a write grant covers the log or the lock",
     "The program could rewrite its own audit trail or drop the lock, so every launch would be "
     "refused.",
     "[exec]\nlock = /srv/data/lock\n[fs]\nread_write = /srv/data",
     "[exec]\nlock = /run/lock/data\n[fs]\nread_write = /srv/data", EXAMPLE_LINES},
    {CODE_NO_NAMESPACES, SEVERITY_WARNING, "a key needs the namespaces that are forbidden",
     "On Linux, any `tmpfs` but `/tmp` needs namespaces, and so does `hide_processes = true` in a "
     "gate. So with `namespaces = never` every launch would exit 6.",
     "[sandbox]\nhide_processes = true\nnamespaces = never", "[sandbox]\nhide_processes = true",
     EXAMPLE_LINES},
    {CODE_BARE_DOT, SEVERITY_WARNING, "a dot in a pattern matches any byte",
     "The words of `match`, `option` and `form` are patterns, so `nginx.service` also admits "
     "`nginx*service` and `nginx/service`. Write `\\.` for a dot, or `.{1}` where any byte is meant.",
     "[args]\nform = restart nginx.service", "[args]\nform = restart nginx\\.service",
     EXAMPLE_LINES},
    {CODE_EXCUSED_GUARANTEE, SEVERITY_WARNING, "a guarantee may be missing",
     "On a host that cannot give a guarantee in `sandbox.without`, the program runs without it, and "
     "only the receipt says so. The warning says what is then lost. Where that is acceptable, say "
     "so with a comment.",
     "[sandbox]\nwithout = network", "[sandbox]\nwithout = network  # postern: allow P120",
     EXAMPLE_LINES},
    {CODE_WIDE_HOST, SEVERITY_WARNING, "a host line admits strangers",
     "Anybody can get a name beneath `com`, `co.uk`, `github.io` or `amazonaws.com`, so such a "
     "wildcard lets the program send a secret to whoever wants it. Only the best known of these "
     "domains are recognised. The same goes for a range such as `0.0.0.0/0`, and a range that covers "
     "a cloud's metadata address gives the program the machine's credentials.",
     "[net]\nhost = *.github.io", "[net]\nhost = example.github.io", EXAMPLE_LINES},
    {CODE_WAY_TO_SHELL, SEVERITY_WARNING, "a gate's program is a known way to a shell",
     "Pagers, editors and database prompts take commands such as `!sh`. `systemctl` and `git log` "
     "start a pager. `find`, `tar`, `env` and their like run what an argument, a variable or a file "
     "names. Behind sudo or SSH, that gives the caller all that the gate's user has. Only the best "
     "known programs are recognised. `noexec` stops other programs, but only confinement stops "
     "`less` or `vim` from opening other files.",
     "[exec]\nprogram = less", "[exec]\nprogram = less\nnoexec = true", EXAMPLE_LINES},

    {CODE_OPEN_NETWORK, SEVERITY_INFO, "the network is open",
     "The program can reach any address, by any protocol. If TCP to a few hosts or ports is "
     "enough, list them.",
     "[net]\nmode = allow", "[net]\nhost = example.org", EXAMPLE_LINES},
    {CODE_UNROOTED_PROGRAM, SEVERITY_INFO, "the program is a path, and there is no path.root",
     "The path may be, or pass through, a link to anywhere. `path.root` says where the real file "
     "must lie.",
     "[exec]\nprogram = /opt/app/bin/sync",
     "[exec]\nprogram = /opt/app/bin/sync\n[path]\nroot = /opt/app", EXAMPLE_LINES},
};
// clang-format on

const size_t code_row_count = COUNT_OF(code_rows);

static const struct code_row *numbered_row(uint64_t number)
{
    for (size_t i = 0; i < code_row_count; i++)
        if (code_rows[i].code == number)
            return &code_rows[i];
    return NULL;
}

const struct code_row *code_row(enum code code)
{
    return numbered_row(code);
}

const struct code_row *code_find(struct str name)
{
    uint64_t number = 0;
    if (name.len != 4 || lower_case(name.ptr[0]) != 'p' ||
        !str_to_number(str_skip(name, 1), 10, &number))
        return NULL;
    return numbered_row(number);
}

const char *severity_name(enum severity severity)
{
    static const char names[][8] = {"error", "warning", "info"};
    return names[severity];
}
