#include "runtime/linux/broker/broker.h"

const struct following_part following_part = {0};
