#include "compiler/tools/git/posix/objects.h"

#include "compiler/base/buffer.h"

#include <string.h>

enum { CHUNK_SIZE = 8192, MODE_KIND_BITS = 0170000 };

bool ask_git(struct arena *arena, const char *directory, const char *const *words, bool is_quiet,
             struct str *output)
{
    struct git_process process;
    struct buffer out = {.arena = arena};
    if (!start_git(arena, directory, words, is_quiet, &process))
        return false;
    for (size_t count;
         (count = fread(buffer_reserve(&out, CHUNK_SIZE), 1, CHUNK_SIZE, process.answers));)
        out.length += count;
    *output = buffer_text(&out);
    return finish_git(&process);
}

struct git_store *open_store(struct arena *arena, const char *directory)
{
    static const char *const words[] = {"cat-file", "--batch", NULL};
    struct git_store *store = ARENA_NEW(arena, struct git_store, 1);
    if (!start_git(arena, directory, words, false, &store->process))
        *store = (struct git_store){.is_broken = true};
    return store;
}

void close_store(struct git_store *store)
{
    if (store->process.answers)
        finish_git(&store->process);
}

static bool read_line(struct arena *arena, FILE *stream, struct str *line)
{
    struct buffer out = {.arena = arena};
    int byte = 0;
    while ((byte = getc(stream)) != EOF && byte != '\n')
        buffer_byte(&out, (char)byte);
    *line = buffer_text(&out);
    return byte != EOF;
}

/* An answer is "ID TYPE SIZE", the content and a newline; or the name and why it is no object. */
bool read_object(struct arena *arena, struct git_store *store, const char *name,
                 struct git_object *object)
{
    FILE *answers = store->process.answers;
    struct str line, id, type;
    uint64_t size = 0;
    if (store->is_broken || strpbrk(name, "\r\n"))
        return false;
    store->is_broken = !tell_git(&store->process, name) || !read_line(arena, answers, &line);
    if (store->is_broken || !str_cut(line, ' ', &id, &line) || !str_cut(line, ' ', &type, &line) ||
        !str_to_number(line, 10, &size))
        return false;
    char *content = arena_take(arena, (size_t)size + 1, 1);
    store->is_broken = fread(content, 1, (size_t)size + 1, answers) != size + 1;
    content[size] = '\0';
    *object = (struct git_object){str_copy(arena, id), {content, (size_t)size}};
    return !store->is_broken;
}

/* An entry is "MODE NAME", a NUL and an id in binary, which is as long as the tree's own. */
bool next_entry(struct arena *arena, struct git_object *tree, struct git_entry *entry)
{
    struct str rest = tree->content, mode;
    struct buffer id = {.arena = arena};
    size_t id_size = strlen(tree->id) / 2;
    uint64_t bits = 0;
    if (!str_cut(rest, ' ', &mode, &rest) || !str_to_number(mode, 8, &bits) ||
        !str_cut(rest, '\0', &entry->name, &rest) || rest.len < id_size)
        return false;
    buffer_hex(&id, (struct str){rest.ptr, id_size});
    entry->mode = (enum git_mode)(bits & MODE_KIND_BITS);
    entry->id = buffer_text(&id).ptr;
    tree->content = str_skip(rest, id_size);
    return true;
}
