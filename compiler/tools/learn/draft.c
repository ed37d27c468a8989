#include "compiler/tools/learn/draft.h"

#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/lint/load.h"
#include "compiler/policy/canonical.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/trial/trial.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { HEADROOM = 10, MINUTE_MS = 60000, LONGEST_WORD = 24 };

void begin_section(struct draft *draft, const char *header)
{
    draft->section = header;
}

static struct buffer *next_line(struct draft *draft)
{
    if (draft->section)
        buffer_printf(&draft->text, "\n%s\n", draft->section);
    draft->section = NULL;
    return &draft->text;
}

static const char *without_secrets(const struct draft *draft, const char *text)
{
    struct buffer out = {.arena = draft->arena};
    const char *at = NULL;
    for (const struct secret *secret; (secret = first_secret(&draft->secrets, text, &at));
         text = at + secret->value.len)
        buffer_printf(&out, "%.*s<%s>", STR_ARG(str_between(text, at)), secret->name);
    buffer_puts(&out, text);
    return buffer_text(&out).ptr;
}

VPRINTF_LIKE(2)
static const char *put_remark(struct draft *draft, const char *format, va_list values)
{
    struct buffer remark = {.arena = draft->arena};
    buffer_vprintf(&remark, format, values);
    const char *text = without_secrets(draft, buffer_text(&remark).ptr);
    buffer_printf(next_line(draft), "# %c%s.\n", toupper((unsigned char)text[0]),
                  terminal_safe(draft->arena, str_from(text + 1)));
    return text;
}

void draft_comment(struct draft *draft, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    put_remark(draft, format, values);
    va_end(values);
}

void draft_caution(struct draft *draft, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = put_remark(draft, format, values);
    va_end(values);
    ARRAY_PUSH(draft->arena, &draft->cautions, str_from(text));
}

void draft_plain_setting(struct draft *draft, const char *key, const char *value)
{
    append_setting(next_line(draft), key, str_from(value));
    buffer_byte(&draft->text, '\n');
    draft->settings++;
}

void draft_setting(struct draft *draft, const char *key, const char *value)
{
    const char *at = NULL;
    if (first_secret(&draft->secrets, value, &at))
        draft_caution(draft, "`%s = %s` is left out, because it holds a secret", key, value);
    else
        draft_plain_setting(draft, key, value);
}

/* Returns a file's name less its extension, if that makes a tidy part of a name; else nothing. */
static struct str tidy_word(const char *path, const struct secrets *secrets)
{
    const char *name = path_name(path), *at = NULL;
    struct str word = {name, strcspn(name, ".")};
    for (size_t i = 0; i < word.len; i++)
        if (!isalnum((unsigned char)name[i]) && (i == 0 || !strchr("_-", name[i])))
            return STR("");
    return word.len > LONGEST_WORD || first_secret(secrets, path, &at) ? STR("") : word;
}

const char *name_command(struct arena *arena, char *const *command, const struct secrets *secrets)
{
    struct str program = tidy_word(command[0], secrets), detail = STR("");
    if (command[1] && !strchr(command[1], ':'))
        detail = tidy_word(strcmp(command[1], "-m") == 0 && command[2] ? command[2] : command[1],
                           secrets);
    if (!program.len)
        program = STR("command");
    const char *name =
        arena_printf(arena, "%.*s%s%.*s", STR_ARG(program), detail.len ? "-" : "", STR_ARG(detail));
    /* The launcher is built under this name, and must not take the place of the program. */
    return path_exists(name) ? arena_printf(arena, "%s-launcher", name) : name;
}

static void draft_heading(struct draft *draft)
{
    draft_comment(
        draft,
        "learned from one run by `postern learn`. If a later run is denied, ask `postern why`");
    draft_comment(draft, "relative paths start at the directory from which the launcher is run");
    for (size_t i = 0; i < draft->notes->forbidden_calls.members.count; i++)
        draft_caution(draft, "the command used what no confined policy allows: %s",
                      draft->notes->forbidden_calls.members.items[i].ptr);
    draft_plain_setting(draft, "name", draft->name);
    for (size_t i = 0; i < draft->presets.count; i++)
        draft_plain_setting(draft, "preset", draft->presets.items[i].ptr);
}

static const char *spell_program(const struct draft *draft)
{
    if (!strchr(draft->command[0], '/'))
        return draft->command[0];
    const char *entry = real_entry(draft->arena, draft->program);
    const char *spelled = entry ? spell_path(&draft->layout, entry) : draft->command[0];
    if (spelled[0] == '/' && draft->command[0][0] == '/')
        return draft->command[0];
    return strchr(spelled, '/') ? spelled : arena_printf(draft->arena, "./%s", spelled);
}

static void draft_program(struct draft *draft)
{
    uint64_t minutes = draft->duration_ms * HEADROOM / MINUTE_MS + 1;
    begin_section(draft, "[exec]");
    (strchr(draft->command[0], '/') ? draft_setting : draft_plain_setting)(draft, "program",
                                                                           spell_program(draft));
    draft_comment(draft, "ten times what the run took, rounded up to a minute");
    if (serves_others(draft->notes))
        draft_caution(draft,
                      "the timeout ends a server too; remove timeout_ms if it should keep running");
    draft_plain_setting(draft, "timeout_ms",
                        arena_printf(draft->arena, "%" PRIu64, minutes * MINUTE_MS));
}

static void draft_root(struct draft *draft)
{
    const char *real = resolve_path(draft->arena, draft->program);
    if (!strchr(draft->command[0], '/') || !real)
        return;
    begin_section(draft, "[path]");
    draft_comment(draft, "where the program's file lies, with links resolved");
    draft_setting(draft, "root", spell_path(&draft->layout, file_directory(draft->arena, real)));
}

/* Without Landlock, only a PID namespace keeps a program from the files of other processes. */
static void show_processes(struct draft *draft)
{
    if (!host_enforces(draft->arena, "[fs]\n[sandbox]\nhide_processes = false")) {
        draft_caution(draft, "the command looked at other processes, which this host must hide "
                             "from a confined program");
        return;
    }
    draft_comment(draft, "the command looked at other processes in /proc, which takes Landlock");
    draft_plain_setting(draft, "hide_processes", "false");
}

static void draft_sandbox(struct draft *draft)
{
    begin_section(draft, "[sandbox]");
    if (draft->notes->observed_others)
        show_processes(draft);
    if (draft->waived.members.count)
        draft_comment(draft,
                      "enforced where the host can; elsewhere the launcher runs all the same");
    for (size_t i = 0; i < draft->waived.members.count; i++)
        draft_plain_setting(draft, "without", draft->waived.members.items[i].ptr);
}

/* What lint would take for a slip, such as quotes in an argument, is here what the run needs. */
static struct str with_warnings_allowed(struct arena *arena, struct str text)
{
    struct policy_request request = {.path = "learned", .text = text};
    const struct diagnostics *found = &load_policy(arena, &request)->diagnostics;
    struct buffer out = {.arena = arena};
    struct str line;
    for (size_t number = 1, next = 0; text.len; number++) {
        const char *lead = " # postern: allow";
        str_cut(text, '\n', &line, &text);
        buffer_append(&out, line);
        for (; next < found->count && found->items[next].line <= number; next++) {
            if (found->items[next].line == number &&
                found->items[next].severity != SEVERITY_ERROR) {
                buffer_printf(&out, "%s P%03d", lead, found->items[next].code);
                lead = "";
            }
        }
        buffer_byte(&out, '\n');
    }
    return buffer_text(&out);
}

struct str compose_policy(struct draft *draft)
{
    draft->text = (struct buffer){.arena = draft->arena};
    sort_network(draft);
    find_own_repository(draft);
    survey_caches(draft);
    sort_temporaries(draft);
    sort_needs(draft);
    choose_presets(draft);

    draft_heading(draft);
    draft_program(draft);
    draft_arguments(draft);
    draft_root(draft);
    draft_environment(draft);
    draft_network(draft);
    draft_files(draft);
    draft_sandbox(draft);
    return with_warnings_allowed(draft->arena, buffer_text(&draft->text));
}
