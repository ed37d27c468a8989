#include "runtime/record/json.h"

#include "runtime/base/escape.h"

void json_name(struct text *text, const char *name)
{
    text_put(text, text->length && text->bytes[text->length - 1] == '{' ? "" : ",");
    text_format(text, QUOTE_JSON, "%s:", name);
}

void json_text(struct text *text, const char *name, const char *value)
{
    json_name(text, name);
    text_format(text, QUOTE_JSON, "%s", value);
}

void json_integer(struct text *text, const char *name, int64_t value)
{
    json_name(text, name);
    if (value < 0)
        text_put(text, "null");
    else
        text_number(text, (uint64_t)value, 1);
}

void json_strings(struct text *text, enum quoting quoting, const struct strings *strings)
{
    text_put(text, "[");
    for (size_t i = 0; i < strings->count; i++) {
        text_put(text, i > 0 ? "," : "");
        text_format(text, quoting, "%s", strings->items[i]);
    }
    text_put(text, "]");
}

static void append_field(struct text *text, const char *before, int number, int width)
{
    text_put(text, before);
    text_number(text, (uint64_t)number, width);
}

void append_timestamp(struct text *text, int64_t unix_ms)
{
    /* Counted from 1 March of the year 0, a leap day is the last day of each cycle. */
    int days = (int)(unix_ms / 86400000) + 719468, ms = (int)(unix_ms % 86400000);
    int centuries = (4 * days + 3) / 146097;
    days -= 146097 * centuries / 4;
    int years = (4 * days + 3) / 1461;
    days -= 1461 * years / 4;
    int months = (5 * days + 2) / 153;
    days -= (153 * months + 2) / 5;
    int year = 100 * centuries + years + (months >= 10), month = (months + 2) % 12 + 1;
    append_field(text, "\"", year, 4);
    append_field(text, "-", month, 2);
    append_field(text, "-", days + 1, 2);
    append_field(text, "T", ms / 3600000, 2);
    append_field(text, ":", ms / 60000 % 60, 2);
    append_field(text, ":", ms / 1000 % 60, 2);
    append_field(text, ".", ms % 1000, 3);
    text_put(text, "Z\"");
}

bool is_utf8(const char *string)
{
    for (size_t left = strlen(string), size; left > 0; string += size, left -= size)
        if (!(size = utf8_sequence(string, left)))
            return false;
    return true;
}
