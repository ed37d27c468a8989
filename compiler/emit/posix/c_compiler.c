#include "compiler/emit/posix/c_compiler.h"

#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum fitness { COMPILER_FITS, COMPILER_MISSING, COMPILER_UNKNOWN, COMPILER_FOREIGN };
enum { ABOUT_LIMIT = 64 * 1024 };

static const char *locate(struct arena *arena, const char *name)
{
    if (!strchr(name, '/'))
        return find_on_path(arena, name);
    /* Links stay, since ccache and clang go by the name that they are called by. */
    const char *directory = resolve_path(arena, file_directory(arena, name));
    bool is_usable = directory && access(name, X_OK) == 0;
    return is_usable ? file_join(arena, directory, path_name(name)) : NULL;
}

static bool split_command(struct arena *arena, const char *name, struct words *command)
{
    if (strchr(name, '/') && access(name, X_OK) == 0)
        ARRAY_PUSH(arena, command, str_copy(arena, str_from(name)));
    else
        add_words(arena, command, name);
    const char *path = command->count ? locate(arena, command->items[0]) : NULL;
    if (path)
        command->items[0] = str_copy(arena, str_from(path));
    return path != NULL;
}

static struct words with_words(struct arena *arena, struct words command, const char *more)
{
    command.capacity = command.count; /* so that the original's array is not written */
    add_words(arena, &command, more);
    return command;
}

/* Returns what `cc -v` prints. */
static struct str ask_about(struct arena *arena, struct words command)
{
    int ends[2];
    if (pipe(ends) != 0)
        return STR("");
    pid_t child = start_tool(arena, with_words(arena, command, "-v"), NULL, ends[1]);
    close(ends[1]);
    char *about = arena_take(arena, ABOUT_LIMIT, 1);
    size_t length = 0;
    for (ssize_t count; (count = read(ends[0], about + length, ABOUT_LIMIT - length)) > 0;)
        length += (size_t)count;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return (struct str){about, length};
}

static bool is_made_for(struct arena *arena, const struct target *target, struct str machine)
{
    for (struct str rest = str_from(target->machine), word; str_next_word(&rest, &word);)
        if (!str_find(machine, str_copy(arena, word)))
            return false;
    return true;
}

static void add_file_identity(struct buffer *identity, const char *path)
{
    struct stat status;
    if (path && stat(path, &status) == 0)
        buffer_printf(identity, "%s %lld %lld\n", path, (long long)status.st_size,
                      (long long)status.st_ctime);
}

static struct str identify(struct arena *arena, const struct c_compiler *compiler, struct str about)
{
    static const char *const helpers[] = {"as", "ld", "ld.lld"};
    struct buffer identity = {.arena = arena};
    buffer_append(&identity, about);
    struct words command = launcher_command(arena, compiler);
    for (size_t index = 0; index < command.count; index++)
        buffer_printf(&identity, "%s\n", command.items[index]);
    add_file_identity(&identity, command.items[0]);
    for (size_t index = 0; index < COUNT_OF(helpers); index++)
        add_file_identity(&identity, find_on_path(arena, helpers[index]));
    return buffer_text(&identity);
}

static enum fitness try_compiler(struct arena *arena, const struct target *target, const char *name,
                                 struct c_compiler *compiler)
{
    *compiler = (struct c_compiler){.target = target, .name = name};
    if (!split_command(arena, name, &compiler->command))
        return COMPILER_MISSING;
    struct str about = ask_about(arena, compiler->command), machine, rest;
    const char *line = str_find(about, "\nTarget: ");
    if (!line)
        return COMPILER_UNKNOWN;
    str_cut(str_between(line + 1, about.ptr + about.len), '\n', &machine, &rest);

    bool is_native = is_made_for(arena, target, machine);
    if (strcmp(path_name(compiler->command.items[0]), "zig") == 0)
        compiler->family = FAMILY_ZIG;
    else if (str_find(about, "clang version"))
        compiler->family = is_native ? FAMILY_CLANG : FAMILY_CROSS_CLANG;
    else if (!is_native)
        return COMPILER_FOREIGN;
    if (!target->family_flags[compiler->family])
        return COMPILER_FOREIGN;
    compiler->identity = identify(arena, compiler, about);
    return COMPILER_FITS;
}

static const char *explain(struct arena *arena, const struct c_compiler *compiler,
                           enum fitness fitness)
{
    const struct target *target = compiler->target;
    if (fitness == COMPILER_FITS)
        return NULL;
    const char *fault = fitness == COMPILER_MISSING   ? "is not found"
                        : fitness == COMPILER_UNKNOWN ? "does not answer -v as gcc or clang does"
                                                      : "builds for another system";
    return arena_printf(arena, "the C compiler '%s' %s; %s needs %s", compiler->name, fault,
                        target->name, target->install);
}

const char *find_c_compiler(struct arena *arena, const struct target *target, const char *named,
                            struct c_compiler *compiler)
{
    if (named)
        return explain(arena, compiler, try_compiler(arena, target, named, compiler));
    const char *preferred = getenv("CC");
    if (preferred && *preferred && strcmp(preferred, "cc") != 0) {
        enum fitness fitness = try_compiler(arena, target, preferred, compiler);
        if (fitness != COMPILER_FOREIGN)
            return explain(arena, compiler, fitness);
    }
    /* A system's own clang often comes without a linker for other systems. */
    if (try_compiler(arena, target, "cc", compiler) == COMPILER_FITS &&
        compiler->family != FAMILY_CROSS_CLANG)
        return NULL;
    for (const char *const *name = target->compilers; *name; name++)
        if (try_compiler(arena, target, *name, compiler) == COMPILER_FITS)
            return NULL;
    return arena_printf(arena, "no C compiler for %s is found; install %s, or name one with --cc",
                        target->name, target->install);
}

static struct words compile_command(struct arena *arena, const struct c_compiler *compiler)
{
    struct words command = with_words(arena, compiler->command, compiler->target->flags);
    add_words(arena, &command, compiler->target->family_flags[compiler->family]);
    return command;
}

struct words runtime_command(struct arena *arena, const struct c_compiler *compiler)
{
    return with_words(arena, compile_command(arena, compiler), "-c -o runtime.o runtime.c");
}

struct words launcher_command(struct arena *arena, const struct c_compiler *compiler)
{
    const struct target *target = compiler->target;
    struct words command = compile_command(arena, compiler);
    add_words(arena, &command,
              arena_printf(arena, "-o %s order.c runtime.o", launcher_name(arena, target)));
    add_words(arena, &command, target->link_flags);
    add_words(arena, &command, target->family_link_flags[compiler->family]);
    return command;
}

const char *launcher_name(struct arena *arena, const struct target *target)
{
    return arena_printf(arena, "launcher%s", target->suffix ? target->suffix : "");
}
