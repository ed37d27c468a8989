/* What the looks and the surveys say of the tree together. */
#include "runtime/linux/limits/memory.h"

static int64_t clamped(int64_t value, int64_t least, int64_t most)
{
    return larger(least, smaller(value, most));
}

static void add_up_processes(struct memory_estimate *estimate, const struct tree_memory *tree)
{
    int64_t own = 0, largest = 0, tables = 0, huge_pages = 0;
    estimate->all_anonymous = estimate->all_mapped = 0;
    FOR_EACH_PROCESS (process, tree) {
        if (process->is_borrowing)
            continue;
        own += process->anonymous - process->discount;
        largest = larger(largest, process->anonymous);
        tables += process->tables;
        huge_pages = larger(huge_pages, process->huge_pages);
        estimate->all_anonymous += process->anonymous;
        estimate->all_mapped += process->mapped;
    }
    own = larger(own, largest);
    estimate->anonymous = clamped(estimate->anonymous, own, estimate->all_anonymous);
    estimate->sure = own + tables + huge_pages;
    estimate->likely = estimate->anonymous + tables + huge_pages + estimate->files;
    estimate->most = estimate->likely - estimate->files + estimate->most_files;
}

void note_look(struct memory_estimate *estimate, const struct tree_memory *tree, int64_t growth,
               int64_t host_growth)
{
    estimate->flow.growth += growth;
    estimate->flow.host_gain += larger(host_growth, 0);
    estimate->flow.host_loss += larger(-host_growth, 0);
    estimate->anonymous += growth;
    estimate->files = larger(estimate->files + host_growth, 0);
    estimate->most_files += larger(host_growth, 0);
    add_up_processes(estimate, tree);
}

int64_t attested_files(const struct memory_estimate *estimate)
{
    return clamped(estimate->all_mapped + estimate->unmapped, 0, estimate->files);
}

/* As processes end, the shares of those that are read later rise. So only those count that a look
 * has found to outlast the survey. Returns the tree's anonymous memory, with an even share for each
 * child that was forked too late to be asked. */
static int64_t adopt_shares(struct tree_memory *tree, struct tree_memory *surveyed, int64_t *files)
{
    int64_t anonymous = 0, unasked = 0, count = 0;
    FOR_EACH_PROCESS (now, tree) {
        const struct process_memory *then = find_process(surveyed, now->id);
        if (now->is_borrowing)
            continue;
        if (then && now->start_time == then->start_time && now->is_forked == then->is_forked &&
            !then->is_borrowing) {
            now->discount = smaller(then->discount, now->anonymous);
            *files += smaller(then->mapped, now->mapped);
        } else {
            unasked += now->discount;
        }
        anonymous += now->anonymous - now->discount;
        count++;
    }
    return anonymous + unasked / larger(count, 1);
}

/* The survey may or may not have seen what happened while it was underway. Within that range, what
 * the looks had worked out stands. */
void note_survey(struct memory_estimate *estimate, struct tree_memory *tree,
                 struct tree_memory *surveyed, int64_t whole_files)
{
    const struct memory_flow *meanwhile = &estimate->flow;
    int64_t files = whole_files, anonymous = adopt_shares(tree, surveyed, &files);
    int64_t least_files = larger(files - meanwhile->host_loss, 0);
    estimate->most_files = files + meanwhile->host_gain;
    estimate->unmapped =
        clamped(attested_files(estimate), least_files, estimate->most_files) - estimate->all_mapped;
    estimate->files = clamped(estimate->files, least_files, estimate->most_files);
    estimate->anonymous = clamped(estimate->anonymous, anonymous, anonymous + meanwhile->growth);
    add_up_processes(estimate, tree);
    estimate->surveyed_files = files;
    estimate->surveyed = estimate->sure + files;
}
