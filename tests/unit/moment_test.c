#include "compiler/tools/records/moment.h"
#include "tests/support/support.h"

#include <time.h>

static int64_t moment_of(const char *text)
{
    int64_t moment;
    return read_moment(str_from(text), &moment) ? moment : -1;
}

static void times_agree_with_libc(void)
{
    for (time_t second = 0; second < 5000000000; second += 86400 * 3 + 3671) {
        char text[32];
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&second));
        assert_int_equal(moment_of(text), second * 1000);
    }
}

static void parts_may_be_left_out_and_zones_count(void)
{
    assert_int_equal(moment_of("1970-01-02"), 86400000);
    assert_int_equal(moment_of("1970-01-01 00:01"), 60000);
    assert_int_equal(moment_of("1970-01-01t00:00:01.5z"), 1500);
    assert_int_equal(moment_of("1970-01-01T00:00:00.123456Z"), 123);
    assert_int_equal(moment_of("1970-01-01T01:30+01:30"), 0);
    assert_int_equal(moment_of("1970-01-01T00:00-00:01"), 60000);
}

static void what_is_no_time_is_refused(void)
{
    static const char *const texts[] = {
        "",           "2030",        "2030-1-1",         "2100-02-29",
        "2030-13-01", "2030-01-01T", "2030-01-01T24:00", "2030-01-01T00:00+1",
        "2030-01-01x"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(moment_of(texts[i]), -1);
}

static void an_age_counts_back_from_now(void)
{
    int64_t moment;
    assert_true(read_age(STR("90s"), 100000, &moment));
    assert_int_equal(moment, 10000);
    assert_true(read_age(STR("2D"), 3 * 86400000, &moment));
    assert_int_equal(moment, 86400000);
    assert_false(read_age(STR("7"), 0, &moment) || read_age(STR("-1h"), 0, &moment) ||
                 read_age(STR("99999999999999d"), 0, &moment));
}

TESTS(TEST(times_agree_with_libc), TEST(parts_may_be_left_out_and_zones_count),
      TEST(what_is_no_time_is_refused), TEST(an_age_counts_back_from_now))
