#include "compiler/emit/sources.h"

#include "compiler/base/embedded.h"
#include "compiler/base/template.h"
#include "compiler/base/version.h"

static const char *family_flags(struct arena *arena, const struct target *target)
{
    static const char *const names[FAMILY_COUNT] = {"GCC", "CLANG", "CROSS_CLANG", "ZIG"};
    struct buffer out = {.arena = arena};
    for (int family = 0; family < FAMILY_COUNT; family++) {
        const char *name = names[family], *link_flags = target->family_link_flags[family];
        if (!target->family_flags[family])
            continue;
        buffer_printf(&out, "\nFAMILIES += %s\nFLAGS_%s = %s\nLINK_FLAGS_%s = %s\n", name, name,
                      target->family_flags[family], name, link_flags ? link_flags : "");
    }
    return buffer_text(&out).ptr;
}

static const char *quoted_compilers(struct arena *arena, const struct target *target)
{
    struct buffer out = {.arena = arena};
    buffer_puts(&out, " cc");
    for (const char *const *compiler = target->compilers; *compiler; compiler++)
        buffer_printf(&out, " '%s'", *compiler);
    return buffer_text(&out).ptr;
}

struct str linker_script(const struct target *target)
{
    return str_from(target->linker_script ? find_embedded_file(target->linker_script)->text : "");
}

struct str makefile_source(struct arena *arena, const struct target *target)
{
    const struct blank blanks[] = {
        {"VERSION", POSTERN_VERSION},
        {"TARGET", target->name},
        {"SUFFIX", target->suffix},
        {"MACHINE", target->machine},
        {"INSTALL", target->install},
        {"COMPILERS", quoted_compilers(arena, target)},
        {"FLAGS", target->flags},
        {"LINK_FLAGS", target->link_flags},
        {"FAMILY_FLAGS", family_flags(arena, target)},
        {"LINKER_SCRIPT", linker_script(target).ptr},
        {0},
    };
    return fill_blanks(arena, "templates/Makefile.in", blanks);
}
