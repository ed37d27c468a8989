/* What a project holds, or an earlier run may have left in it; and the library's messages. The
 * first byte chooses the reader. */
#include "compiler/base/platform.h"
#include "compiler/library/wire.h"
#include "compiler/lint/load.h"
#include "compiler/tools/git/posix/objects.h"
#include "compiler/tools/records/lock_file.h"
#include "compiler/tools/records/moment.h"
#include "compiler/tools/records/statement.h"
#include "runtime/base/header.h"
#include "runtime/plan/plan.h"
#include "tests/fuzz/fuzz.h"

#include <time.h>
#include <unistd.h>

/* It lies beside the fuzzer. */
static const char *root;

static const char *put_file(struct arena *arena, const char *name, struct str content)
{
    const char *path = path_join(root, name);
    REQUIRE(!make_directories(arena, path_parent(path), 0700));
    REQUIRE(!write_file(arena, path, content, 0600));
    return path;
}

static void make_project(void)
{
    static struct arena arena;
    static const char *const files[] = {
        "main/HEAD",   "main/objects/a", "main/refs/a",      "main/worktrees/w/HEAD",
        "module/HEAD", "module/refs/a",  "module/objects/a", "python/bin/python3"};
    root = formatted("%s/project", path_parent(resolve_path(&arena, "/proc/self/exe")));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put_file(&arena, files[i], STR(""));
}

/* Whatever is named was in the file, and for a script in its first line. */
static void try_header(struct arena *arena, struct str input)
{
    struct str rest;
    struct program_header header = read_program_header(put_file(arena, "program", input));
    REQUIRE(header.is_script == str_starts_with(input, "#!"));
    REQUIRE(!header.interpreter || header.is_script || str_starts_with(input, "\177ELF"));
    if (header.is_script)
        str_cut(input, '\n', &input, &rest);
    REQUIRE(!header.interpreter || !*header.interpreter || str_find(input, header.interpreter));
    REQUIRE(!header.env_program || (str_find(input, header.env_program) &&
                                    strcmp(path_name(header.interpreter), "env") == 0));
}

/* The input is four files with NULs between. Only a directory that points back may be believed. */
static void try_pointer(struct arena *arena, struct str input)
{
    static const char *const names[] = {"tree/.git", "main/worktrees/w/gitdir",
                                        "main/worktrees/w/commondir", "module/config"};
    static char *nothing[] = {NULL};
    struct str texts[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        str_cut(input, '\0', &texts[i], &input);
        put_file(arena, names[i], texts[i]);
    }
    struct plan plan = {.call = &(struct call){.environment = nothing},
                        .anchors.cwd = path_join(root, "tree")};
    const struct repository *found = find_repositories(&plan);
    REQUIRE(found->has_pointer && strcmp(found->top, plan.anchors.cwd) == 0);
    REQUIRE(found->directories.count == 1 || found->directories.count == 2);
    if (!found->are_directories_believed)
        return;
    bool is_linked = found->directories.count == 2;
    const char *widest = found->directories.items[is_linked];
    REQUIRE(strcmp(widest, path_join(root, is_linked ? "main" : "module")) == 0);
    REQUIRE(str_find(texts[is_linked ? 1 : 3], is_linked ? "tree/" : "/tree"));
}

/* An `@` stands for the project. A virtualenv can name no more than one tree, and never all. */
static void try_virtualenv(struct arena *arena, struct str input)
{
    struct buffer text = {.arena = arena};
    for (struct str before; input.len;) {
        bool has_mark = str_cut(input, '@', &before, &input);
        buffer_append(&text, before);
        buffer_puts(&text, has_mark ? root : "");
    }
    const char *directory = path_parent(put_file(arena, "venv/pyvenv.cfg", buffer_text(&text)));
    struct policy_request request = {
        .path = "p", .text = STR("[fs]\nbase = false\n"), .is_fragment = true, .errors_only = true};
    ARRAY_PUSH(arena, &request.overlays, (struct overlay){OVERLAY_PYTHON_VENV, directory});
    const struct loaded_policy *loaded = load_policy(arena, &request);
    const struct values *granted = &loaded->policy.fs.readable;
    for (size_t i = 0; i < loaded->diagnostics.count; i++)
        REQUIRE(is_terminal_safe(arena, loaded->diagnostics.items[i].message));
    REQUIRE(loaded->status != LOAD_OK || granted->count == 1 || granted->count == 2);
    for (size_t i = 0; i < granted->count; i++)
        REQUIRE(granted->items[i].text.len > 1 && granted->items[i].text.ptr[0] == '/');
}

/* A lock that is read is written in a form that reads back, with the same pin. */
static void try_lock(struct arena *arena, struct str input)
{
    struct lock lock, again;
    const char *fault = lock_parse(arena, input, &lock);
    if (fault) {
        REQUIRE(is_terminal_safe(arena, fault));
        return;
    }
    struct str text = lock_text(arena, &lock);
    REQUIRE(!lock_parse(arena, text, &again) && str_equal(lock_text(arena, &again), text));
    REQUIRE(str_equal(str_from(lock.pin.sha256), str_from(again.pin.sha256)));
}

static void try_receipt(struct arena *arena, struct str input)
{
    struct syntax_error error;
    struct buffer out = {.arena = arena};
    const struct json *receipt = json_parse(arena, input, &error);
    if (!receipt || append_statement(&out, receipt))
        return;
    const struct json *statement = json_parse(arena, buffer_text(&out), &error);
    if (!statement) { /* it is one level deeper than the receipt */
        REQUIRE(strstr(error.message, "nested"));
        return;
    }
    REQUIRE(json_member(statement, "subject")->first);
    REQUIRE(str_equal(json_member(statement, "predicate")->raw, receipt->raw));
}

/* The C library's calendar finds the same day. */
static void try_moment(struct str input)
{
    int64_t moment = 0;
    struct tm parts;
    char date[32];
    REQUIRE(!read_age(input, 0, &moment) || moment <= 0);
    if (!read_moment(input, &moment))
        return;
    REQUIRE(read_moment((struct str){input.ptr, strlen("2000-01-01")}, &moment));
    gmtime_r(&(time_t){moment / 1000}, &parts);
    snprintf(date, sizeof date, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
             parts.tm_mday);
    REQUIRE(str_starts_with(input, date));
}

static void try_tree(struct arena *arena, struct str input)
{
    struct git_object tree = {"0123456789012345678901234567890123456789", input};
    for (struct git_entry entry; next_entry(arena, &tree, &entry);) {
        REQUIRE(lies_within(entry.name, input) && strlen(entry.name.ptr) == entry.name.len);
        REQUIRE(strlen(entry.id) == strlen(tree.id) && lies_within(tree.content, input));
        REQUIRE(tree.content.len < input.len);
        input = tree.content;
    }
}

/* The copy is aligned, and has no room to spare. */
static void try_messages(struct str input)
{
    char *copy = memcpy(malloc(input.len), input.ptr, input.len);
    struct messages rest = {copy, input.len};
    for (const struct message *message; (message = take_message(&rest));) {
        REQUIRE(bytes_of(message) + message->length < rest.bytes);
        REQUIRE(rest.length < input.len && rest.bytes + rest.length == copy + input.len);
    }
    free(copy);
}

static void try_input(struct arena *arena, struct str input)
{
    if (!root)
        make_project();
    struct memory_mark mark = mark_memory();
    if (str_take_prefix(&input, "g"))
        try_pointer(arena, input);
    else if (str_take_prefix(&input, "l"))
        try_lock(arena, input);
    else if (str_take_prefix(&input, "m"))
        try_moment(input);
    else if (str_take_prefix(&input, "r"))
        try_receipt(arena, input);
    else if (str_take_prefix(&input, "t"))
        try_tree(arena, input);
    else if (str_take_prefix(&input, "v"))
        try_virtualenv(arena, input);
    else if (str_take_prefix(&input, "w"))
        try_messages(input);
    else if (str_take_prefix(&input, "x"))
        try_header(arena, input);
    release_memory(mark);
}
