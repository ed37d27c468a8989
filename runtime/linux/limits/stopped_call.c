/* Requests of ptrace, and the registers of a thread that a filter has stopped. */
#include "runtime/linux/limits/processes.h"

int64_t trace_thread(int request, int thread, int64_t address, int64_t data)
{
    int64_t result = -1;
    RETRY_WHILE (result < 0 && result != -ESRCH)
        result = SYS(ptrace, request, thread, address, data);
    return result;
}

/* A thread that executes a program ends the others of its process, one of them unreported. */
int64_t seize_thread(int thread)
{
    return SYS(ptrace, PTRACE_SEIZE, thread, 0,
               PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                   PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                   PTRACE_O_EXITKILL);
}

#ifdef __aarch64__

/* Returns how many bytes were moved, or an error. */
static int64_t move_registers(int request, int thread, int set, void *registers, size_t size)
{
    struct iovec place = {(uintptr_t)registers, size};
    int64_t result = trace_thread(request, thread, set, (int64_t)&place);
    return result < 0 ? result : (int64_t)place.iov_len;
}

bool read_stopped_call(int thread, struct stopped_call *call)
{
    int number = -1;
    if (move_registers(PTRACE_GETREGSET, thread, NT_ARM_SYSTEM_CALL, &number, sizeof number) < 0)
        return false;
    call->number = number;
    return move_registers(PTRACE_GETREGSET, thread, NT_PRSTATUS, call->arguments,
                          sizeof call->arguments) >= 0;
}

/* A 32-bit program has fewer registers, of half the size. */
bool set_first_argument(int thread, uint64_t value)
{
    uint64_t registers[34] = {0};
    int64_t size =
        move_registers(PTRACE_GETREGSET, thread, NT_PRSTATUS, registers, sizeof registers);
    memcpy(registers, &value, size == sizeof registers ? sizeof value : sizeof(uint32_t));
    return size > 0 &&
           move_registers(PTRACE_SETREGSET, thread, NT_PRSTATUS, registers, (size_t)size) >= 0;
}

bool fail_stopped_call(int thread, int error)
{
    int none = -1;
    return move_registers(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &none, sizeof none) >= 0 &&
           set_first_argument(thread, -(uint64_t)error);
}

#else

bool move_all_registers(int request, int thread, uint64_t registers[USER_REGISTERS])
{
    return trace_thread(request, thread, 0, (int64_t)registers) == 0;
}

bool set_register(int thread, int64_t index, int64_t value)
{
    return trace_thread(PTRACE_POKEUSER, thread, index * (int64_t)sizeof value, value) == 0;
}

/* The kernel ignores the upper half of the number. */
bool read_stopped_call(int thread, struct stopped_call *call)
{
    uint64_t registers[USER_REGISTERS] = {0};
    bool is_read = move_all_registers(PTRACE_GETREGS, thread, registers);
    *call = (struct stopped_call){(int32_t)registers[USER_ORIG_RAX],
                                  {registers[USER_RDI], registers[USER_RSI]}};
    return is_read;
}

bool set_first_argument(int thread, uint64_t value)
{
    return set_register(thread, USER_RDI, (int64_t)value);
}

bool fail_stopped_call(int thread, int error)
{
    return set_register(thread, USER_ORIG_RAX, -1) && set_register(thread, USER_RAX, -error);
}

#endif
