/* A policy is the steps that made it, and the orders that they have been compiled to. */
#include "compiler/library/host/policy.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Past this many bytes of orders, a run with yet another program compiles its own. */
enum { MOST_KEPT = 1 << 20 };

/* The program is a part of the order, so a policy that names none has an order for each. */
struct kept_order {
    struct kept_order *next;
    struct bytes answer;
    bool fits_any;
    char command[];
};

/* Threads only add to these, and so need no lock, which a fork could leave held. */
struct kept_orders {
    struct kept_order *_Atomic first;
    _Atomic size_t size;
};

struct postern_policy {
    struct bytes steps;
    int error; /* by which a step was lost, or 0 */
    bool is_launcher;
    struct kept_orders orders;
};

int hold_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

struct postern_policy *postern_policy_new(void)
{
    return calloc(1, sizeof(struct postern_policy));
}

static void forget_orders(struct kept_orders *orders)
{
    for (struct kept_order *order = orders->first, *next; order; order = next) {
        next = order->next;
        free(order->answer.start);
        free(order);
    }
    orders->first = NULL;
    orders->size = 0;
}

void postern_policy_free(struct postern_policy *policy)
{
    if (!policy)
        return;
    forget_orders(&policy->orders);
    free(policy->steps.start);
    free(policy);
}

/* The step that was lost may have been one that hides a file. */
static int note_loss(struct postern_policy *policy, int error)
{
    if (policy && !policy->error)
        policy->error = error;
    return error;
}

static int begin_change(struct postern_policy *policy, bool is_sound)
{
    if (!policy || !is_sound || policy->is_launcher)
        return note_loss(policy, EINVAL);
    forget_orders(&policy->orders);
    return 0;
}

/* Appends a message of a key, which may be null, and the absolute form of a path. */
static int append_path(struct bytes *steps, enum message_kind kind, const char *key,
                       const char *path)
{
    if (!*path)
        return ENOENT;
    char *start = *path == '/' ? strdup("") : getcwd(NULL, 0);
    if (!start)
        return errno;
    const char *slash = *start && start[1] ? "/" : "";
    int error =
        append_message(steps, kind, PIECES(key ? key : "", key ? "=" : "", start, slash, path));
    free(start);
    return error;
}

/* The file is opened here, since a name such as /dev/stdin means another one to the compiler. The
 * steps of one that cannot be read say so, which makes that a diagnostic too. */
static int add_steps_of(struct postern_policy *policy, enum message_kind kind, const char *path)
{
    struct bytes question = {0}, answer = {0};
    int cancel_state = hold_cancellation();
    int error = append_path(&question, kind, NULL, path);
    int file = adopt_descriptor(open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC));
    if (!error)
        error = ask_compiler(ASK_READ, file, messages_in(&question), &answer);
    drop_descriptor(&file);
    int loss = answer.length ? append_bytes(&policy->steps, answer.start, answer.length) : error;
    free(question.start);
    free(answer.start);
    pthread_setcancelstate(cancel_state, NULL);
    return loss ? note_loss(policy, loss) : error;
}

int postern_policy_add_file(struct postern_policy *policy, const char *path)
{
    int error = begin_change(policy, path);
    return error ? error : add_steps_of(policy, STEP_FILE, path);
}

int postern_policy_add_launcher(struct postern_policy *policy, const char *path)
{
    int error = begin_change(policy, path && policy && !policy->steps.length);
    if (error)
        return error;
    policy->is_launcher = true;
    return add_steps_of(policy, STEP_LAUNCHER, path);
}

static int add_setting(struct postern_policy *policy, enum message_kind kind, const char *key,
                       const char *value)
{
    int error = begin_change(policy, key && value && !strchr(key, '='));
    if (error)
        return error;
    if (strcasecmp(key, "include") == 0)
        return postern_policy_add_file(policy, value);
    return note_loss(policy, kind == STEP_PATH
                                 ? append_path(&policy->steps, kind, key, value)
                                 : append_message(&policy->steps, kind, PIECES(key, "=", value)));
}

int postern_policy_set(struct postern_policy *policy, const char *key, const char *value)
{
    return add_setting(policy, STEP_VALUE, key, value);
}

int postern_policy_set_path(struct postern_policy *policy, const char *key, const char *path)
{
    return add_setting(policy, STEP_PATH, key, path);
}

static const struct kept_order *find_order(const struct kept_orders *orders, const char *command)
{
    const struct kept_order *order = orders->first;
    while (order && !order->fits_any && (!command || strcmp(order->command, command) != 0))
        order = order->next;
    return order;
}

/* Takes the answer over, unless it has no order or there is no room. */
static void keep_order(struct kept_orders *orders, const char *command, struct bytes *answer)
{
    const struct message *compiled = find_message(messages_in(answer), COMPILED_ORDER);
    if (!compiled || orders->size > MOST_KEPT)
        return;
    size_t length = compiled->number && command ? strlen(command) : 0;
    struct kept_order *order = calloc(1, sizeof *order + length + 1);
    if (!order)
        return;
    order->answer = *answer;
    order->fits_any = !compiled->number;
    if (length)
        memcpy(order->command, command, length + 1);
    orders->size += answer->capacity + length;
    *answer = (struct bytes){0};
    while (!atomic_compare_exchange_weak(&orders->first, &order->next, order)) {
    }
}

static int compile_afresh(const struct postern_policy *policy, const char *command,
                          struct bytes *answer)
{
    struct bytes steps = {0};
    int error = command ? append_message(&steps, STEP_COMMAND, PIECES(command)) : 0;
    if (!error)
        error = append_bytes(&steps, policy->steps.start, policy->steps.length);
    if (!error)
        error = ask_compiler(ASK_COMPILE, 0, messages_in(&steps), answer);
    free(steps.start);
    return error;
}

int compile_policy(const struct postern_policy *policy, const char *command, struct bytes *own,
                   struct messages *answer)
{
    if (!policy || policy->error)
        return policy ? policy->error : EINVAL;
    const struct kept_order *order = find_order(&policy->orders, command);
    if (order) {
        *answer = messages_in(&order->answer);
        return 0;
    }
    int error = compile_afresh(policy, command, own);
    *answer = messages_in(own);
    if (!error)
        keep_order((struct kept_orders *)&policy->orders, command, own);
    return error;
}

int lint_policy(const struct postern_policy *policy, struct bytes *answer)
{
    if (!policy || policy->error)
        return policy ? policy->error : EINVAL;
    return ask_compiler(ASK_LINT, 0, messages_in(&policy->steps), answer);
}
