/* A launcher's first instructions. There is no C runtime. */
#include "runtime/launch.h"
#include "runtime/windows/win32.h"

uintptr_t __stack_chk_guard;

__attribute__((used)) _Noreturn void __stack_chk_fail(void);
_Noreturn void __stack_chk_fail(void)
{
    __builtin_trap();
}

/* This never returns, so no frame outlives the change of the stack guard. */
_Noreturn void start_launcher(void);
_Noreturn void start_launcher(void)
{
    /* The system's generator would cost a library. Like Microsoft's start-up code this mixes a
     * clock with a randomised address; the low byte stays zero, which stops an overflow by a
     * string. */
    struct call call;
    __stack_chk_guard = (__builtin_ia32_rdtsc() * 0x9e3779b97f4a7c15U ^ (uintptr_t)&call) << 8;
    struct strings arguments = own_arguments();
    call = (struct call){.arguments = (char **)arguments.items + 1,
                         .argument_count = arguments.count - 1,
                         .environment = own_environment(),
                         .self = own_file()};
    launcher_main(&postern_order, &call);
}
