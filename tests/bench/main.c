/* Measures postern against its targets: bench [--markdown] [--full] [--chart FILE] [GROUP...]. A
 * missed target does not change the exit code, since timings depend on the machine. */
#include "tests/bench/chart.h"
#include "tests/bench/groups.h"

#include <err.h>
#include <string.h>

static struct group {
    const char *name;
    void (*measure)(void);
    bool chosen;
} groups[] = {
#define GROUP_ROW(name) {#name, measure_##name, false},
    GROUPS(GROUP_ROW)};

bool is_full_size;

#define GROUP_COUNT (sizeof groups / sizeof *groups)

static struct group *group_named(const char *name)
{
    for (size_t i = 0; i < GROUP_COUNT; i++)
        if (strcmp(groups[i].name, name) == 0)
            return &groups[i];
#define GROUP_NAME(name) " " #name
    errx(1, "there is no group '%s'; there are:" GROUPS(GROUP_NAME), name);
}

int main(int argc, char **argv)
{
    bool as_markdown = false, all = true;
    const char *chart_path = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--markdown") == 0) {
            as_markdown = true;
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
    start_table(as_markdown);
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        if (all || groups[i].chosen) {
            enter_room(groups[i].name);
            groups[i].measure();
        }
    }
    end_table();
    if (chart) {
        draw_chart(chart);
        finish_file(chart);
    }
    return 0;
}
