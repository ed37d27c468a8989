/* Arrays of strings. */
#include "runtime/base/text.h"

void strings_add(struct strings *strings, const char *string)
{
    if (strings->count + 1 >= strings->capacity) {
        strings->capacity = 2 * strings->count + 8;
        const char **items = allocate(strings->capacity * sizeof *items);
        for (size_t i = 0; i < strings->count; i++)
            items[i] = strings->items[i];
        strings->items = items;
    }
    strings->items[strings->count++] = string;
    strings->items[strings->count] = NULL;
}

void strings_add_all(struct strings *strings, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add(strings, more->items[i]);
}

static void merge_sort(const char **items, size_t count, const char **spare,
                       int (*compare)(const char *, const char *))
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(items, half, spare, compare);
    merge_sort(items + half, count - half, spare, compare);
    for (size_t i = 0; i < half; i++)
        spare[i] = items[i];
    for (size_t left = 0, right = half, out = 0; left < half; out++)
        items[out] = right < count && compare(items[right], spare[left]) < 0 ? items[right++]
                                                                             : spare[left++];
}

void strings_sort(struct strings *strings, int (*compare)(const char *, const char *))
{
    merge_sort(strings->items, strings->count, allocate(strings->count / 2 * sizeof(char *)),
               compare);
}
