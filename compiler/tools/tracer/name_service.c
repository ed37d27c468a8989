#include "compiler/tools/tracer/name_service.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

static const char *const services[] = {"/var/run/nscd/socket", "/run/nscd/socket",
                                       "/run/systemd/resolve/io.systemd.Resolve"};

static void write_byte(const struct tracee *tracee, uint64_t address, char byte)
{
    struct iovec here = {&byte, 1}, there = {(void *)(uintptr_t)address, 1};
    process_vm_writev(tracee->thread, &here, 1, &there, 1, 0);
}

/* To make a call fail otherwise takes other registers on each architecture. */
void hide_name_service(const struct tracee *tracee, struct traced_call *call)
{
    struct sockaddr_un address = {0};
    size_t length = (socklen_t)call->arguments[2];
    if (call->number != SYS_connect || length > sizeof address ||
        !read_tracee(tracee, call->arguments[1], &address, length) || address.sun_family != AF_UNIX)
        return;
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (strcmp(address.sun_path, services[i]) != 0)
            continue;
        call->spoiled_slash = call->arguments[1] + offsetof(struct sockaddr_un, sun_path) +
                              (size_t)(strrchr(services[i], '/') - services[i]);
        write_byte(tracee, call->spoiled_slash, '?');
    }
}

void mend_spoiled_path(const struct tracee *tracee, const struct traced_call *call)
{
    if (call->spoiled_slash)
        write_byte(tracee, call->spoiled_slash, '/');
}
