#include "tests/bench/groups.h"
#include "tests/bench/variants.h"

enum { ROUNDS = 41 };

static const struct variant features[] = {
    {"Nothing more", .lines = ""},
    {"A form", "[args]\nform = start|stop [a-z]+ {path:input}\n", .arguments = " stop web input/a"},
    {"`{read}` and `{write}`", "[args]\nform = {read:files} {write:files}\n",
     .arguments = " files/a files/b", .confines = true},
    {"`choice`", "program = /usr/bin/{choice}\nchoice = false\nchoice = true\n",
     .arguments = " true"},
    {"`noexec`", .lines = "noexec = true\n"},
    {"`lock`", .lines = "lock = run.lock\n"},
    {"`log`, without `sync`", .lines = "[receipt]\nlog = audit.log\nsync = false\n"},
    {"`inputs` and `outputs`", .lines = "[receipt]\ninputs = input\noutputs = output\n"},
    {"A pin", "", .is_pinned = true},
    {"`scratch`", .lines = "scratch = true\n"},
    {"Presets `cc`, `git`, `python`", "", .head = "preset = cc\npreset = git\npreset = python\n",
     .confines = true},
    {"A `read_only` carve-out", "[fs]\nread_only = output/kept\n", .confines = true},
    {"`hide`", "[fs]\nhide = output/secret\n", .confines = true},
    {"A pattern in `hide`", "[fs]\nhide = output/**/.env\n", .confines = true},
    {"`tmpfs = /tmp`", "[fs]\ntmpfs = /tmp\n", .confines = true},
    {"`hide_processes`", .lines = "[sandbox]\nhide_processes = true\n"},
    {"`loopback`", .lines = "[net]\nmode = loopback\n"},
    {"`ports`", .lines = "[net]\nmode = ports\nconnect = 443\n"},
    {"`host`", .lines = "[net]\nhost = example.test\n"},
    {"`memory`", .lines = "[limits]\nmemory = 1G\n"},
    {"`file_size`", .lines = "[limits]\nfile_size = 1G\n"},
    {"`cpu_seconds`", .lines = "[limits]\ncpu_seconds = 10\n"},
    {"`open_files`", .lines = "[limits]\nopen_files = 256\n"},
    {"`processes`", .lines = "[limits]\nprocesses = 64\n"},
    {"`total_memory`", .lines = "[limits]\ntotal_memory = 1G\n"},
    {"The agent shell", "scratch = true\n", .head = "include = ../agent-shell.policy\n",
     .confines = true},
};

void measure_features(void)
{
    shell("git init -q && mkdir -p input output/kept files && "
          "touch input/a output/secret files/a files/b");
    time_variants(features, sizeof features / sizeof *features, ROUNDS);
}
