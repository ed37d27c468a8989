#include "compiler/tools/records/open_runs.h"

#include <stdlib.h>
#include <string.h>

static struct open_run **bucket_of(const struct open_runs *runs, const char *run)
{
    uint64_t words[RUN_DIGITS / 8], mixed = 0;
    memcpy(words, run, RUN_DIGITS);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        mixed = (mixed ^ mixed >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return &runs->buckets[((mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) &
                          (runs->bucket_count - 1)];
}

static void put_in_bucket(struct open_runs *runs, struct open_run *run)
{
    struct open_run **bucket = bucket_of(runs, run->run);
    run->same_bucket = *bucket;
    *bucket = run;
}

static bool grow_buckets(struct open_runs *runs)
{
    size_t count = runs->bucket_count ? 4 * runs->bucket_count : 256;
    struct open_run **buckets = calloc(count, sizeof(struct open_run *));
    if (!buckets)
        return false;
    free(runs->buckets);
    runs->buckets = buckets;
    runs->bucket_count = count;
    for (struct open_run *run = runs->first; run; run = run->later)
        put_in_bucket(runs, run);
    return true;
}

bool open_run(struct open_runs *runs, struct str run, const char *file, size_t line_number,
              struct str line)
{
    if (runs->count == runs->bucket_count && !grow_buckets(runs))
        return false;
    struct open_run *added = malloc(sizeof *added + line.len);
    if (!added)
        return false;
    *added = (struct open_run){
        .file = file, .line_number = line_number, .earlier = runs->last, .length = line.len};
    memcpy(added->run, run.ptr, RUN_DIGITS);
    memcpy(added->line, line.ptr, line.len);
    *(runs->last ? &runs->last->later : &runs->first) = added;
    runs->last = added;
    runs->count++;
    put_in_bucket(runs, added);
    return true;
}

void close_run(struct open_runs *runs, struct str run)
{
    if (runs->count == 0)
        return;
    struct open_run **link = bucket_of(runs, run.ptr);
    while (*link && memcmp((*link)->run, run.ptr, RUN_DIGITS) != 0)
        link = &(*link)->same_bucket;
    struct open_run *found = *link;
    if (!found)
        return;
    *link = found->same_bucket;
    *(found->earlier ? &found->earlier->later : &runs->first) = found->later;
    *(found->later ? &found->later->earlier : &runs->last) = found->earlier;
    runs->count--;
    free(found);
}

void free_open_runs(struct open_runs *runs)
{
    for (struct open_run *run = runs->first, *later; run; run = later) {
        later = run->later;
        free(run);
    }
    free(runs->buckets);
    *runs = (struct open_runs){0};
}
