#include "compiler/tools/records/moment.h"

#include <string.h>

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static bool take_one_of(struct str *text, const char *bytes)
{
    if (text->len == 0 || text->ptr[0] == '\0' || !strchr(bytes, text->ptr[0]))
        return false;
    *text = str_skip(*text, 1);
    return true;
}

static bool take_digits(struct str *text, size_t count, int64_t low, int64_t high, int64_t *number)
{
    uint64_t value;
    if (text->len < count || !str_to_number((struct str){text->ptr, count}, 10, &value))
        return false;
    *text = str_skip(*text, count);
    *number = (int64_t)value;
    return *number >= low && *number <= high;
}

/* Counts years from March, so that a leap day comes last. `month` may be 13. */
static int64_t days_before_month(int64_t year, int64_t month)
{
    year -= month < 3;
    month += month < 3 ? 9 : -3;
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719468;
}

static bool take_date(struct str *text, int64_t *moment)
{
    int64_t year, month, day;
    if (!take_digits(text, 4, 1, 9999, &year) || !take_one_of(text, "-") ||
        !take_digits(text, 2, 1, 12, &month) || !take_one_of(text, "-"))
        return false;
    int64_t before = days_before_month(year, month);
    if (!take_digits(text, 2, 1, days_before_month(year, month + 1) - before, &day))
        return false;
    *moment = (before + day - 1) * DAY;
    return true;
}

static bool take_clock(struct str *text, int64_t *since_midnight)
{
    int64_t hour, minute, second = 0, digit;
    if (!take_digits(text, 2, 0, 23, &hour) || !take_one_of(text, ":") ||
        !take_digits(text, 2, 0, 59, &minute) ||
        (take_one_of(text, ":") && !take_digits(text, 2, 0, 60, &second)))
        return false;
    *since_midnight = hour * HOUR + minute * MINUTE + second * SECOND;
    if (take_one_of(text, "."))
        for (int64_t weight = 100; take_digits(text, 1, 0, 9, &digit); weight /= 10)
            *since_midnight += digit * weight;
    return true;
}

bool read_moment(struct str text, int64_t *moment)
{
    int64_t clock = 0, zone = 0;
    if (!take_date(&text, moment) || (take_one_of(&text, "Tt ") && !take_clock(&text, &clock)))
        return false;
    bool behind = take_one_of(&text, "-");
    if (behind || take_one_of(&text, "+")) {
        if (!take_clock(&text, &zone))
            return false;
    } else {
        take_one_of(&text, "Zz");
    }
    *moment += clock + (behind ? zone : -zone);
    return text.len == 0;
}

bool read_age(struct str text, int64_t now, int64_t *moment)
{
    static const char units[] = {'s', 'm', 'h', 'd'};
    static const int64_t lengths[] = {SECOND, MINUTE, HOUR, DAY};
    if (text.len < 2 || text.len > 10)
        return false;
    const char *unit = memchr(units, lower_case(text.ptr[text.len - 1]), sizeof units);
    int64_t count;
    if (!unit || !take_digits(&text, text.len - 1, 0, INT64_MAX, &count))
        return false;
    *moment = now - count * lengths[unit - units];
    return true;
}
