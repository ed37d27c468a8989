#include "compiler/cli/host_report.h"

#include "compiler/cli/command.h"
#include "compiler/lower/target.h"
#include "compiler/tools/trial/trial.h"

static const struct trial {
    const char *label;
    enum guarantee guarantee;
    const char *policy;
} trials[] = {
    {NULL, GUARANTEE_TREE, "[net]\nmode = allow"},
    {NULL, GUARANTEE_NETWORK, ""},
    {"net.connect", GUARANTEE_NETWORK, "[net]\nmode = ports\nconnect = 443"},
    {"net.bind", GUARANTEE_NETWORK, "[net]\nmode = ports\nbind = 8080"},
    {"loopback", GUARANTEE_NETWORK, "[net]\nmode = loopback"},
    {"net.host", GUARANTEE_NETWORK, "[net]\nhost = example.invalid"},
    {NULL, GUARANTEE_FILES, "[fs]"},
    {NULL, GUARANTEE_METADATA, "[fs]"},
    {NULL, GUARANTEE_SOCKETS, "[fs]"},
    {"fs.socket", GUARANTEE_SOCKETS, "[fs]\nsocket = /usr/bin"},
    {NULL, GUARANTEE_SIGNALS, "[fs]"},
    {NULL, GUARANTEE_SYSCALLS, "[fs]"},
    {NULL, GUARANTEE_CARVE_OUTS, "[fs]\nread_only = /usr\nhide = /usr/bin"},
    {"patterns", GUARANTEE_CARVE_OUTS, "[fs]\nread_only = /usr\nhide = /usr/*.key"},
    {NULL, GUARANTEE_TMPFS, "[fs]\ntmpfs = /usr/bin"},
    {"/tmp", GUARANTEE_TMPFS, "[fs]\ntmpfs = /tmp"},
    {NULL, GUARANTEE_PROCESSES, "[fs]\n[sandbox]\nhide_processes = true"},
    {"in a gate", GUARANTEE_PROCESSES, "[sandbox]\nhide_processes = true"},
    {NULL, GUARANTEE_NOEXEC, "[exec]\nnoexec = true"},
    {NULL, GUARANTEE_LIMITS, "[limits]\nprocesses = 64"},
    {"total_memory", GUARANTEE_LIMITS, "[limits]\ntotal_memory = 1G"},
};

static const char *guarantee_name(uint32_t guarantee)
{
    static const char *const names[] = {GUARANTEE_NAMES};
    return names[__builtin_ctz(guarantee)];
}

/* The other guarantees are excused, so that the answer is about this one alone. */
static struct trial_result try_guarantee(struct arena *arena, const struct trial *trial)
{
    struct buffer lines = {.arena = arena};
    buffer_printf(&lines, "%s\n[sandbox]\n", trial->policy);
    for (uint32_t other = 1; other <= ALL_GUARANTEES; other <<= 1)
        if (other != trial->guarantee)
            buffer_printf(&lines, "without = %s\n", guarantee_name(other));
    return run_trial(arena, buffer_text(&lines).ptr, trial->guarantee);
}

int report_host(void)
{
    struct arena arena = {0};
    if (!host_target())
        usage_error(NULL, "this system is none of the targets");
    for (const struct trial *trial = trials; trial < trials + sizeof trials / sizeof *trials;
         trial++) {
        struct trial_result result = try_guarantee(&arena, trial);
        printf("%-15s %-4s %s\n",
               trial->label ? arena_printf(&arena, "  %s", trial->label)
                            : guarantee_name(trial->guarantee),
               result.passed ? "yes" : "no", result.detail);
    }
    struct trial_result confined = run_trial(&arena, "[fs]", 0);
    if (confined.passed && *confined.detail)
        printf("%-15s %s\n", "route", confined.detail);
    arena_free(&arena);
    return STATUS_OK;
}
