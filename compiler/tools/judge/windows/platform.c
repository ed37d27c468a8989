/* Windows takes only gates, and limits no network, so there is little to know. */
#include "compiler/tools/judge/platform.h"

const char *const private_places[] = {NULL};

void begin_asking(const struct plan *plan, const struct grants *grants)
{
    (void)plan;
    (void)grants;
}

struct path_answer ask_about(const char *path)
{
    (void)path;
    return (struct path_answer){0};
}

bool has_other_spellings(void)
{
    return false;
}

bool keeps_name(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

bool keeps_directory_name(const struct plan *plan, const char *path)
{
    return keeps_name(plan, path);
}

bool holds_all_the_same(const struct plan *plan, const struct grant *grant)
{
    (void)plan;
    (void)grant;
    return false;
}

bool limits_network_all_the_same(const struct plan *plan, bool is_loopback)
{
    (void)plan;
    (void)is_loopback;
    return false;
}

bool is_private_place(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

bool is_barred_device(const struct plan *plan, const char *path)
{
    (void)plan;
    (void)path;
    return false;
}

bool is_out_of_root(const struct plan *plan, const char *path, bool is_private)
{
    (void)plan;
    (void)path;
    (void)is_private;
    return false;
}

const char *within_process(const char *path, bool *is_own)
{
    (void)path;
    *is_own = false;
    return NULL;
}

bool is_shown_of_others(const char *rest)
{
    (void)rest;
    return false;
}

void visit_static_names(void (*visit)(const char *name, const struct ip_address *address))
{
    (void)visit;
}
