/* The small services, which map.h describes. */
#include "tests/network/network.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

void serve_echo(struct stream client)
{
    copy_to_the_end(client, client);
}

void serve_sink(struct stream client)
{
    char bytes[900];
    for (size_t count; (count = receive_some(client, bytes, sizeof bytes));) {
        for (size_t i = 0; i < count; i++)
            if (!bytes[i])
                bytes[i] = '.';
        note("sink %.*s", (int)count, bytes);
    }
}

void serve_greeting(struct stream client)
{
    send_text(client, "220 ready\n");
    serve_echo(client);
}

void serve_flood(struct stream client)
{
    static char zeros[1 << 16];
    while (send_all(client, zeros, sizeof zeros))
        continue;
}

void serve_stall(struct stream client)
{
    (void)client;
    pause();
}

void serve_count(struct stream client)
{
    char bytes[1 << 16];
    size_t total = 0;
    for (size_t count; (count = receive_some(client, bytes, sizeof bytes));)
        total += count;
    note("counted %zu", total);
    send_text(client, "%zu\n", total);
}

void serve_ssh(struct stream client)
{
    static char *const words[] = {
        "sh", "-c",
        "cd " NETWORK_DIRECTORY " && { [ -e host_key ] || ssh-keygen -q -t ed25519 -N '' "
        "-f host_key >&2; } && exec /usr/sbin/sshd -i -f /dev/null -E sshd.log -h $PWD/host_key "
        "-o StrictModes=no -o PasswordAuthentication=no -o KexAlgorithms=curve25519-sha256 "
        "-o SetEnv=HOME=$PWD -o AuthorizedKeysFile=" NETWORK_SSH_KEYS,
        NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, client.socket, 0);
    posix_spawn_file_actions_adddup2(&actions, client.socket, 1);
    pid_t server;
    if (posix_spawn(&server, "/bin/sh", &actions, NULL, words, environ) == 0)
        waitpid(server, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
}
