/* Each input comes in two sizes, one ten times the other, to show what grows faster than it. */
#include "tests/bench/groups.h"
#include "tests/bench/variants.h"

#include <err.h>

enum { ROUNDS = 5, MOST_PATHS = 3000 };

static const struct input {
    const char *name;
    int count;
    bool confines;
    const char *lines;           /* that come once */
    const char *line, *argument; /* that come `count` times, with a number for each `#`; or null */
    const char *arguments;       /* that come once; or null */
} inputs[] = {
    {"read grants", MOST_PATHS, true, "[fs]\n", .line = "read_only = many/#\n"},
    {"write grants", MOST_PATHS, true, "[fs]\n", .line = "read_write = many/#\n"},
    {"`read_only` carve-outs", MOST_PATHS, true, "[fs]\nread_write = many\n",
     .line = "read_only = many/#\n"},
    {"hidden files", MOST_PATHS, true, "[fs]\nread_write = many\n", .line = "hide = many/#/file\n"},
    {"patterns in `hide`", 250, true, "[fs]\nread_write = many\n",
     .line = "hide = many/**/key-#-*.pem\n"},
    {"`{read}` arguments", MOST_PATHS, true, "[args]\nform = {read:many}...\n",
     .argument = " many/#/file"},
    {"`{path}` arguments", MOST_PATHS, false, "[args]\nform = {path:many/*/file}...\n",
     .argument = " many/#/file"},
    {"allowed arguments, all given", 10000, false, "[args]\n", .line = "allow = --option-#\n",
     .argument = " --option-#"},
    {"patterns in `match`", 3000, false, "[args]\n", .line = "match = --level-#=[a-z]{1,8}\n",
     .argument = " --level-#=high"},
    {"forms", 3000, false, "[args]\n", .line = "form = task-# start|stop [0-9]+\n",
     .arguments = " task-99 stop 5"},
    {"choices", 10000, false, "program = /usr/bin/{choice}\nchoice = true\n",
     .line = "choice = tool-#\n", .arguments = " true"},
    {"hosts", 10000, false, "[net]\n", .line = "host = mirror-#.example.test\n"},
    {"variables set", 10000, false, "[env]\n", .line = "set = SETTING_#=#\n"},
};

/* The numbers come in no order. */
static const char *repeated(const char *start, const char *model, int count)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        err(1, "cannot allocate");
    fputs(start ? start : "", out);
    for (int i = 0; model && i < count; i++)
        for (const char *at = model; *at; at++)
            if (*at == '#')
                fprintf(out, "%d", i * 7919 % count);
            else
                fputc(*at, out);
    finish_file(out);
    return text;
}

static struct variant variant_of(const struct input *input, int count)
{
    const char *number =
        count < 1000 ? phrase("%d", count) : phrase("%d,%03d", count / 1000, count % 1000);
    return (struct variant){.name = phrase("%s %s", number, input->name),
                            .lines = repeated(input->lines, input->line, count),
                            .arguments = repeated(input->arguments, input->argument, count),
                            .confines = input->confines};
}

void measure_scale(void)
{
    enum { INPUTS = sizeof inputs / sizeof *inputs };
    struct variant variants[2 * INPUTS];
    shell("mkdir input output many && cd many && seq 0 %d | xargs mkdir && "
          "seq -f %%g/file 0 %d | xargs touch",
          MOST_PATHS, MOST_PATHS);
    for (size_t i = 0; i < INPUTS; i++) {
        variants[2 * i] = variant_of(&inputs[i], inputs[i].count / 10);
        variants[2 * i + 1] = variant_of(&inputs[i], inputs[i].count);
    }
    time_variants(variants, sizeof variants / sizeof *variants, ROUNDS);
}
