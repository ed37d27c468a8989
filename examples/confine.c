/* Runs a command that may write only the current directory, and prints what became of it.
 *
 *     cc confine.c $(pkg-config --cflags --libs postern) -o confine
 *     ./confine sh -c 'date >today; cat ~/.profile'
 */
#include <postern.h>

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: confine PROGRAM [ARG...]\n", stderr);
        return 1;
    }
    /* If one of these fails, so does the run. */
    struct postern_policy *policy = postern_policy_new();
    postern_policy_set(policy, "fs.read_write", ".");
    postern_policy_set(policy, "exec.timeout_ms", "10000");

    struct postern_result result;
    int error = postern_run(policy, argv + 1, NULL, &result);
    postern_policy_free(policy);
    if (error) {
        fprintf(stderr, "confine: %s\n", strerror(error));
        return 1;
    }

    fwrite(result.out, 1, result.out_length, stdout);
    fwrite(result.err, 1, result.err_length, stderr);
    if (result.diagnostics)
        fputs(result.diagnostics, stderr);
    if (result.receipt)
        fprintf(stderr, "%s\n", result.receipt);
    int exit_code = result.exit_code;
    postern_result_free(&result);
    return exit_code;
}
