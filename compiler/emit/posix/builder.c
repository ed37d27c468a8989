#include "compiler/emit/posix/builder.h"

#include "compiler/base/embedded.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/base/version.h"
#include "compiler/emit/sources.h"
#include "compiler/emit/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A directory for one compiler at a time. It has the names that an emitted directory has, so that
 * both run the very same commands. */
struct build_slot {
    const char *directory;
    pid_t process; /* 0 when idle */
    void *owner;
    bool has_runtime; /* runtime.o and launcher.ld */
};

static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

static void defer_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    /* A second signal is obeyed at once. */
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        if (signal(numbers[index], SIG_IGN) != SIG_IGN)
            sigaction(numbers[index], &action, NULL);
}

struct builder make_builder(struct arena *arena, const struct c_compiler *compiler,
                            struct cache cache)
{
    const char *tools = arena_printf(arena, "%s %s %.*s", POSTERN_VERSION, compiler->target->name,
                                     STR_ARG(compiler->identity));
    const char *tools_digest = digest_of_both(arena, str_from(tools), STR(""));
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        tools_digest =
            digest_of_both(arena, str_from(tools_digest), (struct str){file->text, file->length});
    return (struct builder){
        .arena = arena, .compiler = compiler, .cache = cache, .tools_digest = tools_digest};
}

static const char *cannot(struct arena *arena, const char *action, const char *path, int error)
{
    return error ? arena_printf(arena, "cannot %s '%s': %s", action, path, strerror(error)) : NULL;
}

static const char *write_in_slot(struct arena *arena, const struct build_slot *slot,
                                 const char *name, struct str content)
{
    const char *path = file_join(arena, slot->directory, name);
    FILE *file = fopen(path, "wb");
    if (!file)
        return cannot(arena, "write", path, errno);
    int error = fwrite(content.ptr, 1, content.len, file) == content.len ? 0 : errno;
    return cannot(arena, "write", path, fclose(file) != 0 ? errno : error);
}

static const char *make_directory(struct builder *builder)
{
    const char *given = getenv("TMPDIR");
    const char *parent = given && path_is_absolute(given) ? given : "/tmp";
    defer_signals();
    builder->directory = mkdtemp(arena_printf(builder->arena, "%s/postern-XXXXXX", parent));
    return cannot(builder->arena, "make a temporary directory in", parent,
                  builder->directory ? 0 : errno);
}

static struct build_slot *idle_slot(struct builder *builder)
{
    for (size_t index = 0; index < builder->slots.count; index++)
        if (!builder->slots.items[index].process)
            return &builder->slots.items[index];
    size_t number = builder->slots.count;
    const char *directory = builder->directory;
    if (number > 0) {
        directory = arena_printf(builder->arena, "%s/%zu", directory, number);
        make_directories(builder->arena, directory, 0700); /* a failure shows at the first write */
    }
    ARRAY_PUSH(builder->arena, &builder->slots, (struct build_slot){.directory = directory});
    return &builder->slots.items[number];
}

static const char *start_compiler(struct builder *builder, struct arena *scratch,
                                  struct build_slot *slot, struct words command)
{
    const char *path = file_join(scratch, slot->directory, "messages");
    int messages = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (messages < 0)
        return cannot(scratch, "write", path, errno);
    pid_t process = start_tool(scratch, command, slot->directory, messages);
    int error = errno;
    close(messages);
    if (process < 0)
        return cannot(scratch, "start", command.items[0], error);
    slot->process = process;
    builder->busy++;
    return NULL;
}

static struct build_slot *await_slot(struct builder *builder, int *status)
{
    for (;;) {
        pid_t process = wait(status); /* which may be a child that postern inherited */
        for (size_t index = 0; index < builder->slots.count; index++)
            if (builder->slots.items[index].process == process)
                return &builder->slots.items[index];
    }
}

static struct build_result collect(struct builder *builder, struct arena *arena, const char *name)
{
    int status = 0;
    struct build_slot *slot = await_slot(builder, &status);
    slot->process = 0;
    builder->busy--;
    struct build_result result = {.owner = slot->owner};
    const char *path = file_join(arena, slot->directory, name);
    int error = status == 0 ? read_file(arena, path, LAUNCHER_FILE_LIMIT, &result.bytes) : 0;
    if (interruption) {
        result.fault = "interrupted";
    } else if (error && error != ENOENT) {
        result.fault = cannot(arena, "read", path, error);
    } else if (status != 0 || error) {
        const struct c_compiler *compiler = builder->compiler;
        result.fault = arena_printf(arena, "the C compiler '%s' failed", compiler->name);
        if (compiler->family == FAMILY_CROSS_CLANG)
            result.fault = arena_printf(arena, "%s; %s needs %s", result.fault,
                                        compiler->target->name, compiler->target->install);
        read_file(arena, file_join(arena, slot->directory, "messages"), LAUNCHER_FILE_LIMIT,
                  &result.messages);
    }
    unlink(path);
    return result;
}

static struct build_result obtain_runtime(struct builder *builder, struct build_slot *slot)
{
    struct arena *arena = builder->arena;
    const char *key = arena_printf(arena, "runtime-%s", builder->tools_digest);
    struct build_result result = {0};
    if (cache_fetch(arena, builder->cache, key, &result.bytes))
        return result;
    result.fault =
        write_in_slot(arena, slot, "runtime.c", runtime_source(arena, builder->compiler->target));
    if (!result.fault)
        result.fault =
            start_compiler(builder, arena, slot, runtime_command(arena, builder->compiler));
    if (!result.fault)
        result = collect(builder, arena, "runtime.o");
    if (!result.fault)
        cache_store(arena, builder->cache, key, result.bytes);
    return result;
}

static const char *add_runtime_to_slot(struct builder *builder, struct arena *scratch,
                                       struct build_slot *slot)
{
    if (slot->has_runtime)
        return NULL;
    slot->has_runtime = true;
    const char *fault = write_in_slot(scratch, slot, "runtime.o", builder->runtime_object);
    return fault ? fault
                 : write_in_slot(scratch, slot, "launcher.ld",
                                 linker_script(builder->compiler->target));
}

struct build_result start_launcher(struct builder *builder, struct arena *scratch,
                                   struct str members, void *owner)
{
    const char *fault = interruption ? "interrupted" : NULL;
    if (!builder->directory)
        fault = make_directory(builder);
    if (fault)
        return (struct build_result){.fault = fault};
    struct build_slot *slot = idle_slot(builder);
    slot->owner = owner;
    if (!builder->runtime_object.ptr) {
        struct build_result runtime = obtain_runtime(builder, slot);
        if (runtime.fault)
            return runtime;
        builder->runtime_object = runtime.bytes;
    }
    fault = add_runtime_to_slot(builder, scratch, slot);
    if (!fault)
        fault = write_in_slot(scratch, slot, "order.c", order_source(scratch, members));
    if (!fault)
        fault =
            start_compiler(builder, scratch, slot, launcher_command(scratch, builder->compiler));
    return (struct build_result){.fault = fault};
}

struct build_result finish_launcher(struct builder *builder, struct arena *scratch)
{
    return collect(builder, scratch, launcher_name(scratch, builder->compiler->target));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void close_builder(struct builder *builder)
{
    enum { OPEN_DIRECTORIES = 8 };
    if (builder->directory)
        nftw(builder->directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    if (interruption)
        raise(interruption);
}
