#include "runtime/linux/broker/broker.h"

int64_t run_beyond_grants(int64_t (*task)(const void *context), const void *context)
{
    return task(context);
}
