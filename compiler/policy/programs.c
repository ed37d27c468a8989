#include "compiler/policy/programs.h"

#include "runtime/admit/admit.h"

struct values policy_programs(struct arena *arena, const struct policy *policy)
{
    struct values programs = {0};
    const struct value *program = &policy->exec.program;
    if (program->text.ptr && !policy->exec.choice.count)
        ARRAY_PUSH(arena, &programs, *program);
    for (size_t i = 0; program->text.ptr && i < policy->exec.choice.count; i++) {
        struct value chosen = policy->exec.choice.items[i];
        struct memory_mark mark = mark_memory();
        const char *name = program_for_choice(program->text.ptr, chosen.text.ptr);
        chosen.text = str_from(str_copy(arena, str_from(name)));
        release_memory(mark);
        ARRAY_PUSH(arena, &programs, chosen);
    }
    return programs;
}

/* The signs that are left out separate paths, or make a list, a wildcard or a quotation in some
 * other language. A pin relies on there being no space and no `=`. */
bool is_choice_name(struct str name)
{
    for (size_t i = 0; i < name.len; i++)
        if ((uint8_t)name.ptr[i] <= ' ' || strchr("/\\:,;|*?[]{}()<>\"'`$=\x7f", name.ptr[i]))
            return false;
    return name.len && !str_is(name, ".") && !str_is(name, "..") && !str_is(name, "~") &&
           !str_starts_with(name, "--postern-");
}
