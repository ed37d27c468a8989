/* Linked into a launcher, this stands between it and the two calls that set and read a job's
 * limits. Wine forgets those limits; this keeps them as Windows does, and prints them. */
#include "runtime/windows/win32.h"

NTSYSAPI NTSTATUS NTAPI NtSetInformationJobObject(HANDLE job, JOBOBJECTINFOCLASS request,
                                                  PVOID information, ULONG size);
NTSYSAPI NTSTATUS NTAPI NtQueryInformationJobObject(HANDLE job, JOBOBJECTINFOCLASS request,
                                                    PVOID information, ULONG size, PULONG used);

static JOBOBJECT_EXTENDED_LIMIT_INFORMATION kept;

static BOOL WINAPI set_limits(HANDLE job, JOBOBJECTINFOCLASS request, void *information, DWORD size)
{
    if (request == JobObjectExtendedLimitInformation) {
        memcpy(&kept, information, sizeof kept);
        say("flags %s, memory %s, ticks %s", decimal(kept.BasicLimitInformation.LimitFlags),
            decimal(kept.ProcessMemoryLimit),
            decimal((uint64_t)kept.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart));
    }
    return NtSetInformationJobObject(job, request, information, size) >= 0;
}

static BOOL WINAPI read_limits(HANDLE job, JOBOBJECTINFOCLASS request, void *information,
                               DWORD size, DWORD *used)
{
    if (request != JobObjectExtendedLimitInformation)
        return NtQueryInformationJobObject(job, request, information, size, used) >= 0;
    memcpy(information, &kept, sizeof kept);
    return TRUE;
}

__typeof__(set_limits) *__imp_SetInformationJobObject = set_limits;
__typeof__(read_limits) *__imp_QueryInformationJobObject = read_limits;
