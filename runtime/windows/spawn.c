/* Starting the program. */
#include "runtime/windows/win32.h"

struct heritage {
    HANDLE streams[3]; /* null where the launcher has none */
    HANDLE listed[3];
    size_t count;
};

/* Copies, because the launcher's own may not be inheritable, and a list may hold none twice. */
static struct heritage copy_standard_handles(void)
{
    struct heritage heritage = {0};
    HANDLE self = GetCurrentProcess();
    for (int i = 0; i < 3; i++) {
        os_handle stream = os_inherited(i);
        if (stream >= 0 && DuplicateHandle(self, (HANDLE)stream, self, &heritage.streams[i], 0,
                                           TRUE, DUPLICATE_SAME_ACCESS))
            heritage.listed[heritage.count++] = heritage.streams[i];
    }
    return heritage;
}

/* The program is born in the job: were it added afterwards, a launcher that died in between would
 * leave it behind. */
static LPPROC_THREAD_ATTRIBUTE_LIST birth_attributes(HANDLE *job, struct heritage *heritage)
{
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST list = allocate(size);
    must(checked(InitializeProcThreadAttributeList(list, 2, 0, &size)), "start a process");
    if (!UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, job, sizeof *job, NULL,
                                   NULL))
        fail(FAIL_GUARANTEE, "this host cannot guarantee tree; it needs Windows 10 or later");
    if (heritage->count > 0)
        must(checked(UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                               heritage->listed, heritage->count * sizeof(HANDLE),
                                               NULL, NULL)),
             "withhold the launcher's handles");
    return list;
}

/* The variables are already in the order that Windows wants: by name, without case. */
static wchar_t *environment_block(const struct strings *variables)
{
    struct text block = {0};
    size_t count;
    for (size_t i = 0; i < variables->count; i++)
        text_append(&block, variables->items[i], strlen(variables->items[i]) + 1);
    text_append(&block, "", 1);
    return widen_bytes(block.bytes, block.length, &count);
}

/* Reads the process's ConsoleHandle. GetConsoleCP would fail on Wine's stand-in for a console,
 * which must be passed on too. */
static bool has_console(void)
{
    /* gcc 12 takes an offset from gs for an address. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
    HANDLE console = NtCurrentTeb()->ProcessEnvironmentBlock->ProcessParameters->Reserved2[0];
#pragma GCC diagnostic pop
    return console && console != INVALID_HANDLE_VALUE;
}

static DWORD creation_flags(void)
{
    /* Without a console of the launcher's to share, the program would open a window of its own. */
    return CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
           (has_console() ? 0 : DETACHED_PROCESS);
}

HANDLE start_in_job(const struct plan *plan, const struct command_line *command, HANDLE job)
{
    struct heritage heritage = copy_standard_handles();
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = heritage.streams[0],
                                              .hStdOutput = heritage.streams[1],
                                              .hStdError = heritage.streams[2]},
                              .lpAttributeList = birth_attributes(&job, &heritage)};
    PROCESS_INFORMATION process;
    must_on(checked(CreateProcessW(
                widen(command->application), widen(command->line.bytes), NULL, NULL,
                heritage.count > 0, creation_flags(), environment_block(&plan->environment),
                plan->anchors.workdir ? widen(full_path(plan->anchors.workdir)) : NULL,
                &startup.StartupInfo, &process)),
            "run", plan->program.path);
    CloseHandle(process.hThread);
    for (size_t i = 0; i < heritage.count; i++)
        CloseHandle(heritage.listed[i]);
    return process.hProcess;
}
