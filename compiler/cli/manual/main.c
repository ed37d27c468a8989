/* write-manual NAME prints templates/manual/NAME.in with its blanks filled. */
#include "compiler/base/embedded.h"
#include "compiler/base/template.h"
#include "compiler/base/version.h"
#include "compiler/cli/manual/manual.h"

static struct arena arena;

static const char *text_of(void (*part)(struct buffer *))
{
    struct buffer out = {.arena = &arena};
    part(&out);
    return buffer_text(&out).ptr;
}

int main(int argc, char **argv)
{
    const char *path = arena_printf(&arena, "templates/manual/%s.in", argc == 2 ? argv[1] : "");
    if (!find_embedded_file(path)) {
        fprintf(stderr, "write-manual: there is no %s\n", path);
        return 1;
    }
    const struct blank blanks[] = {
        {"VERSION", POSTERN_VERSION},
        {"ROFF_COMMANDS", text_of(roff_commands)},
        {"ROFF_FLAGS", text_of(roff_flags)},
        {"ROFF_KEYS", text_of(roff_keys)},
        {"ROFF_PRESETS", text_of(roff_presets)},
        {"COMMAND_NAMES", text_of(command_names)},
        {"BASH_CASES", text_of(bash_cases)},
        {"ZSH_COMMANDS", text_of(zsh_commands)},
        {"ZSH_CASES", text_of(zsh_cases)},
        {"FISH_RULES", text_of(fish_rules)},
        {"VIM_RULES", text_of(vim_rules)},
        {0},
    };
    return fputs(fill_blanks(&arena, path, blanks).ptr, stdout) < 0 || fflush(stdout) != 0;
}
