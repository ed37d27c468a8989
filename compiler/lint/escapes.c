/* Programs that give their user a shell, although the gate admits no word for that. */
#include "compiler/lint/rules.h"
#include "compiler/policy/programs.h"

// clang-format off
static const char *const take_commands[] = {
    /* Pagers and viewers */
    "less", "more", "most", "pg", "man", "info", "bat", "w3m", "lynx", "mc", "tig",
    /* Editors */
    "vi", "vim", "view", "vimdiff", "rvim", "nvim", "ex", "ed", "nano", "pico", "emacs", "joe",
    "mcedit", "micro", "crontab",
    /* Prompts with a command for a shell */
    "psql", "mysql", "mariadb", "sqlite", "gdb", "ftp", "lftp", "sftp", "mail", "mailx", "mutt",
    "screen", "tmux", NULL};

static const char *const have_options_for_commands[] = {
    "find", "tar", "gtar", "bsdtar", "zip", "cpio", "rsync", "scp", "sed", "tcpdump", "nmap",
    "socat", "wget",
    /* These exist to start another. */
    "env", "xargs", "nice", "nohup", "timeout", "stdbuf", "flock", "ionice", "taskset", "chroot",
    "setsid", "watch", "time", "strace", "script", NULL};

static const char *const start_pagers[] = {
    "systemctl", "journalctl", "loginctl", "coredumpctl", "timedatectl", "busctl", "git", NULL};

/* The commands of Git that page, or open an editor. */
static const char *const paging_git_commands[] = {
    "log", "show", "diff", "blame", "branch", "tag", "grep", "help", "config", "reflog", "shortlog",
    "stash", "add", "commit", "merge", "pull", "rebase", "revert", "cherry-pick", NULL};
// clang-format on

static bool gives_any(const struct policy *policy, const char *const *words)
{
    const struct values *own =
        policy->args.template.count ? &policy->args.template : &policy->args.fixed;
    for (size_t i = 0; i < own->count; i++)
        if (str_is_listed(own->items[i].text, words))
            return true;
    return false;
}

static bool may_page(const struct policy *policy, struct str name)
{
    bool names_command = fixes_an_operand(&policy->args.fixed);
    return str_is_listed(name, start_pagers) &&
           !gives_any(policy, (const char *const[]){"--no-pager", NULL}) &&
           (!str_is_any_case(name, "git") || !names_command ||
            gives_any(policy, paging_git_commands));
}

static void check_program(struct reading *reading, const struct value *program)
{
    struct str name = plain_program_name(program->text);
    const char *way = str_is_listed(name, take_commands) ? "takes commands for a shell"
                      : str_is_listed(name, have_options_for_commands) ? "can run other programs"
                      : may_page(reading->policy, name) ? "starts a pager, which can start a shell"
                                                        : NULL;
    if (way)
        advise(reading, CODE_WAY_TO_SHELL, program->place,
               "add `noexec = true` under [exec] or, if it needs other programs, confine it with "
               "an [fs] section",
               "%s %s, and nothing in this gate stops that", quoted(reading->arena, name), way);
}

void check_escapes(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (policy->confined || policy->exec.noexec.number || reading->took_command ||
        !is_complete(reading))
        return;
    struct values programs = policy_programs(reading->arena, policy);
    for (size_t i = 0; i < programs.count; i++)
        check_program(reading, &programs.items[i]);
}
