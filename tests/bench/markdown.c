#include "tests/bench/markdown.h"

#include <err.h>
#include <stdbool.h>
#include <string.h>

static struct measurement kept[128];
static size_t kept_count;

static bool is_same(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

void keep_measurement(struct measurement measurement)
{
    size_t place = kept_count;
    for (size_t i = 0; i < kept_count; i++) {
        if (!is_same(kept[i].what, measurement.what))
            continue;
        if (!*kept[i].peer)
            kept[i] = measurement;
        if (!*measurement.peer || is_same(kept[i].peer, measurement.peer))
            return;
        place = i + 1;
    }
    if (kept_count == sizeof kept / sizeof *kept)
        errx(1, "a table has too many rows");
    memmove(kept + place + 1, kept + place, (kept_count++ - place) * sizeof *kept);
    kept[place] = measurement;
}

void write_cells(FILE *out, const char *const *cells)
{
    for (; *cells; cells++)
        fprintf(out, "| %s ", *cells);
    fputs("|\n", out);
}

void write_column_names(FILE *out, const char *const *names)
{
    write_cells(out, names);
    for (size_t i = 0; names[i]; i++)
        fputs(i == 0 || is_same(names[i], "Beside") ? "|---" : "|--:", out);
    fputs("|\n", out);
}

void write_measurements(FILE *out)
{
    bool has_peers = false;
    for (size_t i = 0; i < kept_count; i++)
        has_peers |= *kept[i].peer != '\0';
    if (kept_count > 0)
        write_column_names(out, (const char *[]){"What", "Postern", has_peers ? "Beside" : NULL,
                                                 "Its figure", "Ratio", NULL});
    for (const struct measurement *row = kept; row < kept + kept_count; row++) {
        bool continues = row > kept && is_same(row[-1].what, row->what);
        write_cells(out,
                    (const char *[]){continues ? "" : row->what, continues ? "" : row->ours,
                                     has_peers ? row->peer : NULL, row->theirs, row->ratio, NULL});
    }
    kept_count = 0;
}
