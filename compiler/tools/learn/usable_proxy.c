#include "compiler/tools/learn/usable_proxy.h"

#include "runtime/linux/relay/channel.h"

bool relay_takes_proxies(char **environment)
{
    struct proxy_settings settings = {0};
    return !read_proxy_settings(&(struct call){.environment = environment}, &settings);
}
