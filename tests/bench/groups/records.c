#include "runtime/base/sha256.h"
#include "tests/bench/groups.h"

#include <string.h>

enum { LOG_LINES = 1000000, SHORT_LOG_LINES = 100000 };

/* "The same", as near as two medians can show it. */
#define THE_SAME 1.05

static void measure_pin(void)
{
    write_text("pinned.policy", "[exec]\nprogram = ./large\ntimeout_ms = 10000\n");
    shell("cp /usr/bin/true large && head -c 100000000 /dev/urandom >>large && "
          "postern lock --pin pinned.policy && postern build pinned.policy && sync large");
    struct runner runners[] = {{.line = "./pinned"}, {.line = "openssl dgst -sha256 large"}};
    RACE(runners, 21);
    compare("Launch: pinned program of 100 MB", MICROSECONDS, runners[0].time,
            "openssl dgst -sha256", runners[1].time, 1);
}

/* Repeats the two records of a real run, each time with a new id and seal. */
static void write_log(const char *path, int lines)
{
    static char models[2][4096], line[sizeof models];
    FILE *sample = fopen("sample.log", "re");
    if (!sample)
        return;
    for (int i = 0; i < 2; i++) {
        char *run =
            fgets(models[i], sizeof models[i], sample) ? strstr(models[i], ",\"run\":") : NULL;
        *(run ? run : models[i]) = '\0';
    }
    fclose(sample);
    char prev[SHA256_DIGITS + 1] = {0};
    memset(prev, '0', SHA256_DIGITS);
    FILE *log = create_file(path);
    for (int i = 0; i < lines; i++) {
        int length = snprintf(line, sizeof line,
                              "%s,\"run\":\"%032x\",\"log_version\":1,\"seq\":%d,\"prev\":\"%s\"}",
                              models[i % 2], (unsigned)i / 2, i + 1, prev);
        sha256_of(line, (size_t)length, prev);
        fprintf(log, "%s\n", line);
    }
    finish_file(log);
    shell("sync %s", path);
}

static void measure_verifying(void)
{
    struct runner runners[] = {{.line = "postern log verify long.log"},
                               {.line = "openssl dgst -sha256 long.log"}};
    RACE(runners, 5);
    compare("log verify: 1,000,000 lines", MICROSECONDS, runners[0].time, "openssl dgst -sha256",
            runners[1].time, 2);
    compare("log verify: its peak memory", BYTES, peak_memory(runners[0].line), "on 100,000 lines",
            peak_memory("postern log verify short.log"), THE_SAME);
}

static void measure_appending(void)
{
    struct runner runners[] = {{.line = "./long", .before = ": >new.log"},
                               {.line = "./new", .before = ": >new.log"}};
    RACE(runners, 500);
    compare("Launch: appending to a log of 1,000,000 lines", MICROSECONDS, runners[0].time,
            "to an empty log", runners[1].time, THE_SAME);
}

void measure_records(void)
{
    measure_pin();
    static const char *const logs[] = {"sample", "long", "new"};
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++)
        build_launcher(logs[i], TRUE_POLICY "[receipt]\nlog = %s.log\nsync = false\n", logs[i]);
    shell("./sample");
    write_log("long.log", LOG_LINES);
    write_log("short.log", SHORT_LOG_LINES);
    measure_verifying();
    measure_appending();
}
