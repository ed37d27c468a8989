#include "tests/bench/calling.h"

#include "compiler/library/postern.h"

static bool call_library(char **words, const void *policy)
{
    struct postern_result result;
    bool succeeded = postern_run(policy, words + 1, NULL, &result) == 0 && result.exit_code == 0;
    postern_result_free(&result);
    return succeeded;
}

static struct postern_policy *policy_in(const char *path)
{
    struct postern_policy *policy = postern_policy_new();
    postern_policy_add_file(policy, path);
    return policy;
}

static bool load_and_call(char **words, const void *path)
{
    struct postern_policy *policy = policy_in(path);
    bool succeeded = call_library(words, policy);
    postern_policy_free(policy);
    return succeeded;
}

struct runner library_call(const char *path, const char *arguments)
{
    return (struct runner){.line = phrase("./%s%s", path, arguments),
                           .perform = call_library,
                           .context = policy_in(path)};
}

struct runner first_library_call(const char *path)
{
    return (struct runner){.line = phrase("./%s", path), .perform = load_and_call, .context = path};
}
