#include "tests/bench/table.h"

#include "tests/bench/workspace.h"

#include <math.h>

static bool markdown;
static int met, missed, unmeasured;

static void print_row(const char *what, const char *ours, const char *peer, const char *theirs,
                      const char *ratio, const char *target, const char *verdict)
{
    if (markdown)
        printf("| %s | %s | %s | %s | %s | %s | %s |\n", what, ours, peer, theirs, ratio, target,
               verdict);
    else
        printf("%-46s %9s  %-24s %9s %6s %9s  %s\n", what, ours, peer, theirs, ratio, target,
               verdict);
    fflush(stdout);
}

void start_table(bool as_markdown)
{
    markdown = as_markdown;
    print_row("What", "Postern", "Peer", "Peer's", "Ratio", "At most", "Result");
    if (markdown)
        puts("|---|--:|---|--:|--:|--:|---|");
}

static const char *figure(enum unit unit, double value)
{
    if (isnan(value))
        return "-";
    if (unit == COUNT)
        return phrase("%.0f", value);
    if (unit == BYTES)
        return phrase("%.1f KiB", value / 1024);
    if (fabs(value) < 1e4)
        return phrase("%.*f %s", fabs(value) < 100, value, markdown ? "\xc2\xb5s" : "us");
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

/* A null verdict leaves it to the target. */
static void print_ratio(const char *what, enum unit unit, double ours, const char *peer,
                        double theirs, double target, const char *verdict)
{
    double ratio = ratio_of(ours, theirs);
    print_row(what, figure(unit, ours), peer, figure(unit, theirs),
              isnan(ratio) ? "-" : phrase("%.3f", ratio),
              isinf(target) ? "" : phrase("%.3f", target),
              verdict ? verdict : judge(ratio, target));
}

void compare(const char *what, enum unit unit, double ours, const char *peer, double theirs,
             double target)
{
    print_ratio(what, unit, ours, peer, theirs, target, NULL);
}

void show_beside(const char *what, enum unit unit, double ours, const char *peer, double theirs)
{
    print_ratio(what, unit, ours, peer, theirs, INFINITY, "");
}

void pursue(const char *what, double ours, const char *peer, double theirs, double goal,
            double floor)
{
    bool reached = ratio_of(ours, theirs) <= goal;
    print_ratio(phrase("Goal: %s", what), MICROSECONDS, ours, peer, theirs, goal,
                reached ? NULL : "not reached");
    print_ratio("  or else, near its floor", MICROSECONDS, ours, "floor", floor, NEAR_FLOOR,
                reached ? "not needed" : NULL);
}

void bound(const char *what, enum unit unit, double ours, double limit)
{
    print_row(what, figure(unit, ours), "", "", "", figure(unit, limit), judge(ours, limit));
}

void end_table(void)
{
    printf("\n%d met, %d missed, %d not measured\n", met, missed, unmeasured);
}
