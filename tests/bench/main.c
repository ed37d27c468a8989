/* Measures postern against its targets: bench [--markdown FILE] [--full] [--chart FILE] [GROUP...].
 * Markdown that goes to `-` takes the place of the plain results. A missed target does not change
 * the exit code, since timings depend on the machine. */
#include "tests/bench/chart.h"
#include "tests/bench/groups.h"

#include <err.h>
#include <string.h>
#include <time.h>

static struct group {
    const char *name, *title;
    void (*measure)(void);
    bool chosen;
} groups[] = {
#define GROUP_ROW(name, title) {#name, title, measure_##name, false},
    GROUPS(GROUP_ROW)};

static bool is_full_size;

long scaled(long full)
{
    return is_full_size ? full : full / 20;
}

#define GROUP_COUNT (sizeof groups / sizeof *groups)

static struct group *group_named(const char *name)
{
    for (size_t i = 0; i < GROUP_COUNT; i++)
        if (strcmp(groups[i].name, name) == 0)
            return &groups[i];
#define GROUP_NAME(name, title) " " #name
    errx(1, "there is no group '%s'; there are:" GROUPS(GROUP_NAME), name);
}

/* At full size it takes four minutes, and it is the one group that needs no quiet machine. */
static bool is_left_for_own_run(const struct group *group)
{
    return is_full_size && group->measure == measure_endurance;
}

static void measure(const struct group *group)
{
    time_t started = time(NULL);
    start_table(group->title);
    enter_room(group->name);
    group->measure();
    end_table(group->name, difftime(time(NULL), started));
}

int main(int argc, char **argv)
{
    bool all = true;
    FILE *markdown = NULL;
    const char *chart_path = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--markdown") == 0 && i + 1 < argc) {
            markdown = strcmp(argv[++i], "-") == 0 ? stdout : create_file(argv[i]);
        } else if (strcmp(argv[i], "--full") == 0) {
            is_full_size = true;
        } else if (strcmp(argv[i], "--chart") == 0 && i + 1 < argc) {
            chart_path = argv[++i];
        } else {
            group_named(argv[i])->chosen = true;
            all = false;
        }
    }
    /* Opened now, while this is still the caller's directory and user. */
    FILE *chart =
        chart_path && (all || group_named("launch")->chosen) ? create_file(chart_path) : NULL;
    enter_workspace();
    start_results(markdown == stdout ? NULL : stdout, markdown);
    for (size_t i = 0; i < GROUP_COUNT; i++)
        if (groups[i].chosen || (all && !is_left_for_own_run(&groups[i])))
            measure(&groups[i]);
    end_results();
    if (chart) {
        draw_chart(chart);
        finish_file(chart);
    }
    return 0;
}
