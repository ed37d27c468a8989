#include "compiler/tools/hook/tools.h"

#define IN(kind) (1U << (kind))
#define INERT(harness, name)                      \
    {                                             \
        name, IN(harness), TOOL_INERT, NULL, NULL \
    }

static const struct tool tools[] = {
    {"Bash", IN(CLAUDE) | IN(CODEX), TOOL_SHELL, "command", NULL},
    {"Monitor", IN(CLAUDE), TOOL_MONITOR, "command", NULL},
    {"Read", IN(CLAUDE), TOOL_READ, "file_path", NULL},
    {"NotebookRead", IN(CLAUDE), TOOL_READ, "notebook_path", NULL},
    {"Write", IN(CLAUDE), TOOL_WRITE, "file_path", NULL},
    {"Edit", IN(CLAUDE), TOOL_WRITE, "file_path", NULL},
    {"MultiEdit", IN(CLAUDE), TOOL_WRITE, "file_path", NULL},
    {"NotebookEdit", IN(CLAUDE), TOOL_WRITE, "notebook_path", NULL},
    {"LS", IN(CLAUDE), TOOL_LIST, "path", NULL},
    {"Glob", IN(CLAUDE), TOOL_GLOB, "path", NULL},
    {"Grep", IN(CLAUDE), TOOL_GREP, "path", NULL},
    {"WebFetch", IN(CLAUDE), TOOL_FETCH, "url", NULL},
    {"WebSearch", IN(CLAUDE), TOOL_WEB_SEARCH, NULL, NULL},
    {"Agent", IN(CLAUDE), TOOL_SUBAGENT, NULL, NULL},
    {"Task", IN(CLAUDE), TOOL_SUBAGENT, NULL, NULL},
    {"CronCreate", IN(CLAUDE), TOOL_LATER_PROMPT, "prompt", NULL},
    {"ScheduleWakeup", IN(CLAUDE), TOOL_LATER_PROMPT, "prompt", NULL},
    INERT(CLAUDE, "AskUserQuestion"),
    INERT(CLAUDE, "BashOutput"),
    INERT(CLAUDE, "CronDelete"),
    INERT(CLAUDE, "CronList"),
    INERT(CLAUDE, "EnterPlanMode"),
    INERT(CLAUDE, "ExitPlanMode"),
    INERT(CLAUDE, "KillBash"),
    INERT(CLAUDE, "KillShell"),
    INERT(CLAUDE, "ListAgents"),
    INERT(CLAUDE, "ReportFindings"),
    INERT(CLAUDE, "StructuredOutput"),
    INERT(CLAUDE, "TaskCreate"),
    INERT(CLAUDE, "TaskGet"),
    INERT(CLAUDE, "TaskList"),
    INERT(CLAUDE, "TaskOutput"),
    INERT(CLAUDE, "TaskStop"),
    INERT(CLAUDE, "TaskUpdate"),
    INERT(CLAUDE, "TodoRead"),
    INERT(CLAUDE, "TodoWrite"),
    INERT(CLAUDE, "ToolSearch"),

    {"apply_patch", IN(CODEX), TOOL_PATCH, "command", "input"},
    {"view_image", IN(CODEX), TOOL_READ, "path", NULL},
    INERT(CODEX, "clockcurr_time"),
    INERT(CODEX, "clocksleep"),
    INERT(CODEX, "close_agent"),
    INERT(CODEX, "create_goal"),
    INERT(CODEX, "followup_task"),
    INERT(CODEX, "get_goal"),
    INERT(CODEX, "interrupt_agent"),
    INERT(CODEX, "list_agent_models"),
    INERT(CODEX, "list_agents"),
    INERT(CODEX, "request_user_input"),
    INERT(CODEX, "request_user_input_async"),
    INERT(CODEX, "resume_agent"),
    INERT(CODEX, "send_input"),
    INERT(CODEX, "send_message"),
    INERT(CODEX, "send_message_to_user_async"),
    INERT(CODEX, "spawn_agent"),
    INERT(CODEX, "tool_search"),
    INERT(CODEX, "update_goal"),
    INERT(CODEX, "update_plan"),
    INERT(CODEX, "wait"),
    INERT(CODEX, "wait_agent"),
    INERT(CODEX, "write_stdin"),

    {"run_shell_command", IN(GEMINI), TOOL_SHELL, "command", NULL},
    {"read_file", IN(GEMINI), TOOL_READ, "file_path", "absolute_path"},
    {"write_file", IN(GEMINI), TOOL_WRITE, "file_path", NULL},
    {"replace", IN(GEMINI), TOOL_REPLACE, "file_path", NULL},
    {"list_directory", IN(GEMINI), TOOL_LIST, "dir_path", "path"},
    {"glob", IN(GEMINI), TOOL_GLOB, "dir_path", "path"},
    {"grep_search", IN(GEMINI), TOOL_PLAIN_GREP, "dir_path", "path"},
    {"search_file_content", IN(GEMINI), TOOL_PLAIN_GREP, "dir_path", "path"},
    {"read_many_files", IN(GEMINI), TOOL_READ_MANY, "include", "paths"},
    {"web_fetch", IN(GEMINI), TOOL_PROMPTED_FETCH, "url", NULL},
    {"google_web_search", IN(GEMINI), TOOL_WEB_SEARCH, NULL, NULL},
    INERT(GEMINI, "ask_user"),
    INERT(GEMINI, "complete_task"),
    INERT(GEMINI, "enter_plan_mode"),
    INERT(GEMINI, "exit_plan_mode"),
    INERT(GEMINI, "get_internal_docs"),
    INERT(GEMINI, "invoke_agent"),
    INERT(GEMINI, "list_background_processes"),
    INERT(GEMINI, "read_background_output"),
    INERT(GEMINI, "tracker_add_dependency"),
    INERT(GEMINI, "tracker_create_task"),
    INERT(GEMINI, "tracker_get_task"),
    INERT(GEMINI, "tracker_list_tasks"),
    INERT(GEMINI, "tracker_update_task"),
    INERT(GEMINI, "tracker_visualize"),
    INERT(GEMINI, "update_topic"),
    INERT(GEMINI, "write_todos"),
};

const struct tool *find_tool(const struct harness *harness, struct str name)
{
    static const struct tool unknown = {.kind = TOOL_UNKNOWN};
    /* Codex writes the namespace of its subagents' tools before their names. */
    if (harness && harness->kind == CODEX && !str_take_prefix(&name, "collaboration"))
        str_take_prefix(&name, "multi_agent_v1");
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if ((!harness || tools[i].harnesses & IN(harness->kind)) && str_is(name, tools[i].name))
            return &tools[i];
    return &unknown;
}
