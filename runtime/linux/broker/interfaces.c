/* Listing the network interfaces without UDP. Java asks about them on a UDP socket, and gives up if
 * it gets none. A Unix socket answers most of those questions, and the broker the others. */
#include "runtime/linux/broker/sockets.h"

/* With its other end closed, it can send nothing. Any other program wants UDP itself, and is better
 * denied at once. */
int64_t make_socket_for_questions(const struct request *request)
{
    int ends[2] = {-1, -1};
    if (strcmp(program_name_of(request->thread), "java") != 0 || make_packet_pair(0, ends) < 0)
        return -EACCES;
    os_close(ends[1]);
    int64_t answer = answer_with_descriptor(request, ends[0], 0);
    os_close(ends[0]);
    return answer;
}

/* Netlink tells the program as much. */
int64_t answer_interface_question(const struct request *request)
{
    struct ifreq question;
    TRY_CALL(read_memory(request, request->arguments[2], &question, sizeof question));
    int64_t socket = SYS(socket, AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (socket < 0)
        return socket;
    int64_t result = SYS(ioctl, socket, (uint32_t)request->arguments[1], &question);
    os_close(socket);
    if (result == 0)
        result = write_memory(request, request->arguments[2], &question, sizeof question);
    return result < 0 ? result : 0;
}
