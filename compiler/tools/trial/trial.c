#include "compiler/tools/trial/trial.h"

#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"
#include "runtime/launch.h"

struct trial_result judge_trial(const struct plan *plan, const struct error *error,
                                uint32_t guarantee)
{
    struct trial_result result = {.passed = !error && !(plan->choice.lacking & guarantee),
                                  .choice = plan->choice,
                                  .facilities = plan->host.facilities};
    result.choice.shortfall = NULL;
    snprintf(result.refusal, sizeof result.refusal, "%s", error ? error->reason : "");
    const struct absence *shortfall = plan->choice.shortfall;
    const struct means *means = guarantee ? means_of(&plan->choice, guarantee) : NULL;
    if (error && shortfall)
        snprintf(result.detail, sizeof result.detail, "%s; %s", shortfall->cause, shortfall->cure);
    else if (error || means)
        snprintf(result.detail, sizeof result.detail, "%s",
                 error ? error->reason : name_means(&plan->host, means));
    else if (!guarantee && name_route_of(plan))
        snprintf(result.detail, sizeof result.detail, "%s", name_route_of(plan));
    return result;
}

struct trial_result run_trial(struct arena *arena, const char *lines, uint32_t guarantee)
{
    const char *text =
        arena_printf(arena, "%s\n[exec]\nprogram = %s\nscratch = false\n", lines, trial_program);
    struct policy_request request = {.path = "trial", .text = str_from(text), .errors_only = true};
    const struct loaded_policy *loaded = load_policy(arena, &request);
    const struct target *target = host_target();
    struct trial_result result = {0};
    struct order order;
    if (loaded->status != LOAD_OK)
        return result;
    if (!lower_policy(arena, &loaded->policy, target, &order))
        return try_order(&order, NULL, guarantee);
    snprintf(result.detail, sizeof result.detail, "%s cannot enforce it", target->name);
    return result;
}

bool host_enforces(struct arena *arena, const char *lines)
{
    return run_trial(arena, lines, 0).passed;
}

struct kept_answer {
    bool was_asked, is_yes;
};

static bool ask_once(struct arena *arena, const char *lines, struct kept_answer *answer)
{
    if (!answer->was_asked)
        *answer = (struct kept_answer){true, host_enforces(arena, lines)};
    return answer->is_yes;
}

bool host_has_carve_outs(struct arena *arena)
{
    static struct kept_answer answer;
    return ask_once(arena, "[fs]\nread_only = /usr\nhide = /usr/share", &answer);
}

bool host_has_file_broker(struct arena *arena)
{
    static struct kept_answer answer;
    return ask_once(arena, "[fs]\nread_only = /usr\nhide = /usr/share/*", &answer);
}
