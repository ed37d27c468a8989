#include "tests/bench/table.h"

#include "tests/bench/markdown.h"
#include "tests/bench/workspace.h"

#include <math.h>
#include <string.h>

#define NEAR_FLOOR 1.15
#define MICRO "\xc2\xb5"

enum { FIRST_COLUMN = 50, OTHER_COLUMNS = 24 };

static FILE *plain, *markdown;
static bool has_column_names;
static int met, missed, unmeasured;

/* Each line is flushed at once, so that no child that is forked later repeats it. */
static FILE *by_lines(FILE *output)
{
    output = output ? output : create_file("/dev/null");
    setvbuf(output, NULL, _IOLBF, 0);
    return output;
}

void start_results(FILE *plain_output, FILE *markdown_output)
{
    plain = by_lines(plain_output);
    markdown = by_lines(markdown_output);
}

void start_table(const char *title)
{
    fprintf(plain, "%s\n", title);
    fprintf(markdown, "## %s\n\n", title);
    has_column_names = false;
}

/* Returns the width to give printf, which counts bytes, for a column of so many characters. */
static int width_for(const char *text, int characters)
{
    return characters + (strstr(text, MICRO) != NULL);
}

static void print_line(struct measurement row, const char *target, const char *verdict)
{
    fprintf(plain, "%-*s %*s  %-24s %*s %6s %*s  %s\n", FIRST_COLUMN, row.what,
            width_for(row.ours, 10), row.ours, row.peer, width_for(row.theirs, 10), row.theirs,
            row.ratio, width_for(target, 10), target, verdict);
}

/* The label stands for `row.what` in the plain form. */
static void print_row(const char *label, struct measurement row, const char *target,
                      const char *verdict)
{
    if (!has_column_names)
        print_line((struct measurement){"What", "Postern", "Beside", "Its figure", "Ratio"},
                   "At most", "Result");
    has_column_names = true;
    keep_measurement(row);
    row.what = label;
    print_line(row, target, verdict);
}

void show_cells(const char *const *cells)
{
    (has_column_names ? write_cells : write_column_names)(markdown, cells);
    has_column_names = true;
    fprintf(plain, "%-*s", width_for(*cells, FIRST_COLUMN), *cells);
    while (*++cells)
        fprintf(plain, " %*s", width_for(*cells, OTHER_COLUMNS), *cells);
    fputc('\n', plain);
}

const char *figure(enum unit unit, double value)
{
    if (isnan(value))
        return "-";
    if (unit == COUNT)
        return phrase("%.0f", value);
    if (unit == BYTES)
        return value < 1 << 20 ? phrase("%.1f KiB", value / 1024)
                               : phrase("%.1f MiB", value / (1 << 20));
    if (fabs(value) < 1e4)
        return phrase("%.*f " MICRO "s", fabs(value) < 100, value);
    return value < 1e6 ? phrase("%.1f ms", value / 1e3) : phrase("%.2f s", value / 1e6);
}

static const char *judge(double value, double limit)
{
    if (isnan(value)) {
        unmeasured++;
        return "not measured";
    }
    ++*(value <= limit ? &met : &missed);
    return value <= limit ? "met" : "MISSED";
}

static double ratio_of(double ours, double theirs)
{
    return theirs > 0 ? ours / theirs : (double)NAN;
}

static const char *ratio_text(double ratio)
{
    return isnan(ratio) ? "-" : phrase("%.3f", ratio);
}

static struct measurement beside(const char *what, enum unit unit, double ours, const char *peer,
                                 double theirs)
{
    return (struct measurement){what, figure(unit, ours), peer, figure(unit, theirs),
                                ratio_text(ratio_of(ours, theirs))};
}

void compare(const char *what, enum unit unit, double ours, const char *peer, double theirs,
             double target)
{
    print_row(what, beside(what, unit, ours, peer, theirs), ratio_text(target),
              judge(ratio_of(ours, theirs), target));
}

void show_beside(const char *what, enum unit unit, double ours, const char *peer, double theirs)
{
    print_row(what, beside(what, unit, ours, peer, theirs), "", "");
}

void pursue(const char *what, double ours, const char *peer, double theirs, double goal,
            double floor)
{
    double ratio = ratio_of(ours, theirs);
    bool reached = ratio <= goal;
    print_row(phrase("%s: the goal", what), beside(what, MICROSECONDS, ours, peer, theirs),
              ratio_text(goal), reached ? judge(ratio, goal) : "not reached");
    print_row("  or else, near its floor", beside(what, MICROSECONDS, ours, "its floor", floor),
              ratio_text(NEAR_FLOOR),
              reached ? "not needed" : judge(ratio_of(ours, floor), NEAR_FLOOR));
}

void bound(const char *what, enum unit unit, double ours, double limit)
{
    print_row(what, (struct measurement){what, figure(unit, ours), "", "", ""}, figure(unit, limit),
              judge(ours, limit));
}

void end_table(const char *group, double seconds)
{
    fprintf(plain, "ONLY=%s took %.0f s\n\n", group, seconds);
    write_measurements(markdown);
    fputc('\n', markdown);
}

void end_results(void)
{
    fprintf(plain, "%d met, %d missed, %d not measured\n", met, missed, unmeasured);
    finish_file(markdown);
}
