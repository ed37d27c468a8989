/* What modes 0600 and 0700 are elsewhere. ntdll has these calls too, and is loaded anyway. */
#include "runtime/windows/win32.h"

NTSYSAPI NTSTATUS NTAPI NtQueryInformationToken(HANDLE token, TOKEN_INFORMATION_CLASS request,
                                                PVOID answer, ULONG size, PULONG used);
NTSYSAPI NTSTATUS NTAPI RtlCreateAcl(PACL list, ULONG size, ULONG revision);
NTSYSAPI NTSTATUS NTAPI RtlAddAccessAllowedAceEx(PACL list, ULONG revision, ULONG flags,
                                                 ACCESS_MASK access, PSID holder);

SECURITY_DESCRIPTOR *private_access(bool for_directory)
{
    enum { LIST_SIZE = sizeof(ACL) + 2 * (sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) };
    ULONG size = sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE;
    ULONG passed_down = for_directory ? OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE : 0;
    SID system = {SID_REVISION, 1, {SECURITY_NT_AUTHORITY}, {SECURITY_LOCAL_SYSTEM_RID}};
    TOKEN_USER *user = allocate(size);
    ACL *list = allocate(LIST_SIZE);
    if (NtQueryInformationToken(GetCurrentProcessToken(), TokenUser, user, size, &size) < 0 ||
        RtlCreateAcl(list, LIST_SIZE, ACL_REVISION) < 0 ||
        RtlAddAccessAllowedAceEx(list, ACL_REVISION, passed_down, FILE_ALL_ACCESS, user->User.Sid) <
            0 ||
        RtlAddAccessAllowedAceEx(list, ACL_REVISION, passed_down, FILE_ALL_ACCESS, &system) < 0)
        return NULL;
    SECURITY_DESCRIPTOR *descriptor = allocate(sizeof *descriptor);
    *descriptor = (SECURITY_DESCRIPTOR){.Revision = SECURITY_DESCRIPTOR_REVISION,
                                        .Control = SE_DACL_PRESENT | SE_DACL_PROTECTED,
                                        .Dacl = list};
    return descriptor;
}

int64_t os_reclaim_directory(os_handle directory, const char *name)
{
    SECURITY_DESCRIPTOR *descriptor = private_access(true);
    os_handle file = descriptor ? open_native(directory, name ? name : "", WRITE_DAC, FILE_OPEN,
                                              FILE_DIRECTORY_FILE | FILE_OPEN_REPARSE_POINT)
                                : -ERROR_INVALID_SECURITY_DESCR;
    if (file < 0)
        return file;
    NTSTATUS status = NtSetSecurityObject((HANDLE)file, DACL_SECURITY_INFORMATION, descriptor);
    os_close(file);
    return checked_status(status);
}
