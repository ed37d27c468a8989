/* The run's own shared memory, terminals and unnamed files, where no mount provides them. */
#include "runtime/linux/broker/broker.h"

int64_t answer_private_file_call(const struct request *request, const struct brokered_call *call)
{
    (void)request, (void)call;
    return ANSWER_CONTINUE;
}

int64_t answer_system_v_call(const struct request *request)
{
    (void)request;
    return -ENOSYS;
}

void remove_system_v_objects(void)
{
}

int64_t answer_signal_owner_call(const struct request *request, const struct brokered_call *call)
{
    (void)request, (void)call;
    return -EPERM;
}
