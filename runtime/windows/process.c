/* The launcher's own process, and what it can learn of its host. */
#include "runtime/windows/win32.h"

#include <bcrypt.h>

const bool os_is_windows = true;

static volatile bool interrupted;
static bool is_waiting; /* for something that comes before the program */

const struct error *os_prepare(void)
{
    /* Whatever the system loads later comes from its own folder, not from the caller's. */
    return error_of(checked(SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32)),
                    "protect the launcher", NULL);
}

/* The console sends each event to the program too, which decides what comes of it. */
static BOOL WINAPI outlast_console_event(DWORD event)
{
    interrupted = true;
    /* After any other, the process ends as soon as this returns: before the receipt is written. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

/* A handler, because the program would inherit the setting that ignores Ctrl-C. */
void os_hold_signals(void)
{
    is_waiting = false;
    SetConsoleCtrlHandler(outlast_console_event, TRUE);
}

/* The waits ask os_interruption. */
void os_catch_interruptions(void)
{
    os_hold_signals();
    is_waiting = true;
}

int64_t os_interruption(void)
{
    return is_waiting && interrupted ? -ERROR_OPERATION_ABORTED : 0;
}

bool was_interrupted(void)
{
    return interrupted;
}

void *os_map(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Most launches need none, so the library is loaded only now. */
void os_random(void *bytes, size_t length)
{
    typedef NTSTATUS WINAPI generator(BCRYPT_ALG_HANDLE, PUCHAR, ULONG, ULONG);
    HMODULE library = LoadLibraryExW(L"bcrypt.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    generator *generate =
        library ? (generator *)(void (*)(void))GetProcAddress(library, "BCryptGenRandom") : NULL;
    if (!generate || generate(NULL, bytes, (ULONG)length, BCRYPT_USE_SYSTEM_PREFERRED_RNG) < 0) {
        /* Not `fail`: writing the records would come back here. */
        say("cannot get random bytes from bcrypt.dll");
        os_exit(FAIL_START, 0);
    }
}

void os_describe_caller(struct os_caller *caller)
{
    wchar_t name[256];
    DWORD length = ARRAYSIZE(name);
    if (!GetComputerNameExW(ComputerNameDnsHostname, name, &length))
        length = 0;
    *caller = (struct os_caller){.host = narrow(name, length), .uid = -1, .login_uid = -1};
}

char **own_environment(void)
{
    struct strings variables = {0};
    for (const wchar_t *at = GetEnvironmentStringsW(); at && *at; at += wide_length(at) + 1)
        strings_add(&variables, narrow(at, wide_length(at)));
    strings_add(&variables, NULL);
    return (char **)variables.items;
}

_Noreturn void os_exit(int64_t code, int signal)
{
    (void)signal; /* none ever ends a program here */
    ExitProcess((UINT)code);
}
